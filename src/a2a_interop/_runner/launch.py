"""Runs the shipped pytest suite, out of reach of the user's own pytest setup."""

import os
import sys
from collections import Counter
from dataclasses import replace

import pytest

from a2a_interop._gate import ExitCode
from a2a_interop._kit.garbage import collect_garbage_rarely
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._runner.plan import Plan
from a2a_interop._runner.run import MatrixRun
from a2a_interop._text import visible

PLAN = pytest.StashKey[Plan]()
RUN = pytest.StashKey[MatrixRun]()


class _Handover:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.has_run = False
        self._own_tests = Counter[str]()

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[PLAN] = self._plan

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            pytest.exit(f"the suite could not load:\n{report.longreprtext}", ExitCode.INCOMPLETE)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """The report has each case. A test that makes calls of its own is named nowhere else."""
        if "cases" in report.keywords:
            return
        if report.when == "call" or not report.passed:
            self._own_tests[report.outcome] += 1
        if report.failed:
            print(f"FAILED {report.nodeid}\n{visible(report.longreprtext)}", file=sys.stderr)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """pytest's own terminal plugin, which would say why it stopped, is off."""
        if isinstance(excinfo.value, pytest.exit.Exception):
            print(f"Error: {excinfo.value.msg}", file=sys.stderr)

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.has_run = RUN in config.stash
        if counts := [f"{count} {outcome}" for outcome, count in self._own_tests.items()]:
            print(f"Tests outside the report: {', '.join(counts)}")


def launch(plan: Plan) -> int:
    collect_garbage_rarely()
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(variable, None)
    arguments = [
        *("-c", str(SUITE_ROOT / "tox.ini"), f"--rootdir={SUITE_ROOT}"),
        *(f"--confcutdir={SUITE_ROOT}", "--assert=plain", "--capture=no", f"-k={plan.keyword}"),
        *("-p", "pytest_asyncio.plugin", "-p", "no:terminal", "-p", "no:cacheprovider"),
        *("-p", "no:logging", "-p", "no:unraisableexception"),
        *(str(SUITE_ROOT / folder) for folder in ("matrix", "negative_controls")),
    ]
    handover = _Handover(replace(plan, live=True))
    status = pytest.main(arguments, plugins=[handover])
    if handover.has_run:
        return status
    is_usage = status in (pytest.ExitCode.USAGE_ERROR, ExitCode.USAGE)
    return ExitCode.USAGE if is_usage else ExitCode.INCOMPLETE
