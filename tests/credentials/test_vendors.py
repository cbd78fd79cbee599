"""Each vendor's real library, against an issuer and an agent that verify what they are sent."""

import asyncio
import base64
import hashlib
import hmac
import json
import ssl
import time
from datetime import UTC, datetime
from urllib.parse import parse_qsl, quote

import pytest
import trustme
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey
from starlette.responses import JSONResponse

from a2a_interop._credentials.settings import OAuth
from a2a_interop._errors import HarnessError
from a2a_interop._evidence import evidence_of
from a2a_interop._kit.script import Script
from a2a_interop._reference.client import connect
from a2a_interop._reference.http import perform
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.card import build_card
from a2a_interop._reference.server.grpc_service import serving_grpc
from a2a_interop._wire.card import Interface
from a2a_interop._wire.protocol import CURRENT, Binding, Dialect, Operation

SECRET = "Vq8~zP2.client-secret_71x"
KEPT = {"env": "CLIENT_SECRET"}
AUDIENCE = "api://agent"
KEY = RSAKey.generate_key(2048)
ACCOUNT_KEY = RSAKey.generate_key(2048)


class Issuer:
    """Speaks enough of OAuth 2, Google and Entra, and admits only the tokens that it signed."""

    def __init__(self):
        self.lifetime, self.issued, self.takes_basic = 3600, [], True
        self.revoked, self.is_down, self.requests = [], False, 0

    async def issue(self, request):
        base = str(request.base_url)
        if request.method == "GET":
            names = ("authorization_endpoint", "token_endpoint")
            return JSONResponse(dict.fromkeys(names, f"{base}tenant/token") | {"issuer": base})
        self.requests += 1
        if self.is_down:
            return JSONResponse({}, 503)
        form = dict(parse_qsl((await request.body()).decode()))
        basic = "Basic " + base64.b64encode(f"caller:{SECRET}".encode()).decode()
        audience, field = form.get("audience", AUDIENCE), "access_token"
        if "assertion" in form:
            claims = jwt.decode(form["assertion"], ACCOUNT_KEY).claims
            if "target_audience" in claims:
                audience, field = claims["target_audience"], "id_token"
        elif form.get("client_secret") != SECRET and not (
            self.takes_basic and request.headers.get("authorization") == basic
        ):
            echo = f"{form} {request.headers.get('authorization')}"
            return JSONResponse({"error": "invalid_client", "error_description": echo}, 401)
        claims = {"aud": audience, "exp": int(time.time()) + self.lifetime, "n": len(self.issued)}
        self.issued.append(jwt.encode({"alg": "RS256"}, claims, KEY))
        answer = {field: self.issued[-1], "token_type": "Bearer", "expires_in": self.lifetime}
        return JSONResponse(answer)

    async def admit(self, request):
        try:
            token = request.headers.get("authorization", "").removeprefix("Bearer ")
            claims = jwt.decode(token, KEY).claims
        except (JoseError, ValueError):
            return False
        is_current = claims["exp"] > time.time() and token not in self.revoked
        return claims["aud"] == AUDIENCE and is_current


@pytest.fixture
def issuer():
    return Issuer()


