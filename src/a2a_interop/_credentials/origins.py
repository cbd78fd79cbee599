"""Origins, read by the parser that also decides where a request really goes."""

import ipaddress
from contextlib import suppress
from typing import NamedTuple, Self

import httpx

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str | httpx.URL) -> Self | None:
        """None unless `url` is an absolute HTTP address."""
        try:
            parsed = httpx.URL(url)
            host = parsed.raw_host.decode().lower()
        except (httpx.InvalidURL, ValueError):
            return None
        if parsed.scheme not in _DEFAULT_PORTS or not host:
            return None
        port = _DEFAULT_PORTS[parsed.scheme] if parsed.port is None else parsed.port
        return cls(parsed.scheme, host, port)

    @property
    def is_this_machine(self) -> bool:
        with suppress(ValueError):
            address = ipaddress.ip_address(self.host)
            return address.is_loopback or address.is_unspecified
        return self.host == "localhost" or self.host.endswith(".localhost")

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.address}"


class OriginRefused(httpx.TransportError):
    """A request was not sent, because the user neither named nor allowed its origin."""

    def __init__(self, url: str | httpx.URL) -> None:
        origin = Origin.of(url)
        super().__init__(
            f"not sent: {origin} is not the origin that you named; "
            f"if you trust it, pass --allow-origin {origin}"
            if origin
            else "not sent: the address is no http or https URL"
        )
