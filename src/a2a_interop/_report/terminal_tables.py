"""The terminal's tables of conformance, gateways and chains."""

from collections.abc import Iterator

from rich.text import Text

from a2a_interop._report import chains, gateways
from a2a_interop._report.chains import MiddleRows
from a2a_interop._report.conformance import Conformance
from a2a_interop._report.console import STYLES, Printer
from a2a_interop._report.overview import Overview
from a2a_interop._results import VIA, split_variant
from a2a_interop._text import one_line

_SERVERS_SHOWN = 20


def print_conformance(printer: Printer, overview: Overview) -> None:
    """Variants are left to the report."""
    shown = {stack.name for stack in overview.servers[:_SERVERS_SHOWN]}
    if rows := [row for row in Conformance(overview).rows if row.server in shown]:
        printer.paragraph(("Conformance: the specification's must rules", "bold"))
        width = max(len(row.server) for row in rows)
        for row in rows:
            label = row.label_of(row.whole)
            mark = f"{label.mark} ", STYLES[label.tone]
            printer.paragraph(mark, f"{row.server:{width}}  ", (row.whole.tally, "dim"), hang=2)
        printer.gap()


def print_gateways(printer: Printer, overview: Overview) -> None:
    if not (table := gateways.gateway_table(overview)):
        return
    names = [*table, *(f"  {row.name}" for rows in table.values() for row in rows)]
    width = max(map(len, names)) + 2
    printer.paragraph(("Gateways: what survives each set-up", "bold"))
    for gateway, rows in table.items():
        heading = f"{one_line(gateway):{width}}", "bold"
        printer.extend([Text.assemble(heading, ("  ".join(gateways.COLUMNS.values()), "dim"))])
        for row in rows:
            line = Text(f"  {one_line(row.name)}".ljust(width))
            for cell, title in zip(row.cells, gateways.COLUMNS.values(), strict=True):
                line.append(cell.label.mark.ljust(len(title) + 2), STYLES[cell.label.tone])
            line.rstrip()
            printer.extend([line])
    printer.verbatim(gateways.LEGEND, style="dim")
    printer.gap()


def print_chains(printer: Printer, overview: Overview) -> None:
    """A middle that only tries a remedy on a few checks is left to the report."""
    if not (everything := chains.chain_table(overview)):
        return
    most = max(each.checks_run for each in everything)
    middles = [each for each in everything if each.checks_run * 2 > most]
    ends = sorted({end for each in middles for end in each.by_end})
    margin = max(map(len, chains.COLUMNS.values())) + 2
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
        lines += [Text(title.ljust(margin)) for title in chains.COLUMNS.values()]
        for each in band:
            column = [Text(headings[each.middle.name], "bold"), *_marks(each, ends)]
            for line, cell in zip(lines, column, strict=True):
                line.append(cell).append(" " * (widths[each.middle.name] - len(cell)))
        for line in lines:
            line.rstrip()
        printer.extend(line for line in lines if line.plain not in chains.COLUMNS.values())
    printer.paragraph((f"One mark for each end: {', '.join(ends)}", "dim"))
    printer.verbatim(chains.LEGEND, style="dim")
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
    for number in range(len(chains.COLUMNS)):
        marks = Text()
        for end in ends:
            cell = rows.by_end[end][number] if end in rows.by_end else None
            marks.append(
                cell.label.mark if cell and cell.results else " ", cell and STYLES[cell.label.tone]
            )
        yield marks
