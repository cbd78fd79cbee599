"""`a2a-interop check`."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from a2a_interop._cli import _options, _target_options
from a2a_interop._errors import UsageError
from a2a_interop._paths import platforms_with


@click.command()
@click.argument("wanted", nargs=-1, metavar="[URL|FILE]...")
@_options.config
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
@_target_options.everything
@_options.accepted
@_options.strict
@_options.out()
def command(
    wanted: tuple[str, ...],
    config: Path | None,
    accepted: Path | None,
    strict: bool,
    out: Path,
    **flags: Any,
) -> None:
    """Check a running agent, or a card on disk.

    Does it conform, does it answer, and is it closed to strangers? The exit code is 1 on a new
    failure, 2 on a mistake in the options, and 3 if too little could be tested.

    URL is the agent's address, its card's address, or the name of a target in the
    configuration. FILE is a card on disk, which is judged without any request. Without
    either, every target in the configuration is checked.
    """
    with _quick_imports():
        from a2a_interop._cli import _targets
        from a2a_interop._config import DEFAULT_FILE
        from a2a_interop._runner.catalogue import all_checks
        from a2a_interop._runner.check import check_and_publish

        targets = _targets.choose_targets(wanted, config, takes_files=True)
        if not wanted and (file := _targets.config_file(config)):
            targets = _targets.load_targets(file)
        if not targets:
            raise UsageError(
                f"give an agent's URL, or list [[targets]] in {config or DEFAULT_FILE}"
            )
        targets = _targets.with_flags(targets, flags)
        all_checks()
    if not wanted or any("://" not in each for each in wanted):
        config = _targets.config_file(config)  # A rerun by URL would not read it unasked.
    general = {"config": config, "accepted": accepted, "strict": strict}
    options = _targets.as_typed(command, general | flags)
    raise SystemExit(check_and_publish(targets, out, options, strict=strict, accepted=accepted))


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
