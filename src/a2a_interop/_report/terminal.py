"""The summary at the end of a run: causes first, then what to do next."""

import shlex
from pathlib import Path

from rich.console import Console
from rich.text import Text

from a2a_interop._gate import ExitCode
from a2a_interop._report.causes import Cause
from a2a_interop._report.cells import State
from a2a_interop._report.chains import print_chains
from a2a_interop._report.conformance import Conformance
from a2a_interop._report.console import Printer
from a2a_interop._report.gateways import COLUMNS, LEGEND, gateway_table
from a2a_interop._report.latency import Series
from a2a_interop._report.overview import Overview, sent_directly
from a2a_interop._report.remedies import remedies_of
from a2a_interop._report.terminal_findings import print_findings
from a2a_interop._report.terminal_grid import STATE_STYLES, Grid
from a2a_interop._results import Results, Verdict
from a2a_interop._text import one_line, plural, shorten

_BREAKDOWNS_SHOWN = 3
_AGENTS_SHOWN = 20
_NOTICES_SHOWN = 3
_UNTESTED_SHOWN = 10
_LOG_LINES = 5
_MESSAGE_LIMIT = 300


def print_summary(results: Results, out: Path | None, console: Console | None = None) -> None:
    """`out` is where the report files went, if any were written."""
    overview, printer = Overview(results), Printer(console)
    if overview.is_check:
        _agents(printer, overview)
    else:
        _matrix(printer, overview)
        _gateways(printer, overview)
        print_chains(printer, overview)
    printer.paragraph((overview.call_sentence, "bold"))
    printer.paragraph((overview.findings_sentence, "bold"))
    if overview.hops_sentence:
        printer.paragraph((overview.hops_sentence, "bold"))
    for notice in overview.notices[:_NOTICES_SHOWN]:
        printer.paragraph(("Note: ", "yellow"), shorten(notice, _MESSAGE_LIMIT), hang=2)
    printer.more(len(overview.notices) - _NOTICES_SHOWN)
    _measurements(printer, overview)
    _breakdowns(printer, overview)
    print_findings(printer, overview)
    _untested(printer, overview)
    _next_steps(printer, overview, out)
    printer.gap()
    printer.paragraph((overview.tested_sentence, "dim"))
    printer.paragraph((f"{overview.tally}, in {overview.run.seconds:.1f} s", "dim"))
    style = "bold green" if overview.decision.code is ExitCode.SATISFIED else "bold red"
    printer.paragraph((overview.gate_sentence, style))
    printer.flush()


def _matrix(printer: Printer, overview: Overview) -> None:
    if overview.clients and overview.servers:
        clients = [stack.name for stack in overview.clients]
        servers = [stack.name for stack in overview.servers]
        printer.extend(Grid(clients, servers, overview.cells).lines(printer.width))
        for agent in [each for each in overview.servers if each.messages_sent][:_AGENTS_SHOWN]:
            sent = plural(agent.messages_sent or 0, "message")
            printer.paragraph((f"{sent} sent to {agent.name}{sent_directly(agent)}", "dim"))
        printer.gap()
        _conformance(printer, overview)


def _conformance(printer: Printer, overview: Overview) -> None:
    """Variants are left to the report."""
    shown = {stack.name for stack in overview.servers[:_AGENTS_SHOWN]}
    if rows := [row for row in Conformance(overview).rows if row.server in shown]:
        printer.paragraph(("Conformance: the specification's must rules", "bold"))
        width = max(len(row.server) for row in rows)
        for row in rows:
            mark = f"{row.whole.state.mark} ", STATE_STYLES[row.whole.state]
            printer.paragraph(mark, f"{row.server:{width}}  ", (row.whole.tally, "dim"), hang=2)
        printer.gap()


def _gateways(printer: Printer, overview: Overview) -> None:
    if not (table := gateway_table(overview)):
        return
    names = [*table, *(f"  {row.name}" for rows in table.values() for row in rows)]
    width = max(map(len, names)) + 2
    printer.paragraph(("Gateways: what survives each set-up", "bold"))
    for gateway, rows in table.items():
        heading = f"{one_line(gateway):{width}}", "bold"
        printer.extend([Text.assemble(heading, ("  ".join(COLUMNS.values()), "dim"))])
        for row in rows:
            line = Text(f"  {one_line(row.name)}".ljust(width))
            for cell, title in zip(row.cells, COLUMNS.values(), strict=True):
                line.append(cell.state.mark.ljust(len(title) + 2), STATE_STYLES[cell.state])
            line.rstrip()
            printer.extend([line])
    printer.verbatim(LEGEND, style="dim")
    printer.gap()


