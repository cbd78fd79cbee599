"""Gives each case its results: what happened, whose fault it is, and whether a remedy works.

`check`, `run`, the pytest plugin and the selftest all come through here.
"""

import asyncio
import random
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import chain
from typing import Any, Literal

from a2a_interop import __version__
from a2a_interop._core import Cell, Observation, Order, Unsupported
from a2a_interop._core.case import Case
from a2a_interop._core.verdicts import evaluate
from a2a_interop._defects.entries import Defect, Stacks
from a2a_interop._defects.known import KnownDefects, recognise_defects
from a2a_interop._gate import fails_gate
from a2a_interop._once import Once
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_deployment import AgentDeployment
from a2a_interop._peers.agent_stack import AgentStack, is_target, past_the_gateway
from a2a_interop._peers.pair import Traffic
from a2a_interop._results import (
    ACCEPTED,
    AVAILABILITY,
    REFERENCE,
    SCHEMA_VERSION,
    VIA,
    RemedyTrial,
    Result,
    Results,
    RunInfo,
    Side,
    Verdict,
)
from a2a_interop._runner.catalogue import agent_cases, all_checks
from a2a_interop._runner.confirmation import MOST_PLAYS, Plays
from a2a_interop._runner.coverage import coverage_of
from a2a_interop._runner.hints import add_hints
from a2a_interop._runner.hops import Hops, plays_needed
from a2a_interop._runner.inspection import Inspection
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._stacks.catalogue import ROLES
from a2a_interop._stacks.stack import Stack, StackVariant
from a2a_interop._text import plural

_SCENARIOS_AT_ONCE = 16
_AGENTS_AT_ONCE = 8


