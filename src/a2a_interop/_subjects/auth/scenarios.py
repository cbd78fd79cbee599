"""The negative controls: no credential, a wrong one and near misses, at the call and the card."""

import asyncio
import secrets
from dataclasses import dataclass, field, replace
from functools import partial

from a2a_interop._core import (
    CARD,
    EACH_INTERFACE,
    SCRIPTED_PAIR,
    Blocked,
    Disturbed,
    NotApplicable,
    Scenario,
    scenario,
)
from a2a_interop._credentials import Access
from a2a_interop._gateway.ingress import require_bearer
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import GIVE_A_CREDENTIAL, OLD_CARD_PATH
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._subjects.auth.strangers import (
    PlannedCall,
    Stranger,
    StrangerClient,
    every_attempt,
)
from a2a_interop._subjects.calls.admission import Admission, StrangerCall
from a2a_interop._subjects.card.security import Security
from a2a_interop._subjects.findings import DENIALS
from a2a_interop._wire.card import declares
from a2a_interop._wire.disturbances import is_outage
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CARD_PATH, Operation

NEEDS_A_CREDENTIAL = f"a refusal counts only beside a call that succeeds; {GIVE_A_CREDENTIAL}"


@dataclass
class Controls:
    security: Security
    has_extended_card: bool
    unproven: Blocked | Disturbed | None
    """Why no request is known to succeed, without which a refusal shows nothing."""
    reason: str = ""
    """Why strangers must be refused. Empty if they need not be."""
    anonymous: Stranger = field(default_factory=lambda: Stranger("no credential"))
    wrong: Stranger = field(default_factory=lambda: Stranger("a made-up credential"))
    near_misses: list[Stranger] = field(default_factory=list)
    user_gets_extended_card: bool = False
    """Or at least gets past the guard."""

    @property
    def strangers(self) -> list[Stranger]:
        return [self.anonymous, self.wrong, *self.near_misses]


async def _run_controls(endpoint: Endpoint) -> Controls:
    agent = endpoint.agent
    access, security = agent.access, Security.of(agent.card)
    seen = Controls(
        security, declares(agent.card, "extendedAgentCard"), _unproven(access, endpoint)
    )
    seen.reason = _declared_reason(agent, security)
    attempts = every_attempt(endpoint)
    may_be_guarded = access.has_credential or _has_a_denials_status(
        endpoint.first or endpoint.unknown_task
    )
    if not seen.reason and (security.is_optional or not may_be_guarded):
        attempts = _extended_card_only(seen, attempts)
    try:
        if attempts:
            await _try_strangers(endpoint, seen, attempts)
    except Disturbed as disturbed:
        let_in = any(each.at(Admission.ADMITTED) for each in (seen.wrong, *seen.near_misses))
        if not (let_in or open_to_anonymous(seen)):
            raise
        # A stranger who got in is reported, whatever became of the other requests.
        seen.unproven = disturbed
    return seen


def _require_undisturbed(stranger: Stranger) -> None:
    if isinstance(stranger.untried, Disturbed):
        raise stranger.untried


async def _try_strangers(endpoint: Endpoint, seen: Controls, attempts: list[PlannedCall]) -> None:
    agent, security = endpoint.agent, seen.security
    access = agent.access
    client = StrangerClient(endpoint, access)
    seen.anonymous = await client.try_as(seen.anonymous.who, access.anonymous, attempts)
    _require_undisturbed(seen.anonymous)
    kept_out = {call.name: call.outcome for call in seen.anonymous.at(Admission.REFUSED)}
    if not seen.reason and _has_a_denials_status(kept_out.get(Operation.SEND)):
        seen.reason = "its SendMessage is"
    if not seen.reason:
        attempts = _extended_card_only(seen, attempts)
    elif Operation.GET_TASK in kept_out:
        seen.anonymous.calls += await client.other_spellings(
            [each.dialect for each in agent.endpoints]
        )

    # Where no credential is needed, a wrong one shows nothing new.
    opened = {call.name for call in seen.anonymous.at(Admission.ADMITTED)}
    guarded = [attempt for attempt in attempts if attempt.name not in opened]
    if kept_out or seen.anonymous.at(Admission.CRASHED) or not opened:
        seen.wrong = await client.try_as(seen.wrong.who, security.impostor(access), guarded)
        _require_undisturbed(seen.wrong)
    refused = {call.name for call in seen.wrong.at(Admission.REFUSED)}
    if seen.reason and Operation.GET_TASK in refused:
        seen.anonymous.calls += await client.empty_credentials()
    if seen.unproven:
        return
    own_card = await client.first_open_to_user(_extended_card_only(seen, attempts))
    seen.user_gets_extended_card = own_card is not None
    telling = [each for each in guarded if each.name in refused]
    if free := await client.first_open_to_user(sorted(telling, key=_preference)):
        near_misses = await _near_misses(access, security)
        seen.near_misses = await asyncio.gather(
            *(_try_once(client, *each, free, telling[0]) for each in near_misses.items())
        )
        for stranger in seen.near_misses:
            _require_undisturbed(stranger)


