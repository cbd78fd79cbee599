"""The summary at the end of a run: causes first, then what to do next."""

from pathlib import Path

from rich.console import Console

from a2a_interop._report.console import STYLES, Printer
from a2a_interop._report.labels import Tone
from a2a_interop._report.next_steps import all_steps
from a2a_interop._report.overview import Overview, sent_directly
from a2a_interop._report.terminal_findings import print_findings
from a2a_interop._report.terminal_grid import Grid
from a2a_interop._report.terminal_tables import print_chains, print_conformance, print_gateways
from a2a_interop._text import plural, shorten

_BREAKDOWNS_SHOWN = 3
_AGENTS_SHOWN = 20
_NOTICES_SHOWN = 3
_UNTESTED_SHOWN = 10
_LOG_LINES = 5
_MESSAGE_LIMIT = 300
_LABEL_WIDTH = len("· no call")
_WORST_FIRST = [Tone.RED, Tone.VIOLET, Tone.AMBER, Tone.BLUE, Tone.GREY, Tone.GREEN]


def print_summary(overview: Overview, out: Path | None, console: Console | None = None) -> None:
    """`out` is where the report files went, if any were written."""
    printer = Printer(console)
    if overview.is_check:
        _agents(printer, overview)
    else:
        _matrix(printer, overview)
        print_gateways(printer, overview)
        print_chains(printer, overview)
    printer.paragraph((overview.call_sentence, "bold"))
    printer.paragraph((overview.findings_sentence, "bold"))
    if overview.hops_sentence:
        printer.paragraph((overview.hops_sentence, "bold"))
    for notice in overview.notices[:_NOTICES_SHOWN]:
        printer.paragraph(("Note: ", "yellow"), shorten(notice, _MESSAGE_LIMIT), hang=2)
    printer.more(len(overview.notices) - _NOTICES_SHOWN)
    for heading, text in overview.measurements[:_AGENTS_SHOWN]:
        printer.paragraph((f"{heading}: ", "cyan"), shorten(text, _MESSAGE_LIMIT), hang=2)
    printer.more(len(overview.measurements) - _AGENTS_SHOWN)
    _breakdowns(printer, overview)
    print_findings(printer, overview)
    _untested(printer, overview)
    _next_steps(printer, overview, out)
    printer.gap()
    printer.paragraph((overview.tested_sentence, "dim"))
    printer.paragraph((f"{overview.tally}, in {overview.run.seconds:.1f} s", "dim"))
    printer.paragraph((overview.gate_sentence, f"bold {STYLES[overview.tone]}"))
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
        print_conformance(printer, overview)


def _agents(printer: Printer, overview: Overview) -> None:
    """Where there are many agents, those in trouble come first."""
    cells = [(agent, overview.agent_cell(agent)) for agent in overview.servers]
    if len(cells) > _AGENTS_SHOWN:
        cells.sort(key=lambda entry: _WORST_FIRST.index(entry[1].label.tone))
    width = max([_LABEL_WIDTH, *(len(str(cell.label)) for _, cell in cells)]) + 2
    for agent, cell in cells[:_AGENTS_SHOWN]:
        facts = [plural(cell.findings, "finding")] if len(cells) > 1 else []
        if agent.messages_sent is not None:
            facts.append(f"{plural(agent.messages_sent, 'message')} sent{sent_directly(agent)}")
        printer.paragraph(
            (str(cell.label).ljust(width), STYLES[cell.label.tone]),
            (agent.name, "bold"),
            (f"  {', '.join(facts)}", "dim"),
            hang=width,
        )
    printer.more(len(cells) - _AGENTS_SHOWN)
    printer.gap()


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
    if steps := list(all_steps(overview, out)):
        printer.heading("Next")
    for step in steps:
        printer.paragraph("- ", step.text, hang=2)
        if step.command:
            printer.verbatim(step.command, indent=4, style="cyan")
