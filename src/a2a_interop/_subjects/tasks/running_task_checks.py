"""Can a caller follow, stop and rejoin a task that is still at work?"""

import json
from collections.abc import Iterator

from a2a_interop._core.check import INTEROP, MUST, Blocked, Finding, Note, check
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.driver_operations import OperationCall
from a2a_interop._subjects.diagnosis import failure_kind
from a2a_interop._subjects.tasks.running_task_scenarios import (
    Canceled,
    Polled,
    Pushed,
    Resumed,
    is_under_way,
)
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.legacy import upgrade_result
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import LEGACY, Operation, State
from a2a_interop._wire.reply import Reply

_PAYLOADS = {"task", "message", "statusUpdate", "artifactUpdate"}


def _unexpected(expected: str, call: OperationCall) -> Finding:
    message = f"expected {expected}, got {call.received.describe()}"
    return Finding(message, call.exchanges, failure_kind(call.received, call.exchanges))


def _is_answered(call: OperationCall, expected: str) -> bool:
    return call.state == State.COMPLETED and call.received.answer == expected


@check(
    "task/polling",
    level=INTEROP,
    spec="3.5.1",
    side=None,
    fix="Honour returnImmediately, go on with the work, and keep its result for GetTask.",
)
def polling(seen: Polled) -> Iterator[Finding | Note]:
    """A caller starts a task without waiting, sees it at work, and later fetches its answer."""
    if not (seen.while_running and seen.at_the_end):
        yield _unexpected("a task that is under way, at once", seen.started)
    elif not is_under_way(seen.while_running):
        yield _unexpected("GetTask to show the task at work", seen.while_running)
    elif not _is_answered(seen.at_the_end, seen.expected):
        yield _unexpected(f"GetTask to give {quote(seen.expected)} in the end", seen.at_the_end)
    yield Note("GetTask showed the task at work, and then its answer")


@check(
    "task/cancel-stops-work",
    level=INTEROP,
    spec="3.1.5",
    side=None,
    fix="Interrupt the agent on CancelTask, and do not only change the task's state.",
)
def cancel_stops_work(seen: Canceled) -> Iterator[Finding | Note]:
    """A task that is canceled while its model is at work never calls its tool.

    Two tasks wait in the model, and one is canceled. Both are then released together, so the
    server's own count must show one tool call.
    """
    if seen.canceled.state != State.CANCELED:
        yield _unexpected("a canceled task", seen.canceled)
    elif seen.tool_calls != 1:
        fault = "the canceled task called its tool" if seen.tool_calls else "the other stopped too"
        yield Finding(
            f"expected one of two tasks to stop, and {fault}",
            seen.canceled.exchanges,
            FailureKind.CONTENT,
        )
    yield Note("the canceled task never called its tool, and the other one did")


@check(
    "stream/resubscribe",
    level=INTEROP,
    spec="3.5.2",
    side=None,
    fix="Keep a task at work when its stream closes, and send later events to each subscriber.",
)
def resubscribe(seen: Resumed) -> Iterator[Finding | Note]:
    """After the gateway cuts a task's stream, SubscribeToTask gives the rest and the answer."""
    if seen.subscribed is None:
        yield Note("the client resumed the stream by itself")
    elif _is_answered(seen.subscribed, seen.cut.expected):
        yield Note("a subscription after the cut gave the answer")
    else:
        yield _unexpected(f"a subscription to give {quote(seen.cut.expected)}", seen.subscribed)


def _event_in(delivery: Exchange, version: str) -> Json:
    try:
        document = json.loads(delivery.request_body)
    except (ValueError, RecursionError):
        return {}
    if version == LEGACY and "kind" in as_object(document):
        return upgrade_result(Operation.STREAM, document)
    return as_object(document)


@check(
    "push/delivered",
    level=MUST,
    spec="4.3.3",
    side=None,
    fix="Give the request handler a push sender as well as a config store.",
)
def delivered(seen: Pushed) -> Iterator[Finding | Note]:
    """The webhook is told of the task's end, each time with one StreamResponse.

    The config goes with the message, and the task works on only once that was accepted.
    """
    if not is_under_way(seen.started):
        yield _unexpected("a task that is under way", seen.started)
        return
    events = [_event_in(delivery, seen.version) for delivery in seen.deliveries]
    for delivery, event in zip(seen.deliveries, events, strict=True):
        if delivery.method != "POST" or len(_PAYLOADS & event.keys()) != 1:
            keys = quote(", ".join(sorted(event)))
            yield Finding(f"expected a POST of one StreamResponse, got the keys {keys}", [delivery])
            return
    # Each is read alone, since deliveries may overtake each other.
    reports = {(reply.task_id, reply.state) for reply in (Reply.of([each]) for each in events)}
    if (seen.started.ids["task_id"], State.COMPLETED) not in reports:
        got = "only other news" if events else "nothing"
        yield Finding(
            f"expected the webhook to hear that the task completed, and it got {got}",
            [*seen.started.exchanges, *seen.deliveries],
        )
    yield Note("the webhook heard that the task completed")


def _deliveries(seen: Pushed) -> list[Exchange]:
    if not seen.deliveries:
        raise Blocked("no notification came", by="push/delivered")
    return seen.deliveries


@check(
    "push/authorization",
    level=MUST,
    spec="4.3.3",
    side=None,
    fix="Send the config's scheme and credentials in the Authorization header.",
)
def authorization(seen: Pushed) -> Iterator[Finding | Note]:
    """Each notification carries the credentials of the config's `authentication`."""
    scheme, credentials = seen.authorization.split()
    for delivery in _deliveries(seen):
        words = delivery.request_headers.get("authorization", "").split()
        if [*map(str.lower, words[:1]), *words[1:]] != [scheme.lower(), credentials]:
            got = "another value" if words else "no such header"
            message = f"expected the config's credentials in Authorization, got {got}"
            yield Finding(message, [delivery], FailureKind.AUTHENTICATION)
    yield Note("each notification carried the config's credentials")


@check(
    "push/token",
    level=INTEROP,
    spec="4.3.1",
    side=None,
    fix="Send the config's token in X-A2A-Notification-Token.",
)
def token(seen: Pushed) -> Iterator[Finding | Note]:
    """Each notification carries the config's token, by which a webhook knows its sender.

    Protocol 1.0 does not say where the token goes, so any header will do.
    """
    for delivery in _deliveries(seen):
        if not any(seen.token in value for value in delivery.request_headers.values()):
            message = "expected the config's token in a header, and it is in none"
            yield Finding(message, [delivery], FailureKind.AUTHENTICATION)
    yield Note("each notification carried the config's token")
