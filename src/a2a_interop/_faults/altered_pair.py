"""Trials on a pair: the reference client and server, with one thing changed."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from starlette.types import ASGIApp

from a2a_interop._core.case import Case, Probe
from a2a_interop._faults.proof import Proof
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.driving import Call, Connect, Handler, Seen, Send, call_handler
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._known import KnownDefects
from a2a_interop._redaction import Redactor
from a2a_interop._reference import stack as reference
from a2a_interop._reference.caller import connect
from a2a_interop._results import REFERENCE, Result, with_variant
from a2a_interop._runner.judge import Judge
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._selftest.inline_runtime import InlineRuntime
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.reply import Reply


@cache
def _catalogue() -> Catalogue:
    return Catalogue(shipped_stacks())


@dataclass(frozen=True)
class AlteredPair:
    probes: Sequence[Probe]
    client: Connect = connect
    """How the client does `call`; see `misreading` and `miscalling`."""
    handlers: Mapping[str, Handler] = field(default_factory=dict)
    """Replaces other operations of the driver."""
    server: Build = reference.build
    app: Ingress | None = None
    """Wraps the server's app, as `agent.peers.rewriting` does."""
    server_variant: str = ""

    async def _build(self, site: Site, script: Script) -> ASGIApp:
        app = await self.server(site, script)
        return self.app(app) if self.app else app

    def _cell(self) -> tuple[Catalogue, StackVariant, StackVariant]:
        """Where blame finds the references, and the client and server on trial."""
        catalogue = _catalogue()
        server = catalogue.find("server", with_variant(REFERENCE, self.server_variant))
        return catalogue, catalogue.find("client", REFERENCE), server

    async def run(self) -> list[Result]:
        handlers = {**reference.HANDLERS, "call": call_handler(self.client), **self.handlers}
        stacks = RunningStacks(InlineRuntime(handlers, self._build), "selftest")
        catalogue, client, server = self._cell()
        judge = Judge(stacks, catalogue, KnownDefects([]), Redactor())
        cases = [Case(probe, client, server) for probe in self.probes]
        try:
            await judge.prepare(cases)
            return [await judge.decide(case) for case in cases]
        finally:
            await judge.close()
            await stacks.close()


def pair_proof(
    name: str, probes: Sequence[Probe], fails: Mapping[str, str] | None = None, **options: Any
) -> Proof:
    """`rig` holds fields of `Rig`. Without `fails`, the pair is odd but legal."""
    return Proof(name, AlteredPair(probes, **options).run, fails or {})


def misreading(read: Callable[[Reply], str]) -> Connect:
    """A client that sends as it should, and hands its caller whatever `read` makes of the reply."""

    @asynccontextmanager
    async def misread(call: Call) -> AsyncIterator[Send]:
        async with connect(call) as send:

            async def send_and_misread(message: Json, seen: Seen) -> None:
                await send(message, seen)
                seen.answer(read(Reply.of(each["event"] for each in seen.fields.pop("events"))))

            yield send_and_misread

    return misread


def miscalling(edit: Callable[[Call], Call]) -> Connect:
    """A client that does something other than what its caller asked for."""
    return lambda call: connect(edit(call))
