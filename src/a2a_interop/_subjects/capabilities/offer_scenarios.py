"""What a card offers beyond JSON-RPC: other bindings, an extended card and an extension."""

import secrets
from dataclasses import dataclass, replace

from a2a_interop._core import SCRIPTED_PAIR, Scenario, with_reference_client
from a2a_interop._gateway.ingress import require_bearer
from a2a_interop._kit.script import EXTENSION, describe_extensions
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._peers.running_task import new_key
from a2a_interop._subjects.calls.driver_operations import (
    BINDINGS,
    FEATURES,
    OperationCall,
    operate,
    over_each_binding,
    plain_call,
    require_plain_call,
    send,
)
from a2a_interop._wire.protocol import Binding

_COMPARED = (("parts", False), ("tool", True), ("question", True), ("fail", False))


@dataclass(frozen=True)
class Bound:
    binding: Binding
    call: Call


def _bound(case: str) -> Scenario[Bound]:
    async def play(pair: Pair) -> Bound:
        await require_plain_call(pair)
        return Bound(BINDINGS[case], await plain_call(pair, BINDINGS[case]))

    return Scenario(play, SCRIPTED_PAIR, case, FEATURES[BINDINGS[case]])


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

        async def over_jsonrpc(behaviour: str = behaviour, streaming: bool = streaming) -> Call:
            return await pair.call(behaviour, streaming=streaming)

        usual = await pair.once(behaviour, over_jsonrpc)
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
    uris = ["https://extensions.example/unknown/v1", EXTENSION["uri"]]
    call = await send(pair, f"inspect {new_key()}", binding=binding, extensions=uris)
    return replace(call, expected=pair.script.answer([call.prompt], describe_extensions(uris)))


BOUND = [_bound("rest"), _bound("grpc")]
COMPARED = [replace(each, when=with_reference_client) for each in over_each_binding(_compared)[1:]]
EXTENDED_CARD = over_each_binding(_extended_card, "extended-card")
WITH_EXTENSION = over_each_binding(_with_extension, "extensions")
