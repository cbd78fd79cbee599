"""Push configs whose webhooks we listen at."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import partial

from a2a_interop._core import (
    THOROUGH,
    Blocked,
    Disturbed,
    Finding,
    NotApplicable,
    Order,
    Scenario,
    thorough,
)
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.pair import Pair
from a2a_interop._peers.running_task import RunningTask
from a2a_interop._peers.webhooks import Webhook, receiving
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.prompts import NO_TASK, has_task, streamed, turn_of
from a2a_interop._subjects.calls.scenarios import over_each_binding
from a2a_interop._subjects.calls.turns import take_turn
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.push.scenarios import is_not_offered, require_push
from a2a_interop._subjects.tasks.running_task_checks import unexpected_end
from a2a_interop._subjects.tasks.running_task_scenarios import is_under_way, start
from a2a_interop._subjects.tasks.scenarios import without_waiting
from a2a_interop._subjects.tasks.timing import lasting, open_stream, patience_of, require_running
from a2a_interop._subjects.tasks.waiting_scenarios import ANSWER, MOST_PROMPTS_TRIED, start_waiting
from a2a_interop._waiting import wait_for_event
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import UNSUCCESSFUL_STATES, Binding, Operation, State

_PATIENCE = 5.0
"""Seconds from the task's end."""
_GRACE = 0.5
"""Seconds for what comes after the news of the end, or should not come at all."""


@dataclass(frozen=True)
class Config:
    webhook: Webhook
    token: str = field(default_factory=secrets.token_hex)
    credentials: str = field(default_factory=secrets.token_hex)

    @property
    def fields(self) -> Json:
        authentication = {"scheme": "Bearer", "credentials": self.credentials}
        return {"url": self.webhook.url, "token": self.token, "authentication": authentication}


@dataclass(frozen=True)
class Pushed:
    configs: Sequence[Config]
    version: str
    """The protocol version that they were sent in."""
    exchanges: Sequence[Exchange]
    task_id: str = ""
    state: str = State.COMPLETED
    """Where the task settled."""
    refusal: Finding | None = None
    deleted: Config | None = None
    """One that was deleted while the task still ran."""
    is_in_reach: bool = True


async def _pushed(pair: Pair, binding: Binding) -> Pushed:
    task = RunningTask(pair.deployment)
    async with receiving() as receiver:
        host = await pair.runtime.expose(receiver.port)
        config = Config(receiver.new_webhook(f"http://{host}:{receiver.port}"))
        started = await start(pair, binding, task, push=config.fields)
        if is_under_way(started):
            await task.finish()
            await wait_for_event(config.webhook.heard_the_end, _PATIENCE)
        else:
            await task.release()
    shared = set(pair.client.protocols) & set(pair.server.variant.protocols)
    version = started.sends[0].dialect.version if started.sends else max(shared)
    refusal = None if is_under_way(started) else unexpected_end("a task that is under way", started)
    return Pushed([config], version, started.exchanges, started.ids["task_id"], refusal=refusal)


async def _new_config(endpoint: Endpoint) -> Config:
    require_push(endpoint)
    return Config(await endpoint.agent.webhooks.new())


def _declined(outcome: Outcome) -> Blocked:
    """§13.2 asks an agent to refuse a private address."""
    return Blocked(
        f"the agent declined our webhook, as it may: {outcome.describe()}; "
        "pass --webhook-url with an address that it takes"
    )


async def _listen(endpoint: Endpoint, configs: Sequence[Config], turn: AnsweredPrompt) -> Pushed:
    if not has_task(turn.outcome):
        raise Blocked(NO_TASK)
    if not turn.reply.is_settled:
        raise Blocked("the task was not seen to finish", "task/finishes")
    await asyncio.gather(*(wait_for_event(c.webhook.heard_the_end, _PATIENCE) for c in configs))
    await asyncio.sleep(_GRACE)
    agent, reply = endpoint.agent, turn.reply
    is_in_reach = bool(agent.scripted) or await agent.webhooks.is_in_reach()
    version, exchanges = endpoint.dialect.version, [turn.outcome.exchange]
    return Pushed(configs, version, exchanges, reply.task_id, reply.state, is_in_reach=is_in_reach)


async def _inline(endpoint: Endpoint, how: str) -> Pushed:
    config, patience = await _new_config(endpoint), await patience_of(endpoint)
    operation = Operation.SEND
    if how == "streaming":
        await streamed(endpoint)
        operation = Operation.STREAM
    configuration: Json = {"taskPushNotificationConfig": config.fields}
    if how == "non-blocking":
        configuration["returnImmediately"] = True
    params = endpoint.message() | {"configuration": configuration}
    try:
        # A try whose reply is lost makes a task too, which would post to the same webhook.
        outcome = await endpoint.call(operation, params, only_once=True)
    except Disturbed as cause:
        raise replace(cause, is_worth_a_replay=True) from None
    if is_not_offered(outcome):
        refusal = unexpected("a message's push config to be taken, as the card declares", outcome)
        return Pushed([config], endpoint.dialect.version, [], refusal=refusal)
    if outcome.error and not outcome.results:
        raise _declined(outcome)
    turn = await turn_of(endpoint, how, endpoint.prompt, outcome, patience)
    return await _listen(endpoint, [config], turn)


