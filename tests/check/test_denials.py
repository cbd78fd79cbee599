"""With no credential, a secured agent is `blocked` and never failed, however it says no."""

import ssl
from contextlib import AsyncExitStack

import grpc
import pytest
import trustme
from starlette.responses import RedirectResponse

from a2a_interop._config import target_of
from a2a_interop._faults.altered_server import GRPC, JSONRPC, REST, AlteredServer
from a2a_interop._faults.guards import BEARER, requiring
from a2a_interop._kit.listening import LOOPBACK, bind, listening, origin_of
from a2a_interop._kit.script import Script
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._reference.server.grpc_service import serving_grpc
from a2a_interop._runner.check import check_target
from a2a_interop._subjects.calls.proofs import DENIALS


async def assert_blocked(check, advice, **target):
    run = await check_target(target_of(target))
    assert [each.message for each in run.results if each.verdict in ("fail", "error")] == []
    results = [result for result in run.results if result.check == check]
    assert {result.verdict for result in results} == {"blocked"}
    assert all(advice in result.message for result in results)
    assert advice in run.incomplete[0]


@pytest.mark.parametrize("denial", DENIALS)
async def test_each_form_of_denial_names_the_option(denial):
    peer = AlteredServer([JSONRPC, REST], card=requiring(main=BEARER), app=DENIALS[denial])
    async with peer.serving() as url:
        await assert_blocked("card/interface-serves", "--bearer-env", url=url)


@pytest.mark.parametrize("denial", ["the code of a missing task", "an internal error"])
async def test_a_denial_in_words_counts_though_the_card_declares_nothing(denial):
    async with AlteredServer(app=DENIALS[denial]).serving() as url:
        await assert_blocked("card/interface-serves", "--bearer-env", url=url)


async def test_a_card_that_redirects_to_a_login_is_a_denial():
    async with AlteredServer(
        app=lambda _: RedirectResponse("/.auth/login/aad", 302)
    ).serving() as url:
        await assert_blocked("card/available", "--bearer-env", url=url)


@pytest.mark.parametrize("guarded", ["card", "http", "grpc"])
async def test_a_refused_handshake_names_the_certificate(guarded, tmp_path):
    authority, ca_file, pem = trustme.CA(), tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca_file)
    issued = authority.issue_cert(LOOPBACK)
    issued.private_key_and_cert_chain_pem.write_to_path(pem)
    agent, public, private = Agent({}, Script("secret")), bind(), bind()
    origin = origin_of(private, "https")
    async with AsyncExitStack() as stack:
        pair = issued.private_key_pem.bytes(), issued.cert_chain_pems[0].bytes()
        tls = grpc.ssl_server_credentials([pair], ca_file.read_bytes(), require_client_auth=True)
        port = await stack.enter_async_context(serving_grpc(agent, LOOPBACK, tls=tls))
        dialect = GRPC if guarded == "grpc" else JSONRPC
        agent.card = build_card(f"{origin}/", [dialect], f"{LOOPBACK}:{port}")
        requiring(main={"mtlsSecurityScheme": {}})(agent.card)
        for listener, demand in ((public, ssl.CERT_NONE), (private, ssl.CERT_REQUIRED)):
            options = {"ssl_certfile": pem, "ssl_ca_certs": str(ca_file), "ssl_cert_reqs": demand}
            await stack.enter_async_context(listening(ReferenceApp(agent), listener, **options))
        url = origin if guarded == "card" else origin_of(public, "https")
        run = await check_target(
            target_of({"url": url, "ca_file": ca_file, "allow_origins": [origin]})
        )
    results = {result.check: result for result in run.results}
    result = results["card/available" if guarded == "card" else "card/interface-serves"]
    assert (result.verdict, "client_certificate" in result.message) == ("blocked", True)
    # Only a card on another origin can be read without the certificate.
    assert {each.check for each in results.values() if each.verdict == "fail"} <= {
        "card/same-origin"
    }
