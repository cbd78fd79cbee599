"""Requests that cost nothing, each sent as usual and again with one thing changed."""

from contextlib import suppress
from functools import partial

from a2a_interop._core import OPEN_INTERFACE, Blocked, NotApplicable, scenario
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._subjects.calls.odd_requests import (
    altered,
    message_to_no_task,
    send_invalid,
    unknown_id,
)
from a2a_interop._subjects.calls.prompts import require_current
from a2a_interop._subjects.versions.scenarios import Variation, may_send
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, Binding, Dialect, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error

_H2C_OFFER = {
    "Connection": "Upgrade, HTTP2-Settings, close",
    "Upgrade": "h2c",
    "HTTP2-Settings": "AAEAAEAAAAIAAAAAAAMAAAAAAAQBAAAAAAUAAEAA",
}
_LATER_FIELD = {"fieldOfALaterVersion": 1}


async def _varied(
    endpoint: Endpoint, client: ReferenceClient, *, is_kept: bool = True
) -> Variation:
    """With `is_kept`, the checks of every response read it too."""
    if endpoint.dialect.binding is Binding.GRPC:
        raise NotApplicable
    # Over HTTP+JSON, GetTask has no body to vary.
    is_jsonrpc = endpoint.dialect.binding is Binding.JSONRPC
    call = partial(
        endpoint.call, Operation.GET_TASK if is_jsonrpc else Operation.CANCEL, {"id": unknown_id()}
    )
    seen = Variation(await endpoint.once(_varied, call), await call(through=client))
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
    if endpoint.dialect.binding is not Binding.JSONRPC:
        raise NotApplicable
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
