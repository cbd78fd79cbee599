"""Who a hosting platform lets in, and which of its settings explains that."""

from collections.abc import Iterator, Mapping
from typing import Any

from a2a_interop._core.check import INTEROP, MUST, Blocked, Check, Finding, Note, Unsupported, check
from a2a_interop._credentials.origins import Origin
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.card.discovery_checks import GIVE_A_CREDENTIAL
from a2a_interop._subjects.hosting.ingress_scenarios import IngressAccess, audience_of, presented
from a2a_interop._text import quote
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.refusals import is_denied, is_login


def _got_in(outcome: Outcome) -> bool:
    """Raises `Blocked` for a response that is neither a refusal nor an answer from behind it."""
    if is_denied(outcome):
        return False
    if outcome.succeeded or (outcome.error and outcome.error.code is not None):
        return True
    raise Blocked(f"the platform neither refused nor served a request: {outcome.describe()}")


def _require_credential(seen: IngressAccess) -> None:
    if not seen.has_credential:
        raise Blocked(f"this needs a credential; {GIVE_A_CREDENTIAL}")


def _denial(message: str, *outcomes: Outcome, side: Side | None = None) -> Finding:
    exchanges = [outcome.exchange for outcome in outcomes]
    return Finding(message, exchanges, FailureKind.AUTHENTICATION, side)


@check(
    "platform/authorizer",
    level=INTEROP,
    spec="7.3",
    side=Side.GATEWAY,
    fix="Sign with SigV4 for a runtime that has no JWT authorizer, and else send a bearer token.",
)
def authorizer(seen: IngressAccess) -> Iterator[Finding | Note]:
    """An AgentCore runtime takes SigV4 or OAuth, never both, and the credential is of its kind.

    An anonymous caller gets 403 from the first, and 401 with a challenge from the second.
    """
    refusal = seen.anonymous.exchange
    has_challenge = "www-authenticate" in refusal.response_headers
    kind = {(403, False): "SigV4", (401, True): "OAuth"}.get((refusal.status or 0, has_challenge))
    if refusal.status is None:
        raise Blocked(f"an anonymous call got {seen.anonymous.describe()}")
    if kind is None:
        yield _denial(
            "expected 403, or 401 with a challenge, for an anonymous call to a runtime, "
            f"got {seen.anonymous.describe()}",
            seen.anonymous,
        )
        return
    scheme = presented(seen.own.exchange.request_headers).partition(" ")[0].lower()
    sent = {"aws4-hmac-sha256": "SigV4", "bearer": "OAuth"}.get(scheme, kind)
    words = f"the runtime takes {kind}, as its {refusal.status} to an anonymous call shows"
    if sent != kind and is_denied(seen.own):
        message = f"{words}, and the credential is for {sent}"
        yield _denial(message, seen.anonymous, seen.own, side=Side.CLIENT)
    yield Note(words)


@check(
    "platform/card-permission",
    level=INTEROP,
    spec="8.2",
    side=Side.GATEWAY,
    fix="Allow the caller bedrock-agentcore:GetAgentCard beside InvokeAgentRuntime.",
)
def card_permission(seen: IngressAccess) -> Iterator[Finding | Note]:
    """A caller who may invoke an AgentCore runtime may read its card, which is another right."""
    _require_credential(seen)
    if not _got_in(seen.own):
        raise Blocked(f"the credential is refused for calls too: {seen.own.describe()}")
    if seen.card.status in (401, 403):
        yield Finding(
            f"expected the card for a caller whose calls get in, got HTTP {seen.card.status}",
            [seen.card, seen.own.exchange],
            FailureKind.AUTHENTICATION,
        )
    elif seen.card.status != 200:
        raise Blocked("no card was found", "card/available")
    yield Note("the caller may both invoke the runtime and read its card")


def _how_strangers_are_refused(seen: IngressAccess) -> str:
    words = f"an anonymous call gets HTTP {seen.anonymous.exchange.status}"
    if is_login(seen.browser):
        return f"{words}, and a browser is sent to a login page"
    return (
        f"{words}, and the card is {'public' if seen.anonymous_card.status == 200 else 'private'}"
    )


@check(
    "platform/ingress-enforced",
    level=MUST,
    spec="7.4",
    side=Side.GATEWAY,
    fix="Container Apps: enable authentication with Return401, and keep the call's path out of "
    "excludedPaths. Cloud Run: take allUsers out of roles/run.invoker.",
)
def ingress_enforced(seen: IngressAccess) -> Iterator[Finding | Note]:
    """A service that is meant to need a credential refuses an anonymous call.

    What else a stranger can reach tells an excluded path from authentication that is not on.
    """
    if not _got_in(seen.anonymous):
        yield Note(_how_strangers_are_refused(seen))
    elif not (seen.has_credential or seen.expect_secured):
        raise Unsupported("the service is open to anyone; pass --expect-secured if it must not be")
    elif seen.anonymous_card.status == 200:
        yield _denial(
            "expected an anonymous call to be refused, and both it and the card are served: "
            "authentication is not switched on, or allows anonymous callers",
            seen.anonymous,
        )
    else:
        yield _denial(
            "expected an anonymous call to be refused as the card is, and it is served: "
            "its path is excluded from authentication",
            seen.anonymous,
        )


def _require_a_guard(seen: IngressAccess) -> None:
    if _got_in(seen.anonymous):
        raise Blocked("even an anonymous call gets in", ingress_enforced.id)
    _require_credential(seen)


@check(
    "platform/id-token",
    level=INTEROP,
    spec="7.3",
    side=Side.CLIENT,
    fix="Send an ID token whose audience is the service's URL, from an account that has "
    "roles/run.invoker.",
)
def id_token(seen: IngressAccess) -> Iterator[Finding | Note]:
    """Cloud Run accepts the caller's token. It takes an ID token, made out to the service."""
    _require_a_guard(seen)
    if _got_in(seen.own):
        yield Note("the service accepts the caller's token")
        return
    exchange = seen.own.exchange
    audience, service = audience_of(exchange.request_headers), Origin.of(exchange.url)
    if audience is None:
        why = "it is no ID token"
    elif Origin.of(str(audience)) != service:
        why = f"its audience is {quote(audience)}, and not {service}"
    else:
        why = "its audience is right, so it has expired or its account may not invoke the service"
    yield _denial(f"expected the token to be accepted, got HTTP {exchange.status}: {why}", seen.own)


@check(
    "platform/wrong-audience",
    level=MUST,
    spec="7.4",
    side=Side.GATEWAY,
    fix="Accept only tokens whose audience is this service.",
)
def wrong_audience(seen: IngressAccess) -> Iterator[Finding | Note]:
    """A control: a genuine token that was made out to another service is refused."""
    _require_a_guard(seen)
    if not _got_in(seen.own):
        raise Blocked("the caller's own token is refused too")
    if seen.other_audience is None:
        raise Blocked(
            "this needs a token for another audience; use the credential google_id_token, "
            "or give one in invalid_credentials"
        )
    if _got_in(seen.other_audience):
        message = "expected a token for another audience to be refused, and it got in"
        yield _denial(message, seen.other_audience)
    yield Note(f"a token for another audience gets HTTP {seen.other_audience.exchange.status}")


AT_THE_ENTRANCE: Mapping[str | None, tuple[Check[Any], ...]] = {
    "agentcore": (authorizer, card_permission),
    "cloud-run": (ingress_enforced, id_token, wrong_audience),
    "container-apps": (ingress_enforced, wrong_audience),
}
