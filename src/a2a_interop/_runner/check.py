"""Checks deployed agents with the reference client alone. No stack is started."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from a2a_interop import __version__
from a2a_interop._accepted import load_accepted
from a2a_interop._config import Target
from a2a_interop._core import Cell
from a2a_interop._curl import command_line
from a2a_interop._defects.entries import Defect
from a2a_interop._defects.known import KnownDefects
from a2a_interop._gate import ExitCode
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._redaction import Redactor
from a2a_interop._report import make_report_folder, publish
from a2a_interop._results import REFERENCE, Results, Verdict
from a2a_interop._runner.catalogue import agent_cases
from a2a_interop._runner.progress import Progress
from a2a_interop._runner.runner import Runner, run_info
from a2a_interop._runner.signals import stop_on_sigterm
from a2a_interop._runner.stacks import RunningStacks, target_stack
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._stacks.catalogue import Catalogue
from a2a_interop._stacks.stack import Stack


class AgentCheck(Runner):
    def __init__(
        self, targets: Sequence[Target], accepted: Sequence[Defect] = (), *, strict: bool = False
    ) -> None:
        """Reads the targets' secrets, and raises UsageError if one is missing. Sends nothing."""
        self._client = Stack.load(SUITE_ROOT / "clients" / REFERENCE, "client").variants[""]
        self._servers = [target_stack(target).variants[""] for target in targets]
        stacks = RunningStacks(ProcessRuntime(print), "", Catalogue([]))
        for server in self._servers:
            stacks.deployed(server.stack)
        cases = [case for each in self._servers for case in agent_cases(Cell(self._client, each))]
        super().__init__(stacks, KnownDefects(accepted), cases, run_info("check", strict=strict))

    def results(self, *, interrupted: bool = False) -> Results:
        results = self.conclude([self._client, *self._servers], interrupted=interrupted)
        for client in results.stacks[:1]:
            client.versions = {"a2a-interop": __version__}
        judged = {result.check for result in results.results}
        results.checks = [check for check in results.checks if check.id in judged]
        return results


async def check_target(target: Target, accepted: Sequence[Defect] = ()) -> Results:
    agent_check = AgentCheck([target], accepted)
    await agent_check.run()
    return agent_check.results()


def check_and_publish(
    targets: Sequence[Target],
    out: Path,
    options: Sequence[str],
    *,
    strict: bool,
    accepted: Path | None = None,
) -> ExitCode:
    """`options` are those that a rerun needs, as they were typed."""
    agent_check = AgentCheck(targets, load_accepted(accepted), strict=strict)
    # Before any message is paid for.
    make_report_folder(out)
    stop_on_sigterm()
    progress, interrupted = Progress(lambda: agent_check.progress), False
    agent_check.announce = progress.say
    progress.start()
    try:
        asyncio.run(agent_check.run())
    except KeyboardInterrupt:
        interrupted = True
    finally:
        progress.stop()
    results = agent_check.results(interrupted=interrupted)
    # Some checks read the traffic of others, so an agent is checked again whole.
    reruns = {each.label: _rerun(each, options, agent_check.stacks.redactor) for each in targets}
    for result in results.results:
        if result.verdict in (Verdict.FAIL, Verdict.ERROR):
            result.rerun = reruns.get(result.server)
    return publish(results, out)


def _rerun(target: Target, options: Sequence[str], redactor: Redactor) -> str:
    name = target.argument
    words = [*options, "--", name] if name.startswith("-") else [name, *options]
    return command_line(["a2a-interop", "check", *words], redactor)
