"""Calls whose A2A-Version header the gateway removes or replaces."""

from dataclasses import dataclass

from a2a_interop._core.scenario import Scenario
from a2a_interop._gateway.ingress import set_header, strip_header
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._wire.protocol import LEGACY, VERSION_HEADER

IMPOSSIBLE_VERSION = "99.0"


@dataclass(frozen=True)
class Tampered:
    intact: Call
    """The same call with its header left alone."""
    tampered: Call
    server_protocols: list[str]
    knows_the_header: bool = True
    """False for a stack that speaks only 0.3, in which there is no A2A-Version."""


def _with_version(version: str | None) -> Scenario[Tampered]:
    ingress = set_header(VERSION_HEADER, version) if version else strip_header(VERSION_HEADER)

    async def play(pair: Pair) -> Tampered:
        intact, tampered = await pair.control(), await pair.call(ingress=[ingress])
        server = pair.site.variant
        knows_the_header = server.stack.manifest.protocols != [LEGACY]
        return Tampered(intact, tampered, server.protocols, knows_the_header)

    return Scenario(play, any_agent=True)


STRIPPED = _with_version(None)
EXPLICIT_LEGACY = _with_version(LEGACY)
IMPOSSIBLE = _with_version(IMPOSSIBLE_VERSION)


@dataclass(frozen=True)
class Mismatched:
    """A call between stacks that declare no protocol version in common."""

    call: Call
    client_protocols: list[str]
    server_protocols: list[str]


async def _mismatched(pair: Pair) -> Mismatched:
    return Mismatched(await pair.control(), pair.client.protocols, pair.site.variant.protocols)


MISMATCHED = Scenario(_mismatched)
