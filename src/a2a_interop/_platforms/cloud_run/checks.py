"""Whether Cloud Run takes the caller's token."""

from dataclasses import replace

from a2a_interop._core import INTEROP, Note, Remarks, check
from a2a_interop._credentials.origins import Origin
from a2a_interop._peers.agent_stack import on_platform
from a2a_interop._results import Side
from a2a_interop._subjects.findings import denial
from a2a_interop._subjects.hosting.ingress_checks import got_in, require_a_guard
from a2a_interop._subjects.hosting.scenarios import IngressAccess, audience_of, ingress_access
from a2a_interop._text import quote

# The OAuth clients of `gcloud auth login`, and of `gcloud auth application-default login`.
_GCLOUD = ("32555940559.apps.googleusercontent.com", "764086051850-")


@check(
    "platform/id-token",
    on=ingress_access,
    when=on_platform("cloud-run"),
    level=INTEROP,
    spec="7.3",
    side=Side.CLIENT,
)
def id_token(seen: IngressAccess) -> Remarks:
    """Cloud Run accepts the caller's token. It takes an ID token, made out to the service.

    Fix: Send an ID token whose audience is the service's URL, from an account that has
    roles/run.invoker.
    """
    require_a_guard(seen)
    if got_in(seen.own):
        yield Note("the service accepts the caller's token")
        return
    exchange = seen.own.exchange
    audience, service = audience_of(exchange.request_headers), Origin.of(exchange.url)
    opening = f"expected the token to be accepted, got HTTP {exchange.status}"
    if audience is None:
        why = "it is no ID token"
    elif Origin.of(str(audience)) != service:
        why = f"its audience is {quote(audience)}, and not {service}"
    else:
        why = "its audience is right, so it has expired or its account may not invoke the service"
    finding = denial(f"{opening}: {why}", exchange)
    if exchange.status == 403 and str(audience).startswith(_GCLOUD):
        why = "it is from a gcloud login, which Cloud Run takes, so that user may not invoke it"
        finding = replace(finding, message=f"{opening}: {why}", former_message=finding.message)
    yield finding
