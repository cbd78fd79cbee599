"""A task whose model waits until the harness releases it, so that no step races a timer."""

import asyncio
import secrets
from dataclasses import dataclass, field

from a2a_interop._config import Prompt
from a2a_interop._core import Blocked
from a2a_interop._once import Once
from a2a_interop._peers.deployment import Deployment, Facts
from a2a_interop._waiting import wait_for_event, wait_until

PATIENCE = 20.0
"""Seconds to wait for what a sound peer does at once. Only a broken one uses them up."""
_SETTLING_SECONDS = 0.5
"""For what gives no sign: a subscription in 0.3 to begin, or a canceled task to go on."""


def new_key() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class RunningTask:
    deployment: Deployment
    key: str = field(default_factory=new_key)

    @property
    def prompt(self) -> str:
        return f"held {self.key}"

    async def reached(self, times: int = 1) -> None:
        def has_come(facts: Facts) -> bool:
            return facts.held.count(self.key) >= times

        if not has_come(await wait_until(self.deployment.facts, has_come, seconds=PATIENCE)):
            raise Blocked("the message never reached the server's model", by="task/polling")

    async def release(self) -> None:
        await self.deployment.release(self.key)

    async def finish(self) -> None:
        """Release the model, and wait until it has called its tool."""
        await self.release()
        await wait_until(
            self.deployment.facts, lambda facts: self.key in facts.tool_calls, seconds=PATIENCE
        )


class LastingTask:
    """For a scenario of any agent that needs a task to be running.

    A user's agent takes as long as it takes. A server stack is held, so its verdicts never vary.
    """

    def __init__(self, usual: Prompt, scripted: Deployment | None, jobs: Once) -> None:
        self._held = RunningTask(scripted) if scripted else None
        self.prompt = Prompt(text=self._held.prompt) if self._held else usual
        self._may_end = asyncio.Event()
        self._ending = jobs.start(self, self._release_when_due)

    @property
    def is_held(self) -> bool:
        return self._held is not None

    async def reached(self) -> None:
        if self._held:
            await self._held.reached()

    async def let_end(self) -> None:
        self._may_end.set()
        await self._ending

    async def _release_when_due(self) -> None:
        """A server may hold its reply until the task ends, so this does not wait for ever."""
        if self._held:
            await wait_for_event(self._may_end, PATIENCE / 2)
            await asyncio.sleep(_SETTLING_SECONDS)
            await self._held.release()
            await asyncio.sleep(_SETTLING_SECONDS)
