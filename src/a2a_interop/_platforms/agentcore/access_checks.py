"""Whether the credential is of the kind, and has the rights, that a runtime takes."""

from collections.abc import Iterator

from a2a_interop._core import INTEROP, Blocked, Finding, Note, check
from a2a_interop._peers.agent_stack import on_platform
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.hosting.ingress_checks import denial, got_in, require_credential
from a2a_interop._subjects.hosting.ingress_scenarios import IngressAccess, ingress_access, presented
from a2a_interop._wire.refusals import is_denied


@check(
    "platform/authorizer",
    on=ingress_access,
    when=on_platform("agentcore"),
    level=INTEROP,
    spec="7.3",
    side=Side.GATEWAY,
    fix="Sign with SigV4 for a runtime that has no JWT authorizer, and else send a bearer token.",
)
def authorizer(seen: IngressAccess) -> Iterator[Finding | Note]:
    """An AgentCore runtime takes SigV4 or OAuth, never both, and the credential is of its kind.

    An anonymous caller gets 403 from the first, and 401 with a challenge from the second.
    """
    refusal = seen.anonymous.exchange
    has_challenge = "www-authenticate" in refusal.response_headers
    kind = {(403, False): "SigV4", (401, True): "OAuth"}.get((refusal.status or 0, has_challenge))
    if refusal.status is None:
        raise Blocked(f"an anonymous call got {seen.anonymous.describe()}")
    if kind is None:
        yield denial(
            "expected 403, or 401 with a challenge, for an anonymous call to a runtime, "
            f"got {seen.anonymous.describe()}",
            seen.anonymous,
        )
        return
    scheme = presented(seen.own.exchange.request_headers).partition(" ")[0].lower()
    sent = {"aws4-hmac-sha256": "SigV4", "bearer": "OAuth"}.get(scheme, kind)
    words = f"the runtime takes {kind}, as its {refusal.status} to an anonymous call shows"
    if sent != kind and is_denied(seen.own):
        message = f"{words}, and the credential is for {sent}"
        yield denial(message, seen.anonymous, seen.own, side=Side.CLIENT)
    yield Note(words)


@check(
    "platform/card-permission",
    on=ingress_access,
    when=on_platform("agentcore"),
    level=INTEROP,
    spec="8.2",
    side=Side.GATEWAY,
    fix="Allow the caller bedrock-agentcore:GetAgentCard beside InvokeAgentRuntime.",
)
def card_permission(seen: IngressAccess) -> Iterator[Finding | Note]:
    """A caller who may invoke an AgentCore runtime may read its card, which is another right."""
    require_credential(seen)
    if not got_in(seen.own):
        raise Blocked(f"the credential is refused for calls too: {seen.own.describe()}")
    if seen.card.status in (401, 403):
        yield Finding(
            f"expected the card for a caller whose calls get in, got HTTP {seen.card.status}",
            [seen.card, seen.own.exchange],
            FailureKind.AUTHENTICATION,
        )
    elif seen.card.status != 200:
        raise Blocked("no card was found", "card/available")
    yield Note("the caller may both invoke the runtime and read its card")
