"""Runs each stack as a child process, for machines with no container engine."""

import asyncio
import os
import socket
import sys
from asyncio.subprocess import Process
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from random import SystemRandom
from tempfile import TemporaryDirectory

from a2a_interop._errors import HarnessError
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._runtimes import process_build
from a2a_interop._runtimes.base import (
    QUIET_ENVIRONMENT,
    BindAddress,
    OwnImage,
    Program,
    Progress,
    Runtime,
)
from a2a_interop._runtimes.spawning import end_process_group, spawn
from a2a_interop._stacks.stack import Stack

_INHERITED = ("SSL_CERT_FILE", "SSL_CERT_DIR", "JAVA_HOME", "LD_LIBRARY_PATH")
_NON_EPHEMERAL_PORTS = range(20_000, 30_000)


def unused_port() -> int:
    """For a server that binds it later. An ephemeral one could go to another program meanwhile."""
    for port in SystemRandom().sample(_NON_EPHEMERAL_PORTS, 100):
        with suppress(OSError), socket.socket() as probe:
            probe.bind((LOOPBACK, port))
            return port
    raise HarnessError("found no free port for a server to listen on")


class _Child(Program):
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        super().__init__(process.stdout, process.stderr)
        self._process = process
        self._stdin = process.stdin
        self._stopped = False

    async def write(self, data: bytes) -> None:
        # Whoever reads its output notices that it has ended.
        with suppress(ConnectionError):
            self._stdin.write(data)
            await self._stdin.drain()

    def close_input(self) -> None:
        self._stdin.close()

    def local_port(self, port: int) -> int:
        return port

    async def stop(self) -> None:
        if not self._stopped:
            self._stopped = True
            await end_process_group(self._process)
            self._stdin.close()


class ProcessRuntime(Runtime):
    name = "process"
    bind_host = LOOPBACK

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._children: list[_Child] = []
        self._resources = ExitStack()

    @cached_property
    def _home(self) -> str:
        return self._resources.enter_context(TemporaryDirectory(prefix="a2a-interop-"))

    async def launch(
        self, stack: Stack, environment: Mapping[str, str], ports: Sequence[int] = ()
    ) -> Program:
        built = await process_build.build(stack, self._progress)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        minimal = inherited | QUIET_ENVIRONMENT | {"PATH": built.search_path, "HOME": self._home}
        return await self.start(stack.manifest.command, built.folder, {**minimal, **environment})

    async def start(
        self, command: Sequence[str], folder: Path, environment: Mapping[str, str]
    ) -> Program:
        self._children.append(child := _Child(await spawn(command, folder, environment)))
        return child

    def close_input(self, program: Program) -> None:
        assert isinstance(program, _Child)
        program.close_input()

    async def launch_own(
        self, image: OwnImage, command: Sequence[str], environment: Mapping[str, str], port: int
    ) -> Program:
        raise HarnessError(f"the server {image.name} is a container, so it needs --runtime docker")

    def reserve_port(self) -> int:
        # Only Linux lets the server bind a port that is still held against other takers.
        if sys.platform != "linux":
            return unused_port()
        port: int = self._hold_port(shared=True).getsockname()[1]
        return port

    def bind_address(self, port: int) -> BindAddress:
        # Client and server share a network here, so the real port would answer by accident.
        dead_port = self._hold_port(shared=False).getsockname()[1]
        return BindAddress(
            f"http://0.0.0.0:{dead_port}/",
            "The card names a port that nothing listens on, as it would from another host.",
        )

    def _hold_port(self, *, shared: bool) -> socket.socket:
        holder = self._resources.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, shared)
        holder.bind((LOOPBACK, 0))
        return holder

    async def expose(self, port: int) -> str:
        return LOOPBACK

    def require_intact(self) -> None:
        """Nothing stands between them."""

    async def close(self) -> None:
        await asyncio.gather(*(child.stop() for child in self._children))
        self._resources.close()
