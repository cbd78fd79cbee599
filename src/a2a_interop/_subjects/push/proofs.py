"""Agents that mishandle a push config, or send the wrong notifications."""

from collections.abc import Callable

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import PUSH, proofs_about
from a2a_interop._faults.edits import setting
from a2a_interop._faults.proof import pair_proof
from a2a_interop._faults.requests import refusing
from a2a_interop._reference.server.agent import Request
from a2a_interop._subjects.push.checks import authorization, delivered, token
from a2a_interop._subjects.push.scenarios import PUSHED
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation, State

_PUSH_CHECKS = (delivered, authorization, token)
_PUSH = checks_on(PUSHED[0], *_PUSH_CHECKS)
_capability = proofs_about("capability", capabilities=PUSH)


class _KeepsConfigs(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        return {} if request.operation is Operation.DELETE_PUSH else super()._push_config(request)


class _IgnoresConfigIds(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        if request.operation is Operation.GET_PUSH:
            for config in self._find(request, "taskId").push_configs.values():
                return config
        return super()._push_config(request)


def _notifying(edit: Callable[[Json, Json], tuple[Json, Json] | None]) -> type[AlteredAgent]:
    """`edit` gives the config and the event to use, or None to send nothing."""

    class Notifying(AlteredAgent):
        async def _notify(self, config: Json, event: Json) -> None:
            if edited := edit(config, event):
                await super()._notify(*edited)

    return Notifying


def _only_the_end(config: Json, event: Json) -> tuple[Json, Json] | None:
    update = event.get("statusUpdate")
    if not update or update["status"]["state"] != State.COMPLETED:
        return None
    task = {"id": update["taskId"], "contextId": update["contextId"], "status": update["status"]}
    return config, {"task": task}


PROOFS = [
    _capability(
        "push is only declared",
        {"card/declared-push": "-32003"},
        before=refusing(ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED, Operation.CREATE_PUSH),
    ),
    _capability(
        "push configs are not listed",
        {"push/round-trip": "no config"},
        after={Operation.LIST_PUSH: setting("configs", [])},
    ),
    _capability(
        "any config id", {"push/unknown-config": "a successful response"}, base=_IgnoresConfigIds
    ),
    _capability("push configs stay", {"push/delete": "to be gone"}, base=_KeepsConfigs),
    pair_proof("a server that pushes one Task, at the end", _PUSH, base=_notifying(_only_the_end)),
    pair_proof(
        "a server that keeps a push config and sends nothing",
        _PUSH,
        {"push/delivered": "it got nothing"},
        base=_notifying(lambda config, event: None),
    ),
    pair_proof(
        "a server that pushes events with no StreamResponse around them",
        _PUSH,
        {"push/delivered": "expected a POST of one StreamResponse"},
        base=_notifying(lambda config, event: (config, next(iter(event.values())))),
    ),
    pair_proof(
        "a server that pushes to the URL alone",
        _PUSH,
        {"push/authorization": "no such header", "push/token": "it is in none"},
        base=_notifying(lambda config, event: ({"url": config["url"]}, event)),
    ),
]
