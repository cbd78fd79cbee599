"""A running container, with its standard streams attached."""

import asyncio
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from docker import APIClient
from docker.errors import APIError
from docker.utils.socket import STDOUT, SocketError, frames_iter

from a2a_interop._errors import HarnessError
from a2a_interop._runtimes.base import LINE_LIMIT, Program


class Container(Program):
    def __init__(self, api: APIClient, container_id: str) -> None:
        self._stderr = asyncio.StreamReader(LINE_LIMIT)
        super().__init__(asyncio.StreamReader(LINE_LIMIT), self._stderr)
        self.id = container_id
        self._api = api
        self._loop = asyncio.get_running_loop()
        self._writing = asyncio.Lock()
        self._ports: dict[str, Any] = {}
        self.publisher = self
        """The container whose network namespace this one is in."""

    def start(self) -> None:
        """Blocks. Attaches first, so that no output is missed."""
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        self._attachment: Any = self._api.attach_socket(self.id, params=streams)
        threading.Thread(target=self._pump, daemon=True).start()
        self._api.start(self.id)

    def has_settled(self, ports: Sequence[int]) -> bool:
        """Blocks. Whether it has ended, or all these ports are published."""
        about = self._api.inspect_container(self.id)
        self._ports = about["NetworkSettings"]["Ports"] or {}
        is_published = all(self._ports.get(f"{port}/tcp") for port in ports)
        return is_published or not about["State"]["Running"]

    def _pump(self) -> None:
        # The loop may close first, when a run is interrupted.
        with suppress(RuntimeError):
            with suppress(OSError, ValueError, SocketError):
                frames = frames_iter(self._attachment, tty=False)  # type: ignore[no-untyped-call]
                for stream, data in frames:
                    reader = self.stdout if stream == STDOUT else self._stderr
                    self._loop.call_soon_threadsafe(reader.feed_data, data)
            for reader in (self.stdout, self._stderr):
                self._loop.call_soon_threadsafe(reader.feed_eof)

    async def write(self, data: bytes) -> None:
        # The library wraps a plain socket for reading alone, and returns a TLS one as it is.
        connection = getattr(self._attachment, "_sock", self._attachment)
        async with self._writing:
            with suppress(OSError):
                await asyncio.to_thread(connection.sendall, data)

    def local_port(self, port: int) -> int:
        if not (published := self.publisher._ports.get(f"{port}/tcp")):
            raise HarnessError("a container ended as it started", str(self.log))
        return int(published[0]["HostPort"])

    async def stop(self) -> None:
        with suppress(APIError):
            await asyncio.to_thread(self._api.remove_container, self.id, force=True, v=True)
