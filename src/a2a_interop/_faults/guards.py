"""The reference server behind a gate, for the trials of the `auth` checks."""

import secrets
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.proof import Proof
from a2a_interop._gateway.listener import replaying
from a2a_interop._results import Result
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
        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            request = Request(scope, receive)
            incoming = Incoming(request, await request.body())
            is_public = scope["path"].startswith(tuple(self.public))
            caller = "" if is_public else self.identify(incoming)
            answer = self.refuse(incoming) if caller is None else inner
            await answer({**scope, "user": caller}, replaying(incoming.body, receive), send)

        return app


def requiring(**schemes: Json) -> Callable[[Json], None]:
    """A `card` hook. The schemes are required together."""

    def edit(card: Json) -> None:
        if "supportedInterfaces" in card:
            card["securitySchemes"] = schemes
            card["securityRequirements"] = [{"schemes": {name: {} for name in schemes}}]
        else:
            card["securitySchemes"] = {"main": {"type": "http", "scheme": "bearer"}}
            card["security"] = [{"main": []}]

    return edit


@dataclass(frozen=True)
class FiledSecret:
    """A secret in a trial's target, which goes to a file while the trial runs."""

    text: str
    place: Mapping[str, str] = field(default_factory=dict)


AS_ALICE = {"credential": {"bearer": FiledSecret(ALICE)}}
AS_BOTH = AS_ALICE | {"second_credential": {"bearer": FiledSecret(BOB)}}


def guarded_proof(name: str, fails: Mapping[str, str] | None = None, **fields: Any) -> Proof:
    """By default the card requires a bearer token, a `Gate` demands it, and the user has it."""
    usual: dict[str, Any] = {"card": requiring(main=BEARER), "app": Guard(), "target": AS_ALICE}
    peer = AlteredServer(**usual | fields)

    async def run() -> list[Result]:
        with tempfile.TemporaryDirectory() as directory:
            return await replace(peer, target=_filed(peer.target, Path(directory))).check()

    return Proof(name, run, fails or {})


def _filed(value: Any, directory: Path) -> Any:
    if isinstance(value, FiledSecret):
        file = directory / secrets.token_hex(4)
        file.write_text(value.text)
        return {"file": file, **value.place}
    if isinstance(value, dict):
        return {key: _filed(item, directory) for key, item in value.items()}
    return value
