"""What becomes of a call once a hosting platform, or a real proxy, stands in between."""

from collections.abc import Iterator
from dataclasses import replace

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, Remarks, check
from a2a_interop._results import Side
from a2a_interop._subjects.diagnosis import require_send, unnamed_denial, wrong_answer
from a2a_interop._subjects.findings import DENIALS, unless_unproven, wrongly_admitted
from a2a_interop._subjects.hosting import scenarios
from a2a_interop._subjects.hosting.scenarios import AccessAttempts, Hosted, HostedCall
from a2a_interop._text import quote
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.lenient import object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import VERSION_HEADER
from a2a_interop._wire.refusals import is_denied


def _other_address(seen: Hosted) -> str | None:
    """What the card names, if none of its interfaces is where the platform serves the agent."""
    fetches = seen.hosted_call.call.card_fetches
    urls = [each.url for each in interfaces_of(object_in(fetches[0].body) if fetches else {})]
    is_elsewhere = urls and not any(url.startswith(seen.url.rstrip("/")) for url in urls)
    return urls[0] if is_elsewhere else None


def _cause(seen: Hosted) -> tuple[str, Side | None]:
    """Words that open the message, and whose fault it is, if the two sides of the platform tell."""
    call, delivered = seen.hosted_call.call, seen.hosted_call.delivered
    if not call.sends:
        if denied := [fetch for fetch in call.card_fetches if fetch.status in DENIALS]:
            has_credential = "authorization" in denied[0].request_headers
            words = f"the platform refused the card with HTTP {denied[0].status}: "
            return words, Side.GATEWAY if has_credential else Side.CLIENT
        if url := _other_address(seen):
            return f"the card names {quote(url)}, and not the platform: ", Side.SERVER
        return "no call reached the platform: ", None
    sent = call.sends[0]
    if delivered.sends and not delivered.sends[0].succeeded:
        asked, got = (each.exchange.request_headers for each in (sent, delivered.sends[0]))
        if VERSION_HEADER in asked and VERSION_HEADER not in got:
            return f"the platform dropped {VERSION_HEADER}: ", Side.GATEWAY
    for poll in delivered.operations:
        if not poll.succeeded and poll.dialect.version != sent.dialect.version:
            words = f"the platform sent {poll.operation} on in version {poll.dialect.version}: "
            return words, Side.GATEWAY
    if own_error := seen.model.describe_own_error(sent):
        return f"the platform gave {own_error}: ", None
    # The references would blame the server, since they meet the same gateway before it.
    return "", Side.GATEWAY if seen.is_real else None


@check(
    "platform/answer",
    on=scenarios.HOSTED,
    when=scenarios.on_a_platform,
    level=INTEROP,
    spec="8.3.2",
)
def answer(seen: Hosted) -> Remarks:
    """A call that works with nothing in between also works through the platform.

    Fix: Have the platform forward A2A-Version and serve the card, and put its URL in the card.
    """
    if not seen.direct.is_answered:
        got = seen.direct.received.describe()
        raise Blocked(f"the call fails without the platform too: it got {got}", "call/answer")
    call, (context, side) = seen.hosted_call.call, _cause(seen)
    if call.is_answered and call.sends:
        yield Note("the caller got the answer through the platform")
    elif call.received.outcome == "answer" and not call.sends:
        yield Finding(f"{context}the call went around it", call.exchanges, side=side)
    elif call.sends and not seen.hosted_call.delivered.sends and (url := _other_address(seen)):
        message = (
            f"the card names {quote(url)}, without the prefix that the gateway strips, "
            f"so the gateway answered the call itself, with {call.sends[0].exchange.describe()}"
        )
        yield Finding(message, call.exchanges, side=Side.GATEWAY)
    else:
        finding = wrong_answer(call, side, context=context)
        if not call.expected:
            message = f"{context}expected the agent's answer, got {call.received.describe()}"
            finding = replace(finding, message=message, expected=None)
        yield finding


def _stranger_sends(seen: AccessAttempts) -> Iterator[tuple[str, HostedCall, Outcome]]:
    """A refusal counts only beside the owner's call getting in."""
    owner = seen.owner
    if not owner.delivered.sends or is_denied(owner.call.sends[0]):
        raise Blocked("the call does not get in with the credential either", answer.id)
    for who, hosted_call in seen.strangers.items():
        yield who, hosted_call, require_send(hosted_call.call, by=None)


@check(
    "platform/strangers-refused",
    on=scenarios.access_attempts,
    when=scenarios.tries_the_server,
    level=MUST,
    spec="7.4",
    side=Side.GATEWAY,
)
def strangers_refused(seen: AccessAttempts) -> Remarks:
    """A call with no credential, a wrong key or a token for another audience is refused.

    Fix: Switch authentication on at the ingress, refuse anonymous callers there, and exclude no
    path that takes calls.
    """
    findings, refusals, unproven = [], [], None
    for who, hosted_call, sent in _stranger_sends(seen):
        status = sent.exchange.status
        if is_denied(sent):
            challenge = " and a challenge" * ("www-authenticate" in sent.exchange.response_headers)
            refusals.append(f"HTTP {status}{challenge} for {who}")
        elif hosted_call.delivered.sends:
            expected = f"expected 401 or 403 for a caller with {who}"
            findings.append(
                wrongly_admitted(f"{expected}, got HTTP {status} from the server", sent.exchange)
            )
        else:
            unproven = Blocked(f"a caller with {who} got {sent.describe()}, which is no refusal")
    return unless_unproven([*findings, Note(", and ".join(refusals))], unproven)


@check(
    "platform/refusal-reported",
    on=scenarios.access_attempts,
    when=scenarios.tries_the_client,
    level=INTEROP,
    spec="3.3.2",
    side=Side.CLIENT,
)
def refusal_reported(seen: AccessAttempts) -> Remarks:
    """The platform's refusal reaches the caller as one, be it a 401, a 403, a page or no body.

    Fix: Keep the HTTP status in the error, whatever the response's body is.
    """
    refused = [(each.call, sent) for _, each, sent in _stranger_sends(seen) if is_denied(sent)]
    if not refused:
        raise Blocked("no call was refused", strangers_refused.id)
    for call, sent in refused:
        yield from unnamed_denial(call, sent.exchange.status)
    yield Note("the caller's error names the refusal")
