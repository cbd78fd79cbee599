"""Does what the end says reach the caller, and what the caller says reach the end?"""

import json
from dataclasses import replace

from a2a_interop._core import INTEROP, Blocked, Finding, Note, Remarks, check
from a2a_interop._results import FailureKind
from a2a_interop._subjects.chains import scenarios
from a2a_interop._subjects.chains.scenarios import (
    Canceled,
    Carried,
    Held,
    Turn,
    message_in,
    without_codes,
)
from a2a_interop._subjects.findings import failure_kind
from a2a_interop._subjects.parts.attachments import holds_the_same, json_in
from a2a_interop._text import quote
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import INTERRUPTED_STATES, UNSUCCESSFUL_STATES, Operation, State
from a2a_interop._wire.reply import Carrier, parts_of, text_of


def _ending(outcome: Outcome) -> str:
    """To follow "got" in a message."""
    if not outcome.succeeded:
        return outcome.describe()
    state = outcome.reply.state
    return "an answer" if state in ("", State.COMPLETED) else f"a task in the state {state}"


def _found(message: str, turn: Turn, *earlier: Turn) -> Finding:
    exchanges = [exchange for each in (*earlier, turn) for exchange in each.exchanges]
    kind = FailureKind.CONTENT if turn.caller.succeeded else failure_kind(turn.caller)
    return Finding(message, exchanges, kind, received=turn.caller.reply.answer)


def _wrong_answer(turn: Turn) -> str:
    answer = turn.caller.reply.answer
    if not turn.second_hop.sends:
        return "expected the middle to send the end a message, and it sent none"
    expectation = f"expected {quote(turn.words.text)}"
    # A stream that the middle broke off says nothing of what the end would have given.
    if turn.expected is None and (turn.sent.reply.is_settled or not turn.sent.succeeded):
        said = quote(without_codes(turn.sent.reply.answer))
        return (
            f"{expectation}, and the end gave {said if turn.sent.succeeded else _ending(turn.sent)}"
        )
    if not turn.is_completed:
        return f"{expectation}, got {_ending(turn.caller)}"
    if turn.expected and (times := answer.count(turn.expected)) > 1:
        return f"{expectation}, got it {times} times over"
    if answer:
        return f"{expectation}, got {quote(without_codes(answer))}"
    is_progress = turn.sent.reply.carrier is Carrier.HISTORY
    where = ", and the end gave it only as progress" if is_progress else ""
    return f"{expectation}, got an empty answer and no error{where}"


@check("chain/answer", on=scenarios.ANSWERS, level=INTEROP, spec="3.7")
def answer(turn: Turn) -> Remarks:
    """The end's answer reaches the caller through the middle, whole and once.

    It is tried with an answer in one piece and one in three chunks, blocking and streaming.

    Fix: In the middle, assemble the end's artifacts, and send them on as artifacts.
    """
    if not turn.is_answered:
        yield replace(_found(_wrong_answer(turn), turn), expected=turn.expected)
    yield Note("the caller got the end's answer")


@check("chain/chunks", on=scenarios.held_stream, level=INTEROP, spec="3.1.2")
def chunks(seen: Held) -> Remarks:
    """A chunk of the end's reaches a streaming caller before the end has finished.

    The end's stream is held after its first chunk. That may arrive in an artifact or as progress.

    Fix: In the middle, stream from the end, and send each chunk on as it arrives.
    """
    streamed = seen.turn.sent.operation.streams
    if not seen.came_early:
        why = "the middle kept it back" if streamed else "the middle made a blocking call"
        yield _found(f"expected the first chunk while the end was held, and {why}", seen.turn)
    yield Note("the first chunk arrived while the end was held")


def _has_failed(outcome: Outcome) -> bool:
    return outcome.error is not None or outcome.reply.state in UNSUCCESSFUL_STATES


@check("chain/failure", on=scenarios.failing, level=INTEROP, spec="3.3.2")
def failure(turn: Turn) -> Remarks:
    """When the end fails, the caller gets an error or a task that did not succeed.

    Fix: In the middle, look at the state of the end's task, and fail your own task with it.
    """
    if not _has_failed(turn.sent):
        yield _found(f"expected a failure, and the end gave {_ending(turn.sent)}", turn)
    elif not _has_failed(turn.caller):
        yield _found(f"expected the end's failure, got {_ending(turn.caller)}", turn)
    yield Note("the caller saw a failure")


def _question_in(outcome: Outcome, turn: Turn) -> str | None:
    return turn.words.find_in(json.dumps(outcome.reply.parts_in(Carrier.STATUS)))


@check("chain/question", on=scenarios.questioned, level=INTEROP, spec="3.4.3")
def question(turns: list[Turn]) -> Remarks:
    """When the end waits for input, so does the middle's task, with the end's question.

    The question may be text or sit in a data part, as a function call's argument does.

    Fix: In the middle, put your task in TASK_STATE_INPUT_REQUIRED with the end's status message.
    """
    asked = turns[0]
    if asked.sent.reply.state not in INTERRUPTED_STATES:
        yield _found(f"expected a wait for input, and the end gave {_ending(asked.sent)}", asked)
    elif not asked.is_waiting:
        yield _found(f"expected the end's wait for input, got {_ending(asked.caller)}", asked)
    elif not _question_in(asked.caller, asked):
        yield _found("expected the end's question with the wait, and it is not there", asked)
    yield Note("the caller was asked the end's question")


