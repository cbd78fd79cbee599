"""A Cloud Run service that requires authentication."""

from functools import partial

from starlette.datastructures import Headers
from starlette.responses import HTMLResponse, Response
from starlette.types import Scope

from a2a_interop._gateway.ingress import before_request, set_header
from a2a_interop._subjects.hosting.hosted_server import Issuer, modelled
from a2a_interop._subjects.hosting.model import ANSWERS, ONE_ANSWER, REFUSALS, Model


def _require_id_token(issuer: Issuer, scope: Scope) -> Response | None:
    headers = Headers(scope=scope)
    presented = headers.get("x-serverless-authorization") or headers.get("authorization")
    if not presented:
        return HTMLResponse("<h1>Error: Forbidden</h1>", 403)
    if not issuer.accepts(presented):
        challenge = {"www-authenticate": 'Bearer error="invalid_token"'}
        return HTMLResponse("<h1>Error: Unauthorized</h1>", 401, challenge)
    return None


def service(origin: str, *, own_host: str | None = None) -> Model:
    issuer = Issuer(origin)
    ingress = (
        before_request(partial(_require_id_token, issuer)),
        set_header("X-Forwarded-Proto", "https"),
    )
    return Model(ingress, issuer.owner(), issuer.strangers(), own_host=own_host)


PROFILES = {
    "cloud-run": modelled(
        "Behind a model of Cloud Run: TLS and ID tokens. The server is told the service's URL.",
        [*ANSWERS, *REFUSALS],
        service,
    ),
    "cloud-run-bind-address": modelled(
        "Behind a model of Cloud Run, and told only to listen on 0.0.0.0.",
        ONE_ANSWER,
        partial(service, own_host="0.0.0.0"),
    ),
}
