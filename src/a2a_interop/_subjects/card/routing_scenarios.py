"""Where a client goes once it has, or has not, read the card."""

from dataclasses import dataclass

from a2a_interop._core.scenario import Scenario
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._stacks.manifest import Address


@dataclass(frozen=True)
class Routed:
    call: Call
    address: Address
    named_url: str
    """Where the server was told that callers reach it."""
    simulated: str | None


async def _route(pair: Pair) -> Routed:
    site = pair.site
    return Routed(await pair.control(), site.variant.address, site.public_url, site.simulated)


ROUTED = Scenario(_route, any_agent=True)
