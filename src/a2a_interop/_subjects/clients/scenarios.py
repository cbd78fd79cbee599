"""Plays the reference server's cases to a client, side by side."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import cast

from a2a_interop._core import ANY_PAIR, REAL_CLIENT, Cell, NotApplicable, Scenario, scenario
from a2a_interop._drivers.messages import Received
from a2a_interop._peers.case_host import case_host_of
from a2a_interop._peers.pair import Call, Pair, Traffic, converse, text_message
from a2a_interop._reference.cases import all_cases
from a2a_interop._reference.cases.app import CaseApp, Visit
from a2a_interop._reference.cases.breakage import (
    error_in_the_body,
    error_in_the_first_frame,
    slow_answer,
)
from a2a_interop._reference.cases.case import ClientCase, Glimpse, Mode
from a2a_interop._results import REFERENCE, with_variant
from a2a_interop._stacks.manifest import Feature
from a2a_interop._waiting import now
from a2a_interop._wire.protocol import CURRENT
from a2a_interop._wire.reply import Carrier

# A stall has to be waited out. The short wait nearly always tells; on a busy machine it can run
# out before the stall begins, and then a longer one decides.
_WAITS = (1, 4, 16, 64)
_AMPLE_SECONDS = 6
"""For a client to hand over a chunk that it has been sent."""
_GRACE_SECONDS = 30
_SHORTEST_DEFAULT_TIMEOUT = 5


@dataclass(frozen=True)
class Played(Traffic):
    case: ClientCase
    mode: Mode
    visits: list[Visit]
    turns: list[Received]

    @property
    def calls(self) -> list[Visit]:
        return [each for each in self.visits if each.sent and each.sent.operation.sends_message]

    @property
    def shown_so_far(self) -> str:
        received = self.turns[-1]
        chunks = "".join(chunk.text for chunk in received.chunks)
        return chunks or received.reply.text_in(Carrier.ARTIFACT)


async def _play_once(pair: Pair, case: ClientCase, mode: Mode, **settings: object) -> Played:
    visits: list[Visit] = []
    host, version = await case_host_of(pair), pair.server.variant.protocols[0]
    build = partial(CaseApp, case, version, host.other_port, visits.append)
    async with host.playing(build) as (url, exchanges):
        turns = await converse(
            pair.driver,
            pair.client,
            f"{url}/",
            [text_message(prompt) for prompt in case.prompts],
            card_url=url + case.card_path,
            streaming=mode == "streaming",
            binding=case.binding,
            headers=dict(case.headers),
            **settings,
        )
    return Played(exchanges, case, mode, visits, turns)


async def _glimpse(pair: Pair, case: ClientCase, mode: Mode) -> Played:
    """The driver abandons the call, so a client that gathers chunks never hands them over."""
    for wait in _WAITS:
        played = await _play_once(pair, case, mode, deadline=wait, timeout=wait + _GRACE_SECONDS)
        is_blocking = any(not sent.operation.streams for sent in played.sends)
        had_time = any(now() - call.arrived > _AMPLE_SECONDS for call in played.calls)
        if played.shown_so_far or is_blocking or had_time:
            break
    return played


async def _outwait(pair: Pair, case: ClientCase, mode: Mode) -> Played:
    for wait in _WAITS:
        played = await _play_once(pair, case, mode, timeout=wait, deadline=wait + _GRACE_SECONDS)
        if played.calls:
            break
    return played


def _is_the_clients_cell(cell: Cell, only_current: bool = False) -> bool:
    """A client is tried once: in the reference's column, or in its 0.3 one if it needs that."""
    if CURRENT in cell.client.protocols:
        return cell.server.name == REFERENCE
    return cell.server.name == with_variant(REFERENCE, "legacy-card") and not only_current


@cache
def _scenario_of(case: ClientCase, mode: Mode) -> Scenario[Played]:
    stalling = _glimpse if isinstance(case.expects, Glimpse) else _outwait
    play = partial(stalling if case.stalls else _play_once, case=case, mode=mode)
    if case is slow_answer:
        play = partial(play, default_timeout=True)
    features = cast(tuple[Feature, ...], (*case.needs, *["streaming"] * (mode == "streaming")))
    when = partial(_is_the_clients_cell, only_current=case.only_current)
    return Scenario(play, REAL_CLIENT, f"{case.id}:{mode}", features, when)


def scenarios_of(case: ClientCase) -> list[Scenario[Played]]:
    return [_scenario_of(case, mode) for mode in case.modes]


def cases_of_check(check_id: str) -> list[Scenario[Played]]:
    """Each case names its check, for `serve` to show."""
    cases = (case for case in all_cases().values() if case.check == check_id)
    return [each for case in cases for each in scenarios_of(case)]


@scenario(REAL_CLIENT, features=("streaming",), when=_is_the_clients_cell)
async def one_error_twice(pair: Pair) -> tuple[Played, Played]:
    in_body = await _scenario_of(error_in_the_body, "blocking")(pair)
    return in_body, await _scenario_of(error_in_the_first_frame, "streaming")(pair)


@scenario(ANY_PAIR, case="blocking", when=lambda cell: not cell.server.stack.manifest.scripted)
async def slow_agent(pair: Pair) -> Call:
    """Our other calls to a user's agent wait for --timeout, which their first program does not."""
    control = await pair.control()
    arrivals = ([0, *(chunk.seconds for chunk in each.chunks)] for each in control.exchanges)
    silences = (later - sooner for times in arrivals for sooner, later in pairwise(times))
    if not control.is_answered or max(silences, default=0) <= _SHORTEST_DEFAULT_TIMEOUT:
        raise NotApplicable
    return await pair.call(default_timeout=True)
