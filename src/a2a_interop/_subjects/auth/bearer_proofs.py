"""Clients that mishandle a bearer token, and ingresses that do not demand it."""

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Scope

from a2a_interop._faults.altered_client import dropping, vague_errors
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.proof import blocking, pair_proof
from a2a_interop._gateway.ingress import before_request
from a2a_interop._subjects.auth import bearer_checks as checks
from a2a_interop._subjects.auth.scenarios import NOT_ENFORCED

_CONTROLS = (checks.anonymous_card, checks.wrong_card, checks.anonymous_call, checks.wrong_call)
_CREDENTIALS = [checks.credential_on_card, checks.credential_on_call, checks.denial_reported]


def _refuse_strangers(scope: Scope) -> Response | None:
    is_known = Headers(scope=scope).get("authorization", "not-the-token")
    return Response(status_code=401) if "not-the-token" in is_known else None


def _crash_for_strangers(scope: Scope) -> Response | None:
    return _refuse_strangers(scope) and Response(status_code=500)


PROOFS = [
    pair_proof(
        "a pair with a sound ingress", [*_CONTROLS, *_CREDENTIALS, checks.open_ingress_detected]
    ),
    pair_proof(
        "a client that fetches the card without its credential",
        _CREDENTIALS,
        {"auth/credential-on-card": "HTTP 401"},
        client=dropping("authorization", "GET"),
    ),
    pair_proof(
        "a client that calls without its credential",
        _CREDENTIALS,
        {"auth/credential-on-call": "HTTP 401"},
        client=dropping("authorization", "POST"),
    ),
    pair_proof(
        "a client that hides a 401",
        _CREDENTIALS,
        {"auth/denial-reported": "something went wrong"},
        client=vague_errors,
    ),
    pair_proof(
        "an ingress that does not enforce", checks_on(NOT_ENFORCED, *_CONTROLS), "got HTTP 200"
    ),
    pair_proof(
        "a server that crashes for strangers, which is no denial",
        checks_on(NOT_ENFORCED, checks.anonymous_card, checks.wrong_card),
        "got HTTP 500",
        app=before_request(_crash_for_strangers),
    ),
    blocking(
        pair_proof(
            "a server that is too busy for strangers, which shows nothing",
            [*checks_on(NOT_ENFORCED, checks.anonymous_card), checks.credential_on_call],
            app=before_request(
                lambda scope: _refuse_strangers(scope) and Response(status_code=429)
            ),
        ),
        checks.anonymous_card.id,
    ),
    pair_proof(
        "a second lock behind the open ingress",
        [checks.open_ingress_detected],
        "and it passed",
        app=before_request(
            lambda scope: _refuse_strangers(scope) if scope["method"] == "POST" else None
        ),
    ),
]
