"""A failure is a `must` only where the version of the protocol that was spoken says so."""

from dataclasses import replace

import pytest

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3
from a2a_interop._faults.edits import setting
from a2a_interop._faults.proof import agent_proof
from a2a_interop._faults.requests import ignoring, refusing
from a2a_interop._faults.work import ANSWER, says
from a2a_interop._selftest import all_proofs
from a2a_interop._selftest.runner import run_proofs
from a2a_interop._wire.protocol import ErrorCode, Operation, State


def back_to_submitted(events):
    again = {"statusUpdate": dict(events[1]["statusUpdate"])}
    setting("status", {"state": State.SUBMITTED})(again)
    return [*events[:2], again, *events[2:]]


PROOFS = {
    proof.name: proof
    for proof in [
        *all_proofs(),
        agent_proof("back to submitted", events=back_to_submitted),
        agent_proof(
            "untrimmed", work=says(ANSWER, progress=["Looking."]), before=ignoring("historyLength")
        ),
        agent_proof("another code", instead={ErrorCode.TASK_NOT_FOUND: ErrorCode.INVALID_PARAMS}),
        agent_proof("no CancelTask", before=refusing(ErrorCode.METHOD_NOT_FOUND, Operation.CANCEL)),
    ]
}
LEVELS = [
    # The proof, its check, and the level in 1.0 and in 0.3.
    ("task: context is replaced", "task/context-kept", "must", "interop"),
    ("untrimmed", "task/history-length", "must", "should"),
    ("another code", "task/not-found", "must", "should"),
    ("no CancelTask", "task/not-found", "must", "must"),
    ("refusal: an internal error for an unknown task", "task/not-found", "must", "must"),
    ("refusal: cancels", "task/ended-not-cancelable", "must", "must"),
    ("list: ignores includeArtifacts", "task/list-artifacts", "should", None),
    ("stream: refused", "card/declared-streaming", "must", "interop"),
    ("stream: working after the end", "stream/order", "must", "interop"),
    ("back to submitted", "stream/order", "should", "should"),
    ("stream: every chunk is the last", "stream/chunks", "interop", "interop"),
    ("stream: closes early", "stream/ends", "must", "interop"),
    ("stream: never ends", "stream/ends", "interop", "interop"),
    ("stream: never closes", "stream/closes", "must", "interop"),
    ("stream: subscribers differ", "stream/subscribe", "must", "should"),
    ("capability: push is only declared", "card/declared-push", "must", "interop"),
    ("capability: any config id", "push/unknown-config", "must", "should"),
    ("capability: push configs stay", "push/delete", "must", "must"),
    ("capability: the extended card crashes", "card/undeclared-extended-card", "must", None),
    ("a crash in place of a refusal", "auth/clean-refusal", "must", "should"),
    ("an extended card on an open agent", "auth/extended-card", "must", "interop"),
    ("an open extended card", "auth/extended-card", "must", "must"),
    ("all callers share all tasks", "auth/task-isolation", "must", "interop"),
]


@pytest.mark.parametrize(("name", "check_id", "in_1_0", "in_0_3"), LEVELS)
def test_the_level_follows_the_version(name, check_id, in_1_0, in_0_3):
    proof = PROOFS[name]
    peer = replace(proof.peer, dialects=[JSONRPC, JSONRPC_0_3])

    [outcome] = run_proofs([replace(proof, peer=peer)])

    failures = [each for each in outcome.results if each.verdict == "fail"]
    levels = {each.case: each.level for each in failures if each.check == check_id}
    assert (levels.get("JSONRPC 1.0"), levels.get("JSONRPC 0.3")) == (in_1_0, in_0_3)
