"""Whether the agent does what it is asked, and says what the user expects."""

import json
from collections.abc import Iterator
from contextlib import suppress

from a2a_interop._config import DEFAULT_PROMPT
from a2a_interop._core import (
    INTEROP,
    OPEN_INTERFACE,
    Blocked,
    Finding,
    Note,
    Remarks,
    check,
    scenario,
)
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import FailureKind
from a2a_interop._subjects.answers import scenarios
from a2a_interop._subjects.answers.agreement_checks import is_store_faithful
from a2a_interop._subjects.answers.carrier_checks import (
    Turns,
    about,
    alike_as_one,
    answer_with_user_role,
    completed,
    is_answer,
    is_empty,
    with_answers,
)
from a2a_interop._subjects.answers.scenarios import FURTHER_PROMPTS
from a2a_interop._subjects.calls.prompts import FOLLOW_UP, AnsweredPrompt, first_turns
from a2a_interop._subjects.findings import failure_kind, unexpected
from a2a_interop._subjects.tasks.scenarios import follow_up
from a2a_interop._text import quote
from a2a_interop._wire import damaged_text
from a2a_interop._wire.lenient import as_text
from a2a_interop._wire.protocol import INTERRUPTED_STATES, UNSUCCESSFUL_STATES, State
from a2a_interop._wire.provider_errors import is_provider_error, mentions_provider_error
from a2a_interop._wire.reply import Carrier

_SHORTEST_CLOSING_ERROR = 40


@scenario(OPEN_INTERFACE)
async def with_follow_up(endpoint: Endpoint) -> Turns:
    """An agent that is asked the same thing again may rightly repeat itself, or just say so.

    So only the checks of this module read the follow-up's answer.
    """
    seen = list(await first_turns(endpoint))
    with suppress(Blocked):
        followed = await follow_up(endpoint)
        if is_store_faithful(seen):
            seen += filter(None, [followed.as_turn()])
    return seen


_EVERY_ANSWER = [with_follow_up, FURTHER_PROMPTS]


def _is_declined(turn: AnsweredPrompt) -> bool:
    """An agent may turn down small talk, or a repeat. It was not the user who chose to send it."""
    is_our_idea = turn.prompt.text == DEFAULT_PROMPT or turn.label == FOLLOW_UP
    reason = turn.reply.answer
    return turn.reply.state == State.REJECTED and is_our_idea and not is_provider_error(reason)


def _unsuccessful(turn: AnsweredPrompt) -> Finding | None:
    if not turn.outcome.succeeded:
        return unexpected(f"a {turn.label} reply", turn.outcome)
    if turn.reply.state not in UNSUCCESSFUL_STATES or _is_declined(turn):
        return None
    reason = turn.reply.text_in(Carrier.STATUS) or turn.reply.answer
    kind = FailureKind.PROVIDER if mentions_provider_error(reason) else FailureKind.CONTENT
    got = f"{turn.reply.state} {f'saying {quote(reason)}' if reason else 'with no reason given'}"
    message = f"expected the {turn.label} task to be completed, got {got}"
    return Finding(message, [turn.final.exchange], kind)


@check("call/succeeds", on=_EVERY_ANSWER, level=INTEROP, spec="4.1.3")
@alike_as_one
def succeeds(turns: Turns) -> Remarks:
    """An ordinary message does not end in a failed, canceled or rejected task.

    To ask a question in return is no failure, and nor is to reject our default prompt.

    Fix: Look in the agent's log for this task. If it takes only certain requests, pass --prompt.
    """
    failures = list(filter(None, map(_unsuccessful, turns)))
    yield from failures
    if failures:
        return
    if all(map(_is_declined, turns)):
        raise Blocked("the agent rejected our default prompt; pass --prompt with one that it takes")
    if not any(turn.reply.is_settled for turn in turns):
        raise Blocked("the task was not seen to finish", "task/finishes")
    if turns[0].reply.state in INTERRUPTED_STATES:
        yield Note(f"the task waits in {turns[0].reply.state}: {quote(turns[0].reply.answer, 80)}")


def _unmet(turn: AnsweredPrompt) -> Iterator[str]:
    reply = turn.reply
    texts = [reply.answer, *(str(part["data"]) for part in reply.parts if "data" in part)]
    if reply.state in INTERRUPTED_STATES:
        texts.append(reply.text_in(Carrier.STATUS))
    said = "\n".join(filter(None, texts))
    for words in turn.prompt.contains:
        if words.casefold() not in said.casefold():
            yield f"hold {quote(words)}"
    if turn.prompt.matches and not turn.prompt.matches.search(said):
        yield f"match {quote(turn.prompt.matches.pattern)}"


