"""Compares a JSON value with a schema. Unknown fields are legal (§5.7), and null is absence."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from enum import StrEnum
from functools import lru_cache
from itertools import islice

from a2a_interop._text import one_line, quote, shorten
from a2a_interop._wire.lenient import Json, as_text
from a2a_interop._wire.protocol import CURRENT
from a2a_interop._wire.schema.model import Field, Schema

_MOST_VIOLATIONS = 200
_ITEMS_AT_EACH_END = 500
_BASE64 = re.compile(r"[A-Za-z0-9+/_\r\n-]*={0,2}\s*")
_UTC_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z")
# §3.1.4 requires each of these to be present, and an empty list or token is their normal value.
_MAY_BE_EMPTY = ("tasks", "nextPageToken")
# A card for both versions holds both spellings side by side, so only these betray a dialect alone.
_ALWAYS_FOREIGN = ("kind", "final")


class Kind(StrEnum):
    MISSING = "missing"
    EMPTY = "empty"
    """A required text or list is present but empty, which only 1.0 forbids (§5.7)."""
    TYPE = "type"
    SPELLING = "spelling"
    ENUM = "enum"
    TIMESTAMP = "timestamp"
    ONEOF = "oneof"
    DIALECT = "dialect"
    """The spelling of another version or binding."""


class Violation(str):
    """A sentence that also knows its kind and the path of its field."""

    kind: Kind
    path: str
    is_optional: bool
    """For a misspelling: the field that was meant may be left out."""

    def __new__(
        cls, kind: Kind, path: str, complaint: str, *, is_optional: bool = False
    ) -> "Violation":
        violation = super().__new__(cls, f"{one_line(shorten(path, 120))} {complaint}")
        violation.kind, violation.path, violation.is_optional = kind, path, is_optional
        return violation


def _is_integer(value: object) -> bool:
    """ProtoJSON also writes an integer as `1.0` or `"1"`."""
    return re.fullmatch(r"-?\d+(\.0)?", str(value)) is not None


_SCALARS: dict[str, tuple[str, Callable[[object], bool]]] = {
    "string": ("a string", lambda value: isinstance(value, str)),
    "bool": ("true or false", lambda value: isinstance(value, bool)),
    "int": ("an integer", _is_integer),
    "object": ("an object", lambda value: isinstance(value, dict)),
    "any": ("any value", lambda value: True),
    "bytes": ("base64", lambda value: isinstance(value, str) and bool(_BASE64.fullmatch(value))),
}


def validate(schema: Schema, type_name: str, value: object) -> list[Violation]:
    found = _Validator(schema).value(type_name, value, type_name.strip("[]"))
    return list(islice(found, _MOST_VIOLATIONS))


def both_ends(items: list[object]) -> Iterator[tuple[int, object]]:
    """The items that are judged, with their places. A long list's middle repeats their shapes."""
    middle = range(_ITEMS_AT_EACH_END, len(items) - _ITEMS_AT_EACH_END)
    return ((index, item) for index, item in enumerate(items) if index not in middle)


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, str):
        return quote(value, 60)
    return "null" if value is None else shorten(str(value).lower(), 60)


def _wrong_type(path: str, expected: str, value: object) -> Violation:
    return Violation(Kind.TYPE, path, f"should be {expected}, and is {_shown(value)}")


@lru_cache(maxsize=1024)
def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _bare(enum_value: str) -> str:
    name = _letters(enum_value).removeprefix("taskstate").removeprefix("role")
    return name.replace("cancelled", "canceled")


def _is_set(field: Field, value: Json) -> bool:
    return value.get(field.name) is not None or (field.type == "any" and field.name in value)