def _agents(printer: Printer, overview: Overview) -> None:
    """Where there are many agents, those in trouble come first."""
    cells = [(agent, overview.agent_cell(agent)) for agent in overview.servers]
    if len(cells) > _AGENTS_SHOWN:
        cells.sort(key=lambda entry: (entry[1].call is State.WORKS, -entry[1].findings))
    for agent, cell in cells[:_AGENTS_SHOWN]:
        facts = [plural(cell.findings, "finding")] if len(cells) > 1 else []
        if agent.messages_sent is not None:
            facts.append(f"{plural(agent.messages_sent, 'message')} sent{sent_directly(agent)}")
        printer.paragraph(
            (f"{cell.call.mark} {cell.call:9}", STATE_STYLES[cell.call]),
            (agent.name, "bold"),
            (f"  {', '.join(facts)}", "dim"),
            hang=11,
        )
    printer.more(len(cells) - _AGENTS_SHOWN)
    printer.gap()


def _measurements(printer: Printer, overview: Overview) -> None:
    """Those that the user asked for. The matrix's own are plotted in the report."""
    asked = [
        Series(result, result.latency)
        for result in overview.results.results
        if result.latency and result.check != "call/latency"
    ]
    for series in asked[:_AGENTS_SHOWN]:
        result = series.result
        label = f"{result.server}: " if overview.servers[1:] else ""
        outcome = f"{result.message}; " if result.verdict is Verdict.PASS else ""
        printer.paragraph(("Measured: ", "cyan"), f"{label}{outcome}{series.distribution}", hang=2)
    printer.more(len(asked) - _AGENTS_SHOWN)


def _breakdowns(printer: Printer, overview: Overview) -> None:
    if not overview.breakdowns:
        return
    printer.heading("Errors: nothing was learned here")
    for errors in overview.breakdowns[:_BREAKDOWNS_SHOWN]:
        first = errors[0]
        count = f" ({plural(len(errors), 'check')})"
        message = shorten(first.message, _MESSAGE_LIMIT)
        printer.paragraph(("! ", "bold magenta"), message, (count, "dim"), hang=2)
        for line in (first.log or "").strip().splitlines()[-_LOG_LINES:]:
            printer.paragraph((f"| {shorten(line, _MESSAGE_LIMIT)}", "dim"), indent=2, hang=2)
    printer.more(len(overview.breakdowns) - _BREAKDOWNS_SHOWN)


def _untested(printer: Printer, overview: Overview) -> None:
    if untested := overview.untested:
        printer.heading("Not tested")
    for sentence in untested[:_UNTESTED_SHOWN]:
        printer.paragraph("- ", shorten(sentence, _MESSAGE_LIMIT), hang=2)
    printer.more(len(untested) - _UNTESTED_SHOWN)


def _next_steps(printer: Printer, overview: Overview, out: Path | None) -> None:
    steps: list[tuple[str, str | None]] = []
    if overview.breakdowns and (rerun := overview.breakdowns[0][0].rerun):
        steps.append(("Mend the first error, then run that case again:", rerun))
    if gating := [cause for cause in overview.causes if cause.fails_gate]:
        first = gating[0].example
        known = None if gating[0].is_a_guess else first.known
        explain = f"a2a-interop explain {shlex.quote(known or first.check)}"
        what = (
            "more about the first finding" if known else "what the first finding's check asks for"
        )
        steps.append((f"Read {what}:", explain))
        if first.rerun:
            steps.append(("Mend it, then run that case again:", first.rerun))
    if out and (accept := _accept_command(gating, out)):
        steps.append(("What has no remedy fails the run until you accept it:", accept))
    if overview.results.stale_defects:
        steps.append(("Update or remove each stale known defect.", None))
    if blocker := _main_blocker(overview):
        steps.append((blocker, None))
    if out is not None:
        steps.append(("Open the report for the evidence:", str(out / "report.html")))
    _print_steps(printer, steps)


def _print_steps(printer: Printer, steps: list[tuple[str, str | None]]) -> None:
    if steps:
        printer.heading("Next")
    for advice, command in steps:
        printer.paragraph("- ", advice, hang=2)
        if command:
            printer.verbatim(command, indent=4, style="cyan")


def _accept_command(gating: list[Cause], out: Path) -> str | None:
    stuck = (
        cause
        for cause in gating
        if cause.is_recognised and not cause.is_a_guess and not remedies_of(cause)
    )
    checks = dict.fromkeys(check for cause in stuck for check in cause.check_ids)
    words = [word for check in checks for word in ("--check", check)]
    reason = ["--reason", "Waits for a fix upstream"]
    return shlex.join(["a2a-interop", "accept", str(out), *words, *reason]) if words else None


def _main_blocker(overview: Overview) -> str | None:
    """Any agent blocks a few checks. The user can mend only those that name an option."""
    for reason, count in overview.blockers.most_common():
        is_fatal = overview.is_check and overview.decision.code is ExitCode.INCOMPLETE
        if is_fatal or " --" in reason:
            return f"{plural(count, 'check')} could not run: {shorten(reason, _MESSAGE_LIMIT)}"
    return None
