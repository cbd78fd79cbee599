"""Whether a client calls the address in a card, and says so when it cannot."""

from urllib.parse import urlsplit

from a2a_interop._core import INTEROP, Blocked, Finding, Note, Remarks, check
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.card.scenarios import Routed, routed_call, urls_in_cards
from a2a_interop._subjects.diagnosis import call_failure_kind
from a2a_interop._text import quote

_CARDS = {
    "public": "its public URL",
    "prefix": "a URL under a path prefix",
    "split": "another address than the card's own",
    "bind": "the bind address",
}


@check("card/routing", on=routed_call, level=INTEROP, spec="8.3.2")
def routing(seen: Routed) -> Remarks:
    """The call arrives at the address that the card names.

    When the card names a bind address, any call that arrives at all has survived it.

    Fix: Servers: advertise the address that callers dial. Clients: use the card's URL.
    """
    call = seen.call
    card = f"the card names {_CARDS[seen.address]}, {seen.named_url}"
    yield Note(simulated=seen.simulated)
    if not call.sends:
        kind = FailureKind.TRANSPORT if seen.address == "bind" else call_failure_kind(call.received)
        message = f"{card}, and no call arrived: the caller got {call.received.describe()}"
        yield Finding(message, call.exchanges, kind)
        return
    went_to = call.sends[0].exchange.url
    how = "" if call.card_fetches else " without reading the card"
    if seen.address == "bind" or went_to.startswith(seen.named_url.rstrip("/")):
        yield Note(f"{card}, and the client called {went_to}{how}")
    else:
        message = f"{card}, but the client called {went_to}{how}"
        # The wire tells, where the reference may lack this address in the client's version.
        named = urls_in_cards(call)
        is_told = named and all(url.startswith(seen.named_url.rstrip("/")) for url in named)
        side = Side.CLIENT if is_told else None
        yield Finding(message, call.exchanges, side=side, expected=seen.named_url, received=went_to)


@check(
    "card/error-names-cause",
    on=routed_call,
    when=lambda cell: cell.server.variant_name == "bind-address",
    features=("discovery",),
    level=INTEROP,
    spec="8.3.2",
    side=Side.CLIENT,
)
def error_names_cause(seen: Routed) -> Remarks:
    """When a card's address cannot be reached, the client's error names that address.

    The caller gave a URL that works, so without the card's own they have nothing to go on.

    Fix: Put the URL that could not be reached in the error.
    """
    received = seen.call.received
    if seen.call.sends:
        raise Blocked("the client did not use the card's address, so it had no error to report")
    host = urlsplit(seen.named_url).hostname or ""
    yield Note(f"the error names {host}: {quote(received.error)}", simulated=seen.simulated)
    if not received.error or host not in received.error.whole_text:
        message = f"expected an error that names {host}, got {received.describe()}"
        yield Finding(message, seen.call.exchanges, FailureKind.TRANSPORT)
