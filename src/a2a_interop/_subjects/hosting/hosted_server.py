"""Serves a profile, or nginx, before one variant of a server."""

import asyncio
import base64
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from a2a_interop._gateway.ingress import with_body
from a2a_interop._gateway.listener import Ingress, Listener, open_listener
from a2a_interop._gateway.tls import open_tls_listener, trusted_root
from a2a_interop._peers.running_server import RunningServer
from a2a_interop._platforms.agentcore.sigv4 import SigningKey
from a2a_interop._platforms.nginx import model as nginx
from a2a_interop._runtimes.base import Runtime
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._subjects.hosting.model import Caller, Model, Profile
from a2a_interop._wire.lenient import Json

_IS_A_MODEL = (
    "The platform is a model built from its vendor's documents, "
    "and was never compared with the real service."
)


@dataclass(kw_only=True)
class HostedServer(RunningServer):
    container: Listener
    """The far side of the platform: what reaches this is what the server gets."""
    model: Model
    imitation: tuple[Ingress, ...] = ()
    """For a real proxy: what makes our own gateway do the same."""
    signers: dict[SigningKey, str] = field(default_factory=dict)
    """Where a driver has its requests signed with each key."""
    watched: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while `container` is watched."""

    def settings_of(self, caller: Caller) -> Json:
        """Parameters of the driver's `call`."""
        settings: Json = {"headers": {**self.model.headers, **caller.headers}}
        if self.signers:
            settings["authorize_url"] = caller.key and self.signers[caller.key]
        return settings


def _leading_to(container: Listener, entrance: ASGIApp) -> Ingress:
    def connect(server: ASGIApp) -> ASGIApp:
        container.upstream = server
        return entrance

    return connect


def _signing_with(key: SigningKey) -> Ingress:
    """Answers a driver's `authorize_url`."""

    def sign(_: Request, body: bytes) -> ASGIApp:
        asked = json.loads(body)
        content = base64.b64decode(asked["body"])
        headers = key.sign(asked["method"], httpx.URL(asked["url"]), content)
        return JSONResponse({"url": asked["url"], "headers": headers})

    return with_body(sign)


async def behind_model(
    profile: Profile, variant: StackVariant, runtime: Runtime, cleanup: AsyncExitStack
) -> HostedServer:
    front = await cleanup.enter_async_context(open_tls_listener())
    model, container = profile.model(front.origin), Listener("http://container", 0)
    site = HostedServer(
        variant,
        runtime.reserve_port(),
        front,
        front,
        f"{front.origin}{model.path}/",
        path=model.path,
        ingress=(*model.ingress, _leading_to(container, container)),
        simulated=_IS_A_MODEL,
        container=container,
        model=model,
    )
    if model.own_host:
        url, simulated = runtime.bind_address(site.port)
        site.public_url = str(httpx.URL(url).copy_with(host=model.own_host))
        site.simulated = " ".join(filter(None, [_IS_A_MODEL, simulated]))
    for caller in (model.owner, *model.strangers.values()):
        if caller.key:
            signer = await cleanup.enter_async_context(open_listener())
            signer.upstream = _signing_with(caller.key)(signer.upstream)
            await runtime.expose(signer.port)
            site.signers[caller.key] = f"{signer.origin}/"
    site.call_settings = site.settings_of(model.owner) | {"tls": {"ca": trusted_root()}}
    return site


async def behind_nginx(
    proxy: nginx.Proxy, variant: StackVariant, runtime: Runtime, cleanup: AsyncExitStack
) -> HostedServer:
    front = await cleanup.enter_async_context(open_listener())
    container = await cleanup.enter_async_context(open_listener())
    entrance = await cleanup.enter_async_context(nginx.running(proxy, container.origin))
    return HostedServer(
        variant,
        runtime.reserve_port(),
        front,
        front,
        f"{front.origin}{proxy.path}/",
        path=proxy.path,
        ingress=(_leading_to(container, entrance),),
        container=container,
        model=Model(ingress=()),
        imitation=proxy.imitation,
    )
