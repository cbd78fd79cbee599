"""The shape of each result and event that an interface gave."""

from collections.abc import Iterable, Sequence

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, Remarks, check
from a2a_interop._subjects.calls.readability import CHECK_OF_KIND, SHAPE, strays_in
from a2a_interop._subjects.rpc.scenarios import every_result
from a2a_interop._text import plural
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, Binding, Dialect
from a2a_interop._wire.schema import Kind, Violation

_Results = Sequence[tuple[Outcome, list[Violation]]]
_UNWRAPPED = ("SendMessageResponse.kind", "StreamResponse.kind")


def _field_of(violation: Violation) -> str:
    return violation.path.rpartition(".")[2].partition("[")[0]


def _once_a_field(seen: Iterable[tuple[Outcome, Violation]]) -> list[tuple[Outcome, Violation]]:
    """One field that is wrong in every object is one finding."""
    firsts: dict[tuple[Kind, str], tuple[Outcome, Violation]] = {}
    for outcome, violation in seen:
        firsts.setdefault((violation.kind, _field_of(violation)), (outcome, violation))
    return list(firsts.values())


def _worded(outcome: Outcome, complaint: str) -> str:
    return f"in the reply to {outcome.operation}, {complaint}"


def _results_judged(seen: _Results) -> Note:
    if not (count := sum(len(outcome.raw_results) for outcome, _ in seen)):
        raise Blocked("no call gave a result")
    return Note(f"judged {plural(count, 'result')}")


def _violations_for(check_id: str, seen: _Results) -> list[tuple[Outcome, Violation]]:
    return _once_a_field(
        (outcome, violation)
        for outcome, violations in seen
        for violation in violations
        if CHECK_OF_KIND.get(violation.kind, SHAPE) == check_id
    )


def _findings(seen: _Results, check_id: str) -> Remarks:
    yield _results_judged(seen)
    for outcome, violation in _violations_for(check_id, seen):
        yield Finding(_worded(outcome, violation), [outcome.exchange])


@check(SHAPE, on=every_result, level=MUST, spec="5.7")
def result_shape(seen: _Results) -> Remarks:
    """Every result and event has its required fields, with the right types and enum values.

    Unknown fields are legal, and so is a default value that ProtoJSON leaves out.

    Fix: Build replies from an SDK's types, or compare the field with its definition in the proto.
    """
    yield from _findings(seen, SHAPE)


@check("rpc/field-spelling", on=every_result, level=MUST, spec="5.5")
def field_spelling(seen: _Results) -> Remarks:
    """Every field in a result is spelt in camelCase.

    The other checks read a name in snake_case as if it were.

    Fix: Serialise with the JSON names of fields, not with those of the proto or your language.
    """
    yield from _findings(seen, "rpc/field-spelling")


@check("version/dialect", on=every_result, level=MUST, spec="3.6.2")
def dialect(seen: _Results) -> Remarks:
    """A request in one version of the protocol is answered in that version.

    Over HTTP+JSON, the text of 0.3 and its proto spell objects differently. The SDKs follow the
    proto, so there the other spelling is an `interop` failure.

    Fix: Change the shape of replies together with the method names: wrappers, enums and `kind`.
    """
    yield _results_judged(seen)
    for outcome, violation in _violations_for("version/dialect", seen):
        level = INTEROP if outcome.dialect == Dialect(Binding.REST, LEGACY) else MUST
        message, former = _worded(outcome, violation), None
        if violation.path in _UNWRAPPED:
            complaint = (
                "a result is marked with `kind` and has no wrapper such as `task` or "
                "`statusUpdate`, so a client finds nothing in it"
            )
            message, former = _worded(outcome, complaint), message
        yield Finding(message, [outcome.exchange], level=level, former_message=former)


@check("version/stray-fields", on=every_result, level=INTEROP, spec="5.7")
def stray_fields(seen: _Results) -> Remarks:
    """A result that is otherwise in the right version keeps no `kind` or `final` from 0.3.

    A client should ignore a field that it does not know, but a strict ProtoJSON parser refuses the
    whole reply. The other checks read the reply without these fields.

    Fix: Leave `kind` and `final` out of tasks, messages, parts and events.
    """
    yield _results_judged(seen)
    strays = _once_a_field((outcome, each) for outcome, _ in seen for each in strays_in(outcome))
    if strays:
        first = strays[0][0]
        paths = " and ".join(violation.path for _, violation in strays)
        yield Finding(
            f"expected no field left over from 0.3, got {paths}",
            [outcome.exchange for outcome, _ in strays],
            former_check=dialect.id,
            former_message="; ".join(_worded(*each) for each in strays if each[0] is first),
        )


@check("task/timestamps", on=every_result, level=MUST, spec="5.6.1")
def timestamps(seen: _Results) -> Remarks:
    """Every timestamp is ISO 8601 and, in 1.0, ends in Z.

    Fix: Write times in UTC, like 2026-03-12T09:30:00.000Z.
    """
    yield from _findings(seen, "task/timestamps")
