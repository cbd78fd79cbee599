"""How to call an agent, given the platform that hosts it."""

from dataclasses import dataclass

from a2a_interop._config import Target
from a2a_interop._errors import UsageError
from a2a_interop._wire.exchange import Exchange


@dataclass(frozen=True)
class Platform:
    """Suits any host. A platform's `target.py` overrides what differs there."""

    name: str = ""
    ends_tls: bool = False
    """So the server cannot work out the address that its card must name."""
    verifies_tokens: bool = False
    """Its ingress can demand a token that was made out to the service."""
    resends_lost_messages: bool = True
    """Under a new id, if the agent may have had the first."""

    def prepare(self, target: Target) -> Target:
        """Raises UsageError for a setting that does not suit the platform."""
        if target.fresh_sessions:
            raise UsageError("--fresh-sessions needs --platform agentcore")
        return target

    def stands_before(self, target: Target) -> bool:
        """False for a container that is checked on its own, before it is deployed."""
        return True

    def service_in(self, url: str) -> str | None:
        """What in an address tells apart the services that share one origin."""
        return None

    def is_busy(self, exchange: Exchange) -> bool:
        """For a platform's own way to ask for a wait. It is treated as a 429 is."""
        return False

    def describe(self, exchange: Exchange) -> str:
        """For a request that was disturbed, to follow "got"."""
        return exchange.describe()
