"""The roots that a caller trusts, and the certificate that it shows."""

import ssl
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import httpx

from a2a_interop._credentials.settings import ClientCertificate, read_text
from a2a_interop._errors import UsageError, errors_behind
from a2a_interop._redaction import Redactor

_BUNDLE_LIMIT = 4 * 1024 * 1024
_REFUSED_CALLER = (
    *("CERTIFICATE_REQUIRED", "ALERT_BAD_CERTIFICATE", "ALERT_UNKNOWN_CA"),
    *("ALERT_HANDSHAKE_FAILURE", "UNEXPECTED_EOF_WHILE_READING"),
)
# By name, since Authlib may use httpx2, which has classes of its own.
_BROKEN_OFF = ("ReadError", "WriteError", "RemoteProtocolError")


@dataclass(frozen=True)
class TlsMaterial:
    """PEM text. With no `ca`, the public roots are trusted."""

    ca: str | None = None
    certificate: str | None = None
    key: str | None = field(default=None, repr=False)


def read_material(
    ca_file: Path | None, certificate: ClientCertificate | None, redactor: Redactor
) -> TlsMaterial:
    ca = read_text(ca_file, _BUNDLE_LIMIT) if ca_file else None
    if ca is not None:
        _require_usable(TlsMaterial(ca), f"{ca_file}: not a PEM certificate")
    if certificate is None:
        return TlsMaterial(ca)
    key_file = certificate.key_file or certificate.file
    material = TlsMaterial(ca, read_text(certificate.file), read_text(key_file))
    redactor.add(material.key or "")
    _require_usable(
        material,
        f"{certificate.file}: expected a PEM certificate, with its unencrypted key in {key_file}",
    )
    return material


def _require_usable(material: TlsMaterial, problem: str) -> None:
    if "" in vars(material).values():
        raise UsageError(problem)
    try:
        ssl_context(material)
    except (ssl.SSLError, ValueError, TypeError):
        raise UsageError(problem) from None


@cache
def ssl_context(material: TlsMaterial, *, with_public_roots: bool = False) -> ssl.SSLContext:
    """Loading the public roots takes longer than a local call, so all targets share a context."""
    # Bundles carry comments with non-ASCII names, which `cadata` refuses.
    ca = material.ca and material.ca.encode("ascii", "ignore").decode()
    if material.ca and not with_public_roots:
        context = ssl.create_default_context(cadata=ca)
    else:
        context = httpx.create_ssl_context()
        if ca:
            context.load_verify_locations(cadata=ca)
    if material.certificate:
        # The ssl module reads a key only from a file. This one is readable by its owner alone.
        with tempfile.TemporaryDirectory() as directory:
            chain = Path(directory, "chain.pem")
            chain.write_text(f"{material.key}\n{_certificates(material.certificate)}")
            context.load_cert_chain(chain, password="")
    return context


def _certificates(pem: str) -> str:
    return pem[pem.index(ssl.PEM_HEADER) : pem.rindex(ssl.PEM_FOOTER) + len(ssl.PEM_FOOTER)] + "\n"


@cache
def unused_context() -> ssl.SSLContext:
    """For a client that may reach no https origin. It trusts nobody, and costs nothing."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@cache
def unknown_certificate() -> tuple[str, str]:
    """A well-formed client certificate and its key, from an authority that nobody trusts."""
    import trustme

    issued = trustme.CA().issue_cert("stranger.invalid")
    return issued.cert_chain_pems[0].bytes().decode(), issued.private_key_pem.bytes().decode()


def is_hang_up(error: Exception) -> bool:
    """Whether a TLS server ended the connection as it would for a caller it does not know."""
    for cause in errors_behind(error):
        if isinstance(cause, ssl.SSLError) and getattr(cause, "reason", None):
            return cause.reason.endswith(_REFUSED_CALLER)
        if isinstance(cause, ConnectionResetError | BrokenPipeError):
            return True
    return type(error).__name__ in _BROKEN_OFF
