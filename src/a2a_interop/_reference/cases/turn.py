"""One message as a case sees it, and the steps from which a case builds its reply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count

import httpx
from starlette.responses import Response

from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import AGENT, USER, ErrorCode, State
from a2a_interop._wire.reply import Reply, parts_of, text_of

# No expected text is, or holds, a prompt, so that an echo never passes.
PROMPT = "What is the forecast?"
FOLLOW_UP = "For Zurich, please."
CHUNKS = ("Sunny un", "til noon, ", "then rain.")
ANSWER = "".join(CHUNKS)
CONTEXT_ID = "context-1"
FIRST_TASK_ID = "task-1"


@dataclass(frozen=True)
class Addresses:
    base: str
    """The case's own URL, which ends in a slash."""
    elsewhere: str
    """The same case at another origin."""


@dataclass(frozen=True)
class Error:
    """A protocol error. In a stream it is a frame, unless it is the first step and not `framed`."""

    code: ErrorCode
    message: str
    http_status: int = 200
    framed: bool = False
    event_name: str = ""


class ConnectionAction(Enum):
    """What happens to the connection."""

    PAUSE = auto()
    THINK = auto()
    STALL = auto()
    CUT = auto()


Step = Json | Error | ConnectionAction | Response
"""An object is a StreamResponse of 1.0. A Response is sent in place of the whole reply."""
Content = str | Json


def _parts(contents: Sequence[Content]) -> list[Json]:
    return [{"text": each} if isinstance(each, str) else each for each in contents]


def artifact(*contents: Content, name: str = "forecast") -> Json:
    return {"artifactId": name, "parts": _parts(contents)}


@dataclass
class Turn:
    """It keeps nothing between requests: the prompt says which turn this is."""

    params: Json
    headers: httpx.Headers
    path: str
    """Below the case's own URL."""
    addresses: Addresses
    request_id: object = None
    is_elsewhere: bool = False
    faults: list[str] = field(default_factory=list)
    _numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def demand(self, is_met: bool, complaint: str) -> None:
        if not is_met:
            self.faults.append(complaint)

    @property
    def sent(self) -> Json:
        return as_object(self.params.get("message"))

    @property
    def is_follow_up(self) -> bool:
        return FOLLOW_UP in text_of(parts_of(self.sent))

    @property
    def task_id(self) -> str:
        starts_another = self.is_follow_up and self.sent.get("taskId") != FIRST_TASK_ID
        return "task-2" if starts_another else FIRST_TASK_ID

    @property
    def _ids(self) -> Json:
        return {"taskId": self.task_id, "contextId": CONTEXT_ID}

    def _said(self, contents: Sequence[Content]) -> Json:
        message_id = f"reply-{1 + self.is_follow_up}-{next(self._numbers)}"
        return {"messageId": message_id, "role": AGENT, "parts": _parts(contents)}

    def _status(self, state: State, text: str) -> Json:
        return {"state": state} | ({"message": self._said([text]) | self._ids} if text else {})

    def message(self, *contents: Content) -> Json:
        return {"message": self._said(contents) | {"contextId": CONTEXT_ID}}

    def task(
        self,
        state: State = State.SUBMITTED,
        says: str = "",
        *,
        artifacts: Sequence[Json] = (),
        history: Sequence[str] | None = (),
    ) -> Json:
        """Its history opens with the caller's message, as real servers' does, unless it is None."""
        task: Json = {
            "id": self.task_id,
            "contextId": CONTEXT_ID,
            "status": self._status(state, says),
        }
        if history is not None:
            prompt = FOLLOW_UP if self.is_follow_up else PROMPT
            asked = {"messageId": self.sent.get("messageId") or "prompt", "role": USER}
            messages = [asked | {"parts": _parts([prompt])}, *(self._said([t]) for t in history)]
            task["history"] = [message | self._ids for message in messages]
        return {"task": task | ({"artifacts": list(artifacts)} if artifacts else {})}

    def status(self, state: State, says: str = "") -> Json:
        return {"statusUpdate": self._ids | {"status": self._status(state, says)}}

    def chunk(
        self, *contents: Content, name: str = "forecast", append: bool = False, last: bool = False
    ) -> Json:
        flags = {flag: True for flag, is_on in (("append", append), ("lastChunk", last)) if is_on}
        return {"artifactUpdate": self._ids | {"artifact": artifact(*contents, name=name)} | flags}

    def chunks(self, *, last: bool = True) -> Iterator[Json]:
        for text in CHUNKS:
            yield self.chunk(text, append=text != CHUNKS[0], last=last and text == CHUNKS[-1])

    def completed(self, *updates: Step, says: str = "") -> Iterator[Step]:
        """A task, these updates to it, and its completion."""
        yield from (self.task(), *updates, self.status(State.COMPLETED, says))

    def ordinary(self, *contents: Content) -> list[Json]:
        """The reply that every client reads: a task, one artifact, and completion."""
        chunk = self.chunk(*contents or [ANSWER], last=True)
        return [self.task(), chunk, self.status(State.COMPLETED)]


def as_one_reply(events: Sequence[Json]) -> Json:
    """What a blocking call gets in place of these events."""
    if len(events) == 1:
        return events[0]
    reply = Reply.of(events)
    status = {"state": reply.state, "message": reply.status_message}
    task = {
        "status": {name: value for name, value in status.items() if value},
        "history": reply.history + reply.progress,
        "artifacts": [artifact(*parts, name=name) for name, parts in reply.artifacts.items()],
    }
    return {"task": events[0]["task"] | {name: value for name, value in task.items() if value}}
