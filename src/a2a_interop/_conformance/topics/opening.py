"""Opens each line, and decides what the other topics may build on."""

from a2a_interop._conformance.topic import line_topic, topic
from a2a_interop._core.check import Blocked
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.interfaces import client_for, named_interfaces
from a2a_interop._peers.opening import open_endpoint
from a2a_interop._reference.client import CannotConnect
from a2a_interop._subjects.calls import opening_checks as opening
from a2a_interop._subjects.card import discovery_checks as discovery
from a2a_interop._subjects.rpc.shape_checks import why_unreadable
from a2a_interop._wire.lenient import without_none


@line_topic(
    opening.interface_serves,
    opening.tenant,
    opening.admitted,
    opening.responds,
    needs_open_line=False,
)
async def first_requests(session: Session, endpoint: Endpoint) -> None:
    endpoint.closed = Blocked("the first requests could not be made", opening.responds.id)
    try:
        seen = await open_endpoint(
            endpoint,
            session.card,
            has_credential=session.access.has_credential,
            expect_secured=session.target.expect_secured,
        )
        endpoint.closed = opening.obstacle(seen)
    finally:
        endpoint.ready.set()
    endpoint.outcomes.append(seen.unknown_task)
    if seen.first and seen.first.succeeded:
        endpoint.outcomes.append(seen.first)
        endpoint.no_conversation = why_unreadable(seen.first)
    elif seen.first:
        endpoint.no_conversation = Blocked("the first message got no reply", opening.responds.id)
    session.judge(seen, opening.interface_serves)
    if seen.tenant:
        session.judge(seen, opening.tenant)
    if seen.has_credential:
        session.judge(seen, opening.admitted)
    if seen.first:
        session.judge(seen, opening.responds)


@topic()
async def unusable_interfaces(session: Session) -> None:
    for case, interface in named_interfaces(session.card).items():
        try:
            client_for(interface, session.card, session.access, session.target.timeout)
        except CannotConnect as reason:
            session.block(Blocked(str(reason)), opening.interface_serves, case=case)


@topic(discovery.identity, card_only=True)
async def expected_identity(session: Session) -> None:
    target = session.target
    if expected := without_none({"name": target.expect_name, "version": target.expect_version}):
        session.judge(discovery.ExpectedCard(session.card, session.card_exchange, expected))
