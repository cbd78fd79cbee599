"""Plays the reference server's cases to a client, side by side."""

import time
from dataclasses import dataclass
from functools import cache, partial
from typing import cast

from a2a_interop._core.scenario import Scenario
from a2a_interop._drivers.messages import Received
from a2a_interop._peers.case_host import case_host_of
from a2a_interop._peers.pair import Pair, Traffic, converse, text_message
from a2a_interop._reference.cases.app import CaseApp, Visit
from a2a_interop._reference.cases.breakage import error_in_the_body, error_in_the_first_frame
from a2a_interop._reference.cases.case import ClientCase, Glimpse, Mode
from a2a_interop._stacks.manifest import Feature
from a2a_interop._wire.reply import Carrier

# A stall has to be waited out. The short wait nearly always tells; on a busy machine it can run
# out before the stall begins, and then a longer one decides.
_WAITS = (1, 4, 16, 64)
_AMPLE_SECONDS = 6
"""For a client to hand over a chunk that it has been sent."""
_GRACE_SECONDS = 30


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
    host, version = await case_host_of(pair), pair.site.variant.protocols[0]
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
        had_time = any(time.monotonic() - call.arrived > _AMPLE_SECONDS for call in played.calls)
        if played.shown_so_far or is_blocking or had_time:
            break
    return played


async def _outwait(pair: Pair, case: ClientCase, mode: Mode) -> Played:
    for wait in _WAITS:
        played = await _play_once(pair, case, mode, timeout=wait, deadline=wait + _GRACE_SECONDS)
        if played.calls:
            break
    return played


async def play(pair: Pair, case: ClientCase, mode: Mode) -> Played:
    """Once a cell, however many scenarios ask."""
    stalling = _glimpse if isinstance(case.expects, Glimpse) else _outwait
    how = stalling if case.stalls else _play_once
    key = pair.client, pair.site.variant, case, mode
    return await pair.once(key, lambda: how(pair, case, mode))


@cache
def scenario_of(case: ClientCase, mode: Mode) -> Scenario[Played]:
    needs = (*case.needs, *(["streaming"] if mode == "streaming" else []))
    return Scenario(
        lambda pair: play(pair, case, mode), f"{case.id}:{mode}", cast(tuple[Feature, ...], needs)
    )


async def _one_error_twice(pair: Pair) -> tuple[Played, Played]:
    return (
        await play(pair, error_in_the_body, "blocking"),
        await play(pair, error_in_the_first_frame, "streaming"),
    )


ONE_ERROR_TWICE = Scenario(_one_error_twice, needs=("streaming",))
