"""A comparison of two runs, as text and as Markdown for a pull request."""

from collections import defaultdict
from collections.abc import Iterator

from a2a_interop._report.cells import Pair
from a2a_interop._report.console import Printer
from a2a_interop._report.diff import Change, Diff, Kind
from a2a_interop._report.markdown_text import block, bullets, escape, table
from a2a_interop._results import Verdict
from a2a_interop._text import plural, shorten

_PLACES_SHOWN = 4
_MESSAGE_LIMIT = 240
# GitHub refuses a comment of more than 65,536 characters.
_MARKDOWN_LIMIT_A_KIND = 10_000
_STYLES = {Kind.REGRESSED: "bold red", Kind.FIXED: "bold green"}


def print_text(diff: Diff) -> None:
    printer = Printer()
    printer.paragraph((_headline(diff), "bold"))
    printer.paragraph(_counts(diff))
    if note := _addresses(diff):
        printer.paragraph(note)
    if versions := _versions(diff):
        printer.heading("Versions")
        for version, stacks in versions.items():
            printer.paragraph(version, (f"  {stacks}", "dim"), hang=2)
    for kind, changes in diff.changes.items():
        if changes:
            printer.heading(f"{kind.capitalize()} ({diff.count(kind):,})")
        for change in changes:
            printer.paragraph(
                (change.check, _STYLES.get(kind, "bold")), f"  {change.movement}", hang=2
            )
            for line in (_places(change), _message(change), *change.versions):
                if line:
                    printer.paragraph(line, indent=2, hang=2)
            if kind is Kind.REGRESSED and (rerun := change.results[0].rerun):
                printer.verbatim(rerun, indent=2, style="cyan")
    printer.flush()


def markdown(diff: Diff) -> str:
    return "\n\n".join(_markdown_parts(diff))


def _markdown_parts(diff: Diff) -> Iterator[str]:
    yield f"## A2A interoperability: {escape(_headline(diff))}"
    yield _counts(diff)
    if note := _addresses(diff):
        yield escape(note)
    if versions := _versions(diff):
        yield bullets((escape(change), escape(stacks)) for change, stacks in versions.items())
    for kind, changes in diff.changes.items():
        if not changes:
            continue
        title = f"{kind.capitalize()} ({diff.count(kind):,})"
        if kind in _STYLES:
            yield f"### {title}"
            yield from _table(changes)
        else:
            yield f"<details><summary>{title}</summary>"
            yield from _table(changes)
            yield "</details>"
        if kind is Kind.REGRESSED and (rerun := changes[0].results[0].rerun):
            yield f"To run the first again:\n\n{block(rerun)}"


def _table(changes: list[Change]) -> Iterator[str]:
    rows, size = [], 0
    for change in changes:
        cells = (change.check, change.movement, _places(change), _message(change))
        row = [*map(escape, cells), escape(", ".join(change.versions))]
        if (size := size + len(" | ".join(row))) > _MARKDOWN_LIMIT_A_KIND:
            break
        rows.append(row)
    yield table(["Check", "Verdict", "Where", "Seen", "Versions"], rows)
    if more := len(changes) - len(rows):
        yield f"… and {plural(more, 'more row')}; the text format lists them all."


def _headline(diff: Diff) -> str:
    regressed = diff.count(Kind.REGRESSED)
    verdict = plural(regressed, "regression") if regressed else "No regression"
    return f"{verdict}, but {' and '.join(diff.doubts)}" if diff.doubts else verdict


def _counts(diff: Diff) -> str:
    counts = [f"{diff.count(kind):,} {kind}" for kind in Kind]
    return f"{', '.join(counts)}, {diff.unchanged:,} unchanged."


def _addresses(diff: Diff) -> str | None:
    if diff.addresses:
        old, new = diff.addresses
        return (
            f"Compared as one agent: {old} in the old run, and {new} in the new. "
            "If one is a gateway, check --direct tells whose fault each failure is."
        )
    if diff.may_be_one_agent:
        return "Each run has an agent that the other lacks. If they are one, pass --same-agent."
    return None


def _versions(diff: Diff) -> dict[str, str]:
    """Each change of version, and the stacks that it happened in."""
    stacks = defaultdict(list)
    old, new = diff.tool_versions
    if old != new:
        stacks[f"a2a-interop {old} → {new}"].append("the suite itself")
    for change in diff.versions:
        stacks[str(change)].append(f"{change.stack} {change.role}")
    return {change: ", ".join(names) for change, names in stacks.items()}


def _places(change: Change) -> str:
    cases = defaultdict(list)
    for result in change.results:
        cases[Pair(result.client, result.server)].append(result.case)
    places = [
        f"{pair} ({', '.join(names)})" if any(names) else str(pair) for pair, names in cases.items()
    ]
    more = f"; and {len(places) - _PLACES_SHOWN} more" if len(places) > _PLACES_SHOWN else ""
    return "; ".join(places[:_PLACES_SHOWN]) + more


def _message(change: Change) -> str:
    first = change.results[0]
    return "" if first.verdict is Verdict.PASS else shorten(first.message, _MESSAGE_LIMIT)
