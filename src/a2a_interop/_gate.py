"""Turns verdicts into an exit code. A verdict says what happened; this says whether it matters."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum

from a2a_interop._results import Level, Result, Results, Verdict
from a2a_interop._text import plural


class ExitCode(IntEnum):
    SATISFIED = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


@dataclass(frozen=True)
class Decision:
    code: ExitCode
    reasons: list[str]


def fails_gate(result: Result, *, strict: bool) -> bool:
    is_new_failure = result.verdict is Verdict.FAIL and not (result.is_excused or result.tolerated)
    return is_new_failure and (strict or result.level is not Level.SHOULD)


def decide(results: Results) -> Decision:
    if results.run.interrupted:
        return Decision(ExitCode.INTERRUPTED, ["the run was interrupted"])
    incomplete = _why_incomplete(results)
    failed = list(results.stale_defects)
    if gating := [each for each in results.results if fails_gate(each, strict=results.run.strict)]:
        is_any_known = any(each.recognised for each in gating)
        failed.insert(0, plural(len(gating), "failure" if is_any_known else "new failure"))
    if incomplete:
        return Decision(ExitCode.INCOMPLETE, incomplete + failed)
    return Decision(ExitCode.FAILED if failed else ExitCode.SATISFIED, failed)


def _why_incomplete(results: Results) -> list[str]:
    verdicts = [result.verdict for result in results.results]
    reasons = list(results.incomplete)
    if errors := verdicts.count(Verdict.ERROR):
        reasons.append(f"{plural(errors, 'check')} ended in an error")
    elif Verdict.PASS not in verdicts and Verdict.FAIL not in verdicts:
        why = Counter(each.message for each in results.results).most_common(1)
        reasons.append(": ".join(["nothing was exercised", *(text for text, _ in why if text)]))
    return reasons
