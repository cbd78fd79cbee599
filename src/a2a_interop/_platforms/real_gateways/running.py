"""Runs a real gateway on this machine, between two listeners of ours.

    client -> front -> the gateway -> container -> server

Stacks reach only those two, so it is the same whether they are containers or processes.
"""

import asyncio
import os
import re
import secrets
import socket
import sys
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from a2a_interop._errors import HarnessError
from a2a_interop._gateway.forwarding import Forwarder
from a2a_interop._gateway.ingress import mount_under, strip_header
from a2a_interop._gateway.listener import Ingress, open_listener
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._once import Once
from a2a_interop._redaction import Redactor
from a2a_interop._runtimes.base import Program, Progress, Runtime
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._runtimes.process_build import python_environment
from a2a_interop._stacks.gateway import Gateway, Imitation, Rendered, Site
from a2a_interop._stacks.stack import LOCK, StackVariant, write_tree
from a2a_interop._subjects.hosting.model import Caller, HostedServer, Model, leading_to
from a2a_interop._waiting import wait_until
from a2a_interop._wire.protocol import CARD_PATH, VERSION_HEADER

# Like a stack, it ends when its standard input closes, even if the harness was killed.
# It has a process group of its own, which is what `kill 0` ends. All its output is its log.
_UNTIL_INPUT_CLOSES = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" >&2'
_WRAPPER = ["/bin/sh", "-c", _UNTIL_INPUT_CLOSES, "sh"]
_PROBE_SECONDS = 30


class RunningGateways:
    """Those of one run. Each starts when a case first needs it, and lives until `cleanup`."""

    def __init__(self, cleanup: AsyncExitStack, redactor: Redactor, progress: Progress) -> None:
        self.versions: dict[str, str] = {}
        self._redactor = redactor
        self._progress = progress
        self._here = ProcessRuntime(progress)
        self._once = Once()
        self._starting = asyncio.Semaphore(os.cpu_count() or 1)
        self._holders: dict[StackVariant, socket.socket] = {}
        self._folders = AsyncExitStack()
        for close in (self._folders.aclose, self._here.close, self._once.cancel):
            cleanup.push_async_callback(close)

    async def plan(
        self, gateway: Gateway, variant: StackVariant, runtime: Runtime, cleanup: AsyncExitStack
    ) -> HostedServer:
        name = variant.variant_name
        front = await cleanup.enter_async_context(open_listener())
        container = await cleanup.enter_async_context(open_listener())
        # Held against everyone until the gateway starts. Docker would publish on a shared one.
        holder = self._holders[variant] = self._folders.enter_context(socket.socket())
        holder.bind((LOOPBACK, 0))
        site = Site(
            host=LOOPBACK,
            port=holder.getsockname()[1],
            upstream=container.origin,
            origin=front.origin,
            folder=self._folders.enter_context(TemporaryDirectory(prefix="a2a-interop-")),
            key=secrets.token_hex(32),
            protocol=max(variant.protocols),
            agent_path=variant.stack.manifest.path,
        )
        self._redactor.add(site.key)
        rendered, path = gateway.render(name, site), gateway.path_of(name).rstrip("/")
        entrance = Forwarder(f"http://{LOOPBACK}:{site.port}")
        cleanup.push_async_callback(entrance.aclose)
        return GatewayServer(
            variant,
            runtime.reserve_port(),
            front,
            front,
            rendered.public_url,
            path=path,
            ingress=(leading_to(container, entrance),),
            call_settings={"headers": rendered.headers},
            container=container,
            model=Model(ingress=(), owner=Caller(rendered.headers)),
            is_real=True,
            imitation=_imitation(gateway.set_ups[name].compared, path),
            gateway=gateway,
            site=site,
            rendered=rendered,
            gateways=self,
        )

    async def program_of(self, server: "GatewayServer") -> Program:
        return await self._once(server.variant, partial(self._start, server))

    async def _start(self, server: "GatewayServer") -> Program:
        gateway, rendered, folder = server.gateway, server.rendered, Path(server.site.folder)
        search_path = await self._once(gateway, partial(self._search_path, gateway))
        write_tree(folder, rendered.files)
        # None of the user's variables, so that no proxy, key or database of theirs is picked up.
        environment = {"PATH": search_path, "HOME": str(folder), **rendered.env}
        async with self._starting:
            asking = partial(self._ask_version, gateway, folder, environment)
            await self._once(gateway.name, asking)
            _give_way(self._holders[server.variant])
            program = await self._here.start([*_WRAPPER, *rendered.command], folder, environment)
            await _wait_until_it_routes(server, program)
        return program

    async def _search_path(self, gateway: Gateway) -> str:
        folders = [str(Path.cwd() / each) for each in os.get_exec_path()]
        if LOCK in gateway.files:
            built = await python_environment(gateway, gateway.files[LOCK], self._progress)
            folders.insert(0, str(built / "bin"))
        return os.pathsep.join(folders)

    async def _ask_version(
        self, gateway: Gateway, folder: Path, environment: dict[str, str]
    ) -> None:
        if command := gateway.manifest.version:
            program = await self._here.start([*_WRAPPER, *command], folder, environment)
            await asyncio.wait([program.ended], timeout=gateway.manifest.start_timeout)
            await program.stop()
            if found := re.search(r"\d+(\.\d+)+", str(program.log)):
                self.versions[gateway.name] = found[0]


@dataclass(kw_only=True)
class GatewayServer(HostedServer):
    gateway: Gateway
    site: Site
    rendered: Rendered
    gateways: RunningGateways = field(repr=False)

    @property
    def agent_path(self) -> str:
        return self.path if self.gateway.manifest.calls_the_agent else super().agent_path

    @property
    def url(self) -> str:
        """As the manifest writes it, since a gateway may not take it with a slash at its end."""
        return self.rendered.url if self.agent_path == self.path else super().url

    async def require_ready(self) -> None:
        _require_alive(self, await self.gateways.program_of(self), "ended unexpectedly")


def _give_way(holder: socket.socket) -> None:
    """Only Linux lets the gateway bind a port that is still held against chance takers."""
    if sys.platform == "linux":
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    else:
        holder.close()


def _imitation(compared: Imitation | None, path: str) -> tuple[Ingress, ...]:
    dropping = (strip_header(VERSION_HEADER),) if compared == "header" else ()
    return (*dropping, mount_under(path)) if path else dropping


def _require_alive(server: GatewayServer, program: Program, otherwise: str) -> None:
    if program.ended.done():
        name = server.variant.variant_name
        raise HarnessError(f"the gateway {name} {otherwise}", str(program.log))


async def _wait_until_it_routes(server: GatewayServer, program: Program) -> None:
    """A gateway may listen before it has read its routes."""
    path = server.agent_path + CARD_PATH
    url, got = f"http://{LOOPBACK}:{server.site.port}{path}", "no connection"
    headers, seconds = server.rendered.headers, server.gateway.manifest.start_timeout

    async def routes() -> bool:
        nonlocal got
        _require_alive(server, program, "did not start")
        with suppress(httpx.TransportError):
            async with server.container.watch() as delivered:
                response = await http.get(url, headers=headers, timeout=_PROBE_SECONDS)
            got = f"HTTP {response.status_code}"
            return bool(delivered or (response.is_success and response.content))
        return False

    async with httpx.AsyncClient(verify=False, trust_env=False) as http:
        if not await wait_until(routes, seconds=seconds, longest_pause=0.25):
            await program.stop()
            raise HarnessError(
                f"the gateway {server.variant.variant_name} did not serve {path} "
                f"at its host and port within {seconds:g} s: the last try got {got}",
                str(program.log),
            )
