"""Serves an AgentExecutor on a2a-sdk 1.x, with all that its site offers."""

# The SDK is in each stack's environment, where scripts/check-stacks checks this file.
# mypy: disable-error-code="import-not-found"

from inspect import signature
from typing import TYPE_CHECKING

import httpx
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    InMemoryTaskStore,
)
from a2a.types import AgentCard
from google.protobuf.json_format import ParseDict
from starlette.applications import Starlette
from starlette.routing import BaseRoute

from .hosting import Site

if TYPE_CHECKING:
    from a2a.server.request_handlers import GrpcServerCallContextBuilder

# Early releases lack these, and a stack that is pinned to one must still start.
CAN_VALIDATE_INPUTS = "validate_input_modes" in signature(DefaultRequestHandler).parameters
_TAKES_CACHE_CONTROL = "cache_control" in signature(create_agent_card_routes).parameters


async def serve_executor(
    executor: AgentExecutor,
    site: Site,
    *,
    handler_type: type[DefaultRequestHandler] = DefaultRequestHandler,
    grpc_context: "GrpcServerCallContextBuilder | None" = None,
) -> Starlette:
    card = ParseDict(site.card(), AgentCard())
    push_configs = push_sender = None
    if "push" in site.offers:
        # Webhooks are plain HTTP, so no roots are loaded.
        http = await site.resources.enter_async_context(httpx.AsyncClient(verify=False))
        push_configs = InMemoryPushNotificationConfigStore()
        push_sender = BasePushNotificationSender(http, push_configs)
    handler = handler_type(
        executor,
        InMemoryTaskStore(),
        card,
        push_config_store=push_configs,
        push_sender=push_sender,
        extended_agent_card=ParseDict(site.extended_card(), AgentCard()),
    )
    if site.options.get("cache_control") and _TAKES_CACHE_CONTROL:
        # remedy: cache-control
        card_routes = create_agent_card_routes(card, cache_control="max-age=300")
        # end of remedy
    else:
        card_routes = create_agent_card_routes(card)
    compat = site.options.get("compat", False)
    routes: list[BaseRoute] = [
        *card_routes,
        *create_jsonrpc_routes(handler, "/", enable_v0_3_compat=compat),
    ]
    if "rest" in site.offers:
        routes += create_rest_routes(handler, enable_v0_3_compat=compat)
    if "grpc" in site.offers:
        await _serve_grpc(handler, site, grpc_context)
    return Starlette(routes=routes)


async def _serve_grpc(
    handler: DefaultRequestHandler, site: Site, context: "GrpcServerCallContextBuilder | None"
) -> None:
    import grpc
    from a2a.server.request_handlers import GrpcHandler
    from a2a.types.a2a_pb2_grpc import add_A2AServiceServicer_to_server

    server = grpc.aio.server()
    add_A2AServiceServicer_to_server(GrpcHandler(handler, context), server)
    if site.options.get("compat"):
        from a2a.compat.v0_3 import a2a_v0_3_pb2_grpc
        from a2a.compat.v0_3.grpc_handler import CompatGrpcHandler

        a2a_v0_3_pb2_grpc.add_A2AServiceServicer_to_server(CompatGrpcHandler(handler), server)
    server.add_insecure_port(f"{site.host}:{site.grpc_port}")
    await server.start()
    site.resources.push_async_callback(server.stop, None)
