"""Proofs of the call, card, carrier, version and auth checks."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count

import httpx
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Scope

from a2a_interop._faults.altered_pair import checks_on, miscalling, misreading
from a2a_interop._faults.altered_server import Buffered, rewriting
from a2a_interop._faults.proof import pair_proof
from a2a_interop._gateway.ingress import before_request, set_header
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.driving import Call, Connect, Seen, Send
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._reference import operations
from a2a_interop._reference.caller import connect
from a2a_interop._subjects.answers.carrier_checks import (
    carrier_map,
    fixed_text,
    in_artifact,
    narration,
)
from a2a_interop._subjects.auth.bearer_checks import (
    anonymous_call,
    anonymous_card,
    credential_on_call,
    credential_on_card,
    denial_reported,
    open_ingress_detected,
    wrong_call,
    wrong_card,
)
from a2a_interop._subjects.auth.scenarios import NOT_ENFORCED
from a2a_interop._subjects.calls.checks import answer, latency, method, provider_error, tool_ran
from a2a_interop._subjects.calls.scenarios import FIXED, PLAIN, WITH_TOOL
from a2a_interop._subjects.card.address_checks import error_names_cause, routing
from a2a_interop._subjects.versions.checks import (
    absent_is_legacy,
    explicit_legacy,
    header_sent,
    impossible,
    none_in_common,
    survives_stripping,
)
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import AGENT, VERSION_HEADER
from a2a_interop._wire.reply import Reply, parts_of, text_of

_BLOCKING, _STREAMING = PLAIN
_ANSWER = [answer]
_FIXED = checks_on(FIXED[0], carrier_map, in_artifact, fixed_text)
_ROUTING = [routing]
_VERSIONS = [
    header_sent,
    absent_is_legacy,
    explicit_legacy,
    impossible,
]
_CONTROLS = (anonymous_card, wrong_card, anonymous_call, wrong_call)
_CREDENTIALS = [credential_on_card, credential_on_call, denial_reported]
_OPEN_DOOR = [open_ingress_detected]


@asynccontextmanager
async def _polling(asked: Call) -> AsyncIterator[Send]:
    async def send(message: Json, seen: Seen) -> None:
        await operations.start(replace(asked, messages=[message]), seen)
        while not (reply := Reply.of(each["event"] for each in seen.fields["events"])).is_settled:
            await operations.get(replace(asked, task_id=reply.task_id), seen)

    yield send


def _editing_requests(edit: Callable[[httpx.Request], object]) -> Connect:
    @dataclass(frozen=True)
    class Edited(Call):
        def http_client(self) -> httpx.AsyncClient:
            async def hook(request: httpx.Request) -> None:
                edit(request)

            http = super().http_client()
            http.event_hooks["request"].append(hook)
            return http

    return miscalling(lambda asked: Edited(**vars(asked)))


def _dropping(header: str, method: str) -> Connect:
    return _editing_requests(lambda sent: sent.method == method and sent.headers.pop(header, None))


def _calling_the_given_url(asked: Call) -> AbstractAsyncContextManager[Send]:
    def redirect(sent: httpx.Request) -> None:
        if sent.method == "POST":
            sent.url = httpx.URL(asked.url)

    return _editing_requests(redirect)(asked)


@asynccontextmanager
async def _vague_errors(asked: Call) -> AsyncIterator[Send]:
    with suppress(Exception):
        async with connect(asked) as send:
            yield send
            return
    raise RuntimeError("something went wrong")


@asynccontextmanager
async def _never_sending(asked: Call) -> AsyncIterator[Send]:
    async def send(message: Json, seen: Seen) -> None:
        seen.answer("")

    yield send


def _editing_tasks(edit: Callable[[Json], object]) -> Ingress:
    def edit_response(buffered: Buffered) -> None:
        if not buffered.is_card:
            buffered.edit_documents(lambda document: edit(document["result"]["task"]))

    return rewriting(edit_response)


def _copy_to_history(task: Json) -> None:
    parts = task["artifacts"][0]["parts"]
    task["history"].append({"messageId": "copy", "role": AGENT, "parts": parts})


def _move_to_history(task: Json) -> None:
    _copy_to_history(task)
    del task["artifacts"]


def _squeeze_spaces(task: Json) -> None:
    for part in task["artifacts"][0]["parts"]:
        part["text"] = re.sub(" +", " ", part["text"])


def _failing_after_one_call() -> Ingress:
    def wrap(app: ASGIApp) -> ASGIApp:
        calls_seen = count()
        return before_request(
            lambda scope: (
                Response(status_code=503)
                if scope["method"] == "POST" and next(calls_seen)
                else None
            )
        )(app)

    return wrap


def _running_the_tool_twice(usual: Build) -> Build:
    async def build(site: Site, script: Script) -> ASGIApp:
        def repeat_last_call(buffered: Buffered) -> None:
            if not buffered.is_card:
                script.lookup_code(script.tool_calls[-1])

        return rewriting(repeat_last_call)(await usual(site, script))

    return build


def _refuse_strangers(scope: Scope) -> Response | None:
    is_known = Headers(scope=scope).get("authorization", "not-the-token")
    return Response(status_code=401) if "not-the-token" in is_known else None


def _crash_for_strangers(scope: Scope) -> Response | None:
    return _refuse_strangers(scope) and Response(status_code=500)


PROOFS = [
    pair_proof(
        "the reference pair",
        [
            *_ANSWER,
            method,
            latency,
            tool_ran,
            narration,
            provider_error,
            *_CONTROLS,
            *_FIXED,
            *_ROUTING,
            *_VERSIONS,
            *_CREDENTIALS,
            *_OPEN_DOOR,
        ],
    ),
    pair_proof(
        "a server that mirrors its answer in history", _FIXED, app=_editing_tasks(_copy_to_history)
    ),
    pair_proof("a client that polls for its answer", _FIXED, client=_polling),
    pair_proof("a server under a path prefix", _ROUTING, server_variant="path-prefix"),
    pair_proof("a card that names a second address", _ROUTING, server_variant="split-address"),
    pair_proof(
        "a 0.3 server, which needs no version header",
        [*_VERSIONS, survives_stripping],
        server_variant="legacy-card",
    ),
    pair_proof(
        "a client that names a bind address in its error",
        [error_names_cause],
        server_variant="bind-address",
    ),
    pair_proof(
        "a pair that works although it declares no common version",
        [none_in_common],
    ),
    pair_proof(
        "a client that doubles the answer",
        _ANSWER,
        {"call/answer": "2 times over"},
        client=misreading(lambda reply: reply.answer * 2),
    ),
    pair_proof(
        "a client that returns the prompt",
        _ANSWER,
        {"call/answer": "the caller's own prompt"},
        client=misreading(lambda reply: text_of(parts_of(reply.history[0]))),
    ),
    pair_proof(
        "a client that never streams",
        checks_on(_STREAMING, answer, method),
        {"call/method": "the client sent SendMessage"},
        client=miscalling(lambda asked: replace(asked, streaming=False)),
    ),
    pair_proof(
        "a server that answers only once",
        [latency],
        {"call/latency": "on call 2 of 4"},
        app=_failing_after_one_call(),
    ),
    pair_proof(
        "a server that runs its tool twice",
        checks_on(WITH_TOOL[0], tool_ran),
        {"call/tool-ran": "2 calls for 1 message"},
        server=_running_the_tool_twice,
    ),
    pair_proof(
        "a client that hides a provider's error",
        [provider_error],
        {"call/provider-error": "expected a provider's error"},
        client=misreading(lambda reply: "All done."),
    ),
    pair_proof(
        "a card that names the bind address",
        _ROUTING,
        {"card/routing": "no call arrived"},
        server_variant="bind-address",
    ),
    pair_proof(
        "a client that ignores the card's address",
        _ROUTING,
        {"card/routing": "but the client called"},
        server_variant="split-address",
        client=_calling_the_given_url,
    ),
    pair_proof(
        "a client that does not say which address failed",
        [error_names_cause],
        {"card/error-names-cause": "names 0.0.0.0"},
        server_variant="bind-address",
        client=_vague_errors,
    ),
    pair_proof(
        "a server that changes white space",
        _FIXED,
        {"carrier/map": "in some carrier", "carrier/fixed-text": "second line"},
        app=_editing_tasks(_squeeze_spaces),
    ),
    pair_proof(
        "a server that answers only in history",
        _FIXED,
        {"carrier/in-artifact": "only in history"},
        app=_editing_tasks(_move_to_history),
    ),
    pair_proof(
        "a client that takes progress for the answer",
        checks_on(WITH_TOOL[1], narration),
        {"carrier/narration": "narration entered the answer"},
        client=misreading(lambda reply: text_of(parts_of(reply.progress[0])) + reply.answer),
    ),
    pair_proof(
        "a client that sends no version",
        checks_on(_BLOCKING, header_sent),
        {"version/header-sent": "got none"},
        client=_dropping(VERSION_HEADER, "POST"),
    ),
    pair_proof(
        "a server that takes every request for 1.0",
        _VERSIONS,
        dict.fromkeys(
            ("version/absent-is-0.3", "version/explicit-0.3", "version/impossible"),
            "got a successful response",
        ),
        app=set_header(VERSION_HEADER, "1.0"),
    ),
    pair_proof(
        "a gateway that drops the version before a 1.0 server",
        [survives_stripping, absent_is_legacy],
        {"version/survives-stripping": "-32009"},
    ),
    pair_proof(
        "a client that takes a version mismatch for an empty answer",
        [none_in_common],
        {"version/none-in-common": "no error was raised"},
        client=_never_sending,
    ),
    pair_proof(
        "a client that fetches the card without its credential",
        _CREDENTIALS,
        {"auth/credential-on-card": "HTTP 401"},
        client=_dropping("authorization", "GET"),
    ),
    pair_proof(
        "a client that calls without its credential",
        _CREDENTIALS,
        {"auth/credential-on-call": "HTTP 401"},
        client=_dropping("authorization", "POST"),
    ),
    pair_proof(
        "a client that hides a 401",
        _CREDENTIALS,
        {"auth/denial-reported": "something went wrong"},
        client=_vague_errors,
    ),
    pair_proof(
        "an ingress that does not enforce",
        checks_on(NOT_ENFORCED, *_CONTROLS),
        {control.id: "got HTTP 200" for control in _CONTROLS},
    ),
    pair_proof(
        "a server that crashes for strangers, which is no denial",
        checks_on(NOT_ENFORCED, anonymous_card, wrong_card),
        dict.fromkeys(("auth/anonymous-card", "auth/wrong-card"), "got HTTP 500"),
        app=before_request(_crash_for_strangers),
    ),
    pair_proof(
        "a second lock behind the open ingress",
        _OPEN_DOOR,
        {"auth/open-ingress-detected": "and it passed"},
        app=before_request(
            lambda scope: _refuse_strangers(scope) if scope["method"] == "POST" else None
        ),
    ),
]
