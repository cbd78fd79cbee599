"""Shows long work on standard error: live in a terminal, and a line now and then in a log."""

import sys
import threading
from collections.abc import Callable, Sequence
from typing import TextIO

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from a2a_interop._report.console import defuse
from a2a_interop._text import one_line

_FIRST_SECONDS = 1
_SECONDS_A_LINE = 10


class Progress:
    """It has a thread of its own, so that it goes on while the event loop is busy."""

    def __init__(
        self,
        lines: Callable[[], Sequence[str]],
        above: Callable[[], RenderableType] = Group,
        file: TextIO | None = None,
    ) -> None:
        self._lines, self._above = lines, above
        self._said: set[str] = set()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)
        self._console = Console(file=file or sys.stderr, highlight=False)

    def say(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self._console.print(self._as_text(line), soft_wrap=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def _show(self) -> None:
        if not self._console.is_terminal:
            while not self._stopped.wait(_SECONDS_A_LINE):
                self._console.print(Group(*map(self._as_text, self._lines())), soft_wrap=True)
        elif not self._stopped.wait(_FIRST_SECONDS):
            with Live(
                console=self._console,
                get_renderable=lambda: Group(self._above(), *map(self._as_text, self._lines())),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            ):
                self._stopped.wait()

    @staticmethod
    def _as_text(line: str) -> Text:
        return Text(defuse(one_line(line)), "dim")
