"""Which of the caller's headers travel on: its trace should, and its credential should not."""

import re

from a2a_interop._core import INTEROP, Finding, Note, Remarks, check
from a2a_interop._results import Side
from a2a_interop._subjects.chains import scenarios
from a2a_interop._subjects.chains.scenarios import Credentialed, Turn
from a2a_interop._subjects.findings import wrongly_admitted
from a2a_interop._wire.exchange import Exchange

_TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")


def _on_each_hop(turn: Turn, header: str) -> tuple[str, str]:
    first, second = (each.exchange.request_headers for each in (turn.caller, turn.sent))
    return first[header], second.get(header, "")


@check("chain/traceparent", on=scenarios.traced, level=INTEROP, spec="", side=Side.CLIENT)
def traceparent(turn: Turn) -> Remarks:
    """The middle's message to the end has a W3C traceparent header in the caller's trace.

    The middle has OpenTelemetry set up as its vendor says. A2A does not require this.

    Fix: In the middle, extract the context from each request, and inject it into each call.
    """
    given, sent = _on_each_hop(turn, "traceparent")
    match = _TRACEPARENT.fullmatch(sent)
    if not match or match[1] != given.split("-")[1]:
        got = "another trace" if match else "a malformed one" if sent else "none"
        message = f"expected a traceparent in the caller's trace, and the middle sent {got}"
        yield Finding(message, turn.exchanges, expected=given, received=sent)
    yield Note("the end was called in the caller's trace")


@check("chain/baggage", on=scenarios.traced, level=INTEROP, spec="", side=Side.CLIENT)
def baggage(turn: Turn) -> Remarks:
    """The middle's message to the end has the caller's entry in its W3C baggage header.

    The middle has OpenTelemetry set up as its vendor says, and may add entries of its own.

    Fix: In the middle, make the extracted context current, and not only a span's parent.
    """
    given, sent = _on_each_hop(turn, "baggage")
    if given not in ("".join(each.partition(";")[0].split()) for each in sent.split(",")):
        got = "other entries" if sent else "none"
        message = f"expected the caller's entry in the baggage, and the middle sent {got}"
        yield Finding(message, turn.exchanges, expected=given, received=sent)
    yield Note("the end was sent the caller's baggage")


def _place_of(secret: str, exchange: Exchange) -> str | None:
    places = {f"the header {name}": value for name, value in exchange.request_headers.items()}
    places |= {"the URL": exchange.url, "the body": exchange.request_body.decode(errors="replace")}
    return next((place for place, text in places.items() if secret in text), None)


@check(
    "chain/credential-stays", on=scenarios.credentialed, level=INTEROP, spec="", side=Side.CLIENT
)
def credential_stays(seen: Credentialed) -> Remarks:
    """The caller's bearer token, API key and cookie are in no request to the end.

    They were meant for the middle, which was not asked to pass them on. The card's fetch counts.

    Fix: In the middle, copy only the headers that you name, and call with a credential of your own.
    """
    caller = seen.turn.caller.exchange
    # A middle that never called the end has shown nothing.
    _ = seen.turn.sent
    for header, secret in seen.secrets.items():
        for exchange in seen.turn.second_hop.exchanges:
            if place := _place_of(secret, exchange):
                message = (
                    f"expected the caller's {header} to stay at the middle, and it is in {place}"
                )
                yield wrongly_admitted(message, caller, exchange)
    yield Note("no credential of the caller's reached the end")
