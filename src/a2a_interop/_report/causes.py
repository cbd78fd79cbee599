"""Groups failures by root cause, and errors by what broke."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from a2a_interop._gate import fails_gate
from a2a_interop._report.labels import FAULTY, WITH_FINDINGS, Label, Tone
from a2a_interop._results import (
    ACCEPTED,
    REFERENCE,
    SEVERITY,
    CheckInfo,
    DefectClass,
    DefectInfo,
    FailureKind,
    Level,
    Result,
    Results,
    Side,
    StackInfo,
    Verdict,
    split_variant,
)

_CULPRITS_SHOWN = 3
_PASS_IT_ON = (
    "Have the gateway pass this request on as it is, wait for the response, and return all of it."
)
_BRING_IT_UP = "See that the agent is running, and that this machine can reach its address."
_OF_AN_OUTAGE = (None, 502, 503, 504)
HOPS = {Side.CLIENT: "middle", Side.SERVER: "end", Side.PAIR: "pair"}
"""What each side is in a chain."""
Classes = Mapping[str, DefectClass | None]
"""By a known defect's id."""


class FindingKind(StrEnum):
    """What the grid counts apart. Each value is a word for one finding."""

    NEW = "new"
    BUG = "bug"
    DESIGN = "design"
    PITFALL = "pitfall"
    ACCEPTED = "accepted"
    UNCLASSED = "known"


_STANDINGS = {
    FindingKind.BUG: "Known bug",
    FindingKind.DESIGN: "Design choice",
    FindingKind.PITFALL: "Set-up pitfall",
    FindingKind.ACCEPTED: "Accepted",
    FindingKind.UNCLASSED: "Known defect",
}


def kind_of(failure: Result, classes: Classes) -> FindingKind:
    if not failure.known or not failure.is_excused:
        return FindingKind.NEW
    if failure.known.startswith(ACCEPTED):
        return FindingKind.ACCEPTED
    return FindingKind(classes.get(failure.known) or FindingKind.UNCLASSED)


def failure_label(word: str, kind: FindingKind, *, is_gating: bool) -> Label:
    if kind is FindingKind.NEW:
        return (FAULTY if is_gating else WITH_FINDINGS).saying(word)
    is_a_fault = kind in (FindingKind.BUG, FindingKind.UNCLASSED)
    return Label(FAULTY.mark, word, Tone.RED if is_a_fault else Tone.GREY)


def is_an_outage(result: Result) -> bool:
    """The request for the card got no answer, or only an ingress's word that nobody is there."""
    return (result.check, result.verdict) == ("card/available", Verdict.FAIL) and any(
        "://" in each.url and each.status in _OF_AN_OUTAGE for each in result.exchanges[:1]
    )


def classes_of(results: Results) -> Classes:
    return {defect.id: defect.class_ for defect in results.defects}


def _blamed(result: Result) -> tuple[str, ...]:
    """The stacks at fault. A gateway's failure names none."""
    if result.side is Side.CLIENT:
        return (result.client,)
    if result.side is Side.SERVER:
        return (result.server,)
    return () if result.side is Side.GATEWAY else (result.client, result.server)


def at_fault(failure: Result) -> tuple[Side, str] | None:
    """The one stack that brings this failure to any pair. An agent's own gateway is part of it."""
    if failure.side is Side.CLIENT:
        return Side.CLIENT, failure.client
    is_on_the_way = failure.direct is not None and failure.side in (Side.GATEWAY, None)
    return (Side.SERVER, failure.server) if failure.side is Side.SERVER or is_on_the_way else None


def shipped_name(name: str) -> str:
    """The stack that a variant belongs to. In a URL, a plus sign names no variant."""
    return name if "://" in name else split_variant(name)[0]


def _variants_in(result: Result) -> int:
    return sum(shipped_name(name) != name for name in (result.client, result.server))


def _is_its_job(failure: Result) -> bool:
    """A gateway serves cards and authenticates by itself, so the check's own fix suits it."""
    is_of_a_call = any(each.method != "GET" for each in failure.exchanges)
    is_of_the_card = failure.family == "card" and not is_of_a_call
    own = (
        "call/admitted",
        "card/interface-serves",
        "version/header-arrives",
        "stream/not-buffered",
    )
    return is_of_the_card or failure.family in ("auth", "gateway") or failure.check in own


