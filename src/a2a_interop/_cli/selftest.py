"""`a2a-interop selftest`."""

import sys

import click

_PROOFS_A_LINE = 50


def _show_progress(done: int, total: int) -> None:
    """A terminal gets one line that counts up, and a log gets a line now and then."""
    if sys.stderr.isatty():
        click.echo(f"\r{done} of {total} peers tried", err=True, nl=done == total)
    elif done % _PROOFS_A_LINE == 0:
        click.echo(f"{done} of {total} peers tried", err=True)


@click.command()
@click.option(
    "-k",
    "keyword",
    default="",
    metavar="TEXT",
    help="Only the proofs whose name, or a check that they prove, holds this text.",
)
@click.option(
    "--quick", is_flag=True, help="Do not try each agent again under a rate limit or the like."
)
def command(keyword: str, quick: bool) -> None:
    """Show that every check can fail, and can pass.

    The checks run on proofs: agents and clients that are each broken in one way, or that are
    unusual and yet legal.
    """
    from a2a_interop._errors import UsageError
    from a2a_interop._runner.catalogue import all_checks
    from a2a_interop._selftest import all_proofs, under_conditions
    from a2a_interop._selftest.runner import missing_proofs, run_proofs
    from a2a_interop._text import one_line, plural, quote

    proofs = all_proofs()
    if not quick:
        proofs += under_conditions(proofs)
    proofs = [each for each in proofs if keyword in " ".join([each.name, *each.fails])]
    if not proofs:
        raise UsageError(f"no proof matches {quote(keyword)}")
    outcomes = run_proofs(proofs, _show_progress)
    wrong = [outcome for outcome in outcomes if outcome.mismatches]
    for outcome in wrong:
        click.echo(f"FAILED {outcome.proof.name}")
        for mismatch in outcome.mismatches:
            click.echo(f"  {one_line(mismatch)}")
    broken = sum(bool(proof.fails) for proof in proofs)
    click.echo(f"{plural(broken, 'broken peer')} and {plural(len(proofs) - broken, 'legal one')}")
    unproven = {}
    if not keyword:
        checks = all_checks()
        unproven = missing_proofs(outcomes, checks)
        for check, reason in unproven.items():
            click.echo(f"UNPROVEN {check}: {reason}")
        click.echo(f"{len(checks) - len(unproven)} of {len(checks)} checks proven")
    click.echo(f"selftest: {len(proofs) - len(wrong)} passed, {len(wrong)} failed")
    raise SystemExit(1 if wrong or unproven else 0)
