"""From what was typed to targets: which ones, and what the options change about them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from a2a_interop._config import DEFAULT_FILE, CardFile, Config, Target, target_of
from a2a_interop._errors import UsageError
from a2a_interop._text import quote
from a2a_interop._user_files import load_toml, problems_in, suggestion, words_of

_FOR_A_CARD_ON_DISK = {
    "expect_name",
    "expect_version",
    "card_only",
    "platform",
    "timeout",
    "deadline",
}
# Any other key has the option of the same name.
_OPTION_OF_KEY = {
    "direct.credential": "--direct-bearer-env",
    "second_credential": "--second-bearer-env",
    "credential.bearer": "--bearer-env",
    "credential.headers": "--header-env",
    "allow_origins": "--allow-origin",
    "prompts": "--prompt",
}


def config_file(typed: Path | None) -> Path | None:
    return typed or (DEFAULT_FILE if DEFAULT_FILE.is_file() else None)


def load_targets(path: Path) -> list[Target]:
    return [target.relative_to(path.parent) for target in load_toml(path, Config).targets]


def choose_targets(
    wanted: Iterable[str], config: Path | None, *, takes_files: bool = False
) -> list[Target]:
    """Each of `wanted` is a configured target's name, a URL or a file."""
    chosen: dict[str, Target] = {}
    for typed in wanted:
        for target in _targets_called(typed, config if "://" in typed else config_file(config)):
            if isinstance(target, CardFile) and not takes_files:
                raise UsageError(f"{quote(typed)} is a path, and only `check` takes a card on disk")
            # Results are filed under a target's label, which leaves out the query.
            if not _is_same_url(chosen.setdefault(target.label, target).url, target.url):
                raise UsageError(
                    f"two targets are called {target.label}; "
                    "take them one at a time, or name them apart in the configuration"
                )
    return list(chosen.values())


def _targets_called(typed: str, config: Path | None) -> list[Target]:
    targets = load_targets(config) if config else []
    if named := [target for target in targets if target.name == typed]:
        return named
    if _names_a_file(typed):
        return [CardFile.model_construct(name=typed)]
    names = [target.name for target in targets if target.name]
    if names and typed != "localhost" and not re.search(r"[.:/]", typed):
        raise UsageError(f"{config} has no target {quote(typed)}; {suggestion(typed, names)}")
    bare = target_of({"url": typed})
    return [target for target in targets if _is_same_url(target.url, bare.url)] or [bare]


def _is_same_url(one: str, other: str) -> bool:
    return one.rstrip("/") == other.rstrip("/")


def _names_a_file(typed: str) -> bool:
    """Even a missing one, so that a mistyped path is not looked up as a host."""
    if "://" in typed:
        return False
    # Path.is_file would raise for a name that is too long, as a URL may be.
    if os.path.isfile(typed) or re.match(r"[./~]|[A-Za-z]:[/\\]", typed):  # noqa: PTH113
        return True
    host = re.match(r"([^/?]*[.:][^/?]*|localhost)[/?]", typed)
    is_host = host and not os.path.isdir(host[1])  # noqa: PTH112
    return typed.lower().endswith(".json") and not is_host


def is_given(value: object) -> bool:
    return value is not None and value is not False and value != ()


def with_flags(targets: Sequence[Target], flags: Mapping[str, Any]) -> list[Target]:
    """What the command line gave replaces what the configuration said."""
    flags = {name: value for name, value in flags.items() if is_given(value)}
    if any(isinstance(target, CardFile) for target in targets):
        _refuse_flags_for_an_agent(flags)
    keys = {name: value for name, value in flags.items() if name in Target.model_fields}
    if credential := _credential(flags):
        keys["credential"] = credential
    if "second_bearer_env" in flags:
        keys["second_credential"] = {"bearer": {"env": flags["second_bearer_env"]}}
    if len(targets) > 1 and keys.keys() & {"credential", "second_credential"}:
        raise UsageError(
            "a credential on the command line would go to every target; "
            "name one target, or give each its credential in the configuration"
        )
    if flags.keys() & {"direct", "direct_bearer_env"}:
        keys["direct"] = _direct(targets, flags)
    update = validated(keys)
    return [target.model_copy(update=update) for target in targets]


def validated(keys: dict[str, Any]) -> dict[str, Any]:
    """Keys of a target that came from options. A complaint names the option."""
    try:
        target = Target.model_validate({"url": "localhost", **keys})
    except ValidationError as error:
        key, reason = problems_in(error)[0]
        if key == "credential":
            raise UsageError(reason) from None
        options = (option for start, option in _OPTION_OF_KEY.items() if key.startswith(start))
        option = next(options, f"--{key.partition('.')[0].replace('_', '-')}")
        raise UsageError(f"{option}: {reason}") from None
    return {key: getattr(target, key) for key in keys}


def _refuse_flags_for_an_agent(flags: Mapping[str, Any]) -> None:
    """To ignore one, such as --expect-secured, would pass what was never tested."""
    for option in click.get_current_context().command.params:
        if option.name in flags.keys() - _FOR_A_CARD_ON_DISK:
            raise UsageError(f"{option.opts[0]} needs a running agent, and not a card on disk")


def _credential(flags: Mapping[str, Any]) -> dict[str, Any]:
    credential: dict[str, Any] = {}
    if "bearer_env" in flags:
        credential["bearer"] = {"env": flags["bearer_env"]}
    if "token_command" in flags:
        try:
            credential["token_command"] = words_of(flags["token_command"])
        except ValueError as error:
            raise UsageError(f"--token-command: {error}") from None
        if not credential["token_command"]:
            raise UsageError("--token-command is empty, so there is no credential to send")
    for pair in flags.get("header_env", ()):
        name, equals, variable = pair.partition("=")
        if not equals:
            raise UsageError("--header-env: write NAME=VAR, such as X-API-Key=AGENT_KEY")
        credential.setdefault("headers", {})[name.strip()] = {"env": variable.strip()}
    return credential


def _direct(targets: Sequence[Target], flags: Mapping[str, Any]) -> dict[str, Any]:
    """A configured credential is for the configured address, and does not follow --direct."""
    if len(targets) > 1:
        raise UsageError(
            "a direct address belongs to one agent; "
            "name one target, or give each its key direct in the configuration"
        )
    direct = targets[0].direct
    if "direct" in flags:
        typed = validated({"direct": flags["direct"]})["direct"]
        if not (direct and _is_same_url(direct.url, typed.url)):
            direct = typed
    if direct is None:
        raise UsageError("--direct-bearer-env needs --direct URL")
    if "direct_bearer_env" not in flags:
        return direct.given
    return direct.given | {"credential": {"bearer": {"env": flags["direct_bearer_env"]}}}


def as_typed(command: click.Command, flags: Mapping[str, Any]) -> list[str]:
    """A token command is left out, since it may hold a secret."""
    words = []
    for option in command.params:
        value = flags.get(option.name or "")
        for each in value if isinstance(value, tuple) else [value]:
            if is_given(each):
                shown = "COMMAND" if option.name == "token_command" else str(each)
                words += [option.opts[0]] if each is True else [option.opts[0], shown]
    return words
