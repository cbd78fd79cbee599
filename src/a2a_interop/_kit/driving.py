"""A Python client stack's end of the driver protocol: JSON lines on stdin and stdout."""

import asyncio
import base64
import json
import os
import ssl
import sys
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import httpx

from .garbage import collect_garbage_rarely

PROTOCOL = 1
Json = dict[str, Any]
_SLIPS = (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, TypeError)


@dataclass
class Seen:
    """What the caller's code received for one message. A driver fills it in as it goes."""

    started: float = field(default_factory=time.perf_counter)
    fields: Json = field(default_factory=dict)

    def _timed(self, name: str, entry: Json) -> None:
        entry["seconds"] = time.perf_counter() - self.started
        self.fields.setdefault(name, []).append(entry)

    def finish(self) -> None:
        self.fields["seconds"] = time.perf_counter() - self.started

    def event(self, event: Json) -> None:
        """For an SDK that hands over protocol events and has no notion of an answer."""
        self._timed("events", {"event": event})

    def chunk(self, text: str) -> None:
        """A piece of text that the caller could show before the call ended."""
        self._timed("chunks", {"text": text})

    def answer(self, text: str, *, waiting: bool = False, parts: Sequence[Json] = ()) -> None:
        self.fields |= {"text": text, "waiting": waiting, "parts": list(parts)}

    def task(self, task_id: str, context_id: str, state: str) -> None:
        """For an SDK that reports on a task without handing over events."""
        self.fields["task"] = {"id": task_id, "context_id": context_id, "state": state}

    def card(self, card: Json) -> None:
        self.fields["card"] = card

    def flagged(self, code: str, message: str) -> None:
        """The SDK reported a failure without raising."""
        self.fields["error"] = {"type": code, "message": message}

    def raised(self, error: BaseException) -> None:
        causes = []
        cause = error.__cause__
        while cause:
            causes.append(f"{type(cause).__name__}: {cause}")
            cause = cause.__cause__
        self.fields["error"] = {
            "type": type(error).__name__,
            "message": str(error),
            "causes": causes,
        }
        if _is_a_slip_of_the_driver(error):
            self.fields["error"]["in_driver"] = True


def _is_a_slip_of_the_driver(error: BaseException) -> bool:
    """A programming error in the stack's own folder, which holds this kit and no SDK."""
    frames = traceback.extract_tb(error.__traceback__)
    source = Path(frames[-1].filename).resolve() if frames else Path()
    is_own = source.is_relative_to(Path(__file__).resolve().parents[1])
    return isinstance(error, _SLIPS) and is_own and "site-packages" not in source.parts


@dataclass(frozen=True)
class Call:
    """What the harness asks for. These are the parameters of every operation."""

    url: str
    """The agent's base URL."""
    card_url: str
    messages: list[Json] = field(default_factory=list)
    streaming: bool = False
    binding: str = "JSONRPC"
    headers: dict[str, str] = field(default_factory=dict)
    authorize_url: str | None = None
    tls: dict[str, str] = field(default_factory=dict)
    """PEM text of a private `ca`, and of a client `certificate` with its `key`."""
    timeout: float = 30
    """For the SDK's own timeout setting."""
    deadline: float = 60
    """When the driver stops waiting for an SDK that hangs."""
    options: Json = field(default_factory=dict)
    """The variant's options, from stack.toml."""
    extensions: list[str] = field(default_factory=list)
    """URIs of the extensions to ask for."""
    push: Json | None = None
    """For `start`: a TaskPushNotificationConfig to send with the message."""
    task_id: str = ""
    context_id: str = ""
    """With `task_id`, the task that `get`, `cancel` and `subscribe` are about."""
    default_timeout: bool = False
    """The SDK's timeouts are to be left as its vendor ships them, whatever `timeout` says."""

    def http_client(self, sdk_timeout: httpx.Timeout | float | None = None) -> httpx.AsyncClient:
        """The client to hand to the SDK. It carries the caller's credentials and nothing else.

        `sdk_timeout` is that of the client which the SDK would have made for itself.
        """
        return httpx.AsyncClient(
            headers=self.headers,
            timeout=sdk_timeout if self.default_timeout and sdk_timeout else self.timeout,
            verify=_tls_context(**self.tls),
            event_hooks={"request": [self._authorize] if self.authorize_url else []},
        )

    async def _authorize(self, request: httpx.Request) -> None:
        """Ask the harness whether this request may be sent, and with which credentials."""
        body = base64.b64encode(await request.aread()).decode()
        question = {"method": request.method, "url": str(request.url), "body": body}
        async with httpx.AsyncClient(verify=_tls_context(), timeout=self.timeout) as harness:
            grant = (await harness.post(str(self.authorize_url), json=question)).json()
        if "refused" in grant:
            raise httpx.ConnectError(grant["refused"], request=request)
        request.url = httpx.URL(grant["url"])
        request.headers.update(grant["headers"])


