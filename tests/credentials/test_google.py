"""The real google-auth, with files as gcloud and CI write them. Every endpoint is on loopback."""

import json
import time
from urllib.parse import parse_qsl

import pytest
from google.auth.exceptions import DefaultCredentialsError
from google.oauth2 import credentials, id_token
from joserfc import jwt
from joserfc.jwk import OctKey
from starlette.responses import JSONResponse

from a2a_interop._credentials.tokens import claims_of
from a2a_interop._errors import HarnessError, UsageError

AGENT = "http://127.0.0.1:1"
ACCOUNT = "caller@project.invalid"
REFRESH_TOKEN = "1//the-refresh-token"
KEY = OctKey.generate_key(256)


def signed(**claims):
    return jwt.encode({"alg": "HS256"}, claims | {"exp": int(time.time()) + 3600}, KEY)


class Google:
    """The token endpoint, the Security Token Service and the IAM credentials API."""

    has_openid = True

    async def answer(self, request):
        body = (await request.body()).decode()
        form, lifetime = dict(parse_qsl(body)), {"expires_in": 3600}
        if form.get("refresh_token") == REFRESH_TOKEN:
            extra = {"id_token": signed(aud="gcloud", email="user")} if self.has_openid else {}
            return JSONResponse({"access_token": "of-the-user", **lifetime, **extra})
        if form.get("subject_token") == "from-the-ci-provider":
            assert form["scope"]
            return JSONResponse({"access_token": "of-the-workload", **lifetime})
        if request.headers.get("authorization") in ("Bearer of-the-user", "Bearer of-the-workload"):
            asked = json.loads(body)
            if request.url.path.endswith(f"/{ACCOUNT}:generateIdToken") and asked["includeEmail"]:
                return JSONResponse({"token": signed(aud=asked["audience"], email=ACCOUNT)})
            if request.url.path.endswith(f"/{ACCOUNT}:generateAccessToken") and asked["scope"]:
                until = "2999-01-01T00:00:00Z"
                return JSONResponse({"accessToken": "of-the-account", "expireTime": until})
        return JSONResponse({"error": "invalid_grant"}, 400)


@pytest.fixture
def google():
    return Google()


@pytest.fixture
async def sign_in(google, serve, ca_file, tmp_path, monkeypatch):
    """Leaves a file where gcloud, or else a CI job, would."""
    origin = await serve(google.answer, tls=True)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(ca_file))
    # The library ignores any address in a user's file.
    monkeypatch.setattr(credentials, "_GOOGLE_OAUTH2_TOKEN_ENDPOINT", f"{origin}/token")
    (tmp_path / "oidc").write_text("from-the-ci-provider")
    user = {"type": "authorized_user", "client_id": "gcloud", "client_secret": "of-gcloud-itself"}
    user["refresh_token"] = REFRESH_TOKEN
    url = f"{origin}/v1/projects/-/serviceAccounts/{ACCOUNT}:generateAccessToken"
    as_account = {"service_account_impersonation_url": url}
    workload = {
        "type": "external_account",
        "audience": "//iam.invalid/projects/1/locations/global/workloadIdentityPools/p/providers/q",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": f"{origin}/v1/token",
        "credential_source": {"file": str(tmp_path / "oidc")},
    }
    files = {
        "login": user,
        "lapsed login": user | {"refresh_token": "1//a-revoked-token"},
        "impersonating login": {"type": "impersonated_service_account", "source_credentials": user}
        | as_account,
        "workforce login": user | {"type": "external_account_authorized_user", "token_url": origin},
        "federation": workload | as_account,
        "direct federation": workload,
    }

    def write(kind):
        path = tmp_path / "gcloud/application_default_credentials.json"
        if "federation" in kind:
            path = tmp_path / "gha-creds.json"
            monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(path))
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(files[kind]), encoding="utf-8-sig")
        return path

    return write


async def token_of(access):
    return dict(await access.grpc_metadata())["authorization"].removeprefix("Bearer ")


@pytest.mark.parametrize(
    ("kind", "audience", "email"),
    [
        ("login", "gcloud", "user"),
        ("impersonating login", AGENT, ACCOUNT),
        ("federation", AGENT, ACCOUNT),
    ],
)
async def test_an_id_token(kind, audience, email, sign_in, enter, redactor):
    sign_in(kind)
    access = await enter(AGENT, credential={"google_id_token": {}})

    claims = claims_of(await token_of(access))
    assert (claims["aud"], claims["email"]) == (audience, email)
    assert ("a token for another audience" in await access.spoiled()) == (email == ACCOUNT)
    assert (redactor.text(REFRESH_TOKEN) == "[redacted]") == ("login" in kind)


@pytest.mark.parametrize(
    ("kind", "token"),
    [
        ("login", "of-the-user"),
        ("workforce login", "of-the-user"),
        ("impersonating login", "of-the-account"),
        ("federation", "of-the-account"),
        ("direct federation", "of-the-workload"),
    ],
)
async def test_an_access_token(kind, token, sign_in, enter):
    table = {"key_file": sign_in(kind)}
    assert await token_of(await enter(AGENT, credential={"google_access_token": table})) == token


@pytest.mark.parametrize(
    ("kind", "advice"),
    [
        ("login", "--impersonate-service-account=EMAIL`, or for Cloud Run leave out the audience"),
        ("workforce login", "--impersonate-service-account"),
        ("direct federation", "`service_account` in google-github-actions/auth"),
    ],
)
async def test_only_a_service_account_gets_a_token_for_an_audience(kind, advice, sign_in, enter):
    sign_in(kind)
    with pytest.raises(UsageError, match=advice):
        await enter(AGENT, credential={"google_id_token": {"audience": "api://agent"}})


async def test_an_agent_that_wants_its_own_audience_is_not_blamed(sign_in, serve, enter):
    async def refuse(request):
        return False

    sign_in("login")
    access = await enter(url := await serve(refuse), credential={"google_id_token": {}})

    assert (await access.anonymous.http.get(url)).status_code == 401
    with pytest.raises(HarnessError, match=r"audience is gcloud itself.*--impersonate-service"):
        await access.http.get(url)


@pytest.mark.parametrize(("kind", "advice"), [("lapsed login", "again"), ("login", "--scopes")])
async def test_a_login_that_gives_no_id_token(kind, advice, google, sign_in, enter):
    google.has_openid = False
    sign_in(kind)
    with pytest.raises(HarnessError, match=f"application-default login`.*{advice}"):
        await enter(AGENT, credential={"google_id_token": {}})


async def test_with_no_credential_at_all(enter, monkeypatch):
    def no_metadata_server(audience):
        raise DefaultCredentialsError

    monkeypatch.setattr(id_token, "fetch_id_token_credentials", no_metadata_server)
    with pytest.raises(HarnessError, match="run `gcloud auth application-default login`"):
        await enter(AGENT, credential={"google_id_token": {}})


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"type": "other"}', '{"type": []}', '{"type": "external_account"}']
)
async def test_a_file_of_another_kind(text, enter, tmp_path):
    (tmp_path / "key.json").write_text(text)
    with pytest.raises(UsageError, match=r"key\.json: not a Google"):
        await enter(AGENT, credential={"google_id_token": {"key_file": tmp_path / "key.json"}})


async def test_a_certificate_in_googles_place(sign_in, enter, monkeypatch):
    sign_in("federation")
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
    with pytest.raises(HarnessError, match=r"was issued by .* name its file in REQUESTS_CA_BUNDLE"):
        await enter(AGENT, credential={"google_id_token": {}})
