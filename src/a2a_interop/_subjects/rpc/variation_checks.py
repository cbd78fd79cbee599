"""What may vary in a request without changing what it asks."""

from collections.abc import Iterator

from a2a_interop._core import INTEROP, MUST, SHOULD, Finding, check
from a2a_interop._subjects.rpc.variation_scenarios import (
    with_id_0,
    with_later_field,
    with_own_media_type,
    with_upgrade,
)
from a2a_interop._subjects.versions.checks import served_alike
from a2a_interop._subjects.versions.scenarios import Variation


@check(
    "rpc/unknown-fields",
    on=with_later_field,
    level=SHOULD,
    spec="5.7",
    fix="Ignore fields that you do not know. With protobuf, parse with ignore_unknown_fields.",
)
def unknown_fields(seen: Variation) -> Iterator[Finding]:
    """A field from a later version of the protocol does not make a request fail."""
    yield from served_alike(seen, "a request with an unknown field")


@check(
    "rpc/numeric-id",
    on=with_id_0,
    level=MUST,
    spec="9.3",
    fix="Accept any number as a request's id, 0 included.",
)
def numeric_id(seen: Variation) -> Iterator[Finding]:
    """A JSON-RPC request whose id is the number 0 is served."""
    yield from served_alike(seen, "a request with the id 0")


@check(
    "rpc/request-media-type",
    on=with_own_media_type,
    level=SHOULD,
    spec="11.1",
    fix="Parse a body of the type application/a2a+json as JSON.",
)
def request_media_type(seen: Variation) -> Iterator[Finding]:
    """Over HTTP+JSON, a request of the type application/a2a+json is served."""
    yield from served_alike(seen, "a request of the type application/a2a+json")


@check(
    "rpc/upgrade-ignored",
    on=with_upgrade,
    level=INTEROP,
    spec="9.1",
    fix="Read the body although you decline the upgrade. With uvicorn, pass --http h11.",
)
def upgrade_ignored(seen: Variation) -> Iterator[Finding]:
    """Over plain HTTP, a request that offers an upgrade to HTTP/2 is served.

    Java's HTTP client makes that offer by default, and some servers then lose the body.
    """
    if seen.varied.exchange.status != 101:
        yield from served_alike(seen, "a request that offers an upgrade to h2c")
