"""Whom a hosting platform lets in to a deployed agent, and whether the card leads there."""

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, Remarks, Unsupported, check
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.agent_stack import platform_of
from a2a_interop._peers.discovery import GIVE_A_CREDENTIAL
from a2a_interop._peers.platform import Platform
from a2a_interop._results import Side
from a2a_interop._subjects.calls.admission import is_unavailable
from a2a_interop._subjects.card.address_checks import Reach, reach_of
from a2a_interop._subjects.findings import wrongly_admitted
from a2a_interop._subjects.hosting import scenarios
from a2a_interop._subjects.hosting.scenarios import HostedCard, IngressAccess
from a2a_interop._text import quote
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Binding, ErrorCode
from a2a_interop._wire.refusals import is_denied, is_login


def got_in(outcome: Outcome) -> bool:
    """Raises `Blocked` for a response that is neither a refusal nor an answer from behind it."""
    if is_denied(outcome):
        return False
    code = outcome.error.code if outcome.error else None
    has_failed = (outcome.exchange.status or 0) >= 500 and code != ErrorCode.TASK_NOT_FOUND
    if outcome.succeeded or (code is not None and not (has_failed or is_unavailable(outcome))):
        return True
    raise Blocked(f"the platform neither refused nor served a request: {outcome.describe()}")


def require_credential(seen: IngressAccess) -> None:
    if not seen.has_credential:
        raise Blocked(f"this needs a credential; {GIVE_A_CREDENTIAL}")


def _how_strangers_are_refused(seen: IngressAccess) -> str:
    words = f"an anonymous call gets HTTP {seen.anonymous.exchange.status}"
    if is_login(seen.browser):
        return f"{words}, and a browser is sent to a login page"
    return (
        f"{words}, and the card is {'public' if seen.anonymous_card.status == 200 else 'private'}"
    )


@check(
    "platform/ingress-enforced",
    on=scenarios.ingress_access,
    when=lambda cell: platform_of(cell).verifies_tokens,
    level=MUST,
    spec="7.4",
    side=Side.GATEWAY,
)
def ingress_enforced(seen: IngressAccess) -> Remarks:
    """A service that is meant to need a credential refuses an anonymous call.

    What else a stranger can reach tells an excluded path from authentication that is not on.

    Fix: Container Apps: enable authentication with Return401, and keep the call's path out of
    excludedPaths. Cloud Run: take allUsers out of roles/run.invoker.
    """
    if not got_in(seen.anonymous):
        refusal = _how_strangers_are_refused(seen)
        if not seen.has_credential:
            raise Blocked(
                f"{refusal}; that counts only beside a call that gets in; {GIVE_A_CREDENTIAL}"
            )
        if not got_in(seen.own):
            raise Blocked(f"{refusal}; the caller's own token is refused too")
        yield Note(refusal)
    elif not (seen.has_credential or seen.expect_secured):
        raise Unsupported("the service is open to anyone; pass --expect-secured if it must not be")
    elif seen.anonymous_card.status == 200:
        yield wrongly_admitted(
            "expected an anonymous call to be refused, and both it and the card are served: "
            "authentication is not switched on, or allows anonymous callers",
            seen.anonymous.exchange,
        )
    else:
        yield wrongly_admitted(
            "expected an anonymous call to be refused as the card is, and it is served: "
            "its path is excluded from authentication",
            seen.anonymous.exchange,
        )


def require_a_guard(seen: IngressAccess) -> None:
    if got_in(seen.anonymous):
        raise Blocked("even an anonymous call gets in", ingress_enforced.id)
    require_credential(seen)


@check(
    "platform/wrong-audience",
    on=scenarios.ingress_access,
    when=lambda cell: platform_of(cell).verifies_tokens,
    level=MUST,
    spec="7.4",
    side=Side.GATEWAY,
)
def wrong_audience(seen: IngressAccess) -> Remarks:
    """A control: a genuine token that was made out to another service is refused.

    Fix: Accept only tokens whose audience is this service.
    """
    require_a_guard(seen)
    if not got_in(seen.own):
        raise Blocked("the caller's own token is refused too")
    if seen.other_audience is None:
        raise Blocked(
            "this needs a token for another audience; use the credential google_id_token "
            "as a service account, or give one in invalid_credentials"
        )
    if got_in(seen.other_audience):
        message = "expected a token for another audience to be refused, and it got in"
        yield wrongly_admitted(message, seen.other_audience.exchange)
    yield Note(f"a token for another audience gets HTTP {seen.other_audience.exchange.status}")


def _leads_to_the_platform(url: str, card_url: str, platform: Platform) -> bool:
    origin = Origin.of(url)
    if origin == Origin.of(card_url):
        return platform.service_in(url) == platform.service_in(card_url)
    # A custom domain, or a gateway, may stand before the platform.
    return origin is not None and origin.scheme == "https" and reach_of(origin.host) is Reach.PUBLIC


@check("platform/card-url", on=scenarios.hosted_card, level=INTEROP, spec="8.3.2")
def card_url(hosted: HostedCard) -> Remarks:
    """The card names the platform's https address, and not the container's own.

    The platform ends TLS, and AgentCore removes a path too, so the container cannot work it out.

    Fix: Tell the server the URL that callers dial. bedrock-agentcore reads AGENTCORE_RUNTIME_URL.
    """
    seen = hosted.served
    served_at = seen.exchange.url
    urls = [each.url for each in interfaces_of(seen.card) if each.binding != Binding.GRPC]
    if not served_at.startswith("https://"):
        raise Blocked("the platform serves https, and this address is plain http")
    if not urls:
        raise Blocked("the card declares no HTTP interface")
    for url in urls:
        if not _leads_to_the_platform(url, served_at, hosted.platform):
            base = served_at.partition("/.well-known/")[0]
            yield Finding(f"expected {base} in the card, got {quote(url)}", [seen.exchange])
    yield Note(f"the card names {quote(urls[0])}")
