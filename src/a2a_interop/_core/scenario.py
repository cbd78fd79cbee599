from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from a2a_interop._peers.pair import Pair
from a2a_interop._stacks.manifest import Feature

Seen = TypeVar("Seen", covariant=True)


@dataclass(frozen=True, eq=False)
class Scenario(Generic[Seen]):
    """Played once a cell, however many checks read its observation."""

    play: Callable[[Pair], Awaitable[Seen]]
    case: str = ""
    needs: tuple[Feature, ...] = ()
    """If either stack declares one of these absent, its checks are `unsupported`."""
    any_agent: bool = False
    """Fit for an agent that follows no script: it makes plain calls alone."""
    timed: bool = False
    """Played first, and alone, because it measures latency."""
