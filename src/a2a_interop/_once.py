"""Shares one run of a coroutine among all who ask for it."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

_T = TypeVar("_T")


class Once:
    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}

    def start(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, _T]]) -> asyncio.Task[_T]:
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(work())
        return self._tasks[key]

    async def __call__(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
        """One caller's cancellation does not cancel the work for the others."""
        return await asyncio.shield(self.start(key, work))

    def result(self, key: Hashable) -> Any:
        return self._tasks[key].result()

    async def cancel(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
