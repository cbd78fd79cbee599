"""Whether a reply, a stream and GetTask tell the same story about one task."""

from collections.abc import Iterator

from a2a_interop._core import MUST, Blocked, Finding, check
from a2a_interop._results import FailureKind
from a2a_interop._subjects.answers.carrier_checks import Turns, alike_as_one, is_answer, is_empty
from a2a_interop._subjects.answers.doubling_checks import is_doubled
from a2a_interop._subjects.answers.overwriting_checks import overwritten_pieces
from a2a_interop._subjects.answers.scenarios import FIRST_ANSWERS
from a2a_interop._subjects.calls.readability import why_unreadable
from a2a_interop._text import packed, quote
from a2a_interop._wire import damaged_text
from a2a_interop._wire.protocol import State
from a2a_interop._wire.reply import Carrier, Reply, text_of


def _texts(reply: Reply) -> list[str]:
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
    if _texts(said) == _texts(kept) and is_same_data and said_file == kept_file:
        return None
    return said.text_in(Carrier.ARTIFACT), kept.text_in(Carrier.ARTIFACT)


def _difference(in_store: str, in_reply: str) -> str:
    """Both texts, from shortly before they part."""
    pairs = enumerate(zip(in_store, in_reply, strict=False))
    alike = next((at for at, (a, b) in pairs if a != b), min(len(in_store), len(in_reply)))
    start = max(0, alike - 20)
    lead = "…" if start else ""
    return " for ".join(quote(lead + text[start:], 80) for text in (in_store, in_reply))


def _fact_gaps(said: Reply, kept: Reply) -> Iterator[str]:
    facts = {"id": (said.task_id, kept.task_id), "context": (said.context_id, kept.context_id)}
    # A task may get its authorisation out of band, and go on by itself (§7.6).
    if said.is_settled and said.state != State.AUTH_REQUIRED:
        facts["state"] = said.state, kept.state
    for name, (in_reply, in_store) in facts.items():
        if in_reply and in_store and in_reply != in_store:
            yield f"the {name} {quote(in_store)} for {quote(in_reply)}"


@check(
    "carrier/agreement",
    on=FIRST_ANSWERS,
    level=MUST,
    spec="3.1.3",
    fix="Build replies, events and the stored task from the same updates, and set append on each "
    "chunk after the first.",
)
@alike_as_one
def agreement(turns: Turns) -> Iterator[Finding]:
    """GetTask gives the same task, state and answer as the reply or the assembled stream."""
    stored = [(turn, turn.stored) for turn in turns if turn.stored and turn.stored.succeeded]
    if not stored:
        raise Blocked("the agent kept no task to compare its reply with")
    if len({turn.reply.task_id for turn, _ in stored}) < len(stored):
        raise Blocked("two tasks have one id", "task/unique-ids")
    if any(damaged_text.garbled_part(turn.reply.answer, turn.prompt.text) for turn in turns):
        raise Blocked("the answer is garbled", "carrier/encoding")
    for turn, fetched in stored:
        if unreadable := why_unreadable(fetched):
            raise unreadable
        said, kept = turn.outcome.reply, fetched.reply
        exchanges = [turn.outcome.exchange, fetched.exchange]
        expected = f"expected GetTask to agree with the {turn.label} reply"
        for got in _fact_gaps(said, kept):
            yield Finding(f"{expected}, got {got}", exchanges)
        is_spoiled = (is_answer(turn) and is_empty(turn)) or is_doubled(turn, turns)
        is_spoiled |= bool(overwritten_pieces(turn, turns))
        is_comparable = said.is_settled and said.state == kept.state and not is_spoiled
        if is_comparable and (gap := _content_gap(said, kept)):
            in_reply, in_store = gap
            got = _difference(in_store, in_reply)
            message = f"{expected}, got {got if in_reply != in_store else 'other artifacts'}"
            yield Finding(message, exchanges, FailureKind.CONTENT, None, in_reply, in_store)


def is_store_faithful(turns: Turns) -> bool:
    """Whether an answer that was seen only through GetTask can be held against the agent."""
    try:
        return not any(agreement.judge(turns))
    except Blocked as cause:
        return cause.by is None
