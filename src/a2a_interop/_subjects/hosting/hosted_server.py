"""Serves a platform's model before one variant of a server, and issues its callers' tokens."""

import base64
import json
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial

import httpx
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import OctKey
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from a2a_interop._credentials.tokens import OTHER_AUDIENCE
from a2a_interop._gateway.ingress import with_body
from a2a_interop._gateway.listener import Ingress, Listener, open_listener
from a2a_interop._gateway.tls import open_tls_listener, trusted_root
from a2a_interop._runtimes.base import Runtime
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._subjects.hosting.model import (
    Caller,
    HostedServer,
    Model,
    Profile,
    Signer,
    leading_to,
)

WRONG_AUDIENCE = "a token for another audience"
_IS_A_MODEL = (
    "The platform is a model built from its vendor's documents, "
    "and was never compared with the real service."
)
_LIFETIME = 24 * 60 * 60


def _signing_with(key: Signer) -> Ingress:
    """Answers a driver's `authorize_url`."""

    def sign(_: Request, body: bytes) -> ASGIApp:
        asked = json.loads(body)
        content = base64.b64decode(asked["body"])
        headers = key.sign(asked["method"], httpx.URL(asked["url"]), content)
        return JSONResponse({"url": asked["url"], "headers": headers})

    return with_body(sign)


def modelled(description: str, checks: list[str], build: Callable[[str], Model]) -> Profile:
    """`build` is given the origin that callers dial."""
    return Profile(description, checks, partial(_behind_model, build))


async def _behind_model(
    build: Callable[[str], Model], variant: StackVariant, runtime: Runtime, cleanup: AsyncExitStack
) -> HostedServer:
    front = await cleanup.enter_async_context(open_tls_listener())
    model, container = build(front.origin), Listener("http://container", 0)
    server = HostedServer(
        variant,
        runtime.reserve_port(),
        front,
        front,
        f"{front.origin}{model.path}/",
        path=model.path,
        ingress=(*model.ingress, leading_to(container, container)),
        simulated=_IS_A_MODEL,
        container=container,
        model=model,
    )
    if model.own_host:
        url, simulated = runtime.bind_address(server.port)
        server.public_url = str(httpx.URL(url).copy_with(host=model.own_host))
        server.simulated = " ".join(filter(None, [_IS_A_MODEL, simulated]))
    for caller in (model.owner, *model.strangers.values()):
        if caller.key:
            signer = await cleanup.enter_async_context(open_listener())
            signer.upstream = _signing_with(caller.key)(signer.upstream)
            await runtime.expose(signer.port)
            server.signers[caller.key] = f"{signer.origin}/"
    server.call_settings = server.settings_of(model.owner) | {"tls": {"ca": trusted_root()}}
    return server


class Issuer:
    """Stands in for a cloud's identity provider. Its JWTs are real, and good for nothing else."""

    def __init__(self, audience: str) -> None:
        self._audience = audience
        self._key = OctKey.generate_key(256)

    def _caller(self, audience: str) -> Caller:
        claims = {"aud": audience, "exp": int(time.time()) + _LIFETIME}
        return Caller.bearing(jwt.encode({"alg": "HS256"}, claims, self._key))

    def owner(self) -> Caller:
        return self._caller(self._audience)

    def strangers(self) -> dict[str, Caller]:
        return {
            "no credential": Caller(),
            WRONG_AUDIENCE: self._caller(OTHER_AUDIENCE),
        }

    def accepts(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        try:
            claims = jwt.decode(token, self._key, ["HS256"]).claims
        except (JoseError, ValueError):
            return False
        is_current = claims["exp"] > time.time()
        return scheme.lower() == "bearer" and claims["aud"] == self._audience and is_current
