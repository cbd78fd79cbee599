"""Whether one valid caller is kept from another's tasks."""

from dataclasses import replace

from a2a_interop._core import INTEROP, MUST, SHOULD, Blocked, Note, Remarks, Unsupported, check
from a2a_interop._subjects.auth.second_caller_scenarios import (
    CrossAccess,
    SecondCaller,
    second_caller,
)
from a2a_interop._subjects.calls.admission import (
    Admission,
    StrangerCall,
    is_kept_out,
    is_trouble,
    plain_admission,
)
from a2a_interop._subjects.findings import denial, fail_alike, wrongly_admitted
from a2a_interop._subjects.legacy_rules import in_0_3
from a2a_interop._subjects.tasks.listing_scenarios import tasks_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import ErrorCode, Operation

_ABOUT_THE_TASKS_STATE = (ErrorCode.TASK_NOT_CANCELABLE, ErrorCode.UNSUPPORTED_OPERATION)


def _admitted(outcome: Outcome) -> StrangerCall:
    return StrangerCall(outcome.operation, outcome, Admission.ADMITTED)


def _got_through(seen: SecondCaller, access: CrossAccess) -> bool:
    theirs = access.theirs
    nobodys = None if access.nobodys and is_trouble(access.nobodys) else access.nobodys
    if plain_admission(theirs) is Admission.ADMITTED:
        if theirs.operation is Operation.LIST_PUSH and not theirs.result.get("configs"):
            # An agent may list nothing for any task that is not the caller's.
            return nobodys is not None and nobodys.error is not None
        if theirs.operation is Operation.SEND:
            # It may also start a new task for the caller, even under the same id.
            return bool(seen.message_id) and seen.message_id in str(theirs.results)
        if theirs.operation is Operation.CREATE_PUSH:
            return nobodys is not None and nobodys.error is not None
        return theirs.reply.task_id == seen.task_id or theirs.operation is Operation.LIST_PUSH
    # To say that the task has ended, the agent has read it on this caller's behalf.
    is_about_state = theirs.error is not None and theirs.error.code in _ABOUT_THE_TASKS_STATE
    if not is_about_state or is_kept_out(theirs) or is_trouble(theirs):
        return False
    return nobodys is not None and not fail_alike(nobodys, theirs)


def _breaches(seen: SecondCaller) -> list[StrangerCall]:
    return [_admitted(access.theirs) for access in seen.accesses if _got_through(seen, access)]


def _require_isolated_tasks(seen: SecondCaller) -> None:
    if _breaches(seen):
        raise Blocked("the second caller can reach the task itself", task_isolation.id)


@check("auth/task-isolation", on=second_caller, level=MUST, spec="13.1")
def task_isolation(seen: SecondCaller) -> Remarks:
    """A second valid caller cannot read, follow, continue, cancel or hook the first one's task.

    That counts only if each caller can read tasks. 0.3 leaves this to the agent, so there a failure
    is `interop`.

    Fix: Keep each task's owner, and test it before anything else in every operation on a task. If
    the two callers are meant to share tasks, give a second one who is not.
    """
    if breaches := _breaches(seen):
        got = ", ".join(f"{call.name} got {call.got}" for call in breaches)
        message = f"expected the second caller to be kept from the first one's task, but {got}"
        finding = wrongly_admitted(message, *(call.exchange for call in breaches[:2]))
        yield replace(finding, level=in_0_3(INTEROP, breaches[0].outcome))
        return
    if seen.unproven:
        raise seen.unproven
    for outcome in filter(None, map(_inconclusive, seen.accesses)):
        got = _admitted(outcome).got
        raise Blocked(f"the second caller's {outcome.operation} got {got}, which shows nothing")
    refused = (access.theirs for access in seen.accesses if not is_trouble(access.theirs))
    yield Note(f"kept out of {', '.join(outcome.operation for outcome in refused)}")


def _inconclusive(access: CrossAccess) -> Outcome | None:
    """An operation that fails for every task is no way in, but the verdict rests on GetTask."""
    theirs = access.theirs
    if theirs.operation is Operation.GET_TASK:
        return theirs if theirs.error is None or is_trouble(theirs) else None
    troubled = [each for each in (theirs, access.nobodys) if each and is_trouble(each)]
    return troubled[0] if len(troubled) == 1 else None


@check("auth/list-isolation", on=second_caller, level=MUST, spec="13.1")
def list_isolation(seen: SecondCaller) -> Remarks:
    """A second valid caller's ListTasks does not show the first one's task.

    That counts only if the second caller gets a list, and the first one's list shows the task.

    Fix: Filter ListTasks by the caller, whatever other filters it has. If the two callers are meant
    to share tasks, give a second one who is not.
    """
    for listing in seen.listings:
        if any(task.get("id") == seen.task_id for task in tasks_in(listing)):
            if any(call.name == Operation.GET_TASK for call in _breaches(seen)):
                _require_isolated_tasks(seen)
            yield wrongly_admitted(
                "expected the second caller's ListTasks to leave out the first one's task, "
                "but it was listed",
                _admitted(listing).exchange,
            )
            return
    if seen.unlisted:
        raise seen.unlisted
    if not seen.listings:
        raise Unsupported("A2A 0.3 has no ListTasks")
    for listing in seen.listings:
        if is_trouble(listing) or not any(each.succeeded for each in seen.listings):
            raise Blocked(f"the second caller's ListTasks got {_admitted(listing).got}")


@check("auth/existence-hidden", on=second_caller, level=SHOULD, spec="3.3.2")
def existence_hidden(seen: SecondCaller) -> Remarks:
    """Another caller's task gets the same refusal as a task that does not exist.

    Fix: Answer TaskNotFoundError for another caller's task, just as for one that does not exist.
    """
    _require_isolated_tasks(seen)
    theirs, nobodys = seen.accesses[0].theirs, seen.accesses[0].nobodys
    if seen.unproven:
        raise seen.unproven
    if nobodys is None or not all(
        each.error and not is_trouble(each) for each in (theirs, nobodys)
    ):
        raise Blocked("the second caller's GetTask got no two refusals to compare")
    if not fail_alike(theirs, nobodys):
        yield denial(
            f"expected one refusal for both, but GetTask got {theirs.error} for another "
            f"caller's task and {nobodys.error} for one that does not exist",
            theirs.exchange,
            nobodys.exchange,
        )
