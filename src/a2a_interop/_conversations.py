"""The conversations that a user scripts in a2a-interop.toml."""

import base64
import json
import mimetypes
import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from a2a_interop._errors import UsageError
from a2a_interop._text import quote
from a2a_interop._user_files import ONE_OR_MANY, File, Table, Words, short_for, suggestion
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import SETTLED_STATES, State

_FILE_LIMIT = 5 * 2**20
"""An agent gives a file back in each task's history, and a response has a limit too."""
_MEDIA_TYPE = r"^[\w.+-]+/[\w.+-]+(;.*)?$"


def state_name(state: str) -> str:
    """As the user writes it: `input-required`."""
    return state.removeprefix("TASK_STATE_").lower().replace("_", "-")


_STATES = {state_name(state): State(state) for state in sorted(SETTLED_STATES)}


def _folded(text: str) -> str:
    """An accented letter may be one character or two."""
    return unicodedata.normalize("NFC", text).casefold()


class Expectation(Table):
    """What an answer must hold."""

    contains: Annotated[tuple[Words, ...], ONE_OR_MANY] = ()
    """In any letter case."""
    matches: re.Pattern[str] | None = None

    @property
    def has_expectation(self) -> bool:
        return bool(self.contains or self.matches)

    def unmet_by(self, answer: str) -> Iterator[str]:
        """Each follows "expected the answer to"."""
        for words in self.contains:
            if _folded(words) not in _folded(answer):
                yield f"hold {quote(words)}"
        if self.matches and not self.matches.search(answer):
            yield f"match {quote(self.matches.pattern)}"


class Attachment(Table):
    path: File
    media_type: str | None = Field(None, pattern=_MEDIA_TYPE)
    """By default, what the file's name suggests."""

    def as_part(self) -> Json:
        """Raises ValueError with what the user must mend."""
        media_type = self.media_type or mimetypes.guess_type(self.path.name)[0]
        try:
            with self.path.open("rb") as file:
                content = file.read(_FILE_LIMIT + 1)
        except OSError as error:
            raise ValueError(f"{self.path}: {error.strerror}") from None
        if len(content) > _FILE_LIMIT:
            raise ValueError(f"{self.path} is larger than {_FILE_LIMIT // 2**20} MiB")
        if media_type is None:
            advice = 'write { path = "…", media_type = "…" }'
            raise ValueError(f"the name {quote(self.path.name)} tells no media type; {advice}")
        raw = base64.b64encode(content).decode()
        return {"raw": raw, "mediaType": media_type, "filename": self.path.name}


class Turn(Expectation):
    text: Words | None = None
    files: Annotated[tuple[Annotated[Attachment, short_for("path")], ...], ONE_OR_MANY] = ()
    data: Annotated[tuple[dict[str, Any], ...], ONE_OR_MANY] = ()
    """Each table is a data part."""
    state: State | None = None

    @field_validator("data")
    @classmethod
    def _is_json(cls, data: Any) -> Any:
        try:
            json.dumps(data, allow_nan=False)
        except (TypeError, ValueError):
            raise ValueError("JSON has no dates, times, inf or nan; put it in quotes") from None
        return data

    @field_validator("state", mode="before")
    @classmethod
    def _in_any_spelling(cls, typed: Any) -> Any:
        name = state_name(str(typed).strip().upper()).replace(" ", "-").replace("lled", "led")
        if typed is not None and name not in _STATES:
            raise ValueError(f"no turn ends in {quote(typed)}; {suggestion(name, list(_STATES))}")
        return _STATES.get(name)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text or self.files or self.data):
            raise ValueError("give text, files or data")
        return self


class Conversation(Table):
    name: Words
    turns: Annotated[
        tuple[Annotated[Turn, short_for("text")], ...], Field(min_length=1), ONE_OR_MANY
    ]

    def messages(self) -> list[list[Json]]:
        """The parts of each turn. Reads the files, and raises UsageError if it cannot."""
        messages = []
        for number, turn in enumerate(self.turns):
            try:
                files = [each.as_part() for each in turn.files]
            except ValueError as error:
                key = f"conversation {quote(self.name)}: turns.{number}.files"
                raise UsageError(f"{key}: {error}") from None
            text = [{"text": turn.text}] if turn.text else []
            messages.append([*text, *files, *({"data": each} for each in turn.data)])
        return messages
