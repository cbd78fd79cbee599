"""Services on our model of Cloud Run, and callers with the wrong token."""

from dataclasses import replace

from starlette.datastructures import MutableHeaders
from starlette.types import Scope

from a2a_interop._gateway.ingress import before_request
from a2a_interop._platforms.cloud_run import model as cloud_run
from a2a_interop._subjects.hosting.model import Caller, Model
from a2a_interop._subjects.hosting.staging import (
    OTHER_AUDIENCE,
    Deployed,
    platform_proof,
    set_up_badly,
    set_up_well,
)

_SERVICE = Deployed("cloud-run", cloud_run.service)


def _ignoring_audiences(origin: str) -> Model:
    model = cloud_run.service(origin)

    def swap(scope: Scope) -> None:
        headers = MutableHeaders(scope=scope)
        if headers.get("authorization") == model.strangers[OTHER_AUDIENCE].headers["Authorization"]:
            headers.update(model.owner.headers)

    return replace(model, ingress=(before_request(swap), *model.ingress))


PROOFS = [
    platform_proof("a sound service", _SERVICE),
    platform_proof(
        "a card that names the bind address",
        replace(_SERVICE, card_url="http://0.0.0.0:8080/"),
        {"platform/card-url": "0.0.0.0"},
    ),
    platform_proof(
        "a token for another service",
        replace(_SERVICE, caller=lambda model: model.strangers[OTHER_AUDIENCE]),
        {"platform/id-token": 'got HTTP 401: its audience is "https://another-audience.invalid"'},
    ),
    platform_proof(
        "an access token",
        replace(_SERVICE, caller=lambda _: Caller.bearing("an-access-token")),
        {"platform/id-token": "it is no ID token"},
    ),
    platform_proof(
        "a service that reads no audience",
        replace(_SERVICE, model=_ignoring_audiences),
        {"platform/wrong-audience": "it got in"},
    ),
    set_up_well("cloud-run"),
    set_up_badly("cloud-run-bind-address", 'the card names "http://0.0.0.0:'),
]
