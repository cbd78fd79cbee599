"""Whether there is a card, and whether it is the card that the user meant."""

import json
from collections.abc import Iterator

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, check
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.discovery import GIVE_A_CREDENTIAL, OLD_CARD_PATH, Discovery, redirect_of
from a2a_interop._results import FailureKind
from a2a_interop._subjects.card.scenarios import ExpectedCard, expected_card, found_card
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.protocol import CARD_PATH
from a2a_interop._wire.refusals import is_login

GIVE_A_CERTIFICATE = "set credential.client_certificate in a2a-interop.toml"


@check(
    "card/available",
    on=found_card,
    level=MUST,
    spec="8.1",
    fix=f"Serve the card as JSON at {CARD_PATH}, or give the card's own URL.",
)
def available(seen: Discovery) -> Iterator[Finding | Note]:
    """The agent's card can be fetched, and is a JSON object.

    A login page, a network failure and a response past our limits are each named. A card that
    demands a credential is legal, so without one this check is blocked.
    """
    if seen.card is not None:
        yield Note(f"found the card at {seen.exchanges[-1].url}")
        return
    first = seen.exchanges[0]
    expected = f"expected a card at {first.url}"
    if first.fault:
        got = first.fault.message
        if first.fault.may_want_certificate and not seen.has_credential:
            raise Blocked(f"{expected}, got {got}; for mutual TLS, {GIVE_A_CERTIFICATE}")
        yield Finding(f"{expected}, got {got}", [first], FailureKind(first.fault.kind))
    elif first.status == 429:
        raise Blocked("the agent is limiting our requests: HTTP 429 for the card")
    elif first.status in (401, 403) and not seen.has_credential:
        raise Blocked(f"the card needs a credential (HTTP {first.status}); {GIVE_A_CREDENTIAL}")
    elif is_login(first) and redirect_of(first) and not seen.has_credential:
        raise Blocked(f"the card redirects to a login page; {GIVE_A_CREDENTIAL}")
    elif first.status in (401, 403) or is_login(first):
        got = "a login page" if is_login(first) else f"HTTP {first.status}"
        why = "the credential was not accepted" if seen.has_credential else GIVE_A_CREDENTIAL
        yield Finding(f"{expected}, got {got}; {why}", [first], FailureKind.AUTHENTICATION)
    else:
        kind = FailureKind.TRANSPORT if (first.status or 0) >= 500 else FailureKind.PROTOCOL
        yield Finding(f"{expected}, got {_instead_of_a_card(first)}", [first], kind)


def _instead_of_a_card(exchange: Exchange) -> str:
    if onward := redirect_of(exchange):
        origin = Origin.of(onward)
        if origin == Origin.of(exchange.url):
            return "redirects without end"
        return f"a redirect to {origin or quote(onward)}; check that URL, or pass --allow-origin"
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


@check(
    "card/well-known-path",
    on=found_card.where(lambda seen: seen.card),
    level=INTEROP,
    spec="8.2",
    fix=f"Serve the card at {CARD_PATH}.",
)
def well_known_path(seen: Discovery) -> Iterator[Finding]:
    """The card is not served only at the path that A2A 0.2 used, where no client now looks."""
    if seen.at_old_path:
        message = f"expected the card at {CARD_PATH}, found it only at {OLD_CARD_PATH}"
        yield Finding(message, seen.exchanges[:1])


@check(
    "card/identity",
    on=expected_card.where(lambda seen: seen.expected),
    level=INTEROP,
    spec="4.4.1",
    fix="Deploy the intended build, or update expect_name and expect_version.",
)
def identity(seen: ExpectedCard) -> Iterator[Finding]:
    """The card has the name and version that you expect, so a stale deployment fails."""
    for key, expected in seen.expected.items():
        actual = seen.card.get(key)
        if actual != expected:
            got = "none" if actual is None else quote(actual)
            message = f"expected the {key} {quote(expected)}, got {got}"
            yield Finding(message, [seen.exchange], FailureKind.CONTENT)
