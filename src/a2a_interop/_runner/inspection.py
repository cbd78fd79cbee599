"""Plays the scenarios that need no client stack on one agent, within its deadline."""

import asyncio
import inspect
from collections.abc import Sequence
from typing import Any

from a2a_interop._core import Blocked, Need, Observation, Order, Scenario
from a2a_interop._core.case import Case
from a2a_interop._errors import HarnessError
from a2a_interop._gate import fails_gate
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import Discovery
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.limits import large_body_turn
from a2a_interop._results import Result
from a2a_interop._subjects.calls.opening_checks import deadline
from a2a_interop._subjects.calls.opening_scenarios import time_allowed, unusable_interfaces
from a2a_interop._subjects.calls.prompts import NO_INTERFACE
from a2a_interop._subjects.card.discovery_checks import available
from a2a_interop._text import shorten

_PHASES = ([Order.ALONE], [Order.FIRST, Order.EARLY, Order.USUAL], [Order.LAST])


class Inspection:
    """What it has learned can be read however `play` ends."""

    def __init__(self, agent: Agent, cases: Sequence[Case]) -> None:
        self._agent = agent
        self._cases = cases
        self._seen: dict[tuple[Scenario[Any], Endpoint | None], list[Observation[Any]]] = {}
        self._obstacle: Exception = Blocked("the run was interrupted")
        """Why a scenario saw nothing."""
        self._incomplete: list[str] = []

    async def play(self) -> None:
        agent = self._agent
        large_body_turn.set(agent.budget.large_body)
        try:
            async with asyncio.timeout(agent.deadline.seconds):
                await self._play_in_order()
        except TimeoutError:
            agent.deadline.has_passed = True
            self._obstacle = Blocked("the deadline passed first", deadline.id)
            self._seen[time_allowed, None] = [Observation(agent.deadline)]
            self._incomplete.append(f"was not fully checked in {agent.deadline.seconds:g} s")
        except HarnessError as error:
            self._obstacle = error

    async def _play_in_order(self) -> None:
        discovery = await self._agent.discover()
        scenarios = dict.fromkeys(each for case in self._cases for each in case.scenarios)
        playable = [each for each in scenarios if discovery.card or Need.CARD not in each.needs]
        playable.sort(key=lambda each: each.order)
        for phase in _PHASES:
            async with asyncio.TaskGroup() as group:
                for each in playable:
                    for endpoint in self._places_of(each) if each.order in phase else ():
                        group.create_task(self._record(each, endpoint))
        if discovery.card is None:
            self._explain_no_card(discovery)
        else:
            self._agent.deadline.has_passed = False
            self._obstacle = Blocked(NO_INTERFACE + self._why_no_interface())

    def _places_of(self, scenario: Scenario[Any]) -> Sequence[Endpoint | None]:
        """None stands for the agent as a whole."""
        return self._agent.endpoints if Need.INTERFACE in scenario.needs else [None]

    async def _record(self, scenario: Scenario[Any], endpoint: Endpoint | None) -> None:
        def keep(observation: Observation[Any]) -> None:
            self._seen.setdefault((scenario, endpoint), []).append(observation)

        observed = endpoint.observed if endpoint else Observation
        try:
            if endpoint and Need.ADMISSION in scenario.needs:
                await endpoint.opened()
            if inspect.isasyncgenfunction(scenario.play):
                async for observation in scenario.play(self._agent):
                    keep(observation)
                self._seen.setdefault((scenario, endpoint), [])
            else:
                keep(observed(await scenario(endpoint or self._agent)))
        except Exception as cause:
            keep(observed(cause))

    def _explain_no_card(self, discovery: Discovery) -> None:
        try:
            list(available.judge(discovery))
        except Blocked as cause:
            self._obstacle = Blocked(str(cause), available.id)
            self._incomplete.append(f"was not checked: {cause}")
        else:
            self._obstacle = Blocked("no card was found", available.id)
            if discovery.exchanges[0].status in (None, 502, 503, 504):
                self._incomplete.append("never answered")

    def _why_no_interface(self) -> str:
        refusals = self._seen.get((unusable_interfaces, None), [])
        return next((f": {each.seen}" for each in refusals), "")

    def observations(self, case: Case) -> list[Observation[Any]]:
        seen: list[Observation[Any]] = []
        for scenario in case.scenarios:
            for endpoint in self._places_of(scenario):
                unplayed: list[Observation[Any]] = (
                    [endpoint.observed(self._obstacle)] if endpoint else []
                )
                seen += self._seen.get((scenario, endpoint), unplayed)
        was_played = (
            (scenario, place) in self._seen
            for scenario in case.scenarios[:1]
            for place in self._places_of(scenario)
        )
        return seen if seen or any(was_played) else [Observation(self._obstacle)]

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
            if not failures and all(each.closed for each in agent.endpoints):
                why = agent.endpoints[0].closed if agent.endpoints else self._obstacle
                reasons.append(f"was not called: {why}")
        return [
            shorten(agent.redactor.text(f"{agent.target.label} {each}"), 600) for each in reasons
        ]
