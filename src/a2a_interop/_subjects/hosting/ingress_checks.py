"""Who a hosting platform lets in, and which of its settings explains that."""

from collections.abc import Iterator

from a2a_interop._core import MUST, Blocked, Finding, Note, Unsupported, check
from a2a_interop._peers.agent_stack import platform_of
from a2a_interop._peers.discovery import GIVE_A_CREDENTIAL
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.hosting.ingress_scenarios import IngressAccess, ingress_access
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.refusals import is_denied, is_login


def got_in(outcome: Outcome) -> bool:
    """Raises `Blocked` for a response that is neither a refusal nor an answer from behind it."""
    if is_denied(outcome):
        return False
    if outcome.succeeded or (outcome.error and outcome.error.code is not None):
        return True
    raise Blocked(f"the platform neither refused nor served a request: {outcome.describe()}")


def require_credential(seen: IngressAccess) -> None:
    if not seen.has_credential:
        raise Blocked(f"this needs a credential; {GIVE_A_CREDENTIAL}")


def denial(message: str, *outcomes: Outcome, side: Side | None = None) -> Finding:
    exchanges = [outcome.exchange for outcome in outcomes]
    return Finding(message, exchanges, FailureKind.AUTHENTICATION, side)


def _how_strangers_are_refused(seen: IngressAccess) -> str:
    words = f"an anonymous call gets HTTP {seen.anonymous.exchange.status}"
    if is_login(seen.browser):
        return f"{words}, and a browser is sent to a login page"
    return (
        f"{words}, and the card is {'public' if seen.anonymous_card.status == 200 else 'private'}"
    )


@check(
    "platform/ingress-enforced",
    on=ingress_access,
    when=lambda cell: platform_of(cell).verifies_tokens,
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
    if not got_in(seen.anonymous):
        yield Note(_how_strangers_are_refused(seen))
    elif not (seen.has_credential or seen.expect_secured):
        raise Unsupported("the service is open to anyone; pass --expect-secured if it must not be")
    elif seen.anonymous_card.status == 200:
        yield denial(
            "expected an anonymous call to be refused, and both it and the card are served: "
            "authentication is not switched on, or allows anonymous callers",
            seen.anonymous,
        )
    else:
        yield denial(
            "expected an anonymous call to be refused as the card is, and it is served: "
            "its path is excluded from authentication",
            seen.anonymous,
        )


def require_a_guard(seen: IngressAccess) -> None:
    if got_in(seen.anonymous):
        raise Blocked("even an anonymous call gets in", ingress_enforced.id)
    require_credential(seen)


@check(
    "platform/wrong-audience",
    on=ingress_access,
    when=lambda cell: platform_of(cell).verifies_tokens,
    level=MUST,
    spec="7.4",
    side=Side.GATEWAY,
    fix="Accept only tokens whose audience is this service.",
)
def wrong_audience(seen: IngressAccess) -> Iterator[Finding | Note]:
    """A control: a genuine token that was made out to another service is refused."""
    require_a_guard(seen)
    if not got_in(seen.own):
        raise Blocked("the caller's own token is refused too")
    if seen.other_audience is None:
        raise Blocked(
            "this needs a token for another audience; use the credential google_id_token, "
            "or give one in invalid_credentials"
        )
    if got_in(seen.other_audience):
        message = "expected a token for another audience to be refused, and it got in"
        yield denial(message, seen.other_audience)
    yield Note(f"a token for another audience gets HTTP {seen.other_audience.exchange.status}")
