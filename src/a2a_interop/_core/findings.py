"""What a check or a scenario says: findings, notes, and reasons to give no verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from a2a_interop._results import FailureKind, Latency, Side
from a2a_interop._wire.exchange import Exchange


@dataclass(frozen=True)
class Finding:
    """One way in which a check failed. Its message says what was expected and what was seen."""

    message: str
    exchanges: Sequence[Exchange] = ()
    kind: FailureKind = FailureKind.PROTOCOL
    side: Side | None = None
    """Overrides the check's side."""
    expected: str | None = None
    received: str | None = None


@dataclass(frozen=True)
class Note:
    """Something that a check saw and that is worth reporting, pass or fail."""

    message: str = ""
    """The result's message, if nothing failed."""
    simulated: str | None = None
    carriers: list[str] | None = None
    latency: Latency | None = None


class Blocked(Exception):
    """A prerequisite failed or was not given."""

    def __init__(self, reason: str, by: str | None = None) -> None:
        super().__init__(reason)
        self.by = by


class Unsupported(Exception):
    """An optional feature was declared absent beforehand."""


class NotApplicable(Exception):
    """The rule does not concern this agent or interface, so there is no result."""


Remarks = Iterator[Finding | Note]
