"""Recognises trouble on the way to an agent, which says nothing about the rule being tested."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import StrEnum

from a2a_interop._wire.exchange import Exchange

_GATEWAY_ERRORS = (408, 502, 503, 504, *range(520, 525))
"""Cloudflare answers 520 to 524 where other gateways answer 502 or 504."""
_NEVER_DELIVERED = (429, 521, 522, 523)
_TOO_LARGE = re.compile(rb"larger than max|exceeds maximum size")


class Disturbance(StrEnum):
    RATE_LIMIT = "rate limit"
    GATEWAY_ERROR = "gateway error"
    LOST_CONNECTION = "lost connection"
    TIMEOUT = "timeout"


def disturbance_in(exchange: Exchange) -> Disturbance | None:
    # gRPC has one status for a rate limit and for a message that is too large.
    if exchange.status == 429 and not _TOO_LARGE.search(exchange.body[:1000]):
        return Disturbance.RATE_LIMIT
    if exchange.status in _GATEWAY_ERRORS:
        return Disturbance.GATEWAY_ERROR
    by_fault = {"transport": Disturbance.LOST_CONNECTION, "timeout": Disturbance.TIMEOUT}
    return by_fault.get(exchange.fault.kind) if exchange.fault else None


def name_of(disturbance: Disturbance, exchange: Exchange) -> str:
    is_a_status = disturbance in (Disturbance.RATE_LIMIT, Disturbance.GATEWAY_ERROR)
    return f"HTTP {exchange.status}" if is_a_status else f"a {disturbance}"


def is_outage(exchange: Exchange) -> bool:
    """If this is all that an agent ever gives, it is down, and not just busy or slow."""
    return disturbance_in(exchange) in (Disturbance.GATEWAY_ERROR, Disturbance.LOST_CONNECTION)


def may_have_arrived(exchange: Exchange) -> bool:
    """Whether the agent may have acted on a request that was disturbed."""
    never_connected = exchange.fault is not None and exchange.fault.never_connected
    return not never_connected and exchange.status not in _NEVER_DELIVERED


def retry_after(exchange: Exchange) -> float | None:
    """The seconds that the response asks us to wait. It may give a number or a date."""
    headers = exchange.response_headers
    asked = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", asked):
        return float(asked)
    if until := _moment(asked):
        # By the server's own clock, if it shows it.
        sent = _moment(headers.get("date", "")) or datetime.now(UTC)
        return max(0, (until - sent).total_seconds())
    return None


def _moment(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