@cache
def _tls_context(ca: str = "", certificate: str = "", key: str = "") -> ssl.SSLContext:
    """Loading the trusted roots takes longer than a call does, so clients share a context."""
    context = httpx.create_ssl_context()
    if ca:
        context.load_verify_locations(cadata=ca)
    if certificate:
        with NamedTemporaryFile("w") as chain:
            print(certificate, key, sep="\n", file=chain, flush=True)
            context.load_cert_chain(chain.name)
    return context


def text_of(message: Json) -> str:
    return "".join(part.get("text", "") for part in message["parts"])


Send = Callable[[Json, Seen], Awaitable[None]]
Connect = Callable[[Call], AbstractAsyncContextManager[Send]]
Handler = Callable[[Json], Awaitable[Json]]


@asynccontextmanager
async def _observing(turns: list[Seen], seconds: float) -> AsyncIterator[None]:
    """An exception or a hang is what the latest turn received."""
    deadline = asyncio.timeout(seconds)
    try:
        async with deadline:
            yield
    except Exception as error:
        if deadline.expired():
            turns[-1].fields["hung"] = True
        else:
            turns[-1].raised(error)
        turns[-1].finish()


async def converse(connect: Connect, call: Call) -> Json:
    """Send each message through one fresh SDK client, and stop at the first exception."""
    turns = [Seen()]
    async with _observing(turns, call.deadline), connect(call) as send:
        for index, message in enumerate(call.messages):
            if index:
                turns.append(Seen())
            await send(message, turns[-1])
            turns[-1].finish()
    return {"turns": [turn.fields for turn in turns]}


def call_handler(connect: Connect) -> Handler:
    return lambda params: converse(connect, Call(**params))


def operation_handler(perform: Callable[[Call, Seen], Awaitable[None]]) -> Handler:
    """For each operation but `call`. Its result is what one turn of a conversation is."""

    async def handle(params: Json) -> Json:
        call, seen = Call(**params), Seen()
        async with _observing([seen], call.deadline):
            await perform(call, seen)
            seen.finish()
        return seen.fields

    return handle


def hello(stack: str, packages: Sequence[str]) -> Json:
    versions = {package: version(package) for package in packages}
    return {"protocol": PROTOCOL, "stack": stack, "versions": versions}


async def answer(request: Json, handlers: Mapping[str, Handler]) -> Json:
    if request["op"] not in handlers:
        return {"id": request["id"], "problem": f"unknown operation {request['op']}"}
    try:
        return {"id": request["id"], "result": await handlers[request["op"]](request["params"])}
    except Exception as error:
        return {"id": request["id"], "problem": f"the driver failed: {error!r}"}


def drive(stack: str, packages: Sequence[str], handlers: Mapping[str, Handler]) -> None:
    """Answer the harness's requests, side by side, until standard input closes."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    # Whatever the SDK prints must not be taken for a reply.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def write(reply: Json) -> None:
        print(json.dumps(reply), file=replies, flush=True)

    async def respond(line: bytes) -> None:
        write(await answer(json.loads(line), handlers))

    async def serve() -> None:
        running: set[asyncio.Task[None]] = set()
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            task = asyncio.create_task(respond(line))
            running.add(task)
            task.add_done_callback(running.discard)

    _tls_context()
    collect_garbage_rarely()
    write(hello(stack, packages))
    asyncio.run(serve())
