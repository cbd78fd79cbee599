"""Compares two runs, result by result."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from a2a_interop._gate import ExitCode, decide, fails_gate
from a2a_interop._report.causes import shipped_name
from a2a_interop._results import Result, Results, StackInfo, Verdict


class Kind(StrEnum):
    REGRESSED = "regressed"
    FIXED = "fixed"
    CHANGED = "changed"
    ADDED = "added"
    VANISHED = "vanished"


class VersionChange(NamedTuple):
    role: str
    stack: str
    package: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.package} {self.old} → {self.new}"


@dataclass(frozen=True)
class Change:
    """The results of one check that moved in the same way."""

    check: str
    movement: str
    results: list[Result]
    """From the new run, unless they vanished."""
    versions: list[str]
    """What changed in the stacks that these results are about."""


class Diff:
    def __init__(self, old: Results, new: Results, *, same_agent: bool = False) -> None:
        """`same_agent` is the user's word for it, where the two cards differ in their names."""
        addresses = _two_addresses(old, new)
        self.addresses = None
        """The old and the new name of one agent, as through its gateway and directly."""
        if addresses and (same_agent or _is_one_agent(*addresses)):
            self.addresses = addresses[0].name, addresses[1].name
            old = _renamed(old, *self.addresses)
        self.versions = _version_changes(old, new)
        self.tool_versions = old.run.tool_version, new.run.tool_version
        merged = {name: each.id for each in new.defects for name in each.former_ids}
        before = {
            result.key: result.model_copy(
                update={"known": merged.get(result.known or "", result.known)}
            )
            for result in old.results
        }
        after = {result.key: result for result in new.results}
        self.unchanged = 0
        moved: dict[tuple[Kind, str, str], list[Result]] = defaultdict(list)
        for key, result in (before | after).items():
            was, now = before.get(key), after.get(key)
            if kind := _kind(was, now, strict=new.run.strict):
                movement = " → ".join(_state(each) for each in (was, now) if each)
                moved[kind, key.check, movement].append(result)
            else:
                self.unchanged += 1
        self.changes: dict[Kind, list[Change]] = {kind: [] for kind in Kind}
        for (kind, check, movement), results in moved.items():
            self.changes[kind].append(Change(check, movement, results, self._beside(results)))
        for changes in self.changes.values():
            changes.sort(key=lambda change: change.results[0].verdict is not Verdict.FAIL)
        self.doubts = _doubts(new, has_overlap=not before.keys().isdisjoint(after))
        self.may_be_one_agent = bool(addresses and not self.addresses)

    def _beside(self, results: list[Result]) -> list[str]:
        stacks = {("client", shipped_name(result.client)) for result in results}
        stacks |= {("server", shipped_name(result.server)) for result in results}
        changes = (change for change in self.versions if (change.role, change.stack) in stacks)
        return list(dict.fromkeys(map(str, changes)))

    def count(self, kind: Kind) -> int:
        return sum(len(change.results) for change in self.changes[kind])

    @property
    def code(self) -> ExitCode:
        if self.doubts:
            return ExitCode.INCOMPLETE
        return ExitCode.FAILED if self.changes[Kind.REGRESSED] else ExitCode.SATISFIED


def _two_addresses(old: Results, new: Results) -> tuple[StackInfo, StackInfo] | None:
    """The deployed agent that only the old run has, and the one that only the new run has."""
    was, now = (
        {each.name: each for each in run.stacks if each.url and each.messages_sent is not None}
        for run in (old, new)
    )
    gone, come = [was[name] for name in was.keys() - now], [now[name] for name in now.keys() - was]
    return (gone[0], come[0]) if len(gone) == len(come) == 1 else None


def _is_one_agent(first: StackInfo, second: StackInfo) -> bool:
    """They share an address, or the name in the card."""
    ours, theirs = (
        {
            *(name.casefold() for name in each.versions),
            *(url.rstrip("/") for url in (each.url, each.direct and each.direct.url) if url),
        }
        for each in (first, second)
    )
    return not ours.isdisjoint(theirs)


def _renamed(run: Results, name: str, to: str) -> Results:
    stacks = [e.model_copy(update={"name": to}) if e.name == name else e for e in run.stacks]
    results = [e.model_copy(update={"server": to}) if e.server == name else e for e in run.results]
    return run.model_copy(update={"stacks": stacks, "results": results})


def _kind(was: Result | None, now: Result | None, *, strict: bool) -> Kind | None:
    if was is None or now is None:
        return Kind.ADDED if was is None else Kind.VANISHED
    is_worse = now.verdict not in (Verdict.PASS, Verdict.ERROR) and not now.tolerated
    lost_a_pass = was.verdict is Verdict.PASS and is_worse
    newly_fails = fails_gate(now, strict=strict) and not fails_gate(was, strict=strict)
    # An error taught nothing, so neither end of a regression can be one.
    if lost_a_pass or (newly_fails and was.verdict is not Verdict.ERROR):
        return Kind.REGRESSED
    if (was.verdict, now.verdict) == (Verdict.FAIL, Verdict.PASS):
        return Kind.FIXED
    return None if _state(was) == _state(now) else Kind.CHANGED


def _state(result: Result) -> str:
    return f"{result.verdict} (known: {result.known})" if result.is_excused else result.verdict


def _version_changes(old: Results, new: Results) -> list[VersionChange]:
    """A stack that reported no versions did not start, which is no change of version."""
    before = {(stack.role, stack.name): stack.versions for stack in old.stacks}
    changes = []
    for stack in new.stacks:
        if stack.versions and (earlier := before.get((stack.role, stack.name))):
            for package in earlier | stack.versions:
                was, now = earlier.get(package, "absent"), stack.versions.get(package, "absent")
                if was != now:
                    name = shipped_name(stack.name)
                    changes.append(VersionChange(stack.role, name, package, was, now))
    return list(dict.fromkeys(changes))


def _doubts(new: Results, *, has_overlap: bool) -> list[str]:
    """Why an absence of regressions would prove nothing."""
    decision = decide(new)
    doubts = [] if has_overlap else ["the two runs have no result in common"]
    if decision.code >= ExitCode.INCOMPLETE:
        doubts.append(f"the new run is incomplete: {decision.reasons[0]}")
    return doubts
