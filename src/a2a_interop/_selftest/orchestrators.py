"""Runs a proof's orchestrator as `run` would run a user's image."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from a2a_interop._config import OwnServer
from a2a_interop._core import Cell
from a2a_interop._defects.sources import our_stacks
from a2a_interop._faults.altered_orchestrator import VARIABLE, AlteredOrchestrator
from a2a_interop._peers.agent_stack import agent_stack
from a2a_interop._peers.platform import Platform
from a2a_interop._reference import stack as reference
from a2a_interop._results import REFERENCE, Result
from a2a_interop._runner.catalogue import agent_cases
from a2a_interop._runtimes.base import OwnImage, Program
from a2a_interop._selftest.inline_runtime import InlineProgram, InlineRuntime
from a2a_interop._stacks.catalogue import Catalogue


class _Listening(InlineProgram):
    def __init__(self, port: int) -> None:
        super().__init__({})
        self._port = port

    def local_port(self, port: int) -> int:
        return self._port


class _Runtime(InlineRuntime):
    def __init__(self, peer: AlteredOrchestrator) -> None:
        super().__init__({}, reference.build)
        self._peer = peer

    async def launch_own(
        self, image: OwnImage, command: Sequence[str], environment: Mapping[str, str], port: int
    ) -> Program:
        program = _Listening(
            await self._running.enter_async_context(self._peer.serving(environment))
        )
        self._running.push_async_callback(program.stop)
        return program


async def results_of_orchestrator(peer: AlteredOrchestrator) -> list[Result]:
    """Of all its checks. The reference stands for our servers."""
    client, server = (each for each in our_stacks() if each.name == REFERENCE)
    # With no variant and no gRPC it needs no thread, and so a stall takes no real time.
    lacks = {**server.manifest.lacks, "grpc": "It is not needed here."}
    manifest = server.manifest.model_copy(update={"variants": {}, "lacks": lacks})
    entry = OwnServer(name="orchestrator", image="inline", downstream_env=VARIABLE, **peer.entry)
    own = agent_stack(entry, Path(), Platform())
    catalogue = Catalogue([client, replace(server, manifest=manifest), own])
    cases = agent_cases(Cell(client.variants[""], own.variants[""]))
    return await _Runtime(peer).results_of(cases, catalogue)
