"""Push configs, the extended card and extensions, and each capability that is not declared."""

from contextlib import suppress

from a2a_interop._conformance.topic import line_topic
from a2a_interop._core.check import Blocked, Unsupported
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.interfaces import required_extensions
from a2a_interop._peers.opening import unknown_id
from a2a_interop._subjects.calls import prompts as talks
from a2a_interop._subjects.calls.odd_requests import call_as, subscribe, those_allowed
from a2a_interop._subjects.capabilities import checks as capabilities
from a2a_interop._subjects.findings import Attempts
from a2a_interop._subjects.push.scenarios import config_life, new_config
from a2a_interop._wire.card import declares
from a2a_interop._wire.lenient import as_object
from a2a_interop._wire.protocol import CURRENT, EXTENSIONS_HEADER, ErrorCode, Operation


async def _kept_task(session: Session, endpoint: Endpoint) -> str | None:
    """The id of a task of ours that has settled, and that the agent still has."""
    with suppress(Blocked):
        turn = await talks.first_task(endpoint, session.target.prompts[0])
        if turn.stored and turn.stored.succeeded:
            return turn.reply.task_id
    return None


def _must_refuse(session: Session, endpoint: Endpoint, capability: str) -> bool:
    """0.3 does not say how an undeclared capability is refused."""
    declared = session.card.get("capabilities")
    is_readable = isinstance(declared, dict) and declared.get(capability) in (None, False)
    misspelt = any(key != capability and _same(key, capability) for key in as_object(declared))
    is_undeclared = is_readable and not misspelt and not declares(session.card, capability)
    return is_undeclared and endpoint.dialect.version == CURRENT


def _same(key: str, capability: str) -> bool:
    return key.replace("_", "").lower() == capability.lower()


@line_topic(capabilities.undeclared_streaming)
async def undeclared_streaming(session: Session, endpoint: Endpoint) -> None:
    if not _must_refuse(session, endpoint, "streaming"):
        return
    task_id = await _kept_task(session, endpoint)
    calls = {"SubscribeToTask": subscribe(endpoint, task_id or unknown_id())}
    if not endpoint.no_conversation:
        calls["SendStreamingMessage"] = endpoint.call(Operation.STREAM, endpoint.message())
    also_right = () if task_id else (ErrorCode.TASK_NOT_FOUND,)
    session.judge(Attempts(await those_allowed(calls), endpoint.unknown_task, also_right))


@line_topic(capabilities.undeclared_push)
async def undeclared_push(session: Session, endpoint: Endpoint) -> None:
    if not _must_refuse(session, endpoint, "pushNotifications"):
        return
    task_id = await _kept_task(session, endpoint)
    config = new_config(task_id or unknown_id())
    ours = {key: config[key] for key in ("taskId", "id")}
    # In this order, so that an agent that takes the config is not left with it.
    outcomes = {
        str(operation): await endpoint.call(operation, params)
        for operation, params in (
            (Operation.CREATE_PUSH, config),
            (Operation.GET_PUSH, ours),
            (Operation.LIST_PUSH, {"taskId": config["taskId"]}),
            (Operation.DELETE_PUSH, ours),
        )
    }
    session.judge(
        Attempts(outcomes, endpoint.unknown_task, () if task_id else (ErrorCode.TASK_NOT_FOUND,))
    )


@line_topic(
    capabilities.declared_push,
    capabilities.round_trip,
    capabilities.unknown_config,
    capabilities.delete,
)
async def push_configs(session: Session, endpoint: Endpoint) -> None:
    if not declares(session.card, "pushNotifications"):
        raise Unsupported("the card does not declare push notifications")
    task_id = await _kept_task(session, endpoint)
    life = await config_life(endpoint, task_id or unknown_id())
    session.judge(capabilities.Pushing(life, has_task=task_id is not None))


@line_topic(capabilities.declared_extended_card, capabilities.undeclared_extended_card)
async def extended_card(session: Session, endpoint: Endpoint) -> None:
    if declares(session.card, "extendedAgentCard"):
        outcome = await endpoint.call(Operation.EXTENDED_CARD, {})
        if outcome.succeeded:
            outcome.exchange.keep_only(0)  # It is not public, and a report may be.
        session.judge(outcome, capabilities.declared_extended_card)
    elif _must_refuse(session, endpoint, "extendedAgentCard"):
        outcomes = {"GetExtendedAgentCard": await endpoint.call(Operation.EXTENDED_CARD, {})}
        session.judge(
            Attempts(outcomes, endpoint.unknown_task), capabilities.undeclared_extended_card
        )


@line_topic(capabilities.required_extensions)
async def extensions(session: Session, endpoint: Endpoint) -> None:
    if required_extensions(session.card) and endpoint.dialect.version == CURRENT:
        await endpoint.conversation()
        client = endpoint.client.with_headers({EXTENSIONS_HEADER: None})
        outcome = await call_as(endpoint, client, Operation.SEND, endpoint.message())
        session.judge(
            Attempts({"a message that asks for no extension": outcome}, endpoint.unknown_task)
        )
