import asyncio
from contextlib import asynccontextmanager

import httpx
import pytest
from starlette.responses import PlainTextResponse

from a2a_interop._kit.listening import bind, listening, origin_of
from a2a_interop._kit.script import Script
from a2a_interop._reference.client import ReferenceClient, user_message
from a2a_interop._reference.http import perform
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._wire.outcome import recognise
from a2a_interop._wire.protocol import Binding, Dialect, ErrorCode, Operation, State

DIALECTS = [Dialect(Binding.JSONRPC), Dialect(Binding.REST), Dialect(Binding.JSONRPC, "0.3")]


@asynccontextmanager
async def client_of_reference(dialect):
    listener = bind()
    url = origin_of(listener) + "/"
    app = ReferenceApp(Agent(build_card(url, DIALECTS), Script("secret")))
    async with listening(app, listener), httpx.AsyncClient() as http:
        yield ReferenceClient(http, url, dialect)


@pytest.mark.parametrize("dialect", DIALECTS, ids=str)
@pytest.mark.parametrize("operation", [Operation.SEND, Operation.STREAM])
async def test_chunks_add_up_to_the_answer(dialect, operation):
    async with client_of_reference(dialect) as client:
        outcome = await client.call(operation, {"message": user_message([{"text": "chunks a"}])})
        fetched = await client.call(Operation.GET_TASK, {"id": outcome.reply.task_id})

    code = Script("secret").code("a")
    assert outcome.reply.answer == f"Chunk one, chunk two, chunk three: {code}."
    assert outcome.reply.state == State.COMPLETED
    assert fetched.reply.answer == outcome.reply.answer
    recognised = recognise(outcome.exchange)
    assert (recognised.operation, recognised.dialect) == (operation, dialect)


@pytest.mark.parametrize("dialect", DIALECTS, ids=str)
async def test_unknown_task_is_the_same_error_in_every_dialect(dialect):
    async with client_of_reference(dialect) as client:
        outcome = await client.call(Operation.GET_TASK, {"id": "absent"})

    assert outcome.error.code == ErrorCode.TASK_NOT_FOUND


async def test_the_request_after_a_crash_is_not_lost_with_its_connection():
    async def crashing(scope, receive, send):
        await PlainTextResponse("Internal Server Error", 500)(scope, receive, send)
        await asyncio.sleep(0.1)
        raise RuntimeError("as Starlette raises it again, for the server to log")

    async def app(scope, receive, send):
        if scope["path"] == "/crash":
            await crashing(scope, receive, send)
        await asyncio.sleep(0.3)
        await PlainTextResponse("fine")(scope, receive, send)

    listener = bind()
    async with listening(app, listener), httpx.AsyncClient(base_url=origin_of(listener)) as http:
        sent = [await perform(http, http.build_request("GET", at), 10) for at in ("/crash", "/")]

    assert [(each.status, each.fault) for each in sent] == [(500, None), (200, None)]
