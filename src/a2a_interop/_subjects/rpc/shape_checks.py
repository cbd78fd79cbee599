"""Whether each result, from every method, is the object that the specification defines."""

from collections.abc import Iterator, Sequence

from a2a_interop._core.check import MUST, Blocked, Finding, Note, check
from a2a_interop._text import plural
from a2a_interop._wire.lenient import as_object, as_objects
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation
from a2a_interop._wire.schema import Kind, Violation, result_violations

_RESULTS_JUDGED = 500
"""Of one stream: so many from its start, and as many from its end."""
_CHECK_OF_KIND = {
    Kind.DIALECT: "version/dialect",
    Kind.SPELLING: "rpc/field-spelling",
    Kind.TIMESTAMP: "task/timestamps",
}
_SHAPE = "rpc/result-shape"
_HARMLESS_TO_A_READER = (Kind.TIMESTAMP, Kind.MISSING, Kind.EMPTY)

Departures = Sequence[tuple[Outcome, list[Violation]]]


def violations_of(outcome: Outcome) -> list[Violation]:
    results = outcome.raw_results
    if len(results) > 2 * _RESULTS_JUDGED:
        results = results[:_RESULTS_JUDGED] + results[-_RESULTS_JUDGED:]
    found = [
        violation
        for result in results
        for violation in result_violations(outcome.operation, outcome.dialect, result)
        if not _is_omitted_default(outcome, violation)
    ]
    # Whatever else is amiss in another dialect's object follows from that.
    return [violation for violation in found if violation.kind is Kind.DIALECT] or found


def _is_omitted_default(outcome: Outcome, violation: Violation) -> bool:
    """ProtoJSON leaves out an empty list and a zero. Only nextPageToken is excepted (§3.1.4)."""
    return (
        outcome.operation is Operation.LIST_TASKS
        and violation.kind is Kind.MISSING
        and violation.path.partition(".")[2] in ("tasks", "pageSize", "totalSize")
        and not as_objects(outcome.result.get("tasks"))
    )


def why_unreadable(outcome: Outcome) -> Blocked | None:
    """A reply in the wrong shape is one fault, and is not also an empty or unfinished one."""
    reply = outcome.reply
    is_task = outcome.operation is not Operation.SEND or "task" in as_object(outcome.result)
    is_whole = reply.message is not None or (is_task and bool(reply.task_id and reply.state))
    for violation in violations_of(outcome):
        if violation.kind not in _HARMLESS_TO_A_READER or (
            not is_whole and violation.kind is not Kind.TIMESTAMP
        ):
            by = _CHECK_OF_KIND.get(violation.kind, _SHAPE)
            return Blocked(f"the reply to {outcome.operation} cannot be read", by)
    return None


def _findings(seen: Departures, check_id: str) -> Iterator[Finding | Note]:
    if not any(outcome.raw_results for outcome, _ in seen):
        raise Blocked("no call gave a result")
    reported = set()
    for outcome, violations in seen:
        for violation in violations:
            # One field that is wrong in every object is one finding.
            field = violation.kind, violation.path.rpartition(".")[2].partition("[")[0]
            if _CHECK_OF_KIND.get(violation.kind, _SHAPE) == check_id and field not in reported:
                reported.add(field)
                message = f"in the reply to {outcome.operation}, {violation}"
                yield Finding(message, [outcome.exchange])
    yield Note(f"judged {plural(sum(len(each.raw_results) for each, _ in seen), 'result')}")


@check(
    _SHAPE,
    level=MUST,
    spec="5.7",
    fix="Build replies from an SDK's types, or compare the field with its definition in the proto.",
)
def result_shape(seen: Departures) -> Iterator[Finding | Note]:
    """Every result and event has its required fields, with the right types and enum values.

    Unknown fields are legal, and so is a default value that ProtoJSON leaves out.
    """
    yield from _findings(seen, _SHAPE)


@check(
    "rpc/field-spelling",
    level=MUST,
    spec="5.5",
    fix="Serialise with the JSON names of fields, not with those of the proto or your language.",
)
def field_spelling(seen: Departures) -> Iterator[Finding | Note]:
    """Every field in a result is spelt in camelCase."""
    yield from _findings(seen, "rpc/field-spelling")


@check(
    "version/dialect",
    level=MUST,
    spec="3.6.2",
    fix="Change the shape of replies together with the method names: wrappers, enums and `kind`.",
)
def dialect(seen: Departures) -> Iterator[Finding | Note]:
    """A request in one version of the protocol is answered in that version."""
    yield from _findings(seen, "version/dialect")


@check(
    "task/timestamps",
    level=MUST,
    spec="5.6.1",
    fix="Write times in UTC, like 2026-03-12T09:30:00.000Z.",
)
def timestamps(seen: Departures) -> Iterator[Finding | Note]:
    """Every timestamp is ISO 8601 and, in 1.0, ends in Z."""
    yield from _findings(seen, "task/timestamps")
