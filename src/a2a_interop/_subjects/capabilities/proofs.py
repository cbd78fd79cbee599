"""Agents that lack what their card declares, or offer what it does not."""

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_server import agent_proof
from a2a_interop._faults.requests import refusing
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation

EXTENSION = "https://extensions.example/audit/v1"


def requires_extension(card: Json) -> None:
    card["capabilities"]["extensions"] = [{"uri": EXTENSION, "required": True}]


class _StreamsAnyway(AlteredAgent):
    def _require(self, capability: str, code: ErrorCode) -> None:
        if capability != "streaming":
            super()._require(capability, code)


PROOFS = [
    agent_proof(
        "capability: streams undeclared",
        {"card/undeclared-streaming": "a successful response"},
        base=_StreamsAnyway,
        capabilities={"streaming": False},
    ),
    agent_proof(
        "capability: push is no method",
        {"card/undeclared-push": "-32601"},
        instead={ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED: ErrorCode.METHOD_NOT_FOUND},
    ),
    agent_proof(
        "capability: the extended card crashes",
        {"card/undeclared-extended-card": "-32603"},
        before=refusing(ErrorCode.INTERNAL, Operation.EXTENDED_CARD),
    ),
    agent_proof(
        "capability: the extended card is only declared",
        {"card/declared-extended-card": "-32004"},
        before=refusing(ErrorCode.UNSUPPORTED_OPERATION, Operation.EXTENDED_CARD),
        capabilities={"extendedAgentCard": True},
    ),
    agent_proof(
        "capability: a required extension is not",
        {"card/required-extensions": "a successful response"},
        card=requires_extension,
    ),
]