@pytest.fixture
async def credentials(issuer, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("CLIENT_SECRET", SECRET)
    plain, secure = await serve(issuer.issue), await serve(issuer.issue, tls=True)
    account = {
        "type": "service_account",
        "client_email": "caller@project.invalid",
        "private_key": ACCOUNT_KEY.as_pem(private=True).decode(),
        "token_uri": plain,
    }
    (key_file := tmp_path / "account.json").write_text(json.dumps(account))
    client = {"client_id": "caller", "client_secret": KEPT}
    return {
        "oauth": client | {"token_url": secure, "audience": AUDIENCE},
        "google_id_token": {"key_file": key_file, "audience": AUDIENCE},
        "google_access_token": {"key_file": key_file},
        "entra": client | {"scope": "api://agent/.default", "tenant_id": "t", "authority": secure},
        "token_command": [
            *("sh", "-c"),
            f"curl -s -d client_secret=$CLIENT_SECRET {plain} | cut -d'\"' -f4",
        ],
    }


KINDS = ["oauth", "google_id_token", "google_access_token", "entra", "token_command"]


@pytest.mark.parametrize("kind", KINDS)
async def test_one_token_is_minted_kept_secret_and_renewed(
    kind, credentials, issuer, serve, enter, ca_file, redactor, monkeypatch
):
    url = await serve(issuer.admit)
    access = await enter(url, ca_file=ca_file, credential={kind: credentials[kind]})
    responses = await asyncio.gather(*(access.http.get(url) for _ in range(4)))
    assert [response.status_code for response in responses] == [200] * 4
    assert [redactor.text(token) for token in issuer.issued] == ["[redacted]"]
    later = time.time() + 2 * issuer.lifetime
    monkeypatch.setattr(time, "time", lambda: later)
    assert (await access.http.get(url)).status_code == 200
    assert len(issuer.issued) == 2


@pytest.mark.parametrize("kind", KINDS)
async def test_a_401_with_no_challenge_gets_one_new_token(
    kind, credentials, issuer, serve, enter, ca_file
):
    cookies = set()

    async def admit(request):
        cookies.add(request.headers["cookie"])
        return await issuer.admit(request) and await request.body() == b"hello"

    url = await serve(admit)
    credential = {kind: credentials[kind], "api_key": KEPT | {"cookie": "key"}}
    access = await enter(url, ca_file=ca_file, credential=credential)
    issuer.revoked += issuer.issued
    responses = await asyncio.gather(*(access.http.post(url, content=b"hello") for _ in range(6)))
    assert [response.status_code for response in responses] == [200] * 6
    assert (len(issuer.issued), cookies) == (2, {f"key={SECRET}"})


async def test_grpc_gets_a_new_token_too(credentials, issuer, enter, ca_file):
    def identify(metadata):
        return "ada" if metadata["authorization"][7:] in issuer.issued[1:] else None

    agent = Agent(build_card("", [Dialect(Binding.GRPC, CURRENT)]), Script("secret"))
    async with serving_grpc(agent, "127.0.0.1", identify=identify) as port:
        address, credential = f"127.0.0.1:{port}", {"oauth": credentials["oauth"]}
        access = await enter(f"http://{address}", ca_file=ca_file, credential=credential)
        client = connect(access, Interface(address, "GRPC", CURRENT))
        assert (await client.call(Operation.LIST_TASKS, {})).succeeded
    assert len(issuer.issued) == 2


async def test_an_agent_that_refuses_every_token_causes_no_storm(
    credentials, issuer, serve, enter, ca_file
):
    asked = []

    async def refuse(request):
        asked.append(request.url.path)
        return request.url.path == "/open"

    url = await serve(refuse)
    access = await enter(url, ca_file=ca_file, credential={"oauth": credentials["oauth"]})
    statuses = [(await access.http.get(url + path)).status_code for path in ("/", "/open") * 10]
    assert statuses == [401, 200] * 10
    assert (len(issuer.issued), len(asked)) == (2, 21)


async def test_a_token_that_is_revoked_again_is_renewed_again(
    credentials, issuer, serve, enter, ca_file, monkeypatch
):
    url = await serve(issuer.admit)
    access = await enter(url, ca_file=ca_file, credential={"oauth": credentials["oauth"]})
    for moment in (time.time(), time.time() + 2):
        monkeypatch.setattr(time, "time", lambda moment=moment: moment)
        issuer.revoked += issuer.issued
        assert (await access.http.get(url)).status_code == 200
    assert len(issuer.issued) == 3


async def test_a_caller_who_is_meant_to_be_refused_gets_no_new_token(
    credentials, issuer, serve, enter, ca_file
):
    asked = []

    async def refuse(request):
        asked.append(request)
        return False

    url, oauth = await serve(refuse), {"oauth": credentials["oauth"]}
    both = oauth | {"api_key": KEPT | {"header": "X-Key"}}
    access = await enter(url, ca_file=ca_file, credential=both, invalid_credentials={"old": oauth})
    callers = [access.anonymous, access.wrong, access.invalid["old"], *access.partial()]
    callers += (await access.spoiled()).values()
    before = issuer.requests
    assert {(await who.http.get(url)).status_code for who in callers} == {401}
    assert (issuer.requests, len(asked)) == (before, len(callers))


async def test_a_token_that_cannot_be_replaced_is_no_fault_of_the_agent(
    credentials, issuer, serve, enter, ca_file
):
    url = await serve(issuer.admit)
    access = await enter(url, ca_file=ca_file, credential={"oauth": credentials["oauth"]})
    issuer.revoked, issuer.is_down = issuer.issued, True
    outcomes = await asyncio.gather(
        *(access.http.get(url) for _ in range(5)), return_exceptions=True
    )
    assert {type(each) for each in outcomes} == {HarnessError}
    assert issuer.requests == 2


@pytest.fixture
async def mutual_tls(serve, authority, ca_file, tmp_path, monkeypatch):
    """A token endpoint that demands a certificate, and what it was asked."""
    asked = []

    async def issue(request):
        form = dict(parse_qsl((await request.body()).decode()))
        asked.append((form.get("client_id"), "authorization" in request.headers))
        return JSONResponse({"access_token": "a-token-for-the-certificate"})

    monkeypatch.setenv("CLIENT_SECRET", SECRET)
    for name, ca in (("known", authority), ("unknown", trustme.CA())):
        ca.issue_cert("caller").private_key_and_cert_chain_pem.write_to_path(tmp_path / name)
    url = await serve(issue, tls=True, ssl_cert_reqs=ssl.CERT_REQUIRED, ssl_ca_certs=str(ca_file))
    return {"token_url": url, "client_id": "caller"}, asked


@pytest.mark.parametrize(
    ("secret", "expected"), [({}, ("caller", False)), ({"client_secret": KEPT}, (None, True))]
)
async def test_oauth_shows_a_certificate(secret, expected, mutual_tls, enter, ca_file, tmp_path):
    table, asked = mutual_tls
    table |= secret | {"client_certificate": {"file": tmp_path / "known"}}
    access = await enter("http://127.0.0.1", ca_file=ca_file, credential={"oauth": table})
    assert asked == [expected]
    assert access.tls.certificate is None


@pytest.mark.parametrize(
    ("name", "advice"), [(None, "set client_certificate"), ("unknown", "may not trust")]
)
async def test_an_endpoint_that_wants_another_certificate(
    name, advice, mutual_tls, enter, ca_file, tmp_path
):
    table, _ = mutual_tls
    table |= {"client_certificate": {"file": tmp_path / name}} if name else {"client_secret": KEPT}
    with pytest.raises(HarnessError, match=advice):
        await enter("http://127.0.0.1", ca_file=ca_file, credential={"oauth": table})


@pytest.mark.parametrize(
    ("proof", "problem"),
    [({}, "client_certificate or both"), ({"client_certificate": {"file": "a"}}, "with https")],
)
def test_oauth_needs_a_proof_that_it_can_show(proof, problem):
    with pytest.raises(ValueError, match=problem):
        OAuth.model_validate({"token_url": "http://127.0.0.1", "client_id": "caller"} | proof)


@pytest.mark.parametrize("kind", ["oauth", "google_id_token"])
async def test_near_misses_are_refused(kind, credentials, issuer, serve, enter, ca_file):
    url = await serve(issuer.admit)
    access = await enter(url, ca_file=ca_file, credential={kind: credentials[kind]})
    spoiled = await access.spoiled()
    assert {name: (await who.http.get(url)).status_code for name, who in spoiled.items()} == {
        "a token with a forged signature": 401,
        "an unsigned token (alg none)": 401,
        "a token for another audience": 401,
    }


async def test_curl_forges_the_same_token(credentials, issuer, serve, enter, redactor, paste):
    seen = []

    async def record(request):
        seen.append(request.headers["authorization"])
        return True

    url = await serve(record)
    access = await enter(url, credential={"token_command": credentials["token_command"]})
    for who in (await access.spoiled()).values():
        exchange = await perform(who.http, who.http.build_request("GET", url), 10)
        command = evidence_of(exchange, redactor).command
        assert issuer.issued[0].split(".")[1] not in command
        await paste(command, TOKEN=issuer.issued[0])
    assert seen[0] == seen[1] != seen[2] == seen[3]


async def test_oauth_falls_back_to_the_secret_in_the_form(credentials, issuer, enter, ca_file):
    issuer.takes_basic = False
    await enter("http://127.0.0.1", ca_file=ca_file, credential={"oauth": credentials["oauth"]})
    assert len(issuer.issued) == 1


@pytest.mark.parametrize("kind", ["oauth", "entra"])
async def test_an_issuer_that_echoes_the_secret_does_not_leak_it(
    kind, credentials, enter, ca_file, monkeypatch, caplog
):
    monkeypatch.setenv("CLIENT_SECRET", "a-mistaken-secret")
    with pytest.raises(HarnessError, match=r"gave no token.*\[redacted\]") as raised:
        await enter("http://127.0.0.1", ca_file=ca_file, credential={kind: credentials[kind]})
    assert "mistaken" not in str(raised.value) + caplog.text


async def verify_sigv4(request):
    """Written from AWS's description of the algorithm. It shares no code with botocore."""
    _, _, listed = request.headers.get("authorization", "").partition("AWS4-HMAC-SHA256 ")
    if not listed:
        return False
    fields = dict(field.strip().split("=", 1) for field in listed.split(","))
    moment = request.headers["x-amz-date"]
    age = datetime.now(UTC) - datetime.strptime(moment, "%Y%m%dT%H%M%S%z")
    scope = [moment[:8], "eu-west-1", "bedrock-agentcore", "aws4_request"]
    query = sorted((quote(k, ""), quote(v, "")) for k, v in request.query_params.multi_items())
    canonical = [
        request.method,
        quote(request.scope["raw_path"]),
        "&".join(map("=".join, query)),
        "".join(f"{name}:{request.headers[name]}\n" for name in fields["SignedHeaders"].split(";")),
        fields["SignedHeaders"],
        hashlib.sha256(await request.body()).hexdigest(),
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    key = f"AWS4{SECRET}".encode()
    for step in [*scope, f"AWS4-HMAC-SHA256\n{moment}\n{'/'.join(scope)}\n{digest}"]:
        key = hmac.digest(key, step.encode(), "sha256")
    return (
        fields["Signature"] == key.hex()
        and age.total_seconds() < 900
        and request.headers.get("x-amz-security-token") == "session-of-the-caller"
    )


@pytest.fixture
async def signing(serve, enter, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIDOFTHECALLER")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_SESSION_TOKEN", "session-of-the-caller")
    return await enter(await serve(verify_sigv4), credential={"aws": {"region": "eu-west-1"}})


async def test_sigv4_covers_an_encoded_arn_a_query_and_the_body(signing):
    url = f"{signing.url}/runtimes/arn%3Aaws%3Ax%2Fy/invocations?z=a+b&qualifier=c:d"
    expired = (await signing.spoiled())["an expired signature"]
    callers = (signing, signing.anonymous, signing.wrong, expired)
    statuses = [(await who.http.post(url, json={"a": "東京"})).status_code for who in callers]
    assert statuses == [200, 401, 401, 401]
    granted_url, headers = await signing.grant("POST", url, b"body")
    borrowed = await signing.anonymous.http.post(granted_url, headers=headers, content=b"body")
    assert borrowed.status_code == 200


async def test_curl_signs_the_request_anew(signing, redactor, paste):
    request = signing.http.build_request("POST", f"{signing.url}/invocations", json={"a": 1})
    evidence = evidence_of(await perform(signing.http, request, 10), redactor)
    assert "HTTP/1.1 200" in await paste(evidence.command)
    echoed = redactor.text(str(request.headers.raw))
    for secret in (request.headers["authorization"][-64:], "AKIDOFTHE", "session-of"):
        assert secret not in evidence.model_dump_json() + echoed
