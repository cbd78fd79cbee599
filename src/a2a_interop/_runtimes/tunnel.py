"""The harness's end of the relay, which `relay/relay.py` describes."""

import asyncio
from contextlib import suppress

from a2a_interop._errors import HarnessError
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._runtimes.base import PUBLISH_SECONDS, Program
from a2a_interop._runtimes.relay.relay import TUNNEL_PORT, Connection, join
from a2a_interop._waiting import wait_until


class Tunnel:
    def __init__(self, relay: Program) -> None:
        self._relay = relay
        self._exposed: dict[int, asyncio.Event] = {}
        self._connections: set[asyncio.Task[None]] = set()
        self._failure = "the relay container ended"
        self._reading = asyncio.create_task(self._read())

    async def expose(self, port: int) -> None:
        if port not in self._exposed:
            self._exposed[port] = asyncio.Event()
            await self._relay.write(f"{port}\n".encode())
        if not self._reading.done():
            await self._exposed[port].wait()
        self.require_open()

    def require_open(self) -> None:
        if self._reading.done():
            raise HarnessError(self._failure, str(self._relay.log))

    async def _read(self) -> None:
        is_reachable = False
        async for line in self._relay.stdout:
            kind, port, ticket = line.decode().split()
            # Colima and Rancher Desktop name the port at once, and forward it only later.
            is_reachable = is_reachable or await wait_until(self._answers, seconds=PUBLISH_SECONDS)
            if not is_reachable:
                self._failure = "the relay container's port cannot be reached from this machine"
                break
            if kind == "listening":
                self._exposed[int(port)].set()
            elif int(port) in self._exposed:
                connection = asyncio.create_task(self._connect(int(port), ticket))
                self._connections.add(connection)
                connection.add_done_callback(self._connections.discard)
        for waiting in self._exposed.values():
            waiting.set()

    async def _dial(self) -> Connection:
        return await asyncio.open_connection(LOOPBACK, self._relay.local_port(TUNNEL_PORT))

    async def _answers(self) -> bool:
        with suppress(OSError, HarnessError):
            (await self._dial())[1].close()
            return True
        return False

    async def _connect(self, port: int, ticket: str) -> None:
        reader, writer = await self._dial()
        writer.write(f"{ticket}\n".encode())
        try:
            with suppress(OSError):
                await join((reader, writer), await asyncio.open_connection(LOOPBACK, port))
        finally:
            writer.close()

    async def close(self) -> None:
        tasks = [self._reading, *self._connections]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
