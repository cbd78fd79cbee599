"""One interface of a target, and the first conversation on it, which all scenarios share."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from a2a_interop._config import Prompt
from a2a_interop._core import Blocked, Disturbed, Observation
from a2a_interop._once import Once
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.channel import Attempt, Request
from a2a_interop._peers.known_tasks import KnownTasks
from a2a_interop._peers.running_task import LastingTask
from a2a_interop._reference.client import ReferenceClient, user_message
from a2a_interop._wire.card import Interface, declares
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, Binding, Dialect, Operation, State
from a2a_interop._wire.reply import Reply

_KEPT_AS_EVIDENCE = 64 * 1024
_FREE_OPERATIONS = (Operation.GET_TASK, Operation.CANCEL, Operation.EXTENDED_CARD)
_MOST_QUESTIONS = 5


class _HasReply(Protocol):
    @property
    def reply(self) -> Reply: ...


_Seen = TypeVar("_Seen")
_Replied = TypeVar("_Replied", bound=_HasReply)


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
    later_turns: list[AnsweredPrompt] = field(default_factory=list)
    """Those of examples and conversations, for the checks of answers and of streams."""
    tries: list[list[Outcome]] = field(default_factory=list)
    """For each request with the user's credential, its first try and any retries."""
    unknown_task: Outcome | None = None
    """GetTask of an id that does not exist. Set once `opened` has ended, even by raising."""
    first: Outcome | None = None
    """The first blocking SendMessage, whatever came of it. Likewise; None if the cap is 0."""
    closed: Blocked | Disturbed | None = None
    """Why the interface cannot be used. A check of its first requests reports the cause."""
    no_conversation: Blocked | Disturbed | None = None
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    once: Once = field(default_factory=Once)
    _always_asks: bool = False

    @cached_property
    def tasks(self) -> KnownTasks:
        return KnownTasks(self._get_on_a_new_connection, self.declares("pushNotifications"))

    async def _get_on_a_new_connection(self, task_id: str) -> Outcome:
        """A load balancer may choose a replica once a connection. gRPC has a new one anyway."""
        headers = {} if self.dialect.binding is Binding.GRPC else {"Connection": "close"}
        client = self.client.with_headers(headers)
        return await self.persist(Operation.GET_TASK, {"id": task_id}, client)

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
        self,
        operation: Operation,
        params: Json,
        *,
        through: ReferenceClient | None = None,
        only_once: bool = False,
    ) -> Outcome:
        """One request, tried again after a disturbance and until it finds its task's replica.

        Raises `Blocked` at the message cap, and `Disturbed` if it never gets through.
        `through` is another caller's client, such as an anonymous one. Its outcomes are not kept.
        With `only_once`, a message that may have arrived is not sent again.
        """
        client = through or self.client
        send = partial(self.persist, operation, params, client, only_once=only_once)
        message = as_object(params.get("message"))
        if message and not (through or only_once or {"taskId", "contextId"} & message.keys()):
            send = partial(self.past_questions, send)
        is_the_owner = client.http is self.client.http
        outcome = await self.tasks.at_the_right_replica(operation, params, send, is_the_owner)
        if through is None:
            self.outcomes.append(outcome)
        return outcome

    async def past_questions(self, send: Callable[[], Awaitable[_Replied]]) -> _Replied:
        """A model may ask back by chance, and most checks need an answer. So we ask again."""
        outcome = await send()
        # Our script asks only when told to, and under a cap the other scenarios come first.
        is_free = not self.agent.scripted and self.agent.budget.max_messages is None
        for _ in range(_MOST_QUESTIONS - 1 if is_free and not self._always_asks else 0):
            if outcome.reply.state != State.INPUT_REQUIRED:
                return outcome
            outcome = await send()
        self._always_asks |= outcome.reply.state == State.INPUT_REQUIRED
        return outcome

    async def persist(
        self,
        operation: Operation,
        params: Json,
        client: ReferenceClient,
        *,
        only_once: bool = False,
    ) -> Outcome:
        """One request, tried again after a disturbance."""
        tries: list[Outcome] = []

        async def attempt(seconds: float) -> Exchange:
            if tries and operation.sends_message:
                self.agent.budget.spend_message_again(tries[-1].exchange)
            renewed = _with_new_message_id(params)
            tries.append(await replace(client, timeout=seconds).call(operation, renewed))
            return tries[-1].exchange

        if operation.sends_message:
            self.agent.budget.spend_message()
        try:
            request = self.request(operation, attempt, only_once)
            if client.on_first_event:
                request = replace(request, is_subscription=True)
            await self.agent.channel.persist(request)
        finally:
            if tries and client.http is self.client.http:
                self.tries.append(tries)
        self.tasks.require_unchanged(params, tries)
        return self._noted(tries[-1])

    def request(self, operation: Operation, attempt: Attempt, only_once: bool) -> Request:
        """For the agent's channel, with this interface's free operations as its neighbours."""

        async def probe(other: Operation, seconds: float) -> Exchange:
            params = {} if other is Operation.EXTENDED_CARD else {"id": str(uuid.uuid4())}
            return (await replace(self.client, timeout=seconds).call(other, params)).exchange

        is_resent = not only_once and self.agent.platform.resends_lost_messages
        return Request(
            str(operation),
            attempt,
            self.case,
            [partial(probe, each) for each in _FREE_OPERATIONS if each is not operation],
            is_message=operation.sends_message,
            is_subscription=operation is Operation.SUBSCRIBE,
            only_once=operation.sends_message and not is_resent,
        )

    def _noted(self, outcome: Outcome) -> Outcome:
        self.tasks.note(outcome)
        if not outcome.operation.streams:
            outcome.exchange.keep_only(_KEPT_AS_EVIDENCE)
        return outcome

    async def attempt(self, operation: Operation, params: Json, client: ReferenceClient) -> Outcome:
        """One request, whatever comes of it."""
        if operation.sends_message:
            self.agent.budget.spend_message()
        async with self.agent.channel.pace.turn():
            return self._noted(await client.call(operation, params))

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


def _with_new_message_id(params: Json) -> Json:
    """For each try, since an agent may drop or refuse a message whose id it has seen."""
    if "messageId" not in as_object(params.get("message")):
        return params
    return params | {"message": params["message"] | {"messageId": str(uuid.uuid4())}}
