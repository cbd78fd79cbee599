"""Finds the direct exchange that answers to one through the gateway, and says how they differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.discovery import card_in
from a2a_interop._subjects.calls.opening_scenarios import SERVES
from a2a_interop._subjects.findings import has_code
from a2a_interop._text import quote
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.disturbances import disturbance_in
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import as_object, object_in
from a2a_interop._wire.outcome import Outcome, recognise
from a2a_interop._wire.protocol import (
    CARD_PATH,
    EXTENSIONS_HEADER,
    VERSION_HEADER,
    Binding,
    ErrorCode,
)
from a2a_interop._wire.refusals import is_error

NOTICEABLE_SECONDS = 0.5
_ID = re.compile(r"[0-9a-f]{8}[0-9a-f-]{8,}")
_COMPARED = 600
_HEADERS_THAT_MATTER = (
    *("ETag", "Cache-Control", "WWW-Authenticate", "Content-Type"),
    *(EXTENSIONS_HEADER, f"X-{EXTENSIONS_HEADER}"),
)
_ABOUT_ADDRESSES = ("card/same-origin", "card/address-reach", "card/https-downgrade")


def counterpart(exchange: Exchange, candidates: Sequence[Exchange]) -> Exchange | None:
    """The likest request for the same operation. Unless it is the same, from the same scenario."""
    wanted, operation = _shape(exchange), _operation(exchange)
    alike = [
        each
        for each in candidates
        if each.sent_by is exchange.sent_by or _shape(each) == wanted
        if _operation(each) == operation
    ]
    return max(
        alike,
        key=lambda each: (
            not disturbance_in(each),
            each.sent_by is exchange.sent_by,
            SequenceMatcher(None, wanted, _shape(each), autojunk=False).quick_ratio(),
            each.status == exchange.status,
        ),
        default=None,
    )


def _operation(exchange: Exchange) -> str:
    """Without the response, which would be decoded for nothing."""
    outcome = recognise(replace(exchange, chunks=[]))
    return outcome.operation if outcome else exchange.method


def _shape(exchange: Exchange) -> str:
    names = (VERSION_HEADER, EXTENSIONS_HEADER, "content-type", "if-none-match")
    headers = [exchange.request_headers.get(name, "") for name in names]
    body = exchange.request_body[:_COMPARED].decode(errors="replace")
    return _ID.sub("", " ".join([*headers, exchange.url.partition("?")[2], body]))


def spread(exchange: Exchange) -> float:
    """From a stream's first event to its last."""
    frames = exchange.frames
    return frames[-1].seconds - frames[0].seconds if frames else 0


def is_held_back(through: Exchange, direct: Exchange) -> bool:
    """The events came together, and late. Together and early is an agent that was quick."""
    if not through.frames or spread(direct) < NOTICEABLE_SECONDS:
        return False
    delay = through.frames[0].seconds - direct.frames[0].seconds
    return spread(through) < spread(direct) / 4 and delay > NOTICEABLE_SECONDS / 2


def is_not_forwarded(through: Outcome, direct: Outcome) -> bool:
    """The agent takes up the operation, and the gateway says that there is no such thing."""
    if not (direct.succeeded or is_error(direct, ErrorCode.TASK_NOT_FOUND)):
        return False
    error = through.error
    if error is None or is_error(through, ErrorCode.TASK_NOT_FOUND):
        return False
    if error.code is None:
        return error.http_status in (404, 405, 501)
    return error.code in (ErrorCode.METHOD_NOT_FOUND, ErrorCode.UNSUPPORTED_OPERATION)


def differences(check_id: str, through: Exchange, direct: Exchange, card_url: str) -> Iterator[str]:
    """We see neither what the gateway sends on nor what it gets back, so some are inferred."""
    if check_id in _ABOUT_ADDRESSES:
        yield from _of_addresses(through, direct)
        return
    base, is_usual, _ = card_url.partition(CARD_PATH)
    if check_id == SERVES and is_usual and not through.url.startswith(base):
        yield f"An address not rewritten: the card is under {base}, and its interface is not."
        return
    ours, theirs = recognise(through), recognise(direct)
    if ours and theirs:
        yield from _of_outcomes(ours, theirs)
    elif through.status != direct.status:
        yield f"Another response: {through.describe()}, and directly {direct.describe()}."
    if through.status == direct.status and bool(through.body) == bool(direct.body):
        for name in _HEADERS_THAT_MATTER:
            if name in direct.response_headers and name not in through.response_headers:
                yield f"A header dropped: the response has no {name}."
    if is_held_back(through, direct):
        yield f"A stream held back: directly its events come over {spread(direct):.1f} s."


def _of_addresses(through: Exchange, direct: Exchange) -> Iterator[str]:
    served, own = (
        [each.url for each in interfaces_of(card_in(exchange.body, True) or {})]
        for exchange in (through, direct)
    )
    for url in [each for each in served if Origin.of(each) != Origin.of(through.url)][:1]:
        if url in own:
            yield f"An address not rewritten: the card still names {quote(url)}."
        else:
            yield f"An address rewritten wrongly: the agent's card does not name {quote(url)}."


def _of_outcomes(through: Outcome, direct: Outcome) -> Iterator[str]:
    refuses = [has_code(each, ErrorCode.VERSION_NOT_SUPPORTED) for each in (through, direct)]
    if refuses == [True, False]:
        yield (
            f"A header dropped, it seems: the agent serves this {VERSION_HEADER} directly, and "
            "through the gateway the version is refused."
        )
    elif refuses == [False, True]:
        yield f"A header dropped or replaced, it seems: directly this {VERSION_HEADER} is refused."
    elif is_not_forwarded(through, direct):
        yield f"A method not forwarded, or not to the agent's address: {through.operation}."
    elif direct.error and not direct.error.is_like(through.error):
        yield f"An error replaced: directly the agent answers {direct.describe()}."
    elif through.succeeded and direct.succeeded and _is_cut(through, direct):
        yield "A stream cut: directly it runs to the end of the task."
    elif direct.succeeded and not through.succeeded:
        yield _why_only_here(through.exchange, direct)
    if _keeps_the_id(direct) and not _keeps_the_id(through):
        yield "An id replaced: directly the response has the id of its request."


def _why_only_here(through: Exchange, direct: Outcome) -> str:
    if through.status == 504 and through.seconds < direct.exchange.seconds:
        return (
            f"A timeout too short: the gateway gave up after {through.seconds:.1f} s, "
            f"and directly the agent answers in {direct.exchange.seconds:.1f} s."
        )
    return f"A call that fails only here: directly {direct.operation} succeeds."


def _is_cut(through: Outcome, direct: Outcome) -> bool:
    return through.operation.streams and direct.reply.is_settled and not through.reply.is_settled


def _keeps_the_id(outcome: Outcome) -> bool:
    sent = object_in(outcome.exchange.request_body).get("id")
    envelopes = (each for each in map(as_object, outcome.documents) if "jsonrpc" in each)
    is_jsonrpc = outcome.dialect.binding is Binding.JSONRPC
    return not is_jsonrpc or all(each.get("id") == sent for each in envelopes)
