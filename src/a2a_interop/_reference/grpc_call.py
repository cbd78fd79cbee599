"""Makes one gRPC call, and records whatever comes back within the limits. Needs the extra."""

import asyncio
import json
import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import grpc
import httpx
from google.protobuf.message import DecodeError
from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]

from a2a_interop._credentials.access import Access
from a2a_interop._credentials.origins import Origin
from a2a_interop._credentials.proxies import proxy_for
from a2a_interop._credentials.trust import CertificateRefused
from a2a_interop._errors import HarnessError
from a2a_interop._reference.http import Watcher, is_last_event
from a2a_interop._reference.limits import (
    BODY_LIMIT,
    EVENT_LIMIT,
    LINGER_SECONDS,
    JsonGauge,
    LimitExceeded,
)
from a2a_interop._reference.network_faults import certificate_fault
from a2a_interop._text import quote
from a2a_interop._waiting import Linger, now
from a2a_interop._wire import protobuf
from a2a_interop._wire.exchange import Chunk, Exchange, Fault
from a2a_interop._wire.grpc import HTTP_STATUSES, GrpcAddress, GrpcExchange
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ERROR_INFO, Operation
from a2a_interop._wire.routes import grpc_path
from a2a_interop._wire.schema import request_type, result_type

_KEPT_OF_A_BROKEN_STREAM = 100
_OPTIONS = (
    ("grpc.max_receive_message_length", BODY_LIMIT),
    ("grpc.enable_retries", 0),
    # A connection made for one caller's certificate must not serve another caller.
    ("grpc.use_local_subchannel_pool", 1),
    # DNS records may not send the call anywhere but to the address itself.
    ("grpc.service_config_disable_resolution", 1),
)
_NEVER_GREETED = re.compile(r"refused|resol|unreachable|verif|wrong.version", re.IGNORECASE)
_CERTIFICATE = re.compile(
    r"CERTIFICATE_VERIFY_FAILED(: (?P<reason>[\w -]+))?|Hostname Verification|Peer name"
)
_TOO_LARGE = f"a response of more than {BODY_LIMIT:,} bytes"


@dataclass(frozen=True)
class GrpcCall:
    access: Access
    address: GrpcAddress
    operation: Operation
    version: str

    async def perform(
        self, params: Json, headers: Mapping[str, str], timeout: float, watcher: Watcher
    ) -> Exchange:
        """Never raises for what the network or the agent does: that is the exchange's `fault`."""
        send = partial(self._perform_once, params, headers, timeout, watcher)
        return await self.access.sending(send, lambda exchange: exchange.status == 401)

    async def _perform_once(
        self, params: Json, headers: Mapping[str, str], timeout: float, watcher: Watcher
    ) -> Exchange:
        try:
            type_name = request_type(self.operation, self.version)
            request = protobuf.serialise(type_name, params, self.version)
        except ValueError as error:
            raise HarnessError(f"gRPC cannot carry this request: {error}") from None
        metadata = dict(await self.access.grpc_metadata()) | dict(headers)
        path = grpc_path(self.operation, self.version)
        url = f"{'grpcs' if self._tls else 'grpc'}://{self.address}{path}"
        body = json.dumps(params, ensure_ascii=False).encode()
        exchange = GrpcExchange("GRPC", url, httpx.Headers(metadata), body)
        reader = _Reader(exchange, self.operation, self.version)
        try:
            async with self._channel() as channel, asyncio.timeout(timeout) as clock:
                # On the wire a unary call is a stream of one message.
                method: Any = channel.unary_stream(path)
                call = method(request, metadata=tuple(metadata.items()))
                with closing(Linger(clock, LINGER_SECONDS)) as linger:
                    await reader.read(call, linger, watcher)
        except TimeoutError:
            if reader.is_settled:
                exchange.left_open = True
            else:
                exchange.fault = Fault("timeout", f"no complete response within {timeout:g} s")
        except LimitExceeded as excess:
            exchange.fault = Fault("protocol", str(excess))
        except grpc.aio.AioRpcError as error:
            _record_status(error, exchange, reader.elapsed)
            if exchange.fault and (refused := _CERTIFICATE.search(error.details() or "")):
                refusal = await self._explain(refused["reason"] or refused[0])
                exchange.fault = certificate_fault(refusal, exchange.fault.message)
        exchange.seconds = reader.elapsed
        if exchange.fault:
            del exchange.chunks[_KEPT_OF_A_BROKEN_STREAM:]
        return exchange

    async def _explain(self, reason: str) -> CertificateRefused:
        origin = Origin.of(f"https://{self.address}")
        assert origin is not None
        proxy = proxy_for(origin)
        return await self.access.trust.explain(reason, origin, proxy and proxy.url)

    @property
    def _tls(self) -> bool:
        return self.address.uses_tls(self.access.url)

    def _channel(self) -> grpc.aio.Channel:
        # The scheme keeps a host called "unix" from naming a local socket.
        target = f"dns:///{self.address}"
        if not self._tls:
            return grpc.aio.insecure_channel(target, _OPTIONS)
        tls = self.access.tls
        pems = (text.encode() if text else None for text in (tls.ca, tls.key, tls.certificate))
        return grpc.aio.secure_channel(target, grpc.ssl_channel_credentials(*pems), _OPTIONS)


