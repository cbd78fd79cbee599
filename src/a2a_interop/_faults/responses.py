"""An altered server's `app` hooks, which change what it answers over HTTP."""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._faults.edits import Edit
from a2a_interop._gateway.ingress import as_ingress, with_body
from a2a_interop._gateway.listener import Ingress, behind, replaying
from a2a_interop._waiting import now
from a2a_interop._wire.exchange import EVENT_STREAM
from a2a_interop._wire.lenient import object_in
from a2a_interop._wire.reply import settles

NOT_FOUND = PlainTextResponse("Not Found", 404)


def error_response(request_body: bytes, code: int, message: str) -> Response:
    """A JSON-RPC error under HTTP 200."""
    request_id, error = object_in(request_body).get("id"), {"code": code, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": request_id, "error": error})


def chained(*ingresses: Ingress) -> Ingress:
    """The first is the nearest to the caller."""
    return partial(behind, ingresses)


def limiting_bodies(size: int, status: int = 413, words: str = "Too Large") -> Ingress:
    refusal = PlainTextResponse(words, status)
    return with_body(lambda _, body: refusal if len(body) > size else None)


@dataclass
class Buffered:
    """A request, and the whole of the response that the reference server gave to it."""

    request: Request
    request_body: bytes
    status: int = 0
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    body: bytes = b""

    @property
    def is_card(self) -> bool:
        return self.request.url.path.startswith("/.well-known/")

    def edit_documents(self, edit: Edit) -> None:
        """Edit in place the JSON body, or each event of a stream."""

        def edited(text: bytes) -> bytes:
            edit(document := json.loads(text))
            return json.dumps(document).encode()

        if self.body.startswith(b"data: "):
            events = self.body.removeprefix(b"data: ").split(b"\n\ndata: ")
            self.body = b"".join(b"data: %s\n\n" % edited(event) for event in events)
        elif self.body:
            self.body = edited(self.body)


def rewriting(edit: Callable[[Buffered], object]) -> Ingress:
    """Lets `edit` change each response in place. It buffers streams."""

    async def rewrite(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        buffered = Buffered(request, await request.body())

        async def collect(message: Message) -> None:
            if message["type"] == "http.response.start":
                buffered.status = message["status"]
                buffered.headers = httpx.Headers(message["headers"])
            buffered.body += (data := message.get("body", b""))
            # A subscription to a task that waits for input would never end.
            if data.startswith(b"data: ") and settles(object_in(data[6:]), is_first=False):
                waiting.reschedule(now() + 1)

        with suppress(TimeoutError):
            async with asyncio.timeout(None) as waiting:
                await app(scope, replaying(buffered.request_body, receive), collect)
        edit(buffered)
        buffered.headers.pop("content-length", None)
        await Response(buffered.body, buffered.status, buffered.headers)(scope, receive, send)

    return as_ingress(rewrite)


BUFFERING = rewriting(lambda _: None)


def labelled(media_type: str) -> Ingress:
    return rewriting(lambda buffered: buffered.headers.update({"content-type": media_type}))


def editing_card(edit: Edit) -> Ingress:
    """The card that callers get differs from the one that the server goes by."""

    def edit_card(buffered: Buffered) -> None:
        if buffered.is_card and buffered.status == 200:
            buffered.edit_documents(edit)

    return rewriting(edit_card)


def editing_replies(edit: Edit) -> Ingress:
    """Edits each body and each event but the card, as its binding spells it."""
    return rewriting(lambda buffered: None if buffered.is_card else buffered.edit_documents(edit))


def editing_streams(edit: Callable[[bytes], bytes]) -> Ingress:
    def edit_body(buffered: Buffered) -> None:
        if buffered.headers["content-type"].startswith(EVENT_STREAM):
            buffered.body = edit(buffered.body)

    return rewriting(edit_body)


def routed(routes: Mapping[str, str | ASGIApp]) -> Ingress:
    """Each path is answered by its app, or as the server answers the path given for it."""

    def rule(request: Request, body: bytes) -> ASGIApp | None:
        route = routes.get(request.scope["path"])
        if not isinstance(route, str):
            return route
        request.scope["path"] = route
        return None

    return with_body(rule)
