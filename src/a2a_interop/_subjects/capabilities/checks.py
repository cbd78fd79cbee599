"""Optional features: those that the card declares work, and the others are refused."""

from collections.abc import Iterator
from dataclasses import dataclass

from a2a_interop._core.check import MUST, Blocked, Finding, Note, check
from a2a_interop._subjects.findings import Attempts, unexpected, wrong_refusals
from a2a_interop._subjects.push.scenarios import WEBHOOK, ConfigLife
from a2a_interop._text import quote
from a2a_interop._wire.lenient import as_objects
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, ErrorCode
from a2a_interop._wire.refusals import is_crash, is_denied, is_error

Remarks = Iterator[Finding | Note]


@check(
    "card/undeclared-streaming",
    level=MUST,
    spec="3.3.4",
    fix="Set capabilities.streaming to true, or refuse streams with UnsupportedOperationError.",
)
def undeclared_streaming(seen: Attempts) -> Remarks:
    """An agent that does not declare streaming refuses it with UnsupportedOperationError."""
    yield from wrong_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION)


@check(
    "card/undeclared-push",
    level=MUST,
    spec="3.3.4",
    fix="Set capabilities.pushNotifications to true, or refuse its four operations with "
    "PushNotificationNotSupportedError.",
)
def undeclared_push(seen: Attempts) -> Remarks:
    """An agent that does not declare push notifications refuses each operation on their configs."""
    yield from wrong_refusals(seen, ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED)


@check(
    "card/undeclared-extended-card",
    level=MUST,
    spec="3.3.4",
    fix="Set capabilities.extendedAgentCard to true, or refuse with UnsupportedOperationError.",
)
def undeclared_extended_card(seen: Attempts) -> Remarks:
    """An agent that does not declare an extended card refuses the request for one."""
    yield from wrong_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION)


@check(
    "card/declared-extended-card",
    level=MUST,
    spec="3.1.11",
    fix="Serve the extended card, or set capabilities.extendedAgentCard to false.",
)
def declared_extended_card(outcome: Outcome) -> Remarks:
    """An agent that declares an extended card gives it, or says that none is configured."""
    if is_denied(outcome):
        raise Blocked(f"this caller may not read the extended card: {outcome.describe()}")
    if is_error(outcome, ErrorCode.EXTENDED_AGENT_CARD_NOT_CONFIGURED):
        yield Note("the agent says that no extended card is configured")
    elif not outcome.succeeded:
        yield unexpected("the extended card, which the card declares", outcome)


@check(
    "card/required-extensions",
    level=MUST,
    spec="3.3.4",
    fix="Refuse a caller that does not ask for a required extension, or mark it as not required.",
)
def required_extensions(seen: Attempts) -> Remarks:
    """A message that does not ask for a required extension gives ExtensionSupportRequiredError.

    All our other requests name the required extensions, although we implement none of them.
    """
    yield from wrong_refusals(seen, ErrorCode.EXTENSION_SUPPORT_REQUIRED)


@dataclass(frozen=True)
class Pushing:
    life: ConfigLife
    has_task: bool


def _is_not_offered(outcome: Outcome) -> bool:
    error = outcome.error
    absent = (ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED, ErrorCode.METHOD_NOT_FOUND)
    return error is not None and (
        error.code in absent or (error.code is None and error.http_status in (405, 501))
    )


@check(
    "card/declared-push",
    level=MUST,
    spec="3.1.7",
    fix="Give the agent a store for push configs, or set capabilities.pushNotifications to false.",
)
def declared_push(seen: Pushing) -> Remarks:
    """An agent that declares push notifications takes a config for one.

    The webhook's name never resolves, and the task has settled, so nothing is delivered. An
    agent may refuse the config for either reason, which blocks the check.
    """
    created = seen.life.created
    if _is_not_offered(created) or created.fault or (seen.has_task and is_crash(created)):
        yield unexpected("a push config to be taken, as the card declares", created)
    elif not created.succeeded:
        raise Blocked(f"the agent declined our push config, as it may: {created.describe()}")


def _steps(seen: Pushing) -> dict[str, Outcome]:
    if not seen.life.created.succeeded or not seen.has_task:
        by = declared_push.id if _is_not_offered(seen.life.created) else None
        raise Blocked("no push config could be made", by)
    return {name: step for name, step in seen.life.steps.items() if not is_denied(step)}


@check(
    "push/round-trip",
    level=MUST,
    spec="3.1.8",
    fix="Store each config under its task and id, and return it with its id and url.",
)
def round_trip(seen: Pushing) -> Remarks:
    """A push config that was created can be fetched and is listed, with its id and URL."""
    steps, created = _steps(seen), seen.life.created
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
    level=MUST,
    spec="3.1.8",
    fix="Look a config up by its id, and answer TaskNotFoundError if there is none.",
)
def unknown_config(seen: Pushing) -> Remarks:
    """A request for a push config that does not exist fails."""
    outcome = _steps(seen).get("get unknown")
    if outcome and (outcome.error is None or is_crash(outcome)):
        yield unexpected("TaskNotFoundError for an unknown push config", outcome)


@check(
    "push/delete",
    level=MUST,
    spec="3.1.10",
    fix="Remove the config, and treat the deletion of one that is already gone as a success.",
)
def delete(seen: Pushing) -> Remarks:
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
