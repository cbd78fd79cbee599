"""The findings in the terminal's summary: what is new, what is known, and what has ended."""

from itertools import groupby

from a2a_interop._report.causes import Cause, FindingKind
from a2a_interop._report.console import STYLES, Printer
from a2a_interop._report.overview import Overview
from a2a_interop._report.remedies import remedies_of, remedy_note
from a2a_interop._report.sentences import listing
from a2a_interop._report.side_by_side import SideBySide
from a2a_interop._results import DefectInfo, Result, Side
from a2a_interop._text import shorten

_NEW_SHOWN = 6
_KNOWN_SHOWN = 3
"""Of each class."""
_ACCEPTED_SHOWN = 5
_CASES_SHOWN = 3
_CODE_LINES_SHOWN, _WITH_ALL_THEIR_CODE = 8, 2
_EFFECTS_TOLD = 3
_DETAILS_SHOWN = 10
_MESSAGE_LIMIT = 300
_LOCATED_SHOWN, _ROWS_SHOWN, _CELL_LIMIT = 30, 4, 100
_HOPS = {
    Side.GATEWAY: "the gateway",
    Side.SERVER: "the agent",
    Side.CLIENT: "the client",
    Side.PAIR: "the client and the agent",
    None: "the gateway or the agent",
}
_HEADINGS = {
    FindingKind.BUG: "Bugs",
    FindingKind.DESIGN: "Design choices",
    FindingKind.PITFALL: "Pitfalls of a set-up",
}


def print_findings(printer: Printer, overview: Overview) -> None:
    _new(printer, overview)
    _known(printer, overview)
    _accepted(printer, overview)
    if overview.ended_sentence:
        printer.heading(overview.ended_sentence)
    for ended in overview.results.ended_defects:
        symptom = f"  {shorten(ended.symptom, _MESSAGE_LIMIT)}"
        printer.paragraph(("✓ ", "green"), (str(ended), "bold"), (symptom, "dim"), hang=2)


def _new(printer: Printer, overview: Overview) -> None:
    new = [cause for cause in overview.causes if not cause.is_known]
    if new:
        are_all_new = not overview.is_check and not any(cause.is_recognised for cause in new)
        printer.heading("New findings" if are_all_new else "Findings")
    for place, cause in enumerate(new[:_NEW_SHOWN]):
        facts = [cause.level.value, *(f"§{section}" for section in cause.sections)]
        if overview.is_check:
            facts += filter(None, ["; ".join(cause.cases[:_CASES_SHOWN])])
        if overview.names_culprits:
            facts.append(f"fault: {cause.culprit}")
        printer.paragraph(
            _mark(cause),
            (", ".join(each.check for each in cause.examples), "bold"),
            (f"  {', '.join(facts)}", "dim"),
            hang=2,
        )
        for example in cause.examples:
            _message(printer, example)
        _hop(printer, cause)
        if cause.tolerated:
            printer.paragraph((cause.tolerated, "dim"), indent=2)
        if cause.example.simulated:
            printer.paragraph((f"Simulated: {cause.example.simulated}", "dim"), indent=2)
        if cause.advice and (cause.is_a_guess or not cause.looks_like):
            printer.paragraph(("Fix: ", "cyan"), cause.advice, indent=2)
        if cause.defect and cause.looks_like:
            _recognised(printer, cause, cause.defect)
            _remedies(printer, cause, cause.defect, in_full=place < _WITH_ALL_THEIR_CODE)
    _rest(printer, new[_NEW_SHOWN:])


def _recognised(printer: Printer, cause: Cause, defect: DefectInfo) -> None:
    printer.paragraph((cause.looks_like or "", "bold"), f" {defect.cause}", indent=2)
    if defect.breaks_calls and not cause.is_a_guess:
        printer.paragraph(("For callers: ", "yellow"), defect.symptom, indent=2)


def _mark(cause: Cause) -> tuple[str, str]:
    return f"{cause.label.mark} ", STYLES[cause.label.tone]


def _rest(printer: Printer, rest: list[Cause]) -> None:
    """With --direct the user has asked whose fault each finding is, so each gets a line."""
    located = [cause for cause in rest if cause.example.direct][:_LOCATED_SHOWN]
    for cause in located:
        printer.paragraph(
            _mark(cause),
            (cause.example.check, "bold"),
            (f"  {cause.level}, fault: {_HOPS[cause.example.side]}", "dim"),
        )
    printer.more(len(rest) - len(located))


