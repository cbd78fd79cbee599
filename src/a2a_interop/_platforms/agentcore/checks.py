"""Whom AgentCore Runtime lets in, and what it does to a deployed agent's calls."""

from collections import Counter
from statistics import median

from a2a_interop._core import INTEROP, Blocked, Finding, Note, Remarks, check
from a2a_interop._peers.agent_stack import on_platform
from a2a_interop._platforms.agentcore import scenarios
from a2a_interop._platforms.agentcore.runtime import RuntimeFailure, describe_whole, runtime_failure
from a2a_interop._platforms.agentcore.scenarios import Claims, Errors, Sessions
from a2a_interop._results import Side
from a2a_interop._subjects.calls.admission import (
    Admission,
    admission_of,
    is_trouble,
    is_unavailable,
)
from a2a_interop._subjects.calls.other_versions import IMPOSSIBLE_VERSION
from a2a_interop._subjects.findings import DENIALS, denial, failure_kind, wrongly_admitted
from a2a_interop._subjects.hosting.ingress_checks import got_in, require_credential
from a2a_interop._subjects.hosting.scenarios import IngressAccess, ingress_access, presented
from a2a_interop._text import plural
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, VERSION_HEADER, ErrorCode
from a2a_interop._wire.refusals import is_denied, is_error


def _gist(outcome: Outcome) -> object:
    """An error's words may differ each time, so they count only if they name our version."""
    error = outcome.error
    return error and (error.code, error.http_status, IMPOSSIBLE_VERSION in error.message)


def _reached_the_agent(outcome: Outcome) -> bool:
    return not (outcome.fault or is_denied(outcome) or runtime_failure(outcome))


@check(
    "platform/version-forwarded",
    on=scenarios.version_claims,
    level=INTEROP,
    spec="3.6.2",
    side=Side.GATEWAY,
)
def version_forwarded(seen: Claims) -> Remarks:
    """A2A-Version reaches an agent that needs it. AgentCore drops a header unless it is listed.

    It shows in an agent that refuses its own version exactly as it refuses a request with none.

    Fix: List A2A-Version in the runtime's requestHeaderAllowlist.
    """
    declared = seen.declared
    for each in vars(seen).values():
        if not _reached_the_agent(each) or is_unavailable(each):
            raise Blocked(f"the request did not reach the agent: {describe_whole(each)}")
    if len({_gist(each) for each in vars(seen).values()}) > 1:
        yield Note(f"the agent's reply depends on {VERSION_HEADER}, so the header reaches it")
    elif is_error(declared, ErrorCode.VERSION_NOT_SUPPORTED, ErrorCode.METHOD_NOT_FOUND):
        yield Finding(
            f"expected {VERSION_HEADER}: {declared.dialect.announced} to reach the agent, which "
            f"answers as it does with no header: {declared.describe()}",
            [declared.exchange, seen.absent.exchange],
        )
    elif declared.dialect.version == LEGACY:
        yield Note(f"{VERSION_HEADER} has no effect here, and {LEGACY} does not need it")
    else:
        raise Blocked(f"the agent answers alike whatever {VERSION_HEADER} says")


@check(
    "platform/runtime-errors",
    on=scenarios.platform_errors,
    level=INTEROP,
    spec="3.3.2",
    side=Side.GATEWAY,
)
def runtime_errors(seen: Errors) -> Remarks:
    """No request ends in one of AgentCore's own errors: -32051 to -32055, or its -32603.

    Each is given whole: status, code, message, request id, and why it was retried if it was.

    Fix: For -32055, read the runtime's log: the container crashed, or gave an HTTP error. For the
    others, give the request id to the vendor.
    """
    for outcome in {runtime_failure(each): each for each in reversed(seen.lasting)}.values():
        is_the_servers = runtime_failure(outcome) is RuntimeFailure.CONTAINER_FAILED
        yield Finding(
            f"expected the agent's reply to {outcome.operation}, got {describe_whole(outcome)}",
            [outcome.exchange],
            failure_kind(outcome),
            Side.SERVER if is_the_servers else None,
        )
    counts = Counter(map(runtime_failure, seen.overcome))
    examples = {runtime_failure(each): each for each in seen.overcome}
    retries = [
        f"retried {plural(count, 'time')} after {describe_whole(examples[failure])}"
        for failure, count in counts.items()
    ]
    yield Note("; ".join(retries) or "the platform gave no error of its own")


