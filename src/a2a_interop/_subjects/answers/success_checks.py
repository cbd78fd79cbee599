"""Whether the agent does what it is asked, and gives an answer."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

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
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import FailureKind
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
from a2a_interop._subjects.answers.scenarios import further_prompts
from a2a_interop._subjects.calls.prompts import FOLLOW_UP, first_turns
from a2a_interop._subjects.calls.turns import later_turns
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.tasks.scenarios import follow_up
from a2a_interop._text import quote
from a2a_interop._wire import damaged_text
from a2a_interop._wire.lenient import as_text
from a2a_interop._wire.protocol import INTERRUPTED_STATES, UNSUCCESSFUL_STATES, State
from a2a_interop._wire.provider_errors import (
    ended_by_provider,
    is_provider_error,
    mentions_provider_error,
)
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


_EVERY_ANSWER = [with_follow_up, further_prompts]


def _is_declined(turn: AnsweredPrompt) -> bool:
    """An agent may turn down small talk, or a repeat. It was not the user who chose to send it."""
    is_our_idea = turn.prompt.text == DEFAULT_PROMPT or turn.label == FOLLOW_UP
    return turn.reply.state == State.REJECTED and is_our_idea and not ended_by_provider(turn.reply)


def unsuccessful(turn: AnsweredPrompt) -> Finding | None:
    if not turn.outcome.succeeded:
        return unexpected(f"a {turn.label} reply", turn.outcome)
    if turn.reply.state not in UNSUCCESSFUL_STATES or _is_declined(turn):
        return None
    reason = turn.reply.text_in(Carrier.STATUS) or turn.reply.answer
    kind = FailureKind.PROVIDER if ended_by_provider(turn.reply) else FailureKind.CONTENT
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
    failures = list(filter(None, map(unsuccessful, turns)))
    yield from failures
    if failures:
        return
    if all(map(_is_declined, turns)):
        raise Blocked("the agent rejected our default prompt; pass --prompt with one that it takes")
    if not any(turn.reply.is_settled for turn in turns):
        raise Blocked("the task was not seen to finish", "task/finishes")
    if turns[0].reply.state in INTERRUPTED_STATES:
        yield Note(f"the task waits in {turns[0].reply.state}: {quote(turns[0].reply.answer, 80)}")


@check("carrier/not-empty", on=[*_EVERY_ANSWER, later_turns], level=INTEROP, spec="3.7")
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
    parts, answer = turn.reply.parts, turn.reply.answer
    texts = [answer or json.dumps(parts[0].get("data") if parts else None)]
    # A model may fail in mid-answer. A short last chunk is more likely a word about errors.
    if parts and len(last := as_text(parts[-1].get("text"))) >= _SHORTEST_CLOSING_ERROR:
        texts.append(last)
    is_crash = damaged_text.is_crash_report(answer) and mentions_provider_error(answer)
    is_error = is_crash or any(map(is_provider_error, texts))
    return is_error and not is_provider_error(turn.prompt.text) and answer != turn.prompt.text


def program_errors(turns: Turns) -> Iterator[Finding]:
    for turn in turns:
        answer = turn.reply.answer
        if damaged_text.is_crash_report(answer) and answer.strip() not in turn.prompt.text:
            expected = f"expected an answer in the {turn.label} reply"
            yield about(turn, f"{expected}, got a program's error {quote(answer)}")


@check("carrier/not-an-error", on=[*_EVERY_ANSWER, later_turns], level=INTEROP, spec="3.3.2")
@alike_as_one
def not_an_error(turns: Turns) -> Remarks:
    """A successful reply is not a model provider's error or a program's, passed on as text.

    Nor is a request for input. A stack trace is left to `carrier/no-stack-trace`.

    Fix: Mend the model's quota, key or deployment, and fail the task when its call fails.
    """
    asking = [turn for turn in turns if turn.reply.state == State.INPUT_REQUIRED]
    asking = list(filter(is_passed_on_error, asking))
    judged = asking + (with_answers(turns) if not asking or any(map(is_answer, turns)) else [])
    errors = []
    for turn in judged:
        if is_passed_on_error(turn):
            got = quote(turn.reply.answer or turn.reply.parts[0].get("data"))
            message = f"expected an answer in the {turn.label} reply, got a provider's error {got}"
            former = next((each.message for each in program_errors([turn])), None)
            found = about(turn, message, FailureKind.PROVIDER)
            errors.append(replace(found, former_message=former))
        elif not damaged_text.stack_trace_in(turn.reply.answer):
            errors += program_errors([turn])
    if not errors and any(program_errors(judged)):
        raise Blocked("the answer is a stack trace", "carrier/no-stack-trace")
    yield from errors
