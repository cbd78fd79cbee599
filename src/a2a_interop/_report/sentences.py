"""The sentences at the top of every report: does it work, and what was found."""

from collections import Counter
from collections.abc import Mapping, Sequence

from a2a_interop._report import labels
from a2a_interop._report.causes import Cause, FindingKind
from a2a_interop._report.cells import Cell
from a2a_interop._report.labels import Label, Tone
from a2a_interop._results import Side
from a2a_interop._text import plural

_TROUBLE = {
    labels.PARTLY: "partly works",
    labels.BROKEN: "is broken",
    labels.ERROR: "could not be judged",
    labels.UNTRIED: "was not made",
}
# For one agent and for several, by the word of a label.
_PREDICATES = {
    "works": ("works", "work"),
    "passes": ("passes", "pass"),
    "partly": ("partly works", "partly work"),
    "faulty": ("is faulty", "are faulty"),
    "broken": ("is broken", "are broken"),
    "unreachable": ("is unreachable", "are unreachable"),
    "error": ("could not be judged",) * 2,
    "incomplete": ("was not fully checked", "were not fully checked"),
    "no call": ("was not called", "were not called"),
}
_NAMED = 2


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = len(names) - _NAMED
    return listing([*names[:_NAMED], f"{more} more"] if more > 1 else names)


def shares(calls: Mapping[str, Label], noun: str) -> str:
    working = list(calls.values()).count(labels.WORKS)
    clauses = [f"works in {working} of {plural(len(calls), noun)}"]
    for trouble, words in _TROUBLE.items():
        if names := [name for name, call in calls.items() if call == trouble]:
            named = f" ({', '.join(names)})" if len(calls) - working <= _NAMED else ""
            clauses.append(f"{words} in {len(names)}{named}")
    return listing(clauses)


def of_agents(words: list[str], noun: str) -> str:
    counts = Counter(words)
    clauses = [
        f"{counts[word]:,} {predicates[counts[word] > 1]}"
        for word, predicates in _PREDICATES.items()
        if counts[word]
    ]
    return f"Of {plural(len(words), noun)}, {listing(clauses)}."


def of_one_agent(cell: Cell, noun: str) -> str | None:
    if noun == "card" or cell.label == labels.UNREACHABLE:
        return f"The {noun} {_PREDICATES[cell.label.word][0]}."
    if cell.call == labels.PARTLY:
        return f"The call partly works: {listing(cell.failed_calls)} fails."
    if cell.call != labels.WORKS:
        return None if cell.call == labels.UNTRIED else f"The call {_TROUBLE[cell.call]}."
    if cell.label == labels.FAULTY:
        return "The call works, but other checks fail."
    is_open = cell.label.tone is Tone.VIOLET
    return "The call works, but not all could be checked." if is_open else "The call works."


def of_findings(causes: Sequence[Cause], *, is_check: bool) -> str:
    if not causes:
        return "No findings."
    total = plural(len(causes), "finding")
    excuses = [
        "accepted" if cause.kind is FindingKind.ACCEPTED else "already known"
        for cause in causes
        if cause.is_known
    ]
    known, excused = len(excuses), " or ".join(dict.fromkeys(excuses))
    if known and (own := sum(cause.is_recognised for cause in causes)):
        new = len(causes) - known - own
        counts = [f"{new} new"] * bool(new) + [f"{own} known, of your own agent"]
        return f"{total}: {'; '.join(counts)}; {known} {excused}, which the run lets pass."
    if not known and (is_check or any(cause.is_recognised for cause in causes)):
        gating = sum(cause.fails_gate for cause in causes)
        verb = "fail" if gating > 1 else "fails"
        if gating == len(causes):
            return f"{total}, which {verb} the run."
        return f"{total}, of which {gating or 'none'} {verb} the run."
    if not known:
        return f"{total}, {'all ' if causes[1:] else ''}new."
    if known == len(causes):
        return f"{total}, {excused}; nothing is new."
    return f"{total}: {len(causes) - known} new and {known} {excused}."


def of_hops(causes: Sequence[Cause]) -> str | None:
    """With a direct address: how the findings divide between the gateway and the agent."""
    sides = Counter(cause.example.side for cause in causes if cause.example.direct)
    words = {
        Side.GATEWAY: "the gateway causes",
        Side.SERVER: "the agent causes",
        Side.CLIENT: "a client causes",
        Side.PAIR: "a client and the agent together cause",
        None: "the hop is not known for",
    }
    clauses = [f"{words[side]} {sides[side]}" for side in words if sides[side]]
    return f"Of the findings, {listing(clauses)}." if clauses else None
