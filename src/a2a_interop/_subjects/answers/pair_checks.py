"""Where a scripted server puts its answer, and whether a client hands it over unchanged."""

from dataclasses import replace

from a2a_interop._core import INTEROP, SHOULD, Blocked, Finding, Note, Remarks, check
from a2a_interop._peers.pair import Call
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.calls.scenarios import FIXED, WITH_TOOL, ToolCall
from a2a_interop._subjects.diagnosis import require_last_reply, require_text, wrong_answer
from a2a_interop._text import quote
from a2a_interop._wire.protocol import AGENT
from a2a_interop._wire.reply import Carrier, Reply, parts_of, text_of


def _carriers_holding(reply: Reply, answer: str) -> list[Carrier]:
    statuses = [*reply.progress, reply.status_message]
    texts = {
        Carrier.MESSAGE: reply.text_in(Carrier.MESSAGE),
        Carrier.ARTIFACT: reply.text_in(Carrier.ARTIFACT),
        Carrier.STATUS: "".join(text_of(parts_of(message)) for message in statuses),
        Carrier.HISTORY: "".join(
            text_of(parts_of(message)) for message in reply.history if message.get("role") == AGENT
        ),
    }
    return [carrier for carrier, text in texts.items() if answer in text]


@check("carrier/map", on=FIXED, level=INTEROP, spec="3.7", side=Side.SERVER)
def carrier_map(call: Call) -> Remarks:
    """Some carrier on the wire holds the fixed text, byte for byte.

    The result says which, what reading only artifacts would lose, and what reading every
    carrier would double. A mirror in history is legal.

    Fix: Send the model's text unchanged, in an artifact or a direct Message.
    """
    sent = require_last_reply(call)
    carriers = _carriers_holding(sent.reply, call.expected)
    if not carriers:
        got = sent.reply.answer
        message = f"expected {quote(call.expected)} in some carrier, got {quote(got)}"
        yield Finding(
            message, [sent.exchange], FailureKind.CONTENT, expected=call.expected, received=got
        )
        return
    artifacts_only = "gets it" if Carrier.ARTIFACT in carriers else "loses it"
    every = "gets it once" if len(carriers) == 1 else f"gets it {len(carriers)} times"
    yield Note(
        f"the answer is in {' and '.join(carriers)}: reading only artifacts {artifacts_only}, "
        f"and reading every carrier {every}",
        carriers=list(carriers),
    )


@check("carrier/in-artifact", on=FIXED, level=SHOULD, spec="3.7", side=Side.SERVER)
def in_artifact(call: Call) -> Remarks:
    """A task's answer is in an artifact. A direct Message, with no task, is fine too.

    Fix: Return a task's result as an artifact.
    """
    sent = require_last_reply(call)
    carriers = _carriers_holding(sent.reply, call.expected)
    if not carriers:
        raise Blocked("no carrier holds the answer", by="carrier/map")
    if carriers[0] not in (Carrier.MESSAGE, Carrier.ARTIFACT):
        message = f"expected the answer in an artifact, and it is only in {' and '.join(carriers)}"
        yield Finding(message, [sent.exchange], FailureKind.CONTENT)
    yield Note(f"the answer is in the {carriers[0]}")


@check("carrier/fixed-text", on=FIXED, level=INTEROP, spec="3.7")
def fixed_text(call: Call) -> Remarks:
    """The caller gets one fixed text byte for byte: non-ASCII, markup and white space included.

    Fix: Pass text on unchanged: no trimming, escaping or re-encoding.
    """
    if require_text(call) != call.expected:
        yield wrong_answer(call)
    yield Note("the caller received the fixed text unchanged")


@check("carrier/narration", on=WITH_TOOL, level=INTEROP, spec="3.7")
def narration(seen: ToolCall) -> Remarks:
    """What the model says before it calls a tool is kept out of the answer.

    Fix: Send what the model says before a tool call as a status update, not in the artifact.
    """
    text = require_text(seen.call)
    if not seen.call.is_answered:
        context = "narration entered the answer: " if seen.narration in text else ""
        finding = wrong_answer(seen.call, context=context)
        if context and seen.call.expected not in text:
            replaced = finding.message.replace("entered", "took the place of", 1)
            finding = replace(finding, message=replaced, former_message=finding.message)
        yield finding
    yield Note(f"the caller received the answer without {quote(seen.narration)}")
