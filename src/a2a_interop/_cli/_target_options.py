"""The options that say what to do with a deployed agent, which `check` and `run` share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from a2a_interop._cli._access_options import access_options, access_settings
from a2a_interop._errors import UsageError

if TYPE_CHECKING:
    from a2a_interop._config import Target

_Command = TypeVar("_Command", bound=Callable[..., Any])
_SECONDS = click.FloatRange(min=0, min_open=True)
_FILE = click.Path(dir_okay=False, path_type=Path)

config = click.option(
    "--config", type=_FILE, metavar="FILE", help="The configuration.  [default: a2a-interop.toml]"
)
accepted = click.option(
    "--accepted",
    type=_FILE,
    metavar="FILE",
    help="Failures that do not fail the run.  [default: a2a-interop-accepted.toml]",
)
_OPTIONS = (
    click.option(
        "--prompt",
        "prompts",
        metavar="TEXT",
        multiple=True,
        help="Send TEXT, not the default prompt.",
    ),
    click.option(
        "--thorough",
        is_flag=True,
        help="Also test memory, dropped streams, webhooks, files and more. It takes more messages.",
    ),
    click.option(
        "--examples",
        is_flag=True,
        help="Also send the examples of the card's skills. They may have side effects.",
    ),
    click.option(
        "--direct",
        metavar="URL",
        help="The agent's own address, past a gateway. Check both, to tell whose fault a failure "
        "is. It doubles the messages.",
    ),
    click.option(
        "--direct-bearer-env",
        metavar="VAR",
        help="Send the bearer token held in VAR to the direct address, and only there.",
    ),
    click.option(
        "--webhook-url",
        metavar="URL",
        help="With --thorough, the address at which a remote agent reaches our webhook.",
    ),
    click.option(
        "--webhook-listen",
        metavar="[HOST:]PORT",
        help="Where that address leads to.  [default: its port, on 127.0.0.1]",
    ),
    click.option("--expect-name", metavar="NAME", help="Fail unless the card has this name."),
    click.option(
        "--expect-version", metavar="VERSION", help="Fail unless the card has this version."
    ),
    click.option(
        "--repeat",
        type=click.IntRange(min=1),
        metavar="N",
        help="Measure availability and latency over N calls.",
    ),
    click.option(
        "--min-availability",
        type=click.FloatRange(0, 1),
        metavar="SHARE",
        help="Fail if a smaller share of requests, such as 0.99, gets through.",
    ),
    click.option(
        "--max-messages",
        type=click.IntRange(min=0),
        metavar="N",
        help="Send each target at most N messages.",
    ),
    click.option(
        "--timeout", type=_SECONDS, metavar="SECONDS", help="For one exchange.  [default: 60]"
    ),
    click.option(
        "--deadline",
        type=_SECONDS,
        metavar="SECONDS",
        help="For one target.  [default: 300, or 900 with --thorough]",
    ),
)
_TARGET_KEYS = (
    *("prompts", "expect_name", "expect_version", "card_only", "platform", "fresh_sessions"),
    *("repeat", "min_availability", "max_messages", "timeout", "deadline"),
    *("thorough", "examples", "webhook_url", "webhook_listen"),
)
_FOR_A_CARD_ON_DISK = (
    "expect_name",
    "expect_version",
    "card_only",
    "platform",
    "timeout",
    "deadline",
)


def target_options(command: _Command) -> _Command:
    """Adds the options. The command takes them as `**flags`, for `with_flags`."""
    command = access_options(command)
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def is_given(value: object) -> bool:
    return value is not None and value is not False and value != ()


def _refuse_flags_for_an_agent(flags: Mapping[str, Any]) -> None:
    """To ignore one, such as --expect-secured, would pass what was never tested."""
    for option in click.get_current_context().command.params:
        if option.name not in _FOR_A_CARD_ON_DISK and is_given(flags.get(option.name or "")):
            raise UsageError(f"{option.opts[0]} needs a running agent, and not a card on disk")


def _direct(targets: Sequence["Target"], flags: Mapping[str, Any]) -> dict[str, Any]:
    """A configured credential is for the configured address, and does not follow --direct."""
    from a2a_interop._config import target_of

    url, variable = flags.get("direct"), flags.get("direct_bearer_env")
    if url is None and variable is None:
        return {}
    if len(targets) > 1:
        raise UsageError(
            "a direct address belongs to one agent; "
            "name one target, or give each its key direct in the configuration"
        )
    direct = targets[0].direct
    typed = None if url is None else target_of({"url": targets[0].url, "direct": url}).direct
    if typed and not (direct and direct.url.rstrip("/") == typed.url.rstrip("/")):
        direct = typed
    if direct is None:
        raise UsageError("--direct-bearer-env needs --direct URL")
    keys = {key: getattr(direct, key) for key in direct.model_fields_set}
    return keys if variable is None else keys | {"credential": {"bearer": {"env": variable}}}


def with_flags(targets: Sequence["Target"], flags: Mapping[str, Any]) -> list["Target"]:
    """What the command line gave replaces what the configuration said."""
    from a2a_interop._config import CardFile, target_of

    if any(isinstance(target, CardFile) for target in targets):
        _refuse_flags_for_an_agent(flags)
    given = {key: flags[key] for key in _TARGET_KEYS if is_given(flags.get(key))}
    access = access_settings(flags)
    if len(targets) > 1 and (access.credential or access.second_credential):
        raise UsageError(
            "a credential on the command line would go to every target; "
            "name one target, or give each its credential in the configuration"
        )
    if direct := _direct(targets, flags):
        given["direct"] = direct
    overrides = target_of({"url": targets[0].url} | given)
    update = {key: getattr(overrides, key) for key in given}
    return [target.model_copy(update=update).overridden_by(access) for target in targets]
