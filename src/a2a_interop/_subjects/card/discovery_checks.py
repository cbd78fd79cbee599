"""Whether there is a card, whether it is the one that the user meant, and how it is served."""

import json
import re
from dataclasses import replace

import httpx

from a2a_interop._core import INTEROP, MUST, SHOULD, Blocked, Finding, Note, Remarks, check
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.discovery import (
    GIVE_A_CREDENTIAL,
    OLD_CARD_PATH,
    Discovery,
    describe_response,
    redirect_of,
    whole_address,
)
from a2a_interop._results import FailureKind
from a2a_interop._subjects.card import scenarios
from a2a_interop._subjects.card.content_checks import found
from a2a_interop._subjects.card.scenarios import Revalidation, ServedCard
from a2a_interop._subjects.findings import DENIALS, denial
from a2a_interop._text import quote
from a2a_interop._wire.card import is_early
from a2a_interop._wire.disturbances import is_outage
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.protocol import CARD_PATH
from a2a_interop._wire.refusals import is_login

GIVE_A_CERTIFICATE = "set credential.client_certificate in a2a-interop.toml"
_BAD_REQUEST = (400, 422)
"""The body of these says what the server wants, such as a query that picks the agent."""
_MAX_AGE = re.compile(r'(^|,)\s*max-age="?\d+"?\s*(,|$)', re.IGNORECASE)


@check("card/available", on=scenarios.found_card, level=MUST, spec="8.1")
def available(seen: Discovery) -> Remarks:
    """The agent's card can be fetched or read, and is a JSON object.

    A login page, a network failure and a response past our limits are each named. A card that
    demands a credential is legal, so without one this check is blocked.

    Fix: Serve the card as JSON at /.well-known/agent-card.json, or give the card's own URL.
    """
    if seen.card is not None:
        yield Note(f"found the card at {seen.exchanges[-1].url}")
        return
    first = seen.exchanges[0]
    if seen.disturbed and not is_outage(seen.disturbed.exchange):
        raise seen.disturbed
    expected = f"expected a card at {first.url}"
    onward = redirect_of(first)
    if seen.is_on_disk:
        got = first.fault.message if first.fault else _instead_of_json(first.body)
        yield Finding(f"expected a card in {first.url}, got {got}", [first])
    elif first.fault:
        got = first.fault.message
        if first.fault.may_want_certificate and not seen.has_credential:
            raise Blocked(f"{expected}, got {got}; for mutual TLS, {GIVE_A_CERTIFICATE}")
        yield Finding(f"{expected}, got {got}", [first], FailureKind(first.fault.kind))
    elif first.status in DENIALS and not seen.has_credential:
        raise Blocked(f"the card needs a credential (HTTP {first.status}); {GIVE_A_CREDENTIAL}")
    elif onward and is_login(first):
        yield _sent_to_a_login(first, onward, seen.has_credential)
    elif first.status in DENIALS or is_login(first):
        got = "a login page" if is_login(first) else f"HTTP {first.status}"
        why = "the credential was not accepted" if seen.has_credential else GIVE_A_CREDENTIAL
        yield denial(f"{expected}, got {got}; {why}", first)
    elif onward:
        yield _redirected(first, onward)
    else:
        yield _no_card(first)


def _no_card(exchange: Exchange) -> Finding:
    message = f"expected a card at {exchange.url}, got {_instead_of_a_card(exchange)}"
    if exchange.status in _BAD_REQUEST and exchange.body and exchange.media_type != "text/html":
        reason = quote(exchange.body.decode(errors="replace"))
        return Finding(f"{message} saying {reason}", [exchange], former_message=message)
    kind = FailureKind.TRANSPORT if (exchange.status or 0) >= 500 else FailureKind.PROTOCOL
    return Finding(message, [exchange], kind)


def _sent_to_a_login(exchange: Exchange, onward: httpx.URL, has_credential: bool) -> Finding:
    # A login's query holds a state that is secret, and new each time.
    page = f"a login page at {whole_address(onward.copy_with(query=None, fragment=None))}"
    if not has_credential:
        raise Blocked(f"the card redirects to {page}; {GIVE_A_CREDENTIAL}")
    expected, why = f"expected a card at {exchange.url}", "the credential was not accepted"
    finding = denial(f"{expected}, got {page}; {why}", exchange)
    return replace(finding, former_message=f"{expected}, got a login page; {why}")


