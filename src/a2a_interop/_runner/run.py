"""One run of the matrix: its stacks, and the results so far."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime

from a2a_interop import __version__
from a2a_interop._core.case import Case
from a2a_interop._core.check import ResultLabel
from a2a_interop._peers.agent_deployment import AgentDeployment
from a2a_interop._redaction import Redactor
from a2a_interop._results import REFERENCE, SCHEMA_VERSION, Result, Results, RunInfo, Verdict
from a2a_interop._runner.catalogue import all_checks
from a2a_interop._runner.display import Display
from a2a_interop._runner.inspection import TARGETS_AT_ONCE, Inspection
from a2a_interop._runner.judge import Judge
from a2a_interop._runner.plan import Plan
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._runtimes import choose_runtime
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._subjects.card.discovery_checks import available
from a2a_interop._text import plural


class MatrixRun:
    def __init__(
        self, plan: Plan, cases: Sequence[Case], agents: Sequence[StackVariant] = ()
    ) -> None:
        self.plan = plan
        self._cases = cases
        self._agents = agents
        self._decided: dict[str, list[Result]] = {}
        self._so_far: list[Result] = []
        self._incomplete: list[str] = []
        self._clock = time.perf_counter()
        run_id = secrets.token_hex(6)
        self._display = Display(cases, self._so_far)
        runtime, reason = choose_runtime(plan.runtime, run_id, self._display.say)
        self._display.say(f"runtime: {runtime.name} ({reason})")
        self._redactor = Redactor()
        self.fleet = RunningStacks(runtime, run_id, self._redactor)
        self._judge = Judge(self.fleet, plan.catalogue, plan.known, self._redactor)
        self.info = RunInfo(
            id=run_id,
            command="run",
            runtime=runtime.name,
            runtime_reason=reason,
            tool_version=__version__,
            started=datetime.now(UTC),
            strict=plan.strict,
            selection=plan.selection,
            shard=plan.shard,
        )

    def start(self) -> None:
        if self.plan.live:
            self._display.start()
        self._work = asyncio.create_task(self._run())

    @property
    def is_finished(self) -> bool:
        return self._work.done()

    async def finish(self) -> None:
        await asyncio.shield(self._work)

    def result_of(self, case: Case) -> Result:
        return self._decided[case.id][0]

    def results_of(self, agent: StackVariant) -> list[Result]:
        """Those of what `check` runs."""
        return self._decided[self.plan.conformance_id(agent)]

    async def _run(self) -> None:
        variants = (each for case in self._cases for each in (case.client, case.server))
        turns = asyncio.Semaphore(TARGETS_AT_ONCE)
        # An agent is inspected before any client calls it, so that this comes first under a cap.
        await asyncio.gather(
            self.fleet.boot({variant.stack for variant in variants}),
            *(self._inspect(agent, turns) for agent in self._agents),
        )
        await self._judge.prepare(self._cases)
        await asyncio.gather(*map(self._decide, self._cases))

    async def _inspect(self, agent: StackVariant, turns: asyncio.Semaphore) -> None:
        inspections: list[Inspection] = []
        results: list[Result] = []
        try:
            async with turns:
                deployment = await self.fleet.server(agent.stack)
                assert isinstance(deployment, AgentDeployment)
                await deployment.inspect(inspections.append)
        except Exception as error:
            results = [self._judge.breakdown(ResultLabel(REFERENCE, agent.name), available, error)]
        finally:
            for inspection in inspections:
                results += inspection.results
                self._incomplete += inspection.incomplete
            for result in results:
                self.plan.known.mark(result, {})
            self._record(results, self.plan.reference, agent, self.plan.conformance_id(agent))

    async def _decide(self, case: Case) -> None:
        try:
            result = await self._judge.decide(case)
        except Exception as error:
            result = self._judge.breakdown(case.subject, case.probe.check, error)
        self._record([result], case.client, case.server, case.id)

    def _record(
        self, results: list[Result], client: StackVariant, server: StackVariant, case_id: str
    ) -> None:
        for result in results:
            if result.verdict in (Verdict.FAIL, Verdict.ERROR):
                result.rerun = self._redactor.text(self.plan.rerun(client, server, case_id))
        self._decided[case_id] = results
        self._so_far += results

    async def close(self) -> None:
        self._work.cancel()
        try:
            await asyncio.gather(self._work, return_exceptions=True)
            await self._judge.close()
            await self.fleet.close()
        finally:
            self._display.stop()

    def conclude(self, *, interrupted: bool) -> Results:
        self.info.interrupted = interrupted
        self.info.seconds = round(time.perf_counter() - self._clock, 2)
        ids = [*(case.id for case in self._cases), *map(self.plan.conformance_id, self._agents)]
        in_order = [result for each in ids for result in self._decided.get(each, [])]
        judged = {("client", each.client) for each in in_order}
        judged |= {("server", each.server) for each in in_order}
        stacks = [
            self.fleet.describe(variant)
            for variant in dict.fromkeys(
                [*self.plan.clients, self.plan.reference, *self.plan.servers]
            )
            if (variant.stack.role, variant.name) in judged
        ]
        checks = all_checks()
        used = {result.check for result in in_order}
        if undecided := len(set(ids) - self._decided.keys()):
            self._incomplete.append(f"{plural(undecided, 'case')} did not run")
        results = Results(
            schema_version=SCHEMA_VERSION,
            run=self.info,
            stacks=stacks,
            checks=[check.info for check in checks.values() if check.id in used],
            incomplete=self._incomplete,
            results=in_order,
        )
        self.plan.known.account_for(results, checks)
        return results
