"""A user's own accepted failures. Each works as a known defect does."""

import glob
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from a2a_interop._defects.entries import Defect, Witness
from a2a_interop._results import ACCEPTED, FailureKind, Result
from a2a_interop._text import visible
from a2a_interop._user_files import Table, Words, load_toml
from a2a_interop._writing import replace_files

DEFAULT_FILE = Path("a2a-interop-accepted.toml")
_BOM = "\ufeff"
# A model's words. They may hold quotes, and end before the next fault does.
_WORDS = r'"(?:(?!; expected ).)*"'
# What differs from run to run: ids, codes, times, ports and durations.
_VOLATILE = (
    r"\d{4}-\d\d-\d\d(?:T[\d:.]+)?|\b\d\d:\d\d:[\d.]+|\b[0-9a-f]{8}[0-9a-f-]*\b|(?<=:)\d{4,5}\b"
    r"|[\d,.]+(?= (?:m?s|more characters)\b)"
)
_ANY_VOLATILE = r"[\w:,.-]+"
# Quoted, and not a model's: what the user expects, a conversation's name, or a media type.
_SETTLED = r'((?:to hold|to match|in turn \d+ of) ".*?"(?=, (?:got|expected) )|"[\w.+-]+/[\w.+-]+")'
# A query, as `way_of_failing` spells it.
_QUERY = re.compile(r"\\\?(?:[\w%=/:,@]|\\[-&.~+]|\.\+)+")


class Changes(NamedTuple):
    added: int
    marked_intermittent: int


class Accepted(Table):
    check: str
    case: str = ""
    client: str
    server: str
    message: re.Pattern[str] = re.compile("")
    """The particular way of failing."""
    intermittent: bool = False
    reason: Words

    @property
    def defect(self) -> Defect:
        # Failures with one reason are one finding in the report.
        digest = hashlib.sha256(self.reason.encode()).hexdigest()[:8]
        return Defect(
            id=f"{ACCEPTED}{digest}",
            clients=[glob.escape(self.client)],
            servers=[glob.escape(self.server)],
            checks=[f"{self.check.lower()}:{glob.escape(self.case)}"],
            message=_with_any_query(self.message),
            witness=Witness(client=self.client, server=self.server),
            intermittent=self.intermittent,
            symptom=f"Accepted: {self.reason}",
            cause="Listed in your file of accepted failures.",
        )


def _with_any_query(message: re.Pattern[str]) -> re.Pattern[str]:
    """An entry may spell out the values of a query, which messages once showed."""
    try:
        return re.compile(_QUERY.sub(r"(?:\g<0>|\\?\\S*)", message.pattern))
    except re.error:
        return message


class _AcceptedFile(Table):
    schema_version: Literal[1] = 1
    accepted: list[Accepted] = Field(default=[])


def load_accepted(path: Path | None) -> list[Defect]:
    """Without a path: the default file, if there is one."""
    if path is None and not DEFAULT_FILE.exists():
        return []
    return [entry.defect for entry in load_toml(path or DEFAULT_FILE, _AcceptedFile).accepted]


def way_of_failing(result: Result) -> str:
    """A pattern that the same failure matches in another run. A model's words may differ."""
    quotes_a_model = result.failure_kind is FailureKind.CONTENT and result.family != "card"
    pieces = []
    for number, piece in enumerate(re.split(_SETTLED, result.plain_message)):
        fixed = re.split(_WORDS, piece) if quotes_a_model and number % 2 == 0 else [piece]
        pieces.append(_WORDS.join(map(_pattern_of, fixed)))
    return f"^{''.join(pieces)}$"


def _pattern_of(text: str) -> str:
    fixed = (re.escape(each).replace(r"\ ", " ") for each in re.split(_VOLATILE, text))
    return _ANY_VOLATILE.join(fixed)


def accept(failures: Sequence[Result], reason: str, file: Path) -> Changes:
    """Keeps the rest of the file as it was saved, with its comments and line ends."""
    import tomlkit

    earlier = load_accepted(file) if file.exists() else []
    saved = file.read_bytes().decode() if file.exists() else "schema_version = 1\n"
    document = tomlkit.parse(saved.removeprefix(_BOM).replace("\r\n", "\n").rstrip("\n") + "\n")
    entries = document.setdefault("accepted", tomlkit.aot())
    added, marked = 0, set[int]()
    for result in failures:
        explaining = [n for n, defect in enumerate(earlier) if defect.explains(result, {})]
        if result.is_intermittent:
            marked.update(n for n in explaining if not earlier[n].intermittent)
        if not explaining and not result.is_excused:
            _append(entries, _entry_for(result, reason))
            added += 1
    for number in marked:
        entries[number]["intermittent"] = True
    if added or marked:
        text = document.as_string().replace("\n", "\r\n" if "\r\n" in saved else "\n")
        replace_files({file: _BOM * saved.startswith(_BOM) + text})
    return Changes(added, len(marked))


def _entry_for(result: Result, reason: str) -> dict[str, Any]:
    return (
        result.model_dump(include={"check", "case", "client", "server"}, exclude_defaults=True)
        | {"message": way_of_failing(result)}
        | ({"intermittent": True} if result.is_intermittent else {})
        | {"reason": visible(reason)}
    )


def _append(entries: Any, entry: dict[str, Any]) -> None:
    """In the style of the file: as `[[accepted]]`, or inside `accepted = [...]`."""
    import tomlkit

    is_inline = isinstance(entries, tomlkit.items.Array)
    table = tomlkit.inline_table() if is_inline else tomlkit.table()
    table.update(entry)
    if is_inline:
        entries.multiline(True)
    else:
        table.trivia.indent = "\n"
    entries.append(table)
