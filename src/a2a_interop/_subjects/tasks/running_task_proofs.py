"""Trials of the checks on polling, cancel, resubscribe and push notifications."""

from collections.abc import AsyncIterator, Callable
from functools import partial

from a2a_interop._core.case import Probe, probes
from a2a_interop._core.scenario import Scenario
from a2a_interop._faults.altered_pair import pair_proof
from a2a_interop._faults.scripted_servers import serving
from a2a_interop._kit.hosting import Build
from a2a_interop._reference import stack as reference
from a2a_interop._reference.caller import connect
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.full_agent import FullAgent
from a2a_interop._subjects.tasks import running_task_checks as checks
from a2a_interop._subjects.tasks import running_task_scenarios as held
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import Binding, Operation, State

_PUSH_CHECKS = (checks.delivered, checks.authorization, checks.token)
_PUSH = probes(held.PUSHED[0], *_PUSH_CHECKS)
# For servers that are known never to send what is awaited.
_IMPATIENT_PUSH = probes(
    Scenario(partial(held.pushed, binding=Binding.JSONRPC, patience=0.5)), *_PUSH_CHECKS
)


def _everything(count: int) -> list[Probe]:
    return [
        *probes(held.POLLED[:count], checks.polling),
        *probes(held.CANCELED[:count], checks.cancel_stops_work),
        *probes(held.RESUMED[:count], checks.resubscribe),
        *probes(held.PUSHED[:count], *_PUSH_CHECKS),
    ]


class _KeepingNoArtifacts(FullAgent):
    def _get(self, request: Request) -> Json:
        return self._find(request, "id").snapshot(artifacts=False)


class _CancelingInNameOnly(FullAgent):
    def _cancel(self, request: Request) -> Json:
        task = self._find(request, "id")
        task.set_state(State.CANCELED)
        return task.snapshot()


class _EndingWithItsStream(FullAgent):
    def stream(self, request: Request) -> AsyncIterator[Json]:
        if request.operation is Operation.SUBSCRIBE:
            self._cancel(request)
        return super().stream(request)


class _SubscribingInSilence(FullAgent):
    async def stream(self, request: Request) -> AsyncIterator[Json]:
        async for event in super().stream(request):
            if request.operation is Operation.STREAM or "task" not in event:
                yield event


def _notifying(edit: Callable[[Json, Json], tuple[Json, Json] | None]) -> Build:
    """`edit` gives the config and the event to use, or None to send nothing."""

    class Notifying(FullAgent):
        async def _notify(self, config: Json, event: Json) -> None:
            if edited := edit(config, event):
                await super()._notify(*edited)

    return serving(Notifying)


def _only_the_end(config: Json, event: Json) -> tuple[Json, Json] | None:
    update = event.get("statusUpdate")
    if not update or update["status"]["state"] != State.COMPLETED:
        return None
    task = {"id": update["taskId"], "contextId": update["contextId"], "status": update["status"]}
    return config, {"task": task}


PROOFS = [
    pair_proof(
        "a pair that follows its tasks over each binding",
        _everything(3),
        client=connect,
        server=partial(reference.build, grpc=True),
    ),
    pair_proof(
        "a pair that follows its tasks in 0.3", _everything(1), server_variant="legacy-card"
    ),
    pair_proof(
        "a server that pushes one Task, at the end", _PUSH, server=_notifying(_only_the_end)
    ),
    pair_proof(
        "a 0.3 server whose subscription is silent until the next update",
        probes(held.RESUMED[0], checks.resubscribe),
        server=serving(_SubscribingInSilence),
        server_variant="legacy-card",
    ),
    pair_proof(
        "a server whose GetTask has no artifacts",
        probes(held.POLLED[0], checks.polling),
        {"task/polling": "expected GetTask to give"},
        server=serving(_KeepingNoArtifacts),
    ),
    pair_proof(
        "a server that cancels in name only",
        probes(held.CANCELED[0], checks.cancel_stops_work),
        {"task/cancel-stops-work": "the canceled task called its tool"},
        server=serving(_CancelingInNameOnly),
    ),
    pair_proof(
        "a server whose task ends with its stream",
        probes(held.RESUMED[0], checks.resubscribe),
        {"stream/resubscribe": "the task has ended"},
        server=serving(_EndingWithItsStream),
    ),
    pair_proof(
        "a server that keeps a push config and sends nothing",
        _IMPATIENT_PUSH,
        {"push/delivered": "it got nothing"},
        server=_notifying(lambda config, event: None),
    ),
    pair_proof(
        "a server that pushes events with no StreamResponse around them",
        _PUSH,
        {"push/delivered": "expected a POST of one StreamResponse"},
        server=_notifying(lambda config, event: (config, next(iter(event.values())))),
    ),
    pair_proof(
        "a server that pushes to the URL alone",
        _PUSH,
        {"push/authorization": "no such header", "push/token": "it is in none"},
        server=_notifying(lambda config, event: ({"url": config["url"]}, event)),
    ),
]
