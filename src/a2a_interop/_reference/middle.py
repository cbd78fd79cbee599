"""The reference agent in the middle of a chain: it hands on all that the protocol can carry."""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

import httpx
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._kit.driving import Call, Seen
from a2a_interop._kit.hosting import Site
from a2a_interop._kit.script import Script
from a2a_interop._reference.caller import CallFailed, choose_interface, fetch_card, send_message
from a2a_interop._reference.client import ReferenceClient, user_message
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.full_agent import FullAgent
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.card import declares
from a2a_interop._wire.lenient import Json, as_object, as_text
from a2a_interop._wire.protocol import (
    CARD_PATH,
    INTERRUPTED_STATES,
    Operation,
    State,
)
from a2a_interop._wire.reply import Carrier, Reply, parts_of

_TRACE_HEADERS = ("traceparent", "tracestate", "baggage")
_headers: ContextVar[Headers] = ContextVar("headers")


@dataclass
class _Arrivals(Seen):
    on_event: Callable[[Json], None] = lambda event: None

    def event(self, event: Json) -> None:
        self.on_event(event)


class Middle(FullAgent):
    """Each small method is one duty, so that a proof can neglect just that one."""

    def __init__(self, card: Json, end_url: str) -> None:
        super().__init__(card, Script(""))
        self._end = Call(end_url, end_url.rstrip("/") + CARD_PATH)
        self._contexts: dict[str, str] = {}
        """The end's context for each of our own."""
        self._replies: dict[str, Reply] = {}
        """What the end has said so far in the latest turn of each of our tasks."""
        self._cancels: list[asyncio.Task[None]] = []

    async def close(self) -> None:
        for each in self._cancels:
            each.cancel()
        await asyncio.gather(*self._cancels, return_exceptions=True)
        await super().close()

    async def _work(self, task: Task, parts: list[Json]) -> None:
        task.set_state(State.WORKING)
        message = user_message(self.parts_for_the_end(parts), **self.ids_for_the_end(task))
        reply = self._replies[task.id] = Reply()

        def on_event(event: Json) -> None:
            reply.add(event)
            if reply.context_id:
                self._contexts[task.context_id] = reply.context_id
            if update := as_object(event.get("artifactUpdate")):
                self.relay_chunk(task, update)

        try:
            async with self._end.http_client() as http:
                client, card = await self._connect(http)
                client = client.with_headers(self.headers_for_the_end(_headers.get()))
                operation = Operation.STREAM if self.streams(card) else Operation.SEND
                arrivals = _Arrivals(on_event=on_event)
                outcome = await send_message(client, operation, {"message": message}, arrivals)
        except (CallFailed, ValueError):
            self.fail(task)
            return
        if outcome.succeeded and reply.state in INTERRUPTED_STATES:
            self.ask(task, reply)
        elif outcome.succeeded and reply.is_settled and reply.state in ("", State.COMPLETED):
            self.answer(task, reply)
        else:
            self.fail(task)

    async def _connect(self, http: httpx.AsyncClient) -> tuple[ReferenceClient, Json]:
        card = await fetch_card(http, self._end)
        return choose_interface(http, card, self._end), card

    def streams(self, end_card: Json) -> bool:
        return declares(end_card, "streaming")

    def parts_for_the_end(self, parts: list[Json]) -> list[Json]:
        return parts

    def ids_for_the_end(self, task: Task) -> dict[str, str]:
        ids = {}
        if context_id := self._contexts.get(task.context_id):
            ids["contextId"] = context_id
        if waiting := self._replies.get(task.id):
            ids["taskId"] = waiting.task_id
        return ids

    def headers_for_the_end(self, received: Headers) -> dict[str, str]:
        """It records no span, so by W3C Trace Context it passes the caller's on unchanged."""
        return {name: received[name] for name in _TRACE_HEADERS if name in received}

    def relay_chunk(self, task: Task, update: Json) -> None:
        artifact = as_object(update.get("artifact"))
        artifact_id = as_text(artifact.get("artifactId"))
        if update.get("append") is not True:
            task.artifacts.pop(artifact_id, None)
        task.add_chunk(artifact_id, parts_of(artifact), last=update.get("lastChunk") is True)

    def answer(self, task: Task, reply: Reply) -> None:
        if not task.artifacts and reply.parts:
            task.add_chunk(new_id(), reply.parts, last=True)
        task.set_state(State.COMPLETED)

    def ask(self, task: Task, reply: Reply) -> None:
        task.set_state(State(reply.state), parts=reply.parts_in(Carrier.STATUS))

    def fail(self, task: Task) -> None:
        task.set_state(State.FAILED, "The agent that was asked failed.")

    def _cancel(self, request: Request) -> Json:
        canceled = super()._cancel(request)
        if reply := self._replies.get(canceled["id"]):
            self._cancels.append(asyncio.create_task(self.cancel_at_the_end(reply)))
        return canceled

    async def cancel_at_the_end(self, reply: Reply) -> None:
        if reply.task_id:
            async with self._end.http_client() as http:
                client, _ = await self._connect(http)
                await client.call(Operation.CANCEL, {"id": reply.task_id})


async def build(site: Site, end_url: str, agent_type: type[Middle] = Middle) -> ASGIApp:
    agent = agent_type(site.card(), end_url)
    site.resources.push_async_callback(agent.close)
    bindings = ReferenceApp(agent)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        _headers.set(Headers(scope=scope))
        await bindings(scope, receive, send)

    return app
