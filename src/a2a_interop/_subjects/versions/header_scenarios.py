"""Calls whose A2A-Version header the gateway removes or replaces."""

from dataclasses import dataclass

from a2a_interop._core import ANY_PAIR, REAL_CLIENT, Cell, Need, Scenario, scenario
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
        server = pair.server.variant
        knows_the_header = server.stack.manifest.protocols != [LEGACY]
        return Tampered(intact, tampered, server.protocols, knows_the_header)

    return Scenario(play, ANY_PAIR)


STRIPPED = _with_version(None)
EXPLICIT_LEGACY = _with_version(LEGACY)
IMPOSSIBLE = _with_version(IMPOSSIBLE_VERSION)


@dataclass(frozen=True)
class Mismatched:
    """A call between stacks that declare no protocol version in common."""

    call: Call
    client_protocols: list[str]
    server_protocols: list[str]


def _share_no_version(cell: Cell) -> bool:
    as_shipped = not any(each.variant_name for each in cell)
    return as_shipped and not cell.client.shares_protocol_with(cell.server)


@scenario(REAL_CLIENT | Need.SCRIPT, when=_share_no_version)
async def mismatched_versions(pair: Pair) -> Mismatched:
    return Mismatched(await pair.control(), pair.client.protocols, pair.server.variant.protocols)
