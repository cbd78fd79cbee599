"""A push config can be created, read and deleted, and its webhook is told of the task."""

from dataclasses import replace

from a2a_interop._core import (
    INTEROP,
    MUST,
    SHOULD,
    Blocked,
    Finding,
    Note,
    Remarks,
    Unsupported,
    check,
)
from a2a_interop._core.cells import with_reference_client
from a2a_interop._subjects.diagnosis import denial
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.legacy_rules import in_0_3, is_left_out
from a2a_interop._subjects.push.scenarios import (
    PUSHED,
    ConfigLife,
    Pushed,
    config_life,
    gives_our_config,
    is_not_offered,
)
from a2a_interop._subjects.tasks.running_task_checks import unexpected_end
from a2a_interop._subjects.tasks.running_task_scenarios import is_under_way
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import as_objects, object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, LEGACY, ErrorCode, Operation, State
from a2a_interop._wire.refusals import is_crash, is_denied, is_error
from a2a_interop._wire.reply import Reply

_PAYLOADS = {"task", "message", "statusUpdate", "artifactUpdate"}


@check("card/declared-push", on=config_life, level=MUST, spec="3.1.7")
def declared_push(seen: ConfigLife) -> Remarks:
    """An agent that declares push notifications takes a config for one.

    The webhook's name never resolves, so nothing is delivered. An agent may refuse the config for
    that, or because the task has ended, which blocks the check. 0.3 makes the method optional
    whatever the card says, so there a failure is `interop`.

    Fix: Give the agent a store for push configs, or set capabilities.pushNotifications to false.
    """
    created = seen.created
    if is_not_offered(created) or created.fault or (seen.has_task and is_crash(created)):
        finding = unexpected("a push config to be taken, as the card declares", created)
        yield replace(finding, level=in_0_3(INTEROP, created))
    elif not created.succeeded:
        raise Blocked(f"the agent declined our push config, as it may: {created.describe()}")


def _steps(seen: ConfigLife) -> dict[str, Outcome]:
    if not seen.created.succeeded or not seen.has_task:
        by = declared_push.id if is_not_offered(seen.created) else None
        raise Blocked("no push config could be made", by)
    if seen.has_lapsed:
        raise Blocked(
            "the config did not outlast its task, which is legal; "
            "pass a --prompt that takes the agent longer"
        )
    return seen.steps


def _why_closed(step: Outcome | None) -> Blocked | Unsupported | None:
    if step is None:
        return Blocked("this dialect has no such operation on a push config")
    if is_denied(step):
        return Blocked(f"this caller may not use {step.operation}: {step.describe()}")
    if is_left_out(step):
        return Unsupported(f"the agent has no {step.operation}, which is optional in 0.3")
    return None


def _open_step(seen: ConfigLife, name: str) -> Outcome:
    if cause := _why_closed(_steps(seen).get(name)):
        raise cause
    return seen.steps[name]


def _why_never_fetched(seen: ConfigLife) -> Blocked | None:
    """That a config is not found shows nothing, unless one was."""
    if gives_our_config(seen.steps.get("get")):
        return None
    by = None if _why_closed(seen.steps.get("get")) else round_trip.id
    return Blocked("the config that we made could not be fetched", by)


@check("push/round-trip", on=config_life, level=MUST, spec="3.1.8")
def round_trip(seen: ConfigLife) -> Remarks:
    """A push config that was created can be fetched and is listed, with its id and URL.

    A config need last only until its task ends. If the agent keeps none on a task that has ended,
    we try one on a running task. In 0.3, to fetch and to list are each optional.

    Fix: Store each config under its task and id, and return it with its id and url.
    """
    created, reads = seen.created, [_steps(seen).get(name) for name in ("get", "list")]
    reads = [each for each in reads if not _why_closed(each)] or [_open_step(seen, "get")]
    if not created.result.get("id") and created.dialect.version == CURRENT:
        yield Finding("expected the created config to have an id", [created.exchange])
    for outcome in filter(None, (created, *reads)):
        is_list = outcome.operation is Operation.LIST_PUSH
        configs = as_objects(outcome.result.get("configs")) if is_list else [outcome.result]
        if not outcome.succeeded:
            yield unexpected(f"{outcome.operation} to give our config", outcome)
        elif not gives_our_config(outcome) and not outcome.result.get("nextPageToken"):
            got = quote(configs[0].get("url")) if configs else "no config"
            message = f"expected {outcome.operation} to give our config's url, got {got}"
            yield Finding(message, [outcome.exchange])


