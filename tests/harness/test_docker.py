"""Docker as other machines have it: behind a context, with a proxy, on arm64, or in a VM."""

import asyncio
import hashlib
import json
import os
import secrets
import socket
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest
from docker import APIClient
from docker.context import ContextAPI

from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._runtimes import choose_runtime
from a2a_interop._runtimes.base import OwnImage, likely_cause
from a2a_interop._runtimes.docker_build import require_fitting_python
from a2a_interop._runtimes.tunnel import Tunnel
from a2a_interop._stacks.catalogue import shipped_stacks
from a2a_interop._stacks.stack import Stack

PROXY = "http://127.0.0.1:9"
# The legacy builder refuses --mount.
DOCKERFILE = """\
ARG PYTHON_IMAGE=python:3.12-slim
FROM ${PYTHON_IMAGE}
RUN --mount=type=tmpfs,target=/mnt echo "build=$HTTP_PROXY" > /seen
CMD echo "$(cat /seen) run=$HTTP_PROXY direct=$NO_PROXY" && exec sleep 600
"""


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Gives the user a Docker config whose current context has this address."""
    plugins = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker", "cli-plugins")

    def write(address, **settings):
        folder = tmp_path / "config"
        meta = folder / "contexts/meta" / hashlib.sha256(b"colima").hexdigest() / "meta.json"
        meta.parent.mkdir(parents=True)
        endpoints = {"docker": {"Host": address, "SkipTLSVerify": False}}
        meta.write_text(json.dumps({"Name": "colima", "Metadata": {}, "Endpoints": endpoints}))
        settings |= {"currentContext": "colima", "cliPluginsExtraDirs": [str(plugins)]}
        (folder / "config.json").write_text(json.dumps(settings))
        monkeypatch.setenv("DOCKER_CONFIG", str(folder))
        for name in ("DOCKER_HOST", "DOCKER_CONTEXT"):
            monkeypatch.delenv(name, raising=False)
        return meta

    return write


@pytest.fixture
def stack(tmp_path):
    def make(dockerfile=DOCKERFILE, manifest=""):
        (folder := tmp_path / "probe").mkdir(exist_ok=True)
        (folder / "stack.toml").write_text(f'description = "."\ncommand = ["true"]\n{manifest}')
        (folder / "Dockerfile").write_text(dockerfile)
        (folder / "requirements.txt").touch()
        return Stack.load(folder, "server")

    return make


@pytest.fixture
async def start():
    """Starts the Docker runtime as a run would, once the test has set the scene."""
    started = []

    def choose(progress=print):
        started.append(choose_runtime("docker", secrets.token_hex(6), progress)[0])
        return started[-1]

    yield choose
    for runtime in started:
        await runtime.close()


def foreign_platform(engine):
    return "linux/amd64" if engine.version()["Arch"] == "arm64" else "linux/arm64"


async def first_line(program):
    return (await program.stdout.readline()).decode().split()


async def test_a_context_leads_to_the_engine_and_its_proxy_serves_builds_and_own_agents_alone(
    engine, configure, stack, start, monkeypatch
):
    address = os.environ.get("DOCKER_HOST") or ContextAPI.get_current_context().Host
    configure(address, proxies={"default": {"httpProxy": PROXY, "noProxy": ".corp"}})
    monkeypatch.setenv("BUILDX_BUILDER", "one-that-keeps-its-images")
    # Proxy settings are no part of a layer's key in the cache.
    probe, runtime = stack(DOCKERFILE.replace("/seen", "/tmp/seen-with-proxy")), start()

    ours = await runtime.launch(probe, {})
    own = await runtime.launch_own(
        OwnImage("a", None, probe.folder / "Dockerfile", None), [], {}, 80
    )

    assert await first_line(ours) == [f"build={PROXY}", "run=", "direct="]
    _, run, direct = await first_line(own)
    assert run == f"run={PROXY}"
    assert direct.startswith("direct=.corp,localhost,127.0.0.1,") and direct.endswith("-relay")


async def test_without_buildx_the_legacy_builder_builds(engine, stack, start, monkeypatch):
    monkeypatch.setattr("a2a_interop._runtimes.engine._has_buildkit", lambda _: False)
    runtime = start()

    with pytest.raises(HarnessError) as refused:
        await runtime.launch(stack(DOCKERFILE.replace("/seen", "/tmp/needs-buildkit")), {})
    plain = stack(DOCKERFILE.replace("--mount=type=tmpfs,target=/mnt ", ""))

    assert "requires BuildKit" in refused.value.log
    assert (await first_line(await runtime.launch(plain, {})))[0].startswith("build=")


async def test_the_relay_can_take_the_port_of_dockers_name_server(engine, start):
    runtime = start()
    relay = engine.containers.get(await runtime.expose(40000))
    sockets = relay.exec_run(["cat", "/proc/net/tcp"]).output.decode().split()
    [port] = [int(each[9:], 16) for each in sockets if each.startswith("0B00007F:")]

    assert await runtime.expose(port) == relay.name


async def test_our_stacks_are_native_and_an_own_image_follows_the_default_platform(
    engine, stack, start, monkeypatch
):
    monkeypatch.setenv("DOCKER_DEFAULT_PLATFORM", foreign := foreign_platform(engine))
    said = []
    runtime = start(said.append)

    ours = await runtime.launch(stack(), {})
    dockerfile = stack('FROM scratch\nCOPY Dockerfile /\nCMD ["/none"]').folder / "Dockerfile"
    with pytest.raises(HarnessError):
        await runtime.launch_own(OwnImage("foreign", None, dockerfile, None), [], {}, 80)

    assert engine.containers.get(ours.id).image.attrs["Architecture"] == engine.version()["Arch"]
    assert f"the server foreign is built for {foreign} and the engine is" in said[-1]


async def test_a_port_that_is_published_late_is_waited_for(engine, stack, start, monkeypatch):
    inspect, late = APIClient.inspect_container, [{"80/tcp": []}, {"81/tcp": None}]

    def as_docker_desktop(api, container):
        about = inspect(api, container)
        if late and about["State"]["Running"]:
            about["NetworkSettings"]["Ports"] |= late.pop()
        return about

    monkeypatch.setattr(APIClient, "inspect_container", as_docker_desktop)

    program = await start().launch(stack(), {}, [80, 81])

    assert not late and program.local_port(80) != program.local_port(81)


async def test_a_failed_build_ends_with_its_cause_and_no_password(
    engine, stack, start, monkeypatch
):
    monkeypatch.setenv("A2A_INTEROP_INDEX", "http://me:sesame-sesame@127.0.0.1:9/simple")
    failing = DOCKERFILE + 'ARG INDEX\nRUN echo "OSError: no way to $INDEX" && false\n'
    said = []

    with pytest.raises(HarnessError, match="the server probe failed to build") as raised:
        await start(said.append).launch(stack(failing), {})

    assert likely_cause(raised.value.log).startswith("OSError: no way to http://")
    assert "sesame" not in raised.value.log
    assert said[-1] == "building the server probe: step 3/3"


async def test_the_relay_is_ready_only_once_its_port_is_forwarded():
    async def write(_):
        relay.stdout.feed_data(b"listening 1 -\n")

    with socket.socket() as forwarded:
        forwarded.bind(("127.0.0.1", 0))
        port = forwarded.getsockname()[1]
        relay = SimpleNamespace(
            stdout=asyncio.StreamReader(), write=write, local_port=lambda _: port
        )
        tunnel = Tunnel(relay)
        exposing = asyncio.create_task(tunnel.expose(1))

        early, _ = await asyncio.wait([exposing], timeout=0.2)
        forwarded.listen()
        await exposing
        await tunnel.close()

    assert not early


@pytest.fixture
def pretended(tmp_path_factory, configure, monkeypatch):
    """An empty engine on Apple silicon, and a `docker` command that only notes its arguments."""
    folder = tmp_path_factory.mktemp("d")
    about = {"ApiVersion": "1.47", "Os": "linux", "Arch": "arm64"}

    class Engine(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if "/images/" in self.path else 200)
            self.end_headers()
            answer = {"message": "No such image"} if "/images/" in self.path else []
            self.wfile.write(json.dumps(about if "/version" in self.path else answer).encode())

        def log_message(self, *_):
            pass

    command = folder / "docker"
    command.write_text(f'#!/bin/sh\necho "$BUILDX_BUILDER $*" >{folder}/asked\n[ $2 = --help ]\n')
    command.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    meta = configure(f"unix://{folder}/socket")
    with socketserver.UnixStreamServer(f"{folder}/socket", Engine) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield SimpleNamespace(about=about, command=command, asked=folder / "asked", meta=meta)
        server.shutdown()


async def test_on_apple_silicon_stacks_are_built_for_arm64(pretended, stack, start, monkeypatch):
    monkeypatch.setenv("DOCKER_DEFAULT_PLATFORM", "linux/amd64")

    with pytest.raises(HarnessError, match="failed to build"):
        await start().launch(stack(), {})

    asked = pretended.asked.read_text().split()
    assert asked[:2] == ["colima", "build"] and "--platform=linux/arm64" in asked


LACKS = {
    "the docker command is not on PATH": lambda it: it.command.unlink(),
    "the Docker engine runs no Linux containers": lambda it: it.about.update(Os="windows"),
    'there is no Docker context "colima"': lambda it: it.meta.unlink(),
    'the Docker context "colima" is damaged': lambda it: it.meta.write_text("{"),
    'no Docker engine answers in the context "colima"': lambda it: it.asked.with_name(
        "socket"
    ).unlink(),
}


@pytest.mark.parametrize("lack", LACKS)
def test_what_docker_lacks_is_named(pretended, lack):
    LACKS[lack](pretended)

    with pytest.raises(UsageError, match=f"^{lack}: .*; or use --runtime process"):
        choose_runtime("docker", "run", print)
    runtime, reason = choose_runtime("auto", "run", print)

    assert (runtime.name, reason) == ("process", lack)


def test_auto_leaves_an_engine_on_another_machine_alone(configure, monkeypatch):
    configure("ssh://me@build.invalid")
    monkeypatch.setattr("docker.from_env", lambda **_: pytest.fail("it was dialled"))

    assert choose_runtime("auto", "run", print)[1] == "the Docker engine is on another machine"


def test_an_image_whose_python_does_not_fit_is_refused(stack, monkeypatch):
    monkeypatch.delenv("A2A_INTEROP_PYTHON_IMAGE", raising=False)
    for each in shipped_stacks():
        require_fitting_python(each)
    with pytest.raises(HarnessError, match=r"needs Python >=3.13, .* on python:3.12-slim"):
        require_fitting_python(stack(manifest='python = ">=3.13"'))

    monkeypatch.setenv("A2A_INTEROP_PYTHON_IMAGE", "mirror.invalid:5000/python:3.14.1-slim")
    require_fitting_python(stack(manifest='python = ">=3.13"'))
    with pytest.raises(HarnessError, match=r"needs Python <3.14"):
        require_fitting_python(stack(manifest='python = "<3.14"'))
