"""Reads JSON that an agent sent, which may have any shape."""

import json
from typing import Any

Json = dict[str, Any]


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_texts(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def without_none(value: Json) -> Json:
    return {key: item for key, item in value.items() if item is not None}


def object_in(body: bytes) -> Json:
    """Empty unless it is a JSON object."""
    try:
        return as_object(json.loads(body))
    except (ValueError, RecursionError):
        return {}
