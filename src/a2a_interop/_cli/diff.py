"""`a2a-interop diff`."""

from pathlib import Path

import click


@click.command("diff")
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "markdown"], case_sensitive=False),
    default="text",
    show_default=True,
    help="Markdown fits a pull request's comment.",
)
@click.option(
    "--same-agent",
    is_flag=True,
    help="The runs checked one agent at two addresses, although its cards differ in their names.",
)
def command(old: Path, new: Path, output_format: str, same_agent: bool) -> None:
    """Show what changed between two runs.

    OLD and NEW are each a results.json or the folder that holds one. The exit code is 1 on a
    regression, and 3 if NEW is incomplete or has no result in common with OLD.
    """
    from a2a_interop._report import diff_output
    from a2a_interop._report.diff import Diff
    from a2a_interop._report.files import read_results

    diff = Diff(read_results(old), read_results(new), same_agent=same_agent)
    if output_format == "markdown":
        click.echo(diff_output.markdown(diff).encode())
    else:
        diff_output.print_text(diff)
    raise SystemExit(diff.code)
