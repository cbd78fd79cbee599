"""Sends one HTTP request, and records whatever comes back within the limits."""

import asyncio
import json
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass

import httpx

from a2a_interop._reference import limits
from a2a_interop._reference.limits import JsonGauge, LimitExceeded, large_body_turn
from a2a_interop._reference.network_faults import fault_of
from a2a_interop._text import plural, quote
from a2a_interop._waiting import Linger, now
from a2a_interop._wire.exchange import EVENT_STREAM, Chunk, Exchange, Fault, event_source
from a2a_interop._wire.reply import settles

_KEPT_OF_A_BROKEN_BODY = 64 * 1024
_PIECE = 64 * 1024
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_LINES_AN_EVENT = 10


@dataclass(frozen=True)
class Watcher:
    """For a caller that cannot wait until the response has ended."""

    on_data: Callable[[Exchange, bytes], object] = lambda exchange, data: None
    hangs_up: Callable[[Exchange], bool] = lambda exchange: False
    """Asked once, at a stream's first event."""


_UNWATCHED = Watcher()


async def perform(
    http: httpx.AsyncClient, request: httpx.Request, timeout: float, watcher: Watcher = _UNWATCHED
) -> Exchange:
    """Never raises for what the network or the agent does: that is the exchange's `fault`."""
    async with AsyncExitStack() as cleanup:
        return await _perform(http, request, timeout, watcher, cleanup)


async def _perform(
    http: httpx.AsyncClient,
    request: httpx.Request,
    timeout: float,
    watcher: Watcher,
    cleanup: AsyncExitStack,
) -> Exchange:
    # httpx inflates each piece whole, and a small piece can hold gigabytes. So we inflate.
    request.headers["Accept-Encoding"] = "gzip"
    request.extensions["timeout"] = httpx.Timeout(None).as_dict()
    exchange = Exchange(request.method, str(request.url), request.headers, request.content)
    reader = _Reader(exchange, watcher, cleanup)
    try:
        async with asyncio.timeout(timeout) as clock:
            response = await http.send(request, stream=True)
            try:
                with closing(Linger(clock, limits.LINGER_SECONDS)) as linger:
                    await reader.read(response, linger)
                await _drop_after_a_crash(response)
            finally:
                await response.aclose()
    except TimeoutError:
        if reader.is_settled:
            exchange.left_open = True
        else:
            exchange.fault = Fault("timeout", reader.describe_wait(timeout))
    except LimitExceeded as excess:
        exchange.fault = Fault("protocol", str(excess))
    except zlib.error as error:
        exchange.fault = Fault("protocol", f"a compressed body that is corrupt ({error})")
    except (httpx.HTTPError, OSError) as error:
        exchange.fault = fault_of(error, request.url, answered=exchange.status is not None)
    exchange.seconds = reader.elapsed
    if exchange.fault:
        exchange.keep_only(0 if reader.is_unsafe_to_parse else _KEPT_OF_A_BROKEN_BODY)
    return exchange


async def _drop_after_a_crash(response: httpx.Response) -> None:
    """uvicorn closes such a connection a moment later, unannounced, under our next request."""
    if response.status_code == 500 and (connection := response.extensions.get("network_stream")):
        await connection.aclose()


def is_last_event(exchange: Exchange, event: object, number: int) -> bool:
    """The stream of an answer to a waiting task may open with the task as it still waits."""
    is_first = number == 1
    is_old_news = is_first and b'"taskId"' in exchange.request_body
    return settles(event, is_first=is_first) and not is_old_news


class _Reader:
    def __init__(self, exchange: Exchange, watcher: Watcher, cleanup: AsyncExitStack) -> None:
        self._exchange, self._watcher, self._cleanup = exchange, watcher, cleanup
        self._started = now()
        self._size = 0
        self._events = 0
        self._gauge = JsonGauge()
        self.is_settled = False
        self.is_unsafe_to_parse = False

    @property
    def elapsed(self) -> float:
        return now() - self._started

    def describe_wait(self, timeout: float) -> str:
        if self._exchange.status is None:
            return f"no response within {timeout:g} s"
        if self._exchange.media_type == EVENT_STREAM:
            events = plural(self._events, "event")
            return f"a stream that had not ended within {timeout:g} s, after {events}"
        return f"no complete response within {timeout:g} s, only {plural(self._size, 'byte')}"

    async def read(self, response: httpx.Response, linger: Linger) -> None:
        exchange = self._exchange
        exchange.status, exchange.response_headers = response.status_code, response.headers
        if exchange.media_type == EVENT_STREAM:
            await self._read_events(response, linger)
            return
        async for _ in self._body(response):
            pass
        body = exchange.body
        if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
            self._admit(body)

    async def _read_events(self, response: httpx.Response, linger: Linger) -> None:
        async for event in event_source(self._body(response)).aiter_sse():
            if not event.data:
                continue
            self._events += 1
            if self._events > limits.EVENT_LIMIT:
                self.is_settled = False
                raise LimitExceeded(f"a stream of more than {limits.EVENT_LIMIT:,} events")
            self._admit(event.data.encode())
            with suppress(ValueError):
                self.is_settled = is_last_event(
                    self._exchange, json.loads(event.data), self._events
                )
            if self._events == 1 and self._watcher.hangs_up(self._exchange):
                return
            linger.restart(should_close=self.is_settled)

    def _admit(self, document: bytes) -> None:
        self.is_unsafe_to_parse = True
        self._gauge.admit(document)
        self.is_unsafe_to_parse = False

    async def _body(self, response: httpx.Response) -> AsyncIterator[bytes]:
        coding = response.headers.get("content-encoding", "identity").strip().lower()
        if coding not in ("", "identity", "gzip", "x-gzip", "deflate"):
            raise LimitExceeded(f"a body in the content encoding {quote(coding)}, not asked for")
        inflater = None if coding in ("", "identity") else zlib.decompressobj(_GZIP_OR_ZLIB)
        assert isinstance(response.stream, httpx.AsyncByteStream)
        is_stream, lines = self._exchange.media_type == EVENT_STREAM, 0
        async for raw in response.stream:
            for data in _inflate(inflater, raw) if inflater else [raw]:
                lines += data.count(b"\n") if is_stream else 0
                if lines > _LINES_AN_EVENT * limits.EVENT_LIMIT:
                    raise LimitExceeded(f"a stream of more than {lines // 1000 * 1000:,} lines")
                if self._size <= limits.LARGE_BODY < self._size + len(data):
                    await self._cleanup.enter_async_context(large_body_turn.get()(self._exchange))
                self._keep(data)
                self._watcher.on_data(self._exchange, data)
                yield data

    def _keep(self, data: bytes) -> None:
        self._size += len(data)
        if self._size > limits.BODY_LIMIT:
            raise LimitExceeded(f"a response of more than {limits.BODY_LIMIT:,} bytes")
        chunks, now = self._exchange.chunks, self.elapsed
        # A body sent a byte at a time would otherwise take a hundred times its size.
        if chunks and len(chunks[-1].data) < 1024 and now - chunks[-1].seconds < 0.005:
            chunks[-1] = Chunk(chunks[-1].seconds, chunks[-1].data + data)
        else:
            chunks.append(Chunk(now, data))


def _inflate(inflater: "zlib._Decompress", raw: bytes) -> Iterator[bytes]:
    while not inflater.eof and (data := inflater.decompress(raw, _PIECE)):
        yield data
        raw = inflater.unconsumed_tail
