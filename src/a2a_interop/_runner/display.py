"""Shows a run's progress on standard error: a live grid in a terminal, plain lines elsewhere."""

import os
import sys
from collections import Counter
from collections.abc import Sequence

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from a2a_interop._core.case import Case
from a2a_interop._report import grid
from a2a_interop._results import Result


class Display:
    def __init__(self, cases: Sequence[Case], results: list[Result]) -> None:
        self._cases = len(cases)
        self._planned = Counter(
            (case.client.name, case.server.name)
            for case in cases
            if not case.client.variant_name and not case.server.variant_name
        )
        self._results = results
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

    def start(self) -> None:
        if self._console.is_terminal:
            self._live.start()

    def stop(self) -> None:
        self._live.stop()

    def _render(self) -> RenderableType:
        results = list(self._results)
        pending = self._planned - Counter((result.client, result.server) for result in results)
        clients = list(dict.fromkeys(client for client, _ in self._planned))
        servers = list(dict.fromkeys(server for _, server in self._planned))
        status = f"{len(results):,} of {self._cases:,} checks" if results else "starting stacks"
        return Group(grid(clients, servers, results, pending), Text(status, "dim"))
