"""Builds stacks for the process runtime, in the user's cache."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from uv import find_uv_bin

from a2a_interop._errors import HarnessError
from a2a_interop._runtimes.base import Progress
from a2a_interop._runtimes.cache import cache_root, ensure_built
from a2a_interop._runtimes.pinning import files_to_build
from a2a_interop._runtimes.spawning import require_programs, run_to_end
from a2a_interop._stacks.gateway import Gateway
from a2a_interop._stacks.pins import Pins
from a2a_interop._stacks.pythons import supports
from a2a_interop._stacks.stack import LOCK, Stack, content_hash, write_tree

NOT_ON_WINDOWS = "stacks cannot run as processes on Windows"


class Built(NamedTuple):
    folder: Path
    search_path: str


def can_be_processes() -> bool:
    """The stacks' commands and build steps are written for POSIX."""
    return sys.platform != "win32"


async def build(stack: Stack, progress: Progress) -> Built:
    if not can_be_processes():
        raise HarnessError(f"the {stack} was not started, as {NOT_ON_WINDOWS}; use WSL")
    require_programs(stack, ", or else --runtime docker")
    files = await files_to_build(stack, progress)
    search_path = os.environ.get("PATH", os.defpath)
    if LOCK in files:
        environment = await python_environment(stack, files[LOCK], progress, stack.pins)
        search_path = f"{environment / 'bin'}{os.pathsep}{search_path}"
    folder = cache_root() / "stacks" / f"{stack.role}-{stack.name}-{content_hash(files)}"

    async def fill(_: bool) -> None:
        write_tree(folder, files)
        for command in stack.manifest.build:
            await _run(stack, command, folder, progress)

    await ensure_built(folder, fill)
    return Built(folder, search_path)


async def python_environment(
    owner: Stack | Gateway, lock: bytes, progress: Progress, pins: Pins | None = None
) -> Path:
    """Keyed by what it installs alone, so that editing a stack's source installs nothing."""
    pins = pins or Pins()
    installed = {LOCK: lock, **pins.files}
    pythons = owner.manifest.python
    # The harness's own needs no search and no download.
    is_ours = supports(pythons, ".".join(map(str, sys.version_info[:3])))
    key = content_hash({**installed, "python": (sys.version if is_ours else pythons).encode()})
    folder = cache_root() / "environments" / key

    async def fill(was_altered: bool) -> None:
        write_tree(folder, installed)
        # uv links files from its own cache, so one that was altered here is altered there too.
        uv = [find_uv_bin(), "--no-progress", *(["--no-cache"] if was_altered else [])]
        create = [
            "venv",
            "--no-project",
            "--python",
            sys.executable if is_ours else pythons,
            "venv",
        ]
        install = ["pip", "install", "--python", "venv", "--compile-bytecode", "-r", LOCK]
        # The lock of a source is whole, and may break a bound on purpose.
        install += ["--no-deps"] if pins.sources else []
        await _run(owner, uv + create, folder, progress, "" if is_ours else _lacks_python(owner))
        await _run(owner, uv + install, folder, progress)

    await ensure_built(folder, fill)
    return folder / "venv"


def _lacks_python(owner: Stack | Gateway) -> str:
    otherwise = ", or use --runtime docker" if isinstance(owner, Stack) else ""
    return (
        f"needs Python {owner.manifest.python}, which uv could neither find nor download; "
        f"put one on PATH{otherwise}"
    )


async def _run(
    owner: Stack | Gateway,
    command: Sequence[str],
    folder: Path,
    progress: Progress,
    failure: str = "",
) -> None:
    progress(f"building the {owner} (first time only)")
    status, log = await run_to_end(command, folder)
    if status:
        raise HarnessError(f"the {owner} {failure or 'failed to build'}", log)
