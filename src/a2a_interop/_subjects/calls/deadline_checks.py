"""Whether the check of a target could be finished."""

from collections.abc import Iterator

from a2a_interop._core import ADDRESS, INTEROP, Finding, NotApplicable, Order, check, scenario
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.budget import Deadline
from a2a_interop._results import FailureKind


@scenario(ADDRESS, order=Order.ALONE)
async def time_allowed(agent: Agent) -> Deadline:
    """Its check reads it once the other scenarios have ended."""
    return agent.deadline


@check(
    "call/deadline",
    on=time_allowed,
    level=INTEROP,
    spec="3.3.3",
    fix="Find out what makes the agent slow or, if that is its nature, raise --deadline.",
)
def deadline(seen: Deadline) -> Iterator[Finding]:
    """The agent answers quickly enough for all checks to end within the deadline."""
    if seen.has_passed is None:
        raise NotApplicable
    if seen.has_passed:
        message = f"expected all checks to end within the deadline of {seen.seconds:g} s"
        yield Finding(f"{message}, and some were still waiting", kind=FailureKind.TIMEOUT)
