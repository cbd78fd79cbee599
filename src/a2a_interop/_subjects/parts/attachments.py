"""Compares parts by what they hold, and reads them back from the script's `inspect`."""

import base64
import json
import re
from contextlib import suppress

from a2a_interop._wire.lenient import Json, as_text

_INSPECTED = re.compile(r"Code \w+ came with \[(.*)\]\.", re.DOTALL)


def inspected(answer: str) -> Json | None:
    """The one part that the model says it was given."""
    match = _INSPECTED.fullmatch(answer.rstrip())
    kind, _, rest = (match[1] if match else "").partition(" ")
    if kind == "data":
        with suppress(ValueError, RecursionError):
            return {"data": json.loads(rest)}
    if kind == "text":
        return {"text": rest}
    media_type, _, content = rest.partition(" ")
    return {kind: content, "mediaType": media_type} if kind in ("raw", "url") else None


def json_in(text: str) -> object:
    try:
        return json.loads(text[text.index("{") : text.rindex("}") + 1])
    except (ValueError, RecursionError):
        return None


def holds_the_same(sent: Json, arrived: Json) -> bool:
    """An SDK with no data part may carry the value as a JSON file. A file's name may be lost."""
    if "data" in sent:
        if arrived.get("mediaType") == "application/json" and "raw" in arrived:
            with suppress(ValueError, RecursionError):
                arrived = {"data": json.loads(_bytes_of(arrived) or b"")}
        return "data" in arrived and _is_same_value(sent["data"], arrived["data"])
    if sent["mediaType"] != arrived.get("mediaType"):
        return False
    if "url" in sent:
        return bool(sent["url"] == arrived.get("url"))
    return "raw" in arrived and _bytes_of(sent) == _bytes_of(arrived)


def _bytes_of(part: Json) -> bytes | None:
    """ProtoJSON allows either alphabet, and no padding."""
    try:
        return base64.b64decode(as_text(part["raw"]).replace("-", "+").replace("_", "/") + "==")
    except ValueError:
        return None


def _is_same_value(one: object, other: object) -> bool:
    """As in JSON, 2 is 2.0. Unlike in Python, true is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_is_same_value(one[k], other[k]) for k in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same_value, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)
