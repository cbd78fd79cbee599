"""Requests about tasks that do not exist or have ended, and requests that are malformed."""

import re
from collections.abc import Awaitable

from a2a_interop._conformance.topic import line_topic
from a2a_interop._core.check import Blocked
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.opening import unknown_id
from a2a_interop._subjects.calls import prompts as talks
from a2a_interop._subjects.calls.odd_requests import (
    altered,
    call_as,
    message_to_no_task,
    send_invalid,
    subscribe,
    those_allowed,
)
from a2a_interop._subjects.findings import Attempts
from a2a_interop._subjects.rpc import checks as refusals
from a2a_interop._subjects.tasks import scenarios as lifecycle
from a2a_interop._subjects.tasks.listing_scenarios import list_within
from a2a_interop._wire.card import declares
from a2a_interop._wire.lenient import Json, without_none
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, Binding, ErrorCode, Operation
from a2a_interop._wire.refusals import is_crash, is_error

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
Calls = dict[str, Awaitable[Outcome]]


def _has_code(outcome: Outcome, code: ErrorCode) -> bool:
    return outcome.error is not None and outcome.error.code == code


async def _after_real_messages(session: Session, endpoint: Endpoint) -> None:
    streams = declares(session.card, "streaming")
    await lifecycle.real_messages_first(endpoint, session.target.prompts[0], streams=streams)


@line_topic(refusals.not_found)
async def of_unknown_task(session: Session, endpoint: Endpoint) -> None:
    await _after_real_messages(session, endpoint)
    calls: Calls = {"CancelTask": endpoint.call(Operation.CANCEL, {"id": unknown_id()})}
    if declares(session.card, "streaming"):
        calls["SubscribeToTask"] = subscribe(endpoint, unknown_id())
    if endpoint.dialect.version == CURRENT and not endpoint.no_conversation:
        calls["SendMessage"] = message_to_no_task(endpoint)
    assert endpoint.unknown_task is not None
    outcomes = {"GetTask": endpoint.unknown_task} | await those_allowed(calls)
    real_id = endpoint.first.reply.task_id if endpoint.first else ""
    # §3.3.2 lets an agent whose ids have another form call ours invalid.
    also_right = () if _UUID.fullmatch(real_id) else (ErrorCode.INVALID_PARAMS,)
    judged = {
        f"{name} with an unknown id": outcome
        for name, outcome in outcomes.items()
        if not _has_code(outcome, ErrorCode.UNSUPPORTED_OPERATION)
        or (real_id and name in ("GetTask", "SendMessage"))
    }
    if not judged:
        raise Blocked("the agent supports no operation on tasks")
    session.judge(Attempts(judged, also_right=also_right))


@line_topic(
    refusals.ended_takes_no_message,
    refusals.ended_not_cancelable,
    refusals.ended_not_subscribable,
    last=True,
)
async def ended_task(session: Session, endpoint: Endpoint) -> None:
    streams = declares(session.card, "streaming")
    seen = await lifecycle.aftermath(endpoint, session.target.prompts[0], streams=streams)
    for check, what, outcome in (
        (refusals.ended_not_subscribable, "a subscription to", seen.subscription),
        (refusals.ended_not_cancelable, "cancelling", seen.cancel),
        (refusals.ended_takes_no_message, "a message to", seen.message),
    ):
        if outcome:
            purged = (ErrorCode.TASK_NOT_FOUND,) * seen.is_purged
            outcomes = {f"{what} a task that has ended": outcome}
            session.judge(Attempts(outcomes, endpoint.unknown_task, purged), check)
    if seen.mismatched:
        session.judge(seen.mismatched, refusals.context_mismatch)
    if seen.obstacle:
        raise seen.obstacle


