"""Where a client goes once it has, or has not, read the card."""

from dataclasses import dataclass

from a2a_interop._core import ANY_PAIR, scenario
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._stacks.manifest import Address


@dataclass(frozen=True)
class Routed:
    call: Call
    address: Address
    named_url: str
    """Where the server was told that callers reach it."""
    simulated: str | None


@scenario(ANY_PAIR)
async def routed_call(pair: Pair) -> Routed:
    server = pair.server
    return Routed(await pair.control(), server.variant.address, server.public_url, server.simulated)
