"""One interface of a target, and the first conversation on it, which all scenarios share."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from a2a_interop._config import Prompt
from a2a_interop._core import Blocked, Observation
from a2a_interop._once import Once
from a2a_interop._peers.running_task import LastingTask
from a2a_interop._reference.client import ReferenceClient, user_message
from a2a_interop._waiting import retrying
from a2a_interop._wire.card import Interface, declares
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, Dialect, Operation

_KEPT_AS_EVIDENCE = 64 * 1024
_Seen = TypeVar("_Seen")


if TYPE_CHECKING:
    from a2a_interop._peers.agent import Agent


@dataclass(eq=False)
class Endpoint:
    agent: "Agent"
    interface: Interface
    case: str
    """Names the interface in results, such as `JSONRPC 1.0`."""
    client: ReferenceClient
    """Carries the user's credential. Call it through `call`."""
    outcomes: list[Outcome] = field(default_factory=list)
    """Each call made with `client`, for the checks that judge every response."""
    tries: list[list[Outcome]] = field(default_factory=list)
    """For each request with the user's credential, its first try and any retries."""
    unknown_task: Outcome | None = None
    """GetTask of an id that does not exist. Set once `opened` has ended, even by raising."""
    first: Outcome | None = None
    """The first blocking SendMessage, whatever came of it. Likewise; None if the cap is 0."""
    closed: Blocked | None = None
    """Why the interface cannot be used. A check of its first requests reports the cause."""
    no_conversation: Blocked | None = None
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    once: Once = field(default_factory=Once)

    @property
    def dialect(self) -> Dialect:
        return self.client.dialect

    @property
    def is_current(self) -> bool:
        return self.dialect.version == CURRENT

    @property
    def prompt(self) -> Prompt:
        return self.agent.target.prompts[0]

    def lasting_task(self) -> LastingTask:
        return LastingTask(self.prompt, self.agent.scripted, self.once)

    def declares(self, capability: str) -> bool:
        return declares(self.agent.card, capability)

    def observed(self, seen: _Seen | Exception, case: str = "") -> Observation[_Seen]:
        return Observation(
            seen, f"{self.case}, {case}" if case else self.case, self.interface.binding
        )

    def message(self, text: str = "", **fields: str) -> Json:
        """Parameters that send `text`, or else the first prompt. `fields` are the message's."""
        return {"message": user_message([{"text": text or self.prompt.text}], **fields)}

    async def call(
        self, operation: Operation, params: Json, *, through: ReferenceClient | None = None
    ) -> Outcome:
        """One request, within the limit on concurrency.

        Raises `Blocked` at the message cap, or if the agent keeps asking us to slow down.
        `through` is another caller's client, such as an anonymous one. Its outcomes are not kept.
        """
        outcome = await self.persist(operation, params, through or self.client)
        if reason := self.agent.platform.why_busy(outcome):
            raise Blocked(reason)
        if through is None:
            self.outcomes.append(outcome)
        return outcome

    async def persist(self, operation: Operation, params: Json, client: ReferenceClient) -> Outcome:
        """Try again after what any caller on this platform would retry."""
        tries: list[Outcome] = []

        def pause_after(outcome: Outcome, retries: int) -> float | None:
            tries.append(outcome)
            return self.agent.platform.pause_after_call(outcome, retries, self.first is not None)

        outcome = await retrying(partial(self.attempt, operation, params, client), pause_after)
        if client.http is self.client.http:
            self.tries.append(tries)
        return outcome

    async def attempt(self, operation: Operation, params: Json, client: ReferenceClient) -> Outcome:
        if operation.sends_message:
            self.agent.budget.spend_message()
        async with self.agent.budget.slots:
            outcome = await client.call(operation, params)
        if not operation.streams:
            outcome.exchange.keep_only(_KEPT_AS_EVIDENCE)
        return outcome

    async def opened(self) -> None:
        """Wait for the first requests. Raises `Blocked` if they were denied or not served."""
        await self.ready.wait()
        if self.closed:
            raise self.closed

    async def conversation(self) -> Outcome:
        """The first blocking SendMessage, which succeeded; otherwise raises `Blocked`.

        Its `reply.task_id` is a task of ours, or empty if the agent answered with a message.
        Other scenarios read that task, so do not change it if it has not ended.
        """
        await self.opened()
        if self.no_conversation:
            raise self.no_conversation
        assert self.first is not None
        return self.first
