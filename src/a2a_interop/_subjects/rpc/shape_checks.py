"""Whether each result, from every method, is the object that the specification defines."""

from collections.abc import Iterator, Sequence

from a2a_interop._core import MUST, Blocked, Finding, Note, check
from a2a_interop._subjects.calls.readability import CHECK_OF_KIND, SHAPE
from a2a_interop._subjects.rpc.scenarios import every_result
from a2a_interop._text import plural
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.schema import Violation

Departures = Sequence[tuple[Outcome, list[Violation]]]


def _findings(seen: Departures, check_id: str) -> Iterator[Finding | Note]:
    if not any(outcome.raw_results for outcome, _ in seen):
        raise Blocked("no call gave a result")
    reported = set()
    for outcome, violations in seen:
        for violation in violations:
            # One field that is wrong in every object is one finding.
            field = violation.kind, violation.path.rpartition(".")[2].partition("[")[0]
            if CHECK_OF_KIND.get(violation.kind, SHAPE) == check_id and field not in reported:
                reported.add(field)
                message = f"in the reply to {outcome.operation}, {violation}"
                yield Finding(message, [outcome.exchange])
    yield Note(f"judged {plural(sum(len(each.raw_results) for each, _ in seen), 'result')}")


@check(
    SHAPE,
    on=every_result,
    level=MUST,
    spec="5.7",
    fix="Build replies from an SDK's types, or compare the field with its definition in the proto.",
)
def result_shape(seen: Departures) -> Iterator[Finding | Note]:
    """Every result and event has its required fields, with the right types and enum values.

    Unknown fields are legal, and so is a default value that ProtoJSON leaves out.
    """
    yield from _findings(seen, SHAPE)


@check(
    "rpc/field-spelling",
    on=every_result,
    level=MUST,
    spec="5.5",
    fix="Serialise with the JSON names of fields, not with those of the proto or your language.",
)
def field_spelling(seen: Departures) -> Iterator[Finding | Note]:
    """Every field in a result is spelt in camelCase."""
    yield from _findings(seen, "rpc/field-spelling")


@check(
    "version/dialect",
    on=every_result,
    level=MUST,
    spec="3.6.2",
    fix="Change the shape of replies together with the method names: wrappers, enums and `kind`.",
)
def dialect(seen: Departures) -> Iterator[Finding | Note]:
    """A request in one version of the protocol is answered in that version."""
    yield from _findings(seen, "version/dialect")


@check(
    "task/timestamps",
    on=every_result,
    level=MUST,
    spec="5.6.1",
    fix="Write times in UTC, like 2026-03-12T09:30:00.000Z.",
)
def timestamps(seen: Departures) -> Iterator[Finding | Note]:
    """Every timestamp is ISO 8601 and, in 1.0, ends in Z."""
    yield from _findings(seen, "task/timestamps")
