"""Whether an interface is there, lets us in and takes a message. All else depends on these."""

from collections.abc import Iterator

from a2a_interop._core.check import INTEROP, MUST, Blocked, Finding, Note, check
from a2a_interop._peers.discovery import redirect_of
from a2a_interop._peers.opening import Opening
from a2a_interop._results import FailureKind
from a2a_interop._subjects.card.discovery_checks import GIVE_A_CERTIFICATE, GIVE_A_CREDENTIAL
from a2a_interop._subjects.findings import unexpected
from a2a_interop._text import quote, shorten
from a2a_interop._wire.refusals import is_login


def obstacle(seen: Opening) -> Blocked | None:
    """Why nothing more can be learned on this interface."""
    if seen.is_denied and not seen.has_credential:
        if seen.decisive.exchange.status is None:
            return Blocked(f"the agent needs a client certificate; {GIVE_A_CERTIFICATE}")
        return Blocked(f"the agent needs a credential ({_denial(seen)}); {GIVE_A_CREDENTIAL}")
    if seen.is_denied:
        return Blocked("the credential was not accepted", admitted.id)
    if all(each.exchange.status == 429 for each in (seen.unknown_task, seen.decisive)):
        return Blocked(f"the agent is limiting our requests: {seen.decisive.describe()}")
    if seen.works_without_tenant:
        return Blocked("the interface refuses its own tenant", tenant.id)
    if seen.is_unserved:
        return Blocked("the interface does not serve what it declares", interface_serves.id)
    return None


def _denial(seen: Opening) -> str:
    outcome = seen.decisive
    if is_login(outcome.exchange):
        return "a login page"
    if outcome.error is None and outcome.exchange.media_type == "text/html":
        return "an HTML page"
    if outcome.succeeded:
        return outcome.reply.state or "a refusal worded as a result"
    return shorten(outcome.describe(), 120)


def _unless_blocked(seen: Opening, check_id: str) -> None:
    if (cause := obstacle(seen)) and cause.by != check_id:
        raise cause


@check(
    "card/interface-serves",
    level=MUST,
    spec="8.3.1",
    fix="Make the interface's url, protocolBinding and protocolVersion say what is really served.",
)
def interface_serves(seen: Opening) -> Iterator[Finding]:
    """Each interface answers at its address, in the binding and version that it declares.

    An interface that we may not or cannot call, such as one on another origin, is blocked. So is
    one whose card requires a credential that you did not give, whatever form its refusal takes.
    """
    _unless_blocked(seen, "card/interface-serves")
    if seen.is_unserved:
        outcome = seen.decisive
        found = unexpected(f"{outcome.dialect} at {outcome.exchange.url}", outcome)
        message = found.message
        if onward := redirect_of(outcome.exchange):
            message += f", a redirect to {quote(onward)} that clients do not follow"
        if seen.speaks_instead:
            message += f"; it speaks {' and '.join(map(str, seen.speaks_instead))}"
        yield Finding(message, found.exchanges, found.kind)


@check(
    "card/tenant",
    level=MUST,
    spec="8.3.2",
    fix="Route requests that carry the tenant, or take it out of the card.",
)
def tenant(seen: Opening) -> Iterator[Finding]:
    """An interface that declares a tenant serves the requests that carry it."""
    _unless_blocked(seen, "card/tenant")
    if seen.works_without_tenant:
        expectation = f"the tenant {quote(seen.tenant)} to work as a request without it does"
        yield unexpected(expectation, seen.decisive)


@check(
    "call/admitted",
    level=INTEROP,
    spec="7.4",
    fix="Check the credential's kind, expiry, audience and scopes against what the agent demands.",
)
def admitted(seen: Opening) -> Iterator[Finding | Note]:
    """The agent lets in the caller whose credential you gave."""
    _unless_blocked(seen, "call/admitted")
    if seen.is_denied:
        message = f"expected the credential to be accepted, got {_denial(seen)}"
        if seen.decisive.exchange.status is None:
            message += "; the card asks for a client certificate that the agent trusts"
        yield Finding(message, [seen.decisive.exchange], FailureKind.AUTHENTICATION)


@check(
    "call/responds",
    level=MUST,
    spec="3.1.1",
    fix="Look in the agent's log for this request. If the agent is just slow, raise --timeout.",
)
def responds(seen: Opening) -> Iterator[Finding | Note]:
    """An ordinary text message gets a task or a message in return."""
    _unless_blocked(seen, "call/responds")
    assert seen.first is not None
    if seen.first.succeeded:
        yield Note(f"replied in {seen.first.exchange.seconds * 1000:,.0f} ms")
    elif seen.first.error and not seen.takes_text:
        raise Blocked(f"the card lists no text among its input modes: {seen.first.describe()}")
    else:
        yield unexpected("a task or a message", seen.first)
