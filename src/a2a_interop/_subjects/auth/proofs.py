"""Agents that let a stranger in, and agents that refuse one in unusual ways."""

from collections.abc import Callable

from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)

from a2a_interop._faults.altered_server import GRPC, JSONRPC, JSONRPC_0_3, PUSH, REST, FiledSecret
from a2a_interop._faults.guards import (
    ALICE,
    AS_ALICE,
    BEARER,
    Guard,
    Incoming,
    by_token,
    guarded_proof,
    refusing_with,
    requiring,
    rpc_error,
)
from a2a_interop._faults.proof import agent_proof, blocking, proving
from a2a_interop._faults.responses import NOT_FOUND, Buffered, chained, editing_card, rewriting
from a2a_interop._faults.work import ends_in
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import Operation, State

EXTENDED = {"extendedAgentCard": True}
EVERYTHING = EXTENDED | PUSH
PRIVATE = AS_ALICE | {"expect_private_card": True}
KEY_IN_QUERY = {"apiKeySecurityScheme": {"location": "query", "name": "k"}}
_ON_STRANGERS = ("auth/anonymous-refused", "auth/wrong-credential-refused", "auth/clean-refusal")
_serves_anyone = proving("auth/anonymous-refused", guarded_proof)
_takes_any_key = proving("auth/wrong-credential-refused", guarded_proof)


def open_when(test: Callable[[Incoming], object]) -> Guard:
    return Guard(lambda incoming: by_token(incoming) or ("stranger" if test(incoming) else None))


def open_for(operation: Operation) -> Guard:
    return open_when(lambda incoming: incoming.operation is operation)


def optional(card: Json) -> None:
    requiring(main=BEARER)(card)
    card["securityRequirements"].append({})


def schemes_only(card: Json) -> None:
    card["securitySchemes"] = {"main": BEARER}


def hide_0_3(card: Json) -> None:
    del card["supportedInterfaces"][1:]
    for key in ("url", "preferredTransport", "protocolVersion"):
        del card[key]


def refuse_too_late(buffered: Buffered) -> None:
    if not buffered.is_card and by_token(Incoming(buffered.request, b"")) is None:
        buffered.status, buffered.headers["WWW-Authenticate"] = 401, "Bearer"