@check("push/unknown-config", on=config_life, level=MUST, spec="3.1.8")
def unknown_config(seen: ConfigLife) -> Remarks:
    """A request for a push config that does not exist fails.

    0.3 does not demand this, so there it is a `should`.

    Fix: Look a config up by its id, and answer TaskNotFoundError if there is none.
    """
    _open_step(seen, "get")
    outcome = seen.steps["get unknown"]
    if not outcome.succeeded and (unproven := _why_never_fetched(seen)):
        raise unproven
    if outcome.error is None or is_crash(outcome):
        finding = unexpected("TaskNotFoundError for an unknown push config", outcome)
        yield replace(finding, level=in_0_3(SHOULD, outcome))


@check("push/delete", on=config_life, level=MUST, spec="3.1.10")
def delete(seen: ConfigLife) -> Remarks:
    """A deleted push config is gone, and to delete it again does no harm.

    In 0.3 the method is optional, and a second deletion may fail.

    Fix: Remove the config, and treat the deletion of one that is already gone as a success.
    """
    deleted, unproven = _open_step(seen, "delete"), _why_never_fetched(seen)
    after, again = seen.steps["get deleted"], seen.steps["delete again"]
    if unproven:
        raise unproven
    if not deleted.succeeded:
        is_refused = deleted.error and not is_crash(deleted)
        if is_refused and seen.has_ended and not gives_our_config(after):
            raise Blocked("the config lapsed with its task before we could delete it")
        yield unexpected("our push config to be deleted", deleted)
    elif gives_our_config(after):
        yield unexpected("a deleted push config to be gone", after)
    elif deleted.dialect.version == CURRENT and not (
        again.succeeded or is_error(again, ErrorCode.TASK_NOT_FOUND)
    ):
        yield unexpected("a second deletion to do no harm", again)


@check("push/delivered", on=PUSHED, level=MUST, spec="4.3.3")
def delivered(seen: Pushed) -> Remarks:
    """The webhook is told of the task's end, each time with one StreamResponse.

    The config goes with the message, and the task works on only once that was accepted.

    1.0 demands that form and one notification, so other failures are `interop`. 0.3 sets no form:
    there, any body that names the task and its state will do.

    Fix: Give the request handler a push sender as well as a config store.
    """
    if not is_under_way(seen.started):
        yield replace(unexpected_end("a task that is under way", seen.started), level=INTEROP)
        return
    is_current = seen.version == CURRENT
    for delivery in seen.deliveries if is_current else ():
        event = object_in(delivery.request_body)
        if delivery.method != "POST" or len(_PAYLOADS & event.keys()) != 1:
            keys = quote(", ".join(sorted(event)))
            yield Finding(f"expected a POST of one StreamResponse, got the keys {keys}", [delivery])
            return
    # Each is read alone, since deliveries may overtake each other.
    if not any(_tells_of_the_end(delivery, seen) for delivery in seen.deliveries):
        got = "only other news" if seen.deliveries else "nothing"
        message = f"expected the webhook to hear that the task completed, and it got {got}"
        level = MUST if is_current and not seen.deliveries else INTEROP
        yield Finding(message, [*seen.started.exchanges, *seen.deliveries], level=level)
    yield Note("the webhook heard that the task completed")


def _tells_of_the_end(delivery: Exchange, seen: Pushed) -> bool:
    task_id = seen.started.ids["task_id"]
    if seen.version == LEGACY:
        body = delivery.request_body.decode(errors="replace")
        return task_id in body and "completed" in body.lower()
    reply = Reply.of([object_in(delivery.request_body)])
    return (reply.task_id, reply.state) == (task_id, State.COMPLETED)


def _deliveries(seen: Pushed) -> list[Exchange]:
    if not seen.deliveries:
        raise Blocked("no notification came", by="push/delivered")
    return seen.deliveries


@check("push/authorization", on=PUSHED[0], when=with_reference_client, level=MUST, spec="4.3.3")
def authorization(seen: Pushed) -> Remarks:
    """Each notification carries the credentials of the config's `authentication`.

    In 0.3 only a guide demands this, so there a failure is `interop`.

    Fix: Send the config's scheme and credentials in the Authorization header.
    """
    scheme, credentials = seen.authorization.split()
    for delivery in _deliveries(seen):
        words = delivery.request_headers.get("authorization", "").split()
        if [*map(str.lower, words[:1]), *words[1:]] != [scheme.lower(), credentials]:
            got = "another value" if words else "no such header"
            message = f"expected the config's credentials in Authorization, got {got}"
            level = INTEROP if seen.version == LEGACY else None
            yield replace(denial(message, delivery), level=level)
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
