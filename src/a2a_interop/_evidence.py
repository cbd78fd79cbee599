"""Turns an exchange into the redacted evidence that a result carries."""

import re
from collections.abc import Mapping

from a2a_interop._curl import curl_line
from a2a_interop._redaction import PIECE, Redactor
from a2a_interop._results import Evidence, TimedText
from a2a_interop._wire.exchange import Exchange

_BODY_LIMIT = 2_000
_EVENT_LIMIT = 30
_TEXT_VALUE = re.compile(r'("text"\s*:\s*")((?:[^"\\]|\\.)*+)')


def evidence_of(exchange: Exchange, redactor: Redactor) -> Evidence:
    def clean(text: str) -> str:
        return _shortened([text], redactor)[0]

    def clean_headers(headers: Mapping[str, str]) -> dict[str, str]:
        return {
            redactor.text(name): clean(redactor.header(name, value))
            for name, value in headers.items()
        }

    frames = exchange.frames[:_EVENT_LIMIT]
    # More events than are shown, for a secret that begins in the last.
    texts = _shortened([frame.data for frame in exchange.frames[: _EVENT_LIMIT + PIECE]], redactor)
    evidence = Evidence(
        method=exchange.method,
        url=redactor.text(exchange.url),
        request_headers=clean_headers(exchange.request_headers),
        request_body=clean(exchange.request_body.decode(errors="replace")),
        status=exchange.status,
        response_headers=clean_headers(exchange.response_headers),
        response=[
            TimedText(seconds=round(frame.seconds, 4), text=text)
            for frame, text in zip(frames, texts, strict=False)
        ],
        fault=exchange.fault and clean(exchange.fault.message),
        seconds=round(exchange.seconds, 4),
        command=curl_line(exchange, redactor),
        hop=exchange.hop,
    )
    if len(exchange.frames) > _EVENT_LIMIT:
        omitted = f"({len(exchange.frames) - _EVENT_LIMIT:,} more events)"
        evidence.response.append(TimedText(seconds=evidence.seconds, text=omitted))
    return evidence


def _shortened(texts: list[str], redactor: Redactor) -> list[str]:
    """Redacts past each cut, so that a secret which straddles it is still recognised."""
    read = 2 * _BODY_LIMIT
    heads = _without_streamed_secrets([text[:read] for text in texts], redactor)
    shortened = []
    for text, clean in zip(texts, redactor.texts(heads), strict=True):
        unread = max(0, len(text) - read)
        shown = (clean[:-PIECE] if unread else clean)[:_BODY_LIMIT]
        omitted = len(clean) - len(shown) + unread
        shortened.append(f"{shown}… ({omitted:,} more characters)" if omitted else shown)
    return shortened


def _without_streamed_secrets(frames: list[str], redactor: Redactor) -> list[str]:
    """A model that repeats a secret streams it a few characters to an event."""
    values = [match[2] for frame in frames for match in _TEXT_VALUE.finditer(frame)]
    clean = iter(redactor.texts(values))
    return [_TEXT_VALUE.sub(lambda match: match[1] + next(clean), frame) for frame in frames]
