"""Whether the answer reaches the caller: once, whole, readable, and where callers look."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps

from a2a_interop._config import DEFAULT_PROMPT
from a2a_interop._core import INTEROP, MUST, SHOULD, Blocked, Finding, Remarks, check
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._results import FailureKind
from a2a_interop._subjects.answers.scenarios import FIRST_ANSWERS
from a2a_interop._subjects.calls.prompts import FOLLOW_UP
from a2a_interop._text import packed, quote
from a2a_interop._wire import damaged_text
from a2a_interop._wire.lenient import Json, as_text
from a2a_interop._wire.protocol import AGENT, USER, State
from a2a_interop._wire.reply import Carrier, Reply, parts_of, text_of

Turns = Sequence[AnsweredPrompt]
_SHORTEST_COPY = 4
_LABEL = re.compile(rf"(?<=the )(blocking|streamed|{FOLLOW_UP})(?= )")
_DONE = re.compile(
    r"((the )?(task|request) (is |was |has been )?)?(done|completed?|finished)( successfully)?\W*",
    re.IGNORECASE,
)


def is_answer(turn: AnsweredPrompt) -> bool:
    """The agent holds the work to be done."""
    reply = turn.reply
    return reply.state == State.COMPLETED or (not reply.state and reply.message is not None)


def is_empty(turn: AnsweredPrompt) -> bool:
    reply = turn.reply
    if reply.carrier is None:
        return True
    if any("text" not in part for part in reply.parts):
        return all(_is_blank(part) for part in reply.parts)
    if reply.carrier is Carrier.STATUS and turn.label != FOLLOW_UP:
        # "Done" may be all there is to say to the user's own prompt, but ours is a question.
        is_remark = turn.prompt.text == DEFAULT_PROMPT and _DONE.fullmatch(reply.answer.strip())
        if is_remark or reply.artifacts:
            return True
    is_nothing = damaged_text.is_stringified_nothing(reply.answer)
    return is_nothing and reply.answer.strip() not in turn.prompt.text


def _is_blank(part: Json) -> bool:
    has_file = part.get("raw") or part.get("url")
    return not has_file and not as_text(part.get("text")).strip() and part.get("data") in (None, {})


def completed(turns: Turns) -> list[AnsweredPrompt]:
    if answers := [turn for turn in turns if is_answer(turn)]:
        return answers
    raise Blocked("no task was completed, so there is no answer to judge")


def with_answers(turns: Turns) -> list[AnsweredPrompt]:
    answers = [turn for turn in completed(turns) if not answer_with_user_role(turn)]
    if present := [turn for turn in answers if not is_empty(turn)]:
        return present
    raise Blocked("there is no answer to judge", "carrier/not-empty" if answers else role.id)


def about(turn: AnsweredPrompt, message: str, kind: FailureKind = FailureKind.CONTENT) -> Finding:
    return Finding(message, [turn.final.exchange], kind, received=turn.reply.answer or None)


def alike_as_one(
    judge: Callable[[Turns], Remarks],
) -> Callable[[Turns], Remarks]:
    """Findings that differ only in which reply they name get one sentence, which names each."""

    @wraps(judge)
    def merged(turns: Turns) -> Remarks:
        alike: dict[tuple[str, ...], list[tuple[str, Finding]]] = {}
        for remark in judge(turns):
            if isinstance(remark, Finding) and _LABEL.search(remark.message):
                before, label, after = _LABEL.split(remark.message, maxsplit=1)
                alike.setdefault((before, after), []).append((label, remark))
            else:
                yield remark
        for (before, after), group in alike.items():
            *first, last = dict.fromkeys(label for label, _ in group)
            labels = f"{', '.join(first)} and {last}" if first else last
            for _, finding in group:
                former = finding.former_message and _LABEL.sub(labels, finding.former_message, 1)
                yield replace(finding, message=before + labels + after, former_message=former)

    return merged


@check("carrier/not-in-history", on=FIRST_ANSWERS, level=INTEROP, spec="3.7")
@alike_as_one
def not_in_history(turns: Turns) -> Remarks:
    """The answer is not left only in the history or in progress messages.

    Clients must not rely on either, and several give their caller an empty string.

    Fix: Send the answer as an artifact.
    """
    for turn in with_answers(turns):
        if turn.reply.carrier is Carrier.HISTORY:
            place = "progress messages" if turn.reply.progress else "the task's history"
            expected = f"expected the {turn.label} answer in an artifact"
            yield about(turn, f"{expected}, found text only in {place}")


def is_copied_in(carrier: Carrier, reply: Reply) -> bool:
    answer = packed(reply.answer)
    is_copy = carrier is not reply.carrier and packed(reply.text_in(carrier)) == answer
    return is_copy and len(answer) >= _SHORTEST_COPY


@check("carrier/not-in-status", on=FIRST_ANSWERS, level=SHOULD, spec="3.7")
@alike_as_one
def not_in_status(turns: Turns) -> Remarks:
    """The answer is not in the final status message.

    Some clients miss an answer that is only there, and some double one that is there too.

    Fix: Send the answer as an artifact, and keep the final status message for a remark at most.
    """
    for turn in with_answers(turns):
        if turn.reply.carrier is Carrier.STATUS:
            expected = f"expected the {turn.label} answer in an artifact"
            yield about(turn, f"{expected}, found it only in the final status message")
        elif is_copied_in(Carrier.STATUS, turn.reply):
            expected = f"expected the {turn.label} answer once"
            yield about(turn, f"{expected}, got it again in the final status message")


def _reply_with_user_role(turn: AnsweredPrompt) -> Json | None:
    reply = turn.reply
    if reply.message and reply.message.get("role") == USER:
        return reply.message
    status = reply.status_message or {}
    text = text_of(parts_of(status))
    is_the_agents = text and not turn.sent(status) and text != turn.prompt.text
    is_offered = is_the_agents or reply.carrier is Carrier.STATUS
    return status if status.get("role") == USER and is_offered else None


def _history_with_user_role(turn: AnsweredPrompt) -> Json | None:
    """A framework may put a tool's result there, or our message reworded, but not the answer."""
    reply = turn.reply
    answer, is_missing = reply.answer, is_answer(turn) and reply.carrier is None
    is_missing &= turn.after is None  # Otherwise the history holds our earlier turns.
    for message in reply.history + reply.progress:
        text = text_of(parts_of(message))
        is_the_answer = turn.prompt.text not in text if is_missing else text == answer
        is_ours = text == turn.prompt.text or turn.sent(message)
        if message.get("role") == USER and text and is_the_answer and not is_ours:
            return message
    return None


