"""Everything that topics share while one target is checked."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from a2a_interop._config import Target
from a2a_interop._core.check import Blocked, Check, ResultLabel, evaluate
from a2a_interop._credentials.access import Access
from a2a_interop._peers.budget import Budget
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._redaction import Redactor
from a2a_interop._results import REFERENCE, Result, Verdict
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json


@dataclass
class Assignment:
    """One run of one topic."""

    checks: tuple[Check[Any], ...]
    endpoint: Endpoint | None = None
    judged: set[str] = field(default_factory=set)

    @property
    def unjudged(self) -> list[Check[Any]]:
        return [check for check in self.checks if check.id not in self.judged]


assignment: ContextVar[Assignment] = ContextVar("assignment")


@dataclass
class Session:
    target: Target
    """The user's settings, with `url` as they typed it."""
    access: Access
    redactor: Redactor
    budget: Budget
    card: Json
    card_exchange: Exchange
    """The request that got the card, made with the credential, after any redirect."""
    endpoints: list[Endpoint]
    """One for each interface that we may and can call, in the card's order."""
    results: list[Result]

    def judge(
        self, seen: Any, *checks: Check[Any], endpoint: Endpoint | None = None, case: str = ""
    ) -> None:
        """Evaluate `checks`, or else all of the running topic's, on one observation.

        `line` defaults to the topic's own. `case` tells apart several results on one line.
        """
        running = assignment.get()
        subject = subject_of(self.target, endpoint or running.endpoint, case)
        for check in checks or running.checks:
            self.results.append(evaluate(check, seen, subject, self.redactor))
            running.judged.add(check.id)

    def block(
        self, cause: Blocked, *checks: Check[Any], endpoint: Endpoint | None = None, case: str = ""
    ) -> None:
        """For one case of several, where to raise `cause` would end the topic."""
        subject, reason = subject_of(self.target, endpoint, case), self.redactor.text(str(cause))
        for check in checks:
            self.results.append(subject.result(check, Verdict.BLOCKED, reason, blocked_by=cause.by))


def subject_of(target: Target, endpoint: Endpoint | None, case: str = "") -> ResultLabel:
    if endpoint is None:
        return ResultLabel(REFERENCE, target.label, case)
    case = f"{endpoint.case}, {case}" if case else endpoint.case
    return ResultLabel(REFERENCE, target.label, case, endpoint.interface.binding)
