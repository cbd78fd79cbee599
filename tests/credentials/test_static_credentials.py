import base64
import ssl
import sys

import httpx
import pytest
from starlette.responses import PlainTextResponse, RedirectResponse

from a2a_interop._cli._targets import with_flags
from a2a_interop._config import Target
from a2a_interop._credentials import AccessSettings, open_access
from a2a_interop._credentials.origins import OriginRefused
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._evidence import evidence_of
from a2a_interop._kit.driving import Call
from a2a_interop._kit.listening import bind, listening, origin_of
from a2a_interop._peers.credential_proxy import CredentialProxy
from a2a_interop._reference.http import perform
from a2a_interop._user_files import load_toml

SECRET = "k3+Zq/8&vT=xw$1Lm9Rr"
USER = 'o\'hara "$(id)" !'
BASIC = base64.b64encode(f"{USER}:{SECRET}".encode()).decode()
KEPT = {"env": "AGENT_SECRET"}
KINDS = {
    "bearer": ({"bearer": KEPT}, lambda r: r.headers.get("authorization") == f"Bearer {SECRET}"),
    "basic": (
        {"basic": {"user": USER, "password": KEPT}},
        lambda r: r.headers.get("authorization") == f"Basic {BASIC}",
    ),
    "header": ({"api_key": KEPT | {"header": "Door"}}, lambda r: r.headers.get("door") == SECRET),
    "query": ({"api_key": KEPT | {"query": "k"}}, lambda r: r.query_params.get("k") == SECRET),
    "cookie": ({"api_key": KEPT | {"cookie": "k"}}, lambda r: r.cookies.get("k") == SECRET),
    "headers": (
        {"headers": {"A": KEPT, "B": KEPT}},
        lambda r: r.headers.get("a") == r.headers.get("b") == SECRET,
    ),
}


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("AGENT_SECRET", SECRET)


async def attempt(access, url, redactor):
    exchange = await perform(access.http, access.http.build_request("GET", url), 10)
    return evidence_of(exchange, redactor)


def accepting(test):
    async def handler(request):
        return test(request)

    return handler


@pytest.mark.parametrize("kind", KINDS)
async def test_only_the_credential_gets_in_and_curl_agrees(kind, serve, enter, redactor, paste):
    credential, test = KINDS[kind]
    url = await serve(accepting(test)) + "/?page=1"
    access = await enter(url, credential=credential)
    for caller, status in ((access, 200), (access.anonymous, 401), (access.wrong, 401)):
        evidence = await attempt(caller, url, redactor)
        assert evidence.status == status
        assert f"HTTP/1.1 {status}" in await paste(evidence.command, QUERY_PAGE="1")
        assert SECRET not in evidence.model_dump_json()
        assert BASIC not in evidence.model_dump_json()


async def test_a_near_miss_gives_none_of_the_key_away(serve, enter, redactor, paste):
    seen = []

    async def echo(request):
        seen.append(request.headers["door"])
        return PlainTextResponse(seen[-1], 401)

    url = await serve(echo)
    access = await enter(url, credential=KINDS["header"][0])
    for stranger in (await access.spoiled()).values():
        evidence = await attempt(stranger, url, redactor)
        await paste(evidence.command)
        assert SECRET[:5] not in evidence.model_dump_json()
    assert seen[0] == seen[1] != seen[2] == seen[3] != SECRET


async def test_a_key_typed_into_the_url_is_the_users_alone(serve, enter, redactor, paste):
    url = await serve(accepting(lambda r: r.query_params.get("code") == "Xy7wq")) + "/?code=Xy7wq"
    access = await enter(url)
    mine, strangers = [await attempt(who, url, redactor) for who in (access, access.anonymous)]
    assert (mine.status, strangers.status) == (200, 401)
    assert "Xy7wq" not in mine.model_dump_json() + access.url
    assert "HTTP/1.1 200" in await paste(mine.command, URL_KEY="Xy7wq")


