"""The reference server on a model of a platform, for the proofs in each platform's folder."""

import json
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from starlette.types import ASGIApp

from a2a_interop._faults.altered_server import (
    JSONRPC,
    AlteredServer,
    FiledSecret,
    with_secrets_filed,
)
from a2a_interop._faults.proof import Maker, Proof, pair_proof, proofs_about
from a2a_interop._gateway.listener import Ingress, Listener, behind
from a2a_interop._gateway.tls import open_tls_listener, trusted_root
from a2a_interop._kit.script import Script
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._subjects.hosting.checks import answer, refusal_reported, strangers_refused
from a2a_interop._subjects.hosting.hosted_server import WRONG_AUDIENCE
from a2a_interop._subjects.hosting.model import Caller, Model
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import Dialect

REFUSAL_CHECKS = [strangers_refused, refusal_reported]


def _credential_of(caller: Caller) -> Json:
    return {"bearer": FiledSecret(caller.headers["Authorization"].removeprefix("Bearer "))}


@dataclass(frozen=True)
class Deployed:
    """The reference server behind a model, over TLS."""

    platform: str
    model: Callable[[str], Model]
    dialects: Sequence[Dialect] = (JSONRPC,)
    card_url: str | None = None
    """What the card names, if not the platform's address."""
    app: Callable[[Callable[[], ASGIApp]], ASGIApp] = lambda instance: instance()
    before: Sequence[Ingress] = ()
    caller: Callable[[Model], Caller] = lambda model: model.owner
    target: Mapping[str, Any] = field(default_factory=dict)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[tuple[Listener, Model, Json]]:
        """Gives the platform's address, its model, and the keys of a target that reaches it."""
        async with open_tls_listener() as front:
            model = self.model(front.origin)
            url = f"{front.origin}{model.path}/"
            card = json.loads(json.dumps(build_card(self.card_url or url, self.dialects)))
            app = self.app(lambda: ReferenceApp(Agent(card, Script("secret"))))
            front.upstream = behind([*self.before, *model.ingress], app)
            with tempfile.TemporaryDirectory() as folder:
                yield front, model, {"url": url, **self._settings(model, Path(folder))}

    def _settings(self, model: Model, folder: Path) -> Json:
        (ca_file := folder / "ca").write_text(trusted_root())
        settings: Json = {"platform": self.platform, "ca_file": ca_file}
        if (caller := self.caller(model)).headers:
            settings["credential"] = _credential_of(caller)
        if other := model.strangers.get(WRONG_AUDIENCE):
            settings["invalid_credentials"] = {WRONG_AUDIENCE: _credential_of(other)}
        filed: Json = with_secrets_filed(settings, folder)
        return {"timeout": 20, "prompts": "chunks please", **filed, **self.target}

    @asynccontextmanager
    async def as_target(self) -> AsyncIterator[Json]:
        async with self.serving() as (_, _, settings):
            yield settings

    def proof(self, name: str, fails: Mapping[str, str] = {}, **changes: Any) -> Proof:
        """A broken deployment fails general checks too, which have proofs of their own."""
        peer = replace(self, **changes)
        return Proof(f"check {self.platform}: {name}", peer, fails, family="platform")


def card_proof(platform: str, name: str, fails: Mapping[str, str] = {}, **options: Any) -> Proof:
    """For a server on its own, whose card is to suit `platform`."""
    peer = AlteredServer(target={"platform": platform, "card_only": True}, **options)
    return Proof(f"check {platform}: {name}", peer, fails, family="platform")


def behind_profile(variant: str) -> Maker:
    """As `pair_proof`, with the server behind this profile, under a name that claims to suit it."""
    return proofs_about(variant, pair_proof, server_variant=variant, server_name="agentcore")


def set_up_well(variant: str) -> Proof:
    return behind_profile(variant)("set up well", [answer, *REFUSAL_CHECKS])


def set_up_badly(variant: str, reason: str) -> Proof:
    return behind_profile(variant)("set up badly", [answer], reason)
