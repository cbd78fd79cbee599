"""A real nginx, in a folder of its own and on a Unix socket, so that it shares nothing."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._gateway.forwarding import Forwarder
from a2a_interop._gateway.ingress import mount_under, strip_header
from a2a_interop._gateway.listener import Ingress, open_listener
from a2a_interop._runtimes.base import Runtime
from a2a_interop._runtimes.spawning import end_process_group, spawn
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._subjects.hosting.hosted_server import leading_to
from a2a_interop._subjects.hosting.model import ANSWERS, ONE_ANSWER, HostedServer, Model, Profile
from a2a_interop._waiting import wait_until
from a2a_interop._wire.protocol import VERSION_HEADER

_READY_SECONDS = 60
_PREFIX = "/agents/interop"
# Like a stack, it ends when its standard input closes, even if the harness was killed.
_UNTIL_INPUT_CLOSES = 'exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec "$@"'
_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
error_log error.log;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    server {{
        listen "unix:{socket}";
        location {path}/ {{
            proxy_pass {upstream}/;
            proxy_set_header Host $http_host;
            {directives}
        }}
    }}
}}
"""


@dataclass(frozen=True)
class Proxy:
    """One configuration of nginx."""

    description: str
    checks: list[str]
    directives: str = ""
    path: str = ""
    imitation: tuple[Ingress, ...] = ()
    """What makes our own gateway do the same."""


PROXIES = {
    "nginx": Proxy("Behind nginx with a plain proxy_pass.", [*ANSWERS, "platform/stream-flows:"]),
    "nginx-unbuffered": Proxy(
        "Behind nginx with proxy_buffering off.",
        ["platform/stream-flows:", "platform/proxy-agrees:buffering"],
        "proxy_buffering off;",
    ),
    "nginx-drops-version": Proxy(
        "Behind nginx, set to drop A2A-Version.",
        [*ONE_ANSWER, "platform/proxy-agrees:header"],
        f'proxy_set_header {VERSION_HEADER} "";',
        imitation=(strip_header(VERSION_HEADER),),
    ),
    "nginx-prefix": Proxy(
        "Behind nginx, under a path prefix.",
        [*ONE_ANSWER, "platform/proxy-agrees:routing"],
        path=_PREFIX,
        imitation=(mount_under(_PREFIX),),
    ),
}


def find_nginx() -> str:
    if program := shutil.which("nginx"):
        return program
    raise UsageError(
        "--platform nginx needs nginx on PATH; install it (apt-get install nginx), "
        "and add its folder, often /usr/sbin, to PATH"
    )


@asynccontextmanager
async def running(proxy: Proxy, upstream: str) -> AsyncIterator[Forwarder]:
    """Gives the way into an nginx that passes requests on to the origin `upstream`."""
    with TemporaryDirectory(prefix="nginx-") as name:
        folder = Path(name)
        socket, log = folder / "socket", folder / "error.log"
        settings = {"path": proxy.path, "directives": proxy.directives}
        text = _CONFIGURATION.format(socket=socket, upstream=upstream, **settings)
        (folder / "nginx.conf").write_text(text)
        log.touch()
        nginx = [find_nginx(), "-p", name, "-c", "nginx.conf", "-e", str(log)]
        command = ["/bin/sh", "-c", _UNTIL_INPUT_CLOSES, "sh", *nginx]
        process = await spawn(command, folder, {"PATH": os.defpath})
        forwarder = Forwarder("http://nginx", str(socket))

        async def has_started_or_ended() -> bool:
            # nginx writes its pid once it listens.
            return (folder / "nginx.pid").exists() or process.returncode is not None

        try:
            await wait_until(has_started_or_ended, seconds=_READY_SECONDS)
            if not (folder / "nginx.pid").exists():
                raise HarnessError("nginx did not start", log.read_text())
            yield forwarder
        finally:
            await forwarder.aclose()
            await end_process_group(process)


async def _behind_nginx(
    proxy: Proxy, variant: StackVariant, runtime: Runtime, cleanup: AsyncExitStack
) -> HostedServer:
    front = await cleanup.enter_async_context(open_listener())
    container = await cleanup.enter_async_context(open_listener())
    entrance = await cleanup.enter_async_context(running(proxy, container.origin))
    return HostedServer(
        variant,
        runtime.reserve_port(),
        front,
        front,
        f"{front.origin}{proxy.path}/",
        path=proxy.path,
        ingress=(leading_to(container, entrance),),
        container=container,
        model=Model(ingress=()),
        imitation=proxy.imitation,
    )


PROFILES = {
    name: Profile(proxy.description, proxy.checks, partial(_behind_nginx, proxy), find_nginx)
    for name, proxy in PROXIES.items()
}
