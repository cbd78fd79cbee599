"""Agents that cannot be entered or talked to, and pairs whose plain call goes wrong."""

import asyncio
from dataclasses import replace
from itertools import count

from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_client import around, miscalling, misreading
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, REST, FiledSecret
from a2a_interop._faults.guards import guarded_proof, refusing_with, rpc_error
from a2a_interop._faults.proof import Proof, agent_proof, blocking, pair_proof
from a2a_interop._faults.requests import refusing
from a2a_interop._faults.responses import NOT_FOUND, chained, editing_card, editing_replies, routed
from a2a_interop._gateway.ingress import before_request, strip_header
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.driving import Call, Seen
from a2a_interop._kit.driving import Send as Sending
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._subjects.calls.checks import answer, latency, method, provider_error, tool_ran
from a2a_interop._subjects.calls.opening_scenarios import SERVES
from a2a_interop._subjects.calls.scenarios import PLAIN, WITH_TOOL
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CARD_PATH, VERSION_HEADER, Dialect, ErrorCode, Operation
from a2a_interop._wire.reply import parts_of, text_of

DENIALS = {
    "the code of a missing task": rpc_error(-32001, "Unauthorized"),
    "an internal error": rpc_error(-32603, "Missing bearer token"),
    "a code of its own": rpc_error(-32040, "Go away"),
    "a 404 for everything": refusing_with(NOT_FOUND),
    "a redirect to the home page": refusing_with(RedirectResponse("/welcome", 302)),
    "a page that asks for nothing": refusing_with(HTMLResponse("<html>Members only</html>")),
}
_STALE = {"credential": {"bearer": FiledSecret("a-token-that-has-expired")}}


def _failing_after_one_call(inner: ASGIApp) -> ASGIApp:
    calls, down = count(), Response(status_code=503)
    fail = before_request(lambda scope: down if scope["method"] == "POST" and next(calls) else None)
    return fail(inner)


def _running_the_tool_twice(usual: Build) -> Build:
    async def build(site: Site, script: Script) -> ASGIApp:
        repeat = editing_replies(lambda _: script.lookup_code(script.tool_calls[-1]))
        return repeat(await usual(site, script))

    return build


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


_NO_TENANT_ROUTES = before_request(
    lambda scope: NOT_FOUND if scope["path"].startswith("/acme/") else None
)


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


async def _raising_after(call: Call, send: Sending, message: Json, seen: Seen) -> None:
    await send(message, seen)
    raise RuntimeError("an event cannot be read")


PROOFS = [
    pair_proof("the reference pair", [answer, method, latency, tool_ran, provider_error]),
    pair_proof(
        "a client that doubles the answer",
        [answer],
        "2 times over",
        client=misreading(lambda reply: reply.answer * 2),
    ),
    pair_proof(
        "a client that returns the prompt",
        [answer],
        "the caller's own prompt",
        client=misreading(lambda reply: text_of(parts_of(reply.history[0]))),
    ),
    pair_proof(
        "a client that never streams",
        checks_on(PLAIN[1], answer, method),
        {"call/method": "the client sent SendMessage"},
        client=miscalling(lambda asked: replace(asked, streaming=False)),
    ),
    pair_proof(
        "a server that answers only once", [latency], "on call 2 of 4", app=_failing_after_one_call
    ),
    pair_proof(
        "a server that runs its tool twice",
        checks_on(WITH_TOOL[0], tool_ran),
        "2 calls for 1 message",
        server=_running_the_tool_twice,
    ),
    blocking(
        pair_proof(
            "a server that replies before it has run its tool",
            [*checks_on(WITH_TOOL[0], tool_ran), *checks_on(PLAIN[0], method)],
            before=lambda request: request.params.update(configuration={"returnImmediately": True}),
        ),
        tool_ran.id,
    ),
    blocking(
        pair_proof(
            "a client that raises in a stream, which says nothing of the server's tool",
            [*checks_on(WITH_TOOL[1], tool_ran), *checks_on(PLAIN[1], method)],
            client=around(_raising_after),
        ),
        tool_ran.id,
    ),
    pair_proof(
        "a client that hides a provider's error",
        [provider_error],
        "expected a provider's error",
        client=misreading(lambda reply: "All done."),
    ),
    _misdeclared("an interface at a path with nothing there", "HTTP 404", url="a2a"),
    _misdeclared("0.3 declared as 1.0", "speaks JSONRPC 0.3", JSONRPC_0_3, protocolVersion="1.0"),
    agent_proof(
        "0.3 declared as 1.0, by an agent that reads no version",
        {SERVES: "speaks JSONRPC 0.3"},
        dialects=[JSONRPC_0_3],
        app=chained(_declaring(JSONRPC_0_3, protocolVersion="1.0"), strip_header(VERSION_HEADER)),
    ),
    _misdeclared("HTTP+JSON as JSON-RPC", "speaks HTTP+JSON 1.0", REST, protocolBinding="JSONRPC"),
    agent_proof(
        "a tenant that has no routes",
        {"card/tenant": '"acme"'},
        dialects=[REST],
        app=chained(_declaring(REST, tenant="acme"), _NO_TENANT_ROUTES),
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
    blocking(
        agent_proof(
            "an agent that calls every message invalid",
            {"call/responds": "HTTP 400"},
            before=refusing(ErrorCode.INVALID_PARAMS, Operation.SEND, Operation.STREAM),
            dialects=[REST],
        ),
        "rpc/parse-error",
    ),
    _too_slow(5),
    *(
        guarded_proof(f"no credential given, and a denial by {name}", app=guard, target={})
        for name, guard in DENIALS.items()
    ),
]
