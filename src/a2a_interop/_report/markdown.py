"""report.md, short enough for a job summary."""

from collections.abc import Iterator

from a2a_interop._report import chains, gateways
from a2a_interop._report.carriers import CARRIERS, placements, readings
from a2a_interop._report.causes import Cause, FindingKind
from a2a_interop._report.cells import Cell, Pair
from a2a_interop._report.conformance import Conformance, Rules, ServerRow
from a2a_interop._report.markdown_text import block, bullets, escape, table
from a2a_interop._report.next_steps import first_step
from a2a_interop._report.overview import Overview, sdk_label, sent_directly
from a2a_interop._report.remedies import remedies_of
from a2a_interop._report.side_by_side import Row, SideBySide
from a2a_interop._report.variants import variants_of
from a2a_interop._results import StackInfo
from a2a_interop._text import plural

_FINDINGS_SHOWN = 60
_PAIRS_SHOWN = 6
_ROWS_SHOWN = 8
_UNTESTED_SHOWN = 30
_BREAKDOWNS_SHOWN = 10


def render(overview: Overview) -> str:
    sections = (
        _opening,
        _problems,
        _gateways,
        _chains,
        _findings,
        _conformance,
        _variants,
        _carriers,
        _stacks,
    )
    return "\n\n".join(part for section in sections for part in section(overview)) + "\n"


def _opening(overview: Overview) -> Iterator[str]:
    yield f"# {'A2A check: ' if overview.is_check else ''}{escape(overview.title)}"
    yield f"**{escape(overview.call_sentence)} {overview.findings_sentence}**"
    yield f"{escape(overview.gate_sentence)}. {overview.tally}. {overview.tested_sentence}"
    if overview.hops_sentence:
        yield overview.hops_sentence
    yield f"**Next:** {escape(first_step(overview).text)}"
    if overview.is_check:
        rows = [
            [escape(agent.name), _cell(overview.agent_cell(agent)), _sent(agent)]
            for agent in overview.servers
        ]
        yield table([overview.noun.capitalize(), "State and findings", "Messages sent"], rows)
    elif overview.clients and overview.servers:
        rows = [
            [
                f"**{escape(client.name)}**",
                *(
                    _cell(overview.cells.at(client.name, server.name))
                    for server in overview.servers
                ),
            ]
            for client in overview.clients
        ]
        yield table(["Client ↓ Server →", *(escape(s.name) for s in overview.servers)], rows)
        yield "✓ leaves nothing to do. \\~ has findings, none of which fails the run there."
    if overview.ended_sentence:
        yield f"**{escape(overview.ended_sentence)}**"
        ended = overview.results.ended_defects
        yield bullets(("Ended", escape(f"{each}: {each.symptom}")) for each in ended)
    if overview.notices:
        yield bullets(("Note", escape(notice)) for notice in overview.notices)
    if overview.measurements:
        yield bullets((heading, escape(text)) for heading, text in overview.measurements)
    if overview.untested:
        yield bullets(("Not tested", escape(each)) for each in overview.untested[:_UNTESTED_SHOWN])
        yield from _more(len(overview.untested) - _UNTESTED_SHOWN)
    if overview.independence:
        yield escape(overview.independence)


def _sent(agent: StackInfo) -> str:
    count = agent.messages_sent
    return "" if count is None else f"{count:,}{escape(sent_directly(agent))}"


def _cell(cell: Cell) -> str:
    return f"{escape(str(cell.label))} · {cell.tally}" if cell.results else cell.tally


def _problems(overview: Overview) -> Iterator[str]:
    results = overview.results
    if overview.run_problems or overview.breakdowns:
        yield "## Why this run is incomplete"
        if overview.run_problems:
            yield bullets(("Reason", escape(reason)) for reason in overview.run_problems)
        for errors in overview.breakdowns[:_BREAKDOWNS_SHOWN]:
            yield f"**{plural(len(errors), 'check')}:** {escape(errors[0].message)}"
            if errors[0].log:
                yield block(errors[0].log)
        yield from _more(len(overview.breakdowns) - _BREAKDOWNS_SHOWN)
    if results.stale_defects:
        yield "## Stale known defects"
        yield bullets(("Stale", escape(reason)) for reason in results.stale_defects)


def _findings(overview: Overview) -> Iterator[str]:
    if overview.causes:
        yield "## Findings"
    for cause in overview.causes[:_FINDINGS_SHOWN]:
        name = (
            cause.kind is not FindingKind.ACCEPTED and cause.example.known
        ) or cause.example.check
        yield f"### {cause.standing}: {escape(name)}"
        yield bullets(_facts(cause))
        if paths := SideBySide.of(cause.example):
            rows = (_marked(row) for row in paths.gist(_ROWS_SHOWN))
            yield table(["", "Through the gateway", "Directly"], rows)
        for remedy in remedies_of(cause):
            yield f"**Remedy:** {escape(remedy.text)} *{escape(remedy.evidence)}*"
            yield from (block(each.text) for each in remedy.code)
            yield from map(escape, remedy.side_effects)
        if cause.example.rerun:
            yield block(cause.example.rerun)
    yield from _more(len(overview.causes) - _FINDINGS_SHOWN)


def _marked(row: Row) -> list[str]:
    label = f"**≠ {escape(row.label)}**" if row.differs else escape(row.label)
    return [label, escape(row.through), escape(row.direct)]


