"""A real nginx, in a folder of its own and on a Unix socket, so that it shares nothing."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._gateway.forwarding import Forwarder
from a2a_interop._gateway.ingress import mount_under, strip_header
from a2a_interop._gateway.listener import Ingress
from a2a_interop._runtimes.spawning import end_process_group, spawn
from a2a_interop._stacks.manifest import Variant
from a2a_interop._subjects.hosting.model import ANSWERS, ONE_ANSWER
from a2a_interop._wire.protocol import VERSION_HEADER

_READY_SECONDS = 60
_POLL_SECONDS = 0.01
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

    def variant(self, platform: str) -> Variant:
        return Variant(description=self.description, checks=self.checks, platform=platform)


PROXIES = {
    "nginx": Proxy(
        "Behind nginx with a plain proxy_pass.",
        [*ANSWERS, "platform/stream-flows:"],
    ),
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
        try:
            # nginx writes its pid once it listens.
            for _ in range(round(_READY_SECONDS / _POLL_SECONDS)):
                if (folder / "nginx.pid").exists() or process.returncode is not None:
                    break
                await asyncio.sleep(_POLL_SECONDS)
            if not (folder / "nginx.pid").exists():
                raise HarnessError("nginx did not start", log.read_text())
            yield forwarder
        finally:
            await forwarder.aclose()
            await end_process_group(process)