def _redirected(exchange: Exchange, onward: httpx.URL) -> Finding:
    origin, address = Origin.of(onward), whole_address(onward)
    if origin == Origin.of(exchange.url):
        former = "redirects without end"
        got = f"{former}, the last to {address}"
    else:
        former = f"a redirect to {origin or quote(onward)}; check that URL, or pass --allow-origin"
        advice = f"; check that URL, or pass --allow-origin {origin}"
        got = f"a redirect to {address}{advice if origin else ', which is no http or https URL'}"
    opening = f"expected a card at {exchange.url}, got "
    return Finding(opening + got, [exchange], former_message=opening + former)


def _instead_of_json(content: bytes) -> str:
    """For a file, whose author needs the line."""
    try:
        json.loads(text := content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return "text that is not UTF-8; save it as UTF-8"
    except ValueError as error:
        return f"text that is not JSON: {error}" if content.strip() else "an empty file"
    return f"JSON that is no agent card: {quote(text)}"


def _instead_of_a_card(exchange: Exchange) -> str:
    if exchange.status != 200:
        return f"HTTP {exchange.status}"
    if exchange.media_type == "text/html":
        return "an HTML page"
    try:
        json.loads(text := exchange.body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return "a body that is not UTF-8"
    except ValueError:
        return f"a body that is not JSON: {quote(text)}"
    return f"JSON that is no agent card: {quote(text)}"


def _should_be_at_the_path(seen: Discovery) -> bool:
    if seen.card is None or seen.is_on_disk:
        return False
    return not (seen.at_old_path and is_early(seen.card))


@check(
    "card/well-known-path",
    on=scenarios.found_card.where(_should_be_at_the_path),
    level=INTEROP,
    spec="8.2",
)
def well_known_path(seen: Discovery) -> Remarks:
    """The card is not served only at the path that A2A 0.2 used, where no client now looks.

    A card for 0.2 is right to be there, and gets no result.

    Fix: Serve the card at /.well-known/agent-card.json.
    """
    if seen.at_old_path:
        message = f"expected the card at {CARD_PATH}, found it only at {OLD_CARD_PATH}"
        yield Finding(message, seen.exchanges[:1])


@check(
    "card/identity",
    on=scenarios.served_card.where(lambda seen: seen.expected),
    level=INTEROP,
    spec="4.4.1",
)
def identity(seen: ServedCard) -> Remarks:
    """The card has the name and version that you expect, so a stale deployment fails.

    Fix: Deploy the intended build, or update expect_name and expect_version.
    """
    for key, expected in seen.expected.items():
        actual = seen.card.get(key)
        if actual != expected:
            got = "none" if actual is None else quote(actual)
            message = f"expected the {key} {quote(expected)}, got {got}"
            yield found(seen, message, FailureKind.CONTENT)


@check("card/content-type", on=scenarios.fetched_card, level=SHOULD, spec="14.3")
def content_type(seen: ServedCard) -> Remarks:
    """The card is served with a JSON media type.

    Fix: Serve the card as application/json.
    """
    media_type = seen.exchange.media_type
    if media_type != "application/json" and not media_type.endswith("+json"):
        got = quote(media_type) if media_type else "no Content-Type"
        yield found(seen, f"expected the card as application/json, got {got}")


@check("card/caching", on=scenarios.fetched_card, level=SHOULD, spec="8.6.1")
def caching(seen: ServedCard) -> Remarks:
    """The card comes with a max-age and an ETag, so that callers need not fetch it each time.

    Fix: Send Cache-Control: max-age=300, or what suits you, and an ETag made from the card.
    """
    headers = seen.exchange.response_headers
    control = headers.get("cache-control")
    if not _MAX_AGE.search(control or ""):
        got = quote(control) if control else "none"
        yield found(seen, f"expected a Cache-Control header with max-age, got {got}")
    if not headers.get("etag"):
        yield found(seen, "expected an ETag header, got none")


@check("card/conditional-request", on=scenarios.revalidation, level=SHOULD, spec="8.6")
def conditional_request(seen: Revalidation) -> Remarks:
    """A caller that holds an old card gets the new one, and not 304.

    The specification asks a server for an ETag and not for 304, so always to send the card passes.

    Fix: Answer 304 only when If-None-Match holds the card's current ETag.
    """
    if seen.stale.status == 304:
        yield Finding("expected the card for an ETag that it never had, got 304", [seen.stale])
        return
    if seen.stale.status != 200 or seen.stale.fault:
        raise Blocked(f"the request with an old ETag got {describe_response(seen.stale)}")
    matching = seen.matching
    if matching.status == 200 and matching.response_headers.get("etag") == seen.etag:
        yield Note("the card is sent again for its own ETag, where 304 would save the transfer")
    elif matching.status == 200:
        raise Blocked("the card's ETag changed between two requests")
    elif matching.status != 304:
        raise Blocked(f"the conditional request got {describe_response(matching)}")
