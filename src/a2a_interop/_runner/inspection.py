"""Plays the scenarios that need no client stack on one agent, within its deadline."""

import asyncio
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from a2a_interop._core import Blocked, Disturbed, Need, Observation, Order, Scenario
from a2a_interop._core.case import Case
from a2a_interop._errors import HarnessError
from a2a_interop._gate import fails_gate
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import Discovery
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.limits import large_body_turn
from a2a_interop._results import Result
from a2a_interop._runner.confirmation import MOST_PLAYS, Plays
from a2a_interop._subjects.calls.opening_checks import deadline
from a2a_interop._subjects.calls.opening_scenarios import (
    first_requests,
    time_allowed,
    unusable_interfaces,
)
from a2a_interop._subjects.calls.prompts import NO_INTERFACE
from a2a_interop._subjects.card.discovery_checks import available
from a2a_interop._text import plural, shorten

_LATER_PHASES = ([Order.LATE], [Order.QUIET], [Order.LAST], [Order.APART])
_PHASES = ([Order.ALONE], [Order.FIRST, Order.EARLY, Order.USUAL], *_LATER_PHASES)
_PHASES_UNDER_A_CAP = ([Order.ALONE], [Order.FIRST], [Order.EARLY, Order.USUAL], *_LATER_PHASES)


_Spot = tuple[Scenario[Any], str | None]
"""A scenario and the interface that it is played on. None stands for the agent as a whole."""


