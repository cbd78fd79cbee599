"""Keeps secrets out of every output."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from a2a_interop._key_shapes import keys_in
from a2a_interop._text import one_line

REDACTED = "[redacted]"
PIECE = 12
"""Any run of this many characters from a secret is hidden, wherever the rest of it went."""

_SECRET_NAME = re.compile(
    r"authorization|cookie|passw(or)?d|secret|credential|signature|assertion"
    r"|(^|[-_])(auth|jwt)($|[-_])|(?<!page)(?<!page[-_])(?<!idempotency-)(token|key)$",
    re.IGNORECASE,
)
_USERINFO = re.compile(r"(?<=://)[^\s/?#\"\\]{1,2048}(?=@)")
# As people type it, a password may hold the marks that would end the host.
_TYPED_USERINFO = re.compile(r"([^/?#]{4,}|[^/?#:\[]*:(?!\d+[/?#]).+)(?=@)")
_AWS_SIGNATURE = re.compile(r"(?<=Signature=)[0-9a-f]{64}")
_SHORTENED = re.compile(r"… \([\d,]+ more characters\)")
_SHORTEST_CUT = 4
# A value such as `1` or `prod` is in much other text, so it is hidden only as part of a query.
_COMMON_VALUE = re.compile(r".{0,5}|[A-Za-z]{6,7}", re.DOTALL)
_ESCAPE = r"(?<=%[0-9A-Fa-f]{2})|(?<=%25[0-9A-Fa-f]{2})|(?<=\\u00[0-9A-Fa-f]{2})|(?<=\\[nrt])"
_EQUALS = r"(?:=|(?i:%(?:25)*3D|\\+u003D|&#x3D;|&#61;))"
_QUERY_MARK = r"(?:[?&#]|&amp;|(?i:%(?:25)*(?:3F|26)|\\u0026))"
# Every run of PIECE characters holds a block that starts at a multiple of the block's length.
_BLOCK = PIECE // 2

Span = tuple[int, int]


def names_a_secret(header: str) -> bool:
    return header.lower() != "www-authenticate" and bool(_SECRET_NAME.search(header))


class Redactor:
    """Knows each secret that a run has handled, and the headers that carry one."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._headers: set[str] = set()
        self._forms: set[str] = set()
        self._short_forms: set[str] = set()
        self._pieces: set[str] = set()
        self._blocks: set[str] = set()
        self._beginnings: set[str] = set()
        self._parameters: set[re.Pattern[str]] = set()
        for secret in secrets:
            self.add(secret)

    def add(self, secret: str) -> None:
        for form in _forms(secret) - self._forms if secret else ():
            self._forms.add(form)
            self._beginnings.update(form[:size] for size in range(_SHORTEST_CUT, PIECE))
            if len(form) < PIECE:
                self._short_forms.add(form)
            else:
                self._pieces.update(_runs(form, PIECE))
                self._blocks.update(_runs(form, _BLOCK))

    def add_address(self, address: str) -> None:
        """Each value in its query and fragment, and its user name and password, however typed."""
        rest, _, fragment = address.partition("#")
        public, _, query = rest.partition("?")
        items = [item.partition("=") for item in f"{query}&{fragment}".split("&")]
        if userinfo := _TYPED_USERINFO.match(address.split("://", 1)[-1]):
            self.add(userinfo[0])
        for name, equals, value in items:
            if value.strip("="):
                self._add_parameter(name, value, public)
            # A token may stand alone, and then any equals signs are its padding.
            elif not equals or len(name) >= PIECE:
                self._add_parameter("", name, public)

    def _add_parameter(self, name: str, value: str, public: str) -> None:
        values = _readings(value) - {""}
        for each in values:
            if not _COMMON_VALUE.fullmatch(unquote(value)) and each not in public:
                self.add(each)
        if values:
            start = rf"(?:(?<![\w-])|{_ESCAPE}){_any_form(_readings(name))}{_EQUALS}"
            pattern = rf"{start if name else _QUERY_MARK}({_any_form(values)})(?![^\W_])"
            self._parameters.add(re.compile(pattern))

    def add_header(self, name: str) -> None:
        self._headers.add(name.lower())

    def is_secret_header(self, name: str) -> bool:
        return name.lower() in self._headers or names_a_secret(name)

    def header(self, name: str, value: str) -> str:
        return REDACTED if self.is_secret_header(name) else self.text(value)

    def text(self, text: str) -> str:
        return self.texts([text])[0]

    def texts(self, chunks: Sequence[str]) -> list[str]:
        """Redact the chunks of one text, so that a secret is found across their boundaries."""
        whole = "".join(chunks)
        spans = _merged([*self._whole_secrets(whole), *self._parts_of_secrets(whole)])
        bounds = pairwise(accumulate(map(len, chunks), initial=0))
        return [_hide(whole, start, end, spans) for start, end in bounds]

    def _whole_secrets(self, text: str) -> Iterator[Span]:
        for match in (*_USERINFO.finditer(text), *_AWS_SIGNATURE.finditer(text)):
            yield match.span()
        for parameter in self._parameters:
            yield from (match.span(1) for match in parameter.finditer(text))
        yield from (key.span for key in keys_in(text))
        for form in self._short_forms:
            start = -1
            while (start := text.find(form, start + 1)) >= 0:
                yield start, start + len(form)

    def _parts_of_secrets(self, text: str) -> Iterator[Span]:
        for match in _SHORTENED.finditer(text):
            end = match.start()
            for start in range(max(0, end - PIECE), end):
                if text[start:end] in self._beginnings:
                    yield start, end
        for block in range(0, len(text) if self._blocks else 0, _BLOCK):
            if text[block : block + _BLOCK] in self._blocks:
                for start in range(max(0, block - _BLOCK), block + 1):
                    if text[start : start + PIECE] in self._pieces:
                        yield start, start + PIECE


