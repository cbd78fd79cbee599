"""Asks for the extended card, and for each capability that the card does not declare."""

from a2a_interop._core import OPEN_INTERFACE, NotApplicable, Order, scenario
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.interfaces import required_extensions
from a2a_interop._subjects.calls.odd_requests import call_as, subscribe, those_allowed, unknown_id
from a2a_interop._subjects.calls.prompts import require_current
from a2a_interop._subjects.findings import Attempts
from a2a_interop._subjects.push.scenarios import kept_task, new_config
from a2a_interop._wire.lenient import as_object
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import EXTENSIONS_HEADER, ErrorCode, Operation


def _require_undeclared(endpoint: Endpoint, capability: str) -> None:
    """0.3 does not say how an undeclared capability is refused."""
    require_current(endpoint)
    declared = endpoint.agent.card.get("capabilities")
    is_readable = isinstance(declared, dict) and declared.get(capability) in (None, False)
    others = (key.replace("_", "").lower() for key in as_object(declared) if key != capability)
    if not is_readable or capability.lower() in others or endpoint.declares(capability):
        raise NotApplicable


def _on_a_task(endpoint: Endpoint, task_id: str | None, outcomes: dict[str, Outcome]) -> Attempts:
    return Attempts(outcomes, endpoint.unknown_task, () if task_id else (ErrorCode.TASK_NOT_FOUND,))


@scenario(OPEN_INTERFACE)
async def streams_undeclared(endpoint: Endpoint) -> Attempts:
    _require_undeclared(endpoint, "streaming")
    task_id = await kept_task(endpoint)
    calls = {"SubscribeToTask": subscribe(endpoint, task_id or unknown_id())}
    if not endpoint.no_conversation:
        calls["SendStreamingMessage"] = endpoint.call(Operation.STREAM, endpoint.message())
    return _on_a_task(endpoint, task_id, await those_allowed(calls))


@scenario(OPEN_INTERFACE)
async def push_undeclared(endpoint: Endpoint) -> Attempts:
    _require_undeclared(endpoint, "pushNotifications")
    task_id = await kept_task(endpoint)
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
    return _on_a_task(endpoint, task_id, outcomes)


@scenario(OPEN_INTERFACE)
async def extended_card_undeclared(endpoint: Endpoint) -> Attempts:
    _require_undeclared(endpoint, "extendedAgentCard")
    outcome = await endpoint.call(Operation.EXTENDED_CARD, {})
    return Attempts({"GetExtendedAgentCard": outcome}, endpoint.unknown_task)


@scenario(OPEN_INTERFACE)
async def extended_card(endpoint: Endpoint) -> Outcome:
    if not endpoint.declares("extendedAgentCard"):
        raise NotApplicable
    outcome = await endpoint.call(Operation.EXTENDED_CARD, {})
    if outcome.succeeded:
        outcome.exchange.keep_only(0)  # It is not public, and a report may be.
    return outcome


@scenario(OPEN_INTERFACE, order=Order.FIRST)
async def without_extensions(endpoint: Endpoint) -> Attempts:
    require_current(endpoint)
    if not required_extensions(endpoint.agent.card):
        raise NotApplicable
    await endpoint.conversation()
    client = endpoint.client.with_headers({EXTENSIONS_HEADER: None})
    outcome = await call_as(endpoint, client, Operation.SEND, endpoint.message())
    return Attempts({"a message that asks for no extension": outcome}, endpoint.unknown_task)