async def test_a_user_name_in_a_cards_url_is_no_credential(serve, enter):
    url = await serve(accepting(lambda request: "authorization" in request.headers))
    access = await enter(url)
    assert (await access.http.get(url.replace("//", "//me:pw@"))).status_code == 401


@pytest.mark.parametrize("saved", ["{}", "{}\n", "{}\r\n", "\ufeff{}\r\n\r\n", "\n {} \n"])
async def test_a_secret_file_is_read_as_saved(saved, serve, enter, redactor, paste, tmp_path):
    file = tmp_path / "it's secret"
    file.write_bytes(saved.format(SECRET).encode())
    url = await serve(accepting(KINDS["bearer"][1]))
    access = await enter(url, credential={"bearer": {"file": file}})
    evidence = await attempt(access, url, redactor)
    assert evidence.status == 200
    assert "HTTP/1.1 200" in await paste(evidence.command)


@pytest.mark.parametrize(
    ("value", "problem"),
    [(None, "is not set"), ("", "is empty"), (" \n", "is empty"), ("a\nb", "several lines")],
)
async def test_a_useless_variable_is_an_error(value, problem, enter, monkeypatch):
    monkeypatch.delenv("AGENT_SECRET")
    if value is not None:
        monkeypatch.setenv("AGENT_SECRET", value)
    with pytest.raises(UsageError, match=f"AGENT_SECRET.*{problem}"):
        await enter("http://127.0.0.1", credential={"bearer": KEPT})


@pytest.mark.parametrize("mistake", ["", SECRET, "ghp_4kTq81zzLm"])
def test_a_token_given_in_place_of_its_variable_is_not_shown(mistake, redactor):
    target = Target(url="http://127.0.0.1")
    with pytest.raises(UsageError, match="not its value") as raised:
        open_access(target.url, with_flags([target], {"bearer_env": mistake})[0], redactor)
    assert not mistake or mistake not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('credential.bearer = "hunter2"', "a secret is not written here"),
        ('credential.barer.env = "A"', 'did you mean "bearer"'),
        ("[credential]", "is empty"),
        ('credential = {bearer.env = "A", token_command = ["x"]}', "keep one"),
        ('credential.api_key.env = "A"', "header, query and cookie"),
        ('headers.X-Api-Key = "hunter2"', "move it to credential.headers"),
        ('allow_origins = ["agent.example"]', "is no origin"),
    ],
)
def test_a_mistake_in_the_config_is_named(text, problem, tmp_path):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(UsageError, match=problem) as raised:
        load_toml(tmp_path / "c.toml", AccessSettings)
    assert "hunter2" not in str(raised.value)


async def test_one_caller_cannot_be_both_identities(enter):
    with pytest.raises(UsageError, match="same as the first"):
        await enter(
            "http://127.0.0.1", credential={"bearer": KEPT}, second_credential={"bearer": KEPT}
        )


async def test_mutual_tls(serve, enter, authority, ca_file, redactor, paste, tmp_path):
    issued = authority.issue_cert("caller.invalid")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "caller.pem")
    issued.private_key_pem.write_to_path(tmp_path / "caller.key")
    demand = {"ssl_ca_certs": str(ca_file), "ssl_cert_reqs": ssl.CERT_REQUIRED}
    url = await serve(accepting(lambda _: True), tls=True, **demand)
    certificate = {"file": tmp_path / "caller.pem", "key_file": tmp_path / "caller.key"}
    access = await enter(url, ca_file=ca_file, credential={"client_certificate": certificate})
    evidence = await attempt(access, url, redactor)
    assert evidence.status == 200
    assert "HTTP/1.1 200" in await paste(evidence.command)
    for stranger in (access.anonymous, access.wrong):
        assert (await attempt(stranger, url, redactor)).status is None


