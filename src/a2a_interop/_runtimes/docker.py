"""Runs each stack in a container of its own."""

import asyncio
import itertools
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from docker.errors import APIError, DockerException

from a2a_interop._errors import HarnessError
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._once import Once
from a2a_interop._runtimes.base import (
    PUBLISH_SECONDS,
    QUIET_ENVIRONMENT,
    BindAddress,
    OwnImage,
    Program,
    Progress,
    Runtime,
)
from a2a_interop._runtimes.container import Container
from a2a_interop._runtimes.docker_build import Images, require_fitting_python
from a2a_interop._runtimes.engine import Engine
from a2a_interop._runtimes.pinning import files_to_build
from a2a_interop._runtimes.relay.relay import TUNNEL_PORT
from a2a_interop._runtimes.tunnel import Tunnel
from a2a_interop._stacks.stack import Stack
from a2a_interop._waiting import wait_until

RUN_LABEL = "a2a-interop.run"
_NOBODY = "65534:65534"
_FIRST_PORT = 8080
# The harness's ports are ephemeral ones of the host, which no client may hold as a source port.
_RELAY_SYSCTLS = {"net.ipv4.ip_local_port_range": "2000 30000"}
_T = TypeVar("_T")


class DockerRuntime(Runtime):
    """Each server has its own network namespace. The clients share the relay's."""

    name = "docker"
    bind_host = "0.0.0.0"

    def __init__(self, engine: Engine, run_id: str, progress: Progress) -> None:
        self._api = engine.api
        self._images = Images(engine, progress)
        self._run_id = run_id
        self._network = f"a2a-interop-{run_id}"
        self._relay_name = f"{self._network}-relay"
        self._progress = progress
        self._ports = itertools.count(_FIRST_PORT)
        self._workers = ThreadPoolExecutor(max_workers=64)
        self._once = Once()
        self._tunnels: list[Tunnel] = []

    async def launch(
        self, stack: Stack, environment: Mapping[str, str], ports: Sequence[int] = ()
    ) -> Program:
        require_fitting_python(stack)
        image = await self._images.of_files(str(stack), await files_to_build(stack, self._progress))
        if stack.is_middle:
            # It shares the image of its server stack, and so not that one's command.
            network, command = await self._private_network(), stack.manifest.command
            return await self._start(image, environment, network, ports, command=command)
        if stack.role == "client":
            await self._relay()
            return await self._start(image, environment, f"container:{self._relay_name}")
        return await self._start(image, environment, await self._private_network(), ports)

    async def launch_own(
        self, image: OwnImage, command: Sequence[str], environment: Mapping[str, str], port: int
    ) -> Program:
        tag = await self._once(image, partial(self._images.of_own, image))
        environment = {**self._proxy_settings(), **environment}
        network = await self._private_network()
        if not image.reaches:
            return await self._start(
                tag, environment, network, [port], command=command, is_ours=False
            )
        # It gets a relay of its own, since ADK calls plain HTTP only on a loopback host.
        name = f"{self._relay_name}-{next(self._ports)}"
        relay, tunnel = await self._start_relay(name, port)
        await tunnel.expose(image.reaches)
        own = await self._start(
            tag, environment, f"container:{name}", command=command, is_ours=False
        )
        own.publisher = relay
        return own

    def reserve_port(self) -> int:
        return next(self._ports)

    def bind_address(self, port: int) -> BindAddress:
        return BindAddress(f"http://{self.bind_host}:{port}/")

    async def expose(self, port: int) -> str:
        await (await self._relay()).expose(port)
        return self._relay_name

    def require_intact(self) -> None:
        for tunnel in self._tunnels:
            tunnel.require_open()

    async def _ask(self, action: Callable[[], _T]) -> _T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._workers, action)
        except (DockerException, OSError) as error:
            raise HarnessError(f"the Docker engine failed: {error}") from None

    def _proxy_settings(self) -> dict[str, str]:
        """Those of the user's Docker config, which their agent may need, but not to reach us."""
        proxies = self._api._proxy_configs  # type: ignore[attr-defined]
        if not (settings := proxies.get_environment()):
            return {}
        direct = ",".join(filter(None, [proxies.no_proxy, "localhost", LOOPBACK, self._relay_name]))
        return {**settings, "NO_PROXY": direct, "no_proxy": direct}

    async def _private_network(self) -> str:
        def create() -> object:
            return self._api.create_network(self._network, labels={RUN_LABEL: self._run_id})

        await self._once("network", lambda: self._ask(create))
        return self._network

    async def _relay(self) -> Tunnel:
        return (await self._once("relay", lambda: self._start_relay(self._relay_name)))[1]

    async def _start_relay(self, name: str, *published: int) -> tuple[Container, Tunnel]:
        folder = Path(__file__).with_name("relay")
        files = {each: (folder / each).read_bytes() for each in ("Dockerfile", "relay.py")}
        image = await self._once("relay image", partial(self._images.of_files, "relay", files))
        network = await self._private_network()
        relay = await self._start(image, {}, network, [TUNNEL_PORT, *published], name)
        self._tunnels.append(tunnel := Tunnel(relay))
        return relay, tunnel

    async def _start(
        self,
        image: str,
        environment: Mapping[str, str],
        network: str,
        ports: Sequence[int] = (),
        name: str | None = None,
        *,
        command: Sequence[str] = (),
        is_ours: bool = True,
    ) -> Container:
        """A user's image keeps its own user and environment. Only a relay has a `name`."""
        if is_ours:
            environment = {**QUIET_ENVIRONMENT, "HOME": "/tmp", **environment}

        def create() -> str:
            created = self._api.create_container(
                image,
                name=name,
                command=list(command) or None,
                user=_NOBODY if is_ours else None,
                environment=dict(environment),
                labels={RUN_LABEL: self._run_id},
                ports=list(ports),
                # Our stacks talk only to the harness, which no proxy can reach.
                use_config_proxy=False,
                # Standard input closes with the harness, and a stack then ends by itself.
                stdin_open=True,
                host_config=self._api.create_host_config(
                    network_mode=network,
                    port_bindings={str(port): (LOOPBACK, None) for port in ports},
                    cap_drop=["ALL"] if is_ours else None,
                    sysctls=_RELAY_SYSCTLS if name else None,
                    security_opt=["no-new-privileges"],
                ),
            )
            return str(created["Id"])

        container = Container(self._api, await self._ask(create))
        await self._ask(container.start)
        look = partial(self._ask, partial(container.has_settled, ports))
        if ports and not await wait_until(look, seconds=PUBLISH_SECONDS, longest_pause=0.5):
            raise HarnessError(
                f"the Docker engine did not publish a container's ports in {PUBLISH_SECONDS} s",
                str(container.log),
            )
        return container

    async def close(self) -> None:
        await self._once.cancel()
        for tunnel in self._tunnels:
            await tunnel.close()
        # A request that is still under way could create a container after the sweep.
        await asyncio.to_thread(self._workers.shutdown, cancel_futures=True)
        await asyncio.to_thread(self._remove_labelled)

    def _remove_labelled(self) -> None:
        def remove(container_id: str) -> None:
            with suppress(APIError):
                self._api.remove_container(container_id, force=True, v=True)

        labelled = {"label": f"{RUN_LABEL}={self._run_id}"}
        containers = self._api.containers(all=True, quiet=True, filters=labelled)
        with ThreadPoolExecutor(max_workers=16) as workers:
            workers.map(remove, [container["Id"] for container in containers])
        for network in self._api.networks(filters=labelled):
            self._api.remove_network(network["Id"])
        self._api.close()
