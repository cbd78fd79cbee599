"""`a2a-interop accept`."""

from pathlib import Path

import click

from a2a_interop._cli import _options
from a2a_interop._errors import UsageError


@click.command()
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--reason", required=True, metavar="TEXT", help="Why these failures are accepted.")
@click.option(
    "--check", "checks", multiple=True, metavar="ID", help="Only this check's failures. Repeatable."
)
@click.option(
    "--accepted",
    "file",
    type=_options.FILE,
    metavar="FILE",
    help="The file to add to.  [default: a2a-interop-accepted.toml]",
)
def command(results: Path, reason: str, checks: tuple[str, ...], file: Path | None) -> None:
    """Accept a run's failures, so that only new ones fail.

    RESULTS is a results.json or the folder that holds one. Entries already in the file stay.
    """
    from a2a_interop._accepted import DEFAULT_FILE, accept
    from a2a_interop._gate import fails_gate
    from a2a_interop._report.files import read_results
    from a2a_interop._text import plural

    if not reason.strip():
        raise UsageError("--reason is empty; say why these failures are accepted")
    file, run = file or DEFAULT_FILE, read_results(results)
    wanted = {check.lower() for check in checks}
    if unknown := wanted - {result.check for result in run.results}:
        raise UsageError(f"{results} has no result of the check {min(unknown)}")
    failures = [
        result
        for result in run.results
        if (fails_gate(result, strict=run.run.strict) or result.is_intermittent)
        and (not wanted or result.check in wanted)
    ]
    try:
        changes = accept(failures, reason, file)
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror}; it is unchanged") from None
    click.echo(f"{plural(changes.added, 'failure')} added to {file}")
    if changes.marked_intermittent:
        click.echo(f"{plural(changes.marked_intermittent, 'failure')} now marked as intermittent")
