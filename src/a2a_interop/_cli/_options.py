"""Options that several commands share."""

from pathlib import Path

import click

DEFAULT_OUT = Path("a2a-interop-out")

out = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_OUT,
    show_default=True,
    metavar="DIR",
    help="Where results.json, report.html, report.md and junit.xml go.",
)
strict = click.option("--strict", is_flag=True, help="Let `should` failures fail the gate too.")
runtime = click.option(
    "--runtime",
    type=click.Choice(["auto", "docker", "process"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="Where stacks run. auto takes Docker if an engine answers.",
)
pin = click.option(
    "--pin",
    "pins",
    multiple=True,
    metavar="PACKAGE==VERSION|PATH|URL",
    help="Build each stack that uses the package with this version, or from this folder, wheel or "
    "git URL (git+https://HOST/REPO@BRANCH). Repeatable.",
)
