"""`a2a-interop run`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from a2a_interop._cli import _options, _target_options
from a2a_interop._errors import UsageError
from a2a_interop._paths import gateway_names, platforms_with

if TYPE_CHECKING:
    from a2a_interop._runner.plan import Plan

_PLAN_KEYS = (
    *("runtime", "client_names", "server_names", "everything", "chains"),
    *("accepted", "platforms", "keyword", "strict"),
)


@click.command()
@_options.runtime
@click.option(
    "--client",
    "client_names",
    multiple=True,
    metavar="NAME",
    help="A client stack, with its variants. Or NAME+VARIANT, or NAME@VERSION. Repeatable.",
)
@click.option("--server", "server_names", multiple=True, metavar="NAME", help="A server, likewise.")
@click.option("--all", "everything", is_flag=True, help="Every stack, not only the core ones.")
@click.option(
    "--chains",
    is_flag=True,
    help="Run caller → middle → end instead. --client names middles, and --server ends.",
)
@click.option(
    "--target",
    "wanted_targets",
    multiple=True,
    metavar="NAME|URL",
    help="A deployed agent as a server, by its URL or its name in the configuration. Repeatable.",
)
@_options.config
@_options.pin
@click.option("--latest", is_flag=True, help="Build the stacks with their newest releases.")
@click.option(
    "--platform",
    "platforms",
    multiple=True,
    metavar="NAME",
    callback=lambda _, __, names: tuple(name.strip().lower() for name in names),
    help=(
        f"Also put this before each server: a model of {', '.join(platforms_with('model'))}; "
        f"or a real {', '.join(gateway_names())}, or a gateway of your own. Repeatable."
    ),
)
@click.option("--shard", metavar="I/N", help="Run the Ith of N parts, split by server.")
@click.option(
    "-k",
    "keyword",
    default="",
    metavar="EXPR",
    help="Only the cases whose ids match, as in pytest: 'call/ and from:google-adk'.",
)
@_options.accepted
@_options.strict
@_options.out()
@_target_options.everything
def command(**options: Any) -> None:
    """Call each SDK's server with each SDK's client.

    Each client and server is called a stack, and `a2a-interop list stacks` names them. The exit
    codes are those of `check`. The options from --prompt on are for --target.
    """
    from a2a_interop._runner.launch import launch

    raise SystemExit(int(launch(plan_of(**options))))


def plan_of(
    out: Path,
    shard: str | None,
    config: Path | None,
    wanted_targets: tuple[str, ...],
    pins: tuple[str, ...],
    latest: bool,
    **flags: Any,
) -> "Plan":
    from a2a_interop._cli import _targets
    from a2a_interop._runner.plan import Plan, parse_shard
    from a2a_interop._runtimes.sources import build_sources
    from a2a_interop._stacks.pins import Pins, parse_pins

    versions, wanted_sources = parse_pins(pins)
    options = {key: flags.pop(key) for key in _PLAN_KEYS}
    targets = _targets.choose_targets(wanted_targets, config)
    # Messages to a deployed agent cost money, so a file that was merely found brings no target.
    if config and not wanted_targets and not options["server_names"]:
        targets = _targets.load_targets(config)
    if targets:
        platform = next(
            (each for each in options["platforms"] if each in platforms_with("target")), None
        )
        targets = _targets.with_flags(targets, flags | {"platform": platform})
    elif words := _targets.as_typed(command, flags):
        raise UsageError(
            f"{words[0]} is for a deployed agent; name one with --target, "
            "or set its key for one of your [[servers]]"
        )
    plan = Plan(
        out=out.absolute(),
        shard=parse_shard(shard),
        config=_targets.config_file(config),
        targets=targets,
        target_flags=_targets.as_typed(command, flags),
        pins=Pins(versions, latest),
        **options,
    )
    if wanted_sources:
        _ = plan.clients, plan.servers  # A misspelt name need not wait for a build.
        sources = build_sources(wanted_sources, versions, partial(click.echo, err=True))
        plan = replace(plan, pins=Pins(versions, latest, sources))
    plan.validate()
    return plan
