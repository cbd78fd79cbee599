"""What the fixtures for a client and a server yield, in matrix/ and through the plugin."""

from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

import pytest

from a2a_interop._core import Cell
from a2a_interop._core.cells import declared_absent
from a2a_interop._kit.script import BEHAVIOURS
from a2a_interop._peers.pair import Call
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._text import quote
from a2a_interop._user_files import suggestion


@dataclass(frozen=True)
class StartedServer:
    stacks: RunningStacks
    variant: StackVariant

    @property
    def name(self) -> str:
        return self.variant.name

    @property
    def url(self) -> str:
        """Raises HarnessError if the stack could not start."""
        return self.stacks.running(self.variant).url


@dataclass(frozen=True)
class StartedClient:
    stacks: RunningStacks
    variant: StackVariant

    @property
    def name(self) -> str:
        return self.variant.name

    def call(
        self, server: StartedServer, behaviour: str = "plain", *, streaming: bool = False
    ) -> Coroutine[Any, Any, Call]:
        """Ask for one behaviour of the script. Skips the test if the pair cannot make the call."""
        __tracebackhide__ = True
        cell = Cell(self.variant, server.variant)
        if behaviour not in BEHAVIOURS:
            raise ValueError(
                f"the script has no {quote(behaviour)}; {suggestion(behaviour, BEHAVIOURS)}"
            )
        if not cell.client.shares_protocol_with(cell.server):
            pytest.skip("the client and the server share no protocol version")
        if reason := streaming and declared_absent(cell, ["streaming"]):
            pytest.skip(reason)

        async def call() -> Call:
            return await (await self.stacks.pair(cell)).call(behaviour, streaming=streaming)

        return call()
