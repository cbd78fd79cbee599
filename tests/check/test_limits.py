"""An agent that sends too much, or too slowly, gets a named failure in bounded memory."""

import asyncio
import json
import zlib
from functools import cache

import pytest
from starlette.responses import Response, StreamingResponse

from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.guards import Guard

MEGABYTE = b"a" * 2**20
NESTED = b'{"name": ' + b"[" * 100_000 + b"]" * 100_000 + b"}"
JSON, EVENTS = "application/json", "text/event-stream"


def repeating(piece, media_type, *, first=b"", pause=0, times=10**9):
    async def body():
        yield first
        for _ in range(times):
            yield piece
            await asyncio.sleep(pause)

    return StreamingResponse(body(), media_type=media_type)


def huge(_):
    return repeating(MEGABYTE, JSON, first=b'{"name": "', times=200)


def dripping(incoming):
    media_type, first = (EVENTS, b"data: {") if streams(incoming) else (JSON, b"{")
    return repeating(b" ", media_type, first=first, pause=1)


def nested(_):
    return Response(NESTED, media_type=JSON)


@cache
def _compressed():
    packer = zlib.compressobj(wbits=31)
    return b"".join(packer.compress(MEGABYTE) for _ in range(250)) + packer.flush()


def bomb(_):
    return Response(_compressed(), media_type=JSON, headers={"content-encoding": "gzip"})


def endless(text="", per_piece=1):
    def respond(incoming):
        def event(result):
            envelope = {"jsonrpc": "2.0", "id": json.loads(incoming.body)["id"], "result": result}
            return f"data: {json.dumps(envelope)}\n\n".encode()

        status = {"state": "TASK_STATE_WORKING"}
        update = {"taskId": "t", "contextId": "c", "status": status, "metadata": {"note": text}}
        first = event({"task": {"id": "t", "contextId": "c", "status": status}})
        return repeating(event({"statusUpdate": update}) * per_piece, EVENTS, first=first)

    return respond


def answering(which, respond):
    return Guard(lambda incoming: None if which(incoming) else "", respond, public=())


def the_card(incoming):
    return incoming.request.url.path.startswith("/.well-known/")


def every_call(incoming):
    return not the_card(incoming)


def streams(incoming):
    return incoming.operation == "SendStreamingMessage"


TOO_LARGE, TOO_DEEP = "more than 16,777,216 bytes", "nested more than 200 deep"
CASES = {
    "a 200 MB card": (the_card, huge, "card/available", TOO_LARGE),
    "a card that inflates to 250 MB": (the_card, bomb, "card/available", TOO_LARGE),
    "a card nested 100,000 deep": (the_card, nested, "card/available", TOO_DEEP),
    "200 MB for every call": (every_call, huge, "card/interface-serves", TOO_LARGE),
    "every call nested 100,000 deep": (every_call, nested, "card/interface-serves", TOO_DEEP),
    "an endless stream": (streams, endless(per_piece=500), "stream/ends", "more than"),
    "an endless stream of large events": (streams, endless("a" * 10**6), "stream/ends", TOO_LARGE),
    "a stream of one endless line": (
        streams,
        lambda _: repeating(MEGABYTE, EVENTS, first=b"data: "),
        "stream/ends",
        TOO_LARGE,
    ),
}


@pytest.mark.parametrize(("which", "respond", "check_id", "reason"), CASES.values(), ids=CASES)
async def test_excess_is_a_named_failure(check, which, respond, check_id, reason, tmp_path):
    async with AlteredServer(app=answering(which, respond)).serving() as url:
        ran = await check(url)
    assert reason in ran.messages("fail").get(check_id, ""), ran.output
    assert ran.messages("error") == {}
    assert ran.code in (1, 3)
    assert ran.megabytes < 200
    assert (tmp_path / "a2a-interop-out/report.html").stat().st_size < 2e6


@pytest.mark.parametrize("which", [the_card, every_call, streams])
async def test_one_byte_a_second_ends_by_the_deadline(check, which):
    async with AlteredServer(app=answering(which, dripping)).serving() as url:
        ran = await check(url, "--deadline", "3", "--timeout", "86400")
    failures = [each for each in ran.report["results"] if each["verdict"] == "fail"]
    assert {each["failure_kind"] for each in failures} == {"timeout"}
    assert ran.code in (1, 3)


def later_calls(incoming):
    return every_call(incoming) and incoming.operation not in ("SendMessage", "GetTask")


def nearly_too_large(_):
    async def body():
        yield b'{"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": "'
        for _ in range(15):
            yield MEGABYTE
        yield b'"}}'

    return StreamingResponse(body(), media_type=JSON)


@pytest.mark.parametrize(("respond", "megabytes"), [(huge, 200), (nearly_too_large, 400)])
async def test_many_large_responses_do_not_add_up(check, respond, megabytes):
    async with AlteredServer(app=answering(later_calls, respond)).serving() as url:
        ran = await check(url)
    assert (ran.code, ran.messages("error")) == (1, {})
    assert ran.megabytes < megabytes
