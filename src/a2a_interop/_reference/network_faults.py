"""Says what kind of network failure an exception stands for."""

import errno
import socket
import ssl

import httpx

from a2a_interop._credentials.tls import is_hang_up
from a2a_interop._credentials.trust import CertificateRefused
from a2a_interop._errors import errors_behind
from a2a_interop._text import one_line, shorten
from a2a_interop._wire.exchange import Fault

_NO_ROUTE = (errno.EHOSTUNREACH, errno.ENETUNREACH)
_UNKNOWN_ISSUER = (18, 19, 20, 21)  # OpenSSL's codes for a chain that ends at no trusted root.
_BROKEN_OFF = (httpx.NetworkError, httpx.RemoteProtocolError, OSError)


def fault_of(error: Exception, url: httpx.URL, *, answered: bool) -> Fault:
    """`answered` says that the response had begun."""
    message = _describe_failure(error, url, answered=answered)
    if isinstance(error, CertificateRefused):
        return certificate_fault(error, message)
    is_cut_off = url.scheme == "https" and not answered and is_hang_up(error)
    never_connected = not isinstance(error, _BROKEN_OFF) or isinstance(error, httpx.ConnectError)
    return Fault("transport", message, is_cut_off, never_connected)


def certificate_fault(refusal: CertificateRefused, former_message: str) -> Fault:
    message = f"a TLS failure: {refusal}"
    return Fault(
        "transport", message, never_connected=True, fix=refusal.fix, former_message=former_message
    )


def _describe_failure(error: Exception, url: httpx.URL, *, answered: bool) -> str:
    """To follow "got"."""
    address = url.netloc.decode()
    for cause in errors_behind(error):
        if isinstance(cause, socket.gaierror):
            return f"a DNS failure: the name {url.host} does not resolve ({cause.strerror})"
        if isinstance(cause, ssl.SSLCertVerificationError):
            problem = f"the certificate of {address} is refused ({cause.verify_message})"
            if cause.verify_code in _UNKNOWN_ISSUER:
                problem += "; for a private authority, pass --ca-file"
            return f"a TLS failure: {problem}"
        if isinstance(cause, ssl.SSLError) and not answered and getattr(cause, "reason", None):
            return f"a TLS failure at {address}: {_tls_reason(cause.reason)}"
        if isinstance(cause, ConnectionRefusedError):
            return f"a refused connection: nothing listens at {address}"
        if isinstance(cause, OSError) and cause.errno in _NO_ROUTE:
            return f"a connection failure: there is no route to {address}"
    detail = one_line(shorten(str(error), 200)) or type(error).__name__
    if isinstance(error, httpx.ConnectError):
        return f"a failure to connect to {address} ({detail})"
    if isinstance(error, _BROKEN_OFF):
        when = "in the middle of the response" if answered else "before any HTTP response"
        return f"a connection that {address} broke off {when} ({detail})"
    return f"no response from {address} ({detail})"


def _tls_reason(reason: str) -> str:
    if reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return "it does not speak TLS; try http://"
    if reason.endswith("CERTIFICATE_REQUIRED"):
        return "it demands a client certificate"
    return reason.lower().replace("_", " ")
