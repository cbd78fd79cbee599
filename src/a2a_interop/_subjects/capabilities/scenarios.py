"""Asks for what a card offers beyond a plain call, and for each capability that it does not."""

import secrets
from dataclasses import dataclass, replace
from functools import partial

from a2a_interop._core import (
    OPEN_INTERFACE,
    SCRIPTED_PAIR,
    NotApplicable,
    Scenario,
    scenario,
)
from a2a_interop._core.cells import in_real_pairs, with_reference_client
from a2a_interop._gateway.ingress import require_bearer
from a2a_interop._kit.script import EXTENSION, describe_extensions
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._peers.running_task import new_key
from a2a_interop._subjects.calls.odd_requests import subscribe, those_allowed, unknown_id
from a2a_interop._subjects.calls.prompts import require_current
from a2a_interop._subjects.calls.scenarios import (
    BINDINGS,
    FEATURES,
    OperationCall,
    operate,
    over_each_binding,
    plain_call,
    require_plain_call,
    send,
)
from a2a_interop._subjects.findings import Attempts
from a2a_interop._subjects.push.scenarios import kept_task, new_config
from a2a_interop._wire.lenient import as_object
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Binding, ErrorCode, Operation

UNKNOWN_EXTENSION = "https://extensions.example/unknown/v1"
_COMPARED = (("parts", False), ("tool", True), ("question", True), ("fail", False))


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


@dataclass(frozen=True)
class Bound:
    binding: Binding
    call: Call


def _bound(case: str) -> Scenario[Bound]:
    async def play(pair: Pair) -> Bound:
        await require_plain_call(pair)
        return Bound(BINDINGS[case], await plain_call(pair, BINDINGS[case]))

    return Scenario(play, SCRIPTED_PAIR, case, FEATURES[BINDINGS[case]], in_real_pairs)


@dataclass(frozen=True)
class BindingComparison:
    """One request, over JSON-RPC and over another binding."""

    request: str
    binding: Binding
    usual: Call
    other: Call


async def _compared(pair: Pair, binding: Binding) -> list[BindingComparison]:
    comparisons = []
    for behaviour, streaming in _COMPARED:
        if streaming and "streaming" in pair.client.lacks | pair.server.variant.lacks:
            continue

        usual = await pair.once(behaviour, partial(pair.call, behaviour, streaming=streaming))
        other = await send(pair, usual.prompt, streaming=streaming, binding=binding)
        request = f"{'a streaming' if streaming else 'a blocking'} `{behaviour}`"
        comparisons.append(BindingComparison(request, binding, usual, other))
    return comparisons


async def _extended_card(pair: Pair, binding: Binding) -> OperationCall:
    """Over HTTP the gateway demands a token. It cannot read gRPC."""
    if binding is Binding.GRPC or "credentials" in pair.client.lacks:
        return await operate(pair, "extended_card", binding=binding)
    token = secrets.token_urlsafe()
    ingress = [require_bearer(token, public_card=True)]
    headers = {"Authorization": f"Bearer {token}"}
    return await operate(pair, "extended_card", ingress, binding=binding, headers=headers)


async def _with_extension(pair: Pair, binding: Binding) -> Call:
    uris = [UNKNOWN_EXTENSION, EXTENSION["uri"]]
    call = await send(pair, f"inspect {new_key()}", binding=binding, extensions=uris)
    return replace(call, expected=pair.script.answer([call.prompt], describe_extensions(uris)))


BOUND = [_bound("rest"), _bound("grpc")]
COMPARED = [replace(each, when=with_reference_client) for each in over_each_binding(_compared)[1:]]
EXTENDED_CARD = over_each_binding(_extended_card, "extended-card")
WITH_EXTENSION = over_each_binding(_with_extension, "extensions")
