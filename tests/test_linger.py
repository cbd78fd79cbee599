"""A stream that stays open is the agent's fault only if we were listening all the while."""

import asyncio
import time

import httpx
import pytest

from a2a_interop._reference import limits
from a2a_interop._reference.http import perform

LAST_EVENT = b'data: {"statusUpdate": {"status": {"state": "TASK_STATE_COMPLETED"}}}\n\n'


async def stream_that(ends):
    async def body():
        yield LAST_EVENT
        await ends()

    def respond(request):
        return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=body())

    async with httpx.AsyncClient(transport=httpx.MockTransport(respond)) as http:
        return await perform(http, http.build_request("POST", "http://127.0.0.1/"), 60)


@pytest.fixture(autouse=True)
def short_linger(monkeypatch):
    monkeypatch.setattr(limits, "LINGER_SECONDS", 0.05)


async def test_a_stream_that_never_closes_is_left_open():
    exchange = await stream_that(asyncio.Event().wait)
    assert (exchange.left_open, exchange.fault) == (True, None)


async def test_our_own_stall_does_not_leave_a_stream_open():
    async def closes_after_a_stall():
        time.sleep(0.1)  # noqa: ASYNC251
        # As with gRPC, the end takes a few turns of the event loop to arrive.
        for _ in range(5):
            await asyncio.sleep(0)

    exchange = await stream_that(closes_after_a_stall)
    assert (exchange.left_open, exchange.fault) == (False, None)
