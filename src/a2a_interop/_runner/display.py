"""Shows a run's progress on standard error: a live grid in a terminal, plain lines elsewhere."""

import os
import sys
from collections.abc import Sequence

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from a2a_interop._core.case import Case
from a2a_interop._report import grid
from a2a_interop._results import Result


class Display:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._decided: dict[Case, list[Result]] = {}
        self._said: set[str] = set()
        # A copy of the descriptor, since pytest captures the original while a test runs.
        self._console = Console(file=os.fdopen(os.dup(sys.stderr.fileno()), "w"), highlight=False)
        self._live = Live(
            console=self._console,
            get_renderable=self._render,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def say(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self._console.print(Text(line, "dim"), soft_wrap=True)

    def start(self, decided: dict[Case, list[Result]]) -> None:
        """`decided` fills as the run goes on."""
        self._decided = decided
        if self._console.is_terminal:
            self._live.start()

    def stop(self) -> None:
        self._live.stop()

    def _render(self) -> RenderableType:
        decided = self._decided.copy()
        shown = [case for case in self._cases if not any(each.variant_name for each in case.cell)]
        pending = {
            (case.cell.client.name, case.cell.server.name) for case in shown if case not in decided
        }
        clients = list(dict.fromkeys(case.cell.client.name for case in shown))
        servers = list(dict.fromkeys(case.cell.server.name for case in shown))
        results = [result for each in decided.values() for result in each]
        status = (
            f"{len(decided):,} of {len(self._cases):,} checks" if decided else "starting stacks"
        )
        return Group(grid(clients, servers, results, pending), Text(status, "dim"))
