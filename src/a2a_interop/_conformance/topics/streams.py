"""One streamed message on each interface, and two subscriptions to a running task."""

from a2a_interop._conformance.topic import line_topic
from a2a_interop._core.check import Unsupported
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls import prompts as talks
from a2a_interop._subjects.streams import checks as streams
from a2a_interop._subjects.streams import subscription_checks as subscriptions
from a2a_interop._subjects.tasks import scenarios as lifecycle
from a2a_interop._wire.card import declares
from a2a_interop._wire.protocol import CURRENT, Binding

_OF_ANY_STREAM = (
    *(streams.declared, streams.order, streams.ids, streams.chunks),
    *(streams.ends, streams.closes, streams.not_buffered),
)


def require_streaming(session: Session) -> None:
    if not declares(session.card, "streaming"):
        raise Unsupported("the card does not declare streaming")


@line_topic(*_OF_ANY_STREAM, streams.framing, streams.first_event)
async def streamed_message(session: Session, endpoint: Endpoint) -> None:
    require_streaming(session)
    outcome = await talks.streamed(endpoint)
    session.judge(outcome, *_OF_ANY_STREAM)
    if endpoint.dialect.binding is not Binding.GRPC:
        session.judge(outcome, streams.framing)
    if endpoint.dialect.version == CURRENT:
        session.judge(outcome, streams.first_event)


@line_topic(subscriptions.subscribe)
async def subscription(session: Session, endpoint: Endpoint) -> None:
    require_streaming(session)
    seen = await lifecycle.follow_up(endpoint, session.target.prompts[0], streams=True)
    streams.require_sound(await talks.streamed(endpoint))
    session.judge(seen)
