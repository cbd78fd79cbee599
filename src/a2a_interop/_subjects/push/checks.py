"""A push config can be created, read and deleted, and its webhook is told of the task."""

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, Remarks, check
from a2a_interop._core.cells import with_reference_client
from a2a_interop._subjects.diagnosis import denial
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.push.scenarios import PUSHED, WEBHOOK, ConfigLife, Pushed, config_life
from a2a_interop._subjects.tasks.running_task_checks import unexpected_end
from a2a_interop._subjects.tasks.running_task_scenarios import is_under_way
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.legacy import upgrade_result
from a2a_interop._wire.lenient import Json, as_objects, object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, LEGACY, ErrorCode, Operation, State
from a2a_interop._wire.refusals import is_crash, is_denied, is_error
from a2a_interop._wire.reply import Reply

_PAYLOADS = {"task", "message", "statusUpdate", "artifactUpdate"}


def _is_not_offered(outcome: Outcome) -> bool:
    error = outcome.error
    absent = (ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED, ErrorCode.METHOD_NOT_FOUND)
    return error is not None and (
        error.code in absent or (error.code is None and error.http_status in (405, 501))
    )


@check("card/declared-push", on=config_life, level=MUST, spec="3.1.7")
def declared_push(seen: ConfigLife) -> Remarks:
    """An agent that declares push notifications takes a config for one.

    The webhook's name never resolves, and the task has settled, so nothing is delivered. An
    agent may refuse the config for either reason, which blocks the check.

    Fix: Give the agent a store for push configs, or set capabilities.pushNotifications to false.
    """
    created = seen.created
    if _is_not_offered(created) or created.fault or (seen.has_task and is_crash(created)):
        yield unexpected("a push config to be taken, as the card declares", created)
    elif not created.succeeded:
        raise Blocked(f"the agent declined our push config, as it may: {created.describe()}")


def _steps(seen: ConfigLife) -> dict[str, Outcome]:
    if not seen.created.succeeded or not seen.has_task:
        by = declared_push.id if _is_not_offered(seen.created) else None
        raise Blocked("no push config could be made", by)
    return {name: step for name, step in seen.steps.items() if not is_denied(step)}


@check("push/round-trip", on=config_life, level=MUST, spec="3.1.8")
def round_trip(seen: ConfigLife) -> Remarks:
    """A push config that was created can be fetched and is listed, with its id and URL.

    Fix: Store each config under its task and id, and return it with its id and url.
    """
    steps, created = _steps(seen), seen.created
    if not created.result.get("id") and created.dialect.version == CURRENT:
        yield Finding("expected the created config to have an id", [created.exchange])
    for outcome in filter(None, (created, steps.get("get"), steps.get("list"))):
        is_list = outcome is steps.get("list")
        configs = as_objects(outcome.result.get("configs")) if is_list else [outcome.result]
        urls = [config.get("url") for config in configs]
        if not outcome.succeeded:
            yield unexpected(f"{outcome.operation} to give our config", outcome)
        elif WEBHOOK not in urls and not outcome.result.get("nextPageToken"):
            got = quote(urls[0]) if urls else "no config"
            message = f"expected {outcome.operation} to give our config's url, got {got}"
            yield Finding(message, [outcome.exchange])


@check("push/unknown-config", on=config_life, level=MUST, spec="3.1.8")
def unknown_config(seen: ConfigLife) -> Remarks:
    """A request for a push config that does not exist fails.

    Fix: Look a config up by its id, and answer TaskNotFoundError if there is none.
    """
    outcome = _steps(seen).get("get unknown")
    if outcome and (outcome.error is None or is_crash(outcome)):
        yield unexpected("TaskNotFoundError for an unknown push config", outcome)


@check("push/delete", on=config_life, level=MUST, spec="3.1.10")
def delete(seen: ConfigLife) -> Remarks:
    """A deleted push config is gone, and to delete it again does no harm.

    Fix: Remove the config, and treat the deletion of one that is already gone as a success.
    """
    steps = _steps(seen)
    if not {"delete", "get deleted", "delete again"} <= steps.keys():
        raise Blocked("this caller or dialect cannot delete a push config")
    if not steps["delete"].succeeded:
        if not steps["get"].succeeded:
            raise Blocked("the config was not stored", round_trip.id)
        yield unexpected("our push config to be deleted", steps["delete"])
    elif steps["get deleted"].result.get("url") == WEBHOOK:
        yield unexpected("a deleted push config to be gone", steps["get deleted"])
    elif steps["delete"].dialect.version == CURRENT:
        again = steps["delete again"]
        if not again.succeeded and not is_error(again, ErrorCode.TASK_NOT_FOUND):
            yield unexpected("a second deletion to do no harm", again)


def _event_in(delivery: Exchange, version: str) -> Json:
    event = object_in(delivery.request_body)
    is_legacy = version == LEGACY and "kind" in event
    return upgrade_result(Operation.STREAM, event) if is_legacy else event


@check("push/delivered", on=PUSHED, level=MUST, spec="4.3.3")
def delivered(seen: Pushed) -> Remarks:
    """The webhook is told of the task's end, each time with one StreamResponse.

    The config goes with the message, and the task works on only once that was accepted.

    Fix: Give the request handler a push sender as well as a config store.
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
        message = f"expected the webhook to hear that the task completed, and it got {got}"
        yield Finding(message, [*seen.started.exchanges, *seen.deliveries])
    yield Note("the webhook heard that the task completed")


def _deliveries(seen: Pushed) -> list[Exchange]:
    if not seen.deliveries:
        raise Blocked("no notification came", by="push/delivered")
    return seen.deliveries


@check("push/authorization", on=PUSHED[0], when=with_reference_client, level=MUST, spec="4.3.3")
def authorization(seen: Pushed) -> Remarks:
    """Each notification carries the credentials of the config's `authentication`.

    Fix: Send the config's scheme and credentials in the Authorization header.
    """
    scheme, credentials = seen.authorization.split()
    for delivery in _deliveries(seen):
        words = delivery.request_headers.get("authorization", "").split()
        if [*map(str.lower, words[:1]), *words[1:]] != [scheme.lower(), credentials]:
            got = "another value" if words else "no such header"
            message = f"expected the config's credentials in Authorization, got {got}"
            yield denial(message, delivery)
    yield Note("each notification carried the config's credentials")


@check("push/token", on=PUSHED[0], when=with_reference_client, level=INTEROP, spec="4.3.1")
def token(seen: Pushed) -> Remarks:
    """Each notification carries the config's token, by which a webhook knows its sender.

    Protocol 1.0 does not say where the token goes, so any header will do.

    Fix: Send the config's token in X-A2A-Notification-Token.
    """
    for delivery in _deliveries(seen):
        if not any(seen.token in value for value in delivery.request_headers.values()):
            message = "expected the config's token in a header, and it is in none"
            yield denial(message, delivery)
    yield Note("each notification carried the config's token")
