"""Agents that cannot be entered or talked to, and some that only seem so."""

import asyncio
from collections.abc import Callable

from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_server import (
    JSONRPC,
    JSONRPC_0_3,
    REST,
    Buffered,
    FiledSecret,
    agent_proof,
    rewriting,
    routed,
)
from a2a_interop._faults.guards import Guard, guarded_proof, refusing_with, rpc_error
from a2a_interop._faults.proof import Proof
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CARD_PATH, Dialect, ErrorCode, Operation

SERVES = "card/interface-serves"
DENIALS = {
    "the code of a missing task": rpc_error(-32001, "Unauthorized"),
    "an internal error": rpc_error(-32603, "Missing bearer token"),
    "a code of its own": rpc_error(-32040, "Go away"),
    "a 404 for everything": refusing_with(PlainTextResponse("Not Found", 404)),
    "a redirect to the home page": refusing_with(RedirectResponse("/welcome", 302)),
    "a page that asks for nothing": refusing_with(HTMLResponse("<html>Members only</html>")),
}
_STALE = {"credential": {"bearer": FiledSecret("a-token-that-has-expired")}}


def _misdeclared(name: str, reason: str, served: Dialect = JSONRPC, **declared: str) -> Proof:
    """The card that callers get differs from the one that the server goes by."""

    def edit(buffered: Buffered) -> None:
        def declare(card: Json) -> None:
            url = card.pop("url", None) or card["supportedInterfaces"][0]["url"]
            card.pop("protocolVersion", None)
            card.pop("preferredTransport", None)
            entry = {"protocolBinding": served.binding, "protocolVersion": served.version}
            card["supportedInterfaces"] = [
                entry | declared | {"url": url + declared.get("url", "")}
            ]

        if buffered.is_card:
            buffered.edit_documents(declare)

    fails = {"card/tenant" if "tenant" in declared else SERVES: reason}
    app = _refusing_tenants if "tenant" in declared else (lambda inner: inner)
    return agent_proof(
        name, fails, dialects=[served], app=lambda inner: rewriting(edit)(app(inner))
    )


def _refusing_tenants(inner: ASGIApp) -> ASGIApp:
    guard = Guard(
        lambda incoming: None if incoming.request.url.path.startswith("/acme/") else "",
        lambda _: PlainTextResponse("Not Found", 404),
    )
    return guard(inner)


def _unable(problem: str) -> Callable[[Request], None]:
    def before(request: Request) -> None:
        if request.operation is Operation.SEND:
            raise Refusal(ErrorCode.INTERNAL, problem)

    return before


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


_FAULTY = [
    _misdeclared("an interface at a path with nothing there", "HTTP 404", url="a2a"),
    _misdeclared("0.3 declared as 1.0", "speaks JSONRPC 0.3", JSONRPC_0_3, protocolVersion="1.0"),
    _misdeclared("HTTP+JSON as JSON-RPC", "speaks HTTP+JSON 1.0", REST, protocolBinding="JSONRPC"),
    _misdeclared("a tenant that has no routes", '"acme"', REST, tenant="acme"),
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
    agent_proof(
        "an agent that cannot take a message",
        {"call/responds": "no model"},
        before=_unable("no model"),
        capabilities={"streaming": False},
    ),
    agent_proof(
        "an open agent whose own key has expired",
        {"call/responds": "invalid API key"},
        before=_unable("the model said: invalid API key"),
        capabilities={"streaming": False},
    ),
    _too_slow(5),
]
_LEGAL = [
    *(
        guarded_proof(f"no credential given, and a denial by {name}", app=guard, target={})
        for name, guard in DENIALS.items()
    ),
]
PROOFS = _FAULTY + _LEGAL
