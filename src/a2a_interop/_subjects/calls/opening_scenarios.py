"""The first two requests on an interface, which show whether it is worth sending more."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial

from a2a_interop._core import (
    ADDRESS,
    ANY_AGENT,
    EACH_INTERFACE,
    Blocked,
    Disturbed,
    Observation,
    Order,
    scenario,
)
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.budget import Deadline
from a2a_interop._peers.discovery import GIVE_A_CREDENTIAL, named_interfaces
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import CannotConnect
from a2a_interop._subjects.calls.admission import is_kept_out
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.other_versions import NOT_SPOKEN, is_spoken, loses_the_version
from a2a_interop._subjects.calls.readability import why_unreadable
from a2a_interop._subjects.card.discovery_checks import GIVE_A_CERTIFICATE
from a2a_interop._subjects.card.security import Security
from a2a_interop._subjects.findings import has_code
from a2a_interop._text import shorten
from a2a_interop._wire.disturbances import disturbance_in, is_outage
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.outcome import Outcome, decode
from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, Dialect, ErrorCode, Operation
from a2a_interop._wire.refusals import is_denied, is_error, is_login

SERVES, HEADER_ARRIVES = "card/interface-serves", "version/header-arrives"
_HTTP_DIALECTS = [
    Dialect(binding, version)
    for binding in (Binding.JSONRPC, Binding.REST)
    for version in (CURRENT, LEGACY)
]
_OUTAGES = (408, 429, 502, 503, 504)


@dataclass
class Opening:
    unknown_task: Outcome
    first: Outcome | None
    has_credential: bool
    tenant: str
    takes_text: bool
    needs_credential: bool = False
    """The card requires one, or the user expects the agent to."""
    needs_certificate: bool = False
    """The card names mutual TLS."""
    speaks_instead: list[Dialect] = field(default_factory=list)
    works_without_tenant: bool = False
    loses_the_version: bool = False
    """A2A-Version is likely to be dropped on the way, if only from GetTask."""
    disturbed: Disturbed | None = None
    """Why there is no first reply, unless it is the cap."""

    @property
    def decisive(self) -> Outcome:
        return self.first or self.unknown_task

    @property
    def is_denied(self) -> bool:
        """The specification gives a denial no one form, so what the card requires counts too."""
        outcome = self.decisive
        if is_denied(outcome):
            return True
        if outcome.fault and outcome.fault.may_want_certificate:
            return self.needs_certificate and self.unknown_task.exchange.status is None
        if self.needs_credential and not self.has_credential:
            return is_kept_out(outcome) if outcome.succeeded else self._may_be_a_denial()
        # A model's complaint about the agent's own key does not come to GetTask.
        return not outcome.succeeded and is_kept_out(outcome) and is_kept_out(self.unknown_task)

    def _may_be_a_denial(self) -> bool:
        error = self.decisive.error
        if error is None:
            return self.decisive.exchange.media_type == "text/html"
        return error.code not in NOT_SPOKEN and error.http_status not in _OUTAGES

    @property
    def is_unserved(self) -> bool:
        """The requests did not reach an agent that speaks this dialect."""
        if self.decisive.succeeded or self.is_denied:
            return False
        if self.first is None:
            return _is_wrong_address(self.unknown_task) and not is_error(
                self.unknown_task, ErrorCode.TASK_NOT_FOUND
            )
        if _is_wrong_address(self.first) and not self.first.fault:
            return True
        return _failure(self.first) == _failure(self.unknown_task)


def _failure(outcome: Outcome) -> object:
    if outcome.error:
        return outcome.error.code, outcome.error.http_status
    return outcome.fault and outcome.fault.kind


def _is_wrong_address(outcome: Outcome) -> bool:
    error = outcome.error
    if error is None:
        return outcome.fault is not None
    if outcome.dialect.binding is Binding.REST and "jsonrpc" in as_object(
        next(iter(outcome.documents), None)
    ):
        return True
    if error.code is not None:
        return error.code in NOT_SPOKEN
    status = error.http_status or 0
    return status in (404, 405, 501) or 300 <= status < 400


def _takes_text(card: Json) -> bool:
    modes = card.get("defaultInputModes")
    if not isinstance(modes, list) or not modes:
        return True
    return any(str(mode).lower().startswith(("text", "*")) for mode in modes)


async def _first_try(endpoint: Endpoint, operation: Operation, params: Json) -> Outcome:
    """An interface that has never been up has failed. One that is only busy or slow has not."""
    try:
        return await endpoint.persist(operation, params, endpoint.client)
    except Disturbed as disturbed:
        if is_outage(disturbed.exchange) and disturbed.has_lasted:
            return decode(operation, endpoint.dialect, disturbed.exchange)
        raise


async def _open(endpoint: Endpoint) -> Opening:
    card, access = endpoint.agent.card, endpoint.agent.access
    asking = asyncio.create_task(_first_try(endpoint, Operation.GET_TASK, {"id": unknown_id()}))
    try:
        try:
            send = partial(_first_try, endpoint, Operation.SEND, endpoint.message())
            endpoint.first = await endpoint.past_questions(send)
        except (Blocked, Disturbed) as cause:
            endpoint.no_conversation = cause
        endpoint.unknown_task = await asking
    finally:
        asking.cancel()
    seen = Opening(
        endpoint.unknown_task,
        endpoint.first,
        access.has_credential,
        endpoint.interface.tenant,
        _takes_text(card),
    )
    if isinstance(endpoint.no_conversation, Disturbed):
        seen.disturbed = endpoint.no_conversation
    security = Security.of(card)
    seen.needs_credential = security.is_required or endpoint.agent.target.expect_secured
    seen.needs_certificate = any(scheme.is_certificate for scheme in security.schemes)
    if (
        seen.is_unserved
        and endpoint.unknown_task.exchange.status is not None
        and not (endpoint.unknown_task.fault or disturbance_in(endpoint.unknown_task.exchange))
    ):
        await _diagnose(endpoint, seen)
    if endpoint.is_current and not seen.works_without_tenant:
        refused, spoken = seen.unknown_task, seen.speaks_instead
        seen.loses_the_version = await loses_the_version(endpoint, refused, spoken)
    return seen


async def _diagnose(endpoint: Endpoint, seen: Opening) -> None:
    """Find out, with requests that cost nothing, what the address does speak."""
    if seen.first and has_code(seen.first, ErrorCode.TASK_NOT_FOUND):
        return  # It says so to anything.
    seen.works_without_tenant = bool(seen.tenant) and await is_spoken(endpoint, endpoint.dialect)
    if endpoint.dialect in _HTTP_DIALECTS:
        others = [dialect for dialect in _HTTP_DIALECTS if dialect != endpoint.dialect]
        seen.speaks_instead = [each for each in others if await is_spoken(endpoint, each)]


def obstacle(seen: Opening) -> Blocked | None:
    """Why nothing more can be learned on this interface."""
    if seen.is_denied and not seen.has_credential:
        if seen.decisive.exchange.status is None:
            return Blocked(f"the agent needs a client certificate; {GIVE_A_CERTIFICATE}")
        got = describe_denial(seen)
        return Blocked(f"the agent needs a credential ({got}); {GIVE_A_CREDENTIAL}")
    if seen.is_denied:
        return Blocked("the credential was not accepted", "call/admitted")
    if seen.works_without_tenant:
        return Blocked("the interface refuses its own tenant", "card/tenant")
    if seen.is_unserved and seen.loses_the_version:
        return Blocked("A2A-Version does not seem to reach the agent", HEADER_ARRIVES)
    if seen.is_unserved:
        return Blocked("the interface does not serve what it declares", SERVES)
    return None


def describe_denial(seen: Opening) -> str:
    outcome = seen.decisive
    if is_login(outcome.exchange):
        return "a login page"
    if outcome.error is None and outcome.exchange.media_type == "text/html":
        return "an HTML page"
    if outcome.succeeded:
        return outcome.reply.state or "a refusal worded as a result"
    return shorten(outcome.describe(), 120)


@scenario(EACH_INTERFACE, order=Order.FIRST)
async def first_requests(endpoint: Endpoint) -> Opening:
    """Decides what the other scenarios may build on."""
    endpoint.closed = Blocked("the first requests could not be made", "call/responds")
    try:
        seen = await _open(endpoint)
        if seen.first and seen.first.reply.state and not obstacle(seen):
            await endpoint.tasks.look_for_replicas(seen.first.reply.task_id)
        endpoint.closed = obstacle(seen)
    except Disturbed as disturbed:
        endpoint.closed = disturbed
        raise
    finally:
        endpoint.ready.set()
    endpoint.outcomes.append(seen.unknown_task)
    if seen.first and seen.first.succeeded:
        endpoint.outcomes.append(seen.first)
        endpoint.no_conversation = why_unreadable(seen.first)
    elif seen.first:
        endpoint.no_conversation = Blocked("the first message got no reply", "call/responds")
    return seen


@scenario(ANY_AGENT)
async def unusable_interfaces(agent: Agent) -> AsyncIterator[Observation[Opening]]:
    for case, interface in named_interfaces(agent.card).items():
        try:
            agent.client_for(interface)
        except CannotConnect as reason:
            yield Observation(Blocked(str(reason)), case)


@scenario(ADDRESS, order=Order.ALONE)
async def time_allowed(agent: Agent) -> Deadline:
    """Its check reads it once the other scenarios have ended."""
    return agent.deadline
