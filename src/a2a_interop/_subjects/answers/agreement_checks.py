"""Whether the pieces of an answer add up: none twice, none lost, and the same from GetTask.

A model never answers the same way twice, so an answer is compared only with its own task.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Remarks, check
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._results import FailureKind, Level
from a2a_interop._subjects.answers.carrier_checks import (
    Turns,
    about,
    alike_as_one,
    is_answer,
    is_copied_in,
    is_empty,
    with_answers,
)
from a2a_interop._subjects.answers.scenarios import FIRST_ANSWERS, streamed_answers
from a2a_interop._subjects.calls.readability import events_in, require_readable
from a2a_interop._subjects.calls.turns import later_turns
from a2a_interop._text import packed, quote
from a2a_interop._wire import damaged_text
from a2a_interop._wire.lenient import Json, as_object, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, TERMINAL_STATES, State
from a2a_interop._wire.reply import Carrier, Reply, parts_of, text_of

_FEWEST_PAIRS = 3


def _artifact_texts(reply: Reply) -> list[str]:
    """However the text was cut into parts, and the artifacts were ordered."""
    return sorted(filter(None, (packed(text_of(each)) for each in reply.artifacts.values())))


def _attachments(reply: Reply) -> tuple[list[object], bool]:
    """A store may join a file's chunks, or sign its URL anew, so a file need only be there."""
    parts = reply.parts_in(Carrier.ARTIFACT)
    data = [part["data"] for part in parts if "data" in part]
    return data, any("raw" in part or "url" in part for part in parts)


def _content_gap(said: Reply, kept: Reply) -> tuple[str, str] | None:
    """The text in each, if their answers differ."""
    is_status_answer = said.state == State.COMPLETED and said.carrier is Carrier.STATUS
    if is_status_answer and kept.carrier is not Carrier.ARTIFACT:
        return None if said.answer.split() == kept.answer.split() else (said.answer, kept.answer)
    (said_data, said_file), (kept_data, kept_file) = _attachments(said), _attachments(kept)
    is_same_data = len(said_data) == len(kept_data) and all(
        each in kept_data for each in said_data[:100]
    )
    if _artifact_texts(said) == _artifact_texts(kept) and is_same_data and said_file == kept_file:
        return None
    return said.text_in(Carrier.ARTIFACT), kept.text_in(Carrier.ARTIFACT)


def _difference(in_store: str, in_reply: str) -> str:
    """Both texts, from shortly before they part."""
    pairs = enumerate(zip(in_store, in_reply, strict=False))
    alike = next((at for at, (a, b) in pairs if a != b), min(len(in_store), len(in_reply)))
    start = max(0, alike - 20)
    lead = "…" if start else ""
    return " for ".join(quote(lead + text[start:], 80) for text in (in_store, in_reply))


def _fact_gaps(said: Reply, kept: Reply) -> Iterator[tuple[str, Level]]:
    facts = {"id": (said.task_id, kept.task_id), "context": (said.context_id, kept.context_id)}
    # A task may get its authorisation out of band, and go on by itself (§7.6).
    if said.is_settled and said.state != State.AUTH_REQUIRED:
        facts["state"] = said.state, kept.state
    # Nothing says for how long a task must wait for its input.
    has_given_up = said.state == State.INPUT_REQUIRED and kept.state in TERMINAL_STATES
    for name, (in_reply, in_store) in facts.items():
        if in_reply and in_store and in_reply != in_store:
            level = INTEROP if name == "state" and has_given_up else MUST
            yield f"the {name} {quote(in_store)} for {quote(in_reply)}", level


def _level_of_content(sent: Outcome) -> Level:
    """Only a blocking reply of 1.0 is bound to hold all the task's artifacts (§3.2.2)."""
    is_bound = sent.dialect.version == CURRENT and not sent.operation.streams
    return MUST if is_bound and sent.reply.carrier is not Carrier.STATUS else INTEROP


@check("carrier/agreement", on=FIRST_ANSWERS, level=MUST, spec="3.1.3")
@alike_as_one
def agreement(turns: Turns) -> Remarks:
    """GetTask gives the same task, state and answer as the reply or the assembled stream.

    The specification demands the same ids and state, and in 1.0 the same artifacts as a blocking
    reply. Any other difference is `interop`.

    Fix: Build replies, events and the stored task from the same updates, and set append on each
    chunk after the first.
    """
    stored = [(turn, turn.stored) for turn in turns if turn.stored and turn.stored.succeeded]
    if not stored:
        raise Blocked("the agent kept no task to compare its reply with")
    new_tasks = [turn.reply.task_id for turn, _ in stored if not turn.continues_a_task]
    if len(set(new_tasks)) < len(new_tasks):
        raise Blocked("two tasks have one id", "task/unique-ids")
    if any(damaged_text.garbled_part(turn.reply.answer, turn.prompt.text) for turn in turns):
        raise Blocked("the answer is garbled", "carrier/encoding")
    for turn, fetched in stored:
        require_readable(fetched)
        said, kept = turn.outcome.reply, fetched.reply
        exchanges = [turn.outcome.exchange, fetched.exchange]
        expected = f"expected GetTask to agree with the {turn.label} reply"
        for got, level in _fact_gaps(said, kept):
            yield Finding(f"{expected}, got {got}", exchanges, level=level)
        is_spoiled = (is_answer(turn) and is_empty(turn)) or _repeated(turn) or _overwritten(turn)
        is_comparable = said.is_settled and said.state == kept.state and not is_spoiled
        # Such a stream need not repeat what the task had made before.
        is_comparable &= not (turn.continues_a_task and turn.outcome.operation.streams)
        if is_comparable and (gap := _content_gap(said, kept)):
            in_reply, in_store = gap
            got = _difference(in_store, in_reply)
            message = f"{expected}, got {got if in_reply != in_store else 'other artifacts'}"
            level = _level_of_content(turn.outcome)
            yield Finding(message, exchanges, FailureKind.CONTENT, None, in_reply, in_store, level)


