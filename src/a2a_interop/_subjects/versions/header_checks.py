"""The A2A-Version header: sent by the client, lost by a gateway, read by the server."""

from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, Unsupported, check
from a2a_interop._peers.pair import Call
from a2a_interop._results import Side
from a2a_interop._subjects.calls.scenarios import PLAIN
from a2a_interop._subjects.diagnosis import require_reply, require_send, wrong_answer
from a2a_interop._subjects.versions.header_scenarios import (
    EXPLICIT_LEGACY,
    IMPOSSIBLE,
    IMPOSSIBLE_VERSION,
    STRIPPED,
    Mismatched,
    Tampered,
    mismatched_versions,
)
from a2a_interop._text import quote
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, VERSION_HEADER, ErrorCode, major_minor


@check(
    "version/header-sent",
    on=PLAIN,
    level=MUST,
    spec="3.6.1",
    side=Side.CLIENT,
    fix="Send A2A-Version, naming the version that the request is written in.",
)
def header_sent(call: Call) -> Iterator[Finding | Note]:
    """Each request names its protocol version. Only a 0.3 client may leave it out."""
    version = require_send(call).dialect.version
    for outcome in call.operations:
        exchange = outcome.exchange
        in_query = parse_qs(urlsplit(exchange.url).query).get(VERSION_HEADER, [""])[0]
        claimed = exchange.request_headers.get(VERSION_HEADER) or in_query
        if major_minor(claimed or LEGACY) != outcome.dialect.version:
            got = quote(claimed) if claimed else "none"
            yield Finding(
                f"expected {VERSION_HEADER}: {outcome.dialect.version} "
                f"on {outcome.operation}, got {got}",
                [exchange],
            )
    yield Note(f"the client spoke {version}, and its {VERSION_HEADER} agrees")


def _read_as(version: str, seen: Tampered) -> Iterator[Finding | Note]:
    """Judge a server that was told `version`, whatever the request was written in."""
    require_reply(seen.intact)
    sent = require_send(seen.tampered)
    if sent.dialect.version == version:
        if not sent.succeeded:
            yield _mishandled(f"a {version} call to be served", sent)
        yield Note(f"the call was written in {version}, and was served")
    elif version in seen.server_protocols:
        if sent.succeeded or not sent.error or sent.error.code is None:
            yield _mishandled(f"a {sent.dialect.version} method to be refused in {version}", sent)
        yield Note(f"the server read it as {version}, and refused it with {sent.describe()}")
    else:
        if not sent.error or sent.error.code != ErrorCode.VERSION_NOT_SUPPORTED:
            yield _mishandled(f"error -32009 for the undeclared version {version}", sent)
        yield Note(f"the server rightly refused with {sent.describe()}")


def _mishandled(expected: str, sent: Outcome) -> Finding:
    return Finding(f"expected {expected}, got {sent.describe()}", [sent.exchange])


@check(
    "version/absent-is-0.3",
    on=STRIPPED,
    negative_control=True,
    level=MUST,
    spec="3.6.2",
    fix="Read a missing A2A-Version as 0.3, and refuse it unless the interface serves 0.3.",
)
def absent_is_legacy(seen: Tampered) -> Iterator[Finding | Note]:
    """A request that lost its version header is read as 0.3, so a 1.0-only server refuses it."""
    return _read_as(LEGACY, seen)


@check(
    "version/explicit-0.3",
    on=EXPLICIT_LEGACY,
    level=MUST,
    spec="3.6.2",
    fix="Answer -32009 unless the interface serves 0.3, and never answer it in 1.0.",
)
def explicit_legacy(seen: Tampered) -> Iterator[Finding | Note]:
    """A request that says 0.3 is handled as 0.3, or refused."""
    return _read_as(LEGACY, seen)


@check(
    "version/impossible",
    on=IMPOSSIBLE,
    level=MUST,
    spec="3.6.2",
    fix="Answer VersionNotSupportedError (-32009) to a version that the interface does not serve.",
)
def impossible(seen: Tampered) -> Iterator[Finding | Note]:
    """A request for a version that does not exist is refused with VersionNotSupportedError."""
    if not seen.knows_the_header:
        raise Unsupported(f"the server speaks only {LEGACY}, which has no {VERSION_HEADER}")
    return _read_as(IMPOSSIBLE_VERSION, seen)


@check(
    "version/survives-stripping",
    on=STRIPPED,
    negative_control=True,
    level=INTEROP,
    spec="3.6.2",
    side=Side.GATEWAY,
    fix="Have the gateway forward A2A-Version.",
)
def survives_stripping(seen: Tampered) -> Iterator[Finding | Note]:
    """The call still works when a gateway drops A2A-Version.

    A 1.0-only server is right to refuse such a call, and it is broken all the same.
    """
    if not seen.intact.is_answered:
        raise Blocked("the call fails with the header too", by="call/answer")
    if not seen.tampered.is_answered:
        yield wrong_answer(seen.tampered, context=f"with {VERSION_HEADER} removed, ")
    yield Note(f"the caller got the answer with {VERSION_HEADER} removed")


@check(
    "version/none-in-common",
    on=mismatched_versions,
    level=INTEROP,
    spec="3.6.3",
    side=Side.CLIENT,
    fix="Report a refusal or a card that cannot be read as an error.",
)
def none_in_common(seen: Mismatched) -> Iterator[Finding | Note]:
    """Stacks that declare no protocol version in common do not appear to succeed.

    Such a pair gets this one result, `unsupported`, with what the caller saw when it tried.
    """
    received = seen.call.received
    declared = (
        f"the client speaks {' and '.join(seen.client_protocols)} "
        f"and the server {' and '.join(seen.server_protocols)}"
    )
    if received.outcome == "answer" and not seen.call.is_answered:
        yield wrong_answer(seen.call, context=f"{declared}, yet no error was raised: ")
    elif seen.call.is_answered:
        yield Note(f"{declared}, and the call works all the same")
    else:
        raise Unsupported(f"no version in common: {declared}; the caller got {received.describe()}")
