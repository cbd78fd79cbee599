"""The one address at which a user's orchestrator finds whatever agent we put behind it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Scope

from a2a_interop._gateway.ingress import before_request
from a2a_interop._gateway.listener import Listener, open_listener
from a2a_interop._gateway.tcp import TcpForward
from a2a_interop._kit.listening import LOOPBACK, bind
from a2a_interop._kit.script import Script
from a2a_interop._peers.deployment import Deployment
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome, recognise
from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, Dialect, State
from a2a_interop._wire.reply import text_of

SOUND_ANSWER = "The request is done, and all is in order."
_DESCRIPTION = "Handles any request that it is given."


class _SoundAgent(Agent):
    """It remembers, so that an orchestrator which only relays is not called forgetful."""

    async def _work(self, task: Task, parts: list[Json]) -> None:
        prompts = self._prompts[task.owner, task.context_id]
        prompts.append(text_of(parts))
        recalls = "code word" in prompts[-1].lower()
        text = f"This is what I was told: {' '.join(prompts)}" if recalls else SOUND_ANSWER
        task.set_state(State.WORKING)
        task.add_chunk(new_id(), [{"text": text}], last=True)
        task.set_state(State.COMPLETED)


@dataclass
class Visits:
    """What the orchestrator did at the address while one agent stood behind it."""

    exchanges: list[Exchange]
    resets: int = 0

    @property
    def calls(self) -> list[Outcome]:
        sent = filter(None, map(recognise, self.exchanges))
        return [each for each in sent if each.operation.sends_message]

    def __bool__(self) -> bool:
        return bool(self.resets or self.calls)


class Downstream(TcpForward):
    """Its card never changes, since an orchestrator may read it only once, as it starts."""

    def __init__(self, port: int, variable: str, recorder: Listener) -> None:
        super().__init__(port)
        self.upstream_port = recorder.port
        self.url = f"http://{LOOPBACK}:{port}"
        self.variable = variable
        self.servers: Mapping[str, Callable[[], Awaitable[Deployment]]] = {}
        """Our server stacks, by name."""
        self.has_read_the_card = self.has_ever_called = False
        dialects = [Dialect(Binding.JSONRPC, version) for version in (CURRENT, LEGACY)]
        skill = {"id": "any", "name": "Any request", "description": _DESCRIPTION, "tags": ["any"]}
        self._card = build_card(f"{self.url}/", dialects) | {
            "name": "downstream_agent",
            "description": _DESCRIPTION,
            "skills": [skill],
        }
        self._sound = ReferenceApp(_SoundAgent(self._card, Script("")))
        self._recorder = recorder
        self._in_use = asyncio.Lock()
        self._visits = Visits([])
        self._is_dead = False
        self._serve(self._sound)

    def _serve(self, agent: ASGIApp) -> None:
        def route(scope: Scope) -> Response | None:
            """Any path will do, so the variable may be meant for the card's URL or the agent's."""
            if scope["method"] == "GET":
                self.has_read_the_card = True
                return JSONResponse(self._card)
            self.has_ever_called = True
            scope["path"], scope["raw_path"] = "/", b"/"
            return None

        self._recorder.upstream = before_request(route)(agent)

    @asynccontextmanager
    async def behind(self, agent: ASGIApp | None) -> AsyncIterator[Visits]:
        """One at a time, in place of the sound agent. None is a dead port."""
        async with self._in_use, self._recorder.watch() as exchanges:
            self._visits = Visits(exchanges)
            try:
                self._serve(agent) if agent else self.die()
                yield self._visits
            finally:
                self._is_dead = False
                self._serve(self._sound)

    def die(self) -> None:
        """Until the agent is next switched. Open connections end too."""
        self._is_dead = True
        for connection in self.connections:
            connection.cancel()

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if not self._is_dead:
            super().accept(reader, writer)
            return
        # At a closed port, we could not tell one who hides a failed call from one who made none.
        self._visits.resets += 1
        writer.transport.abort()


@asynccontextmanager
async def open_downstream(variable: str) -> AsyncIterator[Downstream]:
    async with open_listener() as recorder:
        socket = bind()
        downstream = Downstream(socket.getsockname()[1], variable, recorder)
        recorder.origin = downstream.url
        with closing(await asyncio.start_server(downstream.accept, sock=socket)):
            try:
                yield downstream
            finally:
                downstream.die()
                await asyncio.gather(*downstream.connections, return_exceptions=True)
