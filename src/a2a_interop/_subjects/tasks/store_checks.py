"""Whether every replica of the agent knows each task."""

from a2a_interop._core import (
    INTEROP,
    OPEN_INTERFACE,
    Blocked,
    Finding,
    Note,
    Order,
    Remarks,
    check,
    scenario,
)
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.known_tasks import KnownTasks, is_missing
from a2a_interop._results import SHARED_STORE
from a2a_interop._subjects.calls.prompts import NO_TASK, has_task


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def surveyed_tasks(endpoint: Endpoint) -> KnownTasks:
    """The endpoint looks for replicas by itself, since every other scenario must allow for them."""
    if not has_task(await endpoint.conversation()):
        raise Blocked(NO_TASK)
    return endpoint.tasks


@check(SHARED_STORE, on=surveyed_tasks, level=INTEROP, spec="3.1.3")
def shared_store(seen: KnownTasks) -> Remarks:
    """GetTask finds a task every time, whichever replica of the agent answers.

    We ask for one task again and again, on new connections. If it is found, not found and found
    again, replicas keep tasks of their own. We then repeat each request about a task until it
    reaches the right one, and leave lists of tasks and of push configs unjudged.

    Fix: Keep tasks in a database that every replica and worker shares, or run just one.
    """
    by_presence = {is_missing(outcome): outcome.exchange for outcome in seen.survey}
    if seen.has_separate_stores:
        yield Finding(
            "expected GetTask to find a task every time, and it came and went: "
            "the agent has replicas that share no task store",
            [by_presence[False], by_presence[True]],
            is_conclusive=True,
        )
    elif False not in by_presence:
        raise Blocked("GetTask did not give the task")
    yield Note("GetTask found one task again and again")
