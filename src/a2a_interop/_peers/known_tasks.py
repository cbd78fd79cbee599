"""The tasks that an interface made for us, and what can make a reply about one misleading."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Sequence
from itertools import groupby

from a2a_interop._core import Blocked, Disturbed
from a2a_interop._results import SHARED_STORE
from a2a_interop._waiting import retrying
from a2a_interop._wire.disturbances import may_have_arrived
from a2a_interop._wire.lenient import Json, as_object, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import TERMINAL_STATES, ErrorCode, Operation
from a2a_interop._wire.refusals import is_error

_ALIKE_IN_A_ROW = 12
"""Two replicas give so many like answers by chance once in 4,096 times."""
_MOST_TRIES = 40
_ON_CONFIGS = (
    Operation.CREATE_PUSH,
    Operation.GET_PUSH,
    Operation.LIST_PUSH,
    Operation.DELETE_PUSH,
)


def is_missing(outcome: Outcome) -> bool:
    return is_error(outcome, ErrorCode.TASK_NOT_FOUND)


class KnownTasks:
    def __init__(self, get_task: Callable[[str], Awaitable[Outcome]], takes_configs: bool) -> None:
        self._get_task = get_task
        self._on_configs = _ON_CONFIGS if takes_configs else ()
        self._states: dict[str, str] = {}
        self._surveying = asyncio.Lock()
        self._surveyed: set[str] = set()
        self.survey: list[Outcome] = []
        """GetTask of one task, again and again."""

    def note(self, outcome: Outcome) -> None:
        reply = outcome.reply
        is_ours = outcome.operation.sends_message or reply.task_id in self._states
        if is_ours and reply.task_id and reply.state:
            self._states[reply.task_id] = reply.state

    def _named_in(self, params: Json) -> str:
        names = (
            params.get("taskId"),
            as_object(params.get("message")).get("taskId"),
            params.get("id"),
        )
        return next((name for name in map(as_text, names) if name in self._states), "")

    def require_unchanged(self, params: Json, tries: Sequence[Outcome]) -> None:
        """A retry may be refused because of an earlier try, or because the task ended meanwhile."""
        *earlier, last = tries
        if last.error is None or all(last.error.is_like(each.error) for each in earlier):
            return
        task_id = self._named_in(params)
        is_running = task_id and self._states[task_id] not in TERMINAL_STATES
        in_context = "contextId" in as_object(params.get("message")) and not task_id
        changes_state = in_context or (task_id and last.operation in self._on_configs)
        if is_running or (changes_state and any(may_have_arrived(e.exchange) for e in earlier)):
            first = earlier[0].exchange
            problem = f"{last.operation} got {first.describe()}, and a second try may come too late"
            raise Disturbed(f"{problem}; run the check again", first, is_worth_a_replay=True)

    @property
    def has_separate_stores(self) -> bool:
        """A store that lags finds a task late, and one that purges loses it for good."""
        phases = [missing for missing, _ in groupby(map(is_missing, self.survey))]
        return len(phases) >= (4 if phases[:1] == [True] else 3)

    async def look_for_replicas(self, task_id: str) -> None:
        async with self._surveying:
            was_kept = not self.survey or not all(map(is_missing, self.survey))
            if self.has_separate_stores or task_id in self._surveyed or not was_kept:
                return
            self._surveyed.add(task_id)
            self.survey = []
            while len(self.survey) < _MOST_TRIES and not self.has_separate_stores:
                outcome = await self._get_task(task_id)
                if not (outcome.succeeded or is_missing(outcome)):
                    return
                self.survey.append(outcome)
                latest = self.survey[-_ALIKE_IN_A_ROW:]
                if len(latest) == _ALIKE_IN_A_ROW and len(set(map(is_missing, latest))) == 1:
                    return

    async def at_the_right_replica(
        self,
        operation: Operation,
        params: Json,
        send: Callable[[], Awaitable[Outcome]],
        is_the_owner: bool,
    ) -> Outcome:
        """So that separate stores are one finding, and hide no other."""
        if self.has_separate_stores and operation in (Operation.LIST_TASKS, *self._on_configs):
            raise Blocked("each replica has its own tasks, so lists differ", SHARED_STORE)
        task_id = self._named_in(params)

        async def look() -> Outcome:
            outcome = await send()
            if task_id and is_missing(outcome) and is_the_owner and operation not in _ON_CONFIGS:
                await self.look_for_replicas(task_id)
            return outcome

        def pause_after(outcome: Outcome, retries: int) -> float | None:
            is_elsewhere = self.has_separate_stores and is_missing(outcome)
            # Uneven, or two requests could take turns for ever behind a round robin.
            return random.uniform(0, 0.02) if is_elsewhere and retries < _MOST_TRIES else None

        return await (retrying(look, pause_after) if task_id else send())
