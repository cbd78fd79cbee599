"""The grid of clients and servers, drawn to fit the terminal."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from a2a_interop._report.causes import Classes, FindingKind
from a2a_interop._report.cells import Cell, Cells
from a2a_interop._report.console import STYLES, fitted
from a2a_interop._report.labels import UNTRIED, WITH_FINDINGS
from a2a_interop._results import Result

_CORNER = "client \\ server"
_NAME_LIMIT = 24
_WORDY_WIDTH = len("✓ works 99*")
_TERSE_WIDTH = len("✓99*")
_KINDS = {
    FindingKind.NEW: ("*", "new, or your agent's own"),
    FindingKind.BUG: ("b", "known bugs"),
    FindingKind.DESIGN: ("d", "design choices"),
    FindingKind.PITFALL: ("p", "pitfalls"),
    FindingKind.ACCEPTED: ("a", "accepted"),
    FindingKind.UNCLASSED: ("k", "known"),
}


def grid(
    clients: Sequence[str],
    servers: Sequence[str],
    results: Iterable[Result],
    pending: Collection[tuple[str, str]] = (),
    classes: Classes | None = None,
) -> RenderableType:
    """`pending` holds each (client, server) that still has checks to run."""
    return Grid(clients, servers, Cells(results, classes or {}), pending)


@dataclass(frozen=True)
class Grid:
    clients: Sequence[str]
    servers: Sequence[str]
    cells: Cells
    pending: Collection[tuple[str, str]] = ()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        return self.lines(options.max_width)

    def lines(self, width: int) -> Iterable[Text]:
        """Where the servers' names do not fit, the columns are numbered."""
        margin = max(map(cell_len, [_CORNER, *self._row_names]))
        room = width - margin
        for limit in (width, _NAME_LIMIT):
            headings = fitted(self.servers, limit)
            widths = [
                max(cell_len(name), _WORDY_WIDTH, self._widest([server], wordy=True)) + 2
                for name, server in zip(headings, self.servers, strict=True)
            ]
            if sum(widths) <= room and len(set(headings)) == len(headings):
                yield from self._band(self.servers, headings, margin, widths, wordy=True)
                yield Text(self._legend(wordy=True), "dim")
                return
        numbers = [str(number + 1) for number in range(len(self.servers))]
        terse = max(_TERSE_WIDTH, self._widest(self.servers, wordy=False))
        fit = max(room // (terse + 1), 1)
        for start in range(0, len(self.servers), fit):
            band = self.servers[start : start + fit]
            widths = [min(room // len(band), terse + 3)] * len(band)
            yield from self._band(band, numbers[start : start + fit], margin, widths, wordy=False)
        yield from map(Text, self._key(width))
        yield Text(self._legend(wordy=False), "dim")

    def _widest(self, servers: Sequence[str], *, wordy: bool) -> int:
        cells = (self.cells.at(client, server) for client in self.clients for server in servers)
        return max((self._cell(cell, wordy).cell_len for cell in cells), default=0)

    @property
    def _row_names(self) -> list[str]:
        return fitted(self.clients, _NAME_LIMIT)

    def _key(self, width: int) -> list[str]:
        """No name is broken across lines."""
        lines = ["Servers:"]
        names = fitted(self.servers, width - len(f"  {len(self.servers)}="))
        for number, name in enumerate(names, 1):
            entry = f"  {number}={name}"
            if cell_len(lines[-1] + entry) > width:
                lines.append("")
            lines[-1] += entry
        return lines

    def _band(
        self,
        servers: Sequence[str],
        headings: Sequence[str],
        margin: int,
        widths: list[int],
        *,
        wordy: bool,
    ) -> Iterable[Text]:
        def row(first: Text, rest: Iterable[Text]) -> Text:
            first.truncate(margin, overflow="ellipsis", pad=True)
            line = Text.assemble(first)
            gap = 2 if wordy else 1
            for text, width in zip(rest, widths, strict=True):
                text.truncate(width - gap, overflow="ellipsis", pad=True)
                line.append(" " * gap).append(text)
            line.rstrip()
            return line

        yield row(Text(_CORNER, "dim"), (Text(name, "bold") for name in headings))
        for client, name in zip(self.clients, self._row_names, strict=True):
            cells = (self.cells.at(client, server) for server in servers)
            yield row(Text(name, "bold"), (self._cell(cell, wordy) for cell in cells))

    def _cell(self, cell: Cell, wordy: bool) -> Text:
        is_running = cell.pair in self.pending
        if is_running and cell.call == UNTRIED:
            return Text("…", "dim")
        if not cell.results:
            return Text("")
        text = Text()
        text.append(str(cell.label) if wordy else cell.label.mark, STYLES[cell.label.tone])
        text.append(" " * (wordy and bool(cell.kinds)))
        for kind, count in cell.kinds.items():
            text.append(f"{count}{_KINDS[kind][0]}", "bold" if kind is FindingKind.NEW else "dim")
        return text.append("…" if is_running else "", "dim")

    def _legend(self, *, wordy: bool) -> str:
        crossed = (self.cells.at(client, each) for client in self.clients for each in self.servers)
        cells = [cell for cell in crossed if cell.results]
        marks = dict.fromkeys(
            f"{cell.label}, with findings" if cell.label == WITH_FINDINGS else str(cell.label)
            for cell in cells
            if cell.label == WITH_FINDINGS or not wordy
        )
        shown = {kind for cell in cells for kind in cell.kinds}
        notes = [": ".join(words) for kind, words in _KINDS.items() if kind in shown]
        notes += ["…: running"] if self.pending else []
        return "\n".join(filter(None, ["   ".join(marks), "   ".join(notes)]))
