"""The reference client and server, with one thing changed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from starlette.types import ASGIApp

from a2a_interop._core import Check, Scenario
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.driving import Connect, Handler
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._reference import stack as reference
from a2a_interop._reference.caller import connect
from a2a_interop._reference.middle import Middle
from a2a_interop._results import REFERENCE


@dataclass(frozen=True)
class AlteredPair:
    checks: Sequence[Check[Any]]
    """Those to try, on each of their scenarios for a pair; see `checks_on`."""
    client: Connect = connect
    """How the client does `call`; see `misreading` and `miscalling`."""
    handlers: Mapping[str, Handler] = field(default_factory=dict)
    """Replaces other operations of the driver."""
    alterations: Alterations = field(default_factory=Alterations)
    grpc: bool = False
    server: Callable[[Build], Build] = lambda build: build
    """Wraps the building of the server's app."""
    app: Ingress | None = None
    """Wraps that app, as `rewriting` does."""
    server_name: str = REFERENCE
    server_variant: str = ""
    """One of the reference's own, or a profile of any platform."""
    middle: type[Middle] | None = None
    """Stands in the client's place, which makes the pair a chain."""

    @cached_property
    def _build(self) -> Build:
        return self.server(
            partial(reference.build, grpc=self.grpc, agent_type=self.alterations.agent)
        )

    async def build(self, site: Site, script: Script) -> ASGIApp:
        app = await self._build(site, script)
        return self.app(app) if self.app else app


def checks_on(
    scenarios: Scenario[Any] | Sequence[Scenario[Any]], *checks: Check[Any]
) -> list[Check[Any]]:
    """To try them on only some of their scenarios, or on another."""
    on = (scenarios,) if isinstance(scenarios, Scenario) else tuple(scenarios)
    return [replace(each, on=on) for each in checks]
