"""A task that GetTask does not find was purged only if it had time to end."""

import json

import pytest

from a2a_interop._config import Prompt
from a2a_interop._subjects.tasks.checks import retrievable
from a2a_interop._subjects.tasks.scenarios import FollowUp, lost_while_running
from a2a_interop._wire.exchange import Chunk, Exchange
from a2a_interop._wire.outcome import decode
from a2a_interop._wire.protocol import Binding, Dialect, ErrorCode, Operation, State


def outcome(operation, **members):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, **members}).encode()
    exchange = Exchange("POST", "http://agent.invalid/", status=200, chunks=[Chunk(0, body)])
    return decode(operation, Dialect(Binding.JSONRPC), exchange)


@pytest.mark.parametrize(
    ("state", "work_seconds", "is_fault"),
    [(State.WORKING, 3, True), (State.WORKING, 0.1, False), (State.COMPLETED, 3, False)],
)
def test_only_a_task_that_must_still_run_is_held_to_be_lost(state, work_seconds, is_fault):
    sent = outcome(Operation.SEND, result={"task": {"id": "t", "status": {"state": state}}})
    gone = outcome(Operation.GET_TASK, error={"code": ErrorCode.TASK_NOT_FOUND, "message": "no"})
    seen = FollowUp(sent, None, sent, first_poll=gone, seconds_to_first_poll=0.1, stored=gone)

    lost = lost_while_running(seen, Prompt(text="Hi"), work_seconds)

    assert bool(lost and list(retrievable.judge(lost))) == is_fault
