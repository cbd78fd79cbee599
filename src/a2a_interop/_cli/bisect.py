"""`a2a-interop bisect`."""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import click

from a2a_interop._cli import _options
from a2a_interop._errors import UsageError


@click.command()
@click.argument("package")
@click.option("--good", required=True, metavar="VERSION", help="A release that passes.")
@click.option("--bad", required=True, metavar="VERSION", help="One that fails, older or newer.")
@click.option(
    "--check",
    required=True,
    metavar="ID[:CASE]",
    help='The check to watch, such as "task/not-found:JSONRPC 1.0".',
)
@click.option(
    "--client", default="reference", show_default=True, metavar="NAME", help="The stack that calls."
)
@click.option(
    "--server",
    default="reference",
    show_default=True,
    metavar="NAME",
    help="The stack that answers.",
)
@click.option("--saying", default="", metavar="TEXT", help="Only failures that hold TEXT are bad.")
@_options.pin
@_options.runtime
@_options.config
@_options.out("Each release that is tried leaves its report in a folder here.")
def command(
    package: str,
    good: str,
    bad: str,
    check: str,
    client: str,
    server: str,
    saying: str,
    pins: tuple[str, ...],
    runtime: str,
    config: Path | None,
    out: Path,
) -> None:
    """Find the release that changed a check's verdict.

    PACKAGE is a Python package that the client or the server is built with. The exit code is 3 if
    --good and --bad do not behave as you said, or if untestable releases hide the change.
    """
    from packaging.utils import canonicalize_name
    from packaging.version import InvalidVersion, Version

    from a2a_interop._bisect import Experiment, Status, releases_between, search
    from a2a_interop._report.folder import refuse_foreign_files
    from a2a_interop._runner.catalogue import all_checks
    from a2a_interop._runtimes.sources import build_sources
    from a2a_interop._stacks.pins import parse_pins
    from a2a_interop._text import one_line, plural, shorten
    from a2a_interop._user_files import suggestion

    check_id, _, case = check.lower().partition(":")
    if check_id not in all_checks():
        raise UsageError(f"no check {check_id}; {suggestion(check_id, list(all_checks()))}")
    try:
        ends = {Version(good): Status.GOOD, Version(bad): Status.BAD}
    except InvalidVersion as error:
        raise UsageError(str(error)) from None
    if len(ends) == 1:
        raise UsageError("--good and --bad are the same release")
    for folder in out.glob("*/"):
        with suppress(InvalidVersion):
            if min(ends) <= Version(folder.name) <= max(ends):
                refuse_foreign_files(folder)
    # Each run builds these for itself, but only here does a failure show with its whole log.
    versions, wanted_sources = parse_pins(pins)
    sources = build_sources(wanted_sources, versions, partial(click.echo, err=True))
    if canonicalize_name(package) in sources:
        raise UsageError(f"bisect tries the releases of {package}, so --pin cannot build it too")
    arguments = [f"--runtime={runtime}", *(f"--pin={pin}" for pin in pins)]
    arguments += [f"--config={config}"] if config else []
    experiment = Experiment(package, check_id, case, client, server, saying, arguments, out)

    @cache
    def status(version: Version) -> Status:
        tried = experiment.at(version)
        click.echo(
            f"{package} {version} is {tried.status}: {one_line(shorten(tried.message, 300))}"
        )
        return tried.status

    for version, claimed in ends.items():
        if status(version) is not claimed:
            click.echo(f"\nNothing to search: {package} {version} was to be {claimed}.")
            raise SystemExit(3)
    releases = releases_between(package, min(ends), max(ends))
    click.echo(f"{plural(len(releases) - 2, 'release')} between them")
    older, newer, skipped = search(releases, status)
    change = "broke" if status(newer) is Status.BAD else "fixed"
    culprits = " or ".join(map(str, [*skipped, newer]))
    click.echo(f"\n{package} {culprits} {change} {check}. The last {status(older)} one is {older}.")
    raise SystemExit(3 if skipped else 0)
