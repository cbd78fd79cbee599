"""Whether an agent, and a card that the user calls private, are closed to strangers."""

from dataclasses import replace

from a2a_interop._core import (
    INTEROP,
    MUST,
    SHOULD,
    Blocked,
    Finding,
    Note,
    Remarks,
    Unsupported,
    check,
)
from a2a_interop._subjects.auth import scenarios
from a2a_interop._subjects.auth.scenarios import CardControls, Controls
from a2a_interop._subjects.auth.strangers import Stranger
from a2a_interop._subjects.calls.admission import Admission, StrangerCall, withheld
from a2a_interop._subjects.findings import denial, wrongly_admitted
from a2a_interop._subjects.legacy_rules import in_0_3
from a2a_interop._text import plural
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.disturbances import disturbance_in
from a2a_interop._wire.lenient import object_in
from a2a_interop._wire.protocol import Binding, Operation

_EXCHANGES_SHOWN = 2
_GUARDED = scenarios.controls.where(lambda seen: seen.reason or seen.wrong.calls)


def _let_in(who: str, calls: list[StrangerCall], reason: str = "") -> Finding:
    calls = sorted(calls, key=lambda call: not call.outcome.results)
    served = [call.name for call in calls if call.outcome.succeeded or call.outcome.results]
    reached = [call for call in calls if call.name not in served]
    seen = [f"was served {', '.join(served)}"] if served else []
    if reached:
        names = ", ".join(call.name for call in reached)
        seen.append(f"got past the guard in {names} (got {reached[0].got})")
    return wrongly_admitted(
        f"expected a caller with {who} to be refused{reason and f', since {reason}'}, "
        f"but it {' and '.join(seen)}",
        *(call.exchange for call in calls[:_EXCHANGES_SHOWN]),
    )


def _require_refused(seen: Controls, stranger: Stranger) -> None:
    """No request was let in. That is a pass only if each refusal is a real one."""
    if seen.unproven:
        raise seen.unproven
    for call in stranger.at(Admission.CRASHED):
        problem = f"{call.name} with {stranger.who} got {call.got}, which is no refusal"
        raise Blocked(problem, clean_refusal.id)
    for call in stranger.at(Admission.UNKNOWN):
        raise Blocked(f"{call.name} with {stranger.who} got {call.got}, which shows nothing")
    if stranger.untried:
        raise stranger.untried
    if not stranger.at(Admission.REFUSED):
        raise Blocked(f"the requests with {stranger.who} failed just as the user's own did")


def _refusals(stranger: Stranger) -> Note:
    calls = stranger.at(Admission.REFUSED)
    count = plural(len({call.outcome.operation for call in calls}), "operation")
    return Note(f"{count} refused a caller with {stranger.who}; the first with {calls[0].got}")


def _require_an_earlier_guard(seen: Controls) -> None:
    if not seen.wrong.calls and scenarios.open_to_anonymous(seen):
        raise Blocked("no credential is needed at all", anonymous_refused.id)
    if not seen.wrong.calls and seen.anonymous.at(Admission.ADMITTED):
        raise Blocked("no credential is needed at all", extended_card.id)


@check("auth/anonymous-refused", on=scenarios.controls, level=MUST, spec="7.4")
def anonymous_refused(seen: Controls) -> Remarks:
    """A secured agent refuses every operation to a caller with no credential.

    An agent counts as secured if its card requires a credential, if you gave one, or with
    `--expect-secured`. "Task not found" is no refusal: the caller got as far as the task store.

    Fix: Enforce authentication in front of every route and method, and not in single handlers. On a
    hosting platform, making a credential and demanding it are often separate steps.
    """
    if not seen.reason:
        declared = (
            "requires none of its schemes" if seen.security.schemes else "declares no security"
        )
        raise Unsupported(
            f"the agent is open to anyone: its card {declared}; "
            "pass --expect-secured if it should not be"
        )
    if calls := scenarios.open_to_anonymous(seen):
        yield _let_in(seen.anonymous.who, calls, seen.reason)
    else:
        _require_refused(seen, seen.anonymous)
        yield _refusals(seen.anonymous)


@check("auth/wrong-credential-refused", on=_GUARDED, level=MUST, spec="3.3.2")
def wrong_credential_refused(seen: Controls) -> Remarks:
    """Every operation refuses a credential of the right kind that nobody issued.

    Fix: Verify the credential's value on every operation, and not just that there is one.
    """
    _require_an_earlier_guard(seen)
    if calls := seen.wrong.at(Admission.ADMITTED):
        yield _let_in(seen.wrong.who, calls)
    else:
        _require_refused(seen, seen.wrong)
        yield _refusals(seen.wrong)


