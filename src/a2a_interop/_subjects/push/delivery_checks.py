"""What a webhook is told, in what order, and with which token and credentials."""

from collections.abc import Iterator
from dataclasses import replace

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, Remarks, check
from a2a_interop._core.cells import with_reference_client
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._subjects.findings import denial
from a2a_interop._subjects.push.delivery_scenarios import (
    ACROSS_A_WAIT,
    CREATED,
    INLINE,
    PUSHED,
    Config,
    Pushed,
    failing_webhook,
)
from a2a_interop._text import quote
from a2a_interop._wire.card import declares
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json, object_in
from a2a_interop._wire.protocol import CURRENT, LEGACY, TERMINAL_STATES, State
from a2a_interop._wire.provider_errors import ended_by_provider
from a2a_interop._wire.reply import Reply, settles

_PAYLOADS = {"task", "message", "statusUpdate", "artifactUpdate"}
_ON_ANY_AGENT = [*INLINE, *CREATED]
_SHOWN = 5
_OUT_OF_REACH = (
    "the agent may be in a container, or may refuse to call a private address; "
    "to be sure, pass --webhook-url"
)


def _topic(card: Json) -> str:
    return "Declares push notifications: delivery" * declares(card, "pushNotifications")


@check(
    "push/delivered",
    on=[*PUSHED, *_ON_ANY_AGENT, *ACROSS_A_WAIT],
    level=MUST,
    spec="4.3.3",
    covers=_topic,
)
def delivered(seen: Pushed) -> Remarks:
    """Each webhook is told of its task's end, each time with one StreamResponse.

    A config goes with a blocking, a non-blocking and a streaming message, and others are created
    while a task runs. A task that waits must tell of that, and keep its config for the next turn.

    1.0 demands that form and one notification, so other failures are `interop`. 0.3 sets no form:
    there, any body that names the task and its state will do. If nothing at all reaches a webhook
    on loopback, the agent may be unable or unwilling to call it, so that does not fail the run.

    Fix: Give the request handler a push sender as well as a config store, and have every way of
    sending a message use both.
    """
    if seen.refusal:
        yield replace(seen.refusal, level=INTEROP)
        return
    news = "the task completed" if seen.state == State.COMPLETED else f"the task is in {seen.state}"
    for config in seen.configs:
        yield from _faults(seen, config, news)
    yield Note(f"the webhook heard that {news}")


def _faults(seen: Pushed, config: Config, news: str) -> Iterator[Finding]:
    is_current, deliveries = seen.version == CURRENT, config.webhook.deliveries
    for delivery in deliveries if is_current else ():
        event = object_in(delivery.request_body)
        if delivery.method != "POST" or len(_PAYLOADS & event.keys()) != 1:
            keys = quote(", ".join(sorted(event)))
            yield Finding(f"expected a POST of one StreamResponse, got the keys {keys}", [delivery])
            return
        if "json" not in (media_type := delivery.request_headers.get("content-type", "")).lower():
            message = f"expected a notification to be labelled as JSON, got {quote(media_type)}"
            yield Finding(message, [delivery], level=INTEROP)
            return
    # Each is read alone, since deliveries may overtake each other.
    if not any(_tells_of_the_end(delivery, seen) for delivery in deliveries):
        if config.webhook.is_full:
            raise Blocked(
                "the webhook was sent more than we read; pass a --prompt with a shorter answer"
            )
        yield Finding(
            f"expected the webhook to hear that {news}, "
            f"and it got {'only other news' if deliveries else 'nothing'}",
            [*seen.exchanges, *deliveries[-_SHOWN:]],
            level=MUST if is_current and not deliveries else INTEROP,
            tolerated=None if seen.is_in_reach else _OUT_OF_REACH,
        )
    elif stray := next((each for each in deliveries if _is_of_another_task(each, seen)), None):
        message = "expected the webhook to hear only of its own task, and it heard of another"
        yield Finding(message, [stray], level=INTEROP, is_conclusive=True)


def _tells_of_the_end(delivery: Exchange, seen: Pushed) -> bool:
    if seen.version == LEGACY:
        body = delivery.request_body.decode(errors="replace")
        state = seen.state.removeprefix("TASK_STATE_").replace("CANCELED", "CANCEL").lower()
        return seen.task_id in body and state in body.lower().replace("-", "_")
    reply = Reply.of([object_in(delivery.request_body)])
    return (reply.task_id, reply.state) == (seen.task_id, seen.state)


def _is_of_another_task(delivery: Exchange, seen: Pushed) -> bool:
    event = object_in(delivery.request_body)
    event = {"task": event} if event.get("kind") == "task" else event
    return Reply.of([event]).task_id not in ("", seen.task_id)


