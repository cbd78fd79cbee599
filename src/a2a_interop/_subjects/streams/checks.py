"""Streams: their framing, the order of their events, and how they end."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps

from a2a_interop._core import (
    INTEROP,
    MUST,
    OPEN_INTERFACE,
    SHOULD,
    Blocked,
    Finding,
    Remarks,
    Scenario,
    check,
    scenario,
)
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.calls.prompts import streamed
from a2a_interop._subjects.calls.readability import (
    Event,
    disorder,
    events_in,
    state_of,
    stray_chunks,
    updated_at,
    why_unreadable,
)
from a2a_interop._subjects.calls.turns import later_streams
from a2a_interop._subjects.findings import judge_each, require_allowed, unexpected
from a2a_interop._subjects.legacy_rules import in_0_3
from a2a_interop._subjects.tasks.timing import open_stream
from a2a_interop._text import quote
from a2a_interop._wire.exchange import EVENT_STREAM
from a2a_interop._wire.lenient import as_object
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import (
    CURRENT,
    INTERRUPTED_STATES,
    TERMINAL_STATES,
    Binding,
    Dialect,
    Operation,
)

_NOTICEABLE_SECONDS = 1


_Streams = Outcome | Sequence[Outcome]


def _streams(applies: Callable[[Dialect], bool] | None = None) -> list[Scenario[_Streams]]:
    if applies is None:
        return [streamed, later_streams]
    return [
        streamed.where(lambda seen: applies(seen.dialect)),
        later_streams.where(lambda seen: applies(seen[0].dialect)),
    ]


def _on_each(judge: Callable[[Outcome], Remarks]) -> Callable[[_Streams], Remarks]:
    return wraps(judge)(
        lambda seen: judge_each(judge, [seen] if isinstance(seen, Outcome) else seen)
    )


def _framing_fault(outcome: Outcome) -> str | None:
    exchange = outcome.exchange
    if outcome.dialect.binding is Binding.GRPC or outcome.error or exchange.status is None:
        return None
    if exchange.media_type != EVENT_STREAM:
        return f"the content type {quote(exchange.media_type)}"
    if exchange.fault:
        return None
    if len(exchange.frames) > len(outcome.documents):
        return f"an event that is not JSON: {quote(exchange.frames[len(outcome.documents)].data)}"
    tail = exchange.body.replace(b"\r\n", b"\n").replace(b"\r", b"\n").rpartition(b"\n\n")[2]
    if b"\ndata:" in b"\n" + tail and not outcome.reply.is_settled:
        return "an event with no blank line after it, which clients drop"
    if not exchange.frames and b"{" in exchange.body:
        return "JSON with no `data:` before it"
    return None


def _has_envelopes(outcome: Outcome) -> bool:
    return all("jsonrpc" in as_object(each) for each in outcome.documents)


def _events(outcome: Outcome) -> list[Event]:
    """For checks that need a stream that can be read."""
    if outcome.error and not outcome.results:
        raise Blocked("the stream did not open", "card/declared-streaming")
    if _framing_fault(outcome):
        raise Blocked("the stream's events cannot be read", framing.id)
    if outcome.documents and not outcome.results and not _has_envelopes(outcome):
        raise Blocked("the stream's events have no envelope", "rpc/envelope")
    if not outcome.results:
        raise Blocked("the stream had no event", ends.id)
    if unreadable := why_unreadable(outcome):
        raise unreadable
    return events_in(outcome)


@check("card/declared-streaming", on=streamed, level=MUST, spec="3.1.2")
def declared(outcome: Outcome) -> Remarks:
    """An agent that declares streaming takes a streaming message.

    0.3 makes the method optional whatever the card says, so there a failure is `interop`.

    Fix: Make SendStreamingMessage work, or set capabilities.streaming to false.
    """
    require_allowed(outcome, "stream")
    if outcome.error and not outcome.results:
        finding = unexpected("a stream, which the card declares", outcome)
        yield replace(finding, level=in_0_3(INTEROP, outcome))


@check(
    "stream/framing",
    on=_streams(lambda dialect: dialect.binding is not Binding.GRPC),
    level=MUST,
    spec="9.4.2",
)
@_on_each
def framing(outcome: Outcome) -> Remarks:
    """A stream is server-sent events, each of which holds one JSON document.

    Comments, event names, ids, any line ending and data over several lines are all legal.

    Fix: Answer with text/event-stream, and write each event as `data: JSON` and a blank line.
    """
    if outcome.error and not outcome.results:
        raise Blocked("the stream did not open", declared.id)
    if outcome.exchange.status is None:
        raise Blocked("the stream did not open", ends.id)
    if fault := _framing_fault(outcome):
        yield Finding(f"expected server-sent events, got {fault}", [outcome.exchange])


@check(
    "stream/first-event",
    on=_streams(lambda dialect: dialect.version == CURRENT),
    level=MUST,
    spec="3.1.2",
)
@_on_each
def first_event(outcome: Outcome) -> Remarks:
    """A stream of protocol 1.0 opens with a task or a message.

    A caller who answers a waiting task has that task already, so there it is a `should`.

    Fix: Publish a new task itself before any update to it. For a task that goes on, have the
    request handler send the stored task first.
    """
    for kind, _ in _events(outcome)[:1]:
        if kind not in ("task", "message"):
            message = f"expected a task or a message as the first event, got {kind}"
            if b'"taskId"' in outcome.exchange.request_body:
                message += ", in a stream that continues a task"
                yield Finding(message, [outcome.exchange], level=SHOULD)
            else:
                yield Finding(message, [outcome.exchange])


@check("stream/order", on=_streams(), level=MUST, spec="3.1.2")
@_on_each
def order(outcome: Outcome) -> Remarks:
    """A stream is one message, or a task and its updates with nothing after the task has ended.

    0.3 sets no order, so there a failure is `interop`. No version forbids a task to go back from
    working to submitted, so that is a `should`.

    Fix: Send one message alone, or else the task, its updates, and last the status that ends it.
    """
    if events := _events(outcome):
        for expected in disorder(events, outcome.dialect.version):
            is_a_step_back = expected.startswith("the task to move forward")
            level = SHOULD if is_a_step_back else in_0_3(INTEROP, outcome)
            yield Finding(f"expected {expected}", [outcome.exchange], level=level)


@check("stream/ids", on=_streams(), level=MUST, spec="4.2.1")
@_on_each
def ids(outcome: Outcome) -> Remarks:
    """Every event of a stream names the same task and context.

    Fix: Copy the task's id and contextId into each of its events.
    """
    reply = outcome.reply
    for kind, event in _events(outcome):
        task_id = event.get("id" if kind == "task" else "taskId")
        for name, first, this in (
            ("task", reply.task_id, task_id),
            ("context", reply.context_id, event.get("contextId")),
        ):
            if this and this != first:
                message = f"expected each event in the {name} {quote(first)}, got {quote(this)}"
                yield Finding(message, [outcome.exchange])
                return


@check("stream/chunks", on=_streams(), level=INTEROP, spec="4.2.2")
@_on_each
def chunks(outcome: Outcome) -> Remarks:
    """A chunk is appended only to an artifact that was sent before, and has not had its last.

    The specification only describes the two flags. A client may drop such a chunk.

    Fix: Keep one artifactId for all chunks, set append on each but the first, and lastChunk on the
    last alone.
    """
    for got in stray_chunks(_events(outcome)):
        message = f"expected a chunk to extend an open artifact, got one for an artifact {got}"
        yield Finding(message, [outcome.exchange])


def early_end(outcome: Outcome) -> Finding | None:
    if not outcome.succeeded:
        finding = unexpected("the stream to run until the task ends or needs input", outcome)
        is_cut_short = outcome.error or outcome.exchange.fault
        return replace(finding, level=INTEROP if is_cut_short else in_0_3(INTEROP, outcome))
    if not outcome.reply.is_settled:
        got = f"it closed in {outcome.reply.state or 'no state'}"
        message = f"expected the stream to run until the task ends or needs input, and {got}"
        return Finding(message, [outcome.exchange], level=in_0_3(INTEROP, outcome))
    return None


@check("stream/ends", on=_streams(), level=MUST, spec="3.1.2")
@_on_each
def ends(outcome: Outcome) -> Remarks:
    """A stream runs until its task has ended or needs input, within the timeout and our limits.

    In 0.3 over JSON-RPC, the status update that ends the task is marked `final`, and no other.

    No rule forbids an error, a lost connection or a stream that outlasts our limits, and 0.3 does
    not say when a stream ends. Those failures are `interop`.

    Fix: Publish a final status on every path, and see that no proxy cuts or times out the stream.
    """
    if outcome.exchange.fault is None and (
        outcome.results or outcome.error or _framing_fault(outcome) or not _has_envelopes(outcome)
    ):
        events = _events(outcome)
        had_ended = any(state_of(event) in TERMINAL_STATES for _, event in events[:-1])
        ends_in_message = len(events) > 1 and events[-1][0] == "message"
        is_explained = had_ended or (ends_in_message and outcome.dialect.version == CURRENT)
        if is_explained and not outcome.reply.is_settled:
            raise Blocked("events came out of order", order.id)
    if finding := early_end(outcome):
        yield finding
        return
    updates = [each for each in map(as_object, outcome.raw_results) if "final" in each]
    if outcome.dialect.version != CURRENT and updates and outcome.reply.state in TERMINAL_STATES:
        is_last = updates[-1] is outcome.raw_results[-1]
        if is_last and updates[-1]["final"] is False:
            message = "expected final to be true on the last event"
            yield Finding(message, [outcome.exchange], level=INTEROP)
        elif any(each["final"] is True for each in updates[:-1]):
            yield Finding("expected final to be true on the last update alone", [outcome.exchange])


def left_open_too_long(outcome: Outcome) -> Finding | None:
    if outcome.exchange.left_open and outcome.reply.state not in INTERRUPTED_STATES:
        after = outcome.reply.state or "its message"
        message = f"expected the stream to close after {after}, and it stayed open"
        return Finding(message, [outcome.exchange], level=in_0_3(INTEROP, outcome))
    return None


@check("stream/closes", on=_streams(), level=MUST, spec="3.1.2")
@_on_each
def closes(outcome: Outcome) -> Remarks:
    """A stream closes once its task has ended. It may stay open while the task waits for input.

    0.3 does not demand this, so there a failure is `interop`.

    Fix: End the response after the terminal status or the message.
    """
    _events(outcome)
    if early_end(outcome):
        raise Blocked("the stream did not reach its end", ends.id)
    if finding := left_open_too_long(outcome):
        yield finding


@scenario(OPEN_INTERFACE)
async def slow_stream(endpoint: Endpoint) -> Outcome:
    """Only a server stack can be made slow. For another agent, it is the usual stream."""
    usual, task = await streamed(endpoint), endpoint.lasting_task()
    if not task.is_held:
        return usual
    params = endpoint.message(task.prompt.text)
    async with open_stream(endpoint, Operation.STREAM, params) as stream:
        await task.reached()
        # The first event may be late on our side, and must then not arrive with the last.
        await stream.first()
        await asyncio.sleep(_NOTICEABLE_SECONDS)
        await task.let_end()
        outcome = await stream.whole()
    assert outcome is not None
    endpoint.outcomes.append(outcome)
    return outcome


@check("stream/not-buffered", on=slow_stream, level=SHOULD, spec="3.1.2")
def not_buffered(outcome: Outcome) -> Remarks:
    """Events that the agent made seconds apart, by their timestamps, do not all arrive at once.

    Fix: Flush each event, and turn off buffering and compression for streams in every proxy.
    """
    made = [at.timestamp() for _, event in _events(outcome) if (at := updated_at(event))]
    took = max(made, default=0) - min(made, default=0)
    if not _NOTICEABLE_SECONDS <= took <= outcome.exchange.seconds:
        raise Blocked("the task was too quick for buffering to show")
    frames = outcome.exchange.frames
    if frames and frames[-1].seconds - frames[0].seconds < took / 20:
        message = f"expected events as they were made, over {took:.1f} s, and all came at once"
        yield Finding(message, [outcome.exchange])


def require_sound(outcome: Outcome) -> None:
    """What is wrong with every stream of an agent is reported once, for the streamed message."""
    events = _events(outcome)
    if early_end(outcome):
        raise Blocked("this agent's streams do not reach their end", ends.id)
    if left_open_too_long(outcome):
        raise Blocked("this agent's streams do not close", closes.id)
    if outcome.dialect.version == CURRENT and events and events[0][0] not in ("task", "message"):
        raise Blocked("this agent's streams do not open with the task", first_event.id)
