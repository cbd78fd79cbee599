"""Whether a card that the user calls private is so."""

from collections.abc import Iterator

from a2a_interop._core import MUST, Blocked, Finding, check
from a2a_interop._results import FailureKind
from a2a_interop._subjects.auth.private_card_scenarios import CardControls, card_as_a_stranger
from a2a_interop._subjects.auth.scenarios import NEEDS_A_CREDENTIAL
from a2a_interop._subjects.calls.admission import withheld


@check(
    "auth/private-card",
    on=card_as_a_stranger,
    level=MUST,
    spec="7.4",
    fix="Put the card's path, and the older /.well-known/agent.json, behind authentication.",
)
def private_card(seen: CardControls) -> Iterator[Finding]:
    """With `--expect-private-card`, strangers cannot read the card. Otherwise it may be public."""
    for request in seen.requests:
        if request.got_the_card:
            yield Finding(
                f"expected the card to be private, but a caller with {request.who} "
                f"was served it at {request.exchange.url}",
                [withheld(request.exchange)],
                FailureKind.AUTHENTICATION,
            )
            return
    if not seen.has_credential:
        raise Blocked(NEEDS_A_CREDENTIAL)
    for request in seen.requests:
        status, fault = request.exchange.status, request.exchange.fault
        is_cut_off = fault is not None and fault.kind == "transport" and seen.needs_certificate
        if not is_cut_off and (status is None or status >= 500 or status == 429):
            got = fault.message if fault else f"HTTP {status}"
            raise Blocked(f"the card's request with {request.who} got {got}, which is no refusal")