class Runner:
    def __init__(
        self, stacks: RunningStacks, known: KnownDefects, cases: Sequence[Case], info: RunInfo
    ) -> None:
        self.stacks = stacks
        self.decided: dict[Case, list[Result]] = {}
        self.announce: Callable[[str], object] = lambda line: None
        """Tells the user what a check of their agent is about to cost."""
        self._stage = ""
        """What the run does before its first case is decided."""
        self._inspecting: list[Inspection] = []
        self._known = known
        self._cases = cases
        self._info = info
        self._started = time.perf_counter()
        self._inspected: dict[Case, list[Result]] = {}
        self._incomplete: list[str] = []
        self._heard: dict[Stack, list[str]] = {}
        self._hops: dict[Stack, Hops] = {}
        self._once = Once()
        self._scenario_slots = asyncio.Semaphore(_SCENARIOS_AT_ONCE)
        self._agent_slots = asyncio.Semaphore(_AGENTS_AT_ONCE)

    async def begin(self) -> None:
        """Starts the stacks, and sets every case going."""
        await self._once(self, self._play_in_order)

    async def run(self) -> None:
        """From start to end, for a caller that is not pytest."""
        try:
            await self.begin()
            await asyncio.gather(*map(self.judge, self._cases))
        finally:
            await self.close()

    async def judge(self, case: Case) -> list[Result]:
        """The run's scenarios are all played together, so this only waits for the case's own."""
        await self.begin()
        return await self._once(case, partial(self._decide, case))

    async def _play_in_order(self) -> None:
        pairs = [case for case in self._cases if case.is_of_a_pair and not case.declared_absent]
        agents = dict.fromkeys(case.cell for case in self._cases if not case.is_of_a_pair)
        # A user's agent is inspected before any client calls it, so this comes first under a cap.
        first = [cell for cell in agents if isinstance(cell.server.stack, AgentStack)]
        names = ", ".join(sorted({each.name for each in self.started_stacks}))
        self._stage = names and f"starting {names}"
        await asyncio.gather(self.stacks.boot(self.started_stacks), *map(self._inspect, first))
        self._stage = ""
        for case in pairs:
            if case.scenarios[0].order is Order.ALONE:
                await asyncio.wait([self._observe(case)])
        # Not beside the calls: on a loop that busy, gRPC holds events back, as if it buffered.
        self._stage = f"checking the conformance of {plural(len(agents), 'server')}"
        await asyncio.gather(*map(self._inspect, agents))
        self._stage = ""
        # In their own order, long stretches of cases would keep one stack busy and the rest idle.
        for case in random.Random(0).sample(pairs, len(pairs)):
            self._observe(case)
        for case in self._cases:
            self._once.start(case, partial(self._decide, case))

    @cached_property
    def started_stacks(self) -> set[Stack]:
        pairs = (each for case in self._cases if case.is_of_a_pair for each in case.cell)
        servers = (
            case.cell.server for case in self._cases if not is_target(case.cell.server.stack)
        )
        return {each.stack for each in (*pairs, *servers)}

    def _observe(self, case: Case, replay: int = 0) -> asyncio.Task[Observation[Any]]:
        [scenario] = case.scenarios

        async def play() -> Observation[Any]:
            try:
                pair = replace(await self.stacks.peer(case.cell), replay=replay)
                if isinstance(pair.deployment, AgentDeployment):
                    self._listen_to(case.cell.server, pair.deployment.agent)
                async with (
                    self.stacks.running(case.cell.server).scenario_turn,
                    self._scenario_slots,
                ):
                    seen = await scenario(pair)
                # A call that met a broken runtime or a dead server says nothing about the client.
                self.stacks.runtime.require_intact()
                pair.deployment.require_alive()
            except Exception as cause:
                seen = cause
            return Observation(seen, scenario.case)

        return self._once.start((scenario, case.cell, replay), play)

    def _listen_to(self, server: StackVariant, agent: Agent) -> None:
        """What it sends tells its framework, in a run of its clients' cases alone too."""
        self._heard.setdefault(server.stack, (agent.direct or agent).channel.heard)

    async def _inspect(self, cell: Cell) -> None:
        async def play() -> None:
            cases, judged = agent_cases(cell), self._inspected
            try:
                agent = await self.stacks.agent(cell.server)
            except Exception as error:
                judged |= {each: self._evaluate(each, Observation(error)) for each in cases}
                return
            is_new, hops = partial(self._is_new, cell), None
            if direct := past_the_gateway(cell):
                await self.stacks.agent(direct.server)
                hops = Hops(agent, cases, agent_cases(direct), self._result, is_new)
                self._hops[cell.server.stack] = hops
            inspection = hops or Inspection(agent, cases, self._result, is_new)
            is_users = isinstance(cell.server.stack, AgentStack)
            self._listen_to(cell.server, agent)
            try:
                # An agent's deadline starts with its turn.
                async with self._agent_slots:
                    self._inspecting += [inspection] * is_users
                    await inspection.play(self.announce if is_users else None)
            finally:
                self._inspecting = [each for each in self._inspecting if each is not inspection]
                judged |= {case: inspection.results(case) for case in cases}
                results = [result for case in cases for result in judged[case]]
                self._incomplete += inspection.why_incomplete(results)
                agent.coverage = list(coverage_of(agent, results))
                await agent.end_scenarios()
            if cell.server.stack not in self.started_stacks:
                await agent.close()

        await self._once(cell, play)

    def _result(self, case: Case, observation: Observation[Any]) -> Result | None:
        client, server = (each.name for each in case.cell)
        result = evaluate(case.check, observation, client, server, self.stacks.redactor)
        if result and result.verdict is Verdict.FAIL and not case.is_of_a_pair:
            result.side = result.side or Side.SERVER
        return result

    def _evaluate(self, case: Case, observation: Observation[Any]) -> list[Result]:
        return list(filter(None, [self._result(case, observation)]))

    def _described(self, cell: Cell) -> Stacks:
        return {(each.stack.role, each.name): self.stacks.describe(each) for each in cell}

    def _is_new(self, cell: Cell, failure: Result) -> bool:
        """Whether it needs confirming. An intermittent one does, for the checks that it blocks."""
        is_known = self._known.excuses_each_time(failure, self._described(cell))
        return fails_gate(failure, strict=self._info.strict) and not is_known

    async def _verdicts(self, case: Case) -> list[Result]:
        if not case.is_of_a_pair:
            await self._inspect(case.cell)
            return self._inspected.get(case, [])
        if reason := case.declared_absent:
            return self._evaluate(case, Observation(Unsupported(reason), case.scenarios[0].case))
        observation = await asyncio.shield(self._observe(case))
        results = self._evaluate(case, observation)
        if case.cell.server.platform and not isinstance(observation.seen, Exception):
            for result in results:
                result.simulated = (
                    result.simulated or self.stacks.running(case.cell.server).simulated
                )
        return results

    async def _decide(self, case: Case) -> list[Result]:
        results = await self._verdicts(case)
        for result in results:
            if defect := await self._explain(case, result):
                result.remedies = await self._try_remedies(case, result, defect)
        if case.is_of_a_pair and isinstance(case.cell.server.stack, AgentStack):
            results = [await self._confirmed(case, result) for result in results]
            for result in results:
                await self._blame_hop(case, result)
        self.decided[case] = results
        return results

    async def _explain(self, case: Case, result: Result) -> Defect | None:
        """Gives a failure its side, and its known defect."""
        if result.verdict is not Verdict.FAIL:
            return None
        if not (result.side or result.direct):
            result.side = await self._blame(case)
        return self._known.mark(result, self._described(case.cell))

    async def _confirmed(self, case: Case, result: Result) -> Result:
        """A user's agent may answer otherwise each time, which our script never does."""
        if result.verdict is not Verdict.FAIL:
            return result
        plays = Plays(case.check, partial(self._is_new, case.cell))
        plays.add(await asyncio.shield(self._observe(case)), result)
        for replay in range(1, MOST_PLAYS):
            if plays.is_open:
                observation = await asyncio.shield(self._observe(case, replay))
                plays.add(observation, self._result(case, observation))
        return plays.result or result

    async def _blame(self, case: Case) -> Side:
        """A side is at fault if it fails with the reference in the other's place too."""
        client, server = case.cell
        if server.name == REFERENCE:
            return Side.CLIENT
        for side, cell in (
            (Side.SERVER, Cell(self._reference_for(client, server), server)),
            (Side.CLIENT, Cell(client, self._reference_for(server, client))),
        ):
            results = await self._verdicts(replace(case, cell=cell))
            if any(result.verdict is Verdict.FAIL for result in results):
                return side
        return Side.PAIR

    async def _blame_hop(self, case: Case, failure: Result) -> None:
        """The gateway is at fault if the same client gets along with the agent directly."""
        cell = past_the_gateway(case.cell)
        is_explained = failure.known and not failure.known.startswith(ACCEPTED)
        if cell is None or failure.side in (None, Side.CLIENT) or is_explained:
            return
        direct, plays = replace(case, cell=cell), list[Result]()
        for replay in range(1 if case.scenarios[0].is_played_once else plays_needed(failure)):
            plays += self._evaluate(direct, await asyncio.shield(self._observe(direct, replay)))
            if any(each.verdict is not Verdict.PASS for each in plays):
                break
        hops = self._hops[case.cell.server.stack]
        seen = (await self._observe(direct)).seen
        exchanges = seen.exchanges if isinstance(seen, Traffic) else ()
        fails = any(each.verdict is Verdict.FAIL for each in plays)
        own = await self._blame(direct) if fails else Side.SERVER
        hops.blame_for_a_client(failure, plays, exchanges, own)
        self._incomplete += hops.why_not_told([failure])

    def _reference_for(self, variant: StackVariant, peer: StackVariant) -> StackVariant:
        """The reference in the same arrangement as `variant`, in a version that `peer` speaks."""
        name = VIA + REFERENCE if variant.stack.is_middle else REFERENCE
        return max(
            self.stacks.catalogue.find(variant.stack.role, name).stack.variants.values(),
            key=lambda each: (
                each.variant_name == variant.variant_name
                if variant.platform
                else not each.platform,
                each.address == variant.address,
                each.shares_protocol_with(peer),
            ),
        )

    async def _try_remedies(self, case: Case, failure: Result, defect: Defect) -> list[RemedyTrial]:
        trials = []
        for remedy in defect.remedies:
            client = _varied(case.cell.client, remedy.client_variant)
            server = _varied(case.cell.server, remedy.server_variant)
            is_a_change = (client, server) != case.cell and failure.is_among(remedy.checks)
            if is_a_change and client and server and client.shares_protocol_with(server):
                varied = replace(case, cell=Cell(client, server))
                for result in await self._verdicts(varied):
                    if result.case == failure.case:
                        await self._explain(varied, result)
                        facts = result.model_dump(
                            include=RemedyTrial.model_fields.keys() - {"text"}
                        )
                        trials.append(RemedyTrial(text=remedy.text, **facts))
        return trials

    @property
    def progress(self) -> list[str]:
        """What is going on now: for each user's agent, or else in the run as a whole."""
        done = f"{len(self.decided):,} of {plural(len(self._cases), 'check')} done"
        lines = [each.progress for each in self._inspecting[:_AGENTS_AT_ONCE]]
        return lines or [self._stage or done]

    async def close(self) -> None:
        await self._once.cancel()
        await self.stacks.close()

    def conclude(self, variants: Iterable[StackVariant], *, interrupted: bool = False) -> Results:
        """All that was learned. `variants` gives the order of the stacks."""
        self._info.interrupted = interrupted
        self._info.seconds = round(time.perf_counter() - self._started, 3)
        known = self._inspected | self.decided
        by_case = [known[case] for case in self._cases if case in known]
        if undecided := len(self._cases) - len(by_case):
            self._incomplete.append(f"{plural(undecided, 'case')} did not run")
        in_order = list(chain(*by_case))
        self._incomplete += _disturbed_servers(in_order)
        judged = {(role, getattr(each, role)) for each in in_order for role in ROLES}
        planned = {case.check for case in self._cases}
        shown = [each for each in dict.fromkeys(variants) if (each.stack.role, each.name) in judged]
        results = Results(
            schema_version=SCHEMA_VERSION,
            run=self._info,
            stacks=list(map(self.stacks.describe, shown)),
            checks=[check.info for check in all_checks().values() if check in planned],
            incomplete=list(dict.fromkeys(self._incomplete)),
            results=in_order,
        )
        for variant, info in zip(shown, results.stacks, strict=True):
            if isinstance(variant.stack, AgentStack):
                info.resembles = self._recognise(variant, in_order)
                add_hints(variant, in_order)
        self._known.account_for(results, all_checks())
        return results

    def _recognise(self, agent: StackVariant, results: list[Result]) -> list[str]:
        failures = [r for r in results if r.server == agent.name and r.verdict is Verdict.FAIL]
        heard = "\n".join(self._heard.get(agent.stack, []))
        return recognise_defects(failures, heard) if failures else []


def run_info(command: Literal["run", "check"], **fields: Any) -> RunInfo:
    usual = {"id": secrets.token_hex(6), "runtime": "none", "started": datetime.now(UTC)}
    return RunInfo(command=command, tool_version=__version__, **usual | fields)


def _disturbed_servers(results: Sequence[Result]) -> list[str]:
    """A run that disturbances cut short must not look like a pass."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        if result.blocked_by == AVAILABILITY:
            reasons[result.server][result.message] += 1
    return [
        f"{plural(counts.total(), 'check')} of {server} could not run: {counts.most_common()[0][0]}"
        for server, counts in reasons.items()
    ]


def _varied(variant: StackVariant, name: str | None) -> StackVariant | None:
    """None if the stack has no such variant, or if it would take the server off its platform."""
    if name is None:
        return variant
    named = (each for key, each in variant.stack.variants.items() if fnmatchcase(key, name))
    return next((each for each in named if each.platform == variant.platform), None)