def _hop(printer: Printer, cause: Cause) -> None:
    failure = cause.example
    if cause.hint:
        printer.paragraph((cause.hint, "dim"), indent=2)
    if failure.direct:
        conclusion = shorten(failure.direct.conclusion, _MESSAGE_LIMIT)
        found = (f" {shorten(each, _MESSAGE_LIMIT)}" for each in failure.direct.differences)
        printer.paragraph((conclusion, "bold"), *found, indent=2)
    if paths := SideBySide.of(failure):
        headings = "", "through the gateway", "directly"
        printer.columns([(each, "dim underline") for each in headings], indent=4)
        for row in paths.gist(_ROWS_SHOWN):
            mark, style = ("≠ ", "yellow") if row.differs else ("", "dim")
            values = ((shorten(each, _CELL_LIMIT), style) for each in (row.through, row.direct))
            printer.columns([(mark + shorten(row.label, _CELL_LIMIT), style), *values], indent=4)


def _message(printer: Printer, failure: Result) -> None:
    """Faults that follow "and 2 more" are listed, so none before them may be cut off."""
    count = failure.message.removeprefix(failure.plain_message)
    limit = _MESSAGE_LIMIT * (3 if failure.details or failure.fix else 1)
    printer.paragraph(shorten(failure.plain_message, limit) + count, indent=2)
    for detail in failure.details[:_DETAILS_SHOWN]:
        printer.paragraph("- ", shorten(detail, _MESSAGE_LIMIT), indent=2, hang=2)
    printer.more(len(failure.details) - _DETAILS_SHOWN)


def _remedies(printer: Printer, cause: Cause, defect: DefectInfo, *, in_full: bool) -> None:
    if cause.is_a_guess:
        printer.verbatim(f"Its remedies: a2a-interop explain {defect.id}", indent=2)
    for remedy in [] if cause.is_a_guess else remedies_of(cause):
        printer.paragraph(("Remedy: ", "cyan"), remedy.text, indent=2)
        for snippet in remedy.code[:1]:
            is_long = not in_full and snippet.text.count("\n") >= _CODE_LINES_SHOWN
            printer.code(f"a2a-interop explain {defect.id}" if is_long else snippet.text, indent=6)
        effects = remedy.side_effects
        if effects[_EFFECTS_TOLD:]:
            effects = [f"It brings {listing(list(remedy.remedy.brings))}."]
        for effect in effects:
            printer.paragraph((shorten(effect, _MESSAGE_LIMIT), "yellow"), indent=2)
    if cause.advice and not cause.is_a_guess:
        printer.paragraph((cause.advice, "yellow"), indent=2)
    if defect.upstream:
        printer.verbatim(f"Upstream ({defect.upstream_state}): {defect.upstream}", indent=2)


def _known(printer: Printer, overview: Overview) -> None:
    known = [
        cause
        for cause in overview.causes
        if cause.kind not in (FindingKind.NEW, FindingKind.ACCEPTED)
    ]
    if known:
        printer.heading("Known defects (these do not fail the run)")
    agents = {each.name for each in overview.servers if each.messages_sent is not None}
    for kind, members in groupby(known, key=lambda cause: cause.kind):
        # What a user's own callers will meet is told in full, and before the rest.
        causes = list(members)
        met = [each for each in causes if agents & {server for _, server in each.pairs}]
        rest = [each for each in causes if each not in met]
        if kind in _HEADINGS:
            printer.paragraph((f"{_HEADINGS[kind]}: {len(causes)}", "bold"))
        for cause in [*met, *rest[:_KNOWN_SHOWN]]:
            _one_line(printer, cause)
            if cause.defect and cause in met:
                # A caller's remedy is not for the agent's owner to apply.
                _remedies(printer, cause, cause.defect, in_full=False)
        printer.more(len(rest) - _KNOWN_SHOWN)


def _accepted(printer: Printer, overview: Overview) -> None:
    accepted = [cause for cause in overview.causes if cause.kind is FindingKind.ACCEPTED]
    if accepted:
        printer.heading("Accepted failures (these do not fail the run)")
    for cause in accepted[:_ACCEPTED_SHOWN]:
        _one_line(printer, cause)
    printer.more(len(accepted) - _ACCEPTED_SHOWN)


def _one_line(printer: Printer, cause: Cause) -> None:
    notes = [cause.culprit, remedy_note(cause)]
    if cause.kind is FindingKind.ACCEPTED:
        notes = [*cause.check_ids, *notes]
    elif cause.defect:
        notes = [cause.defect.id, "unconfirmed" * cause.defect.is_unconfirmed, *notes]
    note = f" ({'; '.join(filter(None, notes))})"
    printer.paragraph("- ", shorten(cause.title, _MESSAGE_LIMIT), (note, "dim"), hang=2)
