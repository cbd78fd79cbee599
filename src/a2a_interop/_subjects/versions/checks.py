"""An agent refuses the versions that it does not serve, and reads a missing one as 0.3."""

from collections.abc import Iterator, Sequence

from a2a_interop._core import MUST, SHOULD, Blocked, Finding, Note, check
from a2a_interop._subjects.findings import Attempts, unexpected, wrong_refusals
from a2a_interop._subjects.versions.scenarios import (
    Unversioned,
    Variation,
    Versioned,
    later_major,
    later_minor,
    no_version,
    with_patch_number,
)
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, ErrorCode


def served_alike(seen: Variation, request: str) -> Iterator[Finding]:
    if seen.usual.fault:
        raise Blocked(f"the usual request failed: {seen.usual.describe()}")
    if not seen.made_no_difference:
        yield unexpected(f"{request} to be served like any other", seen.varied)


def _served(expectation: str, outcomes: Sequence[Outcome]) -> Finding:
    names = ", ".join(str(each.operation) for each in outcomes)
    how = "it looked for the task" if outcomes[0].error else "it gave a result"
    message = f"expected {expectation}, and the agent took up {names} all the same ({how})"
    return Finding(message, [each.exchange for each in outcomes[:2]])


@check(
    "version/unsupported-refused",
    on=later_major,
    level=MUST,
    spec="3.6.2",
    fix="Compare the major and minor numbers of A2A-Version with what the interface serves, and "
    "refuse any other with VersionNotSupportedError.",
)
def unsupported_refused(seen: Versioned) -> Iterator[Finding | Note]:
    """A request for a version that the interface does not serve gives VersionNotSupportedError.

    It is tried on messages, streams, and each operation on tasks.
    """
    if seen.served:
        yield _served("VersionNotSupportedError for the version 99.0", seen.served)
    else:
        refusal = Attempts({"the version 99.0": seen.variation.varied}, seen.variation.usual)
        yield from wrong_refusals(refusal, ErrorCode.VERSION_NOT_SUPPORTED)


@check(
    "version/minor-refused",
    on=later_minor,
    level=SHOULD,
    spec="3.6.2",
    fix="Compare the minor number of A2A-Version as well as the major one.",
)
def minor_refused(seen: Attempts) -> Iterator[Finding | Note]:
    """A request for a minor version that does not exist gives VersionNotSupportedError.

    §3.6.2 makes it a MUST to refuse a version that is not supported. An agent may hold that it
    supports all of 1.x, which cannot be disproved from outside, so this is a `should` here.
    """
    yield from wrong_refusals(seen, ErrorCode.VERSION_NOT_SUPPORTED)


@check(
    "version/patch-ignored",
    on=with_patch_number,
    level=MUST,
    spec="3.6",
    fix="Cut A2A-Version down to its major and minor numbers before you compare it.",
)
def patch_ignored(seen: Variation) -> Iterator[Finding]:
    """A patch number in A2A-Version makes no difference."""
    yield from served_alike(seen, "a request with a patch number in its version")


@check(
    "version/default",
    on=no_version,
    level=MUST,
    spec="3.6.2",
    fix="Read a missing or empty A2A-Version as 0.3: serve the request as 0.3, or refuse it with "
    "VersionNotSupportedError.",
)
def default(seen: Unversioned) -> Iterator[Finding | Note]:
    """A request without A2A-Version is read as 0.3.

    An interface of 0.3 serves it. One of 1.0 does not serve it as 1.0, and is right to refuse it.
    """
    usual, varied = seen.variation.usual, seen.variation.varied
    if usual.dialect.version == LEGACY:
        yield from served_alike(seen.variation, "a request of 0.3 without A2A-Version")
    elif seen.ignores_versions:
        raise Blocked("the agent does not read A2A-Version", unsupported_refused.id)
    elif seen.served:
        yield _served("a request without A2A-Version to be read as 0.3", seen.served)
    elif varied.fault:
        yield unexpected("a refusal of a request of 1.0 without A2A-Version", varied)
    elif not seen.variation.made_no_difference:
        yield Note(f"refused a request of 1.0 without the header: {varied.describe()}")
    elif varied.error is None or varied.error.code == ErrorCode.TASK_NOT_FOUND:
        message = "expected a request without A2A-Version to be read as 0.3, and 1.0 was served"
        yield Finding(message, [varied.exchange])
