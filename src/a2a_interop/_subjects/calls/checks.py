"""Does the caller's code get the answer?"""

from statistics import median

from a2a_interop._core import INTEROP, Blocked, Finding, Note, Remarks, check
from a2a_interop._peers.pair import Call
from a2a_interop._results import FailureKind, Latency, Side
from a2a_interop._subjects.calls import scenarios
from a2a_interop._subjects.calls.scenarios import ToolCall
from a2a_interop._subjects.diagnosis import (
    require_last_reply,
    require_send,
    require_text,
    wrong_answer,
)
from a2a_interop._text import plural, quote
from a2a_interop._wire.protocol import Operation


@check("call/answer", on=scenarios.PLAIN, level=INTEROP, spec="3.1.1")
def answer(call: Call) -> Remarks:
    """The caller's code receives exactly the expected answer, once.

    The answer holds a code that only the server can work out, so an echo never passes. White
    space after it fails only `carrier/fixed-text`.

    Fix: Servers: put the answer in an artifact or a direct Message. Clients: read each, once.
    """
    if call.is_answered:
        yield Note(f"the caller received {quote(call.expected)}")
    else:
        yield wrong_answer(call)


@check("call/method", on=scenarios.PLAIN, level=INTEROP, spec="3.1.2", side=Side.CLIENT)
def method(call: Call) -> Remarks:
    """The method on the wire is the one that the caller asked for, sent once.

    Fix: Send the method that the caller asked for, once, or say why that cannot be done.
    """
    require_send(call)
    asked = Operation.STREAM if call.streaming else Operation.SEND
    sent = [outcome.operation for outcome in call.sends]
    if sent != [asked]:
        yield Finding(f"asked for {asked}, and the client sent {', '.join(sent)}", call.exchanges)
    yield Note(f"the client sent {asked}")


@check("call/latency", on=scenarios.repeated_calls, level=INTEROP, spec="3.1.1")
def latency(calls: list[Call]) -> Remarks:
    """A pair that answers once keeps answering. Its latency is recorded, and not judged.

    Each time runs from creating the SDK's client, card fetch included, to the whole answer.

    Fix: Look for state that one call leaves behind in the client or the server.
    """
    first, *warm = calls
    if not first.is_answered:
        raise Blocked(f"the first call got {first.received.describe()}", by="call/answer")
    for number, call in enumerate(warm, 2):
        if not call.is_answered:
            yield wrong_answer(call, context=f"on call {number} of {len(calls)}, ")
    first_ms, *warm_ms = (round(call.received.seconds * 1000, 1) for call in calls)
    yield Note(
        f"the first call took {first_ms:g} ms, and warm ones {median(warm_ms):g} ms at the median",
        latency=Latency(first_ms=first_ms, warm_ms=warm_ms),
    )


@check("call/tool-ran", on=scenarios.WITH_TOOL, level=INTEROP, spec="3.1.1", side=Side.SERVER)
def tool_ran(seen: ToolCall) -> Remarks:
    """One message that needs the tool makes the server call it exactly once.

    Fix: Run the agent once for each message.
    """
    require_last_reply(seen.call)
    if seen.times_called != len(seen.call.sends):
        yield Finding(
            f"expected one tool call a message, and the server reports "
            f"{plural(seen.times_called, 'call')} for {plural(len(seen.call.sends), 'message')}",
            seen.call.exchanges,
            FailureKind.CONTENT,
        )
    yield Note("the server reports one tool call")


@check(
    "call/provider-error",
    on=scenarios.out_of_quota,
    negative_control=True,
    level=INTEROP,
    spec="3.3.2",
)
def provider_error(call: Call) -> Remarks:
    """A control: a quota error delivered as a completed answer fails `call/answer` as `provider`.

    The server is scripted to answer with a model provider's error text.

    Fix: Pass a provider's error on whole, so that it can be told from an answer.
    """
    require_text(call)
    kinds = [each.kind for each in answer.judge(call) if isinstance(each, Finding)]
    if kinds != [FailureKind.PROVIDER]:
        message = f"expected a provider's error to reach the caller, got {call.received.describe()}"
        yield Finding(message, call.exchanges, FailureKind.CONTENT)
    yield Note("a quota error in a completed reply was recognised as a provider's failure")
