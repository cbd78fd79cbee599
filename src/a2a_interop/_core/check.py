"""What a check is, and how one becomes a result."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from a2a_interop._evidence import evidence_of
from a2a_interop._redaction import Redactor
from a2a_interop._results import CheckInfo, FailureKind, Latency, Level, Result, Side, Verdict
from a2a_interop._text import shorten
from a2a_interop._wire.exchange import Exchange

MUST, SHOULD, INTEROP = Level.MUST, Level.SHOULD, Level.INTEROP
FAMILIES = (
    *("call", "card", "carrier", "version", "auth", "rpc"),
    *("task", "stream", "parts", "push", "platform"),
)
_ID = re.compile(rf"({'|'.join(FAMILIES)})/[a-z0-9.]+(-[a-z0-9.]+)*")
_FINDINGS_SHOWN = 3
_VALUE_LIMIT = 2_000

Seen = TypeVar("Seen", contravariant=True)


@dataclass(frozen=True)
class Finding:
    """One way in which a check failed. Its message says what was expected and what was seen."""

    message: str
    exchanges: Sequence[Exchange] = ()
    kind: FailureKind = FailureKind.PROTOCOL
    side: Side | None = None
    """Overrides the check's side."""
    expected: str | None = None
    received: str | None = None


@dataclass(frozen=True)
class Note:
    """Something that a check saw and that is worth reporting, pass or fail."""

    message: str = ""
    """The result's message, if nothing failed."""
    simulated: str | None = None
    carriers: list[str] | None = None
    latency: Latency | None = None


class Blocked(Exception):
    """Raised by a check whose prerequisite failed or was not given."""

    def __init__(self, reason: str, by: str | None = None) -> None:
        super().__init__(reason)
        self.by = by


class Unsupported(Exception):
    """Raised by a check of an optional feature that was declared absent beforehand."""


Judge = Callable[[Seen], Iterable[Finding | Note]]


@dataclass(frozen=True)
class Check(Generic[Seen]):
    id: str
    level: Level
    spec: str
    fix: str
    side: Side | None
    """Whose fault a failure is. None leaves that to the reference client and server."""
    judge: Judge[Seen]

    @property
    def explanation(self) -> str:
        return inspect.getdoc(self.judge) or ""

    @property
    def summary(self) -> str:
        return " ".join(self.explanation.partition("\n\n")[0].split())

    @property
    def info(self) -> CheckInfo:
        return CheckInfo(
            id=self.id, level=self.level, spec=self.spec, summary=self.summary, fix=self.fix
        )


REGISTRY: dict[str, Check[Any]] = {}


def check(
    check_id: str, *, level: Level, spec: str, fix: str, side: Side | None = Side.SERVER
) -> Callable[[Judge[Seen]], Check[Seen]]:
    """Register a pure function from an observation to findings. Its docstring is public."""

    def register(judge: Judge[Seen]) -> Check[Seen]:
        if not _ID.fullmatch(check_id) or check_id in REGISTRY:
            raise ValueError(f"the check id {check_id} is malformed or taken")
        REGISTRY[check_id] = registered = Check(check_id, level, spec, fix, side, judge)
        return registered

    return register


@dataclass(frozen=True)
class ResultLabel:
    """What a result is about."""

    client: str
    server: str
    case: str = ""
    binding: str | None = None

    def result(self, check: Check[Any], verdict: Verdict, message: str, **details: Any) -> Result:
        return Result(
            check=check.id,
            case=self.case,
            client=self.client,
            server=self.server,
            binding=self.binding,
            level=check.level,
            verdict=verdict,
            message=message,
            **details,
        )

    def unjudged(
        self, check: Check[Any], cause: Blocked | Unsupported, redactor: Redactor
    ) -> Result:
        reason = redactor.text(str(cause))
        if isinstance(cause, Blocked):
            return self.result(check, Verdict.BLOCKED, reason, blocked_by=cause.by)
        return self.result(check, Verdict.UNSUPPORTED, reason)


def evaluate(check: Check[Seen], seen: Seen, subject: ResultLabel, redactor: Redactor) -> Result:
    try:
        remarks = list(check.judge(seen))
    except (Blocked, Unsupported) as cause:
        return subject.unjudged(check, cause, redactor)
    notes = [remark for remark in remarks if isinstance(remark, Note)]
    details = {name: value for note in notes for name, value in vars(note).items() if value}
    message = details.pop("message", check.summary)
    if findings := [remark for remark in remarks if isinstance(remark, Finding)]:
        return subject.result(check, Verdict.FAIL, **_failure(check, findings, redactor), **details)
    return subject.result(check, Verdict.PASS, redactor.text(message), **details)


def _failure(check: Check[Any], findings: list[Finding], redactor: Redactor) -> dict[str, Any]:
    def clean(value: str | None) -> str | None:
        return value and shorten(redactor.text(value), _VALUE_LIMIT)

    messages = list(dict.fromkeys(finding.message for finding in findings))
    if len(messages) > _FINDINGS_SHOWN:
        messages[_FINDINGS_SHOWN:] = [f"and {len(messages) - _FINDINGS_SHOWN} more"]
    shown = findings[:_FINDINGS_SHOWN]
    exchanges = {id(exchange): exchange for finding in shown for exchange in finding.exchanges}
    first = findings[0]
    return {
        "message": clean("; ".join(messages)),
        "side": first.side or check.side,
        "failure_kind": first.kind,
        "expected": clean(first.expected),
        "received": clean(first.received),
        "exchanges": [evidence_of(exchange, redactor) for exchange in exchanges.values()],
    }
