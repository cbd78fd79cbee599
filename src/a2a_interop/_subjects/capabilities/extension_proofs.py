"""Agents that misread the extensions which a caller asks for."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import Response

from a2a_interop._faults.conversing import thorough_proof
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.guards import Incoming
from a2a_interop._faults.proof import blocking, passing, proofs_about
from a2a_interop._faults.responses import Buffered, chained, error_response, rewriting
from a2a_interop._gateway.ingress import with_body
from a2a_interop._gateway.listener import Ingress
from a2a_interop._wire.protocol import EXTENSIONS_HEADER, ErrorCode, Operation

_URI = "https://extensions.example/audit/v1"
_NEGOTIATED, _REQUIRED = "rpc/extensions-negotiated", "card/required-extensions"


def _declaring(*, required: bool) -> Edit:
    return lambda card: card["capabilities"].update(
        extensions=[{"uri": _URI, "required": required}]
    )


def _refusing(code: ErrorCode, is_due: Callable[[str, Operation], object]) -> Ingress:
    """`is_due` gets a message's header."""

    def rule(request: Request, body: bytes) -> Response | None:
        operation = Incoming(request, body).operation
        header = request.headers.get(EXTENSIONS_HEADER, "")
        if operation and operation.sends_message and is_due(header, operation):
            return error_response(body, code, "about the extensions")
        return None

    return with_body(rule)


def _demanding(is_met: Callable[[str, Operation], object]) -> Ingress:
    return _refusing(ErrorCode.EXTENSION_SUPPORT_REQUIRED, lambda *asked: not is_met(*asked))


def _echo(buffered: Buffered) -> None:
    buffered.headers[EXTENSIONS_HEADER] = buffered.request.headers.get(EXTENSIONS_HEADER, "")


_optional = proofs_about("optional extension", thorough_proof, card=_declaring(required=False))
_required = proofs_about("required extension", thorough_proof, card=_declaring(required=True))
_NEEDS_METADATA = _refusing(ErrorCode.INVALID_PARAMS, lambda header, _: _URI in header)
_UNBUFFERED = {"streaming": False}

PROOFS = [
    passing(_optional("it is taken"), _NEGOTIATED),
    blocking(_optional("it needs metadata", app=_NEEDS_METADATA), _NEGOTIATED),
    _optional(
        "it crashes",
        {_NEGOTIATED: "the card's extensions"},
        app=_refusing(ErrorCode.INTERNAL, lambda header, _: _URI in header),
    ),
    _optional(
        "an unknown one is refused",
        {_NEGOTIATED: "to be ignored"},
        app=_refusing(ErrorCode.INVALID_PARAMS, lambda header, _: "unknown" in header),
    ),
    _optional(
        "any is said to be activated",
        {_NEGOTIATED: "made up"},
        app=rewriting(_echo),
        capabilities=_UNBUFFERED,
    ),
    _optional(
        "it needs metadata, and any is said to be activated",
        {_NEGOTIATED: "made up"},
        app=chained(_NEEDS_METADATA, rewriting(_echo)),
        capabilities=_UNBUFFERED,
    ),
    passing(
        _required("it is demanded", app=_demanding(lambda header, _: _URI in header.split(","))),
        *(_REQUIRED, _NEGOTIATED),
    ),
    _required(
        "any version will do",
        {_REQUIRED: "another version"},
        app=_demanding(lambda header, _: _URI in header),
    ),
    _required(
        "a stream needs none",
        {_REQUIRED: "a stream"},
        app=_demanding(lambda header, operation: operation.streams or _URI in header.split(",")),
    ),
    _required(
        "it must be the only one",
        {_NEGOTIATED: "-32008"},
        app=_demanding(lambda header, _: header == _URI),
    ),
]
