"""`a2a-interop report`."""

from pathlib import Path

import click

from a2a_interop._cli import _options


@click.command("report")
@click.argument(
    "paths", metavar="RESULTS...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@_options.out()
@click.option(
    "--github-annotations",
    is_flag=True,
    help="Also print a GitHub workflow annotation for each thing that fails the run.",
)
def command(paths: tuple[Path, ...], out: Path, github_annotations: bool) -> None:
    """Write a run's reports again, or merge shards.

    RESULTS is a results.json or the folder that holds one. Several are merged into one run; a
    missing shard, a duplicate, mixed versions or a cut file is refused with exit code 3. Otherwise
    the exit code is that of the run.
    """
    from a2a_interop._report import publish
    from a2a_interop._report.annotations import annotations, annotations_of
    from a2a_interop._report.files import IncompleteResults, refuse_to_replace
    from a2a_interop._report.merge import read_and_merge

    try:
        results = read_and_merge(paths)
    except IncompleteResults as refusal:
        if github_annotations:
            click.echo("\n".join(annotations_of([("Incomplete run", refusal.message)])))
        raise
    if len(paths) > 1:
        refuse_to_replace(paths, out)
    code = publish(results, out)
    for line in annotations(results) if github_annotations else ():
        click.echo(line)
    raise SystemExit(code)