def _median_ms(outcomes: list[Outcome]) -> str:
    return f"{median(each.exchange.seconds for each in outcomes) * 1000:,.0f} ms"


@check("platform/fresh-sessions", on=scenarios.new_sessions, level=INTEROP, spec="")
def fresh_sessions(seen: Sessions) -> Remarks:
    """A new session id is served. What it costs beside a pinned one is recorded, and not judged.

    Fix: Read the runtime's log for a container that fails to start, and check the session quota.
    """
    if not all(map(_reached_the_agent, seen.pinned)):
        raise Blocked("even the pinned session is not always served")
    for outcome in seen.fresh:
        if not _reached_the_agent(outcome):
            message = f"expected a new session to be served, got {describe_whole(outcome)}"
            yield Finding(message, [outcome.exchange], failure_kind(outcome))
    yield Note(
        f"GetTask took {_median_ms(seen.fresh)} in a new session and {_median_ms(seen.pinned)} "
        f"in the pinned one, at the median of {len(seen.fresh)}"
    )


@check(
    "platform/authorizer",
    on=ingress_access,
    when=on_platform("agentcore"),
    level=INTEROP,
    spec="7.3",
    side=Side.GATEWAY,
)
def authorizer(seen: IngressAccess) -> Remarks:
    """An AgentCore runtime takes SigV4 or OAuth, never both, and the credential is of its kind.

    An anonymous caller gets 403 from the first, and 401 with a challenge from the second.

    Fix: Sign with SigV4 for a runtime that has no JWT authorizer, and else send a bearer token.
    """
    refusal = seen.anonymous.exchange
    has_challenge = "www-authenticate" in refusal.response_headers
    kind = {(403, False): "SigV4", (401, True): "OAuth"}.get((refusal.status or 0, has_challenge))
    if refusal.status is None or (kind is None and is_trouble(seen.anonymous)):
        raise Blocked(f"an anonymous call got {seen.anonymous.describe()}")
    if kind is None:
        report = wrongly_admitted if admission_of(seen.anonymous) is Admission.ADMITTED else denial
        yield report(
            "expected 403, or 401 with a challenge, for an anonymous call to a runtime, "
            f"got {seen.anonymous.describe()}",
            seen.anonymous.exchange,
        )
        return
    scheme = presented(seen.own.exchange.request_headers).partition(" ")[0].lower()
    sent = {"aws4-hmac-sha256": "SigV4", "bearer": "OAuth"}.get(scheme, kind)
    words = f"the runtime takes {kind}, as its {refusal.status} to an anonymous call shows"
    if sent != kind and is_denied(seen.own):
        message = f"{words}, and the credential is for {sent}"
        yield denial(message, seen.anonymous.exchange, seen.own.exchange, side=Side.CLIENT)
    yield Note(words)


@check(
    "platform/card-permission",
    on=ingress_access,
    when=on_platform("agentcore"),
    level=INTEROP,
    spec="8.2",
    side=Side.GATEWAY,
)
def card_permission(seen: IngressAccess) -> Remarks:
    """A caller who may invoke an AgentCore runtime may read its card, which is another right.

    Fix: Allow the caller bedrock-agentcore:GetAgentCard beside InvokeAgentRuntime.
    """
    require_credential(seen)
    if not got_in(seen.own):
        raise Blocked(f"the credential is refused for calls too: {seen.own.describe()}")
    if seen.card.status in DENIALS:
        message = f"expected the card for a caller whose calls get in, got HTTP {seen.card.status}"
        yield denial(message, seen.card, seen.own.exchange)
    elif seen.card.status != 200:
        raise Blocked("no card was found", "card/available")
    yield Note("the caller may both invoke the runtime and read its card")
