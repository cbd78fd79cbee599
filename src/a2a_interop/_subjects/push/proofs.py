"""Agents that mishandle a push config, or send the wrong notifications."""

from collections.abc import Callable, Mapping
from typing import Any

import httpx
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, PUSH, REST
from a2a_interop._faults.edits import setting
from a2a_interop._faults.guards import Incoming
from a2a_interop._faults.proof import Proof, blocking, giving, pair_proof, passing, proofs_about
from a2a_interop._faults.requests import refusing
from a2a_interop._faults.work import takes
from a2a_interop._gateway.ingress import with_body
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._results import Verdict
from a2a_interop._subjects.push.delivery_checks import authorization, delivered, token
from a2a_interop._subjects.push.delivery_scenarios import PUSHED
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import (
    LEGACY,
    TERMINAL_STATES,
    Binding,
    Dialect,
    ErrorCode,
    Operation,
    State,
)

_Push = tuple[Json, Json] | None
"""The config and the event to use, or None to send nothing."""
_capability = proofs_about("capability", capabilities=PUSH)
_ON_CONFIGS = ("push/round-trip", "push/unknown-config", "push/delete")
_OPTIONAL_IN_0_3 = (Operation.SUBSCRIBE, Operation.LIST_PUSH, Operation.DELETE_PUSH)
_REST_0_3 = Dialect(Binding.REST, LEGACY)


class _KeepsConfigs(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        return {} if request.operation is Operation.DELETE_PUSH else super()._push_config(request)


class _IgnoresConfigIds(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        if request.operation is Operation.GET_PUSH:
            for config in self._find(request, "taskId").push_configs.values():
                return config
        return super()._push_config(request)


class _ConfigsEndWithTheTask(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        for task in self._tasks.values():
            if task.state in TERMINAL_STATES:
                task.push_configs.clear()
        return super()._push_config(request)


class _ConfiguresOnlyRunningTasks(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        if self._find(request, "taskId").state in TERMINAL_STATES:
            raise Refusal(ErrorCode.UNSUPPORTED_OPERATION, "the task has ended")
        return super()._push_config(request)


class _StoresNoConfig(AlteredAgent):
    def _push_config(self, request: Request) -> Json:
        self._find(request, "taskId").push_configs.clear()
        return super()._push_config(request)


def _no_route(request: HttpRequest, body: bytes) -> Response | None:
    """As a web framework answers, whose route for GetTask takes any last segment."""
    operation = Incoming(request, body).operation
    if operation is Operation.SUBSCRIBE:
        return JSONResponse({"code": ErrorCode.TASK_NOT_FOUND, "message": "no such task"}, 404)
    statuses = {Operation.LIST_PUSH: 404, Operation.DELETE_PUSH: 405}
    return Response(status_code=statuses[operation]) if operation in statuses else None


def _without_optional_methods(how: str, **options: Any) -> Proof:
    proof = _capability(f"0.3 without its optional methods, by {how}", work=takes(20), **options)
    proof = giving(Verdict.UNSUPPORTED, proof, "stream/subscribe", "push/delete")
    return passing(proof, "push/round-trip", "push/unknown-config", "task/not-found")


def _pushing(
    what: str, fails: Mapping[str, str], edit: Callable[[Json, Json], _Push], **options: Any
) -> Proof:
    class Notifying(AlteredAgent):
        async def _notify(self, config: Json, event: Json) -> httpx.Response:
            edited = edit(config, event)
            return await super()._notify(*edited) if edited else httpx.Response(200)

    checks = checks_on(PUSHED[0], delivered, authorization, token)
    return pair_proof(f"a server that {what}", checks, fails, base=Notifying, **options)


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
    blocking(
        _capability("configs end with their quick task", base=_ConfigsEndWithTheTask), *_ON_CONFIGS
    ),
    passing(
        _capability(
            "configs end with their slow task",
            base=_ConfigsEndWithTheTask,
            holds=True,
            dialects=[JSONRPC, REST, JSONRPC_0_3],
        ),
        *_ON_CONFIGS,
    ),
    passing(
        _capability(
            "only running tasks take configs", base=_ConfiguresOnlyRunningTasks, holds=True
        ),
        *("card/declared-push", *_ON_CONFIGS),
    ),
    blocking(
        _capability(
            "not even a running task keeps its config",
            {"push/round-trip": "no such push notification config"},
            base=_StoresNoConfig,
            holds=True,
        ),
        *_ON_CONFIGS[1:],
    ),
    blocking(
        _capability(
            "no config can be fetched",
            {"push/round-trip": "-32001"},
            before=refusing(ErrorCode.TASK_NOT_FOUND, Operation.GET_PUSH),
        ),
        *_ON_CONFIGS[1:],
    ),
    _capability(
        "1.0 without the methods that were optional",
        dict.fromkeys(["stream/subscribe", "push/round-trip", "push/delete"], "-32601")
        | dict.fromkeys(["task/not-found", "stream/ended-not-subscribable"], "-32601"),
        holds=True,
        before=refusing(ErrorCode.METHOD_NOT_FOUND, *_OPTIONAL_IN_0_3),
    ),
    *(
        _without_optional_methods(
            code.name, before=refusing(code, *_OPTIONAL_IN_0_3), dialects=[JSONRPC_0_3, _REST_0_3]
        )
        for code in (ErrorCode.METHOD_NOT_FOUND, ErrorCode.UNSUPPORTED_OPERATION)
    ),
    _capability(
        "0.3 without its optional methods, over gRPC",
        holds=True,
        before=refusing(ErrorCode.METHOD_NOT_FOUND, *_OPTIONAL_IN_0_3),
        dialects=[Dialect(Binding.GRPC, LEGACY)],
    ),
    _without_optional_methods("having no route", app=with_body(_no_route), dialects=[_REST_0_3]),
    _pushing(
        "pushes a body of its own in 0.3",
        {},
        lambda config, event: (config, {"news": event}),
        server_variant="legacy-card",
    ),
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
