"""The life of one push config, whose webhook leads nowhere."""

from contextlib import suppress
from dataclasses import dataclass, field

from a2a_interop._core import OPEN_INTERFACE, Blocked, Unsupported, scenario
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.prompts import first_task, has_task
from a2a_interop._subjects.tasks.scenarios import real_messages_first, without_waiting
from a2a_interop._wire.lenient import Json, as_objects, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, Operation
from a2a_interop._wire.refusals import is_crash, is_denied

_WEBHOOK = "https://webhook.a2a-interop.invalid/"
"""No name under .invalid ever resolves (RFC 6761), so the agent can dial nobody."""


def new_config(task_id: str) -> Json:
    return {"taskId": task_id, "id": unknown_id(), "url": _WEBHOOK}


def gives_our_config(outcome: Outcome | None) -> bool:
    result = outcome.result if outcome else {}
    return any(each.get("url") == _WEBHOOK for each in [result, *as_objects(result.get("configs"))])


def is_not_offered(outcome: Outcome) -> bool:
    error = outcome.error
    absent = (ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED, ErrorCode.METHOD_NOT_FOUND)
    return error is not None and (
        error.code in absent or (error.code is None and error.http_status in (405, 501))
    )


@dataclass
class ConfigLife:
    created: Outcome
    has_task: bool
    steps: dict[str, Outcome] = field(default_factory=dict)
    has_ended: bool = False
    """The task had, or was gone, after the last step."""

    @property
    def has_lapsed(self) -> bool:
        """A config need last only until its task ends (§3.1.7)."""
        got = self.steps.get("get after list", self.steps.get("get"))
        listed = self.steps.get("list")
        is_kept = gives_our_config(got) or gives_our_config(listed)
        is_broken = listed is not None and (listed.fault or is_crash(listed))
        return self.has_ended and not (is_kept or is_broken)


def require_push(endpoint: Endpoint) -> None:
    if not endpoint.declares("pushNotifications"):
        raise Unsupported("the card does not declare push notifications")


async def kept_task(endpoint: Endpoint) -> str | None:
    """The id of a task of ours that has settled, and that the agent still has."""
    with suppress(Blocked):
        turn = await first_task(endpoint)
        if turn.stored and turn.stored.succeeded:
            return turn.reply.task_id
    return None


@scenario(OPEN_INTERFACE)
async def config_life(endpoint: Endpoint) -> ConfigLife:
    require_push(endpoint)
    seen = await _life_on(endpoint, await kept_task(endpoint))
    created = seen.created
    would_fail_again = (
        is_not_offered(created) or is_denied(created) or is_crash(created) or created.fault
    )
    if seen.has_lapsed and not would_fail_again and endpoint.first and has_task(endpoint.first):
        with suppress(Blocked):
            return await _life_on_a_running_task(endpoint) or seen
    return seen


async def _life_on_a_running_task(endpoint: Endpoint) -> ConfigLife | None:
    """It costs a message, so it comes second. None if the task did not outlast the steps."""
    await real_messages_first(endpoint)
    task = endpoint.lasting_task()
    sent = await endpoint.call(Operation.SEND, without_waiting(endpoint, task))
    if not has_task(sent) or sent.reply.state in TERMINAL_STATES:
        return None
    seen = await _life_on(endpoint, sent.reply.task_id)
    await task.let_end()
    return None if seen.has_ended else seen


async def _life_on(endpoint: Endpoint, task_id: str | None) -> ConfigLife:
    config = new_config(task_id or unknown_id())
    seen = ConfigLife(await endpoint.call(Operation.CREATE_PUSH, config), task_id is not None)
    task = {"taskId": config["taskId"]}
    ours = task | {"id": as_text(seen.created.result.get("id")) or config["id"]}

    async def step(name: str, operation: Operation, params: Json) -> None:
        if endpoint.client.offers(operation):
            seen.steps[name] = await endpoint.call(operation, params)

    if seen.created.succeeded:
        await step("get", Operation.GET_PUSH, ours)
        await step("list", Operation.LIST_PUSH, task)
        if not gives_our_config(seen.steps.get("list")):
            await step("get after list", Operation.GET_PUSH, ours)
        await step("get unknown", Operation.GET_PUSH, task | {"id": unknown_id()})
        await step("delete", Operation.DELETE_PUSH, ours)
        await step("get deleted", Operation.GET_PUSH, ours)
        await step("delete again", Operation.DELETE_PUSH, ours)
    stored = await endpoint.call(Operation.GET_TASK, {"id": config["taskId"]})
    seen.has_ended = not stored.succeeded or stored.reply.state in TERMINAL_STATES
    return seen
