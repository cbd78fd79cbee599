"""Builds stacks for the process runtime, in the user's cache."""

import os
import shutil
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path
from uv import find_uv_bin

from a2a_interop._errors import HarnessError
from a2a_interop._runtimes.base import Progress
from a2a_interop._runtimes.pinning import files_to_build
from a2a_interop._runtimes.spawning import require_programs, run_to_end
from a2a_interop._stacks.stack import LOCK, Stack, content_hash, write_tree

_COMPLETE = ".complete"


class Built(NamedTuple):
    folder: Path
    search_path: str


def cache_root() -> Path:
    return Path(os.environ.get("A2A_INTEROP_CACHE") or user_cache_path("a2a-interop")).absolute()


async def build(stack: Stack, progress: Progress) -> Built:
    require_programs(stack, ", or else --runtime docker")
    files = await files_to_build(stack, progress)
    search_path = os.environ.get("PATH", os.defpath)
    if LOCK in files:
        environment = await _python_environment(stack, files[LOCK], progress)
        search_path = f"{environment / 'bin'}{os.pathsep}{search_path}"
    folder = cache_root() / "stacks" / f"{stack.role}-{stack.name}-{content_hash(files)}"
    async with _unless_complete(folder) as is_needed:
        if is_needed:
            write_tree(folder, files)
            for command in stack.manifest.build:
                await _run(stack, command, folder, progress)
    return Built(folder, search_path)


async def _python_environment(stack: Stack, lock: bytes, progress: Progress) -> Path:
    """Keyed by the lock alone, so that editing a stack's source installs nothing."""
    key = content_hash({LOCK: lock, "python": sys.version.encode()})
    folder = cache_root() / "environments" / key
    async with _unless_complete(folder) as is_needed:
        if is_needed:
            (folder / LOCK).write_bytes(lock)
            uv = [find_uv_bin(), "--no-progress"]
            create = ["venv", "--no-project", "--python", sys.executable, "venv"]
            install = ["pip", "install", "--python", "venv", "--compile-bytecode", "-r", LOCK]
            for arguments in (create, install):
                await _run(stack, uv + arguments, folder, progress)
    return folder / "venv"


@asynccontextmanager
async def _unless_complete(folder: Path) -> AsyncIterator[bool]:
    """Yields whether the folder must be built. Other runs wait, and never see half a build."""
    from filelock import AsyncFileLock  # Slow to import, and `check` builds nothing.

    async with AsyncFileLock(f"{folder}.lock", run_in_executor=False):
        is_needed = not (folder / _COMPLETE).exists()
        if is_needed:
            _empty(folder)
        yield is_needed
        (folder / _COMPLETE).touch()


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


async def _run(stack: Stack, command: Sequence[str], folder: Path, progress: Progress) -> None:
    progress(f"building the {stack} (first time only)")
    status, log = await run_to_end(command, folder)
    if status:
        raise HarnessError(f"the {stack} failed to build", log)
