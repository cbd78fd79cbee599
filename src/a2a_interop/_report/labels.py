"""The mark, the word and the colour of each state. Every report takes them from here."""

from collections import Counter
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from a2a_interop._gate import fails_gate
from a2a_interop._results import AVAILABILITY, Result, Verdict

_LEFT_OPEN_BY = (AVAILABILITY, "call/deadline")
_VERDICT_WORDS = {
    Verdict.PASS: "passed",
    Verdict.FAIL: "failed",
    Verdict.UNSUPPORTED: "unsupported",
    Verdict.BLOCKED: "blocked",
    Verdict.ERROR: "in error",
}


class Tone(StrEnum):
    GREEN = "green"
    """There is nothing to do."""
    BLUE = "blue"
    """There are findings, and none of them fails the run."""
    AMBER = "amber"
    RED = "red"
    VIOLET = "violet"
    """Too little was learned."""
    GREY = "grey"


class Label(NamedTuple):
    """The mark and the word say it all, for a reader who sees no colour."""

    mark: str
    word: str
    tone: Tone

    def __str__(self) -> str:
        return f"{self.mark} {self.word}"

    def saying(self, word: str) -> "Label":
        return self._replace(word=word)


WORKS = Label("✓", "works", Tone.GREEN)
WITH_FINDINGS = Label("~", "works", Tone.BLUE)
PARTLY = Label("◐", "partly", Tone.AMBER)
FAULTY = Label("✗", "faulty", Tone.RED)
BROKEN = Label("✗", "broken", Tone.RED)
UNREACHABLE = Label("✗", "unreachable", Tone.RED)
ERROR = Label("!", "error", Tone.VIOLET)
INCOMPLETE = Label("?", "incomplete", Tone.VIOLET)
UNTRIED = Label("·", "no call", Tone.GREY)


def by_share(verdicts: Iterable[Verdict]) -> Label:
    """Whether all of them passed, some or none."""
    seen = set(verdicts)
    if Verdict.FAIL in seen:
        return PARTLY if Verdict.PASS in seen else BROKEN
    if Verdict.ERROR in seen:
        return ERROR
    return WORKS if Verdict.PASS in seen else UNTRIED


def label_of(
    base: Label, results: Collection[Result], *, strict: bool, is_unfinished: bool = False
) -> Label:
    """`base` is how the main thing went. It stays green only if the results leave nothing to do."""
    failures = [each for each in results if each.verdict is Verdict.FAIL]
    if any(fails_gate(each, strict=strict) for each in failures):
        return base._replace(tone=Tone.RED) if base in (PARTLY, BROKEN) else FAULTY
    if base in (PARTLY, BROKEN):
        return base
    if any(each.verdict is Verdict.ERROR for each in results):
        return ERROR
    if is_unfinished or any(each.blocked_by in _LEFT_OPEN_BY for each in results):
        return INCOMPLETE
    return WITH_FINDINGS if failures and base == WORKS else base


class CheckGroup(NamedTuple):
    """Results that a table shows as one mark."""

    name: str
    results: list[Result]
    label: Label

    @classmethod
    def of(cls, name: str, results: list[Result], *, strict: bool) -> "CheckGroup":
        share = by_share(each.verdict for each in results)
        return cls(name, results, label_of(share, results, strict=strict))

    @property
    def tally(self) -> str:
        return tally(Counter(result.verdict for result in self.results))


def tally(verdicts: Counter[Verdict]) -> str:
    counted = (verdict for verdict in _VERDICT_WORDS if verdicts[verdict])
    return ", ".join(f"{verdicts[verdict]:,} {_VERDICT_WORDS[verdict]}" for verdict in counted)
