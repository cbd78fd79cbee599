"""Runs in the clients' network namespace, and makes the harness's ports appear there.

The harness names a port on standard input. For each connection to that port the relay prints
a ticket; the harness then dials in on the published port, shows the ticket, and the two
connections are joined. Every dial goes from host to container, so Docker Desktop allows it too.
"""

import asyncio
import secrets
import socket
import sys
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from functools import partial

TUNNEL_PORT = 1024
Connection = tuple[StreamReader, StreamWriter]


async def _copy(source: StreamReader, sink: StreamWriter) -> None:
    with suppress(OSError):
        while data := await source.read(256 * 1024):
            sink.write(data)
            await sink.drain()
    sink.close()


async def join(one: Connection, other: Connection) -> None:
    await asyncio.gather(_copy(one[0], other[1]), _copy(other[0], one[1]))


async def _serve() -> None:
    waiting: dict[str, Connection] = {}

    def offer(port: int, reader: StreamReader, writer: StreamWriter) -> None:
        ticket = secrets.token_hex(16)
        waiting[ticket] = reader, writer
        print("connection", port, ticket, flush=True)

    async def redeem(reader: StreamReader, writer: StreamWriter) -> None:
        ticket = (await reader.readline()).decode(errors="replace").strip()
        if connection := waiting.pop(ticket, None):
            await join(connection, (reader, writer))
        writer.close()

    await asyncio.start_server(redeem, "0.0.0.0", TUNNEL_PORT)
    # Not every address: Docker's name server has a port of its own choosing at 127.0.0.11.
    addresses = ["127.0.0.1", socket.gethostbyname(socket.gethostname())]
    while line := await asyncio.to_thread(sys.stdin.readline):
        port = int(line)
        await asyncio.start_server(partial(offer, port), addresses, port)
        print("listening", port, "-", flush=True)


if __name__ == "__main__":
    asyncio.run(_serve())
