"""Whether an agent is there, lets us in and replies in time. All else depends on these."""

from dataclasses import replace

from a2a_interop._core import (
    INTEROP,
    MUST,
    SHOULD,
    Blocked,
    Finding,
    NotApplicable,
    Note,
    Remarks,
    check,
)
from a2a_interop._peers.budget import Deadline
from a2a_interop._peers.discovery import redirect_of
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.opening_scenarios import (
    SERVES,
    Opening,
    describe_denial,
    first_requests,
    obstacle,
    time_allowed,
    unusable_interfaces,
)
from a2a_interop._subjects.findings import denial, unexpected
from a2a_interop._text import quote


def require_no_other_obstacle(seen: Opening, check_id: str) -> None:
    if (cause := obstacle(seen)) and cause.by != check_id:
        raise cause


def unserved(seen: Opening) -> Finding:
    outcome = seen.decisive
    found = unexpected(f"{outcome.dialect} at {outcome.exchange.url}", outcome)
    message = found.message
    if onward := redirect_of(outcome.exchange):
        message += f", a redirect to {quote(onward)} that clients do not follow"
    if seen.speaks_instead:
        message += f"; it speaks {' and '.join(map(str, seen.speaks_instead))}"
    return replace(found, message=message)


@check(SERVES, on=[first_requests, unusable_interfaces], level=MUST, spec="8.3.1")
def interface_serves(seen: Opening) -> Remarks:
    """Each interface answers at its address, in the binding and version that it declares.

    An interface that we may not or cannot call, such as one on another origin, is blocked. So is
    one whose card requires a credential that you did not give, whatever form its refusal takes.

    Fix: Make the interface's url, protocolBinding and protocolVersion say what is really served.
    """
    require_no_other_obstacle(seen, SERVES)
    if seen.is_unserved:
        yield unserved(seen)


@check("card/tenant", on=first_requests.where(lambda seen: seen.tenant), level=MUST, spec="8.3.2")
def tenant(seen: Opening) -> Remarks:
    """An interface that declares a tenant serves the requests that carry it.

    Fix: Route requests that carry the tenant, or take it out of the card.
    """
    require_no_other_obstacle(seen, "card/tenant")
    if seen.works_without_tenant:
        expectation = f"the tenant {quote(seen.tenant)} to work as a request without it does"
        yield unexpected(expectation, seen.decisive)


@check(
    "call/admitted",
    on=first_requests.where(lambda seen: seen.has_credential),
    level=INTEROP,
    spec="7.4",
)
def admitted(seen: Opening) -> Remarks:
    """The agent lets in the caller whose credential you gave.

    Fix: Check the credential's kind, expiry, audience and scopes against what the agent demands.
    """
    require_no_other_obstacle(seen, "call/admitted")
    if seen.is_denied:
        message = f"expected the credential to be accepted, got {describe_denial(seen)}"
        if seen.decisive.exchange.status is None:
            message += "; the card asks for a client certificate that the agent trusts"
        yield denial(message, seen.decisive.exchange)


@check(
    "call/responds",
    on=first_requests.where(lambda seen: seen.first or seen.disturbed),
    level=MUST,
    spec="3.1.1",
)
def responds(seen: Opening) -> Remarks:
    """An ordinary text message gets a task or a message in return.

    Fix: Look in the agent's log for this request. If the agent is just slow, raise --timeout.
    """
    require_no_other_obstacle(seen, "call/responds")
    if seen.disturbed:
        raise seen.disturbed
    assert seen.first is not None
    if seen.first.succeeded:
        yield Note(f"replied in {seen.first.exchange.seconds * 1000:,.0f} ms")
    elif seen.first.error and not seen.takes_text:
        raise Blocked(f"the card lists no text among its input modes: {seen.first.describe()}")
    else:
        yield unexpected("a task or a message", seen.first)


@check("call/deadline", on=time_allowed, level=SHOULD, spec="3.3.3")
def deadline(seen: Deadline) -> Remarks:
    """The agent answers quickly enough for all checks to end within the deadline.

    Fix: Find out what makes the agent slow or, if that is its nature, raise --deadline.
    """
    if seen.has_passed is None:
        raise NotApplicable
    if seen.has_passed:
        message = f"expected all checks to end within the deadline of {seen.seconds:g} s"
        yield Finding(f"{message}, and some were still waiting", kind=FailureKind.TIMEOUT)
