"""Azure Container Apps, with its built-in authentication."""

from collections.abc import Collection
from functools import partial
from typing import Literal

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import Scope

from a2a_interop._gateway.ingress import before_request, set_header
from a2a_interop._subjects.hosting.hosted_server import Issuer, modelled
from a2a_interop._subjects.hosting.model import ANSWERS, REFUSALS, Model
from a2a_interop._wire.protocol import CARD_PATH

Action = Literal["AllowAnonymous", "RedirectToLoginPage", "Return401", "Return403"]


def _refusal(action: Action, headers: Headers) -> Response | None:
    if action == "AllowAnonymous":
        return None
    if action == "Return403":
        return Response(status_code=403)
    if action == "RedirectToLoginPage" and headers.get("user-agent", "").startswith("Mozilla/"):
        return RedirectResponse("/.auth/login/aad", 302)
    return Response(status_code=401, headers={"www-authenticate": "Bearer"})


def app(
    origin: str,
    *,
    action: Action = "Return401",
    excluded_paths: Collection[str] = (),
    enforced: bool = True,
) -> Model:
    issuer = Issuer(origin)

    def authenticate(scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        is_exempt = not enforced or scope["path"] in excluded_paths
        if is_exempt or issuer.accepts(headers.get("authorization", "")):
            return None
        return _refusal(action, headers)

    ingress = (before_request(authenticate), set_header("X-Forwarded-Proto", "https"))
    return Model(ingress, issuer.owner(), issuer.strangers())


def _set_up(setting: str) -> str:
    return f"Behind a model of Container Apps with {setting}."


PROFILES = {
    "container-apps": modelled(_set_up("Return401"), [*ANSWERS, *REFUSALS], app),
    "container-apps-403": modelled(
        _set_up("Return403"), REFUSALS, partial(app, action="Return403")
    ),
    "container-apps-redirect": modelled(
        _set_up("RedirectToLoginPage"), REFUSALS, partial(app, action="RedirectToLoginPage")
    ),
    "container-apps-public-card": modelled(
        _set_up("Return401, and the card among excludedPaths"),
        REFUSALS,
        partial(app, excluded_paths=[CARD_PATH]),
    ),
    "container-apps-public-root": modelled(
        _set_up("Return401, and / among excludedPaths"),
        REFUSALS[:1],
        partial(app, excluded_paths=["/"]),
    ),
    "container-apps-anonymous": modelled(
        _set_up("AllowAnonymous"), REFUSALS[:1], partial(app, action="AllowAnonymous")
    ),
    "container-apps-not-enforced": modelled(
        _set_up("a credential that was created, and authentication never switched on"),
        REFUSALS[:1],
        partial(app, enforced=False),
    ),
}
