"""What a check or a scenario says: findings, notes, and reasons to give no verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from a2a_interop._results import FailureKind, Latency, Level, Side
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
    level: Level | None = None
    """Overrides the check's level, as where one version of the protocol asks for less."""
    is_conclusive: bool = False
    """To be seen once is enough, as for a door that was open or a secret that leaked."""
    may_be_chance: bool = False
    """It counts only if every play has it, as when a model asks back in place of an answer."""
    tolerated: str | None = None
    """Why it does not fail the gate."""
    former_message: str | None = None
    """How a released version worded it, so that a user's accepted failure still matches."""
    former_check: str | None = None
    """Likewise, the check that reported it."""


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

    def __init__(
        self, reason: str, by: str | None = None, *, is_worth_a_replay: bool = False
    ) -> None:
        super().__init__(reason)
        self.by, self.is_worth_a_replay = by, is_worth_a_replay


@dataclass(eq=False)
class Disturbed(Exception):
    """A request never got through undisturbed. Its checks are blocked, and the run is incomplete.

    It is no `Blocked`, so that no scenario goes on without the request and passes on ignorance.
    """

    reason: str
    exchange: Exchange
    has_lasted: bool = False
    """We waited for as long as an agent may take to start."""
    is_worth_a_replay: bool = False

    def __str__(self) -> str:
        return self.reason


class Unsupported(Exception):
    """An optional feature was declared absent beforehand."""


class NotApplicable(Exception):
    """The rule does not concern this agent or interface, so there is no result."""


Remarks = Iterator[Finding | Note]
