"""Whether a reply or a stream can be read at all. What cannot is not judged for its content too."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import chain

from a2a_interop._core import Blocked
from a2a_interop._text import plural
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text
from a2a_interop._wire.outcome import Outcome, once_per_outcome
from a2a_interop._wire.protocol import (
    CURRENT,
    SETTLED_STATES,
    TERMINAL_STATES,
    Dialect,
    Operation,
    State,
)
from a2a_interop._wire.schema import Kind, Violation, both_ends, result_violations
from a2a_interop._wire.tolerance import WRAPPERS, as_meant, without_strays

CHECK_OF_KIND = {
    Kind.DIALECT: "version/dialect",
    Kind.SPELLING: "rpc/field-spelling",
    Kind.TIMESTAMP: "task/timestamps",
}
SHAPE = "rpc/result-shape"
_HARMLESS_TO_A_READER = (Kind.TIMESTAMP, Kind.MISSING, Kind.EMPTY)


@once_per_outcome
def violations_of(outcome: Outcome) -> list[Violation]:
    """All but its stray fields."""
    return _violations_left_by(without_strays, outcome)


def strays_in(outcome: Outcome) -> list[Violation]:
    """Fields of another dialect, in results that are otherwise in the right one."""
    strays = []
    for result in _judged(outcome):
        tidy = without_strays(outcome.operation, outcome.dialect, result)
        if tidy != result and not _foreign(outcome, tidy):
            strays += _foreign(outcome, result)
    return strays


def is_in_another_dialect(outcome: Outcome) -> bool:
    return any(violation.kind is Kind.DIALECT for violation in violations_of(outcome))


def _judged(outcome: Outcome) -> list[object]:
    return [result for _, result in both_ends(outcome.raw_results)]


def _foreign(outcome: Outcome, result: object) -> list[Violation]:
    found = result_violations(outcome.operation, outcome.dialect, result)
    return [violation for violation in found if violation.kind is Kind.DIALECT]


def _violations_left_by(
    tidy: Callable[[Operation, Dialect, object], object], outcome: Outcome
) -> list[Violation]:
    operation, dialect, found = outcome.operation, outcome.dialect, []
    for result in _judged(outcome):
        left = result_violations(operation, dialect, tidy(operation, dialect, result))
        if any(violation.kind is Kind.DIALECT for violation in left):
            # Whatever else is amiss in another dialect's object follows from that.
            left = _foreign(outcome, result) or left
        found += [violation for violation in left if not _is_omitted_default(outcome, violation)]
    return found


def _is_omitted_default(outcome: Outcome, violation: Violation) -> bool:
    """ProtoJSON leaves out an empty list and a zero. Only nextPageToken is excepted (§3.1.4)."""
    return (
        outcome.operation is Operation.LIST_TASKS
        and violation.kind is Kind.MISSING
        and violation.path.partition(".")[2] in ("tasks", "pageSize", "totalSize")
        and not as_objects(outcome.result.get("tasks"))
    )


@once_per_outcome
def _violations_as_meant(outcome: Outcome) -> list[Violation]:
    return _violations_left_by(as_meant, outcome)


def why_unreadable(outcome: Outcome) -> Blocked | None:
    """A reply in the wrong shape is one fault, and is not also an empty or unfinished one."""
    reply = outcome.reply
    is_task = outcome.operation is not Operation.SEND or "task" in as_object(outcome.result)
    is_whole = reply.message is not None or (is_task and bool(reply.task_id and reply.state))
    for violation in _violations_as_meant(outcome):
        if violation.kind not in _HARMLESS_TO_A_READER or (
            not is_whole and violation.kind is not Kind.TIMESTAMP
        ):
            by = CHECK_OF_KIND.get(violation.kind, SHAPE)
            return Blocked(f"the reply to {outcome.operation} cannot be read", by)
    return None


def require_readable(outcome: Outcome) -> None:
    """An error or a fault is left to the caller."""
    if unreadable := outcome.succeeded and why_unreadable(outcome):
        raise unreadable


Event = tuple[str, Json]


@once_per_outcome
def events_in(outcome: Outcome) -> list[Event]:
    return [
        (kind, result[kind])
        for result in outcome.results
        for kind in WRAPPERS
        if isinstance(result.get(kind), dict)
    ]


def state_of(event: Json) -> str:
    return as_text(as_object(event.get("status")).get("state"))


def updated_at(event: Json) -> datetime | None:
    """The time of a task's or an update's status."""
    try:
        moment = datetime.fromisoformat(as_text(as_object(event.get("status")).get("timestamp")))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def disorder(events: list[Event], version: str) -> Iterator[str]:
    is_strict = version == CURRENT
    if is_strict and events[0][0] == "message" and len(events) > 1:
        yield f"a stream to close after its message, got {plural(len(events) - 1, 'more event')}"
        return
    ended, has_worked = "", False
    for index, (kind, event) in enumerate(events):
        state = state_of(event)
        # §11.7 lets a stream close with a last snapshot of the task.
        is_closing_snapshot = kind == "task" and state in SETTLED_STATES
        if ended and not (is_closing_snapshot and state == ended):
            yield f"no update after {ended}, got {state or kind}"
        elif is_strict and index and kind == "message":
            yield "only status and artifact updates in a task's stream, got a message"
        elif is_strict and index and kind == "task" and not is_closing_snapshot:
            if events[0][0] == "task":  # Otherwise it only came late, which `first_event` says.
                yield "the task once, and then updates, got the task again"
        elif state == State.SUBMITTED and has_worked and kind == "statusUpdate":
            yield f"the task to move forward, got {state} after {State.WORKING}"
        has_worked |= kind == "statusUpdate" and state == State.WORKING
        # A quick agent's first snapshot may already be ahead of the updates that follow it.
        if state in TERMINAL_STATES and (index or kind != "task"):
            ended = ended or state


def stray_chunks(events: list[Event]) -> Iterator[str]:
    is_open: dict[str, bool] = {}
    for kind, event in events:
        if kind == "task":
            snapshot = as_objects(event.get("artifacts"))
            is_open |= {as_text(each.get("artifactId")): True for each in snapshot}
        elif kind == "artifactUpdate":
            artifact_id = as_text(as_object(event.get("artifact")).get("artifactId"))
            if event.get("append") is True and not is_open.get(artifact_id):
                yield "after its last chunk" if artifact_id in is_open else "that was never sent"
            is_open[artifact_id] = event.get("lastChunk") is not True


def is_out_of_order(outcome: Outcome) -> bool:
    """What such a stream adds up to is not judged as well."""
    events = events_in(outcome)
    faults = chain(disorder(events, outcome.dialect.version), stray_chunks(events))
    return bool(events) and any(faults)
