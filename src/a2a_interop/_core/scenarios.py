"""A scenario makes the requests. It is played once, and many checks read what it saw."""

from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Hashable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from enum import Flag, IntEnum, auto
from typing import Any, Generic, Protocol, TypeVar, cast

from a2a_interop._core.cells import Cell, When, everywhere
from a2a_interop._core.findings import Blocked, Disturbed, NotApplicable
from a2a_interop._stacks.manifest import Feature

_REPLAYS = 4
"""Of a scenario of --thorough that a question or a disturbance spoiled."""


class Need(Flag):
    """What a scenario must have at hand. Use the combinations below."""

    ADDRESS = auto()
    NETWORK = auto()
    CARD = auto()
    CALLS = auto()
    INTERFACE = auto()
    ADMISSION = auto()
    THOROUGH = auto()
    EXAMPLES = auto()
    DIRECT = auto()
    DOWNSTREAM = auto()
    CLIENT = auto()
    SERVER = auto()
    SCRIPT = auto()
    MIDDLE = auto()


ADDRESS = Need.ADDRESS | Need.NETWORK
"""Any agent, even one with no card. The scenario gets an `Agent`, as with the next three."""
CARD = ADDRESS | Need.CARD
"""Its card. No operation is called, so it runs under --card-only too."""
ANY_CARD = Need.ADDRESS | Need.CARD
"""Only what a card says, so it runs on a card on disk too. It must send nothing."""
ANY_AGENT = CARD | Need.CALLS
EACH_INTERFACE = ANY_AGENT | Need.INTERFACE
"""Played on each interface that we can call. The scenario gets an `Endpoint`."""
OPEN_INTERFACE = EACH_INTERFACE | Need.ADMISSION
"""Likewise, once the interface has taken our first requests. Blocked if it did not."""
THOROUGH = OPEN_INTERFACE | Need.THOROUGH
"""Likewise, with --thorough. A server stack always has it."""
EXAMPLES = ANY_AGENT | Need.EXAMPLES
"""With --examples. The scenario gets an `Agent`."""
BOTH_CARDS = CARD | Need.DIRECT
"""With --direct. The scenario gets the `Agent` at the gateway, whose `direct` is the other."""
BOTH_PATHS = OPEN_INTERFACE | Need.DIRECT
"""Likewise, and it gets each open `Endpoint` of the gateway."""
ORCHESTRATOR = OPEN_INTERFACE | Need.DOWNSTREAM
"""A server that we start with `downstream_env`. The scenario gets an `Endpoint`."""
REAL_CLIENT = Need.CLIENT
"""A client stack, and no call to the server beside it. The scenario gets a `Pair`."""
ANY_PAIR = REAL_CLIENT | Need.SERVER
"""A client stack, and a server that shares a protocol version with it."""
SCRIPTED_PAIR = ANY_PAIR | Need.SCRIPT
"""The server must follow our script, so it is no user's agent."""
CHAIN = SCRIPTED_PAIR | Need.MIDDLE
"""With --chains. The client is a middle, and the server the end. The scenario gets a `Chain`."""


class Order(IntEnum):
    ALONE = auto()
    """Before the others, with none beside it."""
    FIRST = auto()
    """Has first call on --max-messages: under a cap, the usual ones wait until it has ended."""
    EARLY = auto()
    """Begun after those, and has the next call."""
    USUAL = auto()
    LATE = auto()
    """Once those have ended, so that what costs more has the last call on --max-messages."""
    QUIET = auto()
    """Then, with no slow messages in its way, for requests that must find a task still running."""
    LAST = auto()
    """Once the others on this agent have ended."""
    APART = auto()
    """Even after those, since it changes what the agent depends on."""


class Peer(Protocol):
    """An `Agent`, an `Endpoint`, a `Pair` or a `Chain`."""

    @property
    def once(
        self,
    ) -> Callable[[Hashable, Callable[[], Coroutine[Any, Any, Any]]], Awaitable[Any]]: ...


Seen = TypeVar("Seen", covariant=True)


@dataclass(frozen=True)
class Observation(Generic[Seen]):
    """What a scenario saw, or what kept it from seeing. Each of its checks gives it one result."""

    seen: Seen | Exception
    case: str = ""
    binding: str | None = None


Play = Callable[[Any], Coroutine[Any, Any, Seen] | AsyncIterator[Observation[Seen]]]
"""A scenario that has several cases on one agent yields an observation for each."""


@dataclass(frozen=True, eq=False)
class Scenario(Generic[Seen]):
    play: Play[Seen]
    needs: Need
    case: str = ""
    """Tells apart the scenarios of one check on one pair or interface."""
    features: tuple[Feature, ...] = ()
    """If either stack declares one of these absent, its checks are `unsupported`."""
    when: When = everywhere
    order: Order = Order.USUAL
    is_played_once: bool = False
    """It is not played again to confirm a failure, since the user said how often to send it."""

    most_messages: int | Callable[[Any], int] = 0
    """How many it may send on one endpoint. It is told to the user before --thorough starts."""
    instances: "Callable[[Cell], Iterable[Scenario[Seen]]] | None" = None
    """Those that are played in its place, such as one for each of the user's conversations."""

    async def __call__(self, peer: Peer) -> Seen:
        """For a scenario that builds on this one. Its requests are sent once for all."""

        async def play() -> Seen:
            PLAYING.set(self)
            # At once, so that the scenarios which read later turns see this one's.
            for _ in range(_REPLAYS if Need.THOROUGH in self.needs else 0):
                try:
                    return cast(Seen, await cast(Any, self.play)(peer))
                except (Blocked, Disturbed) as cause:
                    if not cause.is_worth_a_replay:
                        raise
            return cast(Seen, await cast(Any, self.play)(peer))

        return cast(Seen, await peer.once(self, play))

    def where(self, applies: Callable[[Seen], object]) -> "Scenario[Seen]":
        """For a check that has a result only if what was seen is of a certain kind."""

        async def play(peer: Peer) -> Seen:
            if not applies(seen := await self(peer)):
                raise NotApplicable
            return seen

        return replace(self, play=play)


PLAYING: ContextVar[Scenario[Any] | None] = ContextVar("PLAYING", default=None)


def scenario(needs: Need, **settings: Any) -> Callable[[Play[Seen]], Scenario[Seen]]:
    """`settings` are the other fields of `Scenario`."""
    return lambda play: Scenario(play, needs, **settings)


def thorough(
    most_messages: int | Callable[[Any], int], order: Order = Order.LATE, **settings: Any
) -> Callable[[Play[Seen]], Scenario[Seen]]:
    return scenario(THOROUGH, most_messages=most_messages, order=order, **settings)
