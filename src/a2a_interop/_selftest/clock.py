"""An event loop whose clock runs only while it has nothing to do.

The peers and the checks of a proof share one loop. By this clock their work takes no time, so a
timeout passes only when everything waits, however busy the machine is.
"""

import asyncio
import selectors
import time


class _IdleCounter(selectors.DefaultSelector):
    seconds = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if (ready := super().select(0)) or timeout == 0:
            return ready
        started = time.monotonic()
        ready = super().select(timeout)
        waited = time.monotonic() - started
        # A busy machine wakes us late.
        self.seconds += waited if timeout is None else min(waited, timeout)
        return ready


class IdleTimeLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._idle = _IdleCounter()
        super().__init__(self._idle)

    def time(self) -> float:
        return self._idle.seconds
