"""`a2a-interop compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from a2a_interop._cli import _options, _target_options
from a2a_interop._errors import UsageError

if TYPE_CHECKING:
    from a2a_interop._compare.contestants import Model
    from a2a_interop._stacks.stack import StackVariant

_LIMITS = ("max_messages", "timeout", "deadline")
_ACCESS = ("bearer_env", "header_env", "token_command", "ca_file", "allow_origins")
_FOR_RESCORING = ("briefs", "rescore", "judge_url", "judge_model", "parallel", "out", "config")


@click.command()
@click.argument("briefs", type=_options.FILE, metavar="BRIEFS.toml")
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="NAME|URL",
    help="A deployed agent, by its URL or its name in the configuration. Repeatable.",
)
@click.option(
    "--server",
    "servers",
    multiple=True,
    metavar="NAME",
    help="An agent to start: one of your [[servers]], or one of our stacks. Repeatable.",
)
@_options.config
@click.option(
    "--judge-url",
    metavar="URL",
    help="An OpenAI-compatible endpoint whose model also judges the drafts. Its key is in "
    "A2A_INTEROP_JUDGE_KEY, or else in OPENAI_API_KEY.",
)
@click.option("--judge-model", metavar="NAME", help="The judge's model.")
@click.option(
    "--model-url",
    metavar="URL",
    help="An OpenAI-compatible endpoint for our stacks, in place of the scripted model. Its key "
    "is in A2A_INTEROP_MODEL_KEY.",
)
@click.option("--model", metavar="NAME", help="The stacks' model.")
@click.option(
    "--rescore",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Score the drafts that are stored in DIR, and call no agent.",
)
@_options.out(
    "Where comparison.json and report.html go. Drafts that it holds are not asked for again."
)
@click.option(
    "--repeat",
    type=click.IntRange(1, 1000),
    default=1,
    metavar="N",
    help="Send each brief N times.",
)
@click.option(
    "--parallel",
    type=click.IntRange(1, 8),
    default=1,
    metavar="N",
    help="Give each agent, and the judge, N requests at a time.",
)
@click.option(
    "--max-messages",
    type=click.IntRange(min=0),
    metavar="N",
    help="Send each agent at most N messages.",
)
@click.option(
    "--timeout", type=_options.SECONDS, metavar="SECONDS", help="For a draft.  [default: 300]"
)
@click.option(
    "--deadline", type=_options.SECONDS, metavar="SECONDS", help="For all of an agent's drafts."
)
@_options.runtime
@_target_options.credential
def command(briefs: Path, rescore: Path | None, out: Path, **flags: Any) -> None:
    """Give several agents the same briefs, and score them.

    With no --target or --server, it takes every agent in the configuration. If there is none, it
    takes our three core stacks.
    """
    from a2a_interop._cli._targets import validated
    from a2a_interop._compare.briefs import Briefs
    from a2a_interop._compare.contestants import Contestants
    from a2a_interop._compare.judge import Judge
    from a2a_interop._compare.run import Run
    from a2a_interop._user_files import load_toml

    judge = _model(flags, "--judge-url", "--judge-model", "A2A_INTEROP_JUDGE_KEY", "OPENAI_API_KEY")
    run = Run(load_toml(briefs, Briefs), Judge(judge) if judge else None, out, flags["parallel"])
    if rescore:
        _refuse_flags_for_agents()
        raise SystemExit(run.rescore(rescore))
    limits = validated({key: flags[key] for key in _LIMITS if flags[key] is not None})
    model = _model(flags, "--model-url", "--model", "A2A_INTEROP_MODEL_KEY")
    contestants = Contestants(_servers(flags), limits, model, flags["runtime"], run.progress.say)
    raise SystemExit(run.ask(contestants, flags["repeat"]))


def _model(flags: dict[str, Any], url_flag: str, name_flag: str, *keys: str) -> "Model | None":
    from a2a_interop._compare.contestants import Model

    url, name = (flags[flag[2:].replace("-", "_")] for flag in (url_flag, name_flag))
    if url is None and name is None:
        return None
    if not (url and name and name.strip()):
        raise UsageError(f"give both {url_flag} and {name_flag}")
    return Model.of(url_flag, url, name, *keys)


def _refuse_flags_for_agents() -> None:
    context = click.get_current_context()
    for option in command.params:
        is_typed = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_typed and option.name not in _FOR_RESCORING:
            raise UsageError(f"--rescore calls no agent, so leave out {option.opts[0]}")


def _servers(flags: dict[str, Any]) -> list["StackVariant"]:
    from a2a_interop._cli import _targets
    from a2a_interop._compare.contestants import choose_servers
    from a2a_interop._config import Config
    from a2a_interop._user_files import load_toml

    file = _targets.config_file(flags["config"])
    own = [each.name for each in load_toml(file, Config).servers] if file else []
    names = [*flags["servers"], *(each for each in flags["targets"] if each in own)]
    wanted = [each for each in flags["targets"] if each not in own]
    targets = _targets.choose_targets(wanted, flags["config"])
    if file and not (names or targets):
        names, targets = own, _targets.load_targets(file)
    access = {key: flags[key] for key in _ACCESS}
    if targets:
        targets = _targets.with_flags(targets, access)
    elif any(map(_targets.is_given, access.values())):
        raise UsageError("a credential is for a deployed agent; name one with --target")
    for target in targets:
        if target.card_only:
            raise UsageError(f"the target {target.label} is card_only, so it cannot be compared")
    return choose_servers(targets, names, file)
