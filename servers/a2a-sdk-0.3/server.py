"""Serves the scripted agent with a2a-sdk 0.3, on each of its three bindings."""

import grpc
import httpx
from a2a.grpc.a2a_pb2_grpc import add_A2AServiceServicer_to_server
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler, GrpcHandler
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    InMemoryTaskStore,
)
from a2a.types import AgentCapabilities, AgentCard, AgentExtension, AgentInterface, AgentSkill
from executor import ScriptedExecutor
from remedies import AuthenticatingSender, card_headers
from starlette.types import ASGIApp

from kit.hosting import Site, host
from kit.script import CARD, EXTENDED_SKILL, EXTENSION, Script


def write_card(site: Site) -> AgentCard:
    card = AgentCard.model_validate(CARD | {"url": site.public_url})
    card.additional_interfaces = [
        AgentInterface(transport=each["protocolBinding"], url=each["url"])
        for each in site.card()["supportedInterfaces"]
    ]
    card.capabilities = AgentCapabilities(
        streaming=True,
        push_notifications="push" in site.offers,
        extensions=[AgentExtension(**EXTENSION)] if "extensions" in site.offers else None,
    )
    card.supports_authenticated_extended_card = "extended-card" in site.offers
    return card


async def build(site: Site, script: Script) -> ASGIApp:
    card = write_card(site)
    extended = card.model_copy(update={"skills": [*card.skills, AgentSkill(**EXTENDED_SKILL)]})
    works_around = site.options.get("workarounds", False)
    push_configs = push_sender = None
    if "push" in site.offers:
        http = await site.resources.enter_async_context(httpx.AsyncClient())
        push_configs = InMemoryPushNotificationConfigStore()
        sender_type = AuthenticatingSender if works_around else BasePushNotificationSender
        push_sender = sender_type(http, push_configs)
    masks_errors = site.options.get("mask_errors", False)
    handler = DefaultRequestHandler(
        ScriptedExecutor(script, masks_errors=masks_errors, tells_cancel=works_around),
        InMemoryTaskStore(),
        push_config_store=push_configs,
        push_sender=push_sender,
    )
    app = A2AStarletteApplication(card, handler, extended).build()
    if works_around:
        # remedy: card-headers
        app.add_middleware(card_headers, version=card.version)
        # end of remedy
    if "rest" in site.offers:
        app.mount("/", A2ARESTFastAPIApplication(card, handler, extended).build())
    if "grpc" in site.offers:
        server = grpc.aio.server()
        # In 0.3, gRPC has one method for a card, and it gives the extended one.
        servicer = GrpcHandler(extended, handler)
        add_A2AServiceServicer_to_server(servicer, server)
        server.add_insecure_port(f"{site.host}:{site.grpc_port}")
        await server.start()
        site.resources.push_async_callback(server.stop, None)
    return app


host("a2a-sdk-0.3", ["a2a-sdk"], build)
