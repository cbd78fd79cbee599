"""Whether GetTask finds the tasks that we made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from a2a_interop._config import Prompt
from a2a_interop._core import OPEN_INTERFACE, Blocked, scenario
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.calls.prompts import FOLLOW_UP, AnsweredPrompt, first_turns
from a2a_interop._subjects.tasks.scenarios import FollowUp, follow_up
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error

NOTICEABLE_SECONDS = 0.5


@dataclass(frozen=True)
class Retrieval:
    turn: AnsweredPrompt
    trace: Outcome | None
    """A later reply which shows that the agent still knows the task."""


def lost_while_running(seen: FollowUp, prompt: Prompt, work_seconds: float) -> list[Retrieval]:
    """GetTask did not find a task long before its work could have ended, so it was not purged."""
    is_lost = seen.first_poll is not None and is_error(seen.first_poll, ErrorCode.TASK_NOT_FOUND)
    is_early = NOTICEABLE_SECONDS + 2 * seen.seconds_to_first_poll < work_seconds
    turn = AnsweredPrompt(FOLLOW_UP, prompt, seen.sent, seen.stored)
    is_running = not seen.sent.reply.is_settled
    return [Retrieval(turn, None)] if is_lost and is_early and is_running and turn.is_purged else []


async def trace_of_lost_task(endpoint: Endpoint, turn: AnsweredPrompt) -> Outcome | None:
    """A reply which shows that the agent still knows an ended task that GetTask did not find.

    That tells a task that was purged, which is legal, from a GetTask that does not work.
    """
    if not turn.is_purged or turn.reply.state not in TERMINAL_STATES:
        return None
    task = {"id": turn.reply.task_id}
    cancel = await endpoint.call(Operation.CANCEL, task)
    if not _is_not_cancelable(cancel):
        return None
    if _is_not_cancelable(await endpoint.call(Operation.CANCEL, {"id": unknown_id()})):
        return None
    # A store may lag behind the reply.
    return None if (await endpoint.call(Operation.GET_TASK, task)).succeeded else cancel


def _is_not_cancelable(outcome: Outcome) -> bool:
    return outcome.error is not None and outcome.error.code == ErrorCode.TASK_NOT_CANCELABLE


@scenario(OPEN_INTERFACE)
async def retrievals(endpoint: Endpoint) -> Sequence[Retrieval]:
    turns = await first_turns(endpoint)
    seen = [Retrieval(turn, await trace_of_lost_task(endpoint, turn)) for turn in turns]
    work_seconds = min(turn.outcome.exchange.seconds for turn in turns)
    with suppress(Blocked):
        seen += lost_while_running(await follow_up(endpoint), endpoint.prompt, work_seconds)
    return seen
