"""The A2A-Version header: sent by the client, lost by a gateway, read by the server."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

from a2a_interop._core import (
    INTEROP,
    MUST,
    SHOULD,
    Blocked,
    Finding,
    Note,
    Remarks,
    Unsupported,
    check,
)
from a2a_interop._peers.pair import Call
from a2a_interop._results import Side
from a2a_interop._subjects.calls.opening_checks import require_no_other_obstacle, unserved
from a2a_interop._subjects.calls.opening_scenarios import (
    HEADER_ARRIVES,
    SERVES,
    Opening,
    first_requests,
)
from a2a_interop._subjects.calls.other_versions import IMPOSSIBLE_VERSION
from a2a_interop._subjects.calls.readability import is_in_another_dialect
from a2a_interop._subjects.calls.scenarios import PLAIN
from a2a_interop._subjects.diagnosis import require_reply, require_send, wrong_answer
from a2a_interop._subjects.findings import Attempts, error_name, unexpected, wrong_refusals
from a2a_interop._subjects.versions import scenarios
from a2a_interop._subjects.versions.scenarios import (
    Mismatched,
    Tampered,
    Unversioned,
    Versioned,
)
from a2a_interop._subjects.versions.variations import Variation, served_alike, was_served
from a2a_interop._text import quote
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, LEGACY, VERSION_HEADER, ErrorCode, major_minor

_OPENED_IN_1_0 = first_requests.where(lambda seen: seen.unknown_task.dialect.version == CURRENT)


def _served(expectation: str, outcomes: Sequence[Outcome]) -> Finding:
    names = ", ".join(str(each.operation) for each in outcomes)
    how = "it looked for the task" if outcomes[0].error else "it gave a result"
    message = f"expected {expectation}, and the agent took up {names} all the same ({how})"
    return Finding(message, [each.exchange for each in outcomes[:2]])


@check(HEADER_ARRIVES, on=_OPENED_IN_1_0, level=INTEROP, spec="3.6.1", side=Side.GATEWAY)
def header_arrives(seen: Opening) -> Remarks:
    """No request is refused because its A2A-Version was lost on the way to the agent.

    We cannot see the header arrive. It is likely to be lost if the agent refuses the version that
    its card declares, and answers in the same way whichever version we name.

    Fix: Have each gateway, proxy and CDN before the agent forward A2A-Version.
    """
    require_no_other_obstacle(seen, HEADER_ARRIVES)
    if seen.loses_the_version:
        refused = seen.decisive if seen.is_unserved else seen.unknown_task
        yield Finding(
            f"expected {VERSION_HEADER} to reach the agent, and a gateway is likely to drop it: "
            f"whichever version we name, {refused.operation} gets {refused.describe()}",
            [refused.exchange],
            former_check=SERVES if seen.is_unserved else None,
            former_message=unserved(seen).message if seen.is_unserved else None,
        )


@check("version/unsupported-refused", on=scenarios.later_major, level=MUST, spec="3.6.2")
def unsupported_refused(seen: Versioned) -> Remarks:
    """A request for a version that the interface does not serve gives VersionNotSupportedError.

    It is tried on messages, streams, and each operation on tasks. A refusal counts only if the
    same request is served in the interface's own version.

    Fix: Compare the major and minor numbers of A2A-Version with what the interface serves, and
    refuse any other with VersionNotSupportedError.
    """
    code, what = ErrorCode.VERSION_NOT_SUPPORTED, f"the version {IMPOSSIBLE_VERSION}"
    if not seen.served:
        yield from wrong_refusals(Attempts({what: seen.variation.varied}), code)
        return
    found, usual = _served(f"VersionNotSupportedError for {what}", seen.served), seen.unknown_task
    if usual and not was_served(usual):
        former = unexpected(f"{error_name(code, usual)} for {what}", usual)
        found = replace(found, former_message=former.message)
    yield found


@check("version/minor-refused", on=scenarios.later_minor, level=SHOULD, spec="3.6.2")
def minor_refused(seen: Variation) -> Remarks:
    """A request for a later minor version is served, or else gives VersionNotSupportedError.

    §3.6.2 demands that error only for a version that the interface does not support, and an agent
    may hold that it supports all of 1.x. Any other error leaves a newer client with no sign that
    an earlier version would work.

    Fix: Refuse a minor version that you do not serve with VersionNotSupportedError.
    """
    if seen.made_no_difference:
        yield Note(f"served the version {scenarios.LATER_MINOR} as it serves its own")
    else:
        refusal = Attempts({f"the version {scenarios.LATER_MINOR}": seen.varied})
        yield from wrong_refusals(refusal, ErrorCode.VERSION_NOT_SUPPORTED)


@check("version/patch-ignored", on=scenarios.with_patch_number, level=MUST, spec="3.6")
def patch_ignored(seen: Variation) -> Remarks:
    """A patch number in A2A-Version makes no difference.

    Fix: Cut A2A-Version down to its major and minor numbers before you compare it.
    """
    yield from served_alike(seen, "a request with a patch number in its version")


@check("version/default", on=scenarios.no_version, level=MUST, spec="3.6.2")
def default(seen: Unversioned) -> Remarks:
    """A request without A2A-Version is read as 0.3.

    An interface of 0.3 serves it. One of 1.0 does not serve it as 1.0, and is right to refuse it.

    Fix: Read a missing or empty A2A-Version as 0.3: serve the request as 0.3, or refuse it with
    VersionNotSupportedError.
    """
    usual, varied = seen.variation.usual, seen.variation.varied
    if usual.dialect.version == LEGACY:
        yield from served_alike(seen.variation, "a request of 0.3 without A2A-Version")
    elif seen.served:
        yield _served("a request without A2A-Version to be read as 0.3", seen.served)
    elif varied.fault:
        yield unexpected("a refusal of a request of 1.0 without A2A-Version", varied)
    elif not seen.variation.made_no_difference:
        yield Note(f"refused a request of 1.0 without the header: {varied.describe()}")
    elif is_in_another_dialect(varied) and not is_in_another_dialect(usual):
        yield Note("answered a request of 1.0 without the header in 0.3")
    else:
        message = "expected a request without A2A-Version to be read as 0.3, and 1.0 was served"
        yield Finding(message, [varied.exchange])


@check("version/header-sent", on=PLAIN, level=MUST, spec="3.6.1", side=Side.CLIENT)
def header_sent(call: Call) -> Remarks:
    """Each request names its protocol version. Only a 0.3 client may leave it out.

    Fix: Send A2A-Version, naming the version that the request is written in.
    """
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


def _read_as(version: str, seen: Tampered) -> Remarks:
    """Judge a server that was told `version`, whatever the request was written in."""
    require_reply(seen.intact)
    sent = require_send(seen.tampered)
    if sent.dialect.version == version:
        if not sent.succeeded:
            yield _mishandled(f"a {version} call to be served", sent)
        yield Note(f"the call was written in {version}, and was served")
    elif version in seen.server_protocols and is_in_another_dialect(sent):
        yield Note(f"the server took the method all the same (§A.2), and answered in {version}")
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
    on=scenarios.STRIPPED,
    negative_control=True,
    level=MUST,
    spec="3.6.2",
    side=Side.SERVER,
)
def absent_is_legacy(seen: Tampered) -> Remarks:
    """A request that lost its version header is read as 0.3, so a 1.0-only server refuses it.

    Fix: Read a missing A2A-Version as 0.3, and refuse it unless the interface serves 0.3.
    """
    return _read_as(LEGACY, seen)


@check(
    "version/explicit-0.3", on=scenarios.EXPLICIT_LEGACY, level=MUST, spec="3.6.2", side=Side.SERVER
)
def explicit_legacy(seen: Tampered) -> Remarks:
    """A request that says 0.3 is handled as 0.3, or refused.

    Fix: Answer -32009 unless the interface serves 0.3, and never answer it in 1.0.
    """
    return _read_as(LEGACY, seen)


@check("version/impossible", on=scenarios.IMPOSSIBLE, level=MUST, spec="3.6.2", side=Side.SERVER)
def impossible(seen: Tampered) -> Remarks:
    """A request for a version that does not exist is refused with VersionNotSupportedError.

    An agent whose card lists 0.3 alone is exempt, since 0.3 has neither the header nor that error.

    Fix: Answer VersionNotSupportedError (-32009) to a version that the interface does not serve.
    """
    if seen.server_protocols == [LEGACY]:
        raise Unsupported(f"the server speaks only {LEGACY}, which has no {VERSION_HEADER}")
    return _read_as(IMPOSSIBLE_VERSION, seen)


@check(
    "version/survives-stripping",
    on=scenarios.STRIPPED,
    negative_control=True,
    level=INTEROP,
    spec="3.6.2",
    side=Side.GATEWAY,
)
def survives_stripping(seen: Tampered) -> Remarks:
    """The call still works when a gateway drops A2A-Version.

    A 1.0-only server is right to refuse such a call, and it is broken all the same.

    Fix: Have the gateway forward A2A-Version.
    """
    if not seen.intact.is_answered:
        raise Blocked("the call fails with the header too", by="call/answer")
    if not seen.tampered.is_answered:
        yield wrong_answer(seen.tampered, context=f"with {VERSION_HEADER} removed, ")
    yield Note(f"the caller got the answer with {VERSION_HEADER} removed")


@check("version/none-in-common", on=scenarios.mismatched_versions, level=INTEROP, spec="3.6.3")
def none_in_common(seen: Mismatched) -> Remarks:
    """Stacks that declare no protocol version in common do not appear to succeed.

    Such a pair gets this one result, `unsupported`, with what the caller saw when it tried.

    Fix: Report a refusal or a card that cannot be read as an error.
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
