"""What a webhook is sent."""

import json
from collections.abc import Iterator

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, check, with_reference_client
from a2a_interop._results import FailureKind
from a2a_interop._subjects.push.delivery_scenarios import PUSHED, Pushed
from a2a_interop._subjects.tasks.running_task_checks import unexpected_end
from a2a_interop._subjects.tasks.running_task_scenarios import is_under_way
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.legacy import upgrade_result
from a2a_interop._wire.lenient import Json, as_object
from a2a_interop._wire.protocol import LEGACY, Operation, State
from a2a_interop._wire.reply import Reply

_PAYLOADS = {"task", "message", "statusUpdate", "artifactUpdate"}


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
    on=PUSHED,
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
        yield unexpected_end("a task that is under way", seen.started)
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
    on=PUSHED[0],
    when=with_reference_client,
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
    on=PUSHED[0],
    when=with_reference_client,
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
