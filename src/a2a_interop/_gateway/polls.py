"""Takes chance out of a call by a client that polls."""

import httpx
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._gateway.ingress import as_ingress
from a2a_interop._gateway.listener import replaying
from a2a_interop._waiting import wait_until
from a2a_interop._wire.exchange import Chunk, Exchange
from a2a_interop._wire.outcome import recognise
from a2a_interop._wire.protocol import Operation

_LONGEST_WAIT = 5


@as_ingress
async def polls_wait(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Holds each GetTask until the task has settled.

    A scripted model answers within milliseconds, so which of its states a poll catches is a race.
    The reference's cases show a client those states, the same way each time.
    """
    request = Request(scope, receive)
    body = await request.body()

    def unanswered() -> Exchange:
        return Exchange(request.method, str(request.url), httpx.Headers(scope["headers"]), body)

    async def has_settled() -> bool:
        exchange = unanswered()

        async def record(message: Message) -> None:
            exchange.status = message.get("status", exchange.status)
            exchange.chunks.append(Chunk(0, message.get("body", b"")))

        await app(dict(scope), replaying(body, receive), record)
        poll = recognise(exchange)
        return not poll or not poll.succeeded or poll.reply.is_settled

    sent = recognise(unanswered())
    if sent and sent.operation is Operation.GET_TASK:
        await wait_until(has_settled, seconds=_LONGEST_WAIT)
    await app(scope, replaying(body, receive), send)
