"""A door that was open once fails the run, and trouble on the way opens none."""

from itertools import count

import pytest
from starlette.responses import JSONResponse, Response

from a2a_interop._faults.guards import (
    ALICE,
    AS_ALICE,
    AS_BOTH,
    BOB,
    Guard,
    by_token,
    guarded_proof,
    unauthorized,
)
from a2a_interop._gate import fails_gate
from a2a_interop._selftest.runner import run_proofs
from a2a_interop._wire.protocol import Operation


def result_of(check_id, **peer):
    [outcome] = run_proofs([guarded_proof("", **peer)])
    return next(each for each in outcome.results if each.check == check_id)


@pytest.mark.parametrize(
    ("token", "operation", "times", "check_id"),
    [
        ("", Operation.SEND, 1, "auth/anonymous-refused"),
        (BOB, Operation.GET_TASK, 2, "auth/task-isolation"),
        (BOB, Operation.LIST_TASKS, 1, "auth/list-isolation"),
    ],
    ids=["a stranger", "another's task", "another's list"],
)
def test_a_door_that_shuts_again_fails_the_gate(token, operation, times, check_id):
    visits = count()

    def identify(incoming):
        is_due = (incoming.token, incoming.operation) == (token, operation)
        return ALICE if is_due and next(visits) < times else by_token(incoming)

    assert fails_gate(result_of(check_id, app=Guard(identify), target=AS_BOTH), strict=False)


def test_an_open_door_is_reported_although_another_request_never_gets_through():
    def identify(incoming):
        return "stranger" if incoming.operation is Operation.LIST_TASKS else by_token(incoming)

    def refuse(incoming):
        if incoming.operation is Operation.CANCEL:
            return Response(status_code=429, headers={"Retry-After": "86400"})
        return unauthorized(incoming)

    result = result_of("auth/anonymous-refused", app=Guard(identify, refuse), target=AS_ALICE)
    assert (result.verdict, "was served ListTasks" in result.message) == ("fail", True)


@pytest.mark.parametrize("status", [500, 502, 522])
def test_trouble_with_an_unknown_task_is_no_breach(status):
    """A second caller's empty list of configs is a breach only beside a real refusal."""
    visits = count()

    def is_listing(incoming):
        return (incoming.token, incoming.operation) == (BOB, Operation.LIST_PUSH)

    def respond(incoming):
        if not is_listing(incoming):
            return unauthorized(incoming)
        if next(visits):
            return Response(status_code=status)
        return JSONResponse({"jsonrpc": "2.0", "id": 1, "result": {"configs": []}})

    guard = Guard(lambda each: None if is_listing(each) else by_token(each), respond)
    assert result_of("auth/task-isolation", app=guard, target=AS_BOTH).verdict == "blocked"
