"""Reads a user's TOML or JSON file into a model, or says what is wrong with it."""

import difflib
import json
import os
import shlex
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)

from a2a_interop._errors import UsageError
from a2a_interop._text import one_line, quote

_Model = TypeVar("_Model", bound=BaseModel)
_PROBLEMS_SHOWN = 5


def suggestion(word: str, choices: list[str]) -> str:
    """The end of a message about a name that is not among `choices`."""
    if nearest := difflib.get_close_matches(word.lower(), choices, n=1):
        return f'did you mean "{nearest[0]}"?'
    return f"choose from {', '.join(choices)}"


def words_of(command: str) -> list[str]:
    """As a POSIX shell splits it, except that on Windows a backslash belongs to a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


Words = Annotated[str, AfterValidator(_not_blank)]
# Path.expanduser would raise for a name such as ~draft.txt.
File = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111
ONE_OR_MANY = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])


def short_for(key: str) -> BeforeValidator:
    """Lets a string stand for the table that has it under `key`."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str | Path) else value)


def first_repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def problems_in(error: ValidationError) -> list[tuple[str, str]]:
    """Each is a dotted key, which is empty for the whole table, and what is wrong with it."""
    return [
        (".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, "))
        for each in error.errors()
    ]


class Table(BaseModel):
    """A TOML table that refuses an unknown key, and names the nearest right one."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in keys:
                raise ValueError(f"unknown key {quote(key)}; {suggestion(key, keys)}")
        return table

    @property
    def given(self) -> dict[str, Any]:
        """The keys that were set, as opposed to left at their defaults."""
        return {key: getattr(self, key) for key in self.model_fields_set}


def load_toml(path: Path, model: type[_Model]) -> _Model:
    return _load(path, model, tomllib.loads)


def load_json(path: Path, model: type[_Model]) -> _Model:
    return _load(path, model, json.loads)


def _load(path: Path, model: type[_Model], parse: Callable[[str], object]) -> _Model:
    try:
        return model.model_validate(parse(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        problems = [f"{key or 'top level'}: {reason}" for key, reason in problems_in(error)]
        raise UsageError(f"{path}: {one_line('; '.join(problems[:_PROBLEMS_SHOWN]))}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except (ValueError, OverflowError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
