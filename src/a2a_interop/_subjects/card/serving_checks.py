"""The headers with which a card is served."""

import re
from collections.abc import Iterator

from a2a_interop._core import SHOULD, Blocked, Finding, Note, check
from a2a_interop._subjects.card.content_checks import found
from a2a_interop._subjects.card.scenarios import Revalidation, ServedCard, revalidation, served_card
from a2a_interop._text import quote

_MAX_AGE = re.compile(r'(^|,)\s*max-age="?\d+"?\s*(,|$)', re.IGNORECASE)


@check(
    "card/content-type",
    on=served_card,
    level=SHOULD,
    spec="14.3",
    fix="Serve the card as application/json.",
)
def content_type(seen: ServedCard) -> Iterator[Finding]:
    """The card is served with a JSON media type."""
    media_type = seen.exchange.media_type
    if media_type != "application/json" and not media_type.endswith("+json"):
        got = quote(media_type) if media_type else "no Content-Type"
        yield found(seen, f"expected the card as application/json, got {got}")


@check(
    "card/caching",
    on=served_card,
    level=SHOULD,
    spec="8.6.1",
    fix="Send Cache-Control: max-age=300, or what suits you, and an ETag made from the card.",
)
def caching(seen: ServedCard) -> Iterator[Finding]:
    """The card comes with a max-age and an ETag, so that callers need not fetch it each time."""
    headers = seen.exchange.response_headers
    control = headers.get("cache-control")
    if not _MAX_AGE.search(control or ""):
        got = quote(control) if control else "none"
        yield found(seen, f"expected a Cache-Control header with max-age, got {got}")
    if not headers.get("etag"):
        yield found(seen, "expected an ETag header, got none")


@check(
    "card/conditional-request",
    on=revalidation,
    level=SHOULD,
    spec="8.6",
    fix="Answer 304 only when If-None-Match holds the card's current ETag.",
)
def conditional_request(seen: Revalidation) -> Iterator[Finding | Note]:
    """A caller that holds an old card gets the new one, and not 304.

    The specification asks a server for an ETag and not for 304, so always to send the card passes.
    """
    if seen.stale.status == 304:
        yield Finding("expected the card for an ETag that it never had, got 304", [seen.stale])
        return
    matching = seen.matching
    if matching.status == 200 and matching.response_headers.get("etag") == seen.etag:
        yield Note("the card is sent again for its own ETag, where 304 would save the transfer")
    elif matching.status == 200:
        raise Blocked("the card's ETag changed between two requests")
    elif matching.status != 304:
        got = matching.fault.message if matching.fault else f"HTTP {matching.status}"
        raise Blocked(f"the conditional request got {got}")
