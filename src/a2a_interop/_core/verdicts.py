"""Turns a check and an observation into a result."""

import traceback
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from a2a_interop._core.findings import Blocked, Disturbed, Finding, NotApplicable, Note, Unsupported
from a2a_interop._core.registry import Check
from a2a_interop._core.scenarios import Observation
from a2a_interop._errors import HarnessError
from a2a_interop._evidence import evidence_of
from a2a_interop._redaction import Redactor
from a2a_interop._results import AVAILABILITY, SEVERITY, FormerResult, Result, Verdict
from a2a_interop._runtimes.base import likely_cause
from a2a_interop._text import quote, shorten
from a2a_interop._wire.exchange import Fault

_FINDINGS_SHOWN = 3
_DETAILS_KEPT = 200
_VALUE_LIMIT = 2_000
_REASON_LIMIT = 600


def evaluate(
    check: Check[Any], observation: Observation[Any], client: str, server: str, redactor: Redactor
) -> Result | None:
    """None if the check does not apply."""
    try:
        if isinstance(observation.seen, Exception):
            verdict = _unjudged(check, observation.seen, redactor)
        else:
            verdict = _judged(check, list(check.judge(observation.seen)), redactor)
    # Whatever an agent sends, one check's crash must not cost the results of the others.
    except Exception as cause:
        verdict = _unjudged(check, cause, redactor)
    if verdict is None:
        return None
    verdict |= {"case": observation.case, "binding": observation.binding}
    verdict.setdefault("level", check.level)
    return Result(check=check.id, client=client, server=server, **verdict)


def _unjudged(check: Check[Any], cause: Exception, redactor: Redactor) -> dict[str, Any] | None:
    if isinstance(cause, NotApplicable):
        return None
    reason = shorten(redactor.text(str(cause)), _REASON_LIMIT)
    if isinstance(cause, Blocked):
        by = cause.by if cause.by != check.id else None
        return {"verdict": Verdict.BLOCKED, "message": reason, "blocked_by": by}
    if isinstance(cause, Disturbed):
        return {"verdict": Verdict.BLOCKED, "message": reason, "blocked_by": AVAILABILITY}
    if isinstance(cause, Unsupported):
        return {"verdict": Verdict.UNSUPPORTED, "message": reason}
    if isinstance(cause, HarnessError):
        log = redactor.text(cause.log or "")
    else:
        reason = "a2a-interop itself failed, please report this"
        log = redactor.text("".join(traceback.format_exception(cause, limit=-5)))
    if likely := likely_cause(log):
        reason += f": {quote(likely, 400)}"
    return {"verdict": Verdict.ERROR, "message": reason, "log": log or None}


def _judged(check: Check[Any], remarks: list[Finding | Note], redactor: Redactor) -> dict[str, Any]:
    notes = [remark for remark in remarks if isinstance(remark, Note)]
    details = {name: value for note in notes for name, value in vars(note).items() if value}
    message = details.pop("message", check.summary)
    if findings := [remark for remark in remarks if isinstance(remark, Finding)]:
        return {"verdict": Verdict.FAIL, **_failure(check, findings, redactor), **details}
    return {"verdict": Verdict.PASS, "message": redactor.text(message), **details}


def _joined(messages: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(messages))
    if len(distinct) > _FINDINGS_SHOWN:
        distinct[_FINDINGS_SHOWN:] = [f"and {len(distinct) - _FINDINGS_SHOWN} more"]
    return "; ".join(distinct)


def _fault_with_a_fix(finding: Finding) -> Fault | None:
    faults = (each.fault for each in finding.exchanges if each.fault and each.fault.fix)
    return next((fault for fault in faults if fault.message in finding.message), None)


def _without_fix(finding: Finding, fault: Fault) -> Finding:
    """The result gives the fault's fix in place of the check's, so its message need not."""
    former = finding.former_message or finding.message
    return replace(
        finding,
        message=finding.message.replace(f"; {fault.fix}", ""),
        former_message=former.replace(fault.message, fault.former_message or fault.message),
    )


def _failure(check: Check[Any], findings: list[Finding], redactor: Redactor) -> dict[str, Any]:
    def clean(value: str | None) -> str | None:
        return value and shorten(redactor.text(value), _VALUE_LIMIT)

    fix = None
    if faults := [fault for fault in map(_fault_with_a_fix, findings) if fault]:
        fix = faults[0].fix
        findings = [_without_fix(finding, faults[0]) for finding in findings]
    messages = list(dict.fromkeys(finding.message for finding in findings))
    shown, first = findings[:_FINDINGS_SHOWN], findings[0]
    exchanges = {id(exchange): exchange for finding in shown for exchange in finding.exchanges}
    formerly = None
    if any(each.former_message or each.former_check for each in findings):
        message = clean(_joined(each.former_message or each.message for each in findings))
        formerly = FormerResult(check=first.former_check or check.id, message=message or "")
    return {
        "message": clean(_joined(messages)),
        "details": list(map(clean, messages[_FINDINGS_SHOWN:][:_DETAILS_KEPT])),
        "level": min((each.level or check.level for each in findings), key=SEVERITY.index),
        "tolerated": first.tolerated if all(each.tolerated for each in findings) else None,
        "formerly": formerly,
        "fix": fix and clean(f"{fix[0].upper()}{fix[1:]}."),
        "side": first.side or check.side,
        "failure_kind": first.kind,
        "expected": clean(first.expected),
        "received": clean(first.received),
        "exchanges": [evidence_of(exchange, redactor) for exchange in exchanges.values()],
    }
