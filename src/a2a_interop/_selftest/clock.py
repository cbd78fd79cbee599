"""An event loop whose clock runs only while it has nothing to do.

The peers and the checks of a proof share one loop. By this clock their work takes no time, so a
timeout passes only when everything waits, however busy the machine is. Unless a thread or another
process has a part, the wait can be cut short too.
"""

import asyncio
import selectors
import time

_FAST_FORWARD = 100


class _IdleCounter(selectors.DefaultSelector):
    seconds = 0.0
    speed = 1

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if (ready := super().select(0)) or timeout == 0:
            return ready
        started = time.monotonic()
        ready = super().select(timeout and timeout / self.speed)
        waited = (time.monotonic() - started) * self.speed
        # A busy machine wakes us late.
        self.seconds += waited if timeout is None else min(waited, timeout)
        return ready


class IdleTimeLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._idle = _IdleCounter()
        super().__init__(self._idle)

    def skip_waits(self, is_safe: bool) -> None:
        self._idle.speed = _FAST_FORWARD if is_safe else 1

    def time(self) -> float:
        return self._idle.seconds
