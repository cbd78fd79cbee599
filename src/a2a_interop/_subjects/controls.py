"""A refusal proves a rule only beside a request that fares better."""

from collections.abc import Iterable

from a2a_interop._core import Blocked, Disturbed, Finding, Note, Remarks


def unless_unproven(
    remarks: Iterable[Finding | Note], unproven: Blocked | Disturbed | None
) -> Remarks:
    """A fault stands without a control, and a pass does not."""
    said = list(remarks)
    if unproven and not any(isinstance(each, Finding) for each in said):
        raise unproven
    yield from said
