"""Speaks each operation to one interface of an agent."""

import json
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from string import Formatter
from typing import Self
from urllib.parse import quote

import httpx

from a2a_interop._credentials.access import Access
from a2a_interop._reference.http import Watcher, perform
from a2a_interop._text import quote as quoted
from a2a_interop._wire.card import Interface
from a2a_interop._wire.exchange import EVENT_STREAM, Exchange
from a2a_interop._wire.grpc import GrpcAddress
from a2a_interop._wire.lenient import Json, as_object, without_none
from a2a_interop._wire.outcome import Outcome, decode
from a2a_interop._wire.protocol import (
    CURRENT,
    EARLY,
    USER,
    VERSION_HEADER,
    Binding,
    Dialect,
    Operation,
)
from a2a_interop._wire.routes import JSONRPC_METHODS, ROUTES_BY_VERSION, operations_of
from a2a_interop._wire.spelling import write_params


class CannotConnect(Exception):
    """The reference client cannot speak to an interface. That is no fault of the agent."""


def user_message(parts: list[Json], **fields: str) -> Json:
    return {"messageId": str(uuid.uuid4()), "role": USER, "parts": parts, **fields}


@dataclass(frozen=True)
class ReferenceClient:
    """Parameters and results are always in the JSON of 1.0, whatever the dialect on the wire."""

    http: httpx.AsyncClient
    url: str
    dialect: Dialect
    tenant: str = ""
    timeout: float = 30
    headers: Mapping[str, str | None] = field(default_factory=dict)
    """Service parameters by lower-case name. None leaves out one that is sent by default."""

    on_first_event: Callable[[Outcome], bool] | None = None
    """Gets a stream as it stands at its first event, and says whether to hang up."""

    def with_headers(self, headers: Mapping[str, str | None]) -> Self:
        added = {name.lower(): value for name, value in headers.items()}
        return replace(self, headers={**self.headers, **added})

    def with_version(self, version: str | None) -> Self:
        """Claim another version, or none, and still speak this client's dialect."""
        return self.with_headers({VERSION_HEADER: version})

    def offers(self, operation: Operation) -> bool:
        """False for ListTasks in 0.3. `call` takes only an operation that is offered."""
        return operation in operations_of(self.dialect)

    async def call(self, operation: Operation, params: Json) -> Outcome:
        request = self.request(operation, params)
        exchange = await perform(self.http, request, self.timeout, self._watcher(operation))
        return decode(operation, self.dialect, exchange)

    def _watcher(self, operation: Operation) -> Watcher:
        def hangs_up(exchange: Exchange) -> bool:
            so_far = replace(exchange, chunks=list(exchange.chunks))
            on_first = self.on_first_event
            return bool(on_first and on_first(decode(operation, self.dialect, so_far)))

        return Watcher(hangs_up=hangs_up)

    def request(self, operation: Operation, params: Json) -> httpx.Request:
        """For the two HTTP bindings only."""
        if self.dialect.binding is Binding.JSONRPC:
            request = self._jsonrpc_request(operation, params)
        else:
            request = self._rest_request(operation, params)
        if operation.streams:
            request.headers["Accept"] = EVENT_STREAM
        for name in self.headers:
            request.headers.pop(name, None)
        request.headers.update(self._service_parameters)
        return request

    @property
    def _service_parameters(self) -> dict[str, str]:
        return without_none({VERSION_HEADER.lower(): self.dialect.announced, **self.headers})

    def _jsonrpc_request(self, operation: Operation, params: Json) -> httpx.Request:
        if operation.sends_message and self.dialect.declared == EARLY:
            # Until 0.2.6 a configuration had to list the output modes. An empty list takes any.
            configuration = {"acceptedOutputModes": [], **as_object(params.get("configuration"))}
            params = params | {"configuration": configuration}
        envelope = {
            "jsonrpc": "2.0",
            "id": str(uuid.uuid4()),
            "method": JSONRPC_METHODS[self.dialect.version][operation],
            "params": write_params(operation, self.dialect, params, self.tenant),
        }
        return self._post(self.url, envelope)

    def _post(self, url: str | httpx.URL, body: Json) -> httpx.Request:
        # An agent's id may hold a lone surrogate, which only a JSON escape can send back.
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        content = text.encode(errors="backslashreplace")
        headers = {"Content-Type": "application/json"}
        return self.http.build_request("POST", url, content=content, headers=headers)

    def _rest_request(self, operation: Operation, params: Json) -> httpx.Request:
        verbs, template = ROUTES_BY_VERSION[self.dialect.version][operation]
        in_path = {name for _, name, _, _ in Formatter().parse(template) if name}
        path = template.format_map(
            {name: quote(params.get(name, ""), safe="", errors="surrogatepass") for name in in_path}
        )
        if self.tenant and self.dialect.version == CURRENT:
            path = f"/{quote(self.tenant, safe='')}{path}"
        base, mark, query = self.url.partition("?")
        url = httpx.URL(base.rstrip("/") + path + mark + query)
        if verbs[0] == "POST":
            body = write_params(operation, self.dialect, params, self.tenant)
            return self._post(url, body)
        for name, value in params.items():
            if name not in in_path:
                text = value if isinstance(value, str) else json.dumps(value)
                url = url.copy_add_param(name, text)
        return self.http.build_request(verbs[0], url)


@dataclass(frozen=True, kw_only=True)
class GrpcClient(ReferenceClient):
    """Its caller is `access`, and not `http`: for another caller, use `connect` again."""

    access: Access
    address: GrpcAddress

    async def call(self, operation: Operation, params: Json) -> Outcome:
        from a2a_interop._reference.grpc_call import GrpcCall

        assert self.http is self.access.http
        call = GrpcCall(self.access, self.address, operation, self.dialect.version)
        written = write_params(operation, self.dialect, params, self.tenant)
        exchange = await call.perform(
            written, self._service_parameters, self.timeout, self._watcher(operation)
        )
        return decode(operation, self.dialect, exchange)


def connect(
    caller: Access | httpx.AsyncClient, interface: Interface, timeout: float = 30
) -> ReferenceClient:
    """The client for any interface of a card. It opens no connection, so it needs no closing.

    gRPC takes its TLS, credential and permitted hosts from an `Access`, and so needs one.
    """
    dialect = interface.dialect
    if dialect is None:
        declared = quoted(f"{interface.binding} {interface.version}")
        raise CannotConnect(f"the reference client does not speak {declared}")
    http = caller.http if isinstance(caller, Access) else caller
    common = (http, interface.url, dialect, interface.tenant, timeout)
    if dialect.binding is not Binding.GRPC:
        return ReferenceClient(*common)
    if not isinstance(caller, Access):
        raise TypeError("gRPC needs connect(access, ...), and not connect(access.http, ...)")
    address = _dialable(caller, interface.url)
    try:
        import_module("a2a_interop._reference.grpc_call")
    except ImportError:
        raise CannotConnect("gRPC needs an extra: pip install 'a2a-interop[grpc]'") from None
    return GrpcClient(*common, access=caller, address=address)


def _dialable(access: Access, url: str) -> GrpcAddress:
    address = GrpcAddress.of(url)
    if address is None:
        raise CannotConnect(f"{quoted(url)} is no gRPC address")
    tls = address.uses_tls(access.url)
    if not access.allows_grpc(address.host, tls=tls):
        origin = f"{'https' if tls else 'http'}://{address}"
        raise CannotConnect(
            f"not called: {origin} is not an origin that you named; "
            f"if you trust it, pass --allow-origin {origin}"
        )
    return address
