"""Sums up one client and server: whether the call works, and what else was found."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from a2a_interop._report.causes import Classes, FindingKind, cause_id, kind_of
from a2a_interop._results import Level, Result, Verdict
from a2a_interop._text import plural

_CALLS = (
    "call/answer",
    "chain/answer",
    "call/default-timeout",
    "call/responds",
    "task/conversation",
)
_CALL_CASES = ("blocking", "streaming")
# When one of these fails on a deployed agent, its caller gets no answer either.
_STOP_A_CALL = {
    *("call/admitted", "call/succeeds", "card/interface-serves", "card/tenant"),
    *("carrier/not-an-error", "carrier/not-empty", "task/finishes"),
}
_VERDICT_WORDS = {
    Verdict.PASS: "passed",
    Verdict.FAIL: "failed",
    Verdict.UNSUPPORTED: "unsupported",
    Verdict.BLOCKED: "blocked",
    Verdict.ERROR: "in error",
}


class Pair(NamedTuple):
    client: str
    server: str

    def __str__(self) -> str:
        return f"{self.client} → {self.server}"


class State(StrEnum):
    """How a call, or a group of checks, went. Each value is the word that a cell shows."""

    WORKS = "works"
    PARTLY = "partly"
    BROKEN = "broken"
    ERROR = "error"
    UNTRIED = "no call"

    @property
    def mark(self) -> str:
        return dict(zip(State, "✓◐✗!·", strict=True))[self]


def tally(verdicts: Counter[Verdict]) -> str:
    counted = (verdict for verdict in _VERDICT_WORDS if verdicts[verdict])
    return ", ".join(f"{verdicts[verdict]:,} {_VERDICT_WORDS[verdict]}" for verdict in counted)


class CheckGroup(NamedTuple):
    """A group of checks in one cell."""

    name: str
    results: list[Result]
    classes: Classes

    @property
    def tally(self) -> str:
        return tally(Counter(result.verdict for result in self.results))

    @property
    def state(self) -> State:
        verdicts = {result.verdict for result in self.results}
        if failures := [result for result in self.results if result.verdict is Verdict.FAIL]:
            are_mild = all(
                each.level is Level.SHOULD or kind_of(each, self.classes) is FindingKind.PITFALL
                for each in failures
            )
            return State.PARTLY if are_mild else State.BROKEN
        if Verdict.ERROR in verdicts:
            return State.ERROR
        return State.WORKS if Verdict.PASS in verdicts else State.UNTRIED


@dataclass(frozen=True)
class Cell:
    pair: Pair
    results: list[Result]
    classes: Classes

    @cached_property
    def calls(self) -> dict[str, Verdict]:
        """An orchestrator that loses an answer, or hides a dead agent, works only in part."""
        is_lost = any(each.family == "downstream" and not each.tolerated for each in self.failures)
        return self._plain_calls | ({"delegation": Verdict.FAIL} if is_lost else {})

    @property
    def _plain_calls(self) -> dict[str, Verdict]:
        """How each plain call went: blocking and streaming, or each interface of an agent.

        Where only the user's conversations were selected, they stand for the call. So does the
        answer through a chain.
        """
        calls = {
            result.case: result.verdict
            for result in self.results
            if result.check == "call/answer" and result.case in _CALL_CASES
        }
        if calls:
            # The reference's slow case has another name: only a user's own slow agent counts here.
            timed_out = (each for each in self.failures if each.check == "call/default-timeout")
            is_slow = any(each.case in _CALL_CASES for each in timed_out)
            return calls | ({"the default timeout": Verdict.FAIL} if is_slow else {})
        if calls := self._verdicts_of("chain/answer"):
            return calls
        calls = self._verdicts_of("call/responds") or self._verdicts_of("task/conversation")
        stopped = (result.case for result in self.failures if result.check in _STOP_A_CALL)
        return calls | dict.fromkeys(stopped if calls else (), Verdict.FAIL)

    def _verdicts_of(self, check: str) -> dict[str, Verdict]:
        return {result.case: result.verdict for result in self.results if result.check == check}

    @cached_property
    def call(self) -> State:
        verdicts = set(self.calls.values())
        if Verdict.FAIL in verdicts:
            stops = (each for each in self.failures if each.check in (*_STOP_A_CALL, *_CALLS))
            works_at_times = Verdict.PASS in verdicts or all(each.is_intermittent for each in stops)
            return State.PARTLY if works_at_times else State.BROKEN
        if Verdict.ERROR in verdicts or (self.errors and Verdict.PASS not in verdicts):
            return State.ERROR
        return State.WORKS if Verdict.PASS in verdicts else State.UNTRIED

    @property
    def has_no_common_version(self) -> bool:
        return any(
            result.check == "version/none-in-common" and result.verdict is Verdict.UNSUPPORTED
            for result in self.results
        )

    @property
    def failed_calls(self) -> list[str]:
        return [case for case, verdict in self.calls.items() if verdict is Verdict.FAIL]

    @cached_property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.verdict is Verdict.FAIL]

    @cached_property
    def kinds(self) -> dict[FindingKind, int]:
        """How many findings it has of each kind."""
        found = Counter({cause_id(r): kind_of(r, self.classes) for r in self.failures}.values())
        return {kind: found[kind] for kind in FindingKind if found[kind]}

    @property
    def findings(self) -> int:
        return sum(self.kinds.values())

    @property
    def counts(self) -> dict[FindingKind, str]:
        nouns = (FindingKind.BUG, FindingKind.PITFALL)
        return {
            kind: plural(count, kind) if kind in nouns else f"{count} {kind}"
            for kind, count in self.kinds.items()
        }

    @cached_property
    def errors(self) -> int:
        return sum(result.verdict is Verdict.ERROR for result in self.results)

    @property
    def whole(self) -> CheckGroup:
        return CheckGroup("all", self.results, self.classes)

    @property
    def families(self) -> list[CheckGroup]:
        grouped = defaultdict(list)
        for result in self.results:
            grouped[result.family].append(result)
        return [CheckGroup(*entry, self.classes) for entry in grouped.items()]

    @property
    def tally(self) -> str:
        """What the cell holds besides the call, in words."""
        if not self.results:
            return "not run"
        errors = [plural(self.errors, "error")] if self.errors else []
        return ", ".join([*errors, *self.counts.values()]) or "no findings"


class Cells:
    """Results by pair. A pair that has none gives an empty cell."""

    def __init__(self, results: Iterable[Result], classes: Classes) -> None:
        grouped = defaultdict(list)
        for result in results:
            grouped[result.client, result.server].append(result)
        self.filled = {
            Pair(*pair): Cell(Pair(*pair), found, classes) for pair, found in grouped.items()
        }

    def at(self, client: str, server: str) -> Cell:
        pair = Pair(client, server)
        return self.filled.get(pair) or Cell(pair, [], {})
