"""One interface of a target, and the first conversation on it, which all topics share."""

import asyncio
from dataclasses import dataclass, field

from a2a_interop._core.check import Blocked
from a2a_interop._once import Once
from a2a_interop._peers.budget import Budget
from a2a_interop._reference.client import ReferenceClient, user_message
from a2a_interop._reference.throttling import RETRIES, pause_after
from a2a_interop._wire.card import Interface
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Dialect, Operation
from a2a_interop._wire.refusals import is_throttled

_KEPT_AS_EVIDENCE = 64 * 1024


@dataclass
class Endpoint:
    interface: Interface
    case: str
    """Names the interface in results, such as `JSONRPC 1.0`."""
    client: ReferenceClient
    """Carries the user's credential. Call it through `call`."""
    budget: Budget
    prompt: str
    outcomes: list[Outcome] = field(default_factory=list)
    """Each call made with `client`, for the checks that judge every response."""
    unknown_task: Outcome | None = None
    """GetTask of an id that does not exist. Set once `opened` has ended, even by raising."""
    first: Outcome | None = None
    """The first blocking SendMessage, whatever came of it. Likewise; None if the cap is 0."""
    closed: Blocked | None = None
    """Why the interface cannot be used. The engine has reported the cause."""
    no_conversation: Blocked | None = None
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    once: Once = field(default_factory=Once)
    """Shares a scenario, and so its messages, among topics."""

    @property
    def dialect(self) -> Dialect:
        return self.client.dialect

    def message(self, **fields: str) -> Json:
        """Parameters that send the first prompt again. `fields` are the message's."""
        return {"message": user_message([{"text": self.prompt}], **fields)}

    async def call(
        self, operation: Operation, params: Json, *, through: ReferenceClient | None = None
    ) -> Outcome:
        """One request, within the limit on concurrency.

        Raises `Blocked` at the message cap, or if the agent keeps asking us to slow down.
        `through` is another caller's client, such as an anonymous one. Its outcomes are not kept.
        """
        outcome = await self.persist(operation, params, through or self.client)
        if is_throttled(outcome):
            raise Blocked(f"the agent is limiting our requests: {outcome.describe()}")
        if through is None:
            self.outcomes.append(outcome)
        return outcome

    async def persist(self, operation: Operation, params: Json, client: ReferenceClient) -> Outcome:
        """Try again after what any caller would retry."""
        outcome = await self.attempt(operation, params, client)
        for _ in range(RETRIES):
            if is_throttled(outcome):
                await asyncio.sleep(pause_after(outcome.exchange))
            elif not _lost_before_any_response(outcome) or self.first is None:
                break
            outcome = await self.attempt(operation, params, client)
        return outcome

    async def attempt(self, operation: Operation, params: Json, client: ReferenceClient) -> Outcome:
        if operation.sends_message:
            self.budget.spend_message()
        async with self.budget.slots:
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
        Other topics read that task, so do not change it if it has not ended.
        """
        await self.opened()
        if self.no_conversation:
            raise self.no_conversation
        assert self.first is not None
        return self.first


def _lost_before_any_response(outcome: Outcome) -> bool:
    """A server may close a kept-alive connection just as we use it again."""
    fault = outcome.fault
    return fault is not None and fault.kind == "transport" and outcome.exchange.status is None