class _Reader:
    def __init__(self, exchange: Exchange, operation: Operation, version: str) -> None:
        self._exchange, self._operation, self._version = exchange, operation, version
        self._started = now()
        self._size = 0
        self._gauge = JsonGauge()
        self.is_settled = False

    @property
    def elapsed(self) -> float:
        return now() - self._started

    async def read(self, call: Any, linger: Linger, watcher: Watcher) -> None:
        exchange, type_name = self._exchange, result_type(self._operation)
        # Iterating over the call leaves a generator behind if the loop is left early.
        while (data := await call.read()) is not grpc.aio.EOF:
            if exchange.status is None:
                exchange.status = 200
                exchange.response_headers = _as_headers(await call.initial_metadata())
            try:
                message = protobuf.parse(type_name, data, self._version)
            except ValueError as error:
                exchange.fault = Fault("protocol", f"an unreadable {type_name} ({error})")
                return
            self._keep(json.dumps(message, ensure_ascii=False).encode())
            if self._operation.streams:
                self.is_settled = is_last_event(exchange, message, len(exchange.chunks))
                if len(exchange.chunks) == 1 and watcher.hangs_up(exchange):
                    return
                linger.restart(should_close=self.is_settled)
        exchange.status = 200
        exchange.response_headers.update(_as_headers(await call.trailing_metadata()))

    def _keep(self, document: bytes) -> None:
        self._size += len(document)
        if self._size > BODY_LIMIT:
            raise LimitExceeded(_TOO_LARGE)
        if len(self._exchange.chunks) == EVENT_LIMIT:
            raise LimitExceeded(f"a stream of more than {EVENT_LIMIT:,} events")
        self._gauge.admit(document)
        self._exchange.chunks.append(Chunk(self.elapsed, document))


def _as_headers(metadata: grpc.aio.Metadata | None) -> httpx.Headers:
    pairs = [(name, value) for name, value in metadata or () if isinstance(value, str)]
    return httpx.Headers(pairs, encoding="utf-8")


def _record_status(error: grpc.aio.AioRpcError, exchange: Exchange, seconds: float) -> None:
    name, message = error.code().name, error.details() or ""
    trailers = error.trailing_metadata()
    details = _details(trailers)
    if name == "UNAVAILABLE" and not details:
        address = httpx.URL(exchange.url).netloc.decode()
        problem = f"no gRPC service at {address}: {quote(message, 300)}"
        never_connected = bool(_NEVER_GREETED.search(message))
        is_hang_up = exchange.url.startswith("grpcs:") and not never_connected
        exchange.fault = Fault("transport", problem, is_hang_up, never_connected)
    elif name == "RESOURCE_EXHAUSTED" and f"vs. {BODY_LIMIT})" in message:
        exchange.fault = Fault("protocol", _TOO_LARGE)
    else:
        code = HTTP_STATUSES.get(name, 500)
        status = {"code": code, "status": name, "message": message, "details": details}
        exchange.status = exchange.status or code
        for metadata in (error.initial_metadata(), trailers):
            exchange.response_headers.update(_as_headers(metadata))
        exchange.chunks.append(Chunk(seconds, json.dumps({"error": status}).encode()))


def _details(trailers: grpc.aio.Metadata | None) -> list[Json]:
    packed = next((value for name, value in trailers or () if name == protobuf.STATUS_DETAILS), b"")
    details: list[Json] = []
    try:
        for detail in status_pb2.Status.FromString(packed).details:
            details.append({"@type": detail.type_url})
            if detail.type_url == ERROR_INFO:
                info = error_details_pb2.ErrorInfo.FromString(detail.value)
                details[-1] |= {"reason": info.reason, "domain": info.domain}
    except DecodeError:
        return []
    return details
