"""The negative controls of one interface: no credential, a wrong one, and near misses."""

import asyncio
from dataclasses import dataclass, field

from a2a_interop._core import EACH_INTERFACE, Blocked, scenario
from a2a_interop._credentials import Access
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import GIVE_A_CREDENTIAL
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.auth.strangers import (
    PlannedCall,
    Stranger,
    StrangerClient,
    every_attempt,
)
from a2a_interop._subjects.calls.admission import DENIALS, Admission, StrangerCall
from a2a_interop._subjects.card.security import Security
from a2a_interop._wire.card import declares
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation

NEEDS_A_CREDENTIAL = f"a refusal counts only beside a call that succeeds; {GIVE_A_CREDENTIAL}"


@dataclass
class Controls:
    security: Security
    has_extended_card: bool
    unproven: Blocked | None
    """Why no request is known to succeed, without which a refusal shows nothing."""
    reason: str = ""
    """Why strangers must be refused. Empty if they need not be."""
    anonymous: Stranger = field(default_factory=lambda: Stranger("no credential"))
    wrong: Stranger = field(default_factory=lambda: Stranger("a made-up credential"))
    near_misses: list[Stranger] = field(default_factory=list)


async def _run_controls(endpoint: Endpoint) -> Controls:
    agent = endpoint.agent
    access, security = agent.access, Security.of(agent.card)
    seen = Controls(
        security, declares(agent.card, "extendedAgentCard"), _unproven(access, endpoint)
    )
    seen.reason = _declared_reason(agent, security)
    attempts = every_attempt(endpoint)
    may_be_guarded = access.has_credential or _is_turned_away(
        endpoint.first or endpoint.unknown_task
    )
    if not seen.reason and (security.is_optional or not may_be_guarded):
        attempts = _extended_card_only(seen, attempts)
    if not attempts:
        return seen
    client = StrangerClient(endpoint, access)
    seen.anonymous = await client.try_as(seen.anonymous.who, access.anonymous, attempts)
    shut = {call.name: call.outcome for call in seen.anonymous.at(Admission.REFUSED)}
    if not seen.reason and _is_turned_away(shut.get(Operation.SEND)):
        seen.reason = "its SendMessage is"
    if not seen.reason:
        attempts = _extended_card_only(seen, attempts)
    elif Operation.GET_TASK in shut:
        seen.anonymous.calls += await client.other_spellings(
            [each.dialect for each in agent.endpoints]
        )

    # Where no credential is needed, a wrong one shows nothing new.
    opened = {call.name for call in seen.anonymous.at(Admission.ADMITTED)}
    guarded = [attempt for attempt in attempts if attempt.name not in opened]
    if shut or seen.anonymous.at(Admission.CRASHED) or not opened:
        seen.wrong = await client.try_as(seen.wrong.who, security.impostor(access), guarded)
    refused = {call.name for call in seen.wrong.at(Admission.REFUSED)}
    if seen.reason and Operation.GET_TASK in refused:
        seen.anonymous.calls += await client.hollow_credentials()
    if not seen.unproven and (witnesses := [each for each in guarded if each.name in refused]):
        near_misses = await _near_misses(access, security)
        seen.near_misses = await asyncio.gather(
            *(_try_once(client, *each, witnesses) for each in near_misses.items())
        )
    return seen


async def _try_once(
    client: StrangerClient, who: str, caller: Access, among: list[PlannedCall]
) -> Stranger:
    """By an operation that costs nothing, or by a message if the agent serves nobody that one."""
    free = min(among, key=lambda each: (each.operation.sends_message, not each.remark))
    stranger = await client.try_as(who, caller, [free])
    if stranger.at(Admission.NOT_SERVED) and among[0].operation.sends_message:
        return await client.try_as(who, caller, among[:1])
    return stranger


def _is_turned_away(outcome: Outcome | None) -> bool:
    """Only a status counts here: an open agent's own errors can speak of keys and permissions."""
    return outcome is not None and outcome.exchange.status in DENIALS


def _extended_card_only(seen: Controls, attempts: list[PlannedCall]) -> list[PlannedCall]:
    wanted = Operation.EXTENDED_CARD if seen.has_extended_card else None
    return [attempt for attempt in attempts if attempt.operation is wanted]


def _unproven(access: Access, endpoint: Endpoint) -> Blocked | None:
    if not access.has_credential:
        return Blocked(NEEDS_A_CREDENTIAL)
    return endpoint.closed


def _declared_reason(agent: Agent, security: Security) -> str:
    if security.is_required:
        return "the card requires a credential"
    if agent.target.expect_secured:
        return "you expect the agent to be secured"
    if agent.target.credential and not (security.is_optional or security.guards_a_part):
        return "you gave a credential"
    return ""


async def _near_misses(access: Access, security: Security) -> dict[str, Access]:
    found = await access.spoiled()
    found |= {f'the invalid credential "{label}"': who for label, who in access.invalid.items()}
    partial = access.partial()
    # With more parts than the card asks for, the one left out may be one that it does not need.
    if security.is_required and min(security.alternatives) == len(partial) > 1:
        for number, who in enumerate(partial, 1):
            found[f"all but part {number} of the {len(partial)} that the card requires"] = who
    return found


@scenario(EACH_INTERFACE)
async def controls(endpoint: Endpoint) -> Controls:
    # An interface that is closed to us may be open to others, unless nothing answers there.
    await endpoint.ready.wait()
    closed, unknown_task = endpoint.closed, endpoint.unknown_task
    if closed and (unknown_task is None or unknown_task.exchange.status is None):
        raise closed
    seen = await _run_controls(endpoint)
    if closed and not seen.reason:
        raise closed
    return seen


def open_to_anonymous(seen: Controls) -> list[StrangerCall]:
    """Leaves the extended card to its own check, unless it is one open door among others."""
    calls = seen.anonymous.at(Admission.ADMITTED) if seen.reason else []
    others = [call for call in calls if call.outcome.operation is not Operation.EXTENDED_CARD]
    return calls if others or not seen.has_extended_card else []
