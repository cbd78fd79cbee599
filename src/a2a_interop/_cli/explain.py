"""`a2a-interop explain`."""

import sys
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import click

from a2a_interop._errors import UsageError

if TYPE_CHECKING:
    from a2a_interop._core import Check
    from a2a_interop._defects.entries import Defect

_OTHERS_SHOWN = 5


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="CHECK | DEFECT | TEXT", nargs=-1, required=True)
def command(words: tuple[str, ...]) -> None:
    """Explain a check, a known defect, or the text of an error.

    For a CHECK: what it asks for, where the specification says so, and how to mend a failure.

    For a DEFECT: its cause, its reproduction and its remedies, in Markdown for an upstream issue.

    The TEXT of an error is looked up among the known defects. With - it is read from standard
    input.
    """
    from a2a_interop._defects import lookup
    from a2a_interop._defects.entries import Withdrawn
    from a2a_interop._runner.catalogue import all_checks

    typed = " ".join(words).strip()
    if typed == "-":
        typed = sys.stdin.buffer.read(lookup.LONGEST_TEXT + 1).decode(errors="replace")
    if len(typed.encode(errors="replace")) > lookup.LONGEST_TEXT:
        raise UsageError(f"the text is over {lookup.LONGEST_TEXT:,} bytes; give the error alone")
    checks = all_checks()
    name = typed.lower().partition(":")[0].replace("_", "-").rstrip("/")
    found = [each for each in checks if name in (each, each.partition("/")[2])]
    entry = lookup.by_id(name)
    # An error may begin with a word that is also a check's name, as in "timeout: no reply".
    is_a_sentence = " " in typed and "/" not in name
    if len(found) == 1 and not is_a_sentence:
        _check(checks[found[0]])
    elif isinstance(entry, Withdrawn):
        click.echo(f"{entry.id} was withdrawn. {entry.reason}")
    elif defects := [entry] if entry else lookup.by_error(typed):
        _defects(defects, is_a_guess=entry is None)
    else:
        raise UsageError(_why_not_found(typed, name, found, checks))


def _check(check: "Check[Any]") -> None:
    from a2a_interop._core.registry import LEVELS, SPECIFICATION
    from a2a_interop._report.console import Printer

    printer = Printer()
    printer.paragraph((check.id, "bold"))
    for paragraph in check.explanation.split("\n\n"):
        printer.gap()
        printer.paragraph(" ".join(paragraph.split()))
    printer.gap()
    for label, text in {
        "Fix": check.fix,
        "Level": f"{check.level}: {LEVELS[check.level]}",
        "Section": f"§{check.spec} of {SPECIFICATION}" if check.spec else "none",
        "Judges": check.what_it_judges,
    }.items():
        printer.paragraph((f"{label:9}", "bold"), text, hang=9)
    printer.flush()


def _defects(defects: list["Defect"], *, is_a_guess: bool) -> None:
    from a2a_interop._defects.write_up import for_upstream
    from a2a_interop._report.console import Printer

    first, *others = defects
    printer = Printer()
    if is_a_guess:
        printer.paragraph("This looks like ", (first.id, "bold"), ".")
        for other in others[:_OTHERS_SHOWN]:
            printer.paragraph("It may also be ", (other.id, "bold"), f": {other.symptom}", hang=2)
        printer.gap()
    for line in for_upstream(first).splitlines():
        printer.verbatim(line.expandtabs(4), style="bold" if line.startswith("## ") else "")
    printer.flush()


def _why_not_found(typed: str, name: str, found: list[str], checks: Collection[str]) -> str:
    from difflib import get_close_matches

    from a2a_interop._defects.entries import shipped_defects
    from a2a_interop._text import quote

    if any(each.startswith(f"{name}/") for each in checks):
        return f"{quote(typed)} is a family; `a2a-interop list {name}` names its checks"
    if any(map(str.isspace, name)) or (" " in typed and "/" not in name):
        return f"no known defect has an error like {quote(typed)}; see `a2a-interop list defects`"
    ids = [*checks, *(each.id for each in shipped_defects())]
    nearest = found or get_close_matches(name, ids, n=1)
    hint = f"did you mean {' or '.join(map(quote, nearest))}?" if nearest else ""
    lists = "`a2a-interop list` and `a2a-interop list defects` name them all"
    return f"no check or defect {quote(typed)}; {hint or lists}"
