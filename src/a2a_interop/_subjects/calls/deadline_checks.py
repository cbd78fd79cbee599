"""Whether the check of a target could be finished."""

from collections.abc import Iterator
from dataclasses import dataclass

from a2a_interop._core.check import INTEROP, Finding, check
from a2a_interop._results import FailureKind


@dataclass(frozen=True)
class Timing:
    deadline: float
    ran_out: bool


@check(
    "call/deadline",
    level=INTEROP,
    spec="3.3.3",
    fix="Find out what makes the agent slow or, if that is its nature, raise --deadline.",
)
def deadline(seen: Timing) -> Iterator[Finding]:
    """The agent answers quickly enough for all checks to end within the deadline."""
    if seen.ran_out:
        message = f"expected all checks to end within the deadline of {seen.deadline:g} s"
        yield Finding(f"{message}, and some were still waiting", kind=FailureKind.TIMEOUT)
