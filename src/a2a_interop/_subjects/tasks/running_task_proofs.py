"""Proofs of the checks on polling, cancel, resubscribe and push notifications."""

from collections.abc import AsyncIterator, Callable
from typing import Any

from a2a_interop._core import Check
from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.proof import pair_proof
from a2a_interop._reference.server.agent import Request
from a2a_interop._subjects.push.checks import authorization, delivered, token
from a2a_interop._subjects.push.scenarios import PUSHED
from a2a_interop._subjects.streams.resubscribe_scenarios import RESUMED
from a2a_interop._subjects.streams.subscription_checks import resubscribe
from a2a_interop._subjects.tasks.running_task_checks import cancel_stops_work, polling
from a2a_interop._subjects.tasks.running_task_scenarios import CANCELED, POLLED
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import Operation, State

_PUSH_CHECKS = (delivered, authorization, token)
_PUSH = checks_on(PUSHED[0], *_PUSH_CHECKS)


def _everything(count: int) -> list[Check[Any]]:
    return [
        *checks_on(POLLED[:count], polling),
        *checks_on(CANCELED[:count], cancel_stops_work),
        *checks_on(RESUMED[:count], resubscribe),
        *checks_on(PUSHED[:count], *_PUSH_CHECKS),
    ]


class _KeepingNoArtifacts(AlteredAgent):
    def _get(self, request: Request) -> Json:
        return self._find(request, "id").snapshot(artifacts=False)


class _CancelingInNameOnly(AlteredAgent):
    def _cancel(self, request: Request) -> Json:
        task = self._find(request, "id")
        task.set_state(State.CANCELED)
        return task.snapshot()


class _EndingWithItsStream(AlteredAgent):
    def stream(self, request: Request) -> AsyncIterator[Json]:
        if request.operation is Operation.SUBSCRIBE:
            self._cancel(request)
        return super().stream(request)


class _SubscribingInSilence(AlteredAgent):
    async def stream(self, request: Request) -> AsyncIterator[Json]:
        async for event in super().stream(request):
            if request.operation is Operation.STREAM or "task" not in event:
                yield event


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
    pair_proof(
        "a pair that follows its tasks over each binding",
        _everything(3),
        grpc=True,
    ),
    pair_proof(
        "a pair that follows its tasks in 0.3", _everything(1), server_variant="legacy-card"
    ),
    pair_proof("a server that pushes one Task, at the end", _PUSH, base=_notifying(_only_the_end)),
    pair_proof(
        "a 0.3 server whose subscription is silent until the next update",
        checks_on(RESUMED[0], resubscribe),
        base=_SubscribingInSilence,
        server_variant="legacy-card",
    ),
    pair_proof(
        "a server whose GetTask has no artifacts",
        checks_on(POLLED[0], polling),
        {"task/polling": "expected GetTask to give"},
        base=_KeepingNoArtifacts,
    ),
    pair_proof(
        "a server that cancels in name only",
        checks_on(CANCELED[0], cancel_stops_work),
        {"task/cancel-stops-work": "the canceled task called its tool"},
        base=_CancelingInNameOnly,
    ),
    pair_proof(
        "a server whose task ends with its stream",
        checks_on(RESUMED[0], resubscribe),
        {"stream/resubscribe": "the task has ended"},
        base=_EndingWithItsStream,
    ),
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
