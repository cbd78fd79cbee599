"""Decides whether a case is played again, and what all of its plays add up to."""

from collections.abc import Callable
from typing import Any

from a2a_interop._core import Check, Disturbed, Finding, Observation, Scenario
from a2a_interop._results import AVAILABILITY, Confirmation, FailureKind, Result, Verdict

MOST_PLAYS = 5
ALWAYS, _SOMETIMES = 3, 2
"""The failures that confirm a fault which shows in every play, and one which comes and goes."""


class Plays:
    """One check's results on one scenario, in the order in which it was played."""

    def __init__(self, check: Check[Any], would_fail_the_gate: Callable[[Result], bool]) -> None:
        self._check, self._would_fail_the_gate = check, would_fail_the_gate
        self._failures: list[Result] = []
        self._passes: list[Result] = []
        self._unjudged: Result | None = None
        self._is_settled = False
        self._is_all_chance = True
        self.is_open = False
        """Another play is wanted."""
        self.senders: set[Scenario[Any]] = set()
        """Those that sent the evidence, which a check of every response does not do itself."""

    def add(self, observation: Observation[Any], result: Result | None) -> None:
        if result and result.verdict is Verdict.FAIL:
            self._add_failure(observation, result)
        elif result and result.verdict is Verdict.PASS:
            self._passes.append(result)
        else:
            seen = observation.seen
            is_unlucky = isinstance(seen, Disturbed) and seen.is_worth_a_replay
            if not (is_unlucky and self._unjudged):
                self._unjudged = result
            is_put_off = bool(self._failures) and self.waits_for_another
            self.is_open = (is_unlucky or is_put_off) and not self._is_settled
            return
        # Disturbances that recurred by chance were no evidence after all.
        are_disturbances = all(f.failure_kind is FailureKind.TRANSPORT for f in self._failures)
        if self._passes and (are_disturbances or self._is_all_chance):
            self._failures, self._is_settled = [], True
        enough = MOST_PLAYS if self._is_all_chance else _SOMETIMES if self._passes else ALWAYS
        self._is_settled |= len(self._failures) >= enough
        self.is_open = not self._is_settled

    def _add_failure(self, observation: Observation[Any], result: Result) -> None:
        self._failures.append(result)
        kind = result.failure_kind
        is_worth_a_replay = kind is FailureKind.TRANSPORT or self._would_fail_the_gate(result)
        # A timeout that is held against the agent has had a second, longer wait already.
        if kind is FailureKind.TIMEOUT or not is_worth_a_replay:
            self._is_settled, self._is_all_chance = True, False
            return
        findings = [f for f in self._check.judge(observation.seen) if isinstance(f, Finding)]
        self._is_settled |= any(finding.is_conclusive for finding in findings)
        self._is_all_chance &= all(finding.may_be_chance for finding in findings)
        senders = (each.sent_by for finding in findings for each in finding.exchanges)
        self.senders.update(each for each in senders if isinstance(each, Scenario))

    @property
    def waits_for_another(self) -> bool:
        """Another check's failure blocked it, and that may not come again."""
        by = self._unjudged.blocked_by if self._unjudged else None
        return by not in (None, AVAILABILITY) and not self._is_settled

    @property
    def result(self) -> Result | None:
        if not self._failures:
            return self._passes[0] if self._passes else self._unjudged
        failures, plays = len(self._failures), len(self._failures) + len(self._passes)
        result = self._failures[0].model_copy()
        if plays > 1:
            result.confirm(Confirmation(plays=plays, failures=failures))
        if self._passes and not self._is_settled:
            result.tolerated = "it was seen only once"
        elif self._is_all_chance and self._unjudged and not self._is_settled:
            result.tolerated = "it may be chance, and could not be confirmed"
        return result
