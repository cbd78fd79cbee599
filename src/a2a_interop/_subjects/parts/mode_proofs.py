"""Agents that do not take what their cards declare, or give what they do not."""

import base64

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, REST
from a2a_interop._faults.conversing import ConversingAgent, thorough_proof
from a2a_interop._faults.edits import Edit, setting
from a2a_interop._faults.proof import passing, proofs_about
from a2a_interop._faults.requests import in_messages, message_of, refusing_if
from a2a_interop._faults.responses import limiting_bodies
from a2a_interop._faults.work import ANSWER, says
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode
from a2a_interop._wire.reply import parts_of

_INPUTS, _UNDECLARED = "parts/declared-inputs", "parts/undeclared-input"
_LARGE, _ALL_TEXT, _OUTPUTS = "parts/large-file", "parts/all-text", "parts/declared-outputs"
_modes = proofs_about("modes", thorough_proof, takes_files=True)


def _refusing(kind: str, code: ErrorCode = ErrorCode.INVALID_PARAMS) -> type[ConversingAgent]:
    class Refusing(ConversingAgent):
        def admit(self, part: Json) -> None:
            if kind in (*part, part.get("mediaType")):
                raise Refusal(code, "not this")
            super().admit(part)

    return Refusing


class _TakesAnything(ConversingAgent):
    def admit(self, part: Json) -> None: ...


class _ReadsTheFirstPart(ConversingAgent):
    def read(self, parts: list[Json]) -> str:
        return super().read(parts[:1])


class _NeedsText(ConversingAgent):
    def _start(self, request: Request) -> Task:
        if list(map(list, parts_of(message_of(request)))) == [["data"]]:
            raise Refusal(ErrorCode.INTERNAL, "'text'")
        return super()._start(request)


def _encoding_twice(message: Json) -> None:
    for part in message.get("parts", []):
        if len(part.get("raw", "")) in range(1, 10_000):
            part["raw"] = base64.b64encode(part["raw"].encode()).decode()


def _declaring(*modes: str) -> Edit:
    return setting("defaultInputModes", ["text/plain", *modes])


PROOFS = [
    passing(
        _modes("all that is declared is taken", dialects=[JSONRPC, REST, JSONRPC_0_3]),
        *(_INPUTS, _UNDECLARED, _LARGE, _ALL_TEXT, _OUTPUTS),
    ),
    passing(_modes("any type is declared", card=_declaring("*/*"), base=_TakesAnything), _INPUTS),
    passing(_modes("a large file gets 413", app=limiting_bodies(2**20, 413, "No")), _LARGE),
    passing(
        _modes(
            "a reader chokes on our stand-in for a video",
            card=_declaring("image/png", "video/mp4"),
            base=_refusing("video/mp4"),
        ),
        _INPUTS,
    ),
    _modes("a declared image is refused", {_INPUTS: "image/png"}, base=_refusing("image/png")),
    _modes("data alone crashes", {_INPUTS: "no text beside it"}, base=_NeedsText),
    _modes("data is refused", {_INPUTS: "a data part"}, base=_refusing("data")),
    _modes(
        "a file is encoded twice", {_INPUTS: "other content"}, before=in_messages(_encoding_twice)
    ),
    _modes("an undeclared file is taken", {_UNDECLARED: "was taken"}, base=_TakesAnything),
    _modes(
        "an undeclared file crashes",
        {_UNDECLARED: "-32603"},
        base=_refusing("audio/wav", ErrorCode.INTERNAL),
    ),
    _modes(
        "a large file crashes",
        {_LARGE: "HTTP 500"},
        app=limiting_bodies(2**20, 500, "Internal Server Error"),
    ),
    _modes("only the first part is read", {_ALL_TEXT: "both text parts"}, base=_ReadsTheFirstPart),
    _modes(
        "an undeclared file comes back",
        {_OUTPUTS: "image/gif"},
        work=says(ANSWER, {"raw": "AAEC", "mediaType": "image/gif"}),
    ),
    _modes(
        "a caller who accepts only text is refused",
        {_OUTPUTS: "accepts text/plain"},
        before=refusing_if(
            lambda request: "acceptedOutputModes" in str(request.params),
            ErrorCode.CONTENT_TYPE_NOT_SUPPORTED,
            "incompatible modes",
        ),
    ),
]