async def _create(endpoint: Endpoint, task_id: str, config: Config) -> tuple[Outcome, Json]:
    """Also gives the ids that name it."""
    ids = {"taskId": task_id, "id": unknown_id()}
    created = await endpoint.call(Operation.CREATE_PUSH, ids | config.fields)
    return created, ids | {"id": as_text(created.result.get("id")) or ids["id"]}


async def _created(endpoint: Endpoint, how: str) -> Pushed:
    """One config is deleted again. Then one more is made, or two where a task may have several."""
    to_delete, *configs = [await _new_config(endpoint) for _ in range(2 + endpoint.is_current)]
    patience, deleted = await patience_of(endpoint), None
    async with AsyncExitStack() as streams:
        async with lasting(endpoint) as task:
            if how == "streaming":
                await streamed(endpoint)
                opening = open_stream(
                    endpoint, Operation.STREAM, endpoint.message(task.prompt.text)
                )
                sent, task_id = await (await streams.enter_async_context(opening)).running_task()
            else:
                sent = await endpoint.call(Operation.SEND, without_waiting(endpoint, task))
                task_id = require_running(endpoint, sent)
            await task.reached()
            created, ids = await _create(endpoint, task_id, to_delete)
            if created.succeeded and endpoint.client.offers(Operation.DELETE_PUSH):
                is_gone = (await endpoint.call(Operation.DELETE_PUSH, ids)).succeeded
                deleted = to_delete if is_gone else None
            made = [(await _create(endpoint, task_id, each))[0] for each in configs]
            require_running(endpoint, await endpoint.call(Operation.GET_TASK, {"id": task_id}))
        if is_not_offered(created):
            raise Blocked("no push config could be made", "card/declared-push")
        if not any(each.succeeded for each in made):
            raise _declined(made[0])
        turn = await turn_of(endpoint, how, task.prompt, sent, patience)
    taken = [config for config, each in zip(configs, made, strict=True) if each.succeeded]
    seen = await _listen(endpoint, taken, turn)
    return replace(seen, exchanges=[made[0].exchange, *seen.exchanges], deleted=deleted)


async def _across_a_wait(endpoint: Endpoint, comes_with: str) -> Pushed:
    """The config comes with the message that makes the task wait, or with the answer."""
    if not endpoint.declares("pushNotifications"):
        raise NotApplicable
    configs: list[Config] = []

    async def configure() -> Json:
        configs.append(await _new_config(endpoint))
        return {"taskPushNotificationConfig": configs[-1].fields}

    if (plain := await INLINE[0](endpoint)).refusal or not plain.configs[0].webhook.deliveries:
        raise NotApplicable
    patience, is_first = await patience_of(endpoint), comes_with == "first message"
    asked = await start_waiting(endpoint, configure=configure if is_first else None)
    if is_first:
        seen = await _listen(endpoint, configs[-1:], asked)
        if not configs[-1].webhook.heard_the_end.is_set():
            return seen
        configs[-1].webhook.heard_the_end.clear()
        configs[-1].webhook.deliveries.clear()
    configuration = None if is_first else await configure()
    turn = await take_turn(
        endpoint, ANSWER, after=asked, patience=patience, configuration=configuration
    )
    if turn.reply.task_id != asked.reply.task_id or turn.is_waiting:
        raise Blocked("the task did not end on our answer")
    return await _listen(endpoint, configs[-1:], turn)


def _if_it_pushes(endpoint: Endpoint) -> int:
    return endpoint.declares("pushNotifications")


@thorough(_if_it_pushes)
async def failing_webhook(endpoint: Endpoint) -> AnsweredPrompt:
    config = await _new_config(endpoint)
    plain = await INLINE[0](endpoint)
    if plain.refusal or plain.state in UNSUCCESSFUL_STATES:
        raise Blocked("a message with a webhook that works does not succeed either")
    config.webhook.status = 500
    params = endpoint.message() | {"configuration": {"taskPushNotificationConfig": config.fields}}
    send = partial(endpoint.call, Operation.SEND, params, through=endpoint.client)
    outcome, patience = await endpoint.past_questions(send), await patience_of(endpoint)
    turn = await turn_of(endpoint, "blocking", endpoint.prompt, outcome, patience)
    if not config.webhook.deliveries:
        await wait_for_event(config.webhook.heard_the_end, _PATIENCE)
    if not config.webhook.deliveries:
        raise Blocked("no notification came")
    return turn


PUSHED = over_each_binding(_pushed, "push")
INLINE, CREATED = (
    [
        Scenario[Pushed](
            partial(play, how=how),
            THOROUGH,
            f"{name}, {how}",
            order=order,
            most_messages=_if_it_pushes,
        )
        for how in hows
    ]
    for name, play, order, hows in (
        ("inline", _inline, Order.LATE, ("blocking", "non-blocking", "streaming")),
        ("created", _created, Order.QUIET, ("non-blocking", "streaming")),
    )
)
ACROSS_A_WAIT = [
    Scenario[Pushed](
        partial(_across_a_wait, comes_with=message),
        THOROUGH,
        f"waiting, with the {message}",
        order=Order.LATE,
        most_messages=lambda endpoint: (MOST_PROMPTS_TRIED + 1) * _if_it_pushes(endpoint),
    )
    for message in ("first message", "answer")
]
