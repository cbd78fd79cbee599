"""What the check of one target may spend."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from a2a_interop._core import Blocked, Disturbed
from a2a_interop._text import plural
from a2a_interop._wire.exchange import Exchange

LARGE_BODIES_AT_ONCE = 2
LARGE_BODIES_KEPT = 64 * 1024 * 1024


@dataclass
class Budget:
    max_messages: int | None
    messages_sent: int = 0
    is_half: bool = False
    """The rest of the user's cap is for the other path to the agent."""
    _large_slots: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(LARGE_BODIES_AT_ONCE)
    )
    _large_bytes: int = 0

    def share_with(self, other: "Budget") -> None:
        """One agent pays for the messages on both paths, so the cap holds for their sum."""
        if self.max_messages is not None:
            other.max_messages = self.max_messages // 2
            self.max_messages -= other.max_messages
            self.is_half = other.is_half = True

    @asynccontextmanager
    async def large_body(self, exchange: Exchange) -> AsyncIterator[None]:
        """Checks keep what they read, so legal responses of many megabytes each must end too."""
        async with self._large_slots:
            if self._large_bytes >= LARGE_BODIES_KEPT:
                limit = f"{LARGE_BODIES_KEPT // 2**20} MiB"
                raise Blocked(
                    f"the agent's large responses already fill the {limit} that we keep; "
                    "pass a --prompt that has a shorter answer"
                )
            yield
            self._large_bytes += sum(len(chunk.data) for chunk in exchange.chunks)

    def spend_message(self, count: int = 1) -> None:
        """Counts a message that should be refused too, since a lax agent would work on it."""
        if self.max_messages is not None and self.messages_sent + count > self.max_messages:
            cap = plural(self.max_messages, "message") + " on this path" * self.is_half
            raise Blocked(f"this needs a message beyond the cap of {cap}; raise --max-messages")
        self.messages_sent += count

    def spend_message_again(self, disturbed: Exchange, count: int = 1) -> None:
        try:
            self.spend_message(count)
        except Blocked:
            problem = f"a message got {disturbed.describe()}, and the cap allows no second try"
            raise Disturbed(f"{problem}; raise --max-messages", disturbed) from None


@dataclass
class Deadline:
    seconds: float
    has_passed: bool | None = None
    """None until the agent's scenarios have ended, and if there was no card to go on from."""
    _left: Callable[[], float] | None = None

    @property
    def left(self) -> float:
        """Any thread may ask."""
        return left() if (left := self._left) else self.seconds

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Raises TimeoutError when it passes."""
        clock = asyncio.get_running_loop().time
        end = clock() + self.seconds
        self._left = lambda: end - clock()
        try:
            async with asyncio.timeout_at(end):
                yield
        finally:
            self._left = None
