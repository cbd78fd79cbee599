"""Says why a server's certificate was refused, whichever library refused it."""

import asyncio
import os
import ssl
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import httpx

from a2a_interop._credentials.origins import Origin
from a2a_interop._errors import errors_behind
from a2a_interop._text import one_line, shorten

_SECONDS_FOR_A_CHAIN = 5


class CertificateRefused(httpx.ConnectError):
    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(f"{problem}; {fix}")
        self.problem, self.fix = problem, fix


@dataclass(frozen=True)
class Trust:
    """Where the user has named roots for a connection, or could."""

    file: Path | None
    variable: str | None = None
    """What names the file, where --ca-file does not apply."""

    @classmethod
    def in_variable(cls, name: str) -> Self:
        return cls(Path(value) if (value := os.environ.get(name)) else None, name)

    async def explain(self, reason: str, origin: Origin, proxy: str | None) -> CertificateRefused:
        """`reason` is what the TLS library said."""
        from a2a_interop._credentials.certificates import Roots, flaw_of

        pem = ""
        if file := self.file or Trust.in_variable("SSL_CERT_FILE").file:
            with suppress(OSError):
                pem = file.read_text(encoding="ascii", errors="ignore")
        roots = Roots(pem, one_line(str(self.file or "")), self._how_to_add)
        flaw = flaw_of(reason, origin.host, await chain_at(origin, proxy), roots)
        reason = one_line(shorten(reason, 160))
        refused = f"the certificate of {origin.address} is refused ({reason})"
        return CertificateRefused(f"{refused}: {flaw.problem}".removesuffix(": "), flaw.fix)

    @property
    def _how_to_add(self) -> str:
        if self.file:
            named_by = f", which {self.variable} names" if self.variable else ""
            return f"add it to {one_line(str(self.file))}{named_by}"
        return f"name its file in {self.variable}" if self.variable else "pass --ca-file with it"


def reason_in(error: BaseException) -> str | None:
    """None unless a certificate was refused."""
    for cause in errors_behind(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return getattr(cause, "verify_message", None) or str(cause)
    return None


class _Seen(Exception):
    """Ends a request once its handshake is over."""


async def chain_at(origin: Origin, proxy: str | None) -> list[str]:
    """The PEM text of what a server shows, or nothing. Python keeps none of a chain it refuses.

    This handshake verifies nothing, so it ends before a request or a credential is sent.
    """
    chain: list[str] = []

    async def on_event(name: str, facts: dict[str, Any]) -> None:
        is_handshake = name.endswith("start_tls.complete")
        if is_handshake and not (name.startswith("connection.") and proxy):
            stream = facts["return_value"]
            # The public method came with Python 3.13.
            sent = stream.get_extra_info("ssl_object")._sslobj.get_unverified_chain()
            chain.extend(each.public_bytes() for each in sent or ())
            await stream.aclose()
            raise _Seen

    request = httpx.Request("HEAD", str(origin), extensions={"trace": on_event})
    # A gRPC server may refuse a caller who does not offer HTTP/2.
    async with httpx.AsyncHTTPTransport(verify=False, proxy=proxy, http2=True) as transport:
        with suppress(Exception):
            async with asyncio.timeout(_SECONDS_FOR_A_CHAIN):
                await transport.handle_async_request(request)
    return chain
