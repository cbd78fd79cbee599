"""Tries every operation of one interface as callers who should not be served."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from a2a_interop._core import Blocked, Disturbed
from a2a_interop._credentials import Access
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import ReferenceClient, connect
from a2a_interop._subjects.calls.admission import (
    Admission,
    StrangerCall,
    compared_admission,
    is_kept_out,
    plain_admission,
)
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._wire.disturbances import disturbance_in
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome, decode
from a2a_interop._wire.protocol import CURRENT, LEGACY, TERMINAL_STATES, Binding, Dialect, Operation

# A name under .invalid never resolves, so even an agent that keeps it can call nobody.
_WEBHOOK = "https://a2a-interop.invalid/never-called"
_NAME_NO_TASK = (Operation.SEND, Operation.STREAM, Operation.EXTENDED_CARD)
# A guard may verify only what it can parse as a bearer token, and let the rest by.
_NO_CREDENTIAL_AT_ALL = {"an empty bearer token": "Bearer", "an unknown scheme": "Unknown none"}
_OTHER_VERSION = {CURRENT: LEGACY, LEGACY: CURRENT}


@dataclass(frozen=True)
class PlannedCall:
    operation: Operation
    task_id: str = ""
    remark: str = ""

    @property
    def name(self) -> str:
        return f"{self.operation}{self.remark}"


def task_params(operation: Operation, task_id: str) -> Json:
    match operation:
        case Operation.GET_TASK | Operation.CANCEL | Operation.SUBSCRIBE:
            return {"id": task_id}
        case Operation.CREATE_PUSH:
            return {"taskId": task_id, "id": "a2a-interop-control", "url": _WEBHOOK}
        case Operation.GET_PUSH | Operation.DELETE_PUSH:
            return {"taskId": task_id, "id": "a2a-interop-control"}
        case Operation.LIST_PUSH:
            return {"taskId": task_id}
        case Operation.LIST_TASKS:
            return {"pageSize": 1}
        case _:
            return {}


def every_attempt(endpoint: Endpoint) -> list[PlannedCall]:
    """Each operation on a task that does not exist, and those that are harmless on one of ours."""
    nobodys = unknown_id()
    attempts = [PlannedCall(each, nobodys) for each in Operation if endpoint.client.offers(each)]
    if endpoint.first and (ours := endpoint.first.reply).task_id:
        harmless = [Operation.GET_TASK]
        if ours.state in TERMINAL_STATES:
            harmless += [Operation.SUBSCRIBE, Operation.CANCEL]
        attempts += [PlannedCall(each, ours.task_id, " of our task") for each in harmless]
    return attempts


@dataclass
class Stranger:
    """What one stranger met."""

    who: str
    calls: list[StrangerCall] = field(default_factory=list)
    untried: Blocked | Disturbed | None = None
    """Why an operation was left out."""

    def at(self, admission: Admission) -> list[StrangerCall]:
        return [call for call in self.calls if call.admission is admission]


def client_of(endpoint: Endpoint, caller: Access) -> ReferenceClient:
    usual = endpoint.client
    return connect(caller, endpoint.interface, usual.timeout).with_headers(usual.headers)


class StrangerClient:
    def __init__(self, endpoint: Endpoint, access: Access) -> None:
        self._endpoint, self._access = endpoint, access
        self._blanket_refusal: Outcome | None = None

    async def try_as(self, who: str, caller: Access, attempts: Iterable[PlannedCall]) -> Stranger:
        stranger, client = Stranger(who), client_of(self._endpoint, caller)
        outcomes: dict[PlannedCall, Outcome | None] = dict.fromkeys(attempts)

        async def send(attempt: PlannedCall) -> None:
            try:
                outcomes[attempt] = await self._call(attempt, caller, client)
            except Blocked as capped:
                stranger.untried = stranger.untried or capped
            except Disturbed as disturbed:
                stranger.untried = disturbed

        await asyncio.gather(*map(send, outcomes))
        answered = {attempt: outcome for attempt, outcome in outcomes.items() if outcome}
        naming_no_task = (each for each in answered.values() if each.operation in _NAME_NO_TASK)
        blanket_refusal = next(naming_no_task, self._blanket_refusal)
        self._blanket_refusal = self._blanket_refusal or blanket_refusal

        async def read(attempt: PlannedCall, outcome: Outcome) -> StrangerCall:
            admission = plain_admission(outcome) or compared_admission(
                outcome,
                await self._own_outcome(attempt),
                blanket_refusal,
                self._lacks_certificate(caller),
            )
            if admission is Admission.REFUSED and self._is_the_usual_reply(outcome):
                admission = Admission.ADMITTED
            return StrangerCall(attempt.name, outcome, admission)

        stranger.calls += await asyncio.gather(*(read(*pair) for pair in answered.items()))
        return stranger

    async def _call(self, attempt: PlannedCall, caller: Access, client: ReferenceClient) -> Outcome:
        endpoint, operation = self._endpoint, attempt.operation
        is_anonymous = not (caller.has_credential or self._access.has_credential)
        if operation is Operation.SEND and is_anonymous and endpoint.first:
            return endpoint.first
        params = (
            endpoint.message()
            if operation.sends_message
            else task_params(operation, attempt.task_id)
        )
        if self._lacks_certificate(caller):
            # A handshake that is refused looks like a lost connection, which is otherwise retried.
            outcome = await endpoint.attempt(operation, params, client)
            if outcome.exchange.status is None or not disturbance_in(outcome.exchange):
                return outcome
        return await endpoint.persist(operation, params, client)

    def _is_the_usual_reply(self, outcome: Outcome) -> bool:
        """A task that is rejected, or waits for authorization, for the user too is no denial."""
        own, state = self._endpoint.first, outcome.reply.state
        return bool(self._access.has_credential and own and state and own.reply.state == state)

    def _lacks_certificate(self, caller: Access) -> bool:
        return self._access.tls.certificate not in (None, caller.tls.certificate)

    async def _own_outcome(self, attempt: PlannedCall) -> Outcome | None:
        """The same request with the user's credential, made after the stranger's."""
        endpoint = self._endpoint
        if endpoint.closed or not self._access.has_credential:
            return None
        if attempt.operation.sends_message:
            return endpoint.first
        params = task_params(attempt.operation, attempt.task_id)
        return await endpoint.once(
            attempt, lambda: endpoint.persist(attempt.operation, params, endpoint.client)
        )

    async def first_open_to_user(self, attempts: Iterable[PlannedCall]) -> PlannedCall | None:
        """A request that is refused to everyone shows nothing about a credential."""
        for attempt in attempts:
            own = await self._own_outcome(attempt)
            if own and (own.succeeded or not is_kept_out(own)):
                return attempt
        return None

    async def other_spellings(self, declared: Iterable[Dialect]) -> list[StrangerCall]:
        """Other spellings of a request, which a list of guarded names can miss, if open."""
        endpoint, client = self._endpoint, client_of(self._endpoint, self._access.anonymous)
        params = {"id": unknown_id()}
        outcomes = {}
        other = replace(endpoint.dialect, version=_OTHER_VERSION[endpoint.dialect.version])
        if other not in declared:
            outcomes[f"GetTask in A2A {other.version}"] = await endpoint.persist(
                Operation.GET_TASK, params, replace(client, dialect=other)
            )
        if endpoint.dialect.binding is Binding.REST:
            request = client.request(Operation.SUBSCRIBE, params)
            verb = "GET" if request.method == "POST" else "POST"
            headers = {
                name: value for name, value in request.headers.items() if name != "content-length"
            }
            request = client.http.build_request(verb, request.url, headers=headers)
            exchange = await endpoint.agent.send(request, self._access.anonymous)
            outcomes[f"SubscribeToTask by {verb}"] = decode(
                Operation.SUBSCRIBE, endpoint.dialect, exchange
            )
        return self._open_among(outcomes)

    async def empty_credentials(self) -> list[StrangerCall]:
        """Authorization headers that hold no credential, if they get in."""
        client = client_of(self._endpoint, self._access.anonymous)
        outcomes = {}
        for remark, value in _NO_CREDENTIAL_AT_ALL.items():
            empty = client.with_headers({"Authorization": value})
            outcomes[f"GetTask with {remark}"] = await self._endpoint.persist(
                Operation.GET_TASK, {"id": unknown_id()}, empty
            )
        return self._open_among(outcomes)

    def _open_among(self, outcomes: dict[str, Outcome]) -> list[StrangerCall]:
        return [
            StrangerCall(name, outcome, Admission.ADMITTED)
            for name, outcome in outcomes.items()
            # Whatever answers 200 for a task that does not exist is no A2A route.
            if not plain_admission(outcome)
            and compared_admission(outcome, None, self._blanket_refusal, False)
            is Admission.ADMITTED
        ]