class Inspection:
    """What it has learned can be read however `play` ends."""

    def __init__(
        self,
        agent: Agent,
        cases: Sequence[Case],
        evaluate: Callable[[Case, Observation[Any]], Result | None],
        would_fail_the_gate: Callable[[Result], bool],
    ) -> None:
        self._agent, self._cases = agent, cases
        self._evaluate, self._would_fail_the_gate = evaluate, would_fail_the_gate
        self._seen: dict[_Spot, list[Observation[Any]]] = {}
        self._plays: dict[tuple[Case, _Spot], Plays] = {}
        self._closed: list[Exception | None] = []
        """What kept us out of each interface."""
        self._running: set[_Spot] = set()
        self._obstacle: Exception = Blocked("the run was interrupted")
        """Why a scenario saw nothing."""
        self._incomplete: list[str] = []

    async def play(self, announce: Callable[[str], object] | None) -> None:
        agent = self._agent
        large_body_turn.set(agent.budget.large_body)
        try:
            async with agent.deadline.running():
                await agent.discover()
                if announce and (cost := self._further_cost()):
                    announce(agent.redactor.text(f"{agent.target.label}: {cost}"))
                await self._play_all()
                await self._confirm()
        except TimeoutError:
            # A failure that there was no time to confirm stands.
            if agent.deadline.has_passed is None:
                self._note_the_deadline()
        except HarnessError as error:
            self._obstacle = error

    def _further_cost(self) -> str | None:
        agent, target = self._agent, self._agent.target
        spots = {spot for case in self._cases for spot in self._spots_of(case)}
        counts = (
            (scenario.most_messages, self._endpoint(interface) or agent)
            for scenario, interface in spots
        )
        most = sum(count(peer) if callable(count) else count for count, peer in counts)
        options = ["--thorough"] * target.thorough + ["--examples"] * target.examples
        options += ["downstream_env"] * bool(agent.downstream)
        if not (options and most and agent.endpoints):
            return None
        cap = "--max-messages caps the total"
        if target.max_messages is not None:
            cap = f"the total is capped at {target.max_messages}"
        return (
            f"{' and '.join(options)} may send up to {plural(most, 'more message')}, "
            f"besides any to retry or to confirm a failure; {cap}"
        )

    def _note_the_deadline(self) -> None:
        allowed = self._agent.deadline
        allowed.has_passed = True
        self._obstacle = Blocked("the deadline passed first; raise --deadline", deadline.id)
        self._seen[time_allowed, None] = [Observation(allowed)]
        self._incomplete.append(f"was not fully checked in {allowed.seconds:g} s; raise --deadline")

    async def _play_all(self) -> None:
        discovery = await self._agent.discover()
        spots = (spot for case in self._cases for spot in self._spots_of(case))
        playable = [each for each in spots if discovery.card or Need.CARD not in each[0].needs]
        await self._play(playable, self._seen)
        if discovery.card is None:
            self._explain_no_card(discovery)
        else:
            self._agent.deadline.has_passed = False
            self._closed = [each.closed for each in self._agent.endpoints]
            self._obstacle = Blocked(NO_INTERFACE + self._why_no_interface())

    async def _confirm(self) -> None:
        """Plays again what failed or was disturbed, and what was blocked by that."""
        seen = self._seen
        due = {
            (case, spot): Plays(case.check, self._would_fail_the_gate)
            for case in self._cases
            for spot in self._spots_of(case)
            if spot in seen and spot[1] and not spot[0].is_played_once
        }
        self._plays = due
        for left in reversed(range(MOST_PLAYS)):
            for (case, spot), plays in due.items():
                plays.add(seen[spot][0], self._evaluate(case, seen[spot][0]))
            interfaces = {spot[1] for (_, spot), plays in self._plays.items() if plays.is_open}
            if not interfaces or not left:
                return
            due = {
                (case, spot): plays
                for (case, spot), plays in self._plays.items()
                if spot[1] in interfaces and (plays.is_open or plays.waits_for_another)
            }
            seen = await self._play_anew((spot, plays.senders) for (_, spot), plays in due.items())

    async def _play_anew(
        self, due: Iterable[tuple[_Spot, Collection[Scenario[Any]]]]
    ) -> dict[_Spot, list[Observation[Any]]]:
        """Each spot comes with the other scenarios whose requests it reads."""
        spots = [
            (scenario, interface)
            for (own, interface), senders in due
            for scenario in (first_requests, own, *senders)
            if Need.INTERFACE in scenario.needs and not scenario.is_played_once
        ]
        seen: dict[_Spot, list[Observation[Any]]] = {}
        await self._agent.end_scenarios()
        await self._play(spots, seen)
        return seen

    async def play_again(
        self, wanted: Mapping[tuple[str, str], Collection[Scenario[Any]]]
    ) -> list[Result]:
        """Once more, apart from `results`. `wanted` has the senders, by check and case."""
        due = [
            (case, spot, wanted[key])
            for case in self._cases
            for spot in self._spots_of(case)
            if (endpoint := self._endpoint(spot[1])) and not spot[0].is_played_once
            if (key := (case.check.id, endpoint.observed(None, spot[0].case).case)) in wanted
        ]
        seen = await self._play_anew((spot, senders) for _, spot, senders in due)
        return list(filter(None, (self._evaluate(case, seen[spot][0]) for case, spot, _ in due)))

    def _spots_of(self, case: Case) -> list[_Spot]:
        interfaces = [each.case for each in self._agent.endpoints]
        return [
            (scenario, interface)
            for scenario in case.scenarios
            for interface in (interfaces if Need.INTERFACE in scenario.needs else [None])
        ]

    def _endpoint(self, interface: str | None) -> Endpoint | None:
        return next((each for each in self._agent.endpoints if each.case == interface), None)

    async def _play(
        self, spots: Sequence[_Spot], seen: dict[_Spot, list[Observation[Any]]]
    ) -> None:
        in_order = sorted(dict.fromkeys(spots), key=lambda spot: spot[0].order)
        for phase in _PHASES if self._agent.target.max_messages is None else _PHASES_UNDER_A_CAP:
            async with asyncio.TaskGroup() as group:
                for spot in in_order:
                    if spot[0].order in phase:
                        group.create_task(self._record(spot, seen))

    async def _record(self, spot: _Spot, seen: dict[_Spot, list[Observation[Any]]]) -> None:
        scenario, endpoint = spot[0], self._endpoint(spot[1])
        observed = partial(endpoint.observed, case=scenario.case) if endpoint else Observation
        self._running.add(spot)
        try:
            if endpoint and Need.ADMISSION in scenario.needs:
                await endpoint.opened()
            async with self._agent.scenario_turn:
                if inspect.isasyncgenfunction(scenario.play):
                    async for observation in scenario.play(self._agent):
                        seen.setdefault(spot, []).append(observation)
                    seen.setdefault(spot, [])
                else:
                    seen[spot] = [observed(await scenario(endpoint or self._agent))]
        except Exception as cause:
            seen.setdefault(spot, []).append(observed(cause))
        finally:
            self._running.discard(spot)

    @property
    def progress(self) -> str:
        agent, running = self._agent, {scenario for scenario, _ in self._running.copy()}
        waiting = [each.check.id for each in self._cases if running.intersection(each.scenarios)]
        doing = "judging the replies" if self._seen else "looking for the card"
        if waiting:
            others = f" and {plural(len(waiting) - 1, 'other check')}" if waiting[1:] else ""
            doing = f"{'confirming' if self._plays else 'running'} {waiting[0]}{others}"
        facts = [doing, f"{plural(agent.budget.messages_sent, 'message')} sent"]
        if trouble := agent.channel.trouble:
            facts.insert(1, f"trying again after {trouble}")
        facts.append(f"{max(agent.deadline.left, 0):.0f} s left")
        return agent.redactor.text(f"{agent.target.label}: {', '.join(facts)}")

    def _explain_no_card(self, discovery: Discovery) -> None:
        try:
            list(available.judge(discovery))
        except Disturbed as cause:
            self._obstacle = cause
        except Blocked as cause:
            self._obstacle = Blocked(str(cause), available.id)
            self._incomplete.append(f"was not checked: {cause}")
        else:
            self._obstacle = Blocked("no card was found", available.id)
            is_silent = discovery.exchanges[0].status is None and not discovery.is_on_disk
            if is_silent or discovery.disturbed:
                self._incomplete.append("never answered")

    def _why_no_interface(self) -> str:
        refusals = self._seen.get((unusable_interfaces, None), [])
        return next((f": {each.seen}" for each in refusals), "")

    def results(self, case: Case) -> list[Result]:
        spots, results = self._spots_of(case), []
        for spot in spots:
            endpoint = self._endpoint(spot[1])
            unplayed: list[Observation[Any]] = (
                [endpoint.observed(self._obstacle, spot[0].case)] if endpoint else []
            )
            if plays := self._plays.get((case, spot)):
                results.append(plays.result)
            else:
                results += [self._evaluate(case, each) for each in self._seen.get(spot, unplayed)]
        was_played = any(spot in self._seen for spot in spots if spot[0] is case.scenarios[0])
        if not results and not was_played:
            results.append(self._evaluate(case, Observation(self._obstacle)))
        return sorted(filter(None, results), key=lambda result: result.case)

    def why_incomplete(self, results: Sequence[Result]) -> list[str]:
        """A run that could call nothing must not look like a pass. Also names what is to blame."""
        agent, reasons = self._agent, list(self._incomplete)
        if agent.deadline.has_passed is False and not agent.target.card_only:
            failures = [result for result in results if fails_gate(result, strict=False)]
            by = next((result.check for result in failures if result.family == "card"), None)
            for result in results:
                if (
                    result.message.startswith(NO_INTERFACE)
                    and not result.case
                    and by != result.check
                ):
                    result.blocked_by = by
            is_shut_out = all(isinstance(each, Blocked) for each in self._closed)
            if not failures and is_shut_out and not any(r.confirmation for r in results):
                why = self._closed[0] if self._closed else self._obstacle
                reasons.append(f"was not called: {why}")
        return [
            shorten(agent.redactor.text(f"{agent.target.label} {each}"), 600) for each in reasons
        ]