@line_topic(refusals.parse_error, refusals.invalid_request, refusals.unknown_method)
async def malformed_requests(session: Session, endpoint: Endpoint) -> None:
    if endpoint.dialect.binding is Binding.GRPC:
        return
    is_jsonrpc = endpoint.dialect.binding is Binding.JSONRPC
    await _after_real_messages(session, endpoint)

    async def attempts(bodies: dict[str, Json | bytes]) -> Attempts:
        """Each body is laid over a request for an unknown task, and a None removes a member."""

        def call(body: Json | bytes) -> Awaitable[Outcome]:
            def change(usual: Json) -> Json | bytes:
                return body if isinstance(body, bytes) else without_none(usual | body)

            operation = Operation.GET_TASK if is_jsonrpc else Operation.SEND
            params = {"id": unknown_id()} if is_jsonrpc else endpoint.message()
            return call_as(endpoint, altered(endpoint, change), operation, params)

        return Attempts(
            await those_allowed({k: call(v) for k, v in bodies.items()}), endpoint.unknown_task
        )

    broken = await attempts({"a body that is not JSON": b'{"jsonrpc": "2.0", "method": '})
    if not is_jsonrpc:
        either = (ErrorCode.INVALID_PARAMS, ErrorCode.INVALID_REQUEST)
        session.judge(
            Attempts(broken.outcomes, endpoint.unknown_task, either), refusals.parse_error
        )
        return
    session.judge(broken, refusals.parse_error)
    no_method = "a request with no method"
    invalid = await attempts(
        {
            no_method: {"method": None},
            'a request with "jsonrpc": "1.0"': {"jsonrpc": "1.0"},
            "an empty list": b"[]",
        }
    )
    if no_method in invalid.outcomes and _has_code(
        invalid.outcomes[no_method], ErrorCode.METHOD_NOT_FOUND
    ):
        del invalid.outcomes[no_method]
    session.judge(invalid, refusals.invalid_request)
    unknown = await attempts({"an unknown method": {"method": "NoSuchMethod"}})
    session.judge(unknown, refusals.unknown_method)


@line_topic(refusals.invalid_params, refusals.required_fields)
async def invalid_messages(session: Session, endpoint: Endpoint) -> None:
    await endpoint.conversation()
    await _after_real_messages(session, endpoint)
    is_current, is_grpc = (
        endpoint.dialect.version == CURRENT,
        endpoint.dialect.binding is Binding.GRPC,
    )
    calls: Calls = {"a request with no message": send_invalid(endpoint, {})}
    if is_current and not is_grpc:
        calls["a message that is a number"] = send_invalid(endpoint, {"message": 7})
    outcomes = await those_allowed(calls)
    also_right = (ErrorCode.INVALID_REQUEST,) * (endpoint.dialect.binding is not Binding.JSONRPC)
    session.judge(Attempts(outcomes, endpoint.unknown_task, also_right), refusals.invalid_params)
    if not all(is_error(each, ErrorCode.INVALID_PARAMS, *also_right) for each in outcomes.values()):
        raise Blocked("the agent does not validate messages", refusals.invalid_params.id)
    no_id, no_parts = endpoint.message(), endpoint.message()
    del no_id["message"]["messageId"]
    no_parts["message"]["parts"] = []
    calls = {"a message with no id": send_invalid(endpoint, no_id)}
    if is_current:
        calls["a message with no parts"] = send_invalid(endpoint, no_parts)
    session.judge(
        Attempts(await those_allowed(calls), endpoint.unknown_task), refusals.required_fields
    )


@line_topic(refusals.unsupported_media, last=True)
async def unsupported_media(session: Session, endpoint: Endpoint) -> None:
    """Last, since an agent may work on this message, and others have first call on the cap."""
    await endpoint.conversation()
    if endpoint.unknown_task and is_crash(endpoint.unknown_task):
        raise Blocked("the agent gives an internal error whatever is wrong", refusals.not_found.id)
    params = endpoint.message()
    params["message"]["parts"].append({"raw": "AAEC", "mediaType": "chemical/x-a2a-interop"})
    session.judge(await endpoint.call(Operation.SEND, params, through=endpoint.client))


@line_topic(refusals.out_of_range)
async def values_out_of_range(session: Session, endpoint: Endpoint) -> None:
    turn = await talks.first_task(endpoint, session.target.prompts[0])
    if turn.stored is None or not turn.stored.succeeded:
        raise Blocked("the agent no longer gives the task")
    if endpoint.unknown_task and is_crash(endpoint.unknown_task):
        raise Blocked("the agent gives an internal error whatever is wrong", refusals.not_found.id)
    params = {"id": turn.reply.task_id, "historyLength": -1}
    outcomes = {"a historyLength of -1": await endpoint.call(Operation.GET_TASK, params)}
    if endpoint.client.offers(Operation.LIST_TASKS):
        context_id = turn.reply.context_id or unknown_id()
        if (await list_within(endpoint, context_id)).succeeded:
            outcomes["a pageSize of -1"] = await list_within(endpoint, context_id, pageSize=-1)
            outcomes["a made-up pageToken"] = await list_within(endpoint, context_id, pageToken="x")
            if endpoint.dialect.binding is not Binding.GRPC:
                outcomes["an unknown status"] = await list_within(
                    endpoint, context_id, status="ASLEEP"
                )
    session.judge(outcomes)