def answer_with_user_role(turn: AnsweredPrompt) -> Json | None:
    return _reply_with_user_role(turn) or _history_with_user_role(turn)


@check("carrier/role", on=FIRST_ANSWERS, level=MUST, spec="4.1.5")
def role(turns: Turns) -> Remarks:
    """The agent's messages have the agent's role, and the caller's keep the user's.

    Who wrote a message in the history can only be inferred, so there the level is `interop`.

    Fix: Give the agent's own messages ROLE_AGENT, and leave the caller's as they came.
    """
    for turn in turns:
        if message := answer_with_user_role(turn):
            text = quote(text_of(parts_of(message)), 60)
            found = about(turn, f"expected the agent's role on its message {text}, got the user's")
            yield found if _reply_with_user_role(turn) else replace(found, level=INTEROP)
        if any(turn.sent(each) and each.get("role") == AGENT for each in turn.reply.history):
            yield about(turn, "expected the user's role on our message in the history")


@check("carrier/encoding", on=FIRST_ANSWERS, level=INTEROP, spec="14.1.1")
@alike_as_one
def encoding(turns: Turns) -> Remarks:
    """Text outside ASCII is intact, in the answer and in the agent's copy of our message.

    Fix: Read requests and write replies as UTF-8, and never cut a chunk inside a character.
    """
    for turn in turns:
        reply = turn.reply
        if garbled := damaged_text.garbled_part(reply.answer, turn.prompt.text):
            yield about(turn, f"expected a readable {turn.label} answer, got {quote(garbled)}")
            continue
        for message in filter(turn.sent, reply.history):
            if garbled := damaged_text.garbled_part(text_of(parts_of(message)), turn.prompt.text):
                got = f"got {quote(garbled)}"
                yield about(turn, f"expected our message intact in the history, {got}")
