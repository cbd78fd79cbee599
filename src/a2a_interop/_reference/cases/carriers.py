"""Each place where an answer can sit. An id begins with its carrier, for the carrier map."""

from collections.abc import Iterator

from a2a_interop._reference.cases.case import BOTH, STREAMING, answer, cases_of
from a2a_interop._reference.cases.turn import ANSWER, CHUNKS, Step, Turn, artifact
from a2a_interop._wire.protocol import State

case = cases_of("carrier/read")
_OUTLOOK = "Tomorrow is dry."
_PROGRESS = "Asking the weather service."
_REMARK = "Done."


@case(answer(ANSWER), modes=BOTH)
def message_only(turn: Turn) -> Iterator[Step]:
    """A direct Message, with no task."""
    yield turn.message(ANSWER)


@case(answer(ANSWER, _OUTLOOK))
def message_of_two_parts(turn: Turn) -> Iterator[Step]:
    """A direct Message with two text parts."""
    yield turn.message(ANSWER, _OUTLOOK)


@case(answer(ANSWER), modes=BOTH)
def artifact_only(turn: Turn) -> Iterator[Step]:
    """A task with no message and no history, one artifact, and a bare completed status."""
    yield turn.task(history=None)
    yield turn.status(State.WORKING)
    yield turn.chunk(ANSWER, last=True)
    yield turn.status(State.COMPLETED)


@case(answer(ANSWER), modes=STREAMING)
def artifact_in_the_first_event(turn: Turn) -> Iterator[Step]:
    """A stream of one event: a task that is already complete."""
    yield turn.task(State.COMPLETED, artifacts=[artifact(ANSWER)])


@case(answer(ANSWER, _OUTLOOK))
def artifact_of_two_parts(turn: Turn) -> Iterator[Step]:
    """One artifact with two text parts."""
    yield from turn.ordinary(ANSWER, _OUTLOOK)


@case(answer(ANSWER, _OUTLOOK), modes=BOTH)
def artifact_after_artifact(turn: Turn) -> Iterator[Step]:
    """Two artifacts. The first one's lastChunk does not end the task."""
    yield from turn.completed(
        turn.chunk(ANSWER, last=True), turn.chunk(_OUTLOOK, name="outlook", last=True)
    )


@case(answer(ANSWER))
def artifact_with_a_file(turn: Turn) -> Iterator[Step]:
    """An artifact whose first part is a file, and whose second is the text."""
    yield from turn.ordinary({"raw": "AAEC/f7/", "mediaType": "image/png"}, ANSWER)


@case(answer(ANSWER), modes=BOTH)
def artifact_mirrored_in_history(turn: Turn) -> Iterator[Step]:
    """The answer as a working status, and so in history, and again as the artifact, as ADK does."""
    yield from turn.completed(turn.status(State.WORKING, ANSWER), turn.chunk(ANSWER, last=True))


@case(answer(ANSWER), modes=BOTH, first_poll_sees=2)
def artifact_after_progress(turn: Turn) -> Iterator[Step]:
    """Progress text in a working status, which is no part of the answer."""
    yield from turn.completed(turn.status(State.WORKING, _PROGRESS), turn.chunk(ANSWER, last=True))


@case(answer(ANSWER), modes=STREAMING)
def artifact_after_a_greeting(turn: Turn) -> Iterator[Step]:
    """Progress text on the stream's opening task, which is no part of the answer either."""
    yield turn.task(State.WORKING, _PROGRESS)
    yield turn.chunk(ANSWER, last=True)
    yield turn.status(State.COMPLETED)


@case(answer(ANSWER), modes=STREAMING)
def artifact_after_status_tokens(turn: Turn) -> Iterator[Step]:
    """Each token as a working status, and then the whole text as the artifact, as Strands does."""
    tokens = [turn.status(State.WORKING, text) for text in CHUNKS]
    yield from turn.completed(*tokens, turn.chunk(ANSWER, last=True))


@case(answer(ANSWER, remark=_REMARK), modes=BOTH)
def artifact_and_closing_remark(turn: Turn) -> Iterator[Step]:
    """An artifact, and "Done." on the completed status. The remark may show too, set apart."""
    yield from turn.completed(turn.chunk(ANSWER, last=True), says=_REMARK)


@case(answer(ANSWER), modes=BOTH)
def status_on_completion(turn: Turn) -> Iterator[Step]:
    """No artifact: the answer is the message of the completed status."""
    yield from turn.completed(says=ANSWER)


@case(answer(ANSWER))
def status_after_progress(turn: Turn) -> Iterator[Step]:
    """The answer is on the completed status, and history ends with progress text."""
    yield from turn.completed(turn.status(State.WORKING, _PROGRESS), says=ANSWER)


@case(answer(ANSWER))
def status_mirrored_in_history(turn: Turn) -> Iterator[Step]:
    """The answer is on the completed status, and again in history."""
    yield turn.task(State.COMPLETED, ANSWER, history=[ANSWER])


@case(answer(ANSWER), modes=STREAMING)
def status_while_working(turn: Turn) -> Iterator[Step]:
    """The only text is on a working status, as Agent Framework's default server streams it."""
    yield from turn.completed(turn.status(State.WORKING, ANSWER))


@case(answer(ANSWER))
def history_only(turn: Turn) -> Iterator[Step]:
    """The only text is history's last message, as Agent Framework's default server returns it."""
    yield turn.task(State.COMPLETED, history=[ANSWER])


@case(answer(or_failure=True))
def history_holds_only_the_prompt(turn: Turn) -> Iterator[Step]:
    """A completed task with no output. The caller's own message is not the answer."""
    yield from turn.completed()