async def test_a_private_authority_is_trusted_only_when_named(serve, enter, ca_file):
    url = await serve(accepting(lambda _: True), tls=True)
    assert (await (await enter(url, ca_file=ca_file)).http.get(url)).status_code == 200
    with pytest.raises(httpx.ConnectError, match="which is not trusted"):
        await (await enter(url)).http.get(url)


@pytest.mark.parametrize("text", ["", "not a certificate"])
async def test_a_file_that_is_no_certificate_is_an_error(text, enter, tmp_path):
    (file := tmp_path / "x.pem").write_text(text)
    for table in ({"ca_file": file}, {"credential": {"client_certificate": {"file": file}}}):
        with pytest.raises(UsageError, match="PEM certificate"):
            await enter("https://127.0.0.1", **table)


async def test_a_redirect_reaches_only_an_allowed_origin(serve, enter):
    arrived = []

    async def record(request):
        arrived.append(request.headers.get("authorization"))
        return True

    elsewhere = await serve(record)
    url = await serve(accepting(lambda _: RedirectResponse(elsewhere)))
    access = await enter(url, credential={"bearer": KEPT})
    for caller in (access, access.anonymous):
        with pytest.raises(OriginRefused, match=f"--allow-origin {elsewhere}"):
            await caller.http.get(url, follow_redirects=True)
    assert arrived == []
    allowed = await enter(url, credential={"bearer": KEPT}, allow_origins=[elsewhere])
    await allowed.http.get(url, follow_redirects=True)
    assert arrived == [f"Bearer {SECRET}"]


async def test_what_counts_as_the_same_origin(enter):
    access = await enter("https://agent.example/a2a")
    assert access.allows("HTTPS://Agent.Example:443/other")
    for other in (
        *("http://agent.example", "https://agent.example:8443", "https://agent.example.evil.test"),
        *("https://agent.example@evil.test", "//agent.example", "https://[", "file:///etc/hosts"),
    ):
        assert not access.allows(other)
    assert access.allows_grpc("agent.example", tls=True)
    assert not access.allows_grpc("agent.example", tls=False)
    assert not access.allows_grpc("evil.test", tls=True)


async def test_a_token_command_is_shown_by_its_program_alone(enter):
    script = "import sys; print('hunter2', file=sys.stderr); sys.exit(3)"
    with pytest.raises(HarnessError, match="status 3") as raised:
        await enter(
            "http://127.0.0.1", credential={"token_command": [sys.executable, "-c", script]}
        )
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("words", [["true"], ["echo", "Please log in"], ["yes"]])
async def test_a_token_command_must_print_one_token(words, enter):
    with pytest.raises(HarnessError, match="gave no token"):
        await enter("http://127.0.0.1", credential={"token_command": words})


async def test_a_missing_extra_is_named(enter, monkeypatch):
    monkeypatch.delitem(sys.modules, "a2a_interop._credentials.vendors.aws", raising=False)
    monkeypatch.setitem(sys.modules, "botocore.auth", None)
    with pytest.raises(UsageError, match=r"pip install 'a2a-interop\[aws\]'"):
        await enter("http://127.0.0.1", credential={"aws": {"region": "us-east-1"}})


@pytest.mark.parametrize("kind", KINDS)
async def test_a_client_stacks_request_is_carried_with_the_credential(kind, serve, enter, exits):
    credential, test = KINDS[kind]
    url, elsewhere = await serve(accepting(test)), await serve(accepting(test))
    listener = bind()
    courier = CredentialProxy(
        await enter(url, credential=credential), origin_of(listener), timeout=60
    )
    await exits.enter_async_context(listening(courier, listener))
    async with Call(url, url, authorize_url=courier.authorize_url).http_client() as http:
        assert (await http.post(url, content=b"hello")).status_code == 200
        with pytest.raises(httpx.ConnectError, match="not the origin that you named"):
            await http.get(elsewhere)
    async with httpx.AsyncClient(verify=False) as http:
        assert (await http.post(origin_of(listener), json={})).status_code == 404
    assert [exchange.request_body for exchange in courier.exchanges] == [b"hello"]
