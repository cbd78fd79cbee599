"""A task that waits: it says what for, takes the answer, and can end."""

from collections.abc import Sequence
from dataclasses import replace

from a2a_interop._core import (
    INTEROP,
    MUST,
    SHOULD,
    Blocked,
    Finding,
    Note,
    Remarks,
    Scenario,
    check,
)
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import first_turn
from a2a_interop._subjects.calls.turns import later_turns
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.tasks import waiting_scenarios as scenarios
from a2a_interop._subjects.tasks.waiting_scenarios import Answered, Continuation
from a2a_interop._text import plural, quote
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, State
from a2a_interop._wire.provider_errors import ended_by_provider

_WAITING: list[Scenario[AnsweredPrompt | Sequence[AnsweredPrompt]]] = [
    first_turn.where(lambda turn: turn.is_waiting),
    later_turns.where(lambda turns: any(turn.is_waiting for turn in turns)),
]


@check("task/question-given", on=_WAITING, level=INTEROP, spec="3.4.3")
def question_given(seen: AnsweredPrompt | Sequence[AnsweredPrompt]) -> Remarks:
    """A task that waits for input or authorization says what it wants.

    The details of an authorization may have been agreed beforehand, so there it is a `should`.

    Fix: Put the question in the message of the input-required or auth-required status.
    """
    for turn in [seen] if isinstance(seen, AnsweredPrompt) else seen:
        if turn.is_waiting and turn.reply.carrier is None:
            message = f"expected a question with {turn.reply.state}, got none"
            level = SHOULD if turn.reply.state == State.AUTH_REQUIRED else None
            yield Finding(message, [turn.final.exchange], FailureKind.CONTENT, level=level)


@check(
    "task/continues",
    on=[scenarios.continuation, scenarios.later_continuations],
    level=MUST,
    spec="3.4.3",
)
def continues(continuations: Sequence[Continuation]) -> Remarks:
    """A message that gives a waiting task's id continues that task, in its context.

    In 1.0 the id alone is enough. An agent that refuses the message with its contextId too refuses
    what it says, which is legal, and so is `interop`. To take a message while the task waits for
    authorization is a `should`.

    Fix: Look the task up by the message's taskId, and take the context from the task.
    """
    for seen in continuations:
        before, after = seen.waiting.reply, seen.outcome.reply
        if not seen.outcome.succeeded:
            level = INTEROP if seen.is_refused_with_both_ids else None
            finding = unexpected("the waiting task to take our answer", seen.outcome)
            yield replace(finding, level=SHOULD if before.state == State.AUTH_REQUIRED else level)
        for name, old, new in (
            ("task", before.task_id, after.task_id),
            ("context", before.context_id, after.context_id),
        ):
            if old and new and old != new:
                message = f"expected the {name} {quote(old)} to go on, got {quote(new)}"
                yield Finding(message, [seen.outcome.exchange])


@check("task/context-mismatch", on=scenarios.mismatched_context, level=MUST, spec="3.4.3")
def context_mismatch(outcome: Outcome) -> Remarks:
    """A message whose contextId is not that of its task is refused.

    That counts only if the same message without the wrong context fares otherwise.

    Fix: Compare the message's contextId with its task's, and refuse the message if they differ.
    """
    if outcome.error is None:
        yield unexpected("an error for a contextId that is not the task's", outcome)


@check(
    "task/waiting-ends",
    on=scenarios.ANSWERED,
    level=INTEROP,
    spec="3.4.3",
    covers=lambda card: "Answering a task that waits for input",
)
def waiting_ends(seen: Answered) -> Remarks:
    """A waiting task works on its answer, keeps its artifacts, and can end.

    We do not know what it wants to hear, so it may well ask again, or turn our answer down. To see
    it through with real answers, script a conversation.

    Fix: On a message to a waiting task, set it to working, resume its work, and reply only once it
    has ended or has a new question.
    """
    asked, last = seen.turns[0], seen.turns[-1]
    if not last.outcome.succeeded or last.reply.task_id not in ("", asked.reply.task_id):
        by = "stream/ends" if last.outcome.results and not last.outcome.succeeded else continues.id
        raise Blocked("the task did not take our answer", by)
    exchanges, state = [last.outcome.exchange, last.final.exchange], last.reply.state
    if not last.reply.is_settled:
        message = f"expected the task to finish after our answer, and it was still in {state}"
        yield Finding(message, exchanges, FailureKind.TIMEOUT)
    elif state == State.INPUT_REQUIRED and last.repeats_the_question:
        message = "expected a reply to our answer, got the very status message from before it"
        yield Finding(message, [asked.final.exchange, *exchanges])
    elif state == State.FAILED and not ended_by_provider(last.reply):
        message = f"expected the task to go on after our answer, and it failed: {quote(last.said)}"
        yield Finding(message, exchanges, FailureKind.CONTENT, level=SHOULD)
    elif seen.cancel:
        yield from _still_waiting(seen, seen.cancel)
    stored = last.stored.reply if last.stored and last.stored.succeeded else None
    if stored and (lost := asked.reply.artifacts.keys() - stored.artifacts.keys()):
        message = f"expected the task to keep its work, and it lost {plural(len(lost), 'artifact')}"
        yield Finding(
            message, [asked.final.exchange, *exchanges], FailureKind.CONTENT, level=SHOULD
        )
    yield Note(f"after {plural(len(seen.turns) - 1, 'answer')} the task was in {state or 'an end'}")


def _still_waiting(seen: Answered, cancel: Outcome) -> Remarks:
    answers = plural(len(seen.turns) - 1, "answer")
    if cancel.succeeded and cancel.reply.state not in TERMINAL_STATES:
        raise Blocked(f"the task still waited after {answers} and a CancelTask")
    if seen.turns[0].reply.state == State.INPUT_REQUIRED:
        raise Blocked(f"the task still waited after {answers}; script a conversation that ends it")
    yield Note("the task took a message while it waited for authorization")
