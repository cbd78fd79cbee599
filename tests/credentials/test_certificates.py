"""Certificates that are refused, at real TLS servers on loopback. Each message names the flaw."""

import asyncio
import ipaddress
import ssl
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from a2a_interop._config import target_of
from a2a_interop._credentials import tls
from a2a_interop._errors import HarnessError
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._gateway.tls import open_tls_listener, trusted_root
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._reference.http import perform
from a2a_interop._runner.check import check_target
from tests.report.samples import run_of, summary_of

NOW, DAY = datetime.now(UTC), timedelta(days=1)
EXPIRED = {"start": datetime(2020, 1, 1, tzinfo=UTC), "end": datetime(2021, 2, 3, tzinfo=UTC)}


@pytest.fixture(autouse=True)
def strict(monkeypatch):
    """On an older Python, sets the flag that 3.13 sets by itself."""
    create = ssl.create_default_context

    def create_strict(*arguments, **options):
        context = create(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    if sys.version_info < (3, 13):
        monkeypatch.setattr(ssl, "create_default_context", create_strict)
    tls.ssl_context.cache_clear()
    yield
    tls.ssl_context.cache_clear()


class Issued(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @property
    def pem(self):
        return self.certificate.public_bytes(pem.Encoding.PEM)


def issue(name, by=None, *, ca=False, start=NOW - DAY, end=NOW + DAY, **changes):
    """`changes` replaces an extension and whether it is critical, or drops it with None."""
    key = ec.generate_private_key(ec.SECP256R1())
    signer = by.key if by else key
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    extensions = {
        "constraints": (x509.BasicConstraints(ca, None), True),
        "usage": (x509.KeyUsage(True, *[False] * 4, ca, ca, False, False), True),
        "own_id": (x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False),
        "issuer_id": (
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
            False,
        ),
        "names": None if ca else names(x509.IPAddress(ipaddress.ip_address(LOOPBACK))),
    }
    issuer = by.certificate.subject if by else subject
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, start, end)
    for extension in filter(None, (extensions | changes).values()):
        builder = builder.add_extension(*extension)
    return Issued(builder.sign(signer, hashes.SHA256()), key)


def names(*each):
    return x509.SubjectAlternativeName(each), False


@pytest.fixture
def chain(tmp_path):
    """Writes server.pem and roots.pem. Each of the three certificates can be changed."""

    def write(leaf=None, middle=None, root=None, trusted="its root", sent="the intermediate"):
        top = issue("Acme Root", ca=True, **root or {})
        second = issue("Acme Issuing", top, ca=True, **middle or {})
        own = issue("agent", None if sent == "self-signed" else second, **leaf or {})
        shown = {"the intermediate": [second], "all": [second, top]}.get(sent, [])
        key = own.key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        (tmp_path / "server.pem").write_bytes(b"".join([key, own.pem, *(c.pem for c in shown)]))
        roots = top if trusted == "its root" else issue(trusted or "Other", ca=True)
        (tmp_path / "roots.pem").write_bytes(roots.pem)
        return tmp_path / "server.pem", {"ca_file": tmp_path / "roots.pem"} if trusted else {}

    return write


async def anyone(request):
    return True


def result_of(run, check):
    [result] = [result for result in run.results if result.check == check]
    return result


LAX = (x509.BasicConstraints(True, None), False)
FOR_CLIENTS = (x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH]), False)
ELSEWHERE = {"names": names(x509.DNSName("other.invalid"))}
ROOT = 'the CA certificate "Acme Root" in '
FLAWS = {
    "expired": ({"leaf": EXPIRED}, "the server's certificate expired on 2021-02-03", "Renew"),
    "expired root": ({"root": EXPIRED}, "roots.pem expired on 2021-02-03", f"Renew {ROOT}"),
    "expired intermediate": (
        {"middle": EXPIRED},
        'the intermediate CA certificate "Acme Issuing" expired',
        "Renew the intermediate",
    ),
    "early": ({"leaf": {"start": NOW + DAY / 2}}, "is valid only from", "clock"),
    "wrong host": ({"leaf": ELSEWHERE}, 'is for "other.invalid"', f"{LOOPBACK} in its subjectAlt"),
    "no host": ({"leaf": {"names": None}}, "names no host", f"{LOOPBACK} in its subjectAltName"),
    "self-signed": ({"sent": "self-signed", "trusted": None}, "is self-signed", "pass --ca-file"),
    "self-signed, with a file": (
        {"sent": "self-signed"},
        "is self-signed, and is not in ",
        "add it to ",
    ),
    "unknown CA": ({"trusted": None}, 'by "Acme Root", which is not trusted', "pass --ca-file"),
    "unknown CA that is sent": (
        {"trusted": "Other", "sent": "all"},
        'the CA certificate "Acme Root" is not in ',
        "add it to ",
    ),
    "another CA's file": ({"trusted": "Other"}, 'by "Acme Root", which is not in ', "add it to "),
    "a CA that was replaced": ({"trusted": "Acme Root"}, "has another key", "add it to "),
    "no intermediate": ({"sent": "nothing"}, 'by "Acme Issuing"', "have the server send it"),
    "for clients": ({"leaf": {"purposes": FOR_CLIENTS}}, "without serverAuth", "=serverAuth"),
    "no CA": ({"middle": {"constraints": None}}, "that make it a CA", "critical,CA:TRUE"),
    "no key usage": ({"root": {"usage": None}}, "roots.pem has no key usage", "keyUsage=critical"),
    "no authority key identifier": (
        {"leaf": {"issuer_id": None}},
        "the server's certificate has no authority key identifier",
        "authorityKeyIdentifier=keyid",
    ),
    "no subject key identifier": (
        {"middle": {"own_id": None}},
        '"Acme Issuing" has no subject key identifier',
        "subjectKeyIdentifier=hash",
    ),
    "constraints that are not critical": (
        {"root": {"constraints": LAX}},
        "roots.pem has basic constraints that are not critical",
        "basicConstraints=critical,CA:TRUE`. Python demands this from 3.13 on",
    ),
    "several": (
        {"leaf": {"issuer_id": None}, "root": {"constraints": LAX, "usage": None}},
        "not critical and no key usage",
        f"`authorityKeyIdentifier=keyid`, and {ROOT}",
    ),
}


