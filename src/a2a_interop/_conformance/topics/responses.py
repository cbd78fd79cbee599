"""Judges every response that the other topics got, so that each method is covered."""

from contextlib import suppress

from a2a_interop._conformance.topic import line_topic
from a2a_interop._core.check import Blocked
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.rpc import envelope_checks as envelopes
from a2a_interop._subjects.rpc import shape_checks as shapes
from a2a_interop._subjects.tasks import checks as tasks
from a2a_interop._subjects.tasks import message_checks as messages
from a2a_interop._subjects.tasks import scenarios as lifecycle
from a2a_interop._wire.card import declares
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, Binding


async def _all_outcomes(session: Session, endpoint: Endpoint) -> list[Outcome]:
    streams = declares(session.card, "streaming")
    with suppress(Blocked):
        await lifecycle.aftermath(endpoint, session.target.prompts[0], streams=streams)
    return endpoint.outcomes


@line_topic(
    shapes.result_shape, shapes.field_spelling, shapes.dialect, shapes.timestamps, last=True
)
async def results(session: Session, endpoint: Endpoint) -> None:
    outcomes = await _all_outcomes(session, endpoint)
    session.judge([(outcome, shapes.violations_of(outcome)) for outcome in outcomes])


@line_topic(tasks.unique_ids, messages.ids, last=True)
async def ids(session: Session, endpoint: Endpoint) -> None:
    await endpoint.conversation()
    session.judge(endpoint.outcomes)


@line_topic(
    *(envelopes.envelope, envelopes.request_id, envelopes.content_type, envelopes.no_stack_trace),
    *(envelopes.error_shape, envelopes.error_details, envelopes.error_info, envelopes.error_status),
    last=True,
)
async def surroundings(session: Session, endpoint: Endpoint) -> None:
    binding, is_current = endpoint.dialect.binding, endpoint.dialect.version == CURRENT
    is_jsonrpc = binding is Binding.JSONRPC
    applies = {
        envelopes.envelope: is_jsonrpc,
        envelopes.request_id: is_jsonrpc,
        envelopes.content_type: binding is not Binding.GRPC,
        envelopes.no_stack_trace: True,
        envelopes.error_shape: is_jsonrpc or is_current,
        envelopes.error_details: is_current and binding is not Binding.GRPC,
        envelopes.error_info: is_current and not is_jsonrpc,
        envelopes.error_status: is_current and not is_jsonrpc,
    }
    outcomes = await _all_outcomes(session, endpoint)
    session.judge(outcomes, *(check for check in applies if applies[check]))
