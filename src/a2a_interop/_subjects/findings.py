"""What the checks share: findings about one response, and reasons to give no verdict."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from a2a_interop._core import Blocked, Disturbed, Finding, Note, Remarks
from a2a_interop._results import FailureKind, Side
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, Binding, ErrorCode
from a2a_interop._wire.provider_errors import mentions_provider_error
from a2a_interop._wire.refusals import is_denied, is_error

DENIALS = (401, 403)
_Seen = TypeVar("_Seen")
_FOR_AN_UNKNOWN_TASK = (ErrorCode.TASK_NOT_FOUND, ErrorCode.UNSUPPORTED_OPERATION)


def failure_kind(outcome: Outcome) -> FailureKind:
    if is_denied(outcome):
        return FailureKind.AUTHENTICATION
    if outcome.error is None:
        return FailureKind(outcome.fault.kind) if outcome.fault else FailureKind.PROTOCOL
    if outcome.error.http_status == 429 or mentions_provider_error(outcome.error.message):
        return FailureKind.PROVIDER
    if outcome.error.code is None and outcome.error.http_status in (502, 503, 504):
        return FailureKind.TRANSPORT
    return FailureKind.PROTOCOL


def unexpected(expectation: str, outcome: Outcome) -> Finding:
    message = f"expected {expectation}, got {outcome.describe()}"
    return Finding(message, [outcome.exchange], failure_kind(outcome))


def denial(message: str, *exchanges: Exchange, side: Side | None = None) -> Finding:
    """A finding about who was let in, or kept out."""
    return Finding(message, exchanges, FailureKind.AUTHENTICATION, side)


def wrongly_admitted(message: str, *exchanges: Exchange) -> Finding:
    """Someone got in who should not have. Once is enough."""
    return replace(denial(message, *exchanges), is_conclusive=True)


def why_denied(outcome: Outcome, doing: str = "") -> Blocked | None:
    """An agent may keep an operation from a caller, and then it cannot be tested."""
    if not is_denied(outcome):
        return None
    doing = doing or f"use {outcome.operation}"
    return Blocked(f"this caller may not {doing}: {outcome.describe()}")


def require_allowed(outcome: Outcome, doing: str = "") -> None:
    if denied := why_denied(outcome, doing):
        raise denied


def fail_alike(one: Outcome | None, other: Outcome | None) -> bool:
    return bool(one and other and one.error and one.error.is_like(other.error))


def error_name(code: ErrorCode, outcome: Outcome) -> str:
    number = {
        Binding.JSONRPC: str(code.value),
        Binding.REST: f"HTTP {code.http_status}",
        Binding.GRPC: code.grpc_status,
    }[outcome.dialect.binding]
    return f"{code.name.title().replace('_', '')}Error ({number})"


@dataclass(frozen=True)
class Attempts:
    """Requests that an agent must refuse, each under a description."""

    outcomes: dict[str, Outcome]
    unknown_task: Outcome | None = None
    """GetTask of an unknown task, to recognise an agent that gives one error for everything."""
    also_right: tuple[ErrorCode, ...] = ()
    """Errors that circumstances make right too, as when the task has been purged."""


def wrong_refusals(seen: Attempts, code: ErrorCode, *others: ErrorCode) -> Remarks:
    """A finding for each attempt that was not refused with `code`, or one of `others`.

    The right error shows nothing if a sound request gets it too.
    """
    refused: list[str] = []
    obstacle = Blocked("each request that this needs is beyond --max-messages")
    found = False
    for what, outcome in seen.outcomes.items():
        if is_error(outcome, code, *others, *seen.also_right):
            # §3.3.2 lets an agent call our made-up task id invalid.
            if blanket := _blanket_error(outcome, seen.unknown_task, ErrorCode.INVALID_PARAMS):
                obstacle = blanket
            else:
                refused.append(what)
        elif cause := _other_cause(outcome, seen.unknown_task):
            obstacle = cause
        else:
            found = True
            yield unexpected(f"{error_name(code, outcome)} for {what}", outcome)
    if not refused and not found:
        raise obstacle
    yield Note(f"refused {', '.join(refused)}")


def _other_cause(outcome: Outcome, unknown_task: Outcome | None) -> Blocked | None:
    error = outcome.error
    if (denied := why_denied(outcome)) or error is None:
        return denied
    is_jsonrpc = outcome.dialect.binding is Binding.JSONRPC
    if is_jsonrpc and error.code is None and _is_in_an_envelope(outcome):
        return Blocked("the error has no numeric code", "rpc/error-shape")
    is_rest = outcome.dialect.binding is Binding.REST and outcome.dialect.version == CURRENT
    if unknown_task is None or unknown_task.error is None:
        return None
    both_as_200 = outcome.exchange.status == unknown_task.exchange.status == 200
    if is_rest and unknown_task.error.code and both_as_200:
        return Blocked("the agent gives its errors with HTTP 200", "rpc/error-status")
    return _blanket_error(outcome, unknown_task)


def _blanket_error(
    outcome: Outcome, unknown_task: Outcome | None, *also_lawful: ErrorCode
) -> Blocked | None:
    if unknown_task is None or is_error(unknown_task, *_FOR_AN_UNKNOWN_TASK, *also_lawful):
        return None
    if fail_alike(outcome, unknown_task):
        return Blocked("the agent gives this error whatever is wrong", "task/not-found")
    return None


def _is_in_an_envelope(outcome: Outcome) -> bool:
    return any(isinstance(each, dict) and "jsonrpc" in each for each in outcome.documents)


def has_code(outcome: Outcome, code: ErrorCode) -> bool:
    return outcome.error is not None and outcome.error.code == code


def unless_unproven(
    remarks: Iterable[Finding | Note], unproven: Blocked | Disturbed | None
) -> Remarks:
    """A refusal proves a rule only beside a request that fares better. A fault stands alone."""
    said = list(remarks)
    if unproven and not any(isinstance(each, Finding) for each in said):
        raise unproven
    yield from said


def judge_each(judge: Callable[[_Seen], Remarks], seen: Sequence[_Seen]) -> Remarks:
    """Blocked only if each of them blocks it."""
    obstacles = []
    for each in seen:
        try:
            yield from judge(each)
        except Blocked as obstacle:
            obstacles.append(obstacle)
    if len(obstacles) == len(seen):
        raise obstacles[0]
