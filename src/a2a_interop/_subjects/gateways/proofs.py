"""Gateways that each break one thing, gateways that only do their job, and whose fault it is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_gateway import AlteredGateway, for_the_card
from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, PUSH, REST, AlteredServer
from a2a_interop._faults.conditions import delaying
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.guards import (
    AS_ALICE,
    BEARER,
    Guard,
    Incoming,
    requiring,
)
from a2a_interop._faults.proof import Proof, giving
from a2a_interop._faults.responses import (
    BUFFERING,
    NOT_FOUND,
    editing_card,
    limiting_bodies,
)
from a2a_interop._faults.work import ANSWER, says, takes
from a2a_interop._gateway.ingress import (
    as_ingress,
    mount_under,
    setting_in_messages,
    strip_header,
    with_body,
)
from a2a_interop._gateway.listener import Ingress
from a2a_interop._reference.server.tasks import new_id
from a2a_interop._results import Side, Verdict
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import EXTENSIONS_HEADER, VERSION_HEADER, ErrorCode, Operation

_URI = "https://extensions.example/trace/v1"


def agent(**options: Any) -> AlteredServer:
    """`options` are fields of `Alterations` or `AlteredServer`."""
    options.setdefault("work", says(ANSWER))
    return AlteredServer(alterations=Alterations.taken_from(options), **options)


def _proof(name: str, fails: Mapping[str, str] = {}, *ingress: Ingress, **options: Any) -> Proof:
    """`options` are fields of `AlteredGateway`. Each of `fails` must be the gateway's fault."""
    options.setdefault("server", agent())
    peer = AlteredGateway(ingress=ingress, **options)
    return Proof(f"a gateway: {name}", peer, fails, side=Side.GATEWAY)


def _legal(name: str, check: str, verdict: Verdict, *ingress: Ingress, **options: Any) -> Proof:
    return giving(verdict, _proof(name, {}, *ingress, **options), check)


def changing_the_card(edit: Edit) -> Ingress:
    return for_the_card(editing_card(edit))


def _answering(operation: Operation, response: ASGIApp) -> Ingress:
    return with_body(lambda *seen: response if Incoming(*seen).operation is operation else None)


