"""The reference client and server in the form that a stack folder, or a proof, runs them."""

from collections.abc import Callable, Mapping

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._kit.driving import Handler, call_handler, operation_handler
from a2a_interop._kit.hosting import Site
from a2a_interop._kit.script import CARD, Script
from a2a_interop._reference import operations
from a2a_interop._reference.caller import connect
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._reference.server.full_agent import FullAgent, note_extensions
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, Binding, Dialect

HANDLERS: dict[str, Handler] = {
    "call": call_handler(connect),
    "start": operation_handler(operations.start),
    "get": operation_handler(operations.get),
    "cancel": operation_handler(operations.cancel),
    "subscribe": operation_handler(operations.subscribe),
    "extended_card": operation_handler(operations.extended_card),
}


async def build(
    site: Site,
    script: Script,
    *,
    grpc: bool = False,
    agent_type: Callable[[Json, Script], FullAgent] = FullAgent,
) -> ASGIApp:
    """gRPC is served only if asked for here too, since a proof may run without that extra."""
    grpc = grpc and "grpc" in site.offers
    served = {Binding.JSONRPC: True, Binding.REST: "rest" in site.offers, Binding.GRPC: grpc}
    dialects = [
        Dialect(binding, version)
        for version in site.options.get("versions", [CURRENT])
        for binding in Binding
        if served[binding]
    ]
    card = build_card(site.public_url, dialects, site.grpc_address, **site.card()["capabilities"])
    card |= {name: CARD[name] for name in ("defaultInputModes", "defaultOutputModes")}
    agent = agent_type(card, script)
    site.resources.push_async_callback(agent.close)
    if grpc:
        await _serve_grpc(agent, site)
    bindings = ReferenceApp(agent)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            note_extensions(Headers(scope=scope))
        await bindings(scope, receive, send)

    return app


async def _serve_grpc(agent: FullAgent, site: Site) -> None:
    from a2a_interop._reference.server.grpc_service import serving_grpc

    def admit(metadata: Mapping[str, str]) -> str:
        note_extensions(metadata)
        return ""

    server = serving_grpc(agent, site.host, site.grpc_port, identify=admit)
    await site.resources.enter_async_context(server)
