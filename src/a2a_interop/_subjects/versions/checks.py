"""Versions, and other things that may vary in a request without changing what it asks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from a2a_interop._core.check import INTEROP, MUST, SHOULD, Blocked, Finding, Note, check
from a2a_interop._subjects.findings import Attempts, unexpected, wrong_refusals
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, ErrorCode


@dataclass(frozen=True)
class Variation:
    """One request as usual, and again with one thing changed."""

    usual: Outcome
    varied: Outcome

    @property
    def made_no_difference(self) -> bool:
        usual, varied = self.usual.error, self.varied.error
        if usual is None or varied is None:
            return self.usual.succeeded and self.varied.succeeded
        return (usual.code, usual.http_status) == (varied.code, varied.http_status)


def _served_alike(seen: Variation, request: str) -> Iterator[Finding]:
    if seen.usual.fault:
        raise Blocked(f"the usual request failed: {seen.usual.describe()}")
    if not seen.made_no_difference:
        yield unexpected(f"{request} to be served like any other", seen.varied)


def was_served(outcome: Outcome) -> bool:
    """A request about a task that does not exist got a result, or as far as the task store."""
    if outcome.error is not None:
        return outcome.error.code == ErrorCode.TASK_NOT_FOUND
    return bool(outcome.results)


def _served(expectation: str, outcomes: Sequence[Outcome]) -> Finding:
    names = ", ".join(str(each.operation) for each in outcomes)
    how = "it looked for the task" if outcomes[0].error else "it gave a result"
    message = f"expected {expectation}, and the agent took up {names} all the same ({how})"
    return Finding(message, [each.exchange for each in outcomes[:2]])


@dataclass(frozen=True)
class Versioned:
    refusal: Attempts
    served: Sequence[Outcome]
    """The operations that were served in the version 99.0."""


@check(
    "version/unsupported-refused",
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
        yield from wrong_refusals(seen.refusal, ErrorCode.VERSION_NOT_SUPPORTED)


@check(
    "version/minor-refused",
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
    level=MUST,
    spec="3.6",
    fix="Cut A2A-Version down to its major and minor numbers before you compare it.",
)
def patch_ignored(seen: Variation) -> Iterator[Finding]:
    """A patch number in A2A-Version makes no difference."""
    yield from _served_alike(seen, "a request with a patch number in its version")


@dataclass(frozen=True)
class Unversioned:
    variation: Variation
    ignores_versions: bool
    served: Sequence[Outcome] = ()
    """Other operations that were served as 1.0."""


@check(
    "version/default",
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
        yield from _served_alike(seen.variation, "a request of 0.3 without A2A-Version")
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


@check(
    "rpc/unknown-fields",
    level=SHOULD,
    spec="5.7",
    fix="Ignore fields that you do not know. With protobuf, parse with ignore_unknown_fields.",
)
def unknown_fields(seen: Variation) -> Iterator[Finding]:
    """A field from a later version of the protocol does not make a request fail."""
    yield from _served_alike(seen, "a request with an unknown field")


@check(
    "rpc/numeric-id",
    level=MUST,
    spec="9.3",
    fix="Accept any number as a request's id, 0 included.",
)
def numeric_id(seen: Variation) -> Iterator[Finding]:
    """A JSON-RPC request whose id is the number 0 is served."""
    yield from _served_alike(seen, "a request with the id 0")


@check(
    "rpc/request-media-type",
    level=SHOULD,
    spec="11.1",
    fix="Parse a body of the type application/a2a+json as JSON.",
)
def request_media_type(seen: Variation) -> Iterator[Finding]:
    """Over HTTP+JSON, a request of the type application/a2a+json is served."""
    yield from _served_alike(seen, "a request of the type application/a2a+json")


@check(
    "rpc/upgrade-ignored",
    level=INTEROP,
    spec="9.1",
    fix="Read the body although you decline the upgrade. With uvicorn, pass --http h11.",
)
def upgrade_ignored(seen: Variation) -> Iterator[Finding]:
    """Over plain HTTP, a request that offers an upgrade to HTTP/2 is served.

    Java's HTTP client makes that offer by default, and some servers then lose the body.
    """
    if seen.varied.exchange.status != 101:
        yield from _served_alike(seen, "a request that offers an upgrade to h2c")