@as_ingress
async def _activating(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    async def activate(message: Message) -> None:
        is_asked = _URI in Headers(scope=scope).get(EXTENSIONS_HEADER, "")
        if is_asked and message["type"] == "http.response.start":
            MutableHeaders(scope=message)[EXTENSIONS_HEADER] = _URI
        await send(message)

    await app(scope, receive, activate)


def _drop_the_timestamp(result: Json) -> None:
    for holder in (result, *map(as_object, result.values())):
        as_object(holder.get("status")).pop("timestamp", None)


def _keep_to_0_3(card: Json) -> None:
    """The agent serves 1.0 all the same, which stands in for a gateway that translates."""
    del card["supportedInterfaces"]


def _offer_1_0(card: Json) -> None:
    card["supportedInterfaces"] = [
        {"url": card["url"], "protocolBinding": "JSONRPC", "protocolVersion": version}
        for version in ("1.0", "0.3")
    ]


def _declare_the_extension(card: Json) -> None:
    card["capabilities"]["extensions"] = [{"uri": _URI}]


_SLOW = agent(work=takes(1.5))
# Without timestamps, `stream/not-buffered` has nothing to go by.
_UNTIMED = agent(work=takes(1.5), results=_drop_the_timestamp)
_EXTENDED = agent(card=_declare_the_extension, app=_activating)
_FLOWS, _LIMIT = "gateway/stream-flows", "gateway/body-limit"
_KEPT, _METHODS = "gateway/card-kept", "gateway/methods-forwarded"
_EXTENSIONS = "gateway/extensions-forwarded"
_FORBIDDEN = JSONResponse({"error": "forbidden"}, 403)

PROOFS = [
    _legal("the agent's card names it", _LIMIT, Verdict.PASS),
    _legal("it rewrites the card", "card/same-origin", Verdict.PASS, card="rewritten"),
    _legal("it strips a prefix", _METHODS, Verdict.PASS, mount_under("/echo"), prefix="/echo"),
    _legal(
        "it carries three dialects",
        "gateway/message-id-kept",
        Verdict.PASS,
        server=agent(dialects=[JSONRPC, REST, JSONRPC_0_3]),
    ),
    _legal(
        "it authenticates for an open agent",
        "auth/anonymous-refused",
        Verdict.PASS,
        Guard(),
        changing_the_card(requiring(main=BEARER)),
        target=AS_ALICE,
    ),
    _legal(
        "it offers 1.0 for an agent whose card has only 0.3",
        _METHODS,
        Verdict.PASS,
        changing_the_card(_offer_1_0),
        server=agent(dialects=[JSONRPC, JSONRPC_0_3], app=changing_the_card(_keep_to_0_3)),
    ),
    _proof("it does not rewrite the card", {"card/same-origin": "card's origin"}, card="own"),
    _proof(
        "it drops A2A-Version",
        {"version/header-arrives": "likely to drop it"},
        strip_header(VERSION_HEADER),
    ),
    replace(
        _proof(
            "it hides no fault of the agent",
            {"task/not-found": "TaskNotFoundError"},
            server=agent(instead={ErrorCode.TASK_NOT_FOUND: ErrorCode.INTERNAL}),
        ),
        side=Side.SERVER,
    ),
    _proof(
        "it buffers",
        {_FLOWS: "held them back for 1.5 s"},
        BUFFERING,
        server=_UNTIMED,
    ),
    _legal("it streams", _FLOWS, Verdict.PASS, server=_SLOW),
    _legal("it streams from far away", _FLOWS, Verdict.PASS, delaying(lambda: 2), server=_SLOW),
    _legal("it buffers a stream that takes no time", _FLOWS, Verdict.BLOCKED, BUFFERING),
    _legal(
        "the agent itself buffers",
        _FLOWS,
        Verdict.BLOCKED,
        server=replace(_UNTIMED, app=BUFFERING),
    ),
    _proof("it takes 1 MB", {_LIMIT: "3 MB to get through"}, limiting_bodies(2**20)),
    _proof(
        "it takes 1 MB, and the agent 2 MB",
        {_LIMIT: "1.2 MB to get through"},
        limiting_bodies(2**20),
        server=agent(app=limiting_bodies(2**21)),
    ),
    _legal(
        "it takes 1 MB, as the agent does",
        _LIMIT,
        Verdict.BLOCKED,
        limiting_bodies(2**20),
        server=agent(app=limiting_bodies(2**20)),
    ),
    replace(
        _proof(
            "its card lacks push notifications",
            {_KEPT: '"pushNotifications"'},
            changing_the_card(lambda card: card["capabilities"].pop("pushNotifications")),
            server=agent(capabilities=PUSH),
        ),
        family="gateway",
    ),
    _proof(
        "its card lacks an extension",
        {_KEPT: _URI},
        changing_the_card(lambda card: card["capabilities"].pop("extensions")),
        server=_EXTENDED,
    ),
    _proof(
        "its card lacks a skill",
        {_KEPT: "each skill"},
        changing_the_card(lambda card: card["skills"][0].update(id="other")),
    ),
    _proof(
        "it has no route for ListTasks",
        {_METHODS: "ListTasks to reach the agent", "task/list": "404"},
        _answering(Operation.LIST_TASKS, NOT_FOUND),
    ),
    _legal(
        "it forbids ListTasks", _METHODS, Verdict.PASS, _answering(Operation.LIST_TASKS, _FORBIDDEN)
    ),
    replace(
        _proof(
            "it gives each message a new id",
            {"gateway/message-id-kept": "got another"},
            setting_in_messages("messageId", new_id),
        ),
        family="gateway",
    ),
    _legal("it forwards A2A-Extensions", _EXTENSIONS, Verdict.PASS, server=_EXTENDED),
    _proof(
        "it drops A2A-Extensions",
        {_EXTENSIONS: "drops A2A-Extensions"},
        strip_header(EXTENSIONS_HEADER),
        server=_EXTENDED,
    ),
]
