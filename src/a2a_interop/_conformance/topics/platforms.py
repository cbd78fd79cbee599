"""What `--platform` adds once there is a card. `entrance` has the checks that need none."""

import uuid

from a2a_interop._conformance.topic import line_topic, topic
from a2a_interop._core.check import Blocked
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.opening import unknown_id
from a2a_interop._platforms.agentcore import checks as agentcore
from a2a_interop._platforms.agentcore import container_checks as container
from a2a_interop._platforms.agentcore.container_scenarios import Pings, ping_while_idle
from a2a_interop._platforms.agentcore.runtime import CONTAINER_PORT, SESSION_HEADER
from a2a_interop._platforms.agentcore.target import AgentCoreLine, is_bare_container
from a2a_interop._subjects.calls import prompts as talks
from a2a_interop._subjects.hosting import card_checks as platform_cards
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation

_AGENTCORE = ("agentcore",)


def _is_container(session: Session) -> bool:
    return session.target.platform == "agentcore" and is_bare_container(session.target)


@topic(
    platform_cards.card_url, card_only=True, platforms=(*_AGENTCORE, "cloud-run", "container-apps")
)
async def hosted_card(session: Session) -> None:
    if not _is_container(session):
        session.judge(platform_cards.HostedCard(session.card, session.card_exchange))


@topic(platform_cards.gemini_card, card_only=True, platforms=("gemini-enterprise",))
async def registered_card(session: Session) -> None:
    session.judge(platform_cards.HostedCard(session.card, session.card_exchange))


@topic(
    *(container.ping, container.ping_timestamp, container.container_port),
    card_only=True,
    last=True,
    platforms=_AGENTCORE,
)
async def container_contract(session: Session) -> None:
    """Last, since a call would rightly change the status. The platform does not expose /ping."""
    origin = Origin.of(session.access.url)
    if not origin or not _is_container(session):
        return
    pings = await ping_while_idle(session.access.http, str(origin), session.target.exchange_timeout)
    session.judge(Pings(pings), container.ping, container.ping_timestamp)
    # A container that is published under another port still names its own in the card.
    named = filter(None, (Origin.of(each.url) for each in interfaces_of(session.card)))
    ports = {origin.port, *(each.port for each in named if each.scheme == "http")}
    session.judge(
        CONTAINER_PORT if CONTAINER_PORT in ports else origin.port, container.container_port
    )


@line_topic(agentcore.version_forwarded, needs_open_line=False, platforms=_AGENTCORE)
async def version_header(session: Session, endpoint: Endpoint) -> None:
    if _is_container(session):
        return
    await endpoint.ready.wait()
    params = {"id": unknown_id()}
    outcomes = [
        await endpoint.persist(Operation.GET_TASK, params, endpoint.client.with_version(version))
        for version in (endpoint.dialect.version, None, "99.0")
    ]
    session.judge(agentcore.Claims(*outcomes))


@line_topic(agentcore.runtime_errors, needs_open_line=False, last=True, platforms=_AGENTCORE)
async def platform_errors(session: Session, endpoint: Endpoint) -> None:
    assert isinstance(endpoint, AgentCoreLine)
    if _is_container(session):
        return
    if endpoint.closed and not endpoint.lasting:
        raise endpoint.closed
    session.judge(agentcore.Errors(endpoint.overcome, endpoint.lasting))


@topic(agentcore.fresh_sessions, container.task_survives, last=True, platforms=_AGENTCORE)
async def new_sessions(session: Session) -> None:
    """Only if asked for, since each session is a microVM that the user pays for."""
    if not (count := session.target.fresh_sessions):
        return
    if _is_container(session):
        raise Blocked("a container on its own has no sessions; give the runtime's invocation URL")
    if not session.endpoints:
        raise Blocked("the card offers no interface that we may and can call")
    endpoint = session.endpoints[0]
    await endpoint.opened()
    try:
        task_id = (await talks.first_task(endpoint, session.target.prompts[0])).reply.task_id
    except Blocked as cause:
        session.block(cause, container.task_survives, endpoint=endpoint)
        task_id = ""

    async def get_task(headers: dict[str, str]) -> Outcome:
        params = {"id": task_id or unknown_id()}
        return await endpoint.persist(
            Operation.GET_TASK, params, endpoint.client.with_headers(headers)
        )

    seen = agentcore.Sessions([], [])
    for _ in range(count):
        seen.pinned.append(await get_task({}))
        seen.fresh.append(await get_task({SESSION_HEADER: str(uuid.uuid4())}))
    session.judge(seen, agentcore.fresh_sessions, endpoint=endpoint)
    if task_id:
        restart = container.Restart(seen.pinned[0], seen.fresh[0])
        session.judge(restart, container.task_survives, endpoint=endpoint)
