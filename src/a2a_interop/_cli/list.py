"""`a2a-interop list`."""

from typing import TYPE_CHECKING

import click

from a2a_interop._errors import UsageError

if TYPE_CHECKING:
    from a2a_interop._report.console import Printer


@click.command()
@click.argument("what", required=False)
@click.argument("stack", required=False)
def command(what: str | None, stack: str | None) -> None:
    """Name the checks, the stacks or the known defects.

    WHAT narrows the list: checks, stacks, clients, servers, middles, or a family such as auth.
    `list defects` names the known defects, and `list defects STACK` those of one stack.
    """
    from a2a_interop._core.registry import FAMILIES
    from a2a_interop._report.console import Printer
    from a2a_interop._text import quote
    from a2a_interop._user_files import suggestion

    choices = ["checks", "stacks", "clients", "servers", "middles", "defects", *FAMILIES]
    wanted = what and what.strip().lower().rstrip("/")
    if wanted is not None and wanted not in choices:
        raise UsageError(f"cannot list {quote(what)}; {suggestion(wanted, choices)}")
    if stack is not None and wanted != "defects":
        raise UsageError(f"only `list defects` takes a stack, such as {quote(stack)}")
    printer = Printer()
    if wanted == "defects":
        _defects(printer, stack)
    if wanted in (None, "checks", *FAMILIES):
        _checks(printer, wanted if wanted in FAMILIES else None)
    for role in ("client", "server", "middle"):
        if wanted in (None, "stacks", f"{role}s"):
            _stacks(printer, role)
    printer.flush()


def _checks(printer: "Printer", family: str | None) -> None:
    from a2a_interop._runner.catalogue import all_checks
    from a2a_interop._text import plural

    checks = [each for each in all_checks().values() if family in (None, each.id.partition("/")[0])]
    width = max((len(check.id) for check in checks), default=0)
    printer.heading(plural(len(checks), "check"))
    # One line each, so that grep finds a whole entry.
    for check in checks:
        printer.verbatim(f"{check.id:{width}}  {check.level:7}  {check.summary}")
    printer.paragraph(("`a2a-interop explain CHECK` says more.", "dim"))


def _defects(printer: "Printer", stack: str | None) -> None:
    from a2a_interop._defects.entries import shipped_defects
    from a2a_interop._defects.lookup import of_stack
    from a2a_interop._defects.write_up import info_of
    from a2a_interop._results import DefectClass
    from a2a_interop._text import plural

    defects = shipped_defects() if stack is None else of_stack(stack)
    width = max((len(each.id) for each in defects), default=0)
    printer.heading(plural(len(defects), "known defect"))
    for defect in sorted(defects, key=lambda each: list(DefectClass).index(each.class_)):
        note = " (unconfirmed)" if info_of(defect).is_unconfirmed else ""
        printer.verbatim(f"{defect.id:{width}}  {defect.class_:7}  {defect.symptom}{note}")
    printer.paragraph(("`a2a-interop explain DEFECT` says more.", "dim"))


def _stacks(printer: "Printer", role: str) -> None:
    from a2a_interop._defects.sources import our_stacks

    variants = [
        variant
        for stack in our_stacks()
        if stack.part == role
        for variant in stack.variants.values()
    ]
    width = max(len(variant.name) for variant in variants)
    when = "with --chains" if role == "middle" else "by default"
    printer.heading(f"{role.title()}s (* runs {when})")
    for variant in variants:
        mark = "*" if variant.stack.manifest.core and not variant.variant_name else " "
        style = "" if variant.variant_name else "bold"
        printer.verbatim(f"{mark} {variant.name:{width}}  {variant.description}", style=style)
