"""A failure's exchange through the gateway beside the direct one, with what differs marked."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pydantic_core import from_json

from a2a_interop._results import Evidence, Result
from a2a_interop._text import shorten

ABSENT = "(absent)"
_VALUE_LIMIT = 200
_EVENTS_SHOWN = 8
_SECONDS_THAT_COUNT = 0.25
_CUT = re.compile(r"… \([\d,]+ more characters\)$")
# Each differs between any two requests, or between any two addresses.
_VOLATILE = re.compile(r"\d{4}-\d\d-\d\dT[\d:.+Z-]+|\b[0-9a-f]{8}[0-9a-f-]{8,}\b")
_HEADERS_OF_A_HOP = re.compile(
    r"date|server|via|age|vary|connection|keep-alive|transfer-encoding|content-(length|encoding)"
    r"|alt-svc|set-cookie|traceparent|x-.*(id|time|duration).*"
)


class Row(NamedTuple):
    label: str
    through: str
    direct: str
    differs: bool = False


@dataclass(frozen=True)
class SideBySide:
    through: Evidence
    direct: Evidence

    @classmethod
    def of(cls, failure: Result) -> "SideBySide | None":
        other = failure.direct.exchange if failure.direct else None
        if other is None or not failure.exchanges:
            return None
        alike = (each for each in failure.exchanges if each.method == other.method)
        return cls(next(alike, failure.exchanges[0]), other)

    @property
    def rows(self) -> list[Row]:
        """The request, and then the response. Only the response can differ."""
        pair = self.through, self.direct
        rows = [Row("request", _request_line(pair[0]), _request_line(pair[1]))]
        if any(each.request_body for each in pair):
            rows.append(Row("request body", pair[0].request_body, pair[1].request_body))
        rows += _compared(*map(_head, pair))
        if any(each.response[1:] for each in pair):
            rows.append(self._arrivals)
        events = zip(*(each.response[:_EVENTS_SHOWN] for each in pair), strict=False)
        for number, (ours, theirs) in enumerate(events, 1):
            label = f"event {number} " if any(each.response[1:] for each in pair) else ""
            fields = _fields(ours.text, pair[0], label), _fields(theirs.text, pair[1], label)
            if fields[0].keys() & fields[1].keys() <= {f"{label}jsonrpc", f"{label}id"}:
                # As with an error beside a result, no field has a counterpart.
                fields = {f"{label}body": _bare(ours.text)}, {f"{label}body": _bare(theirs.text)}
            is_cut = any(_CUT.search(each.text) for each in (ours, theirs))
            rows += _compared(*fields, may_lack=is_cut)
        if bool(pair[0].response) != bool(pair[1].response):
            first = ("".join(_bare(event.text) for event in each.response[:1]) for each in pair)
            rows += _compared(*({"body": text} if text else {} for text in first))
        return [
            row._replace(
                label=shorten(row.label, _VALUE_LIMIT),
                through=shorten(row.through, _VALUE_LIMIT),
                direct=shorten(row.direct, _VALUE_LIMIT),
            )
            for row in rows
        ]

    def gist(self, most: int) -> list[Row]:
        """The request, and the first rows that differ."""
        request, *rest = self.rows
        return [request, *[row for row in rest if row.differs][:most]]

    @property
    def _arrivals(self) -> Row:
        ours, theirs = (
            [event.seconds for event in each.response] for each in (self.through, self.direct)
        )
        is_late = bool(ours and theirs) and ours[0] - theirs[0] > _SECONDS_THAT_COUNT
        return Row("events at", _times(ours), _times(theirs), is_late or len(ours) != len(theirs))


def _times(seconds: list[float]) -> str:
    return f"{', '.join(f'{each:.1f}' for each in seconds)} s" if seconds else ABSENT


def _request_line(exchange: Evidence) -> str:
    method = _document(exchange.request_body)
    name = method.get("method") if isinstance(method, dict) else None
    return f"{exchange.method} {exchange.url}" + (f" {name}" if isinstance(name, str) else "")


def _head(exchange: Evidence) -> dict[str, str]:
    head = {"status": str(exchange.status or ABSENT)}
    if exchange.fault:
        head["fault"] = exchange.fault
    for name, value in sorted(exchange.response_headers.items()):
        if not _HEADERS_OF_A_HOP.fullmatch(name.lower()):
            head[f"header {name.lower()}"] = value
    return head


def _document(text: str) -> object:
    """As much of it as the evidence kept."""
    with suppress(ValueError):
        return from_json(_CUT.sub("", text), allow_partial=bool(_CUT.search(text)))
    return None


def _bare(text: str) -> str:
    """Without the envelope of JSON-RPC, which would fill the room."""
    document = _document(text)
    if not isinstance(document, dict) or "jsonrpc" not in document:
        return text
    inner = {key: value for key, value in document.items() if key not in ("jsonrpc", "id")}
    return json.dumps(inner, ensure_ascii=False)


def _fields(text: str, exchange: Evidence, label: str) -> dict[str, str]:
    document = _document(text)
    if not isinstance(document, dict) or not document:
        return {f"{label}body": text}
    fields = dict(_leaves(document, ""))
    request = _document(exchange.request_body)
    sent = dict(_leaves(request, "")) if isinstance(request, dict) else {}
    echoes = {
        value: f"(the request's {path.rpartition('.')[2]})"
        for path, value in sent.items()
        if path.lower().endswith("id") and _VOLATILE.search(value)
    }
    return {label + path: echoes.get(value, value) for path, value in fields.items()}


def _leaves(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _leaves(item, f"{path}[{index}]")
    else:
        yield path, json.dumps(value, ensure_ascii=False)


def _compared(
    through: dict[str, str], direct: dict[str, str], *, may_lack: bool = False
) -> Iterator[Row]:
    """With `may_lack`, a field on one side alone may be past the end of the other's evidence."""
    for label in through | direct:
        ours, theirs = through.get(label, ABSENT), direct.get(label, ABSENT)
        if not (may_lack and ABSENT in (ours, theirs)):
            # A gateway may add headers, and a card with other addresses has another tag.
            is_its_own = label.startswith("header ") and (
                theirs == ABSENT or (label == "header etag" and ours != ABSENT)
            )
            differs = _VOLATILE.sub("", ours) != _VOLATILE.sub("", theirs)
            yield Row(label, ours, theirs, differs and not is_its_own)
