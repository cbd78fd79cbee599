"""Groups failures by root cause, and errors by what broke."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from a2a_interop._gate import fails_gate
from a2a_interop._results import (
    REFERENCE,
    SEVERITY,
    CheckInfo,
    DefectInfo,
    FailureKind,
    Level,
    Result,
    Results,
    Side,
    Verdict,
    split_variant,
)

_CULPRITS_SHOWN = 3


def blamed(result: Result) -> tuple[str, ...]:
    """The stacks at fault. A gateway's failure names none."""
    if result.side is Side.CLIENT:
        return (result.client,)
    if result.side is Side.SERVER:
        return (result.server,)
    return () if result.side is Side.GATEWAY else (result.client, result.server)


def shipped_name(name: str) -> str:
    """The stack that a variant belongs to. In a URL, a plus sign names no variant."""
    return name if "://" in name else split_variant(name)[0]


def _variants_in(result: Result) -> int:
    return sum(shipped_name(name) != name for name in (result.client, result.server))


def cause_id(result: Result) -> str:
    culprits = map(shipped_name, blamed(result))
    # One exhausted quota fails several checks.
    root = FailureKind.PROVIDER if result.failure_kind is FailureKind.PROVIDER else result.check
    return result.known or ":".join([root, result.side or Side.PAIR, *culprits])


@dataclass(frozen=True)
class Cause:
    """One finding: every failure that has the same root."""

    id: str
    failures: list[Result]
    checks: list[CheckInfo]
    defect: DefectInfo | None
    fails_gate: bool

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
        return self.example.known is not None

    @property
    def standing(self) -> str:
        if self.is_known:
            return "Known defect"
        if all(result.tolerated and result.is_intermittent for result in self.failures):
            return "Not confirmed"
        return "Fails the run" if self.fails_gate else "Advice"

    @property
    def level(self) -> Level:
        return min((result.level for result in self.failures), key=SEVERITY.index)

    @property
    def title(self) -> str:
        return self.defect.symptom if self.defect else self.example.message

    @property
    def tolerated(self) -> str | None:
        reason = None if self.fails_gate or self.is_known else self.example.tolerated
        return reason and f"This does not fail the run: {reason}."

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
        """The checks' general advice, where no defect entry knows better."""
        if self.defect and self.defect.remedies:
            return None
        # The order of a defect's checks does not say which is nearest to its cause.
        checks = self.checks if self.defect else self.checks[:1]
        return " ".join(dict.fromkeys(check.fix for check in checks)) or None

    @cached_property
    def culprit(self) -> str:
        """Whose fault it is. A variant is named only where its stack as shipped is clear."""
        by_side: dict[Side, dict[tuple[str, ...], None]] = defaultdict(dict)
        for result in self.failures:
            by_side[result.side or Side.PAIR][blamed(result)] = None
        phrases = []
        for side, culprits in by_side.items():
            names = [
                " → ".join(stacks)
                for stacks in culprits
                if (shipped := tuple(map(shipped_name, stacks))) == stacks
                or shipped not in culprits
            ]
            if len(names) > _CULPRITS_SHOWN + 1:
                names[_CULPRITS_SHOWN:] = [f"and {len(names) - _CULPRITS_SHOWN} more"]
            phrases.append(f"{side} {', '.join(names)}".strip())
        return "; ".join(phrases)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((result.client, result.server) for result in self.failures))


def causes_of(results: Results) -> list[Cause]:
    """What fails the gate comes first, then what else is new, then the known defects.

    Within each, stacks as shipped come before variants, and a broken call before the rest.
    """
    checks = {check.id: check for check in results.checks}
    defects = {defect.id: defect for defect in results.defects}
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
            defect=defects.get(name),
            fails_gate=any(fails_gate(result, strict=results.run.strict) for result in failures),
        )
        for name, failures in grouped.items()
    ]
    return sorted(
        causes,
        key=lambda cause: (
            not cause.fails_gate,
            cause.is_known,
            _variants_in(cause.example) > 0,
            all(result.family != "call" for result in cause.failures),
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
