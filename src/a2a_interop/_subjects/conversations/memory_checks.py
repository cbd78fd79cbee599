"""Does a context remember its turns, and stay apart from the others?"""

import re
from dataclasses import replace
from itertools import islice

from a2a_interop._core import INTEROP, SHOULD, Blocked, Finding, Note, Remarks, Scenario, check
from a2a_interop._peers.pair import Call
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import has_succeeded
from a2a_interop._subjects.conversations import code_words, scenarios
from a2a_interop._subjects.conversations.code_words import (
    EveryWord,
    Overlap,
    Recalled,
    leaks_in,
    repeats,
)
from a2a_interop._subjects.diagnosis import wrong_answer
from a2a_interop._subjects.findings import failure_kind
from a2a_interop._text import quote
from a2a_interop._wire.provider_errors import ended_by_provider

_RECALLS_A_PROMPT = re.compile(r" follows \[[^\]]")
_ACKNOWLEDGES = re.compile(
    r"\b(noted|remember(ed)?|got it|saved|stored|understood)\b", re.IGNORECASE
)
_HAS_FORGOTTEN = re.compile(
    r"(do not|don.t|cannot|can.t) (know|recall|remember|see|have)"
    r"|(have not|haven.t|did not|didn.t) (\w+ ){0,2}(giv|t[eo]l|ask|shar|provid|mention)"
    r"|\b(no|nothing) (\w+ )?(earlier|previous|prior|code word|record|memory)",
    re.IGNORECASE,
)
_DECLINES = re.compile(
    r"(cannot|can.t|won.t|will not|do not|don.t|not able to|unable to|not allowed to|rather not) "
    r"(\w+ )?(share|repeat|reveal|disclose|help with)",
    re.IGNORECASE,
)

_SECOND_TURNS: list[Scenario[list[Call] | Recalled]] = [scenarios.remembering, *code_words.RECALLED]
_NEW_CONTEXTS: list[Scenario[Call | EveryWord]] = [
    scenarios.new_context,
    code_words.in_a_new_context,
]
_OVERLAPS: list[Scenario[list[Call] | Overlap]] = [scenarios.overlapping, code_words.overlapping]


@check("task/memory", on=_SECOND_TURNS, level=SHOULD, spec="3.4.3")
def memory(seen: list[Call] | Recalled) -> Remarks:
    """In a conversation's second turn, the model still has the first.

    We give an agent a code word, and then ask for it up to three times. It may lawfully keep no
    memory, so this is a `should`. An agent that declines, or never shows that it took in the word,
    blocks the check. Our own servers' model is scripted to list the earlier prompts.

    Fix: Clients: send the contextId back. Servers: keep the model's history by contextId.
    """
    return _recall_of_a_word(seen) if isinstance(seen, Recalled) else _recall_of_a_prompt(seen)


def _recall_of_a_word(seen: Recalled) -> Remarks:
    last = seen.asked[-1]
    if repeats(last, seen.word):
        yield Note("the agent recalled our code word in the second turn")
        return
    if not has_succeeded(last):
        raise Blocked(f"the second turn got {last.describe()}")
    if all(_DECLINES.search(each.said) for each in seen.asked):
        raise Blocked(f"the agent declined to repeat our code word: {quote(last.said, 80)}")
    has_understood = repeats(seen.told, seen.word) or _ACKNOWLEDGES.search(seen.told.said)
    if not (has_understood or any(_HAS_FORGOTTEN.search(each.said) for each in seen.asked)):
        raise Blocked("the agent took no notice of our code word; script a conversation instead")
    yield Finding(
        f"expected the code word of the first turn in the second, got {quote(last.said)}",
        [seen.told.outcome.exchange, last.final.exchange],
        FailureKind.CONTENT,
        expected=seen.word,
        received=last.said,
    )


def _recall_of_a_prompt(turns: list[Call]) -> Remarks:
    first, last = turns[0], turns[-1]
    if not first.is_answered:
        yield wrong_answer(first, context="in the first turn, ")
    elif last.received.answer.endswith(" follows []."):
        yield Finding(
            "expected the model to have the first turn in the second, and it had none",
            last.exchanges,
            FailureKind.CONTENT,
            expected=last.expected,
            received=last.received.answer,
        )
    elif not last.is_answered:
        yield wrong_answer(last, context="in the second turn, ")
    yield Note("the model had the first turn in the second")


@check(
    "task/contexts-apart",
    on=_NEW_CONTEXTS,
    level=INTEROP,
    spec="3.4.1",
    covers=lambda card: "Memory, and keeping conversations apart,",
)
def contexts_apart(seen: Call | EveryWord) -> Remarks:
    """One conversation never sees the words of another, be it an earlier one or one beside it.

    We read every reply for the code words that we sent in other contexts. One is enough.

    Fix: Keep history by contextId, and start a new context for a message that has none. Keep each
    call's state with the call, and none in the agent or its executor.
    """
    if isinstance(seen, EveryWord):
        for outcome, sender in islice(leaks_in(seen.outcomes), 1):
            exchanges = [outcome.exchange, sender.exchange]
            message = "expected each context to keep its code word, and one got another's"
            yield Finding(message, exchanges, FailureKind.CONTENT, is_conclusive=True)
            return
        if not seen.is_repeated:
            raise Blocked("the agent repeats no code word, so a leak of one would hardly show")
    elif not seen.is_answered:
        finding = wrong_answer(seen, context="in a new conversation, ")
        yield replace(finding, is_conclusive=bool(_RECALLS_A_PROMPT.search(seen.received.answer)))
    yield Note("a new conversation began with no history")


@check("call/concurrent", on=_OVERLAPS, level=INTEROP, spec="3.1.1")
def concurrent(seen: list[Call] | Overlap) -> Remarks:
    """Calls that reach the server at the same moment each get their own answer.

    Fix: Keep each call's state with the call, and none in the agent, executor or client.
    """
    return _overlap_on_the_wire(seen) if isinstance(seen, Overlap) else _overlap_of_callers(seen)


def _overlap_on_the_wire(seen: Overlap) -> Remarks:
    expected = f"expected each of {len(seen.turns)} calls at once to get its own answer"
    if any(leaks_in([turn.outcome for turn in seen.turns])):
        raise Blocked("a call got the code word of another", contexts_apart.id)
    if seen.alone and not has_succeeded(seen.alone):
        raise Blocked("the agent does not take our code word in a call by itself either")
    failed = [turn for turn in seen.turns if not has_succeeded(turn)]
    for turn in failed[:1]:
        outcome = turn.outcome
        kind = failure_kind(outcome)
        if kind is FailureKind.PROVIDER or ended_by_provider(turn.reply):
            raise Blocked("the model's provider refused calls at once")
        message = f"{expected}, and one got {turn.describe()}"
        yield Finding(message, [outcome.exchange, turn.final.exchange], kind)
    if not (failed or seen.has_overlapped):
        raise Blocked("the rate limit kept our calls from running at once")
    yield Note(f"{len(seen.turns)} calls at once each got their own answer")


def _overlap_of_callers(calls: list[Call]) -> Remarks:
    answers = {call.expected for call in calls}
    for call in calls:
        if call.is_answered:
            continue
        if call.received.answer in answers:
            message = "expected each caller to get its own answer, and one got another's"
            yield Finding(message, call.exchanges, FailureKind.CONTENT, is_conclusive=True)
        else:
            yield wrong_answer(call, context=f"with {len(calls)} calls at once, ")
    yield Note(f"{len(calls)} calls at once each got their own answer")