async def test_a_sound_chain_is_taken(chain, serve, enter):
    file, trust = chain()
    access = await enter(url := await serve(anyone, tls=True, ssl_certfile=file), **trust)
    assert (await access.http.get(url)).status_code == 200


@pytest.mark.parametrize("flaw", FLAWS)
async def test_the_cards_certificate(flaw, chain, serve):
    changes, problem, fix = FLAWS[flaw]
    file, trust = chain(**changes)
    asked = []
    url = await serve(asked.append, tls=True, ssl_certfile=file)

    run = await check_target(target_of({"url": url, **trust}))

    result = result_of(run, "card/available")
    assert (result.verdict, result.failure_kind) == ("fail", "transport")
    assert problem in result.message
    assert fix in result.fix
    assert ("--ca-file" in result.model_dump_json(include={"message", "fix"})) == (not trust)
    assert [each.check for each in run.results if each.verdict != "blocked"] == ["card/available"]
    assert not asked


async def test_the_summary_gives_the_certificates_fix_and_an_accepted_failure_holds(chain, serve):
    file, _ = chain(trusted=None)
    url = await serve(anyone, tls=True, ssl_certfile=file)

    run = await check_target(target_of({"url": url}))

    result = result_of(run, "card/available")
    assert f"Fix: {result.fix}" in " ".join(summary_of(run_of(run.results)).split())
    assert result.formerly.message.endswith(
        "(unable to get local issuer certificate); for a private authority, pass --ca-file"
    )


@pytest.mark.parametrize(
    ("binding", "flaw"),
    [
        ("JSONRPC", "no key usage"),
        *(("GRPC", flaw) for flaw in ("expired", "wrong host", "unknown CA", "another CA's file")),
    ],
)
async def test_an_interfaces_certificate(binding, flaw, chain, serve, exits):
    changes, problem, fix = FLAWS[flaw]
    file, trust = chain(**changes)
    if binding == "GRPC":
        server, both = grpc.aio.server(), file.read_bytes()
        port = server.add_secure_port(f"{LOOPBACK}:0", grpc.ssl_server_credentials([(both, both)]))
        await server.start()
        exits.push_async_callback(server.stop, None)
        address = f"https://{LOOPBACK}:{port}"
    else:
        address = await serve(anyone, tls=True, ssl_certfile=file)

    def edit(card):
        card["supportedInterfaces"][0].update(url=address, protocolBinding=binding)

    async with AlteredServer(card=edit).serving() as url:
        run = await check_target(target_of({"url": url, "allow_origins": [address], **trust}))

    [failure] = [each for each in run.results if each.verdict == "fail" and each.level == "must"]
    assert failure.failure_kind == "transport"
    assert problem in failure.message
    assert fix in failure.fix
    assert failure.hint is None


@pytest.mark.slow
async def test_a_client_stack_is_not_judged_on_a_refused_certificate(chain, serve, shell):
    file, trust = chain(leaf=EXPIRED)
    address = await serve(anyone, tls=True, ssl_certfile=file)
    server = AlteredServer(card=lambda card: card["supportedInterfaces"][0].update(url=address))
    async with server.serving() as url:
        words = "run", "--runtime=process", "--client=a2a-sdk", f"--target={url}", "-k", "call/"
        access = f"--allow-origin={address}", f"--ca-file={trust['ca_file']}"
        ran = await asyncio.to_thread(shell, *words, *access)

    assert ran.verdicts(client="a2a-sdk") == {"blocked"}
    [call] = ran.results(client="a2a-sdk", check="call/answer", case="blocking")
    assert "the server's certificate expired" in call["message"]


