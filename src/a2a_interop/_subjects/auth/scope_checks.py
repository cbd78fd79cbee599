"""A caller whom the agent knows, and who may not use it."""

from collections.abc import Sequence
from dataclasses import replace

from a2a_interop._core import (
    MUST,
    OPEN_INTERFACE,
    SHOULD,
    Blocked,
    Cell,
    NotApplicable,
    Note,
    Remarks,
    check,
    scenario,
)
from a2a_interop._peers.agent_stack import target_of_server
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.auth.scenarios import controls, open_to_anonymous
from a2a_interop._subjects.auth.strangers import client_of
from a2a_interop._subjects.calls.admission import Admission, StrangerCall, admission_of
from a2a_interop._subjects.findings import denial, unless_unproven, wrongly_admitted
from a2a_interop._wire.lenient import Json, as_object, as_objects
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation
from a2a_interop._wire.refusals import is_crash


def _names_scopes(card: Json) -> bool:
    current = (
        as_object(each.get("schemes")) for each in as_objects(card.get("securityRequirements"))
    )
    scopes = [as_object(value).get("list") for each in current for value in each.values()]
    return any([*scopes, *(v for each in as_objects(card.get("security")) for v in each.values())])


def _is_wanted(cell: Cell) -> bool:
    target = target_of_server(cell.server.stack)
    return bool(target.underscoped_credential or target.credential)


@scenario(OPEN_INTERFACE, when=_is_wanted)
async def underscoped(endpoint: Endpoint) -> Sequence[Outcome]:
    if not (caller := endpoint.agent.access.underscoped):
        if not _names_scopes(endpoint.agent.card):
            raise NotApplicable
        raise Blocked("set underscoped_credential in a2a-interop.toml, to a token that lacks them")
    await endpoint.conversation()
    if open_to_anonymous(await controls(endpoint)):
        raise Blocked("even an anonymous caller gets in", "auth/anonymous-refused")
    operations = [Operation.SEND, *[Operation.STREAM] * endpoint.declares("streaming")]
    client = client_of(endpoint, caller)
    return [await endpoint.call(each, endpoint.message(), through=client) for each in operations]


@check(
    "auth/scope-enforced",
    on=underscoped,
    level=MUST,
    spec="3.3.2",
    covers=lambda card: "Requires scopes: their enforcement" * _names_scopes(card),
)
def scope_enforced(outcomes: Sequence[Outcome]) -> Remarks:
    """A valid credential that lacks the scope to send a message gets an authorization error.

    A 401 makes a caller fetch the same token again, so 403 is a `should`.

    Fix: Test the token's scopes on every operation, streams included, and answer 403.
    """
    caller, findings, unproven = "the credential with too little scope", [], None
    for outcome in outcomes:
        call = StrangerCall(outcome.operation, outcome, admission_of(outcome))
        if is_crash(outcome):
            message = (
                f"expected an authorization error for {caller}, but {call.name} got {call.got}"
            )
            findings.append(denial(message, outcome.exchange))
        elif call.admission is Admission.ADMITTED:
            message = f"expected {caller} to be refused, but {call.name} got {call.got}"
            findings.append(wrongly_admitted(message, outcome.exchange))
        elif call.admission is not Admission.REFUSED:
            unproven = unproven or Blocked(f"{call.name} got {call.got}, which shows nothing")
        elif outcome.error and outcome.error.http_status == 401:
            message = f"expected 403 for {caller}, but {call.name} got 401"
            findings.append(replace(denial(message, outcome.exchange), level=SHOULD))
    note = Note(f"refused {' and '.join(each.operation for each in outcomes)}")
    return unless_unproven([*findings, note], unproven)
