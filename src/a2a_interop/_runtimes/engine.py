"""Finds the user's Docker engine, for the library and for the `docker` command alike."""

import os
import re
import subprocess
from typing import NamedTuple

import docker
from docker.context import ContextAPI
from docker.context.config import get_current_context_name

from a2a_interop._text import one_line, quote

_PING_SECONDS = 3
_REQUEST_SECONDS = 300
_ELSEWHERE = re.compile(r"(ssh|tcp|https?)://(?!(localhost|127(\.\d+){3}|\[::1\]|)(:|/|$))")


class Engine(NamedTuple):
    api: docker.APIClient
    platform: str
    """What it runs without emulation, such as `linux/arm64`."""
    environment: dict[str, str]
    """With this, `docker build` uses the builder of this very engine."""


class NoEngine(Exception):
    def __init__(self, reason: str, remedy: str, detail: object = "") -> None:
        super().__init__(reason)
        self.remedy = remedy
        self.detail = f" ({one_line(str(detail))})" if detail else ""


def connect(*, only_local: bool) -> Engine:
    """That of DOCKER_HOST, or else of the current context. Raises NoEngine."""
    context, address = _choice()
    if only_local and _ELSEWHERE.match(address):
        # Its ports are published on its own loopback.
        raise NoEngine("the Docker engine is on another machine", "choose a local one")
    try:
        api = docker.from_env(timeout=_PING_SECONDS, max_pool_size=64).api
        api.timeout = _REQUEST_SECONDS
        about = api.version()
    except (docker.errors.DockerException, OSError) as error:
        place = "" if context == "default" else f" in the context {quote(context)}"
        remedy = "start one, or name one with DOCKER_HOST or `docker context use`"
        raise NoEngine(f"no Docker engine answers{place}", remedy, error) from None
    # A builder that the user has selected may neither see this engine's images nor give it one.
    builder = {"DOCKER_BUILDKIT": "1", "BUILDX_BUILDER": context, "BUILDKIT_PROGRESS": "plain"}
    environment = os.environ | builder
    try:
        if about["Os"] != "linux":
            raise NoEngine("the Docker engine runs no Linux containers", "switch it to them")
        if not _has_buildkit(environment):
            environment["DOCKER_BUILDKIT"] = "0"
    except NoEngine:
        api.close()
        raise
    return Engine(api, f"linux/{about['Arch']}", environment)


def _choice() -> tuple[str, str]:
    """The context's name and the engine's address."""
    if address := os.environ.get("DOCKER_HOST"):
        return "default", address
    name = os.environ.get("DOCKER_CONTEXT") or get_current_context_name() or "default"
    remedy = "choose one from `docker context ls`"
    try:
        context = ContextAPI.get_context(name)
    except Exception as error:  # For a damaged file, the library raises just this.
        raise NoEngine(f"the Docker context {quote(name)} is damaged", remedy, error) from None
    # The library would turn to the default engine, which the command does not.
    if context is None:
        raise NoEngine(f"there is no Docker context {quote(name)}", remedy)
    return name, context.Host or ""


def _has_buildkit(environment: dict[str, str]) -> bool:
    """From version 23 on that takes the plugin buildx, which Ubuntu's docker.io comes without."""
    try:
        asked = subprocess.run(["docker", "build", "--help"], env=environment, capture_output=True)
    except OSError:
        raise NoEngine("the docker command is not on PATH", "install it, with buildx") from None
    return asked.returncode == 0
