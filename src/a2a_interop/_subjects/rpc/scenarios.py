"""Requests that are malformed or merely unusual, and every response that an interface gave."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from a2a_interop._core import OPEN_INTERFACE, Blocked, NotApplicable, Order, Scenario, scenario
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._subjects.calls.odd_requests import (
    altered,
    call_as,
    message_to_no_task,
    send_invalid,
    those_allowed,
    unknown_id,
)
from a2a_interop._subjects.calls.prompts import first_task, require_current
from a2a_interop._subjects.calls.readability import violations_of
from a2a_interop._subjects.findings import Attempts, has_code
from a2a_interop._subjects.tasks.listing_scenarios import list_within
from a2a_interop._subjects.tasks.refusal_scenarios import ended_task
from a2a_interop._subjects.tasks.scenarios import real_messages_first
from a2a_interop._subjects.versions.scenarios import may_send
from a2a_interop._subjects.versions.variations import Variation, vary, was_served
from a2a_interop._wire.lenient import Json, without_none
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, Binding, Dialect, ErrorCode, Operation
from a2a_interop._wire.refusals import is_crash, is_error
from a2a_interop._wire.schema.validation import Violation

_H2C_OFFER = {
    "Connection": "Upgrade, HTTP2-Settings, close",
    "Upgrade": "h2c",
    "HTTP2-Settings": "AAEAAEAAAAIAAAAAAAMAAAAAAAQBAAAAAAUAAEAA",
}
_LATER_FIELD = {"fieldOfALaterVersion": 1}


def _require_binding(endpoint: Endpoint, *bindings: Binding) -> None:
    if endpoint.dialect.binding not in bindings:
        raise NotApplicable


async def _require_a_reply(endpoint: Endpoint) -> None:
    """Even one that cannot be read."""
    if not (endpoint.first and endpoint.first.succeeded):
        await endpoint.conversation()


async def _malformed(endpoint: Endpoint, bodies: dict[str, Json | bytes]) -> dict[str, Outcome]:
    """Each body is laid over a request for an unknown task, and a None removes a member."""
    is_jsonrpc = endpoint.dialect.binding is Binding.JSONRPC

    def call(body: Json | bytes) -> Awaitable[Outcome]:
        def change(usual: Json) -> Json | bytes:
            return body if isinstance(body, bytes) else without_none(usual | body)

        operation = Operation.GET_TASK if is_jsonrpc else Operation.SEND
        params = {"id": unknown_id()} if is_jsonrpc else endpoint.message()
        return call_as(endpoint, altered(endpoint, change), operation, params)

    # A refusal shows something only if the sound request is served.
    if not (is_jsonrpc and endpoint.unknown_task and was_served(endpoint.unknown_task)):
        await _require_a_reply(endpoint)
    await real_messages_first(endpoint)
    return await those_allowed({name: call(body) for name, body in bodies.items()})


@scenario(OPEN_INTERFACE)
async def not_json(endpoint: Endpoint) -> Attempts:
    _require_binding(endpoint, Binding.JSONRPC, Binding.REST)
    outcomes = await _malformed(
        endpoint, {"a body that is not JSON": b'{"jsonrpc": "2.0", "method": '}
    )
    either = (ErrorCode.INVALID_PARAMS, ErrorCode.INVALID_REQUEST)
    return Attempts(
        outcomes, endpoint.unknown_task, either * (endpoint.dialect.binding is Binding.REST)
    )


@scenario(OPEN_INTERFACE)
async def no_request(endpoint: Endpoint) -> Attempts:
    _require_binding(endpoint, Binding.JSONRPC)
    no_method = "a request with no method"
    bodies: dict[str, Json | bytes] = {
        no_method: {"method": None},
        'a request with "jsonrpc": "1.0"': {"jsonrpc": "1.0"},
        "an empty list": b"[]",
    }
    outcomes = await _malformed(endpoint, bodies)
    if no_method in outcomes and has_code(outcomes[no_method], ErrorCode.METHOD_NOT_FOUND):
        del outcomes[no_method]
    return Attempts(outcomes, endpoint.unknown_task)


@scenario(OPEN_INTERFACE)
async def no_such_method(endpoint: Endpoint) -> Attempts:
    _require_binding(endpoint, Binding.JSONRPC)
    outcomes = await _malformed(endpoint, {"an unknown method": {"method": "NoSuchMethod"}})
    return Attempts(outcomes, endpoint.unknown_task)


@scenario(OPEN_INTERFACE)
async def no_message(endpoint: Endpoint) -> Attempts:
    await endpoint.conversation()
    await real_messages_first(endpoint)
    calls = {"a request with no message": send_invalid(endpoint, {})}
    if endpoint.is_current and endpoint.dialect.binding is not Binding.GRPC:
        calls["a message that is a number"] = send_invalid(endpoint, {"message": 7})
    also_right = (ErrorCode.INVALID_REQUEST,) * (endpoint.dialect.binding is not Binding.JSONRPC)
    return Attempts(await those_allowed(calls), endpoint.unknown_task, also_right)


@scenario(OPEN_INTERFACE)
async def incomplete_messages(endpoint: Endpoint) -> Attempts:
    seen = await no_message(endpoint)
    refusals = (ErrorCode.INVALID_PARAMS, *seen.also_right)
    if not all(is_error(each, *refusals) for each in seen.outcomes.values()):
        raise Blocked("the agent does not validate messages", "rpc/invalid-params")
    no_id, no_parts = endpoint.message(), endpoint.message()
    del no_id["message"]["messageId"]
    no_parts["message"]["parts"] = []
    calls = {"a message with no id": send_invalid(endpoint, no_id)}
    if endpoint.is_current:
        calls["a message with no parts"] = send_invalid(endpoint, no_parts)
    return Attempts(await those_allowed(calls), endpoint.unknown_task)


def _require_telling_errors(endpoint: Endpoint) -> None:
    if endpoint.unknown_task and is_crash(endpoint.unknown_task):
        raise Blocked("the agent gives an internal error whatever is wrong", "task/not-found")


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def unknown_media_type(endpoint: Endpoint) -> Outcome:
    """Last, since an agent may work on this message, and others have first call on the cap."""
    await endpoint.conversation()
    _require_telling_errors(endpoint)
    params = endpoint.message()
    params["message"]["parts"].append({"raw": "AAEC", "mediaType": "chemical/x-a2a-interop"})
    return await endpoint.call(Operation.SEND, params, through=endpoint.client)


@scenario(OPEN_INTERFACE)
async def values_out_of_range(endpoint: Endpoint) -> dict[str, Outcome]:
    turn = await first_task(endpoint)
    if turn.stored is None or not turn.stored.succeeded:
        raise Blocked("the agent no longer gives the task")
    _require_telling_errors(endpoint)
    params = {"id": turn.reply.task_id, "historyLength": -1}
    outcomes = {"a historyLength of -1": await endpoint.call(Operation.GET_TASK, params)}
    listed = partial(list_within, endpoint, turn.reply.context_id or unknown_id())
    if endpoint.client.offers(Operation.LIST_TASKS) and (await listed()).succeeded:
        outcomes["a pageSize of -1"] = await listed(pageSize=-1)
        outcomes["a made-up pageToken"] = await listed(pageToken="x")
        if endpoint.dialect.binding is not Binding.GRPC:
            outcomes["an unknown status"] = await listed(status="ASLEEP")
    return outcomes


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def every_response(endpoint: Endpoint) -> Sequence[Outcome]:
    """Those that the other scenarios got, so that each method is covered."""
    with suppress(Blocked):
        await ended_task(endpoint)
    return endpoint.outcomes


def responses_in(applies: Callable[[Dialect], bool]) -> Scenario[Sequence[Outcome]]:
    return every_response.where(lambda outcomes: applies(outcomes[0].dialect))


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def every_result(endpoint: Endpoint) -> Sequence[tuple[Outcome, list[Violation]]]:
    return [(outcome, violations_of(outcome)) for outcome in await every_response(endpoint)]


async def _varied(
    endpoint: Endpoint, client: ReferenceClient, *, is_kept: bool = True
) -> Variation:
    """With `is_kept`, the checks of every response read it too."""
    _require_binding(endpoint, Binding.JSONRPC, Binding.REST)
    seen = await vary(endpoint, client, with_body=True)
    endpoint.outcomes += [seen.varied] * is_kept
    return seen


@scenario(OPEN_INTERFACE)
async def with_later_field(endpoint: Endpoint) -> Variation:
    def add_it(body: Json) -> Json:
        if endpoint.dialect.binding is Binding.JSONRPC:
            return body | {"params": body["params"] | _LATER_FIELD}
        return body | _LATER_FIELD

    require_current(endpoint)
    seen = await _varied(endpoint, altered(endpoint, add_it))
    # A message is often the one thing that an agent parses strictly.
    with suppress(Blocked):
        if seen.made_no_difference and await may_send(endpoint):
            usual = await message_to_no_task(endpoint)
            if is_error(usual, ErrorCode.TASK_NOT_FOUND):
                params = endpoint.message(taskId=unknown_id())
                params["message"] |= _LATER_FIELD
                return Variation(usual, await send_invalid(endpoint, params))
    return seen


@scenario(OPEN_INTERFACE)
async def with_id_0(endpoint: Endpoint) -> Variation:
    _require_binding(endpoint, Binding.JSONRPC)
    return await _varied(endpoint, altered(endpoint, lambda body: body | {"id": 0}))


@scenario(OPEN_INTERFACE)
async def with_own_media_type(endpoint: Endpoint) -> Variation:
    if endpoint.dialect != Dialect(Binding.REST, CURRENT):
        raise NotApplicable
    return await _varied(
        endpoint, endpoint.client.with_headers({"Content-Type": "application/a2a+json"})
    )


@scenario(OPEN_INTERFACE)
async def with_upgrade(endpoint: Endpoint) -> Variation:
    if not endpoint.interface.url.lower().startswith("http://"):
        raise NotApplicable
    return await _varied(endpoint, endpoint.client.with_headers(_H2C_OFFER), is_kept=False)
