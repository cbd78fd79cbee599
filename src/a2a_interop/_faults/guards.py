"""The reference server behind a guard that demands a credential."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from a2a_interop._faults.altered_server import FiledSecret
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.proof import Proof, agent_proof
from a2a_interop._faults.responses import error_response
from a2a_interop._gateway.ingress import with_body
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import recognise
from a2a_interop._wire.protocol import Operation

ALICE, BOB = secrets.token_hex(16), secrets.token_hex(16)
BEARER = {"httpAuthSecurityScheme": {"scheme": "Bearer"}}


@dataclass(frozen=True)
class Incoming:
    request: Request
    body: bytes

    @property
    def token(self) -> str:
        return self.request.headers.get("authorization", "").removeprefix("Bearer ")

    @property
    def operation(self) -> Operation | None:
        request = self.request
        seen = recognise(Exchange(request.method, str(request.url), request_body=self.body))
        return seen.operation if seen else None


def by_token(incoming: Incoming) -> str | None:
    return incoming.token if incoming.token in (ALICE, BOB) else None


def unauthorized(_: Incoming) -> Response:
    return JSONResponse({"error": "unauthorized"}, 401, {"WWW-Authenticate": "Bearer"})


@dataclass(frozen=True)
class Guard:
    identify: Callable[[Incoming], str | None] = by_token
    """The caller's name, or None for one to refuse."""
    refuse: Callable[[Incoming], Response] = unauthorized
    public: Sequence[str] = ("/.well-known/",)

    def __call__(self, inner: ASGIApp) -> ASGIApp:
        def admit(request: Request, body: bytes) -> Response | None:
            incoming = Incoming(request, body)
            is_public = request.scope["path"].startswith(tuple(self.public))
            request.scope["user"] = caller = "" if is_public else self.identify(incoming)
            return self.refuse(incoming) if caller is None else None

        return with_body(admit)(inner)


def refusing_with(response: Response) -> Guard:
    return Guard(refuse=lambda _: response)


def rpc_error(code: int, message: str) -> Guard:
    return Guard(refuse=lambda incoming: error_response(incoming.body, code, message))


def requiring(**schemes: Json) -> Edit:
    """A `card` hook. The schemes are required together."""

    def edit(card: Json) -> None:
        if "supportedInterfaces" in card:
            card["securitySchemes"] = schemes
            card["securityRequirements"] = [{"schemes": {name: {} for name in schemes}}]
        else:
            card["securitySchemes"] = {"main": {"type": "http", "scheme": "bearer"}}
            card["security"] = [{"main": []}]

    return edit


AS_ALICE = {"credential": {"bearer": FiledSecret(ALICE)}}
AS_BOTH = AS_ALICE | {"second_credential": {"bearer": FiledSecret(BOB)}}


def guarded_proof(name: str, fails: Mapping[str, str] = {}, **options: Any) -> Proof:
    """By default the card requires a bearer token, a `Guard` demands it, and the user has it."""
    usual: dict[str, Any] = {"card": requiring(main=BEARER), "app": Guard(), "target": AS_ALICE}
    return agent_proof(name, fails, **usual | options)