def is_store_faithful(turns: Turns) -> bool:
    """Whether an answer that was seen only through GetTask can be held against the agent."""
    try:
        return not any(agreement.judge(turns))
    except Blocked as cause:
        return cause.by is None


def _texts(parts: list[Json]) -> list[str]:
    return [as_text(part.get("text")) for part in parts]


def _repetition_in(turn: AnsweredPrompt) -> str | None:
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
    return next((each for each in dict.fromkeys(repeats) if each and not _quotes(each, turn)), None)


def _quotes(repeated: str, turn: AnsweredPrompt) -> bool:
    is_whole_answer = not packed(turn.reply.answer).replace(packed(repeated), "")
    return repeated.strip() == turn.prompt.text and not is_whole_answer


def _stored_answer(turn: AnsweredPrompt) -> str:
    return turn.stored.reply.answer if turn.stored else ""


def _doubled_chunk(turn: AnsweredPrompt) -> str | None:
    """One word twice may be meant, unless the stored task is the same but for the second one."""
    chunks, stored = _texts(turn.reply.parts), _stored_answer(turn)
    doubled = (index for index in range(1, len(chunks)) if chunks[index] == chunks[index - 1])
    for index in islice(doubled, 20):
        if chunks[index].strip() and "".join(chunks[:index] + chunks[index + 1 :]) == stored:
            return chunks[index]
    return None


def _repeated(turn: AnsweredPrompt) -> str | None:
    return _repetition_in(turn) or _doubled_chunk(turn)


@check("carrier/not-doubled", on=FIRST_ANSWERS, level=INTEROP, spec="4.2.2")
@alike_as_one
def not_doubled(turns: Turns) -> Remarks:
    """The answer, or one of its chunks, does not come twice: in one place or in two.

    A copy in the history or in progress messages is legal, and so is quoting the question.
    One in the final status message is left to `carrier/not-in-status`.

    Fix: Send the answer in one place, and append only new text. To send it whole after its chunks,
    reuse the artifact's id with append false.
    """
    for turn in with_answers(turns):
        expected = f"expected the {turn.label} answer once"
        if repeated := _repeated(turn):
            yield about(turn, f"{expected}, got {quote(repeated, 60)} more than once")
        elif is_copied_in(Carrier.ARTIFACT, turn.reply):
            yield about(turn, f"{expected}, got it again in an artifact")


def _replacements(turn: AnsweredPrompt) -> list[list[str]]:
    """For each artifact that was never appended to, the texts that it held in turn."""
    texts: dict[str, list[str]] = {}
    appended = set()
    for kind, event in events_in(turn.outcome):
        if kind == "artifactUpdate":
            artifact_id = as_text(as_object(event.get("artifact")).get("artifactId"))
            texts.setdefault(artifact_id, []).append(text_of(parts_of(event.get("artifact"))))
            if event.get("append") is True:
                appended.add(artifact_id)
    return [list(filter(None, texts[each])) for each in texts if each not in appended]


def _is_running_text(pieces: list[str]) -> bool:
    """A draft or a progress line stands alone, and a model's tokens join at their spaces."""
    pairs = list(pairwise(pieces))
    spaced = sum(one.endswith(" ") != other.startswith(" ") for one, other in pairs)
    is_redrafted = any(len(one) > 3 and other.startswith(one[:4]) for one, other in pairs[:1])
    ends_whole = len(pieces[-1]) > sum(map(len, pieces[:-1])) / 2
    is_spaced = len(pairs) >= _FEWEST_PAIRS and spaced * 2 > len(pairs)
    return is_spaced and not is_redrafted and not ends_whole


def _is_one_sentence(pieces: list[str]) -> bool:
    """Its last piece would be no sentence by itself."""
    is_whole = pieces[0][0].isupper() and pieces[-1].rstrip().endswith((".", "!", "?"))
    return is_whole and all(
        one.endswith(" ") != other.startswith(" ")
        and one.rstrip(", ")[-1:].isalnum()
        and other.lstrip()[:1].islower()
        for one, other in pairwise(pieces)
    )


def _overwritten(turn: AnsweredPrompt) -> list[str]:
    stored = _stored_answer(turn)
    for pieces in _replacements(turn):
        if len(pieces) > 1 and (
            "".join(pieces) == stored or _is_running_text(pieces) or _is_one_sentence(pieces)
        ):
            return pieces
    return []


def _has_a_stream(turns: Turns) -> bool:
    return any(turn.outcome.operation.streams for turn in turns)


@check(
    "carrier/not-overwritten",
    on=[streamed_answers, later_turns.where(_has_a_stream)],
    level=INTEROP,
    spec="4.2.2",
)
def not_overwritten(turns: Turns) -> Remarks:
    """The pieces of one streamed text do not replace each other, leaving only the last.

    To replace a draft or a progress line is legal. Chunks count as pieces if they add up to the
    task's stored answer or to one sentence, or join at their spaces as running text does.

    Fix: Set append to true on each chunk of an artifact after the first.
    """
    streamed = [turn for turn in with_answers(turns) if turn.outcome.operation.streams]
    if not streamed:
        raise Blocked("there is no streamed answer to judge")
    for turn in streamed:
        if pieces := _overwritten(turn):
            expected = f"expected the chunks of {quote(''.join(pieces), 60)} to be appended"
            got = f"each replaced the one before, which leaves {quote(pieces[-1], 60)}"
            yield about(turn, f"{expected}, and {got}")
