"""Writes a request or a command as one line for a POSIX shell, with variables for its secrets."""

import re
import shlex
from collections.abc import Iterator, Sequence

import httpx

from a2a_interop._redaction import REDACTED, Redactor
from a2a_interop._text import one_line
from a2a_interop._wire.exchange import Exchange

_HEADERS_THAT_CURL_SETS = {"host", "content-length", "connection", "accept-encoding", "user-agent"}
# Well short of what a system lets one argument hold, even with every byte escaped.
_BODY_LIMIT = 24_000
_HIDDEN_VALUE = re.compile(rf"([?&](?:[^?&=]*=)?){re.escape(REDACTED)}(?=&|$)")
_LITERAL_BYTES = frozenset(range(32, 127)) - frozenset(b"%\\'-")


class CallerHeaders(httpx.Headers):
    """A request's headers, with how curl would present the same caller."""

    def __init__(
        self, headers: httpx.Headers, curl_words: Sequence[str], parameters: Sequence[str]
    ) -> None:
        super().__init__(headers)
        self.curl_words = curl_words
        # The headers and query parameters that `curl_words` stand for.
        self.credential_names: set[str] = set()
        self.credential_parameters = parameters


def curl_line(exchange: Exchange, redactor: Redactor) -> str | None:
    """None where curl could not repeat the request: for gRPC, and for a very long body."""
    headers = exchange.request_headers
    is_grpc = headers.get("content-type", "").startswith("application/grpc")
    is_http = exchange.url.startswith(("http://", "https://")) and not is_grpc
    if not is_http or len(exchange.request_body) > _BODY_LIMIT:
        return None
    caller = headers if isinstance(headers, CallerHeaders) else CallerHeaders(headers, (), ())
    url = exchange.url
    for name in caller.credential_parameters:
        url = str(httpx.URL(url).copy_remove_param(name))
    words = ["curl", "-isSN", "--globoff", "-X", _word(exchange.method), *caller.curl_words]
    words += _header_words(caller, redactor)
    if body := redactor.text(exchange.request_body.decode(errors="surrogateescape")):
        if "content-type" not in headers:
            words += ["-H", "Content-Type:"]
        if one_line(body) == body:
            words += ["--data-raw", shlex.quote(body)]
        else:
            words = [_printf(body), "|", *words, "--data-binary", "@-"]
    return " ".join([*words, "--url", _url_word(redactor.text(url))])


def command_line(words: Sequence[str], redactor: Redactor) -> str:
    return " ".join(_url_word(redactor.text(word)) for word in words)


def _url_word(url: str) -> str:
    """The hidden value of `stage` becomes $QUERY_STAGE."""
    pieces = _HIDDEN_VALUE.split(url)
    word = _word(pieces[0])
    for start, rest in zip(pieces[1::2], pieces[2::2], strict=True):
        variable = _variable(f"QUERY_{start[1:-1]}".rstrip("_"))
        word += f"{_word(start)}{variable}{rest and _word(rest)}"
    return word


def _variable(name: str) -> str:
    return f'"${re.sub("[^A-Z0-9]", "_", name.upper())}"'


def _header_words(headers: CallerHeaders, redactor: Redactor) -> Iterator[str]:
    for raw_name, raw_value in headers.raw:
        name, value = raw_name.decode("latin-1"), raw_value.decode(errors="surrogateescape")
        # To curl, a header that starts with @ is a file to read.
        if name.lower() in _HEADERS_THAT_CURL_SETS | headers.credential_names or name[:1] == "@":
            continue
        yield "-H"
        if not value:
            yield _word(f"{name};")
        elif not redactor.is_secret_header(name):
            yield _word(f"{name}: {redactor.text(value)}")
        elif name.lower() == "authorization" and value.startswith("Bearer "):
            yield '"Authorization: Bearer $TOKEN"'
        else:
            yield _word(f"{name}: ") + _variable(name)


def _word(text: str) -> str:
    return shlex.quote(text) if one_line(text) == text else f'"$({_printf(text)})"'


def _printf(text: str) -> str:
    """A command that writes the bytes of `text`, itself in printable ASCII."""
    data = text.encode(errors="surrogateescape")
    spelled = "".join(chr(byte) if byte in _LITERAL_BYTES else f"\\{byte:03o}" for byte in data)
    return f"printf '{spelled}'"
