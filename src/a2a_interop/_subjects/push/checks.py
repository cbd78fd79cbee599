"""A push config can be created, read and deleted."""

from dataclasses import replace

from a2a_interop._core import (
    INTEROP,
    MUST,
    SHOULD,
    Blocked,
    Finding,
    Remarks,
    Unsupported,
    check,
)
from a2a_interop._subjects.findings import unexpected, why_denied
from a2a_interop._subjects.legacy_rules import in_0_3, is_left_out
from a2a_interop._subjects.push.scenarios import (
    ConfigLife,
    config_life,
    gives_our_config,
    is_not_offered,
)
from a2a_interop._text import quote
from a2a_interop._wire.lenient import as_objects
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, ErrorCode, Operation
from a2a_interop._wire.refusals import is_crash, is_error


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
    if denied := why_denied(step):
        return denied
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