def cause_id(result: Result) -> str:
    culprits = map(shipped_name, _blamed(result))
    # One exhausted quota fails several checks.
    root = FailureKind.PROVIDER if result.failure_kind is FailureKind.PROVIDER else result.check
    if result.known:
        return f"{result.known}:{result.server}" if result.recognised else result.known
    if result.direct and result.side in (None, Side.GATEWAY):
        return ":".join([result.check, result.side or "untold", result.server])
    return ":".join([root, result.side or Side.PAIR, *culprits])


@dataclass(frozen=True)
class Cause:
    """One finding: every failure that has the same root."""

    id: str
    failures: list[Result]
    checks: list[CheckInfo]
    defect: DefectInfo | None
    fails_gate: bool
    kind: FindingKind
    stacks: Mapping[tuple[str, str], StackInfo]
    """All those of the run, by role and name."""

    @property
    def concerns_calls(self) -> bool:
        """By itself, or as a defect that is known to break them for other clients."""
        is_of_a_call = any(result.family == "call" for result in self.failures)
        return is_of_a_call or bool(self.defect and self.defect.breaks_calls)

    @cached_property
    def example(self) -> Result:
        """The plainest failure: stacks as shipped, and against the reference where possible."""
        return min(
            self.failures,
            key=lambda result: (
                _variants_in(result),
                result.tolerated is not None,
                REFERENCE not in (result.client, result.server),
            ),
        )

    @property
    def is_known(self) -> bool:
        return self.kind is not FindingKind.NEW

    @property
    def is_an_outage(self) -> bool:
        return is_an_outage(self.example)

    @property
    def resembles(self) -> list[str]:
        """The server stacks that a user's agent which has it seems to be like."""
        server = self.stacks.get(("server", self.example.server))
        return server.resembles if server else []

    @property
    def is_recognised(self) -> bool:
        return self.example.recognised and self.defect is not None

    @property
    def looks_like(self) -> str | None:
        defect = self.defect if self.is_recognised else None
        doubt = " We saw no other sign of that package, and what follows is for its users."
        return (
            f"This looks like {defect.id}, {defect.kind}.{doubt * self.is_a_guess}"
            if defect
            else None
        )

    @property
    def is_a_guess(self) -> bool:
        """The agent fails as a framework does, and has none of that framework's marks."""
        stacks = self.defect.stacks if self.defect and self.is_recognised else []
        return bool(stacks) and set(stacks).isdisjoint(self.resembles)

    @property
    def examples(self) -> list[Result]:
        """The plainest failure, and on a user's agent one of each further check."""
        others = {each.check: each for each in reversed(self.failures) if self.is_recognised}
        return list(({self.example.check: self.example} | others).values())

    @property
    def standing(self) -> str:
        if self.is_known:
            return _STANDINGS[self.kind]
        if all(result.tolerated and result.is_intermittent for result in self.failures):
            return "Not confirmed"
        return "Fails the run" if self.fails_gate else "Advice"

    @property
    def level(self) -> Level:
        return min((result.level for result in self.failures), key=SEVERITY.index)

    @property
    def title(self) -> str:
        return self.defect.symptom if self.defect and self.is_known else self.example.message

    @property
    def tag(self) -> str:
        """A level is a charge against a vendor, which a choice or a set-up is not."""
        return self.kind if self.kind in (FindingKind.DESIGN, FindingKind.PITFALL) else self.level

    @property
    def label(self) -> Label:
        return failure_label(self.tag, self.kind, is_gating=self.fails_gate)

    @cached_property
    def versions(self) -> str:
        """What the stacks at fault had installed, and the releases in which a defect is known."""
        installed: dict[str, None] = {}
        for failure in self.failures:
            pair = ("client", failure.client), ("server", failure.server)
            culprit = at_fault(failure)
            for stack in filter(None, map(self.stacks.get, [culprit] if culprit else pair)):
                if stack.gateway and failure.side is Side.GATEWAY and stack.gateway.version:
                    installed[f"{stack.gateway.name} {stack.gateway.version}"] = None
                elif shipped_name(stack.name) != REFERENCE:
                    installed |= dict.fromkeys(map(" ".join, stack.versions.items()))
        ranges = map(" ".join, self.defect.versions.items()) if self.defect else ()
        lists = {"Seen with": ", ".join(installed), "Known in": ", ".join(ranges)}
        return " ".join(f"{lead} {items}." for lead, items in lists.items() if items)

    @property
    def tolerated(self) -> str | None:
        reason = None if self.fails_gate or self.is_known else self.example.tolerated
        return reason and f"This does not fail the run: {reason}."

    @property
    def hint(self) -> str | None:
        return next((each.hint for each in self.failures if each.hint), None)

    @property
    def check_ids(self) -> list[str]:
        return list(dict.fromkeys(result.check for result in self.failures))

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(result.case for result in self.failures if result.case))

    @property
    def sections(self) -> list[str]:
        return list(dict.fromkeys(check.spec for check in self.checks if check.spec))

    @property
    def advice(self) -> str | None:
        """A check's general advice may not be open to the users of a framework with a defect."""
        if not self.defect or self.kind is FindingKind.ACCEPTED or self.is_a_guess:
            example = self.example
            if self.is_an_outage:
                return example.fix or _BRING_IT_UP
            if example.direct and example.side is Side.GATEWAY and not _is_its_job(example):
                return _PASS_IT_ON
            return example.fix or " ".join(check.fix for check in self.checks[:1]) or None
        remedies = self.defect.remedies
        has_one = any(each.is_among(remedy.checks) for remedy in remedies for each in self.failures)
        return None if has_one else "No remedy is known."

    @cached_property
    def culprit(self) -> str:
        """Whose fault it is. A variant is named only where its stack as shipped is clear."""
        by_side: dict[Side, dict[tuple[str, ...], None]] = defaultdict(dict)
        phrases = []
        for result in self.failures:
            if result.direct and result.side is Side.GATEWAY:
                phrases.append(f"the gateway at {result.server}")
            elif result.direct and result.side is None:
                phrases.append(f"the gateway or the agent at {result.server}")
            else:
                by_side[result.side or Side.PAIR][_blamed(result)] = None
        phrases = list(dict.fromkeys(phrases))
        for side, culprits in by_side.items():
            names = [
                " → ".join(stacks)
                for stacks in culprits
                if (shipped := tuple(map(shipped_name, stacks))) == stacks
                or shipped not in culprits
            ]
            if len(names) > _CULPRITS_SHOWN + 1:
                names[_CULPRITS_SHOWN:] = [f"and {len(names) - _CULPRITS_SHOWN} more"]
            is_a_chain = all(result.family == "chain" for result in self.failures)
            phrases.append(
                f"{HOPS.get(side, side) if is_a_chain else side} {', '.join(names)}".strip()
            )
        whose = "; ".join(phrases)
        return f"set-up of the {whose}" if self.kind is FindingKind.PITFALL else whose

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((result.client, result.server) for result in self.failures))


