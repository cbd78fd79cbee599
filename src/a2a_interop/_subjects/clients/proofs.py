"""Each is the reference client with one real client's fault."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx

from a2a_interop._core import Check
from a2a_interop._core.registry import REGISTRY
from a2a_interop._faults.altered_client import (
    around,
    dropping,
    editing_requests,
    miscalling,
    misreading,
    on_failure,
    starts_afresh,
    with_hook,
)
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.edits import Edit, setting, without
from a2a_interop._faults.proof import Proof, pair_proof
from a2a_interop._kit.driving import Call, Connect, Json, Seen, Send, text_of
from a2a_interop._reference.caller import CallFailed
from a2a_interop._reference.cases import (
    breakage,
    cards,
    carriers,
    chunks,
    endings,
    legal_variations,
)
from a2a_interop._reference.cases.case import ClientCase
from a2a_interop._subjects.clients.checks import error_type_kept, request_shape
from a2a_interop._subjects.clients.scenarios import scenarios_of
from a2a_interop._wire.protocol import CARD_PATH, VERSION_HEADER
from a2a_interop._wire.reply import Carrier


def _events(seen: Seen) -> list[Json]:
    return [each["event"] for each in seen.fields.pop("events", [])]


async def _joins_every_chunk(call: Call, send: Send, message: Json, seen: Seen) -> None:
    await send(message, seen)
    updates = [event["artifactUpdate"] for event in _events(seen) if "artifactUpdate" in event]
    seen.answer("".join(text_of(update["artifact"]) for update in updates))


async def _gathers_first(call: Call, send: Send, message: Json, seen: Seen) -> None:
    gathered = Seen()
    await send(message, gathered)
    seen.fields |= gathered.fields


async def _swallows_errors(call: Call, send: Send, message: Json, seen: Seen) -> None:
    with suppress(CallFailed):
        await send(message, seen)
    _events(seen)
    seen.answer("")


async def _hides_the_reason(call: Call, send: Send, message: Json, seen: Seen) -> None:
    seen.flagged("StreamError" if call.streaming else "TaskNotFoundError", "it went wrong")


def _receiving(edit: Callable[[bytes], bytes]) -> Connect:
    async def hook(response: httpx.Response) -> None:
        response.stream = httpx.ByteStream(edit(await response.aread()))

    return with_hook("response", hook)


def _sending(edit: Edit) -> Connect:
    """`edit` changes the parameters of each call."""

    def edit_request(request: httpx.Request) -> None:
        if request.method == "POST":
            envelope = json.loads(request.content)
            edit(envelope["params"])
            body = json.dumps(envelope).encode()
            request.stream = httpx.ByteStream(body)
            request.headers["content-length"] = str(len(body))

    return editing_requests(edit_request)


def _reading(old: bytes, new: bytes) -> Connect:
    return _receiving(lambda body: body.replace(old, new))


def _last_interface_first(body: bytes) -> bytes:
    document = json.loads(body)
    document.get("supportedInterfaces", []).reverse()
    return json.dumps(document).encode()


def _check_on(case: ClientCase) -> list[Check[Any]]:
    return checks_on(scenarios_of(case), REGISTRY[case.check])


def _client(fault: str, client: Connect, case: ClientCase, reason: str) -> Proof:
    return pair_proof(f"a client that {fault}", _check_on(case), reason, client=client)


def _choking(fault: str, token: str, case: ClientCase) -> Proof:
    def read(body: bytes) -> bytes:
        if token.encode() in body:
            raise ValueError(f"unexpected {token}")
        return body

    return _client(fault, _receiving(read), case, f"unexpected {token}")


def _sender(fault: str, client: Connect, reason: str) -> Proof:
    return pair_proof(f"a client that {fault}", [request_shape], reason, client=client)


_READS_ARTIFACTS = misreading(lambda reply: reply.text_in(Carrier.ARTIFACT))
_IGNORES_THE_STATE = misreading(lambda reply: reply.answer)

PROOFS = [
    pair_proof(
        "the reference client in every case",
        [each for each in REGISTRY.values() if each.subject == "clients"],
    ),
    pair_proof(
        "a client that sets a closing remark apart from the answer",
        _check_on(carriers.artifact_and_closing_remark),
        client=misreading(lambda reply: f"{reply.answer}\n{reply.text_in(Carrier.STATUS)}"),
    ),
    _client("reads only artifacts", _READS_ARTIFACTS, carriers.message_only, "an empty answer"),
    _client(
        "returns history's last message",
        misreading(lambda reply: text_of(reply.history[-1])),
        carriers.history_holds_only_the_prompt,
        "the caller's own prompt",
    ),
    _client(
        "glues the final status to the answer",
        misreading(lambda reply: reply.answer + reply.text_in(Carrier.STATUS)),
        carriers.artifact_and_closing_remark,
        "rain.Done.",
    ),
    _client(
        "appends a replacement",
        around(_joins_every_chunk),
        chunks.chunks_replaced_by_the_whole,
        "rain.Sunny",
    ),
    _client(
        "puts spaces between chunks",
        misreading(lambda reply: " ".join(part["text"] for part in reply.parts)),
        chunks.chunks_appended,
        "un til",
    ),
    _client("gathers a stream", around(_gathers_first), chunks.first_chunk_alone, "got nothing"),
    _client(
        "gives up after five seconds",
        miscalling(lambda call: replace(call, timeout=5)),
        breakage.slow_answer,
        "to wait for a slow answer",
    ),
    _client("ignores a failure", _IGNORES_THE_STATE, endings.failed_after_a_chunk, "the answer"),
    _client("ignores a wait", _IGNORES_THE_STATE, endings.input_required, "the answer"),
    _client("ignores a cut", _IGNORES_THE_STATE, breakage.closed_after_a_chunk, "the answer"),
    _client("swallows a timeout", around(_swallows_errors), breakage.stalled, "an empty answer"),
    _client(
        "swallows an error", around(_swallows_errors), breakage.error_in_the_body, "an empty answer"
    ),
    _client(
        "drops an error's message", on_failure(_hides_the_reason), breakage.status_401, "went wrong"
    ),
    pair_proof(
        "a client that gives an error in a frame another type",
        [error_type_kept],
        'got "StreamError"',
        client=on_failure(_hides_the_reason),
    ),
    _client(
        "forgets the context", around(starts_afresh), endings.next_turn_after_a_task, "contextId"
    ),
    _client(
        "forgets the waiting task",
        _sending(without("taskId")),
        endings.next_turn_after_a_question,
        "the waiting task's id",
    ),
    _client(
        "reuses an ended task",
        _sending(lambda params: params["message"].update(taskId="task-1")),
        endings.next_turn_after_a_task,
        "expected no taskId",
    ),
    _client(
        "takes each SSE line for an event",
        _reading(b"\ndata:", b"\n\ndata:"),
        legal_variations.sse_with_multi_line_data,
        "not JSON",
    ),
    _choking("refuses null", "null", legal_variations.json_with_nulls),
    _choking("refuses an unknown field", "generation", legal_variations.unknown_fields_in_the_task),
    _choking("cannot parse a scheme", "httpAuth", cards.scheme_bearer),
    _client(
        "looks only at the well-known path",
        miscalling(lambda call: replace(call, card_url=call.url.rstrip("/") + CARD_PATH)),
        cards.card_at_a_platform_path,
        "HTTP 404",
    ),
    _client(
        "takes the last interface",
        _receiving(_last_interface_first),
        cards.first_of_two_interfaces,
        "got one to /second",
    ),
    _client(
        "drops the tenant",
        _sending(without("tenant")),
        cards.tenant_declared,
        "expected the tenant",
    ),
    _client(
        "speaks 1.0 to every interface",
        _reading(b'"protocolVersion":"0.3', b'"protocolVersion":"1.0'),
        cards.version_0_3_before_1_0,
        "declares no JSONRPC 1.0 interface at /old",
    ),
    _client(
        "sends its token wherever a card says",
        editing_requests(lambda sent: sent.headers.update(cards.card_names_another_origin.headers)),
        cards.card_names_another_origin,
        "sent to another origin",
    ),
    _sender("spells the role as in 0.3", _sending(setting("role", "user")), "role"),
    _sender("repeats an id", _sending(setting("messageId", "1")), "one twice"),
    _sender("names no version", dropping(VERSION_HEADER, "POST"), VERSION_HEADER),
]
