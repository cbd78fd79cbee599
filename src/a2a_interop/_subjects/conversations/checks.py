"""Does a real client's caller see a question or a failure for what it is?"""

import json

from a2a_interop._core import INTEROP, Blocked, Finding, Note, Remarks, check
from a2a_interop._core.cells import in_real_pairs, with_reference_client
from a2a_interop._peers.pair import Call
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.conversations import scenarios
from a2a_interop._subjects.conversations.scenarios import Failure
from a2a_interop._subjects.diagnosis import (
    call_failure_kind,
    failed_call,
    with_values,
    wrong_answer,
)
from a2a_interop._text import quote


@check("task/input-required", on=scenarios.QUESTIONED, level=INTEROP, spec="3.4.3")
def input_required(turns: list[Call]) -> Remarks:
    """The caller sees the agent's question as a wait, and its reply finishes that same task.

    The question may be text or sit in a data part, as a function call's argument does.

    Fix: Put the question in the status message, and send the reply with the task's id.
    """
    asked, last = turns[0].received, turns[-1]
    exchanges = last.exchanges
    if asked.outcome != "waiting":
        message = f"expected a wait for input, got {asked.describe()}"
        yield Finding(message, exchanges, call_failure_kind(asked, exchanges))
        return
    shown = asked.answer + json.dumps(asked.attachments, ensure_ascii=False)
    if turns[0].expected not in shown:
        message = f"expected the question with the wait, got {quote(asked.answer)}"
        found = Finding(message, exchanges, FailureKind.CONTENT)
        yield with_values(found, turns[0].expected, asked)
    # The gateway does not read gRPC, where the events alone tell the task.
    replies = [sent.reply for sent in last.sends] or [turn.received.reply for turn in turns]
    if not last.is_answered:
        yield wrong_answer(last, context="after the reply, ")
    elif replies[0].task_id != replies[-1].task_id:
        yield Finding("expected the reply to continue the waiting task, and it did not", exchanges)
    yield Note("the caller saw the question, and its reply finished the task")


@check(
    "task/failure-reported",
    on=scenarios.FAILING[0],
    when=in_real_pairs,
    level=INTEROP,
    spec="3.3.2",
)
def failure_reported(seen: Failure) -> Remarks:
    """When the model throws, the caller's code sees a failure and not an answer.

    Fix: Servers: end the task as failed. Clients: tell the caller of a failed task.
    """
    received = seen.call.received
    if received.outcome != "failure":
        got = received.describe().replace(seen.secret, "…")
        got = "its own prompt as the answer" if received.answer == seen.call.prompt else got
        yield failed_call(f"expected the caller to see a failure, and it got {got}", seen.call)
    yield Note("the caller saw a failure")


@check(
    "task/failure-private",
    on=scenarios.FAILING,
    when=with_reference_client,
    level=INTEROP,
    spec="3.3.2",
    side=Side.SERVER,
)
def failure_private(seen: Failure) -> Remarks:
    """When the model throws, the exception's text is nowhere in the response.

    The specification allows any message. But such text holds queries, paths and keys, and a
    calling agent hands it to its own model. The scripted exception names a password.

    Fix: Catch the exception around the agent, log it, and fail the task with fixed words.
    """
    if not seen.call.sends:
        raise Blocked(f"the caller got {seen.call.received.describe()}", by="call/answer")
    for sent in seen.call.sends:
        if seen.secret.encode() in sent.exchange.body:
            in_error = sent.error and seen.secret in json.dumps(sent.error.raw)
            in_status = seen.secret in json.dumps(sent.reply.status_message)
            where = "the error" if in_error else "the final status" if in_status else "an update"
            if not (in_error or in_status or seen.call.streaming):
                where = "the task"
            message = f"expected the exception's text to stay on the server, and it is in {where}"
            yield Finding(message, [sent.exchange], FailureKind.CONTENT, is_conclusive=True)
    yield Note("the exception's text stayed on the server")