PROOFS = [
    _serves_anyone(
        "a 401 with the result in its body",
        "the result all the same",
        app=rewriting(refuse_too_late),
    ),
    _serves_anyone(
        "a guard that does not know the method names of 0.3",
        "GetTask in A2A 0.3",
        dialects=[JSONRPC, JSONRPC_0_3],
        app=chained(open_when(lambda v: b'"tasks/' in v.body), editing_card(hide_0_3)),
    ),
    *(
        _serves_anyone(
            f"security declared and not enforced over {dialect}",
            "was served SendMessage",
            dialects=[dialect],
            app=None,
        )
        for dialect in (JSONRPC, REST, GRPC, JSONRPC_0_3)
    ),
    *(
        _serves_anyone(
            f"only {operation} is open",
            operation,
            dialects=[(JSONRPC, REST)[index % 2]],
            capabilities=EVERYTHING,
            app=open_for(operation),
        )
        for index, operation in enumerate(Operation)
        if operation is not Operation.EXTENDED_CARD
    ),
    _serves_anyone("only gRPC is open", "was served", dialects=[JSONRPC, GRPC]),
    _serves_anyone("open, and no credential given", "card requires", app=None, target={}),
    _serves_anyone(
        "GetTask is open, and no credential given",
        "got past the guard in GetTask",
        app=open_for(Operation.GET_TASK),
        target={},
    ),
    _serves_anyone("an ingress left open", "you gave a credential", card=None, app=None),
    _serves_anyone(
        "open, though expected to be secured",
        "you expect",
        card=None,
        app=None,
        target={"expect_secured": True},
    ),
    _serves_anyone(
        "a guard that does not know subscribing by GET",
        "SubscribeToTask by GET",
        dialects=[REST],
        app=open_when(lambda v: v.request.method == "GET" and v.operation is Operation.SUBSCRIBE),
    ),
    _serves_anyone(
        "an empty token gets in",
        "an empty bearer token",
        app=open_when(lambda incoming: incoming.token == "Bearer"),
    ),
    _serves_anyone(
        "a guard that verifies only bearer tokens",
        "an unknown scheme",
        app=open_when(lambda incoming: " " in incoming.token),
    ),
    _takes_any_key("any token gets in", "was served", app=open_when(lambda v: v.token)),
    _takes_any_key(
        "any token gets a stream",
        "was served SendStreamingMessage",
        app=open_when(lambda incoming: incoming.token and incoming.operation is Operation.STREAM),
    ),
    _takes_any_key(
        "any API key gets in, and no credential given",
        "was served",
        card=requiring(main=KEY_IN_QUERY),
        app=open_when(lambda incoming: incoming.request.query_params.get("k")),
        target={},
    ),
    guarded_proof(
        "a crash in place of a refusal",
        {"auth/clean-refusal": "HTTP 500"},
        app=refusing_with(PlainTextResponse("KeyError: 'authorization'", 500)),
    ),
    guarded_proof(
        "a 401 with no challenge",
        {"auth/challenge": "WWW-Authenticate"},
        app=refusing_with(Response(status_code=401)),
    ),
    guarded_proof(
        "an open extended card",
        {"auth/extended-card": "was served"},
        capabilities=EXTENDED,
        app=open_for(Operation.EXTENDED_CARD),
    ),
    agent_proof(
        "an extended card on an open agent",
        {"auth/extended-card": "was served"},
        capabilities=EXTENDED,
    ),
    guarded_proof(
        "a public card that should be private",
        {"auth/private-card": "no credential"},
        target=PRIVATE,
    ),
    guarded_proof(
        "a crash under a code of its own",
        {"auth/clean-refusal": "HTTP 500"},
        app=refusing_with(JSONResponse({"error": {"code": -32000, "message": "Oops"}}, 500)),
    ),
    # Neither refused nor let in
    *(
        blocking(guarded_proof(f"strangers get {name}", app=guard), *_ON_STRANGERS)
        for name, guard in {
            "a rate limit under HTTP 200": rpc_error(-32029, "Rate limit exceeded"),
            "the code 503 under HTTP 200": rpc_error(503, "Try later"),
            "HTTP 501": refusing_with(Response(status_code=501)),
        }.items()
    ),
    blocking(
        guarded_proof(
            "the extended card is refused to everyone",
            capabilities=EXTENDED,
            app=Guard(lambda v: None if v.operation is Operation.EXTENDED_CARD else by_token(v)),
        ),
        "auth/extended-card",
    ),
    # Legal
    agent_proof(
        "an open agent whose task asks for authorization",
        work=ends_in(State.AUTH_REQUIRED, "Please sign in to your calendar."),
    ),
    guarded_proof("secured", dialects=[JSONRPC, REST], capabilities=EVERYTHING),
    guarded_proof("secured in 0.3", dialects=[JSONRPC_0_3], capabilities=EVERYTHING),
    guarded_proof("secured, and no credential given", target={}),
    guarded_proof("secured by an ingress that the card does not mention", card=None),
    guarded_proof("a private card", app=Guard(public=()), target=PRIVATE),
    guarded_proof("credentials are optional", card=optional, app=open_when(lambda _: True)),
    guarded_proof(
        "a scheme for the extended card alone",
        card=schemes_only,
        capabilities=EXTENDED,
        app=open_when(lambda incoming: incoming.operation is not Operation.EXTENDED_CARD),
    ),
    guarded_proof(
        "an API key in the query, refused with no challenge",
        card=requiring(main=KEY_IN_QUERY),
        app=Guard(
            lambda incoming: ALICE if incoming.request.query_params.get("k") == ALICE else None,
            lambda _: Response(status_code=401),
        ),
        target={"credential": {"api_key": FiledSecret(ALICE, {"query": "k"})}},
    ),
    guarded_proof("a denial under a code of its own", app=rpc_error(-32040, "Go away")),
    guarded_proof("a denial under the code of a missing task", app=rpc_error(-32001, "Go away")),
    guarded_proof("a denial as an invalid request", app=rpc_error(-32600, "Unauthorized")),
    guarded_proof("a denial as an internal error", app=rpc_error(-32603, "Missing bearer token")),
    *(
        guarded_proof(f"a denial by {name}", dialects=[JSONRPC, REST], app=refusing_with(response))
        for name, response in {
            "a bare 403": Response(status_code=403),
            "a 404 for everything": NOT_FOUND,
            "a 403 that holds a refused task": JSONResponse(
                {"task": {"id": "t", "status": {"state": State.AUTH_REQUIRED}}}, 403
            ),
            "a redirect": RedirectResponse("/.auth/login/aad", 302),
            "a login page": HTMLResponse("<html><h1>Sign in</h1></html>"),
        }.items()
    ),
]
