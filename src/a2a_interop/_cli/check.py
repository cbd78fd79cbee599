"""`a2a-interop check`."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from a2a_interop._cli import _options, _target_options
from a2a_interop._errors import UsageError
from a2a_interop._paths import platforms_with

if TYPE_CHECKING:
    from a2a_interop._config import Target


@click.command()
@click.argument("wanted", nargs=-1, metavar="[URL|FILE]...")
@_target_options.config
@click.option("--card-only", is_flag=True, help="Judge the card, and call nothing.")
@click.option(
    "--platform",
    type=click.Choice(platforms_with("target"), case_sensitive=False),
    help="Add the checks for the platform that hosts the agent, or that will call it.",
)
@click.option(
    "--fresh-sessions",
    type=click.IntRange(min=1),
    metavar="N",
    help="With --platform agentcore, measure cold starts over N new sessions.",
)
@_target_options.target_options
@_target_options.accepted
@_options.strict
@_options.out
def command(
    wanted: tuple[str, ...],
    config: Path | None,
    accepted: Path | None,
    strict: bool,
    out: Path,
    **flags: Any,
) -> None:
    """Check a deployed agent: does it conform, does it answer, is it closed to strangers?

    URL is the agent's address, its card's address, or the name of a target in the
    configuration. FILE is a card on disk, which is judged without any request. Without
    either, every target in the configuration is checked.
    """
    with _quick_imports():
        from a2a_interop._config import choose_targets
        from a2a_interop._runner.catalogue import all_checks
        from a2a_interop._runner.check import check_and_publish

        chosen = (choose_targets(each, config, takes_files=True) for each in wanted or [None])
        targets = _target_options.with_flags(_distinct(chain(*chosen)), flags)
        all_checks()
    raise SystemExit(check_and_publish(targets, out, strict=strict, accepted=accepted))


def _distinct(targets: Iterable["Target"]) -> list["Target"]:
    """Results are filed under a target's label, which leaves out the query."""
    by_label: dict[str, Target] = {}
    for target in targets:
        if by_label.setdefault(target.label, target).url.rstrip("/") != target.url.rstrip("/"):
            raise UsageError(f"two targets are called {target.label}; check them one at a time")
    return list(by_label.values())


@contextmanager
def _quick_imports() -> Iterator[None]:
    """Imports take most of a local check's time."""
    # httpx loads its own command line, with a syntax highlighter, unless that fails to import.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # Modules last as long as the process, so the collector need never look at them.
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()
