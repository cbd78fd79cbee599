"""Starts a program in a process group of its own, so that its children end with it."""

import asyncio
import os
import shutil
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from a2a_interop._errors import HarnessError
from a2a_interop._runtimes.base import LINE_LIMIT, Log
from a2a_interop._stacks.stack import Stack


async def spawn(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], stderr: int = PIPE
) -> Process:
    try:
        return await asyncio.create_subprocess_exec(
            _findable(command[0], folder, environment),
            *command[1:],
            cwd=folder,
            env=environment,
            stdin=PIPE,
            stdout=PIPE,
            stderr=stderr,
            limit=LINE_LIMIT,
            start_new_session=True,
        )
    except OSError as error:
        raise HarnessError(f"could not start {command[0]}: {error.strerror}") from None


def _findable(program: str, folder: Path, environment: Mapping[str, str]) -> str:
    """Windows looks neither in the child's folder and PATH, nor for a script such as npm.cmd."""
    if sys.platform == "win32":
        name = program if Path(program).name == program else str(folder.absolute() / program)
        program = shutil.which(name, path=environment.get("PATH")) or name
    return program


async def end_process_group(process: Process) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.returncode is None:
        # Windows has no groups to end, but knows the children of a process that still runs.
        with suppress(OSError):
            tree = "taskkill", "/F", "/T", "/PID", str(process.pid)
            killer = await asyncio.create_subprocess_exec(*tree, stdout=DEVNULL, stderr=DEVNULL)
            await killer.wait()
        with suppress(OSError):
            process.kill()
    await process.wait()


async def run_to_end(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] = os.environ,
    given: bytes = b"",
    log: Log | None = None,
) -> tuple[int, str]:
    """The exit status and the end of the output. It gets the user's mirrors and certificates."""
    process = await spawn(command, folder, environment, stderr=STDOUT)
    assert process.stdin and process.stdout
    process.stdin.write(given)
    process.stdin.close()
    log = log or Log()
    try:
        await log.follow(process.stdout)
        return await process.wait(), str(log)
    finally:
        await end_process_group(process)


def require_programs(stack: Stack, alternative: str = "") -> None:
    if missing := [name for name in stack.manifest.requires if not shutil.which(name)]:
        raise HarnessError(f"the {stack} needs {' and '.join(missing)} on PATH{alternative}")
