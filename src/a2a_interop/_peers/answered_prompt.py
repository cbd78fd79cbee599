"""One message that an agent worked on, and all that came of it."""

from dataclasses import dataclass

from a2a_interop._config import Prompt
from a2a_interop._text import quote
from a2a_interop._wire.lenient import Json, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import INTERRUPTED_STATES, ErrorCode
from a2a_interop._wire.refusals import is_error
from a2a_interop._wire.reply import Carrier, Reply

_SHORTEST_UNIQUE_ID = 16


@dataclass(frozen=True)
class AnsweredPrompt:
    """One message, its reply, and what GetTask said once the task had settled."""

    label: str
    """As in "the blocking reply"."""
    prompt: Prompt
    outcome: Outcome
    stored: Outcome | None
    after: "AnsweredPrompt | None" = None
    """The turn before it in a conversation."""

    @property
    def final(self) -> Outcome:
        """Where a caller who waits finds the answer."""
        had_to_poll = not self.outcome.reply.is_settled
        return (
            self.stored if had_to_poll and self.stored and self.stored.succeeded else self.outcome
        )

    @property
    def reply(self) -> Reply:
        return self.final.reply

    @property
    def said(self) -> str:
        """The answer's text and data, and any question that comes with it."""
        reply = self.reply
        texts = [reply.answer, *(str(part["data"]) for part in reply.parts if "data" in part)]
        if self.is_waiting and reply.carrier is not Carrier.STATUS:
            texts.append(reply.text_in(Carrier.STATUS))
        return "\n".join(filter(None, texts))

    def describe(self) -> str:
        """To follow "got"."""
        if not self.outcome.succeeded:
            return self.outcome.describe()
        return f"{self.reply.state or 'a message'} saying {quote(self.said)}"

    @property
    def is_waiting(self) -> bool:
        return self.reply.state in INTERRUPTED_STATES

    @property
    def continues_a_task(self) -> bool:
        return self.after is not None and self.after.is_waiting

    @property
    def repeats_the_question(self) -> bool:
        """It is the very message that the task had before our answer, and not one like it."""
        replies = self.reply, (self.after or self).reply
        new, old = (as_text((each.status_message or {}).get("messageId")) for each in replies)
        is_same = new == old and len(new) >= _SHORTEST_UNIQUE_ID
        return self.continues_a_task and self.is_waiting and is_same

    @property
    def is_purged(self) -> bool:
        return self.stored is not None and is_error(self.stored, ErrorCode.TASK_NOT_FOUND)

    def sent(self, message: Json) -> bool:
        """Whether `message` is the one that we sent."""
        message_id = message.get("messageId")
        is_uuid = isinstance(message_id, str) and len(message_id) == 36
        return is_uuid and ascii(message_id)[1:-1].encode() in self.outcome.exchange.request_body
