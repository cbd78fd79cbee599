"""Whether a caller who shows all that it is sent shows the answer twice."""

from collections.abc import Iterator
from itertools import islice

from a2a_interop._core import INTEROP, Finding, check
from a2a_interop._subjects.answers.carrier_checks import (
    Turns,
    about,
    alike_as_one,
    is_copied_in,
    with_answers,
)
from a2a_interop._subjects.answers.scenarios import FIRST_ANSWERS
from a2a_interop._subjects.calls.prompts import AnsweredPrompt
from a2a_interop._text import packed, quote
from a2a_interop._wire import damaged_text
from a2a_interop._wire.lenient import Json, as_text
from a2a_interop._wire.reply import Carrier, text_of


def _texts(parts: list[Json]) -> list[str]:
    return [as_text(part.get("text")) for part in parts]


def repetition_in(turn: AnsweredPrompt) -> str | None:
    """The text that stands more than once within the answer."""
    reply = turn.reply
    formats = {as_text(part.get("mediaType")) for part in reply.parts if "text" in part}
    # One text in two formats is two renderings, and a prompt that repeats itself may be quoted.
    if len(formats - {""}) > 1 or damaged_text.repeated_whole(turn.prompt.text):
        return None
    holders = list(reply.artifacts.values()) if reply.carrier is Carrier.ARTIFACT else [reply.parts]
    wholes = list(map(text_of, holders))
    repeats = [
        *map(damaged_text.repeated_whole, [reply.answer, *wholes]),
        *(damaged_text.repeated_chunk(_texts(parts)) for parts in holders),
        damaged_text.repeated_chunk(wholes),
        damaged_text.repeated_chunk(_texts(reply.parts)),
    ]
    # An agent that quotes the question may well do so twice.
    return next((each for each in repeats if each and not _quotes(each, turn)), None)


def _quotes(repeated: str, turn: AnsweredPrompt) -> bool:
    is_whole_answer = not packed(turn.reply.answer).replace(packed(repeated), "")
    return repeated.strip() == turn.prompt.text and not is_whole_answer


def _stutter(turn: AnsweredPrompt, turns: Turns) -> str | None:
    """One word twice may be meant, unless another reply is the same but for the second one."""
    chunks = _texts(turn.reply.parts)
    others = {other.reply.answer for other in turns} - {turn.reply.answer}
    twins = (index for index in range(1, len(chunks)) if chunks[index] == chunks[index - 1])
    for index in islice(twins, 20):
        if chunks[index].strip() and "".join(chunks[:index] + chunks[index + 1 :]) in others:
            return chunks[index]
    return None


@check(
    "carrier/not-doubled",
    on=FIRST_ANSWERS,
    level=INTEROP,
    spec="4.2.2",
    fix="Send the answer in one place, and append only new text. To send it whole after its "
    "chunks, reuse the artifact's id with append false.",
)
@alike_as_one
def not_doubled(turns: Turns) -> Iterator[Finding]:
    """The answer, or one of its chunks, does not come twice: in one place or in two.

    A copy in the history or in progress messages is legal, and so is quoting the question.
    One in the final status message is left to `carrier/not-in-status`.
    """
    for turn in with_answers(turns):
        expected = f"expected the {turn.label} answer once"
        if repeated := repetition_in(turn) or _stutter(turn, turns):
            yield about(turn, f"{expected}, got {quote(repeated, 60)} more than once")
        elif is_copied_in(Carrier.ARTIFACT, turn.reply):
            yield about(turn, f"{expected}, got it again in an artifact")


def is_doubled(turn: AnsweredPrompt, turns: Turns) -> bool:
    return bool(repetition_in(turn) or _stutter(turn, turns))
