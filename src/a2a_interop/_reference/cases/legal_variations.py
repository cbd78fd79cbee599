"""Legal ways to spell an ordinary reply, each of which real servers or proxies use."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from a2a_interop._reference.cases.case import BOTH, STREAMING, answer, cases_of, compact_json
from a2a_interop._reference.cases.turn import ANSWER, Step, Turn, artifact
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import State

sse = cases_of("stream/framing-read", modes=STREAMING)
spelling = cases_of("rpc/spelling-read")
unknown = cases_of("rpc/unknown-ignored")

_NON_ASCII = "Föhn in Zürich, 雨 at noon 🌧"
_SEPARATORS = "Sunny\u2028until\u2029noon\x85then rain."
_LONG = "rain, " * 50_000 + "then sun."


def _framed(template: str) -> Callable[[str], Iterable[bytes]]:
    return lambda data: [template.format(data).encode()]


@sse(answer(ANSWER), framing=_framed("data: {}\r\n\r\n"))
def sse_with_crlf(turn: Turn) -> Iterator[Step]:
    """Lines end in CRLF, as sse-starlette writes them."""
    yield from turn.ordinary()


@sse(answer(ANSWER), framing=_framed(": ping\n\n: note\ndata: {}\n\n"))
def sse_with_comments(turn: Turn) -> Iterator[Step]:
    """Keep-alive comments come between events, and inside them."""
    yield from turn.ordinary()


@sse(answer(ANSWER), framing=_framed("retry: 3000\n\nevent: message\nid: 7\ndata: {}\n\n"))
def sse_with_names_and_ids(turn: Turn) -> Iterator[Step]:
    """Events have `event` and `id` fields, and a `retry` field stands alone."""
    yield from turn.ordinary()


@sse(answer(ANSWER), framing=_framed("data:{}\n\n"))
def sse_without_a_space(turn: Turn) -> Iterator[Step]:
    """No space follows `data:`, as Spring writes it."""
    yield from turn.ordinary()


def _indented(document: Json) -> str:
    return json.dumps(document, indent=2)


@sse(answer(ANSWER), spelling=_indented)
def sse_with_multi_line_data(turn: Turn) -> Iterator[Step]:
    """Indented JSON, so that one event has many `data` lines."""
    yield from turn.ordinary()


def _split_inside_characters(data: str) -> Iterable[bytes]:
    frame = f"data: {data}\n\n".encode()
    inside = [index for index, byte in enumerate(frame) if byte & 0xC0 == 0x80]
    cuts = [0, 2, *inside, len(frame) - 1, len(frame)]
    return [frame[start:end] for start, end in pairwise(cuts)]


@sse(answer(_NON_ASCII), framing=_split_inside_characters)
def sse_split_inside_characters(turn: Turn) -> Iterator[Step]:
    """Writes end inside a field's name, inside UTF-8 characters and between the two newlines."""
    yield from turn.ordinary(_NON_ASCII)


@sse(answer(_SEPARATORS))
def sse_with_unicode_line_separators(turn: Turn) -> Iterator[Step]:
    """U+2028, U+2029 and U+0085 unescaped, as JSON.stringify leaves them. None ends an SSE line."""
    yield from turn.ordinary(_SEPARATORS)


@sse(answer(_LONG))
def sse_with_a_long_line(turn: Turn) -> Iterator[Step]:
    """One event of 300 kB, which is more than a line reader's usual buffer."""
    yield from turn.ordinary(_LONG)


@spelling(answer(_NON_ASCII), spelling=_indented)
def json_escaped_and_indented(turn: Turn) -> Iterator[Step]:
    """Indented JSON in which all but ASCII is escaped, an emoji as a surrogate pair."""
    yield from turn.ordinary(_NON_ASCII)


@spelling(answer(_NON_ASCII), modes=BOTH, media_type_suffix="; charset=UTF-8")
def media_type_with_a_charset(turn: Turn) -> Iterator[Step]:
    """Content-Type has a charset parameter."""
    yield from turn.ordinary(_NON_ASCII)


def _finished_with(turn: Turn, task: Json, status: Json, holder: Json, part: Json) -> Json:
    """A completed task with fields added at each level."""
    artifacts = [artifact({"text": ANSWER} | part) | holder]
    finished = turn.task(State.COMPLETED, artifacts=artifacts, history=None)["task"]
    return {"task": finished | task | {"status": finished["status"] | status}}


@spelling(answer(ANSWER), only_current=True)
def json_with_nulls(turn: Turn) -> Iterator[Step]:
    """Optional fields are null, which ProtoJSON reads as unset."""
    yield _finished_with(
        turn,
        task={"history": None, "metadata": None},
        status={"message": None, "timestamp": None},
        holder={"name": None, "extensions": None},
        part={"metadata": None, "filename": None},
    )


@spelling(answer(ANSWER))
def json_with_defaults(turn: Turn) -> Iterator[Step]:
    """Empty lists, objects and strings are written out."""
    yield _finished_with(
        turn,
        task={"history": [], "metadata": {}},
        status={},
        holder={"name": "", "description": "", "extensions": []},
        part={"metadata": {}, "filename": "", "mediaType": ""},
    )


@spelling(answer(ANSWER))
def json_with_nanoseconds(turn: Turn) -> Iterator[Step]:
    """A timestamp with nine decimals, as Go and Java write it."""
    yield _finished_with(turn, {}, {"timestamp": "2026-03-12T09:30:00.123456789Z"}, {}, {})


@spelling(answer(ANSWER))
def json_with_foreign_metadata(turn: Turn) -> Iterator[Step]:
    """Metadata of every JSON type, under keys that the client has never seen."""
    extra = {"metadata": {"trace": {"spans": [1, 2.5, None], "sampled": True}, "vendor/x": "y"}}
    yield _finished_with(turn, extra, {}, extra, extra)


@unknown(answer(ANSWER))
def unknown_fields_in_the_task(turn: Turn) -> Iterator[Step]:
    """The task, its status, its artifact and a part each have a field of some later version."""
    yield _finished_with(turn, {"generation": 3}, {"progress": 1}, {"digest": "0"}, {"lang": "en"})


@unknown(answer(ANSWER), modes=STREAMING)
def unknown_fields_in_events(turn: Turn) -> Iterator[Step]:
    """The task, the artifact update and the status update each have a field of a later version."""
    for generation, event in enumerate(turn.ordinary()):
        yield {kind: content | {"generation": generation} for kind, content in event.items()}


@unknown(answer(ANSWER), spelling=lambda document: compact_json(document | {"traceId": "0af7"}))
def unknown_field_in_the_envelope(turn: Turn) -> Iterator[Step]:
    """A gateway adds a member of its own beside `result`."""
    yield from turn.ordinary()


@unknown(answer(ANSWER), needs=("discovery",), card=lambda card, _: card | {"pricing": {"free": 1}})
def unknown_field_in_the_card(turn: Turn) -> Iterator[Step]:
    """The card has a field of some later version."""
    yield from turn.ordinary()