def _preference(call: PlannedCall) -> tuple[bool, bool, bool]:
    """Reading our task is the best evidence. Other calls on it may meet a replica that lacks it."""
    reads_our_task = bool(call.remark) and call.operation is Operation.GET_TASK
    return call.operation.sends_message, not reads_our_task, bool(call.remark)


async def _try_once(
    client: StrangerClient, who: str, caller: Access, free: PlannedCall, other: PlannedCall
) -> Stranger:
    """By an operation that costs nothing, or by a message if the agent serves nobody that one."""
    stranger = await client.try_as(who, caller, [free])
    if stranger.at(Admission.NOT_SERVED) and other.operation.sends_message:
        return await client.try_as(who, caller, [other])
    return stranger


def _has_a_denials_status(outcome: Outcome | None) -> bool:
    """Only a status counts here: an open agent's own errors can speak of keys and permissions."""
    return outcome is not None and outcome.exchange.status in DENIALS


def _is_unanswered(exchange: Exchange) -> bool:
    return exchange.status is None or is_outage(exchange)


def _extended_card_only(seen: Controls, attempts: list[PlannedCall]) -> list[PlannedCall]:
    wanted = Operation.EXTENDED_CARD if seen.has_extended_card else None
    return [attempt for attempt in attempts if attempt.operation is wanted]


def _unproven(access: Access, endpoint: Endpoint) -> Blocked | Disturbed | None:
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
    if closed and (unknown_task is None or _is_unanswered(unknown_task.exchange)):
        raise closed
    # As a job of its own, so that under a cap the earlier scenarios send before it.
    seen = await endpoint.once(_run_controls, partial(_run_controls, endpoint))
    if closed and not seen.reason:
        raise closed
    return seen


def open_to_anonymous(seen: Controls) -> list[StrangerCall]:
    """Leaves the extended card to its own check, unless other operations are open too."""
    calls = seen.anonymous.at(Admission.ADMITTED) if seen.reason else []
    others = [call for call in calls if call.outcome.operation is not Operation.EXTENDED_CARD]
    return calls if others or not seen.has_extended_card else []


@dataclass(frozen=True)
class CardControls:
    requests: list[tuple[str, Exchange]]
    """Each with whose it was."""
    has_credential: bool
    needs_certificate: bool


@scenario(CARD)
async def card_as_a_stranger(agent: Agent) -> CardControls:
    if not agent.target.expect_private_card:
        raise NotApplicable
    access, url = agent.access, agent.card_exchange.url

    async def ask(who: str, stranger: Access, address: str) -> tuple[str, Exchange]:
        return who, await agent.send(stranger.http.build_request("GET", address), stranger)

    strangers = {
        "no credential": access.anonymous,
        "a made-up credential": Security.of(agent.card).impostor(access),
    }
    addresses = dict.fromkeys((url, url.replace(CARD_PATH, OLD_CARD_PATH)))
    requests = [ask(*stranger, address) for stranger in strangers.items() for address in addresses]
    return CardControls(
        await asyncio.gather(*requests), access.has_credential, bool(access.tls.certificate)
    )


@dataclass(frozen=True)
class GuardedCalls:
    """A caller with the credential, and strangers at the card and at the call."""

    authorized: Call
    anonymous_at_card: Call
    wrong_at_card: Call
    anonymous_at_call: Call
    wrong_at_call: Call


async def _guarded_calls(pair: Pair, *, enforced: bool = True) -> GuardedCalls:
    token = secrets.token_urlsafe()

    async def call(presented: str | None, *, public_card: bool) -> Call:
        ingress = require_bearer(token, public_card=public_card, enforced=enforced)
        headers = {"Authorization": f"Bearer {presented}"} if presented else {}
        return await pair.call(ingress=[ingress], headers=headers)

    return GuardedCalls(
        authorized=await call(token, public_card=False),
        anonymous_at_card=await call(None, public_card=False),
        wrong_at_card=await call("not-the-token", public_card=False),
        # A client that is refused the card never calls, so the card is public for these two.
        anonymous_at_call=await call(None, public_card=True),
        wrong_at_call=await call("not-the-token", public_card=True),
    )


ENFORCED = Scenario(_guarded_calls, SCRIPTED_PAIR, features=("credentials",))
NOT_ENFORCED = replace(ENFORCED, play=partial(_guarded_calls, enforced=False))
