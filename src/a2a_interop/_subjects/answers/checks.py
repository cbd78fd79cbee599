"""Whether the agent says what the user expects, given that a model varies and may ask back."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from a2a_interop._config import DEFAULT_FILE
from a2a_interop._core import (
    ANY_AGENT,
    INTEROP,
    OPEN_INTERFACE,
    Blocked,
    Cell,
    Disturbed,
    Finding,
    Note,
    Observation,
    Order,
    Remarks,
    check,
    scenario,
)
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_stack import target_of_server
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import AVAILABILITY, FailureKind, Latency
from a2a_interop._subjects.answers.carrier_checks import about, is_answer, is_empty
from a2a_interop._subjects.answers.scenarios import Tries, blocking_turn, each_prompt
from a2a_interop._subjects.answers.success_checks import is_passed_on_error, succeeds, unsuccessful
from a2a_interop._subjects.calls.prompts import first_turns
from a2a_interop._subjects.findings import failure_kind
from a2a_interop._text import plural, quote
from a2a_interop._wire.questions import asks_back

_QUESTIONS_IN_A_ROW = 8
"""An agent that asks back on a quarter of its replies gives so many once in 65,536 times."""


class _Miss(StrEnum):
    WRONG = "wrong answer"
    QUESTION = "clarifying question"
    FAILURE = "failed call"


class _Missed(NamedTuple):
    how: _Miss
    finding: Finding


def _unmet(turn: AnsweredPrompt) -> Iterator[str]:
    return turn.prompt.unmet_by(turn.said)


def _failure(turn: AnsweredPrompt) -> Finding | None:
    """Why there is nothing to compare."""
    if failure := unsuccessful(turn):
        return failure
    exchanges = [turn.final.exchange]
    if not turn.reply.is_settled:
        kind = failure_kind(turn.stored) if turn.stored and turn.stored.error else None
        return Finding("expected the task to finish", exchanges, kind or FailureKind.TIMEOUT)
    is_blank = is_answer(turn) and is_empty(turn)
    if is_blank or is_passed_on_error(turn):
        kind = FailureKind.CONTENT if is_blank else FailureKind.PROVIDER
        return Finding(f"expected an answer, got {quote(turn.reply.answer)}", exchanges, kind)
    return None


def _miss(turn: AnsweredPrompt) -> _Missed | None:
    if failure := _failure(turn):
        return _Missed(_Miss.FAILURE, failure)
    unmet, answer = next(_unmet(turn), None), quote(turn.reply.answer)
    expected = f"expected the answer to {unmet}" if unmet else "expected an answer"
    # The user may expect a question.
    if asks_back(turn.reply) and (unmet or not turn.prompt.has_expectation):
        return _Missed(_Miss.QUESTION, about(turn, f"{expected}, got the question {answer}"))
    return _Missed(_Miss.WRONG, about(turn, f"{expected}, got {answer}")) if unmet else None


def _is_question(turn: AnsweredPrompt) -> bool:
    missed = _miss(turn)
    return missed is not None and missed.how is _Miss.QUESTION


def failure_of_repeat(turn: AnsweredPrompt) -> Finding | None:
    """An agent that asks back is available, and a prompt's own rate allows for wrong answers."""
    missed = _miss(turn)
    counted = [_Miss.FAILURE] if turn.prompt.repeat else [_Miss.FAILURE, _Miss.WRONG]
    return missed.finding if missed and missed.how in counted else None


def _is_judged_on_each_interface(cell: Cell) -> bool:
    first = target_of_server(cell.server.stack).prompts[0]
    return first.has_expectation and not first.repeat


@scenario(OPEN_INTERFACE, when=_is_judged_on_each_interface)
async def first_prompt(endpoint: Endpoint) -> Tries:
    """It may be sent any number of times, so it is sent until the agent stops asking back."""
    turns = list(await first_turns(endpoint))
    while all(map(_is_question, turns)):
        if len(turns) >= _QUESTIONS_IN_A_ROW:
            return Tries(endpoint.prompt, turns, only_ever_asks=True)
        try:
            turns.append(await blocking_turn(endpoint, endpoint.prompt))
        except Blocked as cause:
            return Tries(endpoint.prompt, turns, cause)
    return Tries(endpoint.prompt, turns)


async def _ask_again_if_unsure(endpoint: Endpoint, tries: Tries) -> Tries:
    """A prompt is sent no more often than the user said, so the first tells if it only asks."""
    if not tries.turns or not all(map(_is_question, tries.turns)):
        return tries
    try:
        is_enough = len(tries.turns) >= _QUESTIONS_IN_A_ROW
        asks = is_enough or (await first_prompt(endpoint)).only_ever_asks
    except Blocked:
        return tries
    except Disturbed as cause:
        return replace(tries, obstacle=cause)
    return replace(tries, only_ever_asks=asks)


