"""Sums up one client and server: whether the call works, and what else was found."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from a2a_interop._report.causes import (
    Classes,
    FindingKind,
    at_fault,
    cause_id,
    is_an_outage,
    kind_of,
)
from a2a_interop._report.labels import (
    BROKEN,
    ERROR,
    PARTLY,
    UNREACHABLE,
    UNTRIED,
    WITH_FINDINGS,
    WORKS,
    CheckGroup,
    Label,
    by_share,
    label_of,
)
from a2a_interop._results import ANSWER, Result, Side, Verdict
from a2a_interop._text import plural

_CALLS = (
    ANSWER,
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


class Pair(NamedTuple):
    client: str
    server: str

    def __str__(self) -> str:
        return f"{self.client} → {self.server}"


class Cells:
    """Results by pair. A pair that has none gives an empty cell."""

    def __init__(
        self,
        results: Iterable[Result],
        classes: Classes,
        *,
        strict: bool = False,
        unfinished: Collection[str] = (),
        on_disk: Collection[str] = (),
    ) -> None:
        """`unfinished` and `on_disk` name servers."""
        self.classes, self.strict = classes, strict
        self.unfinished, self.on_disk = unfinished, on_disk
        self.faults: dict[tuple[Side, str], set[str]] = defaultdict(set)
        """The ids of the findings that each stack brings to any pair."""
        self.unreachable: set[str] = set()
        grouped = defaultdict(list)
        for result in results:
            grouped[result.client, result.server].append(result)
            if result.verdict is Verdict.FAIL and (culprit := at_fault(result)):
                self.faults[culprit].add(cause_id(result))
            if is_an_outage(result):
                self.unreachable.add(result.server)
        self.filled = {
            Pair(*pair): Cell(Pair(*pair), found, self) for pair, found in grouped.items()
        }

    def at(self, client: str, server: str) -> "Cell":
        pair = Pair(client, server)
        return self.filled.get(pair) or Cell(pair, [], self)


@dataclass(frozen=True)
class Cell:
    pair: Pair
    results: list[Result]
    among: Cells

    @cached_property
    def label(self) -> Label:
        """The state of this pair or agent, as every report shows it."""
        if self.pair.server in self.among.unreachable:
            return UNREACHABLE
        is_a_card = self.pair.server in self.among.on_disk
        label = label_of(
            WORKS if is_a_card else self.call,
            self.results,
            strict=self.among.strict,
            is_unfinished=self.pair.server in self.among.unfinished,
        )
        if label == WORKS and self.seen_elsewhere:
            label = WITH_FINDINGS
        return label.saying("passes") if is_a_card and label.word == WORKS.word else label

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
            if result.check == ANSWER and result.case in _CALL_CASES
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
    def call(self) -> Label:
        """How the plain call went, whatever else was found."""
        share = by_share(self.calls.values())
        stops = (each for each in self.failures if each.check in (*_STOP_A_CALL, *_CALLS))
        if share == BROKEN and all(each.is_intermittent for each in stops):
            return PARTLY
        return ERROR if share == UNTRIED and self.errors else share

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
        classes = self.among.classes
        found = Counter({cause_id(r): kind_of(r, classes) for r in self.failures}.values())
        return {kind: found[kind] for kind in FindingKind if found[kind]}

    @cached_property
    def seen_elsewhere(self) -> int:
        """How many further findings of its client and its server showed only in other pairs."""
        brought = (
            self.among.faults[each]
            for each in zip((Side.CLIENT, Side.SERVER), self.pair, strict=True)
        )
        return len(set[str]().union(*brought) - set(map(cause_id, self.failures)))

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
    def families(self) -> list[CheckGroup]:
        grouped = defaultdict(list)
        for result in self.results:
            grouped[result.family].append(result)
        families = []
        for name, results in grouped.items():
            is_tested = any(each.verdict in (Verdict.PASS, Verdict.FAIL) for each in results)
            label = label_of(WORKS if is_tested else UNTRIED, results, strict=self.among.strict)
            families.append(CheckGroup(name, results, label))
        return families

    @property
    def tally(self) -> str:
        """What the cell holds besides the call, in words."""
        if not self.results:
            return "not run"
        errors = [plural(self.errors, "error")] if self.errors else []
        none = f"{self.seen_elsewhere} seen elsewhere" if self.seen_elsewhere else "no findings"
        return ", ".join([*errors, *self.counts.values()]) or none
