"""Builds images with `docker build`, which is the way to BuildKit."""

import asyncio
import io
import os
import re
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from docker.errors import ImageNotFound

from a2a_interop._errors import HarnessError
from a2a_interop._redaction import without_secrets_of
from a2a_interop._runtimes.base import Log, OwnImage, Progress
from a2a_interop._runtimes.engine import Engine
from a2a_interop._runtimes.spawning import run_to_end
from a2a_interop._stacks.pythons import supports
from a2a_interop._stacks.stack import LOCK, Stack, content_hash

_ARGUMENT = re.compile(r"^ARG\s+(\w+)(?:=(\S*))?", re.MULTILINE | re.IGNORECASE)


class Images:
    def __init__(self, engine: Engine, progress: Progress) -> None:
        self._engine = engine
        self._progress = progress
        self._building = asyncio.Semaphore(os.cpu_count() or 2)

    async def of_files(self, name: str, files: Mapping[str, bytes]) -> str:
        """Returns the tag. It is built unless the engine has it."""
        if "Dockerfile" not in files:
            raise HarnessError(f"the {name} has no Dockerfile; use --runtime process")
        # Whatever DOCKER_DEFAULT_PLATFORM says: under emulation a stack would miss its timeouts.
        platform, arguments = self._engine.platform, _arguments(files["Dockerfile"])
        tag = _tag(name, {**files, "": repr((platform, arguments)).encode()})
        if not await self._platform_of(tag):
            await self._build(name, tag, platform, arguments, ["-"], _archive(files))
        return tag

    async def of_own(self, own: OwnImage) -> str:
        """For the platform that the user's own `docker build` or `docker pull` would take."""
        platform = os.environ.get("DOCKER_DEFAULT_PLATFORM") or self._engine.platform
        if own.dockerfile and not own.image:
            # Each time, and the engine's cache decides what has changed.
            dockerfile = own.dockerfile.absolute()
            tag = _tag(f"own {own.name}", {"": bytes(dockerfile)})
            source = [f"--file={dockerfile}", str((own.context or dockerfile.parent).absolute())]
            arguments = _arguments(dockerfile.read_bytes())
            await self._build(f"server {own.name}", tag, platform, arguments, source)
        elif not await self._platform_of(tag := own.image or ""):
            self._progress(f"pulling {tag}")
            pull = ["docker", "pull", "--quiet", f"--platform={platform}", "--", tag]
            status, log = await run_to_end(pull, Path(), self._engine.environment)
            if status:
                raise HarnessError(f"could not pull {tag} for {platform}", log)
        if (found := await self._platform_of(tag)) != self._engine.platform:
            self._progress(
                f"the server {own.name} is built for {found} and the engine is "
                f"{self._engine.platform}, so it starts only if the engine can emulate that"
            )
        return tag

    async def _platform_of(self, image: str) -> str | None:
        try:
            about = await asyncio.to_thread(self._engine.api.inspect_image, image)
        except ImageNotFound:
            return None
        except OSError as error:
            raise HarnessError(f"the Docker engine failed: {error}") from None
        return f"{about['Os']}/{about['Architecture']}"

    async def _build(
        self,
        name: str,
        tag: str,
        platform: str,
        arguments: Mapping[str, str],
        source: Sequence[str],
        archive: bytes = b"",
    ) -> None:
        command = ["docker", "build", f"--tag={tag}", f"--platform={platform}"]
        command += [f"--build-arg={argument}={value}" for argument, value in arguments.items()]
        if network := os.environ.get("A2A_INTEROP_BUILD_NETWORK"):
            command.append(f"--network={network}")
        async with self._building:
            self._progress(f"building the {name}")
            steps = _BuildLog(lambda step: self._progress(f"building the {name}: step {step}"))
            status, log = await run_to_end(
                [*command, *source], Path(), self._engine.environment, archive, steps
            )
        if status:
            # BuildKit shows each command with its arguments filled in.
            addresses = [value for value in arguments.values() if "://" in value]
            raise HarnessError(f"the {name} failed to build", without_secrets_of(addresses, log))


class _BuildLog(Log):
    """What the steps printed and how the build ended, without BuildKit's own bookkeeping."""

    def __init__(self, on_step: Progress) -> None:
        super().__init__()
        self._on_step = on_step
        self._silent_steps: dict[str, str] = {}
        self._is_in_recap = False

    def add(self, text: str) -> None:
        if re.fullmatch(r"-{6,}\s*", text):
            self._is_in_recap = not self._is_in_recap
        elif step := re.match(r"(#\d+) \[[^\]]*?(\d+/\d+)\] (RUN .*)", text):
            self._silent_steps[step[1]] = step[2]
            super().add(step[3])
        elif output := re.match(r"(#\d+) \d+\.\d+ (.*)", text):
            # A step that is in the engine's cache prints nothing.
            if number := self._silent_steps.pop(output[1], None):
                self._on_step(number)
            super().add(output[2])
        elif not self._is_in_recap and not text.startswith("#"):
            super().add(text)


def require_fitting_python(stack: Stack) -> None:
    """uv overlooks a package's upper bound, so the build would pass and the stack then break."""
    dockerfile, pythons = stack.files.get("Dockerfile", b""), stack.manifest.python
    defaults = dict(_ARGUMENT.findall(dockerfile.decode("utf-8-sig", "replace")))
    image = (defaults | _arguments(dockerfile)).get("PYTHON_IMAGE", "")
    version = re.search(r"python[^/:]*:(3\.\d+(?:\.\d+)?)", image)
    if LOCK in stack.files and version and not supports(pythons, version[1]):
        raise HarnessError(
            f"the {stack} needs Python {pythons}, and would be built on {image}; "
            "name another image with A2A_INTEROP_PYTHON_IMAGE"
        )


def _arguments(dockerfile: bytes) -> dict[str, str]:
    """`A2A_INTEROP_NAME` sets the Dockerfile's `ARG NAME`."""
    return {
        argument: value
        for argument, _ in _ARGUMENT.findall(dockerfile.decode("utf-8-sig", "replace"))
        if (value := os.environ.get(f"A2A_INTEROP_{argument}"))
    }


def _tag(name: str, content: Mapping[str, bytes]) -> str:
    words = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    return f"a2a-interop/{words}:{content_hash(content)}"


def _archive(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
