"""Folders in the user's cache, each built once and again only if it is damaged."""

import asyncio
import json
import os
import shutil
import stat
from collections.abc import Awaitable, Callable
from pathlib import Path

from platformdirs import user_cache_path

from a2a_interop._errors import HarnessError
from a2a_interop._writing import replace_files

_INVENTORY = ".complete"


def cache_root() -> Path:
    return Path(os.environ.get("A2A_INTEROP_CACHE") or user_cache_path("a2a-interop")).absolute()


async def ensure_built(folder: Path, build: Callable[[bool], Awaitable[None]]) -> None:
    """`build` fills the empty folder, and is told whether a file of the last build was altered.

    Other runs wait, and never see half a build.
    """
    from filelock import AsyncFileLock  # Slow to import, and `check` builds nothing.

    try:
        async with AsyncFileLock(f"{folder}.lock", run_in_executor=False):
            damaged = await asyncio.to_thread(_damaged_files, folder)
            if damaged is None or damaged:
                was_altered = any(map(os.path.exists, damaged or ()))
                _empty(folder)
                await build(was_altered)
                await asyncio.to_thread(_take_inventory, folder)
    except OSError as error:
        raise HarnessError(
            f"cannot build in {folder}: {error.strerror}; A2A_INTEROP_CACHE names another place"
        ) from None


def _damaged_files(folder: Path) -> list[str] | None:
    """None if no build was finished in this place. Files that were added since do not matter."""
    try:
        inventory = json.loads((folder / _INVENTORY).read_bytes())[str(folder)]
    except (OSError, ValueError, KeyError):
        return None
    paths = ((f"{folder}{name}", facts) for name, facts in inventory.items())
    return [path for path, facts in paths if _facts(path) != facts]


def _take_inventory(folder: Path) -> None:
    paths = (
        f"{parent}{os.sep}{name}"
        for parent, _, names in os.walk(folder)
        if "__pycache__" not in parent
        for name in names
    )
    inventory = {path.removeprefix(str(folder)): _facts(path) for path in paths}
    replace_files({folder / _INVENTORY: json.dumps({str(folder): inventory})})


def _facts(path: str) -> list[int] | None:
    """Of what a link leads to, so that an environment whose interpreter is gone has none."""
    try:
        found = os.stat(path)  # noqa: PTH116 - pathlib doubles the time for a large environment.
    except OSError:
        return None
    return [found.st_size, found.st_mode & stat.S_IXUSR]


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.unlink(missing_ok=True)
    folder.mkdir(parents=True)
