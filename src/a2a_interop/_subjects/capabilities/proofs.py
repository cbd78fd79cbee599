"""Agents that lack what their card declares, or offer what it does not."""

from a2a_interop._faults.altered_agent import AlteredAgent, refusing, setting
from a2a_interop._faults.altered_server import agent_proof
from a2a_interop._reference.server.agent import Request
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation

PUSH = {"pushNotifications": True}
EXTENSION = "https://extensions.example/audit/v1"


def requires_extension(card: Json) -> None:
    card["capabilities"]["extensions"] = [{"uri": EXTENSION, "required": True}]


class _StreamsAnyway(AlteredAgent):
    def _require(self, capability: str, code: ErrorCode) -> None:
        if capability != "streaming":
            super()._require(capability, code)


class _KeepsConfigs(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        return {} if request.operation is Operation.DELETE_PUSH else super()._push_config(request)


class _IgnoresConfigIds(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        if request.operation is Operation.GET_PUSH:
            for config in self._find(request, "taskId").push_configs.values():
                return config
        return super()._push_config(request)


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
    agent_proof(
        "capability: push is only declared",
        {"card/declared-push": "-32003"},
        before=refusing(ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED, Operation.CREATE_PUSH),
        capabilities=PUSH,
    ),
    agent_proof(
        "capability: push configs are not listed",
        {"push/round-trip": "no config"},
        after={Operation.LIST_PUSH: setting("configs", [])},
        capabilities=PUSH,
    ),
    agent_proof(
        "capability: any config id",
        {"push/unknown-config": "a successful response"},
        base=_IgnoresConfigIds,
        capabilities=PUSH,
    ),
    agent_proof(
        "capability: push configs stay",
        {"push/delete": "to be gone"},
        base=_KeepsConfigs,
        capabilities=PUSH,
    ),
]
