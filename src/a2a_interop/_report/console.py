"""Prints text that holds an agent's words to a terminal, a pipe or a CI log."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from a2a_interop._report.labels import Tone
from a2a_interop._text import one_line

STYLES = {
    Tone.GREEN: "green",
    Tone.BLUE: "bright_blue",
    Tone.AMBER: "yellow",
    Tone.RED: "bold red",
    Tone.VIOLET: "bold magenta",
    Tone.GREY: "dim",
}
_READABLE_WIDTH = 100
_SCHEME = re.compile("^https?://")
# CI runners obey a line that starts with `::`, and `##[` or `##vso[` anywhere in a line.
_CI_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#(vso)?\[)", re.MULTILINE)


def defuse(text: str) -> str:
    return _CI_COMMAND.sub(r"\g<0>\\", text)


def fitted(names: Sequence[str], width: int) -> list[str]:
    """Each name in `width` cells. All are cut at one place, chosen so that they still differ."""

    def cut(name: str, head: int) -> str:
        if cell_len(name) <= width:
            return name
        tail = set_cell_size(name[::-1], width - head - 1)[::-1]
        return f"{set_cell_size(name, head)}…{tail}"

    whole = list(map(one_line, names))
    bare = [name if cell_len(name) <= width else _SCHEME.sub("", name) for name in whole]
    heads = sorted(range(max(width, 1)), key=lambda head: abs(head - width // 2))
    return max(([cut(name, head) for name in bare] for head in heads), key=lambda x: len(set(x)))


class Printer:
    """Collects lines. Text is never read as markup, and a wrapped line keeps its indent."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()
        self._lines: list[Text] = []

    def paragraph(self, *parts: str | tuple[str, str], indent: int = 0, hang: int = 0) -> None:
        """Each part is a string, or a string and its style."""
        styled = ((part, "") if isinstance(part, str) else part for part in parts)
        text = Text.assemble(*((one_line(words), style) for words, style in styled))
        width = max(min(self._console.width, _READABLE_WIDTH) - indent - hang, 20)
        for number, line in enumerate(text.wrap(self._console, width)):
            line.rstrip()
            self._lines.append(Text(" " * (indent + (hang if number else 0))).append(line))

    def verbatim(self, text: str, *, indent: int = 0, style: str = "") -> None:
        """A command or a path stays on one line, so that it can be copied."""
        self._lines.append(Text(" " * indent).append(one_line(text), style))

    def code(self, text: str, *, indent: int = 0) -> None:
        for line in text.splitlines():
            self.verbatim(line, indent=indent if line else 0, style="cyan")

    def columns(self, cells: Sequence[tuple[str, str]], *, indent: int = 0) -> None:
        """One row of a table: a label and two values, each a text and its style."""
        room = max(min(self._console.width, _READABLE_WIDTH) - indent, 40)
        widths = room // 4, (room - room // 4) // 2, (room - room // 4) // 2
        wrapped = [
            Text(one_line(text), style).wrap(self._console, width - 2, overflow="fold")
            for (text, style), width in zip(cells, widths, strict=True)
        ]
        for pieces in zip_longest(*wrapped, fillvalue=Text()):
            line = Text(" " * indent)
            for piece, width in zip(pieces, widths, strict=True):
                line.append(piece).append(" " * (width - piece.cell_len))
            line.rstrip()
            self._lines.append(line)

    def heading(self, text: str) -> None:
        self.gap()
        self.paragraph((text, "bold underline"))

    def more(self, count: int) -> None:
        if count > 0:
            self.paragraph((f"… and {count:,} more in the report", "dim"), indent=2)

    def gap(self) -> None:
        self._lines.append(Text())

    def extend(self, lines: Iterable[Text]) -> None:
        self._lines += lines

    @property
    def width(self) -> int:
        return self._console.width

    def flush(self) -> None:
        with self._console.capture() as captured:
            self._console.print(Text("\n").join(self._lines), soft_wrap=True)
        encoding = self._console.encoding
        self._console.file.write(
            defuse(captured.get()).encode(encoding, "replace").decode(encoding)
        )
        self._console.file.flush()
