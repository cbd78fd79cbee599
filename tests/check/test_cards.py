"""What the proofs of cards do not show: levels, earlier wordings, and where requests go."""

import json
from types import SimpleNamespace

import pytest
from starlette.responses import PlainTextResponse, RedirectResponse

from a2a_interop._config import target_of
from a2a_interop._faults.altered_server import GRPC, JSONRPC, JSONRPC_0_3, AlteredServer
from a2a_interop._faults.proof import pair_proof
from a2a_interop._faults.responses import routed
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._reference.server.card import build_card
from a2a_interop._runner.check import check_target
from a2a_interop._selftest.runner import run_proofs
from a2a_interop._subjects.card.routing_checks import error_names_cause, routing
from a2a_interop._subjects.card.scenarios import Routed
from a2a_interop._wire.protocol import CARD_PATH, Operation
from a2a_interop._wire.schema import result_violations


async def inspect(server, **target):
    async with server.serving() as origin:
        run = await check_target(target_of({"url": origin, **target}))
    return {result.check: result for result in run.results}


def changed(**fields):
    def edit(card):
        card.update(fields)
        for key in [key for key, value in fields.items() if value is None]:
            del card[key]

    return edit


def interface(**fields):
    return lambda card: card["supportedInterfaces"][0].update(fields)


@pytest.mark.parametrize(
    ("dialect", "edit", "check", "level"),
    [
        (JSONRPC, changed(icon_url="x"), "card/field-spelling", "must"),
        (JSONRPC_0_3, changed(icon_url="x"), "card/field-spelling", "interop"),
        (JSONRPC_0_3, changed(name=None, Name="x"), "card/field-spelling", "must"),
        (JSONRPC, interface(protocolBinding="jsonrpc"), "card/binding-name", "must"),
        (JSONRPC_0_3, changed(preferredTransport="jsonrpc"), "card/binding-name", "interop"),
        (JSONRPC, interface(protocolVersion="v1"), "card/protocol-version", "must"),
        (JSONRPC, interface(protocolVersion="2.0"), "card/protocol-version", "interop"),
        (JSONRPC, interface(protocolVersion="1.1.0"), "card/patch-version", "should"),
        (JSONRPC, interface(url="http://a:b@127.0.0.1:1"), "card/address-form", "interop"),
        (JSONRPC_0_3, changed(security=[{"a": []}]), "card/security-schemes", "must"),
        (
            JSONRPC,
            changed(securityRequirements=[{"schemes": {"a": {}}}]),
            "card/security-schemes",
            "interop",
        ),
        (JSONRPC_0_3, changed(protocolVersion=None), "card/shape", "must"),
        (
            JSONRPC_0_3,
            changed(protocolVersion=None, preferredTransport=None),
            "card/shape",
            "should",
        ),
    ],
)
async def test_a_failure_claims_no_more_than_its_version_says(dialect, edit, check, level):
    results = await inspect(AlteredServer([dialect], card=edit), card_only=True)
    assert [(r.check, r.level) for r in results.values() if r.verdict == "fail"] == [(check, level)]


async def test_a_0_2_card_is_called_one():
    edit = changed(protocolVersion="0.2.6", preferredTransport=None)
    results = await inspect(AlteredServer([JSONRPC_0_3], card=edit), card_only=True)
    assert "valid for A2A 0.2" in results["card/shape"].message


async def test_a_refused_request_for_the_card_gives_the_reason_and_stays_accepted():
    refusal = PlainTextResponse("assistant_id is missing", 400)
    result = (await inspect(AlteredServer(app=routed({CARD_PATH: refusal}))))["card/available"]
    assert result.message.endswith('got HTTP 400 saying "assistant_id is missing"')
    assert result.formerly.message.endswith("got HTTP 400")


@pytest.mark.parametrize(("in_the_card", "side"), [("told", "client"), ("other", None)])
def test_a_client_that_ignores_a_right_card_is_at_fault_on_that_evidence(in_the_card, side):
    card = json.dumps(build_card(f"http://{in_the_card}.invalid/", [JSONRPC], "")).encode()
    call = SimpleNamespace(
        exchanges=[],
        card_fetches=[SimpleNamespace(body=card)],
        sends=[SimpleNamespace(exchange=SimpleNamespace(url="http://given.invalid/"))],
    )
    *_, finding = routing.judge(Routed(call, "split", "http://told.invalid/", None))
    assert finding.side == side


@pytest.mark.parametrize(("variant", "count"), [("", 1), ("bind-address", 2)])
def test_a_card_that_the_client_cannot_read_blocks_the_checks_of_routing(variant, count):
    checks = [routing, error_names_cause][:count]
    unreadable = routed({CARD_PATH: PlainTextResponse("[]")})
    [outcome] = run_proofs([pair_proof("", checks, server_variant=variant, app=unreadable)])
    verdicts = [(each.verdict, each.blocked_by) for each in outcome.results]
    assert verdicts == [("blocked", "call/answer")] * count


async def test_a_redirect_is_named_whole_and_stays_accepted():
    path = f"/{'long/' * 50}card.json?stage=2"
    moved = RedirectResponse(f"https://me:hunter2@new.invalid{path}", 301)
    result = (await inspect(AlteredServer(app=routed({CARD_PATH: moved}))))["card/available"]
    advice = "; check that URL, or pass --allow-origin"
    assert result.message.endswith(f"to https://new.invalid{path}{advice} https://new.invalid")
    assert result.formerly.message.endswith(f"got a redirect to https://new.invalid{advice}")


async def test_a_redirect_to_a_login_is_named_without_its_state():
    login = RedirectResponse("https://sso.invalid/t/login?state=abc", 302)
    result = (await inspect(AlteredServer(app=routed({CARD_PATH: login}))))["card/available"]
    assert (result.verdict, "https://sso.invalid/t/login;" in result.message) == ("blocked", True)


async def test_localhost_in_a_card_is_advice_and_every_request_goes_to_the_given_address():
    hosts = set()

    def watching(inner):
        async def app(scope, receive, send):
            hosts.add(dict(scope["headers"])[b"host"].decode().rpartition(":")[0])
            await inner(scope, receive, send)

        return app

    def edit(card):
        card.update(json.loads(json.dumps(card).replace(LOOPBACK, "localhost")))

    results = await inspect(AlteredServer(card=edit, app=watching))
    assert (results["card/same-origin"].level, results["call/responds"].verdict) == (
        "should",
        "pass",
    )
    assert hosts == {LOOPBACK}


async def test_localhost_on_another_port_is_not_called():
    results = await inspect(AlteredServer(card=interface(url="http://localhost:1/")))
    assert results["card/same-origin"].level == "interop"
    assert "--allow-origin http://localhost:1" in results["call/responds"].message


def test_only_grpc_may_leave_out_the_empty_tags_of_an_extended_card():
    card = build_card("https://agent.example.com", [JSONRPC])
    del card["skills"][0]["tags"]
    assert result_violations(Operation.EXTENDED_CARD, GRPC, card) == []
    [violation] = result_violations(Operation.EXTENDED_CARD, JSONRPC, card)
    assert violation.path == "AgentCard.skills[0].tags"
