"""What a profile consists of, apart from the addresses at which it is served."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from a2a_interop._gateway.listener import Ingress
from a2a_interop._platforms.agentcore.sigv4 import SigningKey
from a2a_interop._stacks.manifest import Variant

ANSWERS = ["platform/answer:*"]
ONE_ANSWER = ["platform/answer:blocking"]
REFUSALS = ["platform/strangers-refused:", "platform/refusal-reported:"]


@dataclass(frozen=True)
class Caller:
    """Someone at the platform's door. With neither field, an anonymous one."""

    headers: Mapping[str, str] = field(default_factory=dict)
    key: SigningKey | None = None

    @classmethod
    def bearing(cls, token: str) -> "Caller":
        return cls({"Authorization": f"Bearer {token}"})


@dataclass(frozen=True)
class Model:
    ingress: tuple[Ingress, ...]
    owner: Caller = Caller()
    strangers: Mapping[str, Caller] = field(default_factory=dict)
    """Callers who must be kept out, each under words that follow "a caller with"."""
    path: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    """What the platform expects of every caller, apart from a credential."""
    own_host: str | None = None
    """The host that the server puts in its card, if it is never told its public URL."""


@dataclass(frozen=True)
class Profile:
    """One way to set a platform up."""

    description: str
    checks: list[str]
    model: Callable[[str], Model]
    """Given the origin that callers dial."""

    def variant(self, platform: str) -> Variant:
        return Variant(description=self.description, checks=self.checks, platform=platform)
