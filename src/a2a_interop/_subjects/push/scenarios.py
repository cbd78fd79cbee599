"""Creates, reads and deletes one push notification config, on a task that will not change."""

from contextlib import suppress
from dataclasses import dataclass, field

from a2a_interop._core import OPEN_INTERFACE, Blocked, Unsupported, scenario
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.prompts import first_task
from a2a_interop._wire.lenient import Json, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation

WEBHOOK = "https://webhook.a2a-interop.invalid/"
"""No name under .invalid ever resolves (RFC 6761), so the agent can dial nobody."""


def new_config(task_id: str) -> Json:
    return {"taskId": task_id, "id": unknown_id(), "url": WEBHOOK}


@dataclass
class ConfigLife:
    created: Outcome
    has_task: bool
    config_id: str = ""
    steps: dict[str, Outcome] = field(default_factory=dict)


async def kept_task(endpoint: Endpoint) -> str | None:
    """The id of a task of ours that has settled, and that the agent still has."""
    with suppress(Blocked):
        turn = await first_task(endpoint)
        if turn.stored and turn.stored.succeeded:
            return turn.reply.task_id
    return None


@scenario(OPEN_INTERFACE)
async def config_life(endpoint: Endpoint) -> ConfigLife:
    if not endpoint.declares("pushNotifications"):
        raise Unsupported("the card does not declare push notifications")
    task_id = await kept_task(endpoint)
    config = new_config(task_id or unknown_id())
    seen = ConfigLife(await endpoint.call(Operation.CREATE_PUSH, config), task_id is not None)
    if seen.created.succeeded:
        seen.config_id = as_text(seen.created.result.get("id")) or config["id"]
        task = {"taskId": config["taskId"]}
        ours = task | {"id": seen.config_id}
        for name, operation, params in (
            ("get", Operation.GET_PUSH, ours),
            ("list", Operation.LIST_PUSH, task),
            ("get unknown", Operation.GET_PUSH, task | {"id": unknown_id()}),
            ("delete", Operation.DELETE_PUSH, ours),
            ("get deleted", Operation.GET_PUSH, ours),
            ("delete again", Operation.DELETE_PUSH, ours),
        ):
            if endpoint.client.offers(operation):
                seen.steps[name] = await endpoint.call(operation, params)
    return seen
