"""Agents that tell a webhook too little, too much or in the wrong order."""

from collections.abc import AsyncIterator, Callable

import httpx

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, PUSH, REST
from a2a_interop._faults.conversing import BOOK, UnhurriedAgent, thorough_proof, with_examples
from a2a_interop._faults.proof import blocking, passing, proofs_about
from a2a_interop._faults.requests import message_of, refusing_if
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.tasks import Task
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation, State

_DELIVERED = "push/delivered"
_HARMLESS = "push/failure-harmless"
_EVERY_CHECK = (
    _DELIVERED,
    _HARMLESS,
    "push/authorization",
    "push/token",
    "push/order",
    "push/stops",
)
_webhook = proofs_about("webhook", thorough_proof, base=UnhurriedAgent, capabilities=PUSH)


def _only_after(is_told: Callable[[Request], object]) -> type[UnhurriedAgent]:
    class Choosy(UnhurriedAgent):
        def _start(self, request: Request) -> Task:
            task = super()._start(request)
            if not is_told(request):
                self._deliveries.pop().cancel()
            return task

    return Choosy


def _without(key: str) -> type[UnhurriedAgent]:
    class Careless(UnhurriedAgent):
        async def _notify(self, config: Json, event: Json) -> httpx.Response:
            return await super()._notify(config | {key: None}, event)

    return Careless


def _rearranged(arrange: Callable[[list[Json]], list[Json]]) -> type[UnhurriedAgent]:
    class Batching(UnhurriedAgent):
        async def _deliver(self, task: Task, events: AsyncIterator[Json]) -> None:
            for event in arrange([each async for each in events]):
                for config in list(task.push_configs.values()):
                    await self._notify(config, event)

    return Batching


class _CachesConfigs(UnhurriedAgent):
    async def _deliver(self, task: Task, events: AsyncIterator[Json]) -> None:
        await super()._deliver(task, events)
        for url in self.heard[task.id]:
            await self._notify({"url": url}, {"task": task.snapshot()})

    def _push_config(self, request: Request) -> Json:
        task = self._tasks.get(request.params.get("taskId", ""))
        config = task.push_configs.get(request.params.get("id", "")) if task else None
        if task and config and request.operation is Operation.DELETE_PUSH:
            self.heard[task.id] += [config["url"]] * config["url"].startswith("http://")
        return super()._push_config(request)


class _TellsOnlyTheLatest(UnhurriedAgent):
    async def _deliver(self, task: Task, events: AsyncIterator[Json]) -> None:
        async for event in events:
            for config in list(task.push_configs.values())[-1:]:
                await self._notify(config, event)


class _FailsWithItsWebhook(UnhurriedAgent):
    async def _notify(self, config: Json, event: Json) -> httpx.Response:
        response, task = await super()._notify(config, event), self._tasks[config["taskId"]]
        if response.is_error and task.work and "task" in event:
            task.work.cancel()
            task.set_state(State.FAILED, "The notification was not delivered.")
        return response


class _DropsItsConfigsAtAWait(UnhurriedAgent):
    async def _deliver(self, task: Task, events: AsyncIterator[Json]) -> None:
        await super()._deliver(task, events)
        if task.state is State.INPUT_REQUIRED:
            task.push_configs.clear()


def _ignore_on_an_answer(request: Request) -> None:
    if "taskId" in message_of(request):
        request.params.pop("configuration", None)


def _has_a_private_webhook(request: Request) -> bool:
    return "http://127." in str(request.params)


PROOFS = [
    passing(_webhook("each is told", dialects=[JSONRPC, REST, JSONRPC_0_3]), *_EVERY_CHECK),
    passing(_webhook("each is told twice", base=_rearranged(lambda all: all * 2)), *_EVERY_CHECK),
    passing(
        _webhook("only the end is told", base=_rearranged(lambda all: all[-1:])), *_EVERY_CHECK
    ),
    blocking(
        _webhook(
            "a private address is refused",
            before=refusing_if(_has_a_private_webhook, ErrorCode.INVALID_PARAMS, "private address"),
        ),
        *_EVERY_CHECK,
    ),
    _webhook(
        "only a streamed message's is told",
        {_DELIVERED: "got nothing"},
        base=_only_after(lambda request: request.operation is Operation.STREAM),
    ),
    _webhook(
        "only a config that came with the message is told",
        {_DELIVERED: "got nothing"},
        base=_only_after(lambda request: "taskPushNotificationConfig" in str(request.params)),
    ),
    _webhook(
        "only the latest config is told", {_DELIVERED: "got nothing"}, base=_TellsOnlyTheLatest
    ),
    _webhook(
        "the end is not told", {_DELIVERED: "other news"}, base=_rearranged(lambda all: all[:-1])
    ),
    passing(_webhook("a wait is told", card=with_examples(BOOK)), _DELIVERED),
    _webhook(
        "a config does not outlast a wait",
        {_DELIVERED: "got nothing"},
        base=_DropsItsConfigsAtAWait,
        card=with_examples(BOOK),
    ),
    _webhook(
        "a config that comes with an answer is ignored",
        {_DELIVERED: "got nothing"},
        before=_ignore_on_an_answer,
        card=with_examples(BOOK),
    ),
    _webhook("its failure fails the task", {_HARMLESS: "not delivered"}, base=_FailsWithItsWebhook),
    _webhook("no token", {"push/token": "in none"}, base=_without("token")),
    _webhook("no credentials", {"push/authorization": "no such"}, base=_without("authentication")),
    _webhook(
        "the end comes first",
        {"push/order": "earlier news"},
        base=_rearranged(lambda all: all[::-1]),
    ),
    _webhook("a deleted config is told", {"push/stops": "after the config"}, base=_CachesConfigs),
]
