"""Lists tasks, always within a context that we started, so that we ask for nobody else's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from a2a_interop._core import OPEN_INTERFACE, Blocked, Unsupported, scenario, thorough
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.odd_requests import those_allowed, unknown_id
from a2a_interop._subjects.calls.prompts import first_task, first_turn, further_turn
from a2a_interop._subjects.tasks.scenarios import follow_up
from a2a_interop._wire.lenient import Json, as_objects, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation, State

_MOST_PAGES = 5
_TASKS_OVER_PAGES = 5
_STATES_TO_ASK_FOR = State.REJECTED, State.CANCELED
FAR_FUTURE = "2999-01-01T00:00:00Z"


@dataclass
class Listing:
    context_id: str
    ours: dict[str, Json]
    """The tasks that GetTask gives in that context, by id."""
    plain: Outcome
    variants: dict[str, Outcome] = field(default_factory=dict)
    """By the parameter that was added."""
    state_asked: str = ""
    pages: list[Outcome] = field(default_factory=list)
    page_size: int = 1
    with_made_up_token: Outcome | None = None


def tasks_in(outcome: Outcome) -> list[Json]:
    return as_objects(outcome.result.get("tasks"))


async def list_within(endpoint: Endpoint, context_id: str, **params: object) -> Outcome:
    outcome = await endpoint.call(Operation.LIST_TASKS, {"contextId": context_id, **params})
    if any(task.get("contextId") != context_id for task in tasks_in(outcome)):
        outcome.exchange.keep_only(0)  # Other people's tasks stay out of the report.
    return outcome


async def _list_ours(
    endpoint: Endpoint, context_id: str, ours: dict[str, Json], state: str, page_size: int = 1
) -> Listing:
    """`state` is the one that the first of our tasks is in."""
    listed = partial(list_within, endpoint, context_id)
    seen = Listing(context_id, ours, await listed(), page_size=page_size)
    if not seen.plain.succeeded:
        return seen
    seen.state_asked = next(each for each in _STATES_TO_ASK_FOR if each != state)
    added = {
        "includeArtifacts": True,
        "status": seen.state_asked,
        "statusTimestampAfter": FAR_FUTURE,
        "pageSize": page_size,
    }
    seen.variants = await those_allowed({key: listed(**{key: added[key]}) for key in added})
    seen.pages = [page] if (page := seen.variants.pop("pageSize", None)) else []
    while 0 < len(seen.pages) < _MOST_PAGES:
        if not (token := as_text(seen.pages[-1].result.get("nextPageToken"))):
            break
        seen.pages.append(await listed(pageSize=page_size, pageToken=token))
    seen.with_made_up_token = await listed(pageToken="never-given-by-the-agent")
    return seen


@dataclass(frozen=True)
class Histories:
    whole: list[Json]
    trimmed: Sequence[tuple[int, Outcome]]
    """The length asked for, and what came."""


@dataclass(frozen=True)
class ReadTwice:
    before: Outcome
    after: Outcome


@scenario(OPEN_INTERFACE)
async def listing(endpoint: Endpoint) -> Listing:
    if not endpoint.client.offers(Operation.LIST_TASKS):
        raise Unsupported(f"{endpoint.dialect} has no ListTasks")
    first = await first_turn(endpoint)
    fetched: list[Outcome | None] = [first.stored]
    with suppress(Blocked):
        fetched.append((await follow_up(endpoint)).stored)
    context_id = first.reply.context_id or unknown_id()
    ours = {
        each.reply.task_id: each.result
        for each in fetched
        if each and each.succeeded and each.reply.context_id == context_id
    }
    seen = await _list_ours(endpoint, context_id, ours, first.reply.state)
    if first.stored is None and not seen.plain.succeeded:
        raise Blocked(f"the agent makes no tasks, and lists none: {seen.plain.describe()}")
    return seen


@thorough(
    lambda endpoint: _TASKS_OVER_PAGES * endpoint.client.offers(Operation.LIST_TASKS),
    case="three pages",
)
async def long_listing(endpoint: Endpoint) -> Listing:
    """Some faults show only on a third page, or on one that holds more than one task."""
    short = await listing(endpoint)
    if not (short.ours and tasks_in(short.plain)):
        raise Blocked("the agent lists no task of ours", "task/list-complete")
    ids: dict[str, str] = {}
    ours = {}
    for _ in range(_TASKS_OVER_PAGES):
        turn = await further_turn(endpoint, **ids)
        if not (turn.stored and turn.stored.succeeded and turn.reply.is_settled):
            raise Blocked("the agent did not make several tasks in one context")
        ids = ids or {"contextId": turn.reply.context_id}
        if turn.reply.context_id == ids["contextId"]:
            ours[turn.reply.task_id] = turn.stored.result
    return await _list_ours(endpoint, ids["contextId"], ours, turn.reply.state, page_size=2)


@scenario(OPEN_INTERFACE)
async def trimmed_histories(endpoint: Endpoint) -> Histories:
    turn = await first_task(endpoint)
    if turn.stored is None or not turn.stored.succeeded:
        by = None if turn.is_purged else "task/retrievable"
        raise Blocked("the agent no longer gives the task", by)
    task, context_id = {"id": turn.reply.task_id}, turn.reply.context_id
    # In 0.3 a length of 0 may be read as unset.
    trimmed = [
        (length, await endpoint.call(Operation.GET_TASK, task | {"historyLength": length}))
        for length in ((0, 1) if endpoint.is_current else (1,))
    ]
    if endpoint.client.offers(Operation.LIST_TASKS) and context_id:
        trimmed.append((0, await list_within(endpoint, context_id, historyLength=0)))
    with suppress(Blocked):
        trimmed.append((1, (await follow_up(endpoint)).sent))
    return Histories(turn.stored.reply.history, trimmed)


@scenario(OPEN_INTERFACE)
async def read_twice(endpoint: Endpoint) -> ReadTwice:
    """Before and after the requests that ask for less of the task."""
    await trimmed_histories(endpoint)
    before = (await first_task(endpoint)).stored
    assert before is not None
    return ReadTwice(before, await endpoint.call(Operation.GET_TASK, {"id": before.reply.task_id}))