@pytest.mark.parametrize("kind", ["oauth", "entra"])
@pytest.mark.parametrize("flaw", ["expired", "unknown CA", "another CA's file"])
async def test_a_token_endpoints_certificate(kind, flaw, chain, serve, enter, monkeypatch):
    changes, problem, fix = FLAWS[flaw]
    file, trust = chain(**changes)
    url = await serve(anyone, tls=True, ssl_certfile=file)
    monkeypatch.setenv("SECRET", "a-client-secret")
    table = {"client_id": "caller", "client_secret": {"env": "SECRET"}} | {
        "oauth": {"token_url": url},
        "entra": {"scope": "api://agent/.default", "tenant_id": "t", "authority": url},
    }[kind]

    with pytest.raises(HarnessError, match="gave no token: the certificate of") as raised:
        await enter(f"http://{LOOPBACK}", credential={kind: table}, **trust)

    assert problem in str(raised.value)
    assert fix.lower() in str(raised.value)


async def test_the_certificate_of_awss_token_service(chain, serve, enter, monkeypatch, tmp_path):
    file, trust = chain(leaf=EXPIRED)
    (tmp_path / "oidc").write_text("from-the-ci-provider")
    for name, value in {
        "ENDPOINT_URL": await serve(anyone, tls=True, ssl_certfile=file),
        "ROLE_ARN": "arn:aws:iam::123456789012:role/caller",
        "WEB_IDENTITY_TOKEN_FILE": tmp_path / "oidc",
        "CA_BUNDLE": trust["ca_file"],
        "MAX_ATTEMPTS": 1,
    }.items():
        monkeypatch.setenv(f"AWS_{name}", str(value))

    with pytest.raises(HarnessError, match="the server's certificate expired on 2021-02-03; renew"):
        await enter(f"http://{LOOPBACK}", credential={"aws": {"region": "eu-west-1"}})


@pytest.fixture
def tunnel(exits, monkeypatch):
    """Makes agent.invalid lead to `url`, through a proxy that may itself speak TLS."""

    async def copy(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def start(url, proxy_file=None):
        async def connect(reader, writer):
            with suppress(OSError, EOFError):
                await reader.readuntil(b"\r\n\r\n")
                onward = await asyncio.open_connection(LOOPBACK, int(url.rpartition(":")[2]))
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                await asyncio.gather(copy(reader, onward[1]), copy(onward[0], writer))
            writer.close()

        context = proxy_file and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if context:
            context.load_cert_chain(proxy_file)
        server = await asyncio.start_server(connect, LOOPBACK, ssl=context)
        exits.callback(server.close)
        address = f"{LOOPBACK}:{server.sockets[0].getsockname()[1]}"
        monkeypatch.setenv("HTTPS_PROXY", f"{'https' if context else 'http'}://{address}")

    return start


@pytest.mark.parametrize("proxy_speaks_tls", [False, True])
async def test_the_certificate_is_read_through_a_proxy(
    proxy_speaks_tls, chain, serve, enter, tunnel, authority, ca_file, monkeypatch, tmp_path
):
    file, trust = chain(leaf=ELSEWHERE)
    authority.issue_cert(LOOPBACK).private_key_and_cert_chain_pem.write_to_path(tmp_path / "proxy")
    monkeypatch.setenv("SSL_CERT_FILE", str(ca_file))
    url = await serve(anyone, tls=True, ssl_certfile=file)
    await tunnel(url, tmp_path / "proxy" if proxy_speaks_tls else None)
    access = await enter("https://agent.invalid", **trust)

    exchange = await perform(access.http, access.http.build_request("GET", access.url), 30)

    assert """the server's certificate is for "other.invalid";""" in exchange.fault.message


async def test_a_proxys_own_certificate_is_not_the_agents(chain, serve, enter, tunnel):
    file, trust = chain()
    await tunnel(await serve(anyone), file)
    access = await enter("https://agent.invalid", **trust)

    with pytest.raises(HarnessError, match=r"proxy in HTTPS_PROXY.*Acme Root.*in SSL_CERT_FILE"):
        await access.http.get(access.url)


async def test_a_server_that_hides_its_chain_still_gets_advice(chain, serve, enter, monkeypatch):
    """Before TLS 1.3, a server that demands a client certificate completes no handshake."""
    file, trust = chain(root={"usage": None})
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    context.maximum_version, context.verify_mode = ssl.TLSVersion.TLSv1_2, ssl.CERT_REQUIRED
    async with await asyncio.start_server(print, LOOPBACK, ssl=context) as server:
        url = f"https://{LOOPBACK}:{server.sockets[0].getsockname()[1]}"
        access = await enter(url, **trust)
        exchange = await perform(access.http, access.http.build_request("GET", url), 30)

    assert "does not include key usage" in exchange.fault.message
    assert "from 3.13 on" in exchange.fault.fix


async def test_the_gateways_own_certificate_passes_the_strict_checks():
    context = ssl.create_default_context(cadata=trusted_root())
    assert context.verify_flags & ssl.VERIFY_X509_STRICT
    async with open_tls_listener() as listener:
        port = int(listener.origin.rpartition(":")[2])
        _, writer = await asyncio.open_connection(LOOPBACK, port, ssl=context)
        assert writer.get_extra_info("peercert")["subjectAltName"] == (("IP Address", LOOPBACK),)
        writer.close()
