"""Requests that cost nothing, each sent as usual and again with one thing changed."""

from contextlib import suppress

from a2a_interop._conformance.topic import line_topic
from a2a_interop._core.check import Blocked
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.opening import unknown_id
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._subjects.calls.odd_requests import (
    altered,
    call_as,
    message_to_no_task,
    send_invalid,
    those_allowed,
)
from a2a_interop._subjects.findings import Attempts
from a2a_interop._subjects.tasks import scenarios as lifecycle
from a2a_interop._subjects.versions import checks as negotiation
from a2a_interop._subjects.versions.checks import Unversioned, Variation, Versioned
from a2a_interop._wire.card import declares
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, Binding, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error

_H2C_OFFER = {
    "Connection": "Upgrade, HTTP2-Settings, close",
    "Upgrade": "h2c",
    "HTTP2-Settings": "AAEAAEAAAAIAAAAAAAMAAAAAAAQBAAAAAAUAAEAA",
}
_LATER_FIELD = {"fieldOfALaterVersion": 1}


async def _get_unknown(endpoint: Endpoint, client: ReferenceClient) -> Outcome:
    return await endpoint.call(Operation.GET_TASK, {"id": unknown_id()}, through=client)


async def _may_send(session: Session, endpoint: Endpoint) -> bool:
    streams = declares(session.card, "streaming")
    await lifecycle.real_messages_first(endpoint, session.target.prompts[0], streams=streams)
    return not endpoint.no_conversation


async def _served_in(
    endpoint: Endpoint, version: str | None, operations: list[Operation]
) -> list[Outcome]:
    """Those that the agent took up. Each names a task or a context that does not exist."""
    client = endpoint.client.with_version(version)

    def params(operation: Operation) -> Json:
        if operation.sends_message:
            return endpoint.message(taskId=unknown_id())
        return {"contextId" if operation is Operation.LIST_TASKS else "id": unknown_id()}

    calls = {str(each): endpoint.call(each, params(each), through=client) for each in operations}
    outcomes = (await those_allowed(calls)).values()
    for outcome in outcomes:
        if outcome.operation is Operation.LIST_TASKS:
            outcome.exchange.keep_only(0)  # Other people's tasks stay out of the report.
    return list(filter(negotiation.was_served, outcomes))


@line_topic(
    negotiation.unsupported_refused,
    negotiation.minor_refused,
    negotiation.patch_ignored,
    negotiation.default,
)
async def versions(session: Session, endpoint: Endpoint) -> None:
    assert endpoint.unknown_task is not None
    unversioned = Variation(
        endpoint.unknown_task, await _get_unknown(endpoint, endpoint.client.with_version(None))
    )
    if endpoint.dialect.version != CURRENT:
        session.judge(Unversioned(unversioned, ignores_versions=False), negotiation.default)
        return

    async def ask_for(version: str) -> Outcome:
        client = endpoint.client.with_version(version)
        return await call_as(endpoint, client, Operation.GET_TASK, {"id": unknown_id()})

    major = await ask_for("99.0")
    ignores = Variation(endpoint.unknown_task, major).made_no_difference
    served = [major] if negotiation.was_served(major) else []
    served_unversioned = []
    if is_error(major, ErrorCode.VERSION_NOT_SUPPORTED):
        # A version that is read in each handler can be forgotten in one.
        sends = [Operation.SEND] * await _may_send(session, endpoint)
        others = [*sends, Operation.CANCEL, Operation.LIST_TASKS]
        if declares(session.card, "streaming"):
            others += [Operation.SUBSCRIBE, *[Operation.STREAM] * len(sends)]
        served = await _served_in(endpoint, "99.0", others)
        if not served and not unversioned.made_no_difference:
            served_unversioned = await _served_in(endpoint, None, sends)
    refusal = Attempts({"the version 99.0": major}, endpoint.unknown_task)
    session.judge(Versioned(refusal, served), negotiation.unsupported_refused)
    session.judge(Unversioned(unversioned, ignores, served_unversioned), negotiation.default)
    patched = await _get_unknown(endpoint, endpoint.client.with_version(f"{CURRENT}.7"))
    session.judge(Variation(endpoint.unknown_task, patched), negotiation.patch_ignored)
    if ignores or not is_error(major, ErrorCode.VERSION_NOT_SUPPORTED):
        raise Blocked("the agent refuses no version properly", negotiation.unsupported_refused.id)
    refusal = Attempts({"the version 1.99": await ask_for("1.99")}, endpoint.unknown_task)
    session.judge(refusal, negotiation.minor_refused)


async def _later_field_in_a_message(session: Session, endpoint: Endpoint) -> Variation | None:
    """A message is often the one thing that an agent parses strictly."""
    with suppress(Blocked):
        if await _may_send(session, endpoint):
            usual = await message_to_no_task(endpoint)
            if is_error(usual, ErrorCode.TASK_NOT_FOUND):
                params = endpoint.message(taskId=unknown_id())
                params["message"] |= _LATER_FIELD
                return Variation(usual, await send_invalid(endpoint, params))
    return None


@line_topic(
    negotiation.unknown_fields,
    negotiation.numeric_id,
    negotiation.request_media_type,
    negotiation.upgrade_ignored,
)
async def harmless_variations(session: Session, endpoint: Endpoint) -> None:
    binding, is_current = endpoint.dialect.binding, endpoint.dialect.version == CURRENT
    if binding is Binding.GRPC:
        return
    # Over HTTP+JSON, GetTask has no body to vary.
    operation = Operation.GET_TASK if binding is Binding.JSONRPC else Operation.CANCEL
    task = {"id": unknown_id()}
    usual = await endpoint.call(operation, task)

    def with_later_field(body: Json) -> Json:
        if binding is Binding.JSONRPC:
            return body | {"params": body["params"] | _LATER_FIELD}
        return body | _LATER_FIELD

    clients = {}
    if is_current:
        clients[negotiation.unknown_fields] = altered(endpoint, with_later_field)
    if binding is Binding.JSONRPC:
        clients[negotiation.numeric_id] = altered(endpoint, lambda body: body | {"id": 0})
    elif is_current:
        media_type = {"Content-Type": "application/a2a+json"}
        clients[negotiation.request_media_type] = endpoint.client.with_headers(media_type)
    for check, client in clients.items():
        seen = Variation(usual, await call_as(endpoint, client, operation, task))
        if check is negotiation.unknown_fields and seen.made_no_difference:
            seen = await _later_field_in_a_message(session, endpoint) or seen
        session.judge(seen, check)
    if endpoint.interface.url.lower().startswith("http://"):
        offered = await endpoint.call(
            operation, task, through=endpoint.client.with_headers(_H2C_OFFER)
        )
        session.judge(Variation(usual, offered), negotiation.upgrade_ignored)