def without_secrets_of(addresses: Iterable[str], text: str) -> str:
    redactor = Redactor()
    for address in addresses:
        redactor.add_address(address)
    return redactor.text(text)


def _readings(typed: str) -> set[str]:
    return {typed, unquote(typed), unquote_plus(typed)}


def _any_form(texts: Iterable[str]) -> str:
    forms = {form for text in texts for form in _forms(text)}
    return f"(?:{'|'.join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form))))})"


def _forms(secret: str) -> set[str]:
    """The secret as it may look after an agent, or this program, has encoded it."""
    raw = secret.encode(errors="surrogatepass")
    escaped = json.dumps(secret)[1:-1]
    percent = quote(raw, safe="")
    forms = {
        secret,
        one_line(secret),
        html.escape(secret),
        repr(secret)[1:-1],
        escaped,
        escaped.replace("/", "\\/"),
        re.sub(r"[<>&='+]", lambda match: f"\\u{ord(match[0]):04x}", escaped),
        re.sub(r"[<>&]", lambda match: f"\\u{ord(match[0]):04x}", escaped),
        json.dumps(escaped)[1:-1],
        json.dumps(secret, ensure_ascii=False)[1:-1],
        percent,
        re.sub("%..", lambda match: match[0].lower(), percent),
        quote(percent),
        "".join(f"%{byte:02X}" for byte in raw),
        "".join(f"%{byte:02x}" for byte in raw),
        quote(raw),
        quote_plus(raw),
    }
    # Base64 spells a text in three ways, by where it starts within a group of three bytes.
    for offset, mixed in enumerate((0, 2, 3)):
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        own = encoded[mixed : (offset + len(raw)) * 4 // 3]
        for form in (own, encoded) if offset == 0 else (own,):
            if len(form) >= _BLOCK:
                forms |= {form, form.replace("+", "-").replace("/", "_")}
    return forms


def _runs(text: str, size: int) -> Iterator[str]:
    return (text[start : start + size] for start in range(len(text) - size + 1))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _hide(text: str, start: int, end: int, spans: list[Span]) -> str:
    kept = []
    for hidden_start, hidden_end in spans:
        if max(start, hidden_start) < min(end, hidden_end):
            kept += [text[start:hidden_start], REDACTED]
            start = hidden_end
    return "".join([*kept, text[start:end]])
