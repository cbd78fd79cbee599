"""Do files, data and awkward text arrive as they were sent?"""

import json
from dataclasses import replace
from itertools import takewhile
from operator import eq

from a2a_interop._core import INTEROP, Finding, Note, Remarks, check
from a2a_interop._core.cells import against_reference
from a2a_interop._peers.pair import Call
from a2a_interop._subjects.diagnosis import failed_call, with_values
from a2a_interop._subjects.parts import scenarios
from a2a_interop._subjects.parts.attachments import holds_the_same, inspected, json_in
from a2a_interop._subjects.parts.scenarios import Carried, Generated
from a2a_interop._text import plural, quote, shorten
from a2a_interop._wire.lenient import Json


def _kind_of(part: Json) -> str:
    return next((kind for kind in ("raw", "url", "data") if kind in part), "empty")


def _lost(call: Call, part: Json, message: str, in_its_place: str = "") -> Finding:
    finding = failed_call(message, call)
    if in_its_place:
        longer = f"{message}, but the text {quote(in_its_place)}"
        finding = replace(finding, message=longer, former_message=message)
    return with_values(finding, json.dumps(part, ensure_ascii=False), call.received)


def _text_that_the_model_got(call: Call) -> str:
    return str((inspected(call.received.answer) or {}).get("text", ""))


def _what_the_model_got(call: Call) -> str:
    answer = call.received.answer
    if call.received.outcome != "answer" or " came with [" not in answer:
        return f"the caller got {call.received.describe()}"
    arrived = inspected(answer)
    is_a_part = arrived and "text" not in arrived
    return f"it got {quote(json.dumps(arrived))}" if is_a_part else "it got no such part"


@check("parts/to-agent", on=scenarios.TO_AGENT, level=INTEROP, spec="4.1.6")
def to_agent(seen: Carried) -> Remarks:
    """A file, a file's URL or data that the caller sends reaches the model unchanged.

    Content and media type count, and a file's name does not. Data may travel as a JSON file.

    Fix: Pass each part on, or refuse the message with ContentTypeNotSupportedError.
    """
    kind, arrived = _kind_of(seen.part), inspected(seen.call.received.answer)
    if arrived is None or not holds_the_same(seen.part, arrived):
        message = f"expected the model to get the {kind} part, and {_what_the_model_got(seen.call)}"
        yield _lost(seen.call, seen.part, message, _text_that_the_model_got(seen.call))
    yield Note(f"the model got the {kind} part" + _as_file(kind, arrived or {}))


def _as_file(kind: str, arrived: Json) -> str:
    return ", as a JSON file" if kind == "data" and "raw" in arrived else ""


@check("parts/from-agent", on=scenarios.FROM_AGENT, level=INTEROP, spec="4.1.6")
def from_agent(seen: Carried) -> Remarks:
    """A file, a file's URL or data that the model gives reaches the caller unchanged.

    Content and media type count, and a file's name does not. Data may travel as a JSON file,
    or as JSON in the answer's text.

    Fix: Put each part in the artifact, and hand each to the caller as what it is.
    """
    received, kind = seen.call.received, _kind_of(seen.part)
    arrived = next((p for p in received.attachments if holds_the_same(seen.part, p)), None)
    if arrived:
        yield Note(f"the caller got the {kind} part" + _as_file(kind, arrived))
    elif kind == "data" and holds_the_same(seen.part, {"data": json_in(received.answer)}):
        yield Note("the caller got the data part, as JSON in the answer's text")
    else:
        got, added = received.describe(), ""
        if received.outcome == "answer":
            others = [part for part in received.attachments if kind in part]
            got = quote(json.dumps(others[0])) if others else "no such part"
            added = "" if others else received.answer.replace(seen.call.expected, "").strip()
        message = f"expected the caller to get the {kind} part, and it got {got}"
        yield _lost(seen.call, seen.part, message, added)


def _difference(call: Call) -> str:
    if call.received.outcome != "answer" or not call.received.answer:
        return f"the caller got {call.received.describe()}"
    sent, got = call.expected.partition("[")[2], call.received.answer.partition("[")[2]
    same = sum(1 for _ in takewhile(bool, map(eq, sent, got)))
    return f"after {plural(same, 'character')} it reads {quote(got[same : same + 20])}"


@check("parts/large-text", on=scenarios.LARGE, when=against_reference, level=INTEROP, spec="4.1.6")
def large_text(call: Call) -> Remarks:
    """A quarter of a megabyte of text in several scripts goes to the model and back unchanged.

    The specification sets no limit. A pasted document is this large, and common defaults for a
    request's body or a line of a stream are smaller.

    Fix: Raise the limits on a body and on an event's line, and decode UTF-8 across reads.
    """
    size = f"{len(call.prompt.encode()) // 1000} kB"
    if not call.is_answered:
        yield failed_call(f"expected {size} of text back unchanged, and {_difference(call)}", call)
    yield Note(f"{size} of text came back unchanged")


@check("parts/generated", on=scenarios.GENERATED, level=INTEROP, spec="4.1.6")
def generated(seen: Generated) -> Remarks:
    """Generated text, files and data arrive unchanged. A failure names its smallest message.

    The examples are seeded, and the same for every pair. A2A_INTEROP_EXAMPLES sets their number.

    Fix: Treat content as opaque, and end a line of an event stream at CR or LF alone.
    """
    if failure := seen.smallest_failure:
        call, part = failure.call, failure.part
        what = _difference(call) if "text" in part else _what_the_model_got(call)
        message = f"expected {shorten(json.dumps(part), 160)} to arrive unchanged, and {what}"
        yield _lost(call, part, message, _text_that_the_model_got(call))
    yield Note(f"{plural(seen.tried, 'message')} arrived unchanged")
