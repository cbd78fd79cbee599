import os
import socket
from contextlib import AsyncExitStack

import pytest
import trustme
from starlette.requests import Request
from starlette.responses import Response

from a2a_interop._credentials import AccessSettings, open_access
from a2a_interop._kit.listening import bind, listening, origin_of
from a2a_interop._redaction import Redactor


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, tmp_path):
    """No vendor's library finds this machine's credentials, or a way out of it."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_", "MSAL_")) or name.lower().endswith(
            "_proxy"
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path / "gcloud"))
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws-config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws-credentials"))
    resolve = socket.getaddrinfo

    def guarded(host, *args, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), f"a test tried to reach {host}"
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
async def exits():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def ca_file(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return tmp_path / "ca.pem"


@pytest.fixture
def serve(exits, authority, tmp_path):
    """Serves `handler(request)`, which returns a response or whether the caller may enter."""

    async def start(handler, tls=False, **options):
        async def app(scope, receive, send):
            answer = await handler(Request(scope, receive))
            if isinstance(answer, bool):
                answer = Response(status_code=200 if answer else 401)
            await answer(scope, receive, send)

        if tls and "ssl_certfile" not in options:
            pem = tmp_path / "server.pem"
            authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
            options["ssl_certfile"] = str(pem)
        listener = bind()
        await exits.enter_async_context(listening(app, listener, **options))
        return origin_of(listener, "https" if tls else "http")

    return start


@pytest.fixture
def redactor():
    return Redactor()


@pytest.fixture
def enter(exits, redactor):
    async def opened(url, **table):
        access = open_access(url, AccessSettings.model_validate(table), redactor)
        return await exits.enter_async_context(access)

    return opened