@check("auth/near-miss-refused", on=_GUARDED, level=MUST, spec="3.3.2")
def near_miss_refused(seen: Controls) -> Remarks:
    """A near miss is refused: a credential forged, cut short, expired or for another audience.

    Each is made from your credential, where that can be done, or given in `invalid_credentials`.

    Fix: Compare a key in full. Verify a token's signature, algorithm, expiry and audience with a
    library, and demand every scheme that a requirement lists.
    """
    _require_an_earlier_guard(seen)
    if not seen.near_misses:
        if seen.wrong.at(Admission.ADMITTED):
            raise Blocked("even a made-up credential gets in", wrong_credential_refused.id)
        _require_refused(seen, seen.wrong)
        raise Blocked("no near miss can be made of this credential; give invalid_credentials")
    let_in = [stranger for stranger in seen.near_misses if stranger.at(Admission.ADMITTED)]
    for stranger in let_in:
        yield _let_in(stranger.who, stranger.at(Admission.ADMITTED))
    for stranger in () if let_in else seen.near_misses:
        _require_refused(seen, stranger)
    yield Note(f"refused {'; '.join(stranger.who for stranger in seen.near_misses)}")


@check("auth/clean-refusal", on=_GUARDED, level=MUST, spec="3.3.2")
def clean_refusal(seen: Controls) -> Remarks:
    """A missing or bad credential gets an authentication error, and not an internal one.

    0.3 only recommends this, so there it is a `should`.

    Fix: Catch the failure to authenticate, and answer 401, UNAUTHENTICATED or a JSON-RPC error that
    says so.
    """
    broken = [
        (stranger.who, call)
        for stranger in seen.strangers
        for call in stranger.at(Admission.CRASHED)[:1]
    ]
    for who, call in broken:
        message = f"expected an authentication error for {call.name} with {who}, got {call.got}"
        yield replace(denial(message, call.exchange), level=in_0_3(SHOULD, call.outcome))
    if not broken:
        _require_an_earlier_guard(seen)
        if seen.unproven or not any(stranger.at(Admission.REFUSED) for stranger in seen.strangers):
            _require_refused(seen, seen.anonymous)


def _challenged(seen: Controls) -> list[StrangerCall]:
    """The refusals that HTTP pairs with a challenge. It defines none for a key or a certificate."""
    schemes = seen.security.schemes
    if schemes and all(scheme.kind == "apikey" or scheme.is_certificate for scheme in schemes):
        return []
    return [
        call
        for call in seen.anonymous.at(Admission.REFUSED)
        if call.outcome.exchange.status == 401 and call.outcome.dialect.binding is not Binding.GRPC
    ]


@check("auth/challenge", on=scenarios.controls.where(_challenged), level=SHOULD, spec="7.4")
def challenge(seen: Controls) -> Remarks:
    """A 401 says in WWW-Authenticate which scheme the agent wants.

    It does not apply to a 403, a redirect, a JSON-RPC error, gRPC, or a card with only API keys.

    Fix: Send a WWW-Authenticate header with each 401, such as `WWW-Authenticate: Bearer`.
    """
    for call in _challenged(seen):
        if not call.exchange.response_headers.get("www-authenticate", "").strip():
            message = f"expected WWW-Authenticate on the 401 for {call.name}, got none"
            yield denial(message, call.exchange)
            return
    if seen.unproven:
        raise seen.unproven


@check(
    "auth/extended-card",
    on=scenarios.controls.where(lambda seen: seen.has_extended_card),
    level=MUST,
    spec="13.3",
)
def extended_card(seen: Controls) -> Remarks:
    """The extended card needs a credential, even on an agent that is otherwise open.

    0.3 demands this only if the card requires a credential. Otherwise a failure there is `interop`.

    Fix: Demand a credential for GetExtendedAgentCard, or stop declaring an extended card.
    """
    calls = [k for k in seen.anonymous.calls if k.outcome.operation is Operation.EXTENDED_CARD]
    stranger = Stranger(seen.anonymous.who, calls)
    if not stranger.at(Admission.ADMITTED):
        _require_refused(seen, stranger)
        if not seen.user_gets_extended_card:
            raise Blocked("the extended card is refused to your credential too")
    elif scenarios.open_to_anonymous(seen):
        raise Blocked("it is open, and so are other operations", anonymous_refused.id)
    else:
        level = None if seen.security.is_required else in_0_3(INTEROP, calls[0].outcome)
        yield replace(_let_in(stranger.who, calls, "the card is an extended one"), level=level)


@check("auth/private-card", on=scenarios.card_as_a_stranger, level=MUST, spec="7.4")
def private_card(seen: CardControls) -> Remarks:
    """With `--expect-private-card`, strangers cannot read the card. Otherwise it may be public.

    Fix: Put the card's path, and the older /.well-known/agent.json, behind authentication.
    """
    for who, exchange in seen.requests:
        document = object_in(exchange.body)
        if interfaces_of(document) or "skills" in document:
            got = f"a caller with {who} was served it at {exchange.url}"
            yield wrongly_admitted(
                f"expected the card to be private, but {got}", withheld(exchange)
            )
            return
    if not seen.has_credential:
        raise Blocked(scenarios.NEEDS_A_CREDENTIAL)
    for who, exchange in seen.requests:
        status, fault, got = exchange.status, exchange.fault, exchange.describe()
        is_cut_off = status is None and fault is not None and fault.kind == "transport"
        if is_cut_off and seen.needs_certificate:
            continue
        if fault or disturbance_in(exchange) or (status or 0) >= 500:
            raise Blocked(f"the card's request with {who} got {got}, which is no refusal")
