"""Inspects an agent directly and through its gateway, and tells whose fault each failure is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from a2a_interop._accepted import way_of_failing
from a2a_interop._core import Finding, Observation, Scenario
from a2a_interop._core.case import Case
from a2a_interop._errors import HarnessError
from a2a_interop._evidence import evidence_of
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import GIVE_A_CREDENTIAL
from a2a_interop._results import (
    AVAILABILITY,
    DirectResult,
    FailureKind,
    Level,
    Result,
    Side,
    Verdict,
)
from a2a_interop._runner.confirmation import ALWAYS, MOST_PLAYS
from a2a_interop._runner.inspection import Inspection
from a2a_interop._subjects.calls.admission import withheld
from a2a_interop._subjects.calls.opening_checks import admitted, deadline
from a2a_interop._subjects.calls.opening_scenarios import SERVES
from a2a_interop._subjects.card.discovery_checks import available
from a2a_interop._subjects.findings import DENIALS
from a2a_interop._subjects.gateways.differences import counterpart, differences
from a2a_interop._text import plural, shorten
from a2a_interop._wire.exchange import Exchange

_UNTOLD = "It may be the gateway's fault or the agent's"
_GIVE_A_CREDENTIAL = "pass --direct-bearer-env VAR, or set direct.credential in a2a-interop.toml"
_OF_A_MODEL = (FailureKind.CONTENT, FailureKind.PROVIDER)
_OF_THE_MOMENT = (AVAILABILITY, deadline.id)
_SAME_ORIGIN = "card/same-origin"
_ADDRESS = re.compile(r"https?://[^\s\",;]*")
_Key = tuple[str, str]
"""A check and a case."""


def _is_a_models(failure: Result) -> bool:
    return failure.failure_kind in _OF_A_MODEL and failure.family != "card"


def plays_needed(failure: Result) -> int:
    """How often it must pass directly before the gateway is blamed."""
    return MOST_PLAYS if _is_a_models(failure) or failure.is_intermittent else ALWAYS


class Hops(Inspection):
    """The inspection through the gateway, with a direct one beside it."""

    def __init__(
        self,
        agent: Agent,
        cases: Sequence[Case],
        direct_cases: Sequence[Case],
        evaluate: Callable[[Case, Observation[Any]], Result | None],
        would_fail_the_gate: Callable[[Result], bool],
    ) -> None:
        def evaluate_and_keep(case: Case, observation: Observation[Any]) -> Result | None:
            result = evaluate(case, observation)
            if result and result.verdict is Verdict.FAIL:
                findings = (f for f in case.check.judge(observation.seen) if isinstance(f, Finding))
                exchanges = [each for finding in findings for each in finding.exchanges]
                self._evidence.setdefault((result.check, result.case), exchanges)
            return result

        def needs_confirming(failure: Result) -> bool:
            """One failure beside one pass would say little of the gateway."""
            return would_fail_the_gate(failure) or self._is_suspect(failure)

        super().__init__(agent, cases, evaluate_and_keep, needs_confirming)
        assert agent.direct
        self._direct, self._direct_cases = agent.direct, direct_cases
        self._beside = Inspection(agent.direct, direct_cases, evaluate, lambda _: False)
        self._comparable = {case.check.id for case in direct_cases}
        self._evidence: dict[_Key, list[Exchange]] = {}
        self._direct_plays: dict[_Key, list[Result]] = defaultdict(list)
        self._cut_short: dict[_Key, str] = {}
        self._no_baseline: str | None = "the run was interrupted"
        self._is_direct_now = False

    async def play(self, announce: Callable[[str], object] | None) -> None:
        """One path after the other, so that the agent has no more at once than without --direct."""
        target = self._agent.target
        if announce and not target.card_only:
            cost = "--direct sends each message on both paths, and more to confirm a failure"
            if target.max_messages is not None:
                cost += f"; the total is capped at {target.max_messages}"
            announce(self._agent.redactor.text(f"{target.label}: {cost}"))
        self._is_direct_now = True
        await self._beside.play(announce)
        results = [result for case in self._direct_cases for result in self._beside.results(case)]
        self._add(results)
        self._no_baseline = self._why_no_baseline(results)
        self._is_direct_now = False
        await super().play(announce)
        self._is_direct_now = True
        with suppress(TimeoutError, HarnessError):
            async with self._direct.deadline.running():
                await self._confirm_passes()

    @property
    def progress(self) -> str:
        return self._beside.progress if self._is_direct_now else super().progress

    def _add(self, results: Iterable[Result]) -> None:
        for result in results:
            self._direct_plays[result.check, result.case].append(result)

    def _why_no_baseline(self, results: Sequence[Result]) -> str | None:
        """A direct address that is down, shut or mistyped says nothing about the agent."""
        direct = self._direct
        verdicts = defaultdict(list)
        for result in results:
            verdicts[result.check].append(result)
        if direct.discovery.card is None:
            return next((each.message for each in verdicts[available.id]), "no card was found")
        is_served = any(
            each.verdict is Verdict.PASS or self._is_surely_unserved(each)
            for each in verdicts[SERVES]
        )
        if is_served or direct.target.card_only:
            return None
        causes = [each for each in verdicts[admitted.id] if each.verdict is Verdict.FAIL]
        return next((each.message for each in causes + verdicts[SERVES]), "it has no interface")

    def _is_surely_unserved(self, result: Result) -> bool:
        """The agent answers at the very address in its card, and not as it declares."""
        endpoint = next((e for e in self._direct.endpoints if e.case == result.case), None)
        is_answered = result.verdict is Verdict.FAIL and result.failure_kind is FailureKind.PROTOCOL
        return bool(is_answered and endpoint and not self._direct.is_guessed(endpoint))

    def _direct_key(self, failure: Result) -> _Key | None:
        """None if its interface has no counterpart that we could call."""
        interface, comma, rest = failure.case.partition(", ")
        if (endpoint := self._endpoint(interface)) is None:
            return failure.check, failure.case
        other = self._direct.counterpart(endpoint)
        return (failure.check, other.case + comma + rest) if other else None

    def _plays_of(self, failure: Result) -> list[Result]:
        key = self._direct_key(failure)
        plays = self._direct_plays.get(key, []) if key else []
        return list(map(self._as_its_own_card, plays)) if failure.check == _SAME_ORIGIN else plays

    def _as_its_own_card(self, direct: Result) -> Result:
        """An agent may name its gateway, or itself by another name for this machine."""
        if direct.verdict is not Verdict.FAIL:
            return direct
        if self._direct.names_the_gateway:
            message = "the agent's card names the gateway"
        elif direct.level is Level.SHOULD:
            message = "the agent's card names the agent"
        else:
            return direct
        return direct.model_copy(update={"verdict": Verdict.PASS, "message": message})

    def _is_suspect(self, failure: Result) -> bool:
        is_compared = failure.check in self._comparable and not self._no_baseline
        return is_compared and all(_clears_the_agent(each) for each in self._plays_of(failure))

    async def _confirm_passes(self) -> None:
        """An agent that fails now and then must get the chance to do so directly."""
        results = [each for case in self._cases for each in Inspection.results(self, case)]
        for played in range(1, MOST_PLAYS):
            wanted = {
                key: self._senders_of(failure)
                for failure in results
                if failure.verdict is Verdict.FAIL and self._is_suspect(failure)
                if played < plays_needed(failure) and (key := self._direct_key(failure))
            }
            again = await self._beside.play_again(wanted) if wanted else []
            self._add(again)

    def _senders_of(self, failure: Result) -> set[Scenario[Any]]:
        senders = (each.sent_by for each in self._evidence.get((failure.check, failure.case), []))
        return {each for each in senders if isinstance(each, Scenario)}

    def results(self, case: Case) -> list[Result]:
        results = super().results(case)
        for failure in results:
            if failure.verdict is Verdict.FAIL:
                self._blame(failure)
        return results

    def _blame(self, failure: Result) -> None:
        exchanges = self._evidence.get((failure.check, failure.case), [])
        if failure.family == "gateway":
            # Its check has compared the two paths, and gave the exchange of each.
            conclusion = "The gateway's fault: it does not happen directly."
            other, failure.exchanges = failure.exchanges[1], failure.exchanges[::2]
            failure.direct = DirectResult(conclusion=conclusion, exchange=other)
            return
        if failure.check not in self._comparable:
            return
        key = self._direct_key(failure)
        self._conclude(failure, self._plays_of(failure), Side.SERVER, is_called=key is not None)
        is_judged = failure.direct and failure.direct.verdict in (Verdict.PASS, Verdict.FAIL)
        if exchanges and key and is_judged and not self._no_baseline:
            interface = key[1].partition(", ")[0]
            log = self._direct.channel.log or []
            self._show(failure, exchanges[0], [each for at, each in log if at in (interface, "")])

    def blame_for_a_client(
        self, failure: Result, plays: Sequence[Result], exchanges: Sequence[Exchange], own: Side
    ) -> None:
        """These are of the same client at the direct address. `own` is at fault if it fails."""
        self._conclude(failure, plays, own, is_called=True)
        if failure.direct and failure.exchanges:
            # The message if there was one, and not the request for the card.
            method = max(
                (each.method for each in failure.exchanges), key=lambda each: each != "GET"
            )
            if other := next((each for each in exchanges if each.method == method), None):
                failure.direct.exchange = evidence_of(other, self._agent.redactor)

    def _show(self, failure: Result, exchange: Exchange, candidates: Sequence[Exchange]) -> None:
        assert failure.direct
        is_of_the_card = exchange is self._agent.card_exchange or failure.check == available.id
        other = self._direct.card_exchange if is_of_the_card else counterpart(exchange, candidates)
        if other is None or (failure.side is Side.SERVER and _is_alike(failure)):
            return
        if exchange.is_withheld and other.status not in DENIALS:
            other = withheld(other)
        redactor = self._agent.redactor
        failure.direct.exchange = evidence_of(other, redactor)
        if failure.side is Side.GATEWAY:
            found = differences(failure.check, exchange, other, self._agent.card_exchange.url)
            failure.direct.differences = [shorten(redactor.text(each), 400) for each in found]

    def _conclude(
        self, failure: Result, plays: Sequence[Result], own: Side, *, is_called: bool
    ) -> None:
        failed = [each for each in plays if each.verdict is Verdict.FAIL]
        unjudged = [each for each in plays if not _clears_the_agent(each)]
        shown = next(iter(failed or unjudged or plays), None)
        failure.direct = direct = DirectResult(
            verdict=shown and shown.verdict,
            message=_for_direct(shown.plain_message) if shown else "",
            plays=len(plays),
            conclusion="",
        )
        side, doubt = failure.side, None
        if self._no_baseline:
            doubt = "the direct address could not be checked"
        elif not is_called:
            doubt = "this interface could not be called directly"
        elif failed and failure.check == admitted.id:
            doubt = "the credential of the direct address is refused too"
        elif failed:
            side, whose = own, "The agent's" if own is Side.SERVER else "Not the gateway's"
            how = "." if _is_alike(failure) else f", in another way: {direct.message}"
            direct.conclusion = f"{whose} fault: it fails directly too{how}"
        elif unjudged:
            doubt = f"directly the check gave no verdict ({direct.message})"
            if unjudged[0].verdict is Verdict.ERROR or unjudged[0].blocked_by in _OF_THE_MOMENT:
                self._cut_short[failure.check, failure.case] = direct.message
        elif _may_be_chance(failure, plays):
            doubt = "it was not seen directly, but it can come and go"
        else:
            side = Side.GATEWAY
            direct.conclusion = f"The gateway's fault: {_how_it_went(plays)}."
        if doubt:
            side, direct.conclusion = None, f"{_UNTOLD}: {doubt}."
        failure.side = side

    def why_not_told(self, results: Sequence[Result]) -> list[str]:
        """To have asked for the hop and not learned it, for a passing reason, is too little."""
        label = self._agent.target.label
        why = [
            self._cut_short[key] for r in results if (key := (r.check, r.case)) in self._cut_short
        ]
        if self._no_baseline:
            reasons = [f"the direct address of {label} could not be checked: {self._no_baseline}"]
        else:
            reasons = [f"a failure of {label} could not be tried directly: {e}" for e in why[:1]]
        return [shorten(self._agent.redactor.text(_for_direct(each)), 600) for each in reasons]

    def why_incomplete(self, results: Sequence[Result]) -> list[str]:
        return self.why_not_told(results) + super().why_incomplete(results)


def _clears_the_agent(direct: Result) -> bool:
    """An agent that is open to anyone has left authentication to the gateway."""
    is_open = direct.blocked_by == "auth/anonymous-refused"
    return is_open or direct.verdict in (Verdict.PASS, Verdict.UNSUPPORTED)


def _may_be_chance(failure: Result, plays: Sequence[Result]) -> bool:
    if failure.check in _OF_THE_MOMENT or failure.is_intermittent:
        return True
    failures = failure.confirmation.failures if failure.confirmation else 1
    return _is_a_models(failure) and min(failures, len(plays)) < ALWAYS


def _how_it_went(plays: Sequence[Result]) -> str:
    passes = sum(each.verdict is Verdict.PASS for each in plays)
    if not passes:
        return "directly the agent gives no occasion for it"
    return "directly it passes" + f", {plural(passes, 'time')} in a row" * (passes > 1)


def _is_alike(failure: Result) -> bool:
    """Whether it fails directly in the same way, whatever the addresses, ids and model's words."""
    assert failure.direct
    bare = failure.model_copy(update={"message": _ADDRESS.sub("", failure.plain_message)})
    return bool(re.search(way_of_failing(bare), _ADDRESS.sub("", failure.direct.message)))


def _for_direct(message: str) -> str:
    return message.replace(GIVE_A_CREDENTIAL, _GIVE_A_CREDENTIAL)
