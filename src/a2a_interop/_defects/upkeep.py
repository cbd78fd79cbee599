"""Holds each entry to what a run saw, so that none outlives its defect or its remedy."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from a2a_interop._defects.entries import Defect, RemedyEntry, Stacks
from a2a_interop._defects.sources import our_stacks
from a2a_interop._results import (
    EndedDefect,
    RemedyTrial,
    Result,
    Results,
    Role,
    Verdict,
    split_variant,
)
from a2a_interop._stacks.catalogue import ROLES
from a2a_interop._text import shorten

_MESSAGE_LIMIT = 200


class Upkeep:
    def __init__(self, run: Results, stacks: Stacks, defects: Sequence[Defect]) -> None:
        self._stacks = stacks
        signatures = (each for defect in defects for each in defect.signatures)
        self._intermittent = [each for each in signatures if each.intermittent]
        self._by_key = {result.key: result for result in run.results}
        self._known = [result for result in run.results if result.known]
        self._passes: dict[tuple[str, str], list[Result]] = {}
        for result in run.results:
            if result.verdict is Verdict.PASS:
                self._passes.setdefault((result.client, result.server), []).append(result)

    def stale(self, defect: Defect, check_ids: Collection[str]) -> Iterator[str]:
        """Why the entry must be changed or removed."""
        name = f"the known defect {defect.id}"
        patterns = (pattern for each in defect.signatures for pattern in each.checks)
        for check in dict.fromkeys(pattern.partition(":")[0] for pattern in patterns):
            if check not in check_ids:
                yield f"{name} names {check}, which is no check"
        for result in self._passes_of_witnesses(defect):
            if not self._runs_a_branch(result):
                yield f"{name} no longer fails {_where(result)}"
        for remedy in defect.remedies:
            for fault in dict.fromkeys(self._faults_of(remedy, defect)):
                yield f'the remedy "{remedy.text}" of {name} {fault}'

    def ended(self, defect: Defect) -> EndedDefect | None:
        passing = sum(map(self._runs_a_branch, self._passes_of_witnesses(defect)))
        if not passing:
            return None
        failing = sum(each.known == defect.id and self._runs_a_branch(each) for each in self._known)
        return EndedDefect(id=defect.id, symptom=defect.symptom, passing=passing, failing=failing)

    def _passes_of_witnesses(self, defect: Defect) -> Iterator[Result]:
        for each in defect.signatures:
            if each.witness and not each.intermittent:
                passes = self._passes.get((each.witness.client, each.witness.server), [])
                yield from (result for result in passes if each.covers(result, self._stacks))

    def _runs_a_branch(self, result: Result) -> bool:
        """What a branch mends is still true of the release."""
        stacks = (self._stacks.get((role, getattr(result, role))) for role in ROLES)
        return any(stack and stack.sources for stack in stacks)

    def _faults_of(self, remedy: RemedyEntry, defect: Defect) -> Iterator[str]:
        trials = [
            (failure, trial)
            for failure in self._known
            if failure.known == defect.id and _is_of_our_stacks(failure)
            for trial in failure.remedies
            if trial.text == remedy.text
        ]
        for failure, trial in trials:
            # Past this defect, a case may meet one of the other stack.
            meets_another = trial.known not in (None, defect.id)
            if trial.verdict not in (Verdict.PASS, Verdict.UNSUPPORTED) and not meets_another:
                where = _where(failure.model_copy(update=_cell_of(trial)))
                yield f"does not mend {where}: {shorten(trial.message, _MESSAGE_LIMIT)}"
                break
        changes = {
            (role, getattr(failure, role), getattr(trial, role))
            for failure, trial in trials
            for role in ROLES
            if getattr(failure, role) != getattr(trial, role)
        }
        for role, before, after in sorted(changes):
            for result in self._known:
                is_unlisted = result.known not in (defect.id, *remedy.brings)
                if is_unlisted and self._is_brought(result, role, before, after):
                    yield f"brings {result.known} to {after}, and its entry does not say so"

    def _is_brought(self, failure: Result, role: Role, before: str, after: str) -> bool:
        """A trial from one variant to another also loses what the first had mended."""
        if getattr(failure, role) != after or not _is_of_our_stacks(failure):
            return False
        # One that comes and goes may have missed the other variant by chance.
        if any(each.shows_in(failure, self._stacks) for each in self._intermittent):
            return False
        names = {before, split_variant(after)[0]} - {after}
        others = (self._by_key.get(failure.key._replace(**{role: name})) for name in names)
        return all(other and other.verdict is Verdict.PASS for other in others)


def _is_of_our_stacks(result: Result) -> bool:
    """With a user's own stack or agent, a remedy may fail for reasons that no entry can know."""
    return all((role, split_variant(getattr(result, role))[0]) in _ours() for role in ROLES)


@cache
def _ours() -> set[tuple[Role, str]]:
    return {(stack.role, stack.name) for stack in our_stacks()}


def _cell_of(trial: RemedyTrial) -> dict[str, str]:
    return {"client": trial.client, "server": trial.server}


def _where(result: Result) -> str:
    case = f"{result.check} {result.case}".strip()
    return f"{case} from {result.client} to {result.server}"
