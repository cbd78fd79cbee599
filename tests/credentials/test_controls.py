"""What the proofs cannot say: which verdicts are withheld, and what the results leave out."""

import asyncio
import json
import ssl
import sys

import pytest
from starlette.responses import JSONResponse, Response

from a2a_interop._config import target_of
from a2a_interop._faults.altered_server import GRPC, JSONRPC, REST, AlteredServer, FiledSecret
from a2a_interop._faults.guards import (
    ALICE,
    BEARER,
    Guard,
    by_token,
    guarded_proof,
    requiring,
)
from a2a_interop._kit.listening import LOOPBACK, bind, listening, origin_of
from a2a_interop._kit.script import Script
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._reference.server.grpc_service import serving_grpc
from a2a_interop._runner.check import check_target
from a2a_interop._selftest.runner import results_of

GUARDS = ("auth/anonymous-refused", "auth/wrong-credential-refused")


def by_check(results):
    return {result.check: result for result in results}


async def verdicts(**peer):
    return by_check(await results_of(guarded_proof("", **peer).peer))


@pytest.mark.parametrize("status", [500, 502, 503, 522])
async def test_a_server_error_is_never_a_denial(status):
    results = await verdicts(app=Guard(refuse=lambda _: Response("unauthorized", status)))
    assert [results[check].verdict for check in GUARDS] == ["blocked", "blocked"]


async def test_a_dropped_connection_is_never_a_denial():
    results = await verdicts(app=Guard(refuse=lambda _: Response(headers={"content-length": "9"})))
    assert [results[check].verdict for check in GUARDS] == ["blocked", "blocked"]


async def test_without_a_credential_each_control_names_the_option():
    results = [each for each in (await verdicts(target={})).values() if each.family == "auth"]
    assert {result.verdict for result in results} == {"blocked"}
    assert all("--bearer-env" in result.message for result in results)


async def test_a_refused_credential_proves_no_guard():
    results = await verdicts(target={"credential": {"bearer": FiledSecret("a-stale-credential")}})
    assert {results[check].blocked_by for check in GUARDS} == {"call/admitted"}


async def test_a_second_credential_that_is_refused_proves_no_isolation():
    target = {
        "credential": {"bearer": FiledSecret(ALICE)},
        "second_credential": {"bearer": FiledSecret("stale!")},
    }
    result = (await verdicts(target=target))["auth/task-isolation"]
    assert (result.verdict, "must be a valid one" in result.message) == ("blocked", True)


async def test_what_a_stranger_was_served_is_not_recorded():
    result = (await verdicts(app=None))["auth/anonymous-refused"]
    bodies = [event.text for exchange in result.exchanges for event in exchange.response]
    assert bodies
    assert all("bytes withheld" in body for body in bodies)


async def test_the_controls_keep_to_the_message_cap():
    messages = []

    def count(incoming):
        messages.append(bool(incoming.operation and incoming.operation.sends_message))
        return by_token(incoming)

    target = {"credential": {"bearer": FiledSecret(ALICE)}, "max_messages": 1}
    result = (await verdicts(app=Guard(count), target=target))["auth/anonymous-refused"]
    assert sum(messages) == 1
    assert (result.verdict, "--max-messages" in result.message) == ("blocked", True)


async def test_a_secured_grpc_interface_passes(exits, monkeypatch):
    monkeypatch.setenv("AGENT_TOKEN", ALICE)
    agent, listener = Agent({}, Script("secret")), bind()

    def identify(metadata):
        return ALICE if metadata.get("authorization") == f"Bearer {ALICE}" else None

    port = await exits.enter_async_context(serving_grpc(agent, LOOPBACK, identify=identify))
    agent.card.update(build_card("", [GRPC], f"{LOOPBACK}:{port}"))
    requiring(main=BEARER)(agent.card)
    await exits.enter_async_context(listening(ReferenceApp(agent), listener))
    table = {"url": origin_of(listener), "credential": {"bearer": {"env": "AGENT_TOKEN"}}}
    results = by_check((await check_target(target_of(table))).results)
    assert [results[check].verdict for check in GUARDS] == ["pass", "pass"]


@pytest.mark.parametrize(
    ("demand", "verdict"), [(ssl.CERT_REQUIRED, "pass"), (ssl.CERT_OPTIONAL, "fail")]
)
async def test_mutual_tls_must_be_demanded(demand, verdict, exits, authority, ca_file, tmp_path):
    pem, listener = tmp_path / "both.pem", bind()
    authority.issue_cert(LOOPBACK).private_key_and_cert_chain_pem.write_to_path(pem)
    url = origin_of(listener, "https")
    card = build_card(f"{url}/", [JSONRPC])
    requiring(main={"mtlsSecurityScheme": {}})(card)
    tls = {"ssl_certfile": str(pem), "ssl_ca_certs": str(ca_file), "ssl_cert_reqs": demand}
    await exits.enter_async_context(
        listening(ReferenceApp(Agent(card, Script("s"))), listener, **tls)
    )
    table = {"url": url, "ca_file": ca_file, "credential": {"client_certificate": {"file": pem}}}
    results = by_check((await check_target(target_of(table))).results)
    assert results["auth/anonymous-refused"].verdict == verdict


async def test_a_token_that_the_agent_echoes_reaches_no_output(tmp_path, monkeypatch):
    def echo(incoming):
        error = {"code": -32603, "message": "." * 140 + json.dumps(dict(incoming.request.headers))}
        return JSONResponse(
            {"error": error, "token": incoming.token}, 500, {"X-Saw": incoming.token}
        )

    monkeypatch.setenv("AGENT_TOKEN", ALICE)
    async with AlteredServer([JSONRPC, REST], app=Guard(lambda _: None, echo)).serving() as url:
        words = ["check", url, "--bearer-env", "AGENT_TOKEN", "--out", tmp_path / "out"]
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "a2a_interop", *words, stdout=-1, stderr=-2, cwd=tmp_path
        )
        printed = (await process.communicate())[0].decode()
    written = "".join(file.read_text() for file in (tmp_path / "out").iterdir())
    assert "Bearer $AGENT_TOKEN" in written
    assert not any(ALICE[start : start + 10] in printed + written for start in range(22))
