"""Retries and polling. Both go by the event loop's clock, which the selftest controls."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

_T = TypeVar("_T")
_STEPS = 50


def now() -> float:
    """Whatever a verdict rests on is timed by this."""
    return asyncio.get_running_loop().time()


def backoff(retries: int) -> float:
    """Uneven, so that requests which failed together do not come back together."""
    return min(0.1 * 2.0 ** min(retries, 6), 5) * random.uniform(0.5, 1)


async def retrying(
    attempt: Callable[[], Awaitable[_T]], pause_after: Callable[[_T, int], float | None]
) -> _T:
    """Gives the last outcome. `pause_after` gets each and the retries so far, and None stops."""
    outcome, retries = await attempt(), 0
    while (pause := pause_after(outcome, retries)) is not None:
        await asyncio.sleep(pause)
        outcome, retries = await attempt(), retries + 1
    return outcome


async def wait_until(
    look: Callable[[], Awaitable[_T]],
    is_ready: Callable[[_T], object] = bool,
    *,
    seconds: float,
    longest_pause: float = 0.1,
) -> _T:
    """The first sight that is ready, or the last one when the time is up."""
    end = now() + seconds

    def pause_after(sight: _T, looks: int) -> float | None:
        pause = min(0.02 * 1.5 ** min(looks, 20), longest_pause)
        return None if is_ready(sight) or now() + pause > end else pause

    return await retrying(look, pause_after)


async def wait_for_event(event: asyncio.Event, seconds: float) -> None:
    """Or until the time is up. In steps, so that a stall of this process uses up only one."""
    for _ in range(_STEPS):
        with suppress(TimeoutError):
            await asyncio.wait_for(event.wait(), seconds / _STEPS)
            return


class Linger:
    """Ends a timeout early, once a stream that should have closed has been silent for a while."""

    def __init__(self, clock: asyncio.Timeout, seconds: float) -> None:
        self._clock, self._seconds = clock, seconds
        self._timer: asyncio.TimerHandle | None = None

    def restart(self, *, should_close: bool) -> None:
        self.close()
        if should_close:
            self._step(_STEPS)

    def _step(self, left: int) -> None:
        """In steps, so that a stall of this process is not held against the agent."""
        if left:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(self._seconds / _STEPS, self._step, left - 1)
        elif not self._clock.expired():
            self._clock.reschedule(now())

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
