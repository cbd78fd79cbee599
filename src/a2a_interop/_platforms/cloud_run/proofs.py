"""Services on our model of Cloud Run, and callers with the wrong token."""

from dataclasses import replace

from joserfc import jwt
from joserfc.jwk import OctKey
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from a2a_interop._faults.proof import blocking
from a2a_interop._faults.responses import error_response
from a2a_interop._gateway.ingress import before_request, with_body
from a2a_interop._platforms.cloud_run import model as cloud_run
from a2a_interop._subjects.hosting.hosted_server import WRONG_AUDIENCE
from a2a_interop._subjects.hosting.model import Caller, Model
from a2a_interop._subjects.hosting.staging import Deployed, set_up_badly, set_up_well

_SERVICE = Deployed("cloud-run", cloud_run.service)
_OF_A_GCLOUD_LOGIN = jwt.encode(
    {"alg": "HS256"}, {"aud": "32555940559.apps.googleusercontent.com"}, OctKey.generate_key(256)
)


def _forbid_the_user(request: Request, body: bytes) -> Response | None:
    is_the_user = request.headers.get("authorization") == f"Bearer {_OF_A_GCLOUD_LOGIN}"
    return Response(status_code=403) if is_the_user else None


def _ignoring_audiences(origin: str) -> Model:
    model = cloud_run.service(origin)

    def swap(scope: Scope) -> None:
        headers = MutableHeaders(scope=scope)
        if headers.get("authorization") == model.strangers[WRONG_AUDIENCE].headers["Authorization"]:
            headers.update(model.owner.headers)

    return replace(model, ingress=(before_request(swap), *model.ingress))


def _throttle_strangers(request: Request, body: bytes) -> Response | None:
    is_anonymous_call = request.method == "POST" and "authorization" not in request.headers
    return error_response(body, -32000, "Too many requests") if is_anonymous_call else None


PROOFS = [
    _SERVICE.proof("a sound service"),
    _SERVICE.proof(
        "a card that names the bind address",
        {"platform/card-url": "0.0.0.0"},
        card_url="http://0.0.0.0:8080/",
    ),
    _SERVICE.proof(
        "a token for another service",
        {"platform/id-token": 'got HTTP 401: its audience is "https://another-audience.invalid"'},
        caller=lambda model: model.strangers[WRONG_AUDIENCE],
    ),
    blocking(
        _SERVICE.proof(
            "an access token",
            {"platform/id-token": "it is no ID token"},
            caller=lambda _: Caller.bearing("an-access-token"),
        ),
        "platform/ingress-enforced",
    ),
    blocking(
        _SERVICE.proof(
            "a gcloud login that may not invoke the service",
            {"platform/id-token": "that user may not invoke it"},
            caller=lambda _: Caller.bearing(_OF_A_GCLOUD_LOGIN),
            before=[with_body(_forbid_the_user)],
        ),
        "platform/ingress-enforced",
    ),
    blocking(
        _SERVICE.proof("anonymous calls are throttled", before=[with_body(_throttle_strangers)]),
        "platform/ingress-enforced",
    ),
    _SERVICE.proof(
        "a service that reads no audience",
        {"platform/wrong-audience": "it got in"},
        model=_ignoring_audiences,
    ),
    set_up_well("cloud-run"),
    set_up_badly("cloud-run-bind-address", 'the card names "http://0.0.0.0:'),
]