@dataclass(frozen=True)
class _Validator:
    schema: Schema

    def value(self, type_name: str, value: object, path: str) -> Iterator[Violation]:
        if type_name in _SCALARS:
            expected, fits = _SCALARS[type_name]
            if not fits(value):
                yield _wrong_type(path, expected, value)
        elif type_name == "timestamp":
            yield from self._timestamp(value, path)
        elif type_name.startswith("="):
            yield from self._enum((type_name[1:],), value, path)
        elif type_name in self.schema.enums:
            yield from self._enum(self.schema.enums[type_name], value, path)
        else:
            yield from self._container(type_name, value, path)

    def _container(self, type_name: str, value: object, path: str) -> Iterator[Violation]:
        if type_name.startswith("["):
            if not isinstance(value, list):
                yield _wrong_type(path, "a list", value)
                return
            for index, item in both_ends(value):
                yield from self.value(type_name[1:-1], item, f"{path}[{index}]")
        elif not isinstance(value, dict):
            yield _wrong_type(path, "an object", value)
        elif type_name.startswith("{"):
            for key, item in value.items():
                yield from self.value(type_name[1:-1], item, f"{path}.{key}")
        elif type_name in self.schema.unions:
            yield from self._union(type_name, value, path)
        else:
            yield from self._object(type_name, value, path)

    def _timestamp(self, value: object, path: str) -> Iterator[Violation]:
        strict = self.schema.name == CURRENT
        try:
            datetime.fromisoformat(as_text(value))
            valid = not strict or bool(_UTC_TIMESTAMP.fullmatch(as_text(value)))
        except ValueError:
            valid = False
        if not valid:
            form = "an ISO 8601 time" + (" in UTC that ends in Z" if strict else "")
            yield Violation(Kind.TIMESTAMP, path, f"should be {form}, and is {_shown(value)}")

    def _enum(self, names: tuple[str, ...], value: object, path: str) -> Iterator[Violation]:
        allowed = [name for name in names if not name.endswith("_UNSPECIFIED")]
        if value in allowed:
            return
        text = as_text(value)
        meant = [name for name in allowed if _bare(name) == _bare(text)]
        in_other_dialect = (
            text.islower() if self.schema.package else text.startswith(("TASK_STATE_", "ROLE_"))
        )
        kind = Kind.DIALECT if meant and in_other_dialect else Kind.ENUM
        expected = meant[0] if meant else f"one of {', '.join(allowed)}"
        yield Violation(
            kind, path, f"should be {expected} in A2A {self.schema.name}, and is {_shown(value)}"
        )

    def _foreign(self, path: str, name: str) -> Violation:
        complaint = f"belongs to another version or binding, and not to A2A {self.schema.name} here"
        return Violation(Kind.DIALECT, f"{path}.{name}", complaint)

    def _union(self, type_name: str, value: Json, path: str) -> Iterator[Violation]:
        tag, members = self.schema.unions[type_name]
        if member := members.get(as_text(value.get(tag))):
            yield from self._object(member, value, path)
        elif value.get(tag) is not None:
            yield from self._enum(tuple(members), value[tag], f"{path}.{tag}")
        elif foreign := [name for name in self.schema.foreign[type_name] if name in value]:
            yield self._foreign(path, foreign[0])
        else:
            yield Violation(Kind.MISSING, f"{path}.{tag}", "is required, and is missing")

    def _object(self, type_name: str, value: Json, path: str) -> Iterator[Violation]:
        fields = self.schema.objects[type_name]
        unset = {_letters(name): name for name in fields if name not in value}
        respelt = {unset[_letters(key)]: key for key in value if _letters(key) in unset}
        for name, key in respelt.items():
            complaint, is_optional = f"should be spelt {name}", not fields[name].required
            yield Violation(Kind.SPELLING, f"{path}.{key}", complaint, is_optional=is_optional)
        value = value | {name: value[key] for name, key in respelt.items()}
        gaps = list(self._gaps(fields, value, path))
        foreign = [
            self._foreign(path, name)
            for name in self.schema.foreign.get(type_name, ())
            if name in value and (gaps or name in _ALWAYS_FOREIGN)
        ]
        yield from foreign or gaps
        for name, field in fields.items():
            if _is_set(field, value):
                yield from self._field(field, value[name], f"{path}.{name}")

    def _field(self, field: Field, value: object, path: str) -> Iterator[Violation]:
        wrong = self.value(field.type, value, path)
        if first := next(wrong, None):
            yield first
            yield from wrong
        elif (
            self.schema.name == CURRENT
            and field.required
            and value in ("", [])
            and field.name not in _MAY_BE_EMPTY
        ):
            yield Violation(Kind.EMPTY, path, "is required, and is empty")

    def _gaps(self, fields: dict[str, Field], value: Json, path: str) -> Iterator[Violation]:
        for name, field in fields.items():
            # ProtoJSON leaves out an empty map, and no rule says that a map must have an entry.
            omissible = self.schema.package and field.type.startswith("{")
            if field.required and not omissible and not _is_set(field, value):
                yield _missing(name, [key for key in value if key not in fields], path)
        choices = [name for name, field in fields.items() if field.in_oneof]
        chosen = [name for name in choices if _is_set(fields[name], value)]
        if choices and len(chosen) != 1:
            has = " and ".join(chosen) or "none"
            complaint = f"should have exactly one of {', '.join(choices)}, and has {has}"
            yield Violation(Kind.ONEOF, path, complaint)


def _missing(name: str, unknown: list[str], path: str) -> Violation:
    if near := get_close_matches(name, unknown[:50], n=1, cutoff=0.85):
        return Violation(Kind.SPELLING, f"{path}.{near[0]}", f"should be spelt {name}")
    return Violation(Kind.MISSING, f"{path}.{name}", "is required, and is missing")