def causes_of(results: Results) -> list[Cause]:
    """What fails the gate comes first, then what else is new, then the known defects by class.

    Within each, stacks as shipped come before variants, and a broken call before the rest.
    """
    checks = {check.id: check for check in results.checks}
    defects = {defect.id: defect for defect in results.defects}
    classes = classes_of(results)
    stacks = {(str(stack.role), stack.name): stack for stack in results.stacks}
    grouped = defaultdict(list)
    for result in results.results:
        if result.verdict is Verdict.FAIL:
            grouped[cause_id(result)].append(result)
    causes = [
        Cause(
            id=name,
            failures=failures,
            checks=[
                checks[check]
                for check in dict.fromkeys(result.check for result in failures)
                if check in checks
            ],
            defect=defects.get(failures[0].known or ""),
            fails_gate=any(fails_gate(result, strict=results.run.strict) for result in failures),
            kind=kind_of(failures[0], classes),
            stacks=stacks,
        )
        for name, failures in grouped.items()
    ]
    return sorted(
        causes,
        key=lambda cause: (
            not cause.fails_gate,
            list(FindingKind).index(cause.kind),
            not cause.is_an_outage,
            _variants_in(cause.example) > 0,
            not cause.concerns_calls,
            SEVERITY.index(cause.level),
            cause.id,
        ),
    )


def breakdowns_of(results: Results) -> list[list[Result]]:
    """The `error` results, in groups that share a message. The largest group comes first."""
    grouped = defaultdict(list)
    for result in results.results:
        if result.verdict is Verdict.ERROR:
            grouped[result.message].append(result)
    return sorted(grouped.values(), key=len, reverse=True)
