"""A push config can be created, read and deleted."""

from a2a_interop._core import MUST, Blocked, Finding, Remarks, check
from a2a_interop._subjects.findings import unexpected
from a2a_interop._subjects.push.scenarios import WEBHOOK, ConfigLife, config_life
from a2a_interop._text import quote
from a2a_interop._wire.lenient import as_objects
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, ErrorCode
from a2a_interop._wire.refusals import is_crash, is_denied, is_error


def _is_not_offered(outcome: Outcome) -> bool:
    error = outcome.error
    absent = (ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED, ErrorCode.METHOD_NOT_FOUND)
    return error is not None and (
        error.code in absent or (error.code is None and error.http_status in (405, 501))
    )


@check(
    "card/declared-push",
    on=config_life,
    level=MUST,
    spec="3.1.7",
    fix="Give the agent a store for push configs, or set capabilities.pushNotifications to false.",
)
def declared_push(seen: ConfigLife) -> Remarks:
    """An agent that declares push notifications takes a config for one.

    The webhook's name never resolves, and the task has settled, so nothing is delivered. An
    agent may refuse the config for either reason, which blocks the check.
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


@check(
    "push/round-trip",
    on=config_life,
    level=MUST,
    spec="3.1.8",
    fix="Store each config under its task and id, and return it with its id and url.",
)
def round_trip(seen: ConfigLife) -> Remarks:
    """A push config that was created can be fetched and is listed, with its id and URL."""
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


@check(
    "push/unknown-config",
    on=config_life,
    level=MUST,
    spec="3.1.8",
    fix="Look a config up by its id, and answer TaskNotFoundError if there is none.",
)
def unknown_config(seen: ConfigLife) -> Remarks:
    """A request for a push config that does not exist fails."""
    outcome = _steps(seen).get("get unknown")
    if outcome and (outcome.error is None or is_crash(outcome)):
        yield unexpected("TaskNotFoundError for an unknown push config", outcome)


@check(
    "push/delete",
    on=config_life,
    level=MUST,
    spec="3.1.10",
    fix="Remove the config, and treat the deletion of one that is already gone as a success.",
)
def delete(seen: ConfigLife) -> Remarks:
    """A deleted push config is gone, and to delete it again does no harm."""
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