@check("chain/reply", on=scenarios.questioned, level=INTEROP, spec="3.4.3")
def reply(turns: list[Turn]) -> Remarks:
    """The caller's reply continues the end's waiting task, and its answer comes back.

    Fix: In the middle, keep the id of the end's waiting task, and send the reply with it.
    """
    if not turns[1:]:
        raise Blocked("the caller was not asked", by=question.id)
    asked, replied = turns
    expectation = "expected the reply to continue the end's waiting task"
    if not replied.second_hop.sends:
        yield _found(f"{expectation}, and the middle sent the end nothing", replied, asked)
    elif message_in(replied.sent).get("taskId") != asked.sent.reply.task_id:
        yield _found(f"{expectation}, and the middle started another", replied, asked)
    elif not replied.is_answered:
        yield _found(f"after the reply, {_wrong_answer(replied)}", replied, asked)
    yield Note("the reply finished the end's task")


@check("chain/cancel", on=scenarios.canceled, level=INTEROP, spec="3.1.5")
def cancel(seen: Canceled) -> Remarks:
    """Canceling the middle's task cancels the end's, whose model is held meanwhile.

    To hang up is not enough, since a task outlives the stream that started it.

    Fix: In the middle, keep the id of the end's task, and send CancelTask when yours is canceled.
    """
    cancels = [each for each in seen.second_hop.operations if each.operation is Operation.CANCEL]
    expectation = "expected the end's task to be canceled too"
    if seen.canceled.reply.state != State.CANCELED and not cancels:
        message = f"expected the middle's task to be canceled, got {_ending(seen.canceled)}"
        yield Finding(message, seen.exchanges)
    elif not cancels:
        yield Finding(f"{expectation}, and the middle sent no CancelTask", seen.exchanges)
    elif not any(each.reply.state == State.CANCELED for each in cancels):
        yield Finding(f"{expectation}, and the end gave {_ending(cancels[0])}", seen.exchanges)
    yield Note("the end's task was canceled too")


def _lost(seen: Carried, message: str) -> Finding:
    return replace(_found(message, seen.turn), expected=json.dumps(seen.part, ensure_ascii=False))


def _is_among(seen: Carried, parts: list[Json]) -> bool:
    as_text = [{"data": json_in(text_of(parts))}] if seen.kind == "data" else []
    return any(holds_the_same(seen.part, each) for each in parts + as_text)


@check("chain/parts-to-end", on=scenarios.TO_THE_END, level=INTEROP, spec="4.1.6")
def parts_to_end(seen: Carried) -> Remarks:
    """A file, a file's URL or data that the caller sends is in the middle's message to the end.

    Content and media type count. Data may travel as a JSON file, or as JSON in the text.

    Fix: In the middle, hand on each part of the message, and not its text alone.
    """
    if not _is_among(seen, parts_of(message_in(seen.turn.sent))):
        message = f"expected the end to be sent the {seen.kind} part, and it was sent no such part"
        yield replace(_lost(seen, message), received=None)
    yield Note(f"the end was sent the {seen.kind} part")


@check("chain/parts-from-end", on=scenarios.FROM_THE_END, level=INTEROP, spec="4.1.6")
def parts_from_end(seen: Carried) -> Remarks:
    """A file, a file's URL or data in the end's answer is in the middle's answer too.

    Content and media type count. Data may travel as a JSON file, or as JSON in the text.

    Fix: In the middle, hand on each part of the end's artifacts, and not their text alone.
    """
    expectation = f"expected the caller to get the {seen.kind} part"
    if not _is_among(seen, seen.turn.sent.reply.parts):
        yield _lost(seen, f"{expectation}, and the end gave no such part")
    elif not _is_among(seen, seen.turn.caller.reply.parts):
        yield _lost(seen, f"{expectation}, and it got no such part")
    yield Note(f"the caller got the {seen.kind} part")


@check("chain/context", on=scenarios.three_turns, level=INTEROP, spec="3.4.1")
def context(turns: list[Turn]) -> Remarks:
    """The caller's second turn reaches the end in the context of its first.

    A caller who starts a new context gets a new one at the end too.

    Fix: In the middle, keep the end's contextId for each context of your own.
    """
    first, second, other = turns
    if not (context_id := first.sent.reply.context_id):
        yield _found("expected a context, and the end gave none", first)
    elif (sent := message_in(second.sent).get("contextId")) != context_id:
        got = "another" if sent else "none"
        message = f"expected the end's context on the second turn, and the middle sent {got}"
        yield _found(message, second, first)
    elif message_in(other.sent).get("contextId") == context_id:
        message = "expected a new context for a new caller, and the middle sent the first caller's"
        yield _found(message, other, first)
    yield Note("the second turn reached the end in the same context")
