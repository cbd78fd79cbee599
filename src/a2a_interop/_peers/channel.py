"""Every request to one agent goes through here, to be tried again after a disturbance."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import cycle

from a2a_interop._core import Disturbed
from a2a_interop._core.scenarios import PLAYING
from a2a_interop._peers.budget import Deadline
from a2a_interop._peers.pace import Pace
from a2a_interop._peers.platform import Platform
from a2a_interop._waiting import backoff, now, retrying
from a2a_interop._wire.disturbances import (
    Disturbance,
    disturbance_in,
    is_outage,
    may_have_arrived,
    name_of,
    retry_after,
)
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.provider_errors import names_a_provider

Attempt = Callable[[float], Awaitable[Exchange]]
"""Sends a request once, and waits for at most so many seconds."""

_PATIENCE = 90
"""Seconds for which an agent may be down, as while it starts."""
_LONG_WAIT, _TIMEOUTS_IN_A_LONG_WAIT = 30, 5
_SHARE_OF_TIME_LEFT = 0.75
_FEW_TRIES, _MANY_TRIES = 3, 8
_RESPONSES_KEPT, _BYTES_KEPT = 500, 8_000
_EXCHANGES_LOGGED = 2_000


@dataclass(frozen=True)
class Request:
    """A request, and what it takes to try it again."""

    name: str
    attempt: Attempt
    address: str = ""
    """Names the interface. Empty for the card."""
    neighbours: Sequence[Attempt] = ()
    """Other requests to that address, which cost nothing."""
    is_message: bool = False
    is_subscription: bool = False
    only_once: bool = False
    """It is not sent again if it may have arrived."""


@dataclass
class Availability:
    requests: int = 0
    disturbances: Counter[Disturbance] = field(default_factory=Counter)
    examples: dict[Disturbance, Exchange] = field(default_factory=dict)

    def count(self, exchange: Exchange, disturbance: Disturbance | None) -> None:
        self.requests += 1
        if disturbance:
            self.disturbances[disturbance] += 1
            self.examples.setdefault(disturbance, exchange)


@dataclass
class _Health:
    """Of one address, for messages or else for all other requests."""

    is_proven: bool = False
    """One was answered in time."""
    is_too_slow: bool = False
    troubled_since: float | None = None


class Channel:
    def __init__(self, timeout: float, deadline: Deadline, platform: Platform) -> None:
        self.timeout = min(timeout, deadline.seconds * _SHARE_OF_TIME_LEFT)
        """Short of the deadline, so that a request that hangs is reported as itself."""
        self.patience = min(max(timeout, _PATIENCE), deadline.seconds * _SHARE_OF_TIME_LEFT)
        self.deadline, self.platform = deadline, platform
        self.waits_long = True
        """Beyond the timeout, to tell a slow agent from one that never answers."""
        self.pace = Pace()
        self.availability = Availability()
        self.trouble = ""
        """What came of the latest try, if it was disturbed."""
        self.heard: list[str] = []
        """How the first responses begin, which tells what the agent is built on."""
        self.log: list[tuple[str, Exchange]] | None = None
        """If it is kept: each exchange, with the address of its request."""
        self._health: dict[tuple[str, bool], _Health] = {}

    @property
    def long_wait(self) -> float:
        """What tells an agent that is slow from one that never answers or never finishes."""
        if not self.waits_long:
            return self.timeout
        wanted = max(self.timeout * _TIMEOUTS_IN_A_LONG_WAIT, _LONG_WAIT)
        return max(self.timeout, min(wanted, self.deadline.left * _SHARE_OF_TIME_LEFT))

    def health(self, address: str, is_message: bool) -> _Health:
        return self._health.setdefault((address, is_message), _Health())

    async def persist(self, request: Request) -> Exchange:
        """The first response that is not disturbed, or a disturbance that proved to be evidence.

        Raises `Disturbed` once there is no point in trying again.
        """
        tries = _Tries(self, request)
        try:
            exchange = await retrying(tries.once_more, tries.pause_after)
        finally:
            # Evidence is reported by the check that it fails.
            for each in () if tries.is_evidence else tries.made:
                self.availability.count(*each)
        tries.health.troubled_since = None
        return exchange

    async def once(self, attempt: Attempt, seconds: float, request: Request) -> Exchange:
        async with self.pace.turn(is_subscription=request.is_subscription):
            exchange = await attempt(seconds)
        exchange.sent_by = PLAYING.get()
        if self.log is not None and len(self.log) < _EXCHANGES_LOGGED:
            self.log.append((request.address, exchange))
        if len(self.heard) < _RESPONSES_KEPT:
            headers = (f"{name}: {value}\n" for name, value in exchange.response_headers.items())
            self.heard.append(
                "".join(headers) + exchange.body[:_BYTES_KEPT].decode(errors="replace")
            )
        return exchange


class _Tries:
    def __init__(self, channel: Channel, request: Request) -> None:
        self._channel, self._request = channel, request
        self._neighbours = cycle(request.neighbours)
        self.health = channel.health(request.address, request.is_message)
        self.made: list[tuple[Exchange, Disturbance | None]] = []
        self.is_evidence = False
        self._last: Exchange | None = None
        self._trouble: Disturbance | None = None
        self._recurrences = self._timeouts = 0

    async def once_more(self) -> Exchange:
        """While a neighbour fails too, the agent is down, and no message is spent on it."""
        channel, request = self._channel, self._request
        is_unexplained = self._trouble in (Disturbance.GATEWAY_ERROR, Disturbance.LOST_CONNECTION)
        if self._last and is_unexplained and request.neighbours and self._is_reachable:
            probe = await channel.once(next(self._neighbours), channel.timeout, request)
            self.made.append((probe, self._disturbance_in(probe)))
            if self.made[-1][1]:
                self._recurrences = 0
                return self._last
        waits_long = request.is_subscription or request.only_once or self._timeouts
        seconds = channel.long_wait if waits_long else channel.timeout
        self._last = exchange = await channel.once(request.attempt, seconds, request)
        self._trouble = self._disturbance_in(exchange) or self._lateness_of(exchange)
        self._timeouts += self._trouble is Disturbance.TIMEOUT
        self._recurrences += 1
        self.made.append((exchange, self._trouble))
        return exchange

    def _disturbance_in(self, exchange: Exchange) -> Disturbance | None:
        is_busy = self._channel.platform.is_busy(exchange)
        return Disturbance.RATE_LIMIT if is_busy else disturbance_in(exchange)

    def _lateness_of(self, exchange: Exchange) -> Disturbance | None:
        is_timed = self._timeouts and not exchange.left_open
        is_late = is_timed and exchange.seconds > self._channel.timeout
        return Disturbance.TIMEOUT if is_late else None

    @property
    def _is_reachable(self) -> bool:
        """Something has answered at this address, if only a gateway."""
        return self._was_up or any(each.status for each, _ in self.made)

    @property
    def _was_up(self) -> bool:
        address = self._request.address
        return any(self._channel.health(address, each).is_proven for each in (False, True))

    def pause_after(self, exchange: Exchange, retries: int) -> float | None:
        self._channel.trouble = (self._trouble and name_of(self._trouble, exchange)) or ""
        if self._trouble is None:
            self.health.is_proven, self.health.is_too_slow = True, False
            self._channel.pace.speed_up()
            return None
        is_refused = self._trouble is Disturbance.RATE_LIMIT
        if self._request.only_once and not is_refused and may_have_arrived(exchange):
            problem = f"got {exchange.describe()}, and this message is never sent twice"
            advice = "raise --timeout" if self._timeouts else "run the check again"
            raise self._disturbed(exchange, f"{problem}; {advice}")
        if self._trouble is Disturbance.TIMEOUT:
            return self._after_timeout(exchange)
        self.is_evidence = self._has_recurred(exchange)
        return None if self.is_evidence else self._pause(exchange, retries)

    def _after_timeout(self, exchange: Exchange) -> float | None:
        timeout = self._channel.timeout
        has_waited_long = self._timeouts > 1 or self._request.is_subscription
        if exchange.fault and (has_waited_long or self._channel.deadline.left <= timeout):
            waited = sum(each.seconds for each, _ in self.made)
            enough = min(timeout * _TIMEOUTS_IN_A_LONG_WAIT, self._channel.deadline.seconds / 2)
            if waited < enough:
                raise self._disturbed(exchange, f"got {exchange.describe()}; raise --deadline")
            self.is_evidence = True
            return None
        most = _MANY_TRIES if self.health.is_proven else _FEW_TRIES
        if self.health.is_too_slow or self._timeouts >= most:
            self.health.is_too_slow = True
            took = "" if exchange.fault else f" ({exchange.seconds:.1f} s at the last try)"
            problem = f"takes longer than the timeout of {timeout:g} s{took}; raise --timeout"
            raise self._disturbed(exchange, problem)
        return 0

    def _has_recurred(self, exchange: Exchange) -> bool:
        """Whether this request fails for a reason of its own, which no wait will mend."""
        if not self._is_reachable:
            is_misaddressed = not may_have_arrived(exchange)
            return is_misaddressed or self._recurrences >= _FEW_TRIES
        if self._is_asked_to_wait(exchange) or not self._request.neighbours:
            return False
        # Where requests are disturbed by chance, a few in a row prove little.
        is_flaky = any(self._channel.availability.disturbances.values())
        return self._recurrences >= (_MANY_TRIES if is_flaky else _FEW_TRIES)

    def _is_asked_to_wait(self, exchange: Exchange) -> bool:
        is_limited = self._trouble is Disturbance.RATE_LIMIT or retry_after(exchange) is not None
        return is_limited and not names_a_provider(exchange)

    def _pause(self, exchange: Exchange, retries: int) -> float:
        channel, health = self._channel, self.health
        if health.troubled_since is None:
            health.troubled_since = now()
        is_asked = self._is_asked_to_wait(exchange)
        pause = max(retry_after(exchange) or 0, backoff(retries if self._recurrences != 1 else 0))
        got = f"got {channel.platform.describe(exchange)}"
        if is_asked and pause >= channel.deadline.left:
            problem = f"{got}, and a wait of {pause:.0f} s would pass the deadline"
            raise self._disturbed(exchange, f"{problem}; raise --deadline")
        if now() - health.troubled_since > channel.patience:
            problem = f"{got}, and still did after {channel.patience:g} s"
            self.is_evidence = is_outage(exchange) and not self._was_up
            raise self._disturbed(exchange, f"{problem}; {self._how_to_wait_longer}", True)
        if is_asked:
            channel.pace.slow_down(pause)
        return pause

    @property
    def _how_to_wait_longer(self) -> str:
        options = "--deadline" if self._channel.patience < _PATIENCE else "--timeout and --deadline"
        return f"to wait longer, raise {options}"

    def _disturbed(self, exchange: Exchange, problem: str, has_lasted: bool = False) -> Disturbed:
        return Disturbed(f"{self._request.name} {problem}", exchange, has_lasted)
