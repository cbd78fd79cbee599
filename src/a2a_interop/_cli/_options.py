"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FILE = click.Path(dir_okay=False, path_type=Path)
SECONDS = click.FloatRange(min=0, min_open=True)


def together(*options: _Decorator) -> _Decorator:
    def add_each(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return add_each


def out(help: str = "Where results.json, report.html, report.md and junit.xml go.") -> _Decorator:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option(
        "--out", type=folder, default="a2a-interop-out", show_default=True, metavar="DIR", help=help
    )


config = click.option(
    "--config", type=FILE, metavar="FILE", help="The configuration.  [default: a2a-interop.toml]"
)
accepted = click.option(
    "--accepted",
    type=FILE,
    metavar="FILE",
    help="Failures that do not fail the run.  [default: a2a-interop-accepted.toml]",
)
strict = click.option("--strict", is_flag=True, help="Let `should` failures fail the run too.")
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
