"""A task whose model waits until the harness releases it, so that no step races a timer."""

import secrets
from dataclasses import dataclass, field

from a2a_interop._core import Blocked
from a2a_interop._peers.deployment import Deployment, Facts
from a2a_interop._waiting import wait_until

PATIENCE = 20.0
"""Seconds to wait for what a sound peer does at once. Only a broken one uses them up."""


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
