"""What a driver says."""

from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from a2a_interop._kit.driving import Call
from a2a_interop._text import quote
from a2a_interop._wire.protocol import INTERRUPTED_STATES, UNSUCCESSFUL_STATES
from a2a_interop._wire.reply import Carrier, Reply


class _Message(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


class Hello(_Message):
    """A driver's first line."""

    protocol: Literal[1]
    stack: str
    versions: dict[str, str]
    """The installed version of each SDK package."""


class Answer(_Message):
    """The line that answers a request. It has a result or a problem."""

    id: int
    result: dict[str, Any] | None = None
    problem: str | None = None
    """The driver's own trouble, such as an unknown operation. Never an error of the SDK."""


class SdkError(_Message):
    """What the SDK raised, or flagged without raising."""

    type: str
    message: str
    causes: list[str] = []
    in_driver: bool = False
    """It is a programming error in the driver's own code, such as a KeyError."""

    def __str__(self) -> str:
        return f"{self.type}: {self.message}"

    @property
    def whole_text(self) -> str:
        return "\n".join([str(self), *self.causes])


class TimedChunk(_Message):
    seconds: float
    text: str


class TimedEvent(_Message):
    seconds: float
    event: dict[str, Any]
    """A StreamResponse in the JSON of protocol 1.0."""


class TaskReport(_Message):
    id: str
    context_id: str = ""
    state: str
    """As protocol 1.0 spells it, such as TASK_STATE_WORKING."""


class Received(_Message):
    """What the caller's code got for one message, or for an operation other than `call`."""

    seconds: float
    text: str = ""
    """What the SDK's documented accessor gave as the answer."""
    parts: list[dict[str, Any]] = []
    """The answer's parts other than text, in the JSON of protocol 1.0."""
    waiting: bool = False
    """The SDK told the caller that the agent waits for input."""
    chunks: list[TimedChunk] = []
    task: TaskReport | None = None
    """What the SDK said of the task, after `start`, `get`, `cancel` or `subscribe`."""
    events: list[TimedEvent] = []
    """In place of the five above, from an SDK that has no notion of an answer."""
    card: dict[str, Any] | None = None
    """What `extended_card` got, in the JSON of protocol 1.0."""
    error: SdkError | None = None
    hung: bool = False
    """The SDK had not returned by the deadline."""

    @cached_property
    def reply(self) -> Reply:
        if self.task and not self.events:
            return Reply(self.task.id, self.task.context_id, self.task.state)
        return Reply.of(timed.event for timed in self.events)

    @property
    def attachments(self) -> list[dict[str, Any]]:
        """The answer's parts other than text, however the SDK gave them."""
        parts = self.reply.parts if self.events else self.parts
        return [part for part in parts if "text" not in part]

    @property
    def answer(self) -> str:
        return self.reply.answer if self.events else self.text

    @property
    def outcome(self) -> Literal["answer", "waiting", "failure", "unfinished", "hung"]:
        """How the call looks to the caller's code."""
        if self.hung:
            return "hung"
        if self.error or self.reply.state in UNSUCCESSFUL_STATES:
            return "failure"
        if self.waiting or self.reply.state in INTERRUPTED_STATES:
            return "waiting"
        return (
            "unfinished" if (self.events or self.task) and not self.reply.is_settled else "answer"
        )

    def describe(self) -> str:
        """To follow "got" in a message."""
        if self.hung:
            return f"nothing within {self.seconds:.0f} s"
        if self.error:
            return f"the error {quote(self.error, 300)}"
        if self.outcome == "answer":
            return quote(self.answer) if self.answer else "an empty answer and no error"
        status = self.reply.text_in(Carrier.STATUS) if self.events else self.text
        return f"a task in the state {self.reply.state or 'input-required'} saying {quote(status)}"


class Conversation(_Message):
    """The result of `call`: one turn a message, up to the first that raised."""

    turns: list[Received] = Field(min_length=1)


OPERATIONS: dict[str, tuple[type[Call], type[BaseModel]]] = {
    "call": (Call, Conversation),
    **dict.fromkeys(("start", "get", "cancel", "subscribe", "extended_card"), (Call, Received)),
}
"""Each operation's parameters and result."""
