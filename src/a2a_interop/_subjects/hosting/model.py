"""What a profile consists of, apart from the addresses at which it is served."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import httpx
from starlette.types import ASGIApp

from a2a_interop._gateway.listener import Ingress, Listener
from a2a_interop._peers.running_server import PlanServer, RunningServer
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome

ANSWERS = ["platform/answer:*"]
ONE_ANSWER = ["platform/answer:blocking"]
REFUSALS = ["platform/strangers-refused:", "platform/refusal-reported:"]


class Signer(Protocol):
    def sign(self, method: str, url: httpx.URL, body: bytes) -> dict[str, str]: ...


@dataclass(frozen=True)
class Caller:
    """Someone who calls the platform. With neither field, an anonymous one."""

    headers: Mapping[str, str] = field(default_factory=dict)
    key: Signer | None = None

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
    describe_own_error: Callable[[Outcome], str | None] = lambda outcome: None
    """Words for a response that is the platform's own, and not the agent's."""


@dataclass(frozen=True)
class Profile:
    """One way to set a platform up. It becomes a variant of every server."""

    description: str
    checks: list[str]
    plan: PlanServer


@dataclass(kw_only=True)
class HostedServer(RunningServer):
    container: Listener
    """The far side of the platform: what reaches this is what the server gets."""
    model: Model
    is_real: bool = False
    """A real gateway stands before it, and no model."""
    imitation: tuple[Ingress, ...] = ()
    """For a real proxy: what makes our own gateway do the same."""
    signers: dict[Signer, str] = field(default_factory=dict)
    """Where a driver has its requests signed with each key."""
    watched: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while `container` is watched."""

    def settings_of(self, caller: Caller) -> Json:
        """Parameters of the driver's `call`."""
        settings: Json = {"headers": {**self.model.headers, **caller.headers}}
        if self.signers:
            settings["authorize_url"] = caller.key and self.signers[caller.key]
        return settings


def leading_to(container: Listener, entrance: ASGIApp) -> Ingress:
    def connect(server: ASGIApp) -> ASGIApp:
        container.upstream = server
        return entrance

    return connect
