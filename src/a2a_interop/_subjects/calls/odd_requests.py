"""Requests that are wrong on purpose, or unusual. An agent should do no work for any of them."""

import asyncio
import json
import uuid
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import TypeVar

import httpx

from a2a_interop._core import Blocked
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Binding, ErrorCode, Operation


def unknown_id() -> str:
    return str(uuid.uuid4())


_T = TypeVar("_T")


async def those_allowed(calls: Mapping[str, Awaitable[_T]]) -> dict[str, _T]:
    """Side by side. Leaves out a call that is blocked, as by the message cap."""
    allowed = {}
    ends = await asyncio.gather(*calls.values(), return_exceptions=True)
    for name, end in zip(calls, ends, strict=True):
        if not isinstance(end, BaseException):
            allowed[name] = end
        elif not isinstance(end, Blocked):
            raise end
    return allowed


@dataclass(frozen=True)
class _AlteredClient(ReferenceClient):
    verb: str | None = None
    body: Callable[[Json], Json | bytes] | None = None

    def request(self, operation: Operation, params: Json) -> httpx.Request:
        usual = super().request(operation, params)
        content = self.body(json.loads(usual.content)) if self.body else b""
        headers = {name: text for name, text in usual.headers.items() if name != "content-length"}
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        verb = self.verb or usual.method
        return self.http.build_request(verb, usual.url, headers=headers, content=content)


def altered(
    endpoint: Endpoint, body: Callable[[Json], Json | bytes] | None = None, verb: str | None = None
) -> ReferenceClient:
    """For the HTTP bindings: a client that sends `body` of the usual JSON in its place."""
    usual = {field.name: getattr(endpoint.client, field.name) for field in fields(ReferenceClient)}
    return _AlteredClient(**usual, verb=verb, body=body)


async def call_as(
    endpoint: Endpoint, client: ReferenceClient, operation: Operation, params: Json
) -> Outcome:
    """The user's own call with something changed, kept for the checks of every response."""
    outcome = await endpoint.call(operation, params, through=client)
    endpoint.outcomes.append(outcome)
    return outcome


async def send_invalid(endpoint: Endpoint, params: Json) -> Outcome:
    """A lax agent copies our message into its reply, whose shape is then not the agent's doing."""
    outcome = await endpoint.call(Operation.SEND, params, through=endpoint.client)
    if outcome.error:
        endpoint.outcomes.append(outcome)
    return outcome


async def message_to_no_task(endpoint: Endpoint) -> Outcome:
    params = endpoint.message(taskId=unknown_id())
    return await endpoint.once("message to no task", lambda: endpoint.call(Operation.SEND, params))


async def subscribe(
    endpoint: Endpoint, task_id: str, client: ReferenceClient | None = None
) -> Outcome:
    """The text of 1.0 gives this route POST and its proto GET, so either will do."""
    client = client or endpoint.client
    outcome = await endpoint.call(Operation.SUBSCRIBE, {"id": task_id}, through=client)
    error = outcome.error
    has_no_route = (
        error
        and error.code in (None, ErrorCode.METHOD_NOT_FOUND)
        and error.http_status in (404, 405)
    )
    if endpoint.dialect.binding is Binding.REST and has_no_route:
        other = altered(endpoint, verb="GET" if outcome.exchange.method == "POST" else "POST")
        other = replace(other, on_first_event=client.on_first_event)
        again = await endpoint.call(Operation.SUBSCRIBE, {"id": task_id}, through=other)
        if outcome.exchange.status == 405 or not again.error or again.error.code is not None:
            outcome = again
    endpoint.outcomes.append(outcome)
    return outcome
