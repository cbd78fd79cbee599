"""Each model does at the level of HTTP what docs/platforms.md says."""

import uuid

import httpx
import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

from a2a_interop._gateway.listener import behind
from a2a_interop._platforms.agentcore import model as agentcore
from a2a_interop._platforms.agentcore.runtime import SESSION_HEADER
from a2a_interop._platforms.cloud_run import model as cloud_run
from a2a_interop._platforms.container_apps import model as container_apps
from a2a_interop._wire.protocol import CARD_PATH

ORIGIN = "https://platform.test"


async def echo(scope, receive, send):
    request = Request(scope, receive)
    status = int(await request.body() or 200)
    await JSONResponse({"path": scope["path"], **request.headers}, status)(scope, receive, send)


async def ask(model, path="/", method="POST", caller=None, body=b"", **headers):
    caller, url = caller or model.owner, httpx.URL(ORIGIN + model.path + path)
    signature = caller.key.sign(method, url, body) if caller.key else {}
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(behind(model.ingress, echo))
    ) as http:
        headers = {**caller.headers, **signature, **headers}
        return await http.request(method, url, content=body, headers=headers)


@pytest.mark.parametrize(
    ("method", "path", "delivered"),
    [
        ("POST", "", "/"),
        ("POST", "/?qualifier=DEFAULT", "/"),
        ("GET", CARD_PATH, CARD_PATH),
        ("GET", "/ping", None),
        ("POST", "/message:send", None),
    ],
)
async def test_agentcore_serves_only_calls_and_the_card(method, path, delivered):
    response = await ask(agentcore.runtime(ORIGIN), path, method)
    if delivered:
        assert response.json()["path"] == delivered
    else:
        assert (response.status_code, response.json()["error"]["code"]) == (404, -32051)


@pytest.mark.parametrize(("oauth", "status"), [(False, 403), (True, 401)])
async def test_agentcore_challenges_only_with_oauth(oauth, status):
    model = agentcore.runtime(ORIGIN, oauth=oauth)
    for stranger in model.strangers.values():
        response = await ask(model, caller=stranger)
        assert (response.status_code, "www-authenticate" in response.headers) == (status, oauth)


async def test_a_signature_covers_the_body():
    model = agentcore.runtime(ORIGIN)
    signature = model.owner.key.sign("POST", httpx.URL(f"{ORIGIN}{model.path}/"), b"200")
    assert (await ask(model, body=b"200", **signature)).status_code == 200
    assert (await ask(model, body=b"201", **signature)).status_code == 403


@pytest.mark.parametrize("allow_list", [[], ["A2A-Version"]])
async def test_agentcore_forwards_only_listed_headers(allow_list):
    model = agentcore.runtime(ORIGIN, allow_list=allow_list)
    seen = (await ask(model, **{"A2A-Version": "1.0", "X-Other": "1"})).json()
    assert ("a2a-version" in seen) == bool(allow_list)
    assert not {"x-other", "authorization"} & seen.keys()


@pytest.mark.parametrize(("length", "status"), [(32, 400), (33, 200), (256, 200), (257, 400)])
async def test_agentcore_bounds_a_session_id(length, status):
    response = await ask(agentcore.runtime(ORIGIN), **{SESSION_HEADER: "s" * length})
    assert response.status_code == status


async def test_agentcore_gives_a_new_session_to_each_request_without_one():
    model = agentcore.runtime(ORIGIN)
    ids = {uuid.UUID((await ask(model)).headers[SESSION_HEADER]) for _ in range(2)}
    assert len(ids) == 2


@pytest.mark.parametrize("status", [b"404", b"500"])
async def test_agentcore_hides_an_http_error_of_the_container(status):
    response = await ask(agentcore.runtime(ORIGIN), body=status)
    assert (response.status_code, response.json()["error"]["code"]) == (424, -32055)


async def test_cloud_run_prefers_its_own_header():
    model = cloud_run.service(ORIGIN)
    anonymous, elsewhere = model.strangers.values()
    right, wrong = (each.headers["Authorization"] for each in (model.owner, elsewhere))
    responses = [
        await ask(model, caller=anonymous),
        await ask(model, caller=elsewhere),
        await ask(model, caller=elsewhere, **{"X-Serverless-Authorization": right}),
        await ask(model, **{"X-Serverless-Authorization": wrong}),
    ]
    assert [response.status_code for response in responses] == [403, 401, 200, 401]


@pytest.mark.parametrize(
    ("action", "for_a_program", "for_a_browser"),
    [
        ("AllowAnonymous", 200, 200),
        ("RedirectToLoginPage", 401, 302),
        ("Return401", 401, 401),
        ("Return403", 403, 403),
    ],
)
async def test_container_apps_actions(action, for_a_program, for_a_browser):
    model = container_apps.app(ORIGIN, action=action, excluded_paths=["/health"])
    anonymous = model.strangers["no credential"]
    responses = [
        await ask(model, caller=anonymous),
        await ask(model, caller=anonymous, **{"User-Agent": "Mozilla/5.0"}),
        await ask(model, "/health", caller=anonymous),
        await ask(model),
    ]
    assert [each.status_code for each in responses] == [for_a_program, for_a_browser, 200, 200]
