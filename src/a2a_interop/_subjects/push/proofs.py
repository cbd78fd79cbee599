"""Agents that mishandle a push config, or send the wrong notifications."""

from collections.abc import Callable, Mapping

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import PUSH
from a2a_interop._faults.edits import setting
from a2a_interop._faults.proof import Proof, pair_proof, proofs_about
from a2a_interop._faults.requests import refusing
from a2a_interop._reference.server.agent import Request
from a2a_interop._subjects.push.checks import authorization, delivered, token
from a2a_interop._subjects.push.scenarios import PUSHED
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation, State

_Push = tuple[Json, Json] | None
"""The config and the event to use, or None to send nothing."""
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


def _pushing(what: str, fails: Mapping[str, str], edit: Callable[[Json, Json], _Push]) -> Proof:
    class Notifying(AlteredAgent):
        async def _notify(self, config: Json, event: Json) -> None:
            if edited := edit(config, event):
                await super()._notify(*edited)

    checks = checks_on(PUSHED[0], delivered, authorization, token)
    return pair_proof(f"a server that {what}", checks, fails, base=Notifying)


def _only_the_end(config: Json, event: Json) -> _Push:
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
    _pushing("pushes one Task, at the end", {}, _only_the_end),
    _pushing(
        "keeps a push config and sends nothing",
        {"push/delivered": "it got nothing"},
        lambda config, event: None,
    ),
    _pushing(
        "pushes events with no StreamResponse around them",
        {"push/delivered": "expected a POST of one StreamResponse"},
        lambda config, event: (config, next(iter(event.values()))),
    ),
    _pushing(
        "pushes to the URL alone",
        {"push/authorization": "no such header", "push/token": "it is in none"},
        lambda config, event: ({"url": config["url"]}, event),
    ),
]
