"""Proxy variables. Each proxy here is on loopback, and leads only to the test's own server."""

import asyncio

import httpx
import pytest

from a2a_interop._config import target_of
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._kit.listening import LOOPBACK, bind
from a2a_interop._runner.check import check_target
from a2a_interop._selftest import all_proofs
from a2a_interop._selftest.runner import run_proofs

AGENT = "http://agent.invalid"
UNUSABLE = ["socks4://h:1", "ftp://me:hunter2@h", "http://", "http://h:port", "h:99999", "a b"]


@pytest.fixture
def listen(exits):
    async def start(talk):
        async def converse(reader, writer):
            await talk(reader, writer)
            writer.close()

        server = await exits.enter_async_context(await asyncio.start_server(converse, LOOPBACK))
        return f"{LOOPBACK}:{server.sockets[0].getsockname()[1]}"

    return start


async def echo_request(reader, writer):
    writer.write(b"HTTP/1.0 200 OK\r\n\r\n" + await reader.readuntil(b"\r\n\r\n"))


async def socks(reader, writer):
    await reader.readexactly(3)
    writer.write(b"\x05\x00")
    await reader.readuntil(b"agent.invalid\x00\x50")
    writer.write(b"\x05\x00\x00\x01" + bytes(6))
    await echo_request(reader, writer)


async def refuse(reader, writer):
    await reader.read(1000)
    writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")


@pytest.mark.parametrize(
    ("variable", "scheme", "talk", "line"),
    [
        ("ALL_PROXY", "socks5://", socks, "GET /a "),
        ("all_proxy", "socks5h://", socks, "GET /a "),
        ("HTTP_PROXY", "", echo_request, f"GET {AGENT}/a "),
    ],
)
async def test_a_proxy_carries_the_request(
    variable, scheme, talk, line, listen, enter, monkeypatch
):
    monkeypatch.setenv(variable, scheme + await listen(talk))
    monkeypatch.setenv("HTTPS_PROXY", "unusable://and-not-needed")
    monkeypatch.setenv("NO_PROXY", "[::1],fd00::/8,*.example.com,a:b")

    assert (await (await enter(AGENT)).http.get(f"{AGENT}/a")).text.startswith(line)


@pytest.mark.parametrize("value", UNUSABLE)
async def test_an_unusable_proxy_is_named_unless_the_host_is_exempt(value, enter, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", value)
    with pytest.raises(UsageError, match="the proxy in ALL_PROXY cannot be used") as raised:
        await enter(AGENT)
    assert "hunter2" not in str(raised.value)

    monkeypatch.setenv("NO_PROXY", "other, .invalid")
    assert isinstance((await enter(AGENT)).http, httpx.AsyncClient)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_proxy_that_is_down_is_no_fault_of_the_agent(scheme, monkeypatch):
    with bind() as closed:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{LOOPBACK}:{closed.getsockname()[1]}")
    run = await check_target(target_of({"url": AGENT}))

    assert {result.verdict for result in run.results} == {"error"}
    assert "the proxy in ALL_PROXY cannot be reached" in run.results[0].message


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_proxy_that_refuses_us_is_named(scheme, listen, enter, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://{await listen(refuse)}")
    access = await enter("https://agent.invalid")

    with pytest.raises(HarnessError, match="the proxy in HTTPS_PROXY did not connect us"):
        await access.http.get("https://agent.invalid")


@pytest.mark.parametrize("value", ["socks5://127.0.0.1:1", "ftp://h"])
async def test_loopback_needs_no_proxy(value, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", value)
    async with AlteredServer().serving() as url:
        run = await check_target(target_of({"url": url}))

    assert {each.verdict for each in run.results if each.check == "call/responds"} == {"pass"}


def test_the_selftest_needs_no_proxy(monkeypatch):
    [proof] = [each for each in all_proofs() if "follows its tasks in 0.3" in each.name]
    with bind() as silent:
        monkeypatch.setenv("HTTP_PROXY", f"http://{LOOPBACK}:{silent.getsockname()[1]}")
        [outcome] = run_proofs([proof])

    assert outcome.mismatches == []
