"""One request and whatever came back, as bytes."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import httpx
from httpx_sse import EventSource

EVENT_STREAM = "text/event-stream"


class Chunk(NamedTuple):
    seconds: float
    data: bytes


class Frame(NamedTuple):
    seconds: float
    data: str


@dataclass(frozen=True)
class Fault:
    """Why an exchange gave no readable response."""

    kind: Literal["transport", "timeout", "protocol"]
    message: str
    may_want_certificate: bool = False
    """A TLS server hung up unanswered, which is all that some say to a caller they do not know."""
    never_connected: bool = False
    fix: str | None = None
    """The end of the message, if that says what to do. It replaces the fix of any check."""
    former_message: str | None = None
    """How a released version worded it, so that a user's accepted failure still matches."""


@dataclass
class Exchange:
    method: str
    url: str
    request_headers: httpx.Headers = field(default_factory=httpx.Headers)
    request_body: bytes = b""
    status: int | None = None
    response_headers: httpx.Headers = field(default_factory=httpx.Headers)
    chunks: list[Chunk] = field(default_factory=list)
    """The response body after decompression, as it arrived."""
    fault: Fault | None = None
    seconds: float = 0
    left_open: bool = False
    """The stream stayed open after the agent had finished or asked for input, so we hung up."""
    is_withheld: bool = False
    """The response is one that its caller should not have had, so this is a copy without it."""
    hop: str | None = None
    """In a chain, between which two it passed."""
    sent_by: object = field(default=None, repr=False, compare=False)
    """The scenario to play again if this is the evidence for a failure."""

    @property
    def body(self) -> bytes:
        return b"".join(chunk.data for chunk in self.chunks)

    @property
    def media_type(self) -> str:
        content_type: str = self.response_headers.get("content-type", "")
        return content_type.partition(";")[0].strip().lower()

    @property
    def frames(self) -> list[Frame]:
        """The data of each event of a stream, or else the whole body. Read it once ended."""
        if self.media_type == EVENT_STREAM:
            return self._stream_frames
        # Quick to decode again, and keeping it would double the memory that a large body takes.
        body = self.body.decode("utf-8-sig", errors="replace")
        return [Frame(self.seconds, body)] if body else []

    @cached_property
    def _stream_frames(self) -> list[Frame]:
        return list(self._events())

    def describe(self) -> str:
        """What came back, to follow "got" in a message."""
        return self.fault.message if self.fault else f"HTTP {self.status}"

    def keep_only(self, size: int) -> None:
        """Forget the body beyond its first bytes, which are enough for evidence."""
        kept = []
        for chunk in self.chunks:
            if size > 0:
                kept.append(Chunk(chunk.seconds, chunk.data[:size]))
            size -= len(chunk.data)
        if size < 0:
            self.chunks = kept
            vars(self).pop("_stream_frames", None)

    def _events(self) -> Iterator[Frame]:
        arrived = 0.0

        def replay() -> Iterator[bytes]:
            nonlocal arrived
            for chunk in self.chunks:
                arrived = chunk.seconds
                yield chunk.data

        for event in event_source(replay()).iter_sse():
            if event.data:
                yield Frame(arrived, event.data)


def event_source(body: Iterator[bytes] | AsyncIterator[bytes]) -> EventSource:
    """An event stream is UTF-8 whatever its header says, and may open with a byte order mark."""
    headers = {"content-type": EVENT_STREAM}
    response = httpx.Response(200, headers=headers, content=body, default_encoding="utf-8-sig")
    return EventSource(response)
