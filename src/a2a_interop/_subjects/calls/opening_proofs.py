"""Agents that cannot be entered or talked to, and some that only seem so."""

import asyncio

from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, REST, FiledSecret
from a2a_interop._faults.guards import guarded_proof, refusing_with, rpc_error
from a2a_interop._faults.proof import Proof, agent_proof
from a2a_interop._faults.requests import refusing
from a2a_interop._faults.responses import NOT_FOUND, editing_card, routed
from a2a_interop._gateway.ingress import before_request
from a2a_interop._gateway.listener import Ingress, behind
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CARD_PATH, Dialect, ErrorCode, Operation

SERVES = "card/interface-serves"
DENIALS = {
    "the code of a missing task": rpc_error(-32001, "Unauthorized"),
    "an internal error": rpc_error(-32603, "Missing bearer token"),
    "a code of its own": rpc_error(-32040, "Go away"),
    "a 404 for everything": refusing_with(NOT_FOUND),
    "a redirect to the home page": refusing_with(RedirectResponse("/welcome", 302)),
    "a page that asks for nothing": refusing_with(HTMLResponse("<html>Members only</html>")),
}
_STALE = {"credential": {"bearer": FiledSecret("a-token-that-has-expired")}}


def _declaring(served: Dialect, **declared: str) -> Ingress:
    """Lists one interface. A declared `url` is added to the true one."""

    def declare(card: Json) -> None:
        url = card.pop("url", None) or card["supportedInterfaces"][0]["url"]
        card.pop("protocolVersion", None)
        card.pop("preferredTransport", None)
        entry = {"protocolBinding": served.binding, "protocolVersion": served.version}
        card["supportedInterfaces"] = [entry | declared | {"url": url + declared.get("url", "")}]

    return editing_card(declare)


def _misdeclared(name: str, reason: str, served: Dialect = JSONRPC, **declared: str) -> Proof:
    app = _declaring(served, **declared)
    return agent_proof(name, {SERVES: reason}, dialects=[served], app=app)


def _without_tenant_routes(inner: ASGIApp) -> ASGIApp:
    absent = before_request(lambda scope: NOT_FOUND if scope["path"].startswith("/acme/") else None)
    return behind([_declaring(REST, tenant="acme"), absent], inner)


def _unable(name: str, reason: str, lead: str = "") -> Proof:
    before = refusing(ErrorCode.INTERNAL, Operation.SEND, words=lead + reason)
    fails = {"call/responds": reason}
    return agent_proof(name, fails, before=before, capabilities={"streaming": False})


async def _hang(scope: Scope, receive: Receive, send: Send) -> None:
    await asyncio.Event().wait()


def _too_slow(deadline: float) -> Proof:
    """Neither try for the card outlasts the deadline, and the two together do."""

    async def slowly_absent(scope: Scope, receive: Receive, send: Send) -> None:
        await asyncio.sleep(deadline * 0.4)
        await Response(status_code=404)(scope, receive, send)

    return agent_proof(
        "an agent too slow for the deadline",
        {"call/deadline": "deadline of"},
        app=routed({"/slow" + CARD_PATH: slowly_absent, "/slow": _hang}),
        target={"url": "{origin}/slow", "deadline": deadline},
    )


PROOFS = [
    _misdeclared("an interface at a path with nothing there", "HTTP 404", url="a2a"),
    _misdeclared("0.3 declared as 1.0", "speaks JSONRPC 0.3", JSONRPC_0_3, protocolVersion="1.0"),
    _misdeclared("HTTP+JSON as JSON-RPC", "speaks HTTP+JSON 1.0", REST, protocolBinding="JSONRPC"),
    agent_proof(
        "a tenant that has no routes",
        {"card/tenant": '"acme"'},
        dialects=[REST],
        app=_without_tenant_routes,
    ),
    guarded_proof("a credential that has expired", {"call/admitted": "HTTP 401"}, target=_STALE),
    *(
        guarded_proof(
            f"a stale credential, denied by {name}",
            {"call/admitted": "to be accepted"},
            app=DENIALS[name],
            target=_STALE,
        )
        for name in ("the code of a missing task", "an internal error")
    ),
    guarded_proof(
        "a secured agent that is down, and no credential given",
        {SERVES: "HTTP 502"},
        app=refusing_with(PlainTextResponse("Bad Gateway", 502)),
        target={},
    ),
    _unable("an agent that cannot take a message", "no model"),
    _unable("an open agent whose own key has expired", "invalid API key", "the model said: "),
    _too_slow(5),
    *(
        guarded_proof(f"no credential given, and a denial by {name}", app=guard, target={})
        for name, guard in DENIALS.items()
    ),
]