def _deliveries(seen: Pushed) -> list[tuple[Config, Exchange]]:
    if each := [(c, delivery) for c in seen.configs for delivery in c.webhook.deliveries]:
        return each
    raise Blocked("no notification came", by=delivered.id)


@check(
    "push/authorization",
    on=[PUSHED[0], *_ON_ANY_AGENT],
    when=with_reference_client,
    level=MUST,
    spec="4.3.3",
)
def authorization(seen: Pushed) -> Remarks:
    """Each notification carries the credentials of the config's `authentication`.

    In 0.3 only a guide demands this, so there a failure is `interop`.

    Fix: Send the config's scheme and credentials in the Authorization header.
    """
    for config, delivery in _deliveries(seen):
        words = delivery.request_headers.get("authorization", "").split()
        if [*map(str.lower, words[:1]), *words[1:]] != ["bearer", config.credentials]:
            got = "another value" if words else "no such header"
            message = f"expected the config's credentials in Authorization, got {got}"
            level = INTEROP if seen.version == LEGACY else None
            yield replace(denial(message, delivery), level=level)
    yield Note("each notification carried the config's credentials")


@check(
    "push/token",
    on=[PUSHED[0], *_ON_ANY_AGENT],
    when=with_reference_client,
    level=INTEROP,
    spec="4.3.1",
)
def token(seen: Pushed) -> Remarks:
    """Each notification carries the config's token, by which a webhook knows its sender.

    Protocol 1.0 does not say where the token goes, so any header will do.

    Fix: Send the config's token in X-A2A-Notification-Token.
    """
    for config, delivery in _deliveries(seen):
        if not any(config.token in value for value in delivery.request_headers.values()):
            message = "expected the config's token in a header, and it is in none"
            yield denial(message, delivery)
    yield Note("each notification carried the config's token")


def _is_final(delivery: Exchange) -> bool:
    return settles(object_in(delivery.request_body), is_first=False)


def _require_the_end(seen: Pushed) -> None:
    deliveries = (delivery for _, delivery in _deliveries(seen))
    if not any(_tells_of_the_end(each, seen) for each in deliveries):
        raise Blocked("no webhook heard of the task's end", delivered.id)


@check("push/order", on=_ON_ANY_AGENT, level=INTEROP, spec="3.5.2")
def order(seen: Pushed) -> Remarks:
    """The news of a task's end is the last that its webhook hears, but for a duplicate.

    The specification demands order only of streams. A receiver that keeps the latest notification
    would take such a task to be still at work.

    Fix: Send a task's notifications one after another, each once the one before was answered.
    """
    _require_the_end(seen)
    for config in seen.configs if seen.state in TERMINAL_STATES else ():
        heard: set[bytes] = set()
        end = None
        for delivery in config.webhook.deliveries:
            is_new = delivery.request_body not in heard and not _is_of_another_task(delivery, seen)
            heard.add(delivery.request_body)
            if _is_final(delivery):
                end = end or delivery
            elif end and is_new:
                message = (
                    "expected the task's end to be the last notification, got earlier news after it"
                )
                yield Finding(message, [end, delivery])


@check("push/stops", on=CREATED, level=MUST, spec="3.1.10")
def stops(seen: Pushed) -> Remarks:
    """A config that was deleted while its task ran does not hear of the task's end.

    That counts only if another config does. 0.3 does not demand it, so there it is `interop`.

    Fix: Read the task's configs from the store for each notification, and keep no copy of them.
    """
    if seen.deleted is None:
        raise Blocked("no push config could be deleted")
    if late := next(filter(_is_final, seen.deleted.webhook.deliveries), None):
        message = "expected no notification after the config was deleted, and it heard of the end"
        yield Finding(message, [late], level=INTEROP if seen.version == LEGACY else None)
    else:
        _require_the_end(seen)


@check("push/failure-harmless", on=failing_webhook, level=INTEROP, spec="4.3.3")
def failure_harmless(turn: AnsweredPrompt) -> Remarks:
    """A task succeeds although its webhook answers each notification with HTTP 500.

    Fix: Catch and log a failed delivery, and send notifications apart from the task's own work.
    """
    if ended_by_provider(turn.reply):
        raise Blocked("the model's provider failed the task")
    if not (turn.outcome.succeeded and turn.reply.is_settled) or turn.reply.state == State.FAILED:
        message = f"expected the task to go on when its webhook fails, got {turn.describe()}"
        yield Finding(message, [turn.final.exchange])
