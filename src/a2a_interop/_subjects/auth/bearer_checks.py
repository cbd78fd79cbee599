"""Credentials reach the card and the call, and strangers reach neither."""

from collections.abc import Callable

from a2a_interop._core import INTEROP, MUST, Blocked, Check, Finding, Note, Remarks, check
from a2a_interop._core.registry import Judge
from a2a_interop._peers.pair import Call
from a2a_interop._results import FailureKind, Side
from a2a_interop._stacks.manifest import Feature
from a2a_interop._subjects.auth.scenarios import ENFORCED, NOT_ENFORCED, GuardedCalls
from a2a_interop._subjects.diagnosis import call_failure_kind, unnamed_denial
from a2a_interop._subjects.findings import DENIALS, denial, wrongly_admitted
from a2a_interop._wire.disturbances import disturbance_in
from a2a_interop._wire.exchange import Exchange


def _requests(call: Call, place: str) -> list[Exchange]:
    return call.card_fetches if place == "card" else [sent.exchange for sent in call.sends]


def _credential_reaches(place: str, call: Call) -> Remarks:
    requests = _requests(call, place)
    if not requests:
        by = "auth/credential-on-card" if place == "call" else None
        raise Blocked(f"the client made no {place} request: {call.received.describe()}", by)
    if denied := [request for request in requests if request.status in DENIALS]:
        yield denial(
            f"expected the caller's credential on the {place} request, and it was refused "
            f"with HTTP {denied[0].status}",
            *denied,
        )
    yield Note(f"the credential was on the {place} request")


def _denied(place: str, who: str, stranger: Call, authorized: Call) -> Remarks:
    """A refusal counts only beside the same request succeeding with the credential."""
    controls, requests = _requests(authorized, place), _requests(stranger, place)
    if not controls or controls[0].status != 200:
        reason = f"the {place} request does not succeed with the credential either"
        raise Blocked(reason, by=f"auth/credential-on-{place}")
    if not requests:
        raise Blocked(f"the client made no {place} request: {stranger.received.describe()}")
    request = requests[0]
    if request.status not in DENIALS:
        is_served = 200 <= (request.status or 0) < 300
        if disturbance_in(request) and not is_served:
            raise Blocked(f"a {place} request {who} got {request.describe()}, which shows nothing")
        message = f"expected 401 or 403 for a {place} request {who}, got HTTP {request.status}"
        yield wrongly_admitted(message, request) if is_served else denial(message, request)
    yield Note(f"HTTP {request.status} {who}, and 200 with the right one")


@check(
    "auth/credential-on-card",
    on=ENFORCED,
    features=("discovery",),
    level=INTEROP,
    spec="7.3",
    side=Side.CLIENT,
)
def credential_on_card(seen: GuardedCalls) -> Remarks:
    """The client sends its credential when it fetches a protected card.

    Fix: Fetch the card with the same credentials as the call.
    """
    return _credential_reaches("card", seen.authorized)


@check("auth/credential-on-call", on=ENFORCED, level=MUST, spec="7.3", side=Side.CLIENT)
def credential_on_call(seen: GuardedCalls) -> Remarks:
    """The client sends its credential with the call.

    Fix: Send the credential with every request.
    """
    return _credential_reaches("call", seen.authorized)


def _refuses_strangers(
    check_id: str, *features: Feature
) -> Callable[[Judge[GuardedCalls]], Check[GuardedCalls]]:
    return check(
        check_id,
        on=ENFORCED,
        features=features,
        negative_control=True,
        level=MUST,
        spec="7.4",
        side=Side.GATEWAY,
    )


@_refuses_strangers("auth/anonymous-card", "discovery")
def anonymous_card(seen: GuardedCalls) -> Remarks:
    """A protected card is refused to a caller with no credential.

    Fix: Switch enforcement on at the ingress: creating a credential does not.
    """
    return _denied("card", "with no credential", seen.anonymous_at_card, seen.authorized)


@_refuses_strangers("auth/wrong-card", "discovery")
def wrong_card(seen: GuardedCalls) -> Remarks:
    """A protected card is refused to a caller with a wrong credential.

    Fix: Switch enforcement on at the ingress: creating a credential does not.
    """
    return _denied("card", "with a wrong credential", seen.wrong_at_card, seen.authorized)


@_refuses_strangers("auth/anonymous-call")
def anonymous_call(seen: GuardedCalls) -> Remarks:
    """A protected call is refused to a caller with no credential.

    Fix: Switch enforcement on at the ingress: creating a credential does not.
    """
    return _denied("call", "with no credential", seen.anonymous_at_call, seen.authorized)


@_refuses_strangers("auth/wrong-call")
def wrong_call(seen: GuardedCalls) -> Remarks:
    """A protected call is refused to a caller with a wrong credential.

    Fix: Switch enforcement on at the ingress: creating a credential does not.
    """
    return _denied("call", "with a wrong credential", seen.wrong_at_call, seen.authorized)


@check("auth/denial-reported", on=ENFORCED, level=INTEROP, spec="3.3.2", side=Side.CLIENT)
def denial_reported(seen: GuardedCalls) -> Remarks:
    """A refusal reaches the caller as an error that says so, however the SDK wraps it.

    Fix: Keep the HTTP status in the error, or in its chain of causes.
    """
    denied = [
        call
        for call in (seen.anonymous_at_card, seen.anonymous_at_call)
        if call_failure_kind(call.received, call.exchanges) is FailureKind.AUTHENTICATION
    ]
    if not denied:
        raise Blocked("no request was refused", by="auth/anonymous-call")
    for call in denied:
        yield from unnamed_denial(call, 401)
    yield Note("the caller's error names the 401, and counts as an authentication failure")


@check(
    "auth/open-ingress-detected",
    on=NOT_ENFORCED,
    negative_control=True,
    level=INTEROP,
    spec="7.4",
    side=Side.GATEWAY,
)
def open_ingress_detected(seen: GuardedCalls) -> Remarks:
    """A control: behind an ingress that is configured and not enforced, the controls go red.

    Fix: Something else refuses strangers here, so the other controls prove nothing: find it.
    """
    controls = [anonymous_call, wrong_call]
    if seen.authorized.card_fetches:
        controls += [anonymous_card, wrong_card]
    for control in controls:
        if not any(isinstance(remark, Finding) for remark in control.judge(seen)):
            yield denial(f"expected {control.id} to fail behind an open ingress, and it passed")
    yield Note(
        f"{len(controls)} controls went red behind an open ingress, as they must",
        simulated="The gateway is given a credential and told not to enforce it.",
    )