def _hop(cause: Cause) -> Iterator[tuple[str, str]]:
    if direct := cause.example.direct:
        yield "Hop", " ".join(map(escape, [direct.conclusion, *direct.differences]))
    if cause.hint:
        yield "Hint", escape(cause.hint)


def _facts(cause: Cause) -> Iterator[tuple[str, str]]:
    yield "Seen", escape(cause.title)
    for example in cause.examples[1:]:
        yield "Also", escape(example.message)
    for detail in cause.example.details:
        yield "Also", escape(detail)
    if cause.tolerated:
        yield "Note", escape(cause.tolerated)
    yield "Fault", escape(cause.culprit)
    yield from _hop(cause)
    yield "Level", escape(", ".join([cause.tag, *(f"§{number}" for number in cause.sections)]))
    pairs = [escape(str(Pair(*pair))) for pair in cause.pairs]
    more = f", and {len(pairs) - _PAIRS_SHOWN} more" if len(pairs) > _PAIRS_SHOWN else ""
    yield "Where", ", ".join(pairs[:_PAIRS_SHOWN]) + more
    if cause.versions:
        yield "Versions", escape(cause.versions)
    if cause.example.simulated:
        yield "Simulated", escape(cause.example.simulated)
    if defect := cause.defect:
        if cause.kind is not FindingKind.ACCEPTED:
            yield "Class", escape(f"{cause.looks_like or f'This is {defect.kind}.'} {defect.basis}")
        yield "Cause", escape(defect.cause)
        if defect.upstream:
            yield "Upstream", escape(f"{defect.upstream} ({defect.upstream_state})")
    if cause.advice:
        yield "Fix", escape(cause.advice)


def _conformance(overview: Overview) -> Iterator[str]:
    conformance = Conformance(overview)
    rows = [
        [
            escape(row.server),
            escape(", ".join(row.interfaces)),
            _rules(row, row.whole),
            *(_rules(row, row.by_subject.get(subject)) for subject in conformance.subjects),
        ]
        for row in conformance.rows
    ]
    if rows:
        yield "## Conformance"
        yield "The `must` rules that passed / failed / were not tested."
        yield table(["Server", "Interfaces", "all", *map(escape, conformance.subjects)], rows)


def _gateways(overview: Overview) -> Iterator[str]:
    rows = [
        [
            escape(gateway),
            f"**{escape(row.name)}**<br>{escape(row.description)}",
            *(cell.label.mark for cell in row.cells),
        ]
        for gateway, set_ups in gateways.gateway_table(overview).items()
        for row in set_ups
    ]
    if rows:
        yield "## Gateways"
        yield f"What survives each set-up: {gateways.LEGEND.replace('  ', ', ')}."
        yield table(["Gateway", "Set-up", *gateways.COLUMNS.values()], rows)


def _chains(overview: Overview) -> Iterator[str]:
    rows = [
        [
            escape(each.middle.name),
            escape(end),
            *(
                f"{cell.label.mark} {chains.hop_at_fault(cell)}".strip() if cell.results else ""
                for cell in cells
            ),
        ]
        for each in chains.chain_table(overview)
        for end, cells in each.by_end.items()
    ]
    if rows:
        yield "## Chains"
        yield f"Caller → middle → end. {chains.LEGEND}. A failure names the hop at fault."
        yield table(["Middle", "End", *chains.COLUMNS.values()], rows)


def _rules(row: ServerRow, rules: Rules | None) -> str:
    return (
        f"{row.label_of(rules).mark} {'/'.join(str(len(each)) for each in rules)}" if rules else ""
    )


def _variants(overview: Overview) -> Iterator[str]:
    rows = [
        [
            escape(each.name),
            each.role,
            "<br>".join(escape(": ".join(entry)) for entry in each.descriptions),
            f"{each.label.mark} {each.whole.tally}",
        ]
        for each in variants_of(overview)
    ]
    if rows:
        yield "## Variants"
        yield table(["Variant", "Role", "What it changes", "Results"], rows)


def _carriers(overview: Overview) -> Iterator[str]:
    puts = [
        [escape(f"{row.server} {row.case}"), *("●" if c in row.carriers else "" for c in CARRIERS)]
        for row in placements(overview)
    ]
    reads = [
        [escape(client), *(reading.label.word for reading in row)]
        for client, row in readings(overview).items()
    ]
    if puts or reads:
        yield "## Carrier map"
    if puts:
        yield table(["Where the server puts the answer", *CARRIERS.values()], puts)
    if reads:
        yield table(["What the client reads", *CARRIERS.values()], reads)


def _stacks(overview: Overview) -> Iterator[str]:
    run = overview.run
    yield "## This run"
    if not overview.is_check:
        rows = [
            [
                escape(stack.name),
                stack.role,
                escape(sdk_label(stack)),
                escape(", ".join(map(" ".join, stack.versions.items()))),
                escape(stack.model or ""),
            ]
            for stack in overview.clients + overview.servers
        ]
        yield table(["Stack", "Role", "SDK", "Installed", "Model"], rows)
    if overview.simulated:
        yield bullets(("Simulated", escape(what)) for what in overview.simulated)
    shard = f", shard {run.shard.index} of {run.shard.count}" if run.shard else ""
    yield (
        f"a2a-interop {escape(run.tool_version)}, runtime {run.runtime}{shard}, "
        f"{run.started:%Y-%m-%d %H:%M %Z}, {run.seconds:.1f} s. The evidence is in report.html."
    )


def _more(count: int) -> Iterator[str]:
    if count > 0:
        yield f"… and {count:,} more in report.html."