def _is_broken(turn: AnsweredPrompt) -> bool:
    return is_answer(turn) and (is_empty(turn) or is_passed_on_error(turn))


@check("call/expected-answer", on=scenarios.EXPECTED_ANSWERS, level=INTEROP, spec="3.1.1")
def expected_answer(turns: Turns) -> Remarks:
    """The answer to your prompt holds the words, and matches the pattern, that you gave.

    Fix: Compare the answer with the prompt's `contains` and `matches`, and mend the wrong one.
    """
    judged = [
        turn
        for turn in turns
        if turn.reply.is_settled and not _unsuccessful(turn) and not _is_broken(turn)
    ]
    if not judged:
        by = succeeds.id if _unsuccessful(turns[0]) else None
        raise Blocked("there is no answer to compare with what you expect", by)
    for turn in judged:
        for unmet in _unmet(turn):
            answer = turn.reply.answer
            message = f"expected the {turn.label} answer to {unmet}, got {quote(answer)}"
            yield Finding(message, [turn.final.exchange], FailureKind.CONTENT, received=answer)


def failure_of_repeat(turn: AnsweredPrompt) -> Finding | None:
    if failure := _unsuccessful(turn):
        return failure
    exchanges, got = [turn.final.exchange], f"got {quote(turn.reply.answer)}"
    if not turn.reply.is_settled:
        kind = failure_kind(turn.stored) if turn.stored and turn.stored.error else None
        return Finding("expected the task to finish", exchanges, kind or FailureKind.TIMEOUT)
    if _is_broken(turn):
        kind = FailureKind.CONTENT if is_empty(turn) else FailureKind.PROVIDER
        return Finding(f"expected an answer, {got}", exchanges, kind)
    if unmet := next(_unmet(turn), None):
        return Finding(f"expected the answer to {unmet}, {got}", exchanges, FailureKind.CONTENT)
    return None


@check("carrier/not-empty", on=_EVERY_ANSWER, level=INTEROP, spec="3.7")
@alike_as_one
def not_empty(turns: Turns) -> Remarks:
    """A completed task or a direct message holds an answer.

    A file or a data part is an answer. White space is not, nor is `None` or `[object Object]`,
    nor is a closing remark beside a blank artifact.

    Fix: Add the answer to the task as an artifact before you complete it.
    """
    answers = completed(turns)
    for turn in answers:
        if is_empty(turn) and not answer_with_user_role(turn):
            got = quote(turn.reply.answer) if turn.reply.answer else "an empty one"
            if turn.reply.carrier is Carrier.STATUS:
                got = f"only the status message {got}"
            yield about(turn, f"expected an answer in the {turn.label} reply, got {got}")
    carriers = [str(turn.reply.carrier) for turn in answers if turn.reply.carrier]
    shown = f"answered {quote(answers[0].reply.answer, 80)}" if answers[0].reply.answer else ""
    yield Note(shown, carriers=list(dict.fromkeys(carriers)))


def is_passed_on_error(turn: AnsweredPrompt) -> bool:
    parts = turn.reply.parts
    texts = [turn.reply.answer or json.dumps(parts[0].get("data") if parts else None)]
    # A model may fail in mid-answer. A short last chunk is more likely a word about errors.
    if parts and len(last := as_text(parts[-1].get("text"))) >= _SHORTEST_CLOSING_ERROR:
        texts.append(last)
    return any(map(is_provider_error, texts)) and not is_provider_error(turn.prompt.text)


@check("carrier/not-an-error", on=_EVERY_ANSWER, level=INTEROP, spec="3.3.2")
@alike_as_one
def not_an_error(turns: Turns) -> Remarks:
    """A successful reply is not a model provider's error or a program's, passed on as text.

    Fix: Mend the model's quota, key or deployment, and fail the task when its call fails.
    """
    for turn in with_answers(turns):
        answer = turn.reply.answer
        expected = f"expected an answer in the {turn.label} reply"
        if is_passed_on_error(turn):
            got = f"a provider's error {quote(answer or turn.reply.parts[0].get('data'))}"
            yield about(turn, f"{expected}, got {got}", FailureKind.PROVIDER)
        elif damaged_text.is_crash_report(answer) and answer.strip() not in turn.prompt.text:
            yield about(turn, f"{expected}, got a program's error {quote(answer)}")
