"""`a2a-interop explain`."""

from collections.abc import Collection

import click

from a2a_interop._errors import UsageError


@click.command()
@click.argument("check_id", metavar="CHECK")
def command(check_id: str) -> None:
    """Say what a check asks for, where the specification says so, and how to mend a failure."""
    from a2a_interop._core.registry import LEVELS, SPECIFICATION
    from a2a_interop._report.console import Printer
    from a2a_interop._runner.catalogue import all_checks

    checks = all_checks()
    check = checks[_resolve(check_id, checks)]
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


def _resolve(typed: str, ids: Collection[str]) -> str:
    """Takes an id as a report shows it, with any `:case`, or a name that only one family has."""
    from difflib import get_close_matches

    from a2a_interop._text import quote

    wanted = typed.strip().lower().partition(":")[0].replace("_", "-").rstrip("/")
    found = [each for each in ids if wanted in (each, each.partition("/")[2])]
    if len(found) == 1:
        return found[0]
    if any(each.startswith(f"{wanted}/") for each in ids):
        raise UsageError(
            f"{quote(typed)} is a family; `a2a-interop list {wanted}` names its checks"
        )
    nearest = found or get_close_matches(wanted, ids, n=1)
    hint = f"did you mean {' or '.join(map(quote, nearest))}?" if nearest else ""
    raise UsageError(f"no check {quote(typed)}; {hint or '`a2a-interop list` names them all'}")
