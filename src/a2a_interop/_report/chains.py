"""The table of chains: each middle with each end, by what comes through."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rich.text import Text

from a2a_interop._report.causes import HOPS
from a2a_interop._report.cells import State, tally
from a2a_interop._report.console import Printer
from a2a_interop._report.markdown_text import escape, table
from a2a_interop._report.overview import Overview
from a2a_interop._report.terminal_grid import STATE_STYLES
from a2a_interop._results import VIA, Result, StackInfo, Verdict, split_variant
from a2a_interop._text import one_line

COLUMNS = {
    "chain/answer": "answer",
    "chain/chunks": "chunks",
    "chain/failure": "failure",
    "chain/question": "question",
    "chain/reply": "reply",
    "chain/cancel": "cancel",
    "chain/parts-to-end": "parts in",
    "chain/parts-from-end": "parts out",
    "chain/context": "context",
    "chain/traceparent": "trace",
    "chain/baggage": "baggage",
    "chain/credential-stays": "credential",
}
LEGEND = "✓ passes  ◐ in some cases  ✗ fails  ! error  · not tested"


class Passage(NamedTuple):
    """One check in one chain."""

    check: str
    results: list[Result]

    @property
    def state(self) -> State:
        verdicts = {each.verdict for each in self.results}
        if Verdict.FAIL in verdicts:
            return State.PARTLY if Verdict.PASS in verdicts else State.BROKEN
        if Verdict.ERROR in verdicts:
            return State.ERROR
        return State.WORKS if Verdict.PASS in verdicts else State.UNTRIED

    @property
    def fault(self) -> str:
        sides = {each.side for each in self.results}
        return ", ".join(hop for side, hop in HOPS.items() if side in sides)

    @property
    def summary(self) -> str:
        counts = tally(Counter(each.verdict for each in self.results))
        return f"{counts}; fault: {self.fault}" if self.fault else counts


class MiddleRows(NamedTuple):
    middle: StackInfo
    by_end: dict[str, list[Passage]]

    @property
    def checks_run(self) -> int:
        return len({each.check for row in self.by_end.values() for each in row if each.results})


def chain_table(overview: Overview) -> list[MiddleRows]:
    found: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in overview.results.results:
        if result.check in COLUMNS:
            found[result.client][result.server].append(result)
    middles = {each.name: each for each in overview.stacks if each.role == "client"}
    return [
        MiddleRows(
            middles[name],
            {
                end: [Passage(each, [r for r in results if r.check == each]) for each in COLUMNS]
                for end, results in sorted(found[name].items())
            },
        )
        for name in sorted(found)
    ]


def chains_in_markdown(overview: Overview) -> Iterator[str]:
    rows = [
        [
            escape(each.middle.name),
            escape(end),
            *(f"{cell.state.mark} {cell.fault}".strip() if cell.results else "" for cell in cells),
        ]
        for each in chain_table(overview)
        for end, cells in each.by_end.items()
    ]
    if rows:
        yield "## Chains"
        yield f"Caller → middle → end. {LEGEND}. A failure names the hop at fault."
        yield table(["Middle", "End", *COLUMNS.values()], rows)


def print_chains(printer: Printer, overview: Overview) -> None:
    """A middle that only tries a remedy on a few checks is left to the report."""
    if not (everything := chain_table(overview)):
        return
    most = max(each.checks_run for each in everything)
    middles = [each for each in everything if each.checks_run * 2 > most]
    ends = sorted({end for each in middles for end in each.by_end})
    margin = max(map(len, COLUMNS.values())) + 2
    headings = _headings([each.middle.name for each in middles])
    widths = {name: max(len(ends), len(heading)) + 2 for name, heading in headings.items()}
    bands: list[list[MiddleRows]] = [[]]
    for each in middles:
        used = sum(widths[other.middle.name] for other in (*bands[-1], each))
        if bands[-1] and margin + used - 2 > printer.width:
            bands.append([])
        bands[-1].append(each)
    printer.paragraph(("Chains: what comes through each middle", "bold"))
    for band in bands:
        lines = [Text(" " * margin)]
        lines += [Text(title.ljust(margin)) for title in COLUMNS.values()]
        for each in band:
            column = [Text(headings[each.middle.name], "bold"), *_marks(each, ends)]
            for line, cell in zip(lines, column, strict=True):
                line.append(cell).append(" " * (widths[each.middle.name] - len(cell)))
        for line in lines:
            line.rstrip()
        printer.extend(line for line in lines if line.plain not in COLUMNS.values())
    printer.paragraph((f"One mark for each end: {', '.join(ends)}", "dim"))
    printer.verbatim(LEGEND, style="dim")
    printer.gap()


def _headings(names: list[str]) -> dict[str, str]:
    """A variant that stands beside its stack does not repeat the stack's name."""
    headings = {}
    for name in names:
        stack, variant = split_variant(name)
        is_beside = variant and stack in names
        headings[name] = one_line(f"+{variant}" if is_beside else name.removeprefix(VIA))
    return headings


def _marks(rows: MiddleRows, ends: list[str]) -> Iterator[Text]:
    for number in range(len(COLUMNS)):
        marks = Text()
        for end in ends:
            cell = rows.by_end[end][number] if end in rows.by_end else None
            marks.append(
                cell.state.mark if cell and cell.results else " ", cell and STATE_STYLES[cell.state]
            )
        yield marks
