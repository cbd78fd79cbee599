"""How to call an agent, given the platform that hosts it."""

import re
from dataclasses import dataclass

from a2a_interop._config import Target
from a2a_interop._errors import UsageError
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.refusals import is_throttled

_RETRIES = 2
_LONGEST_PAUSE = 10


@dataclass(frozen=True)
class Platform:
    """Suits any host. A platform's `target.py` overrides what differs there."""

    name: str = ""
    ends_tls: bool = False
    """So the server cannot work out the address that its card must name."""
    verifies_tokens: bool = False
    """Its ingress can demand a token that was made out to the service."""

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

    def pause_after_card(self, exchange: Exchange, retries: int) -> float | None:
        """Seconds until the request is sent again, or None if it is not."""
        return _as_asked(exchange) if retries < _RETRIES and asks_to_wait(exchange) else None

    def pause_after_call(self, outcome: Outcome, retries: int, is_in_use: bool) -> float | None:
        """Likewise. A server may close a connection that `is_in_use` just as we use it again."""
        if retries >= _RETRIES:
            return None
        if is_throttled(outcome):
            return _as_asked(outcome.exchange)
        is_lost = outcome.fault is not None and outcome.fault.kind == "transport"
        return 0 if is_in_use and is_lost and outcome.exchange.status is None else None

    def why_busy(self, outcome: Outcome) -> str | None:
        """For the last try of a call. Its checks are blocked if there is a reason."""
        if is_throttled(outcome):
            return f"the agent is limiting our requests: {outcome.describe()}"
        return None


def asks_to_wait(exchange: Exchange) -> bool:
    is_starting = exchange.status == 503 and "retry-after" in exchange.response_headers
    return exchange.status == 429 or is_starting


def _as_asked(exchange: Exchange) -> float:
    asked = exchange.response_headers.get("retry-after", "").strip()
    return min(int(asked), _LONGEST_PAUSE) if re.fullmatch(r"[0-9]{1,6}", asked) else 1