@scenario(ANY_AGENT, order=Order.FIRST, is_played_once=True)
async def other_prompts(agent: Agent) -> AsyncIterator[Observation[Tries]]:
    async for endpoint, tries, observed in each_prompt(agent):
        prompt = tries.prompt
        if prompt.has_expectation or prompt.repeat:
            has_no_rate = prompt.pass_rate is None
            yield observed(
                await _ask_again_if_unsure(endpoint, tries) if endpoint and has_no_rate else tries
            )


@check("call/expected-answer", on=[first_prompt, other_prompts], level=INTEROP, spec="3.1.1")
def expected_answer(tries: Tries) -> Remarks:
    """The answer to your prompt holds the words, and matches the pattern, that you gave.

    A prompt with `repeat` is sent that often, and must get such an answer at its `pass_rate`.
    Unless you set that rate, a clarifying question fails only an agent that never answers.

    Fix: Compare the answer with the prompt's `contains` and `matches`, and mend the wrong one. If
    the answer rightly varies, give the prompt `repeat` and `pass_rate`.
    """
    if not tries.turns:
        raise _cut_short(tries, "none of its tries was made")
    if all(map(_failure, tries.turns)):
        by = succeeds.id if unsuccessful(tries.turns[0]) else None
        rate = f" in {len(tries.turns)} tries" if tries.prompt.repeat else ""
        raise Blocked(f"there is no answer to compare with what you expect{rate}", by)
    return _by_rate(tries) if tries.prompt.repeat else _each_answer(tries)


def _cut_short(tries: Tries, so_far: str) -> Exception:
    """What the user asked to have judged was not, so the run is incomplete."""
    cause = tries.obstacle
    assert cause is not None
    is_capped = isinstance(cause, Blocked) and "--max-messages" in str(cause)
    if not is_capped or not (tries.turns or tries.prompt.repeat):
        return cause
    return Blocked(f"{quote(tries.prompt.text, 40)} is undecided: {so_far}; {cause}", AVAILABILITY)


def _only_questions(tries: Tries) -> Exception:
    got = f"got {plural(len(tries.turns), _Miss.QUESTION)} in place of the answer"
    got += f" ({quote(tries.turns[0].reply.answer, 80)})"
    if tries.obstacle:
        return _cut_short(tries, got)
    advice = f"to tell, set repeat = {_QUESTIONS_IN_A_ROW} for this prompt in {DEFAULT_FILE}"
    return Blocked(f"{got}, which may be chance; {advice}")


def _each_answer(tries: Tries) -> Remarks:
    judged = [turn for turn in tries.turns if not _failure(turn)]
    answers = [turn for turn in judged if not _is_question(turn)]
    if not answers and not tries.only_ever_asks:
        raise _only_questions(replace(tries, turns=judged))
    for turn in answers or judged[:2]:
        for unmet in _unmet(turn):
            expected, got = f"expected the {turn.label} answer to {unmet}", quote(turn.reply.answer)
            found = about(turn, f"{expected}, got {got}")
            if not answers:
                message = f"{expected}, got only clarifying questions, such as {got}"
                found = replace(
                    found, message=message, former_message=found.message, is_conclusive=True
                )
            yield found
    if questions := len(judged) - len(answers):
        yield Note(f"gave the expected answer, and {plural(questions, _Miss.QUESTION)}")


def _by_rate(tries: Tries) -> Remarks:
    prompt = tries.prompt
    misses = list(filter(None, map(_miss, tries.turns)))
    counts = Counter(each.how for each in misses).most_common()
    made, unmade = len(tries.turns), (prompt.repeat or 0) - len(tries.turns)
    good = made - len(misses)
    rate = f"{good} of {made} ({good / made:.0%})"
    if counts:
        rate += f", with {' and '.join(plural(count, how) for how, count in counts)}"
    if unmade:
        rate += f", and {unmade} more not tried"
    if prompt.pass_rate is None and not tries.only_ever_asks:
        misses = [each for each in misses if each.how is not _Miss.QUESTION]
        if not good and not misses:
            raise _only_questions(tries)
    needed = 1 if prompt.pass_rate is None else prompt.pass_rate
    counted = good + len(misses) + unmade
    is_reached, is_in_reach = good / counted >= needed, (good + unmade) / counted >= needed
    if is_in_reach and not is_reached:
        raise _cut_short(tries, f"it passed in {rate}")
    first, *later = (round(turn.outcome.exchange.seconds * 1000, 1) for turn in tries.turns)
    asked = quote(prompt.text, 40)
    yield Note(f"{asked} passed in {rate}", latency=Latency(first_ms=first, warm_ms=later))
    if not is_reached:
        [(commonest, _)] = Counter(each.how for each in misses).most_common(1)
        example = next(each.finding for each in misses if each.how is commonest)
        expected = f"expected {asked} to pass in {needed * 100:g}% of its tries"
        yield replace(example, message=f"{expected}, got {rate}; for example, {example.message}")
