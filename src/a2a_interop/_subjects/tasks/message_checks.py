"""The ids on the agent's own messages."""

from collections.abc import Iterator, Sequence

from a2a_interop._core import SHOULD, Finding, check
from a2a_interop._subjects.tasks.scenarios import every_reply
from a2a_interop._text import quote
from a2a_interop._wire.lenient import as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT


def _misplaced(outcome: Outcome) -> Iterator[str]:
    reply = outcome.reply
    if reply.message and not reply.context_id and outcome.dialect.version == CURRENT:
        yield "expected a contextId on the agent's message, got none"
    for message in filter(None, [*reply.progress, reply.status_message]):
        for key, own in (("taskId", reply.task_id), ("contextId", reply.context_id)):
            if own and as_text(message.get(key)) not in ("", own):
                yield f"expected a status message to carry its task's {key}, got another"


@check(
    "task/message-ids",
    on=every_reply,
    level=SHOULD,
    spec="4.1.4",
    fix="Give each message a fresh messageId, its contextId, and the id of no task but its own.",
)
def ids(outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    """The agent's message has an id of its own, and names its own context and task.

    Only comments in the proto ask for this, and §3.4.1 leaves contexts optional, so it is a
    `should` here.
    """
    earlier: dict[str, Outcome] = {}
    for outcome in outcomes:
        if not outcome.operation.sends_message:
            continue
        for message in _misplaced(outcome):
            yield Finding(message, [outcome.exchange])
        message_id = as_text((outcome.reply.message or {}).get("messageId"))
        if message_id and (first := earlier.setdefault(message_id, outcome)) is not outcome:
            message = f"expected a new messageId on each reply, got {quote(message_id)} again"
            yield Finding(message, [first.exchange, outcome.exchange])
