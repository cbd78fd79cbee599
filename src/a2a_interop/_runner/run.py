"""One run of the matrix: a runner with a runtime, its progress and a way to rerun each failure."""

import asyncio
import os
import sys
from collections.abc import Iterable, Sequence

from rich.console import RenderableType

from a2a_interop._core.case import Case
from a2a_interop._curl import command_line
from a2a_interop._report import grid
from a2a_interop._results import Results, Verdict
from a2a_interop._runner.plan import Plan
from a2a_interop._runner.progress import Progress
from a2a_interop._runner.runner import Runner, run_info
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._runtimes import choose_runtime
from a2a_interop._stacks.stack import StackVariant


class MatrixRun:
    def __init__(self, plan: Plan, cases: Sequence[Case]) -> None:
        self.plan = plan
        info = run_info("run", strict=plan.strict, selection=plan.selection, shard=plan.shard)
        self._shown = [case for case in cases if not any(each.variant_name for each in case.cell)]
        # A copy of the descriptor, since pytest captures the original while a test runs.
        stderr = os.fdopen(os.dup(2), "w", encoding=sys.stderr.encoding, errors="backslashreplace")
        self._progress = Progress(lambda: self.runner.progress, self._grid, stderr)
        runtime, info.runtime_reason = choose_runtime(plan.runtime, info.id, self._progress.say)
        info.runtime = runtime.name
        self._progress.say(f"runtime: {runtime.name} ({info.runtime_reason})")
        self.stacks = RunningStacks(runtime, info.id, plan.catalogue, self._progress.say)
        self.runner = Runner(self.stacks, plan.known, cases, info)
        self.runner.announce = self._progress.say

    def start(self) -> None:
        if self.plan.live:
            self._progress.start()

    def _grid(self) -> RenderableType:
        decided = self.runner.decided.copy()
        pairs = {case: (case.cell.client.name, case.cell.server.name) for case in self._shown}
        clients, servers = (list(dict.fromkeys(pair[n] for pair in pairs.values())) for n in (0, 1))
        pending = {pair for case, pair in pairs.items() if case not in decided}
        results = [result for each in decided.values() for result in each]
        classes = {defect.id: defect.class_ for defect in self.plan.known.defects}
        return grid(clients, servers, results, pending, classes)

    async def start_stacks(self, variants: Iterable[StackVariant]) -> None:
        """Those of the cases, and these for the tests that make calls of their own."""
        await asyncio.gather(
            self.runner.begin(), self.stacks.boot({each.stack for each in variants})
        )

    async def close(self) -> None:
        try:
            await self.runner.close()
        finally:
            self._progress.stop()

    def conclude(self, *, interrupted: bool) -> Results:
        plan = self.plan
        for case, results in self.runner.decided.items():
            for result in results:
                if result.verdict in (Verdict.FAIL, Verdict.ERROR):
                    result.rerun = command_line(plan.rerun(case), self.stacks.redactor)
        variants = [*plan.clients, plan.reference, *plan.servers]
        return self.runner.conclude(variants, interrupted=interrupted)
