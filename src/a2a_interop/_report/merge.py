"""Joins the results of shards into one run, or says why they are not one run."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from a2a_interop._errors import UsageError
from a2a_interop._report.files import RESULTS_FILE, IncompleteResults, read_results
from a2a_interop._results import EndedDefect, ResultKey, Results, RunInfo, StackInfo
from a2a_interop._text import one_line

Part = tuple[Path, Results]

_GAPS_SHOWN = 10
_SHARED: dict[str, Callable[[RunInfo], object]] = {
    "a2a-interop version": lambda run: run.tool_version,
    "command": lambda run: run.command,
    "runtime": lambda run: run.runtime,
    "--strict": lambda run: run.strict,
    "number of shards": lambda run: run.shard.count if run.shard else "none",
    "selection": lambda run: run.shard and (" ".join(run.selection) or "the default"),
}


def read_and_merge(paths: Sequence[Path]) -> Results:
    absent = [path for path in paths if len(paths) > 1 and _holds_nothing(path)]
    parts = [(path, read_results(path)) for path in paths if path not in absent]
    if absent:
        _refuse_absent(absent, parts)
    for find in (_mixed_settings, _mixed_versions, _shard_faults, _duplicates):
        if problem := next(find(parts), None):
            raise IncompleteResults(one_line(problem))
    runs = [results for _, results in parts]
    return _merged(sorted(runs, key=lambda each: each.run.shard.index if each.run.shard else 0))


def _holds_nothing(path: Path) -> bool:
    try:
        return not (path / RESULTS_FILE if path.is_dir() else path).exists()
    except OSError:
        return False  # Reading it will say why it cannot be read.


def _refuse_absent(absent: list[Path], parts: list[Part]) -> NoReturn:
    """A shard that wrote nothing leaves the run incomplete. Any other such path is mistyped."""
    nothing = f"no {RESULTS_FILE} at {', '.join(map(str, absent))}"
    if gaps := _gaps(parts) if parts else "every shard is missing":
        raise IncompleteResults(one_line(f"{gaps}: {nothing}"))
    raise UsageError(one_line(nothing))


def _mixed_settings(parts: list[Part]) -> Iterator[str]:
    first_path, first = parts[0]
    for name, read in _SHARED.items():
        for path, results in parts[1:]:
            if read(results.run) != read(first.run):
                yield (
                    f"mixed runs: {name} is {read(first.run)} in {first_path} "
                    f"and {read(results.run)} in {path}"
                )


def _mixed_versions(parts: list[Part]) -> Iterator[str]:
    seen: dict[tuple[str, str, str], tuple[str, Path]] = {}
    for path, results in parts:
        for stack in results.stacks:
            for package, version in stack.versions.items():
                other, source = seen.setdefault((stack.role, stack.name, package), (version, path))
                if other != version:
                    yield (
                        f"mixed versions: the {stack.role} {stack.name} has {package} "
                        f"{other} in {source} and {version} in {path}"
                    )


def _shard_faults(parts: list[Part]) -> Iterator[str]:
    seen: dict[int, Path] = {}
    for path, results in parts:
        if (shard := results.run.shard) is None:
            continue
        count = shard.count
        if not 1 <= shard.index <= count:
            yield f"{path} claims to be shard {shard.index} of {count}"
        if shard.index in seen:
            yield f"duplicate shard {shard.index}/{count}: {seen[shard.index]} and {path}"
        seen[shard.index] = path
    if gaps := _gaps(parts):
        yield f"{gaps}; name the results of every shard"


def _gaps(parts: list[Part]) -> str:
    """Empty if no shard is missing."""
    shards = [results.run.shard for _, results in parts if results.run.shard]
    count, seen = shards[0].count if shards else 0, {shard.index for shard in shards}
    indexes = range(1, min(count, len(seen) + _GAPS_SHOWN) + 1)
    gaps = [f"{index}/{count}" for index in indexes if index not in seen]
    unnamed = count - len(seen) - len(gaps)
    more = f" and {unnamed} more" if unnamed > 0 else ""
    return f"missing shard {', '.join(gaps)}{more}" if gaps else ""


def _duplicates(parts: list[Part]) -> Iterator[str]:
    seen: dict[ResultKey, Path] = {}
    for path, results in parts:
        keys = dict.fromkeys((result.key for result in results.results), path)
        for key in keys:
            if key in seen:
                yield (
                    f"duplicate results: {key.check} for {key.client} → {key.server} is in "
                    f"{seen[key]} and {path}; to compare two runs, use `a2a-interop diff`"
                )
        seen |= keys


def _merged(parts: list[Results]) -> Results:
    runs = [part.run for part in parts]
    run = runs[0].model_copy(
        update={
            "id": "+".join(dict.fromkeys(run.id for run in runs)),
            "started": min((run.started for run in runs), key=lambda when: when.timestamp()),
            "seconds": max(run.seconds for run in runs),
            "interrupted": any(run.interrupted for run in runs),
            "selection": [
                word
                for words in dict.fromkeys(tuple(run.selection) for run in runs)
                for word in words
            ],
            "shard": None,
        }
    )
    return Results(
        schema_version=parts[0].schema_version,
        run=run,
        stacks=_stacks([stack for part in parts for stack in part.stacks]),
        checks=list({check.id: check for part in parts for check in part.checks}.values()),
        defects=list({defect.id: defect for part in parts for defect in part.defects}.values()),
        stale_defects=list(dict.fromkeys(why for part in parts for why in part.stale_defects)),
        ended_defects=_ended(parts),
        incomplete=list(dict.fromkeys(why for part in parts for why in part.incomplete)),
        results=[result for part in parts for result in part.results],
    )


def _ended(parts: list[Results]) -> list[EndedDefect]:
    """A defect may have ended in one shard, and still fail in another."""
    ended = [each for part in parts for each in part.ended_defects]
    branches = {(each.role, each.name) for part in parts for each in part.stacks if each.sources}
    failing = Counter(
        result.known
        for part in parts
        for result in part.results
        if branches & {("client", result.client), ("server", result.server)}
    )
    return [
        EndedDefect(
            id=name,
            symptom=symptom,
            passing=sum(each.passing for each in ended if each.id == name),
            failing=failing[name],
        )
        for name, symptom in {each.id: each.symptom for each in ended}.items()
    ]


def _stacks(stacks: list[StackInfo]) -> list[StackInfo]:
    """A stack that failed to start in one shard has no facts there, so each shard adds its own."""
    merged: dict[tuple[str, str], StackInfo] = {}
    for stack in stacks:
        earlier = merged.setdefault((stack.role, stack.name), stack)
        if earlier is not stack:
            earlier.versions |= stack.versions
            earlier.coverage = earlier.coverage or stack.coverage
            if stack.gateway and stack.gateway.version:
                earlier.gateway = stack.gateway
            earlier.model = earlier.model or stack.model
            earlier.tool_calls = _sum(earlier.tool_calls, stack.tool_calls)
            earlier.messages_sent = _sum(earlier.messages_sent, stack.messages_sent)
    return list(merged.values())


def _sum(first: int | None, second: int | None) -> int | None:
    return first if second is None else (first or 0) + second
