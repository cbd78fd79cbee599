"""An artifact that arrives in pieces."""

from collections.abc import Iterator

from a2a_interop._reference.cases.case import BLOCKING, STREAMING, Glimpse, answer, cases_of
from a2a_interop._reference.cases.turn import ANSWER, CHUNKS, ConnectionAction, Step, Turn
from a2a_interop._wire.protocol import Binding, State

case = cases_of("stream/assembled", modes=STREAMING)
_OUTLOOK = ("Tomorrow ", "is dry.")


@case(answer(ANSWER))
def chunks_appended(turn: Turn) -> Iterator[Step]:
    """Three chunks: the first creates the artifact, and the last has lastChunk."""
    yield from turn.completed(*turn.chunks())


@case(answer(ANSWER))
def chunks_without_last_chunk(turn: Turn) -> Iterator[Step]:
    """Three chunks, and lastChunk is never set, as AG2 does."""
    yield from turn.completed(*turn.chunks(last=False))


@case(answer(ANSWER))
def chunks_closed_by_an_empty_one(turn: Turn) -> Iterator[Step]:
    """Three chunks, and then an empty one that only carries lastChunk."""
    yield from turn.completed(*turn.chunks(last=False), turn.chunk("", append=True, last=True))


@case(answer(ANSWER))
def chunks_replaced_by_the_whole(turn: Turn) -> Iterator[Step]:
    """Three chunks, and then the whole text without append, which replaces them."""
    yield from turn.completed(*turn.chunks(last=False), turn.chunk(ANSWER, last=True))


@case(answer(ANSWER))
def draft_replaced(turn: Turn) -> Iterator[Step]:
    """An artifact, and then another text under its id, with neither flag, which replaces it."""
    yield from turn.completed(turn.chunk("Probably snow."), turn.chunk(ANSWER))


@case(answer("ha ha ha "))
def chunks_that_repeat(turn: Turn) -> Iterator[Step]:
    """Chunks that are alike, or only white space. None is a duplicate, and none is empty."""
    yield turn.task()
    for index, text in enumerate(["ha", " ", "ha ", "ha "]):
        yield turn.chunk(text, append=index > 0, last=index == 3)
    yield turn.status(State.COMPLETED)


@case(answer(ANSWER))
def chunks_around_progress(turn: Turn) -> Iterator[Step]:
    """Progress text and a pause come between the chunks."""
    first, *rest = turn.chunks()
    progress = turn.status(State.WORKING, "Still looking.")
    yield from turn.completed(first, progress, ConnectionAction.PAUSE, *rest)


@case(answer(ANSWER))
def chunks_around_a_snapshot(turn: Turn) -> Iterator[Step]:
    """A second Task event, with no artifacts, comes between the chunks.

    §3.1.2 has no place for it, but servers send one, and it must not wipe what came before.
    """
    first, *rest = turn.chunks()
    yield from turn.completed(first, turn.task(State.WORKING, history=None), *rest)


@case(answer(ANSWER, "".join(_OUTLOOK)))
def chunks_of_two_artifacts(turn: Turn) -> Iterator[Step]:
    """Chunks of two artifacts take turns, and each belongs to the one whose id it has."""
    first, second, third = turn.chunks()
    yield from (turn.task(), first, turn.chunk(_OUTLOOK[0], name="outlook"), second, third)
    yield turn.chunk(_OUTLOOK[1], name="outlook", append=True, last=True)
    yield turn.status(State.COMPLETED)


@case(answer(ANSWER), binding=Binding.REST, needs=("rest",), only_current=True)
def chunks_over_rest(turn: Turn) -> Iterator[Step]:
    """Three appended chunks in the HTTP+JSON binding."""
    yield from chunks_appended.play(turn)


@case(answer(ANSWER), modes=BLOCKING, first_poll_sees=2)
def chunks_in_a_finished_task(turn: Turn) -> Iterator[Step]:
    """A blocking call to a streaming agent: each chunk is a part of the one artifact.

    A client that polls first sees one chunk alone.
    """
    yield from turn.completed(*turn.chunks())


@cases_of("stream/as-it-arrives")(Glimpse(CHUNKS[0]), modes=STREAMING, stalls=True)
def first_chunk_alone(turn: Turn) -> Iterator[Step]:
    """One chunk, and then the stream stays open until the caller leaves."""
    yield from (turn.task(), turn.chunk(CHUNKS[0]), ConnectionAction.STALL)
