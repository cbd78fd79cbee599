"""`a2a-interop reproduce`."""

from pathlib import Path

import click

from a2a_interop._cli import _options


@click.command()
@_options.runtime
@_options.out()
def command(runtime: str, out: Path) -> None:
    """Repeat a published test of three frameworks.

    xbill9/multicloud-a2a-subagent reported 9 of 9 calls on loopback and 8 of 9 deployed. This runs
    both tables at its August 2026 versions. No cloud is used: what a deployment changed was the
    address in one card. The exit code is 3 if a stack broke, and otherwise 0.
    """
    from a2a_interop._gate import ExitCode
    from a2a_interop._report import write_files
    from a2a_interop._results import Verdict
    from a2a_interop._runner.published import CLIENTS, PINS, TABLES, reproduce
    from a2a_interop._text import one_line

    results = reproduce(runtime, out)
    write_files(results, out)
    cells = {(each.client, each.server): each for each in results.results}
    click.echo(", ".join(f"{package} {version}" for package, version in PINS.items()))
    for title, servers in TABLES.items():
        shown = [cells[client, server] for client in CLIENTS for server in servers]
        passed = sum(result.verdict is Verdict.PASS for result in shown)
        click.echo(f"\n{title}: {passed} of {len(shown)}")
        rows = [[name, *(cells[name, each].verdict for each in servers)] for name in CLIENTS]
        for row in [["client \\ server", *servers], *rows]:
            click.echo("{:22}{:9}{:17}{}".format(*row))
        for result in shown:
            if result.verdict is not Verdict.PASS:
                click.echo(f"{result.client} to {result.server}: {one_line(result.message)}")
    click.echo(f"\nThe evidence is in {out / 'report.html'}")
    is_broken = any(result.verdict is Verdict.ERROR for result in results.results)
    raise SystemExit(int(ExitCode.INCOMPLETE if is_broken else ExitCode.SATISFIED))
