"""How many requests an agent gets at once and how quickly. Both fall when it pushes back."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from a2a_interop._waiting import now

REQUESTS_AT_ONCE = 8
_SHORTEST_GAP, _LONGEST_GAP = 0.1, 5.0
_RECOVERY = 0.98
"""What is left of the gap after each request that is served."""


class Pace:
    """The newest request goes first, so that one about a running task still finds it running."""

    def __init__(self) -> None:
        self._at_once: float = REQUESTS_AT_ONCE
        self._gap = 0.0
        self._next_start = self._paused_until = 0.0
        self._in_flight = self._extra_room = 0
        self._waiting: list[asyncio.Future[None]] = []
        self._timer: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def turn(self, *, is_subscription: bool = False) -> AsyncIterator[None]:
        """A subscription lasts as long as its task, so it never takes a lowered limit's room."""
        granted = asyncio.get_running_loop().create_future()
        self._waiting.append(granted)
        self._extra_room += is_subscription
        self._admit()
        try:
            await granted
            yield
        finally:
            self._in_flight -= not granted.cancelled()
            self._extra_room -= is_subscription
            self._admit()

    @contextmanager
    def making_room(self, requests: int) -> Iterator[None]:
        """For requests that must overlap. The gap between their starts still holds."""
        self._extra_room += requests
        try:
            yield
        finally:
            self._extra_room -= requests

    def slow_down(self, pause: float) -> None:
        """Requests that were in flight together and are all refused count as one refusal."""
        if now() >= self._paused_until:
            self._at_once = max(1, self._at_once / 2)
            self._gap = min(max(self._gap * 2, _SHORTEST_GAP), _LONGEST_GAP)
        self._paused_until = max(self._paused_until, now() + pause)

    def speed_up(self) -> None:
        self._gap *= _RECOVERY
        self._at_once = min(self._at_once / _RECOVERY, REQUESTS_AT_ONCE)

    def _admit(self) -> None:
        room = min(int(self._at_once) + self._extra_room, REQUESTS_AT_ONCE)
        while self._waiting and self._in_flight < room:
            if (wait := max(self._next_start, self._paused_until) - now()) > 0:
                if self._timer:
                    self._timer.cancel()
                self._timer = asyncio.get_running_loop().call_later(wait, self._admit)
                return
            if not (granted := self._waiting.pop()).cancelled():
                granted.set_result(None)
                self._in_flight += 1
                self._next_start = now() + self._gap
