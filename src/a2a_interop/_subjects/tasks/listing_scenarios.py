"""Lists tasks, always within a context that we started, so that we ask for nobody else's."""

from dataclasses import dataclass, field
from functools import partial

from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.odd_requests import those_allowed
from a2a_interop._wire.lenient import Json, as_objects, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation, State

_MOST_PAGES = 5
NEVER_OURS = State.REJECTED, State.CANCELED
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
    """With a page size of one."""


def tasks_in(outcome: Outcome) -> list[Json]:
    return as_objects(outcome.result.get("tasks"))


async def list_within(endpoint: Endpoint, context_id: str, **params: object) -> Outcome:
    outcome = await endpoint.call(Operation.LIST_TASKS, {"contextId": context_id, **params})
    if any(task.get("contextId") != context_id for task in tasks_in(outcome)):
        outcome.exchange.keep_only(0)  # Other people's tasks stay out of the report.
    return outcome


async def list_ours(
    endpoint: Endpoint, context_id: str, ours: dict[str, Json], state: str
) -> Listing:
    """`state` is the one that the first of our tasks is in."""
    listed = partial(list_within, endpoint, context_id)
    seen = Listing(context_id, ours, await listed())
    if not seen.plain.succeeded:
        return seen
    seen.state_asked = next(each for each in NEVER_OURS if each != state)
    added = {
        "includeArtifacts": True,
        "status": seen.state_asked,
        "statusTimestampAfter": FAR_FUTURE,
        "pageSize": 1,
    }
    seen.variants = await those_allowed({key: listed(**{key: added[key]}) for key in added})
    seen.pages = [page] if (page := seen.variants.pop("pageSize", None)) else []
    while 0 < len(seen.pages) < _MOST_PAGES:
        if not (token := as_text(seen.pages[-1].result.get("nextPageToken"))):
            break
        seen.pages.append(await listed(pageSize=1, pageToken=token))
    return seen
