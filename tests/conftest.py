import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import docker
import pytest

from a2a_interop._selftest.clock import IdleTimeLoop

# A background job ignores SIGINT, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The example server is started with uv, which is installed beside us.
os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")
# On GitHub, the annotations of all tests would count against the ten of one step.
os.environ.pop("RUNNER_TEMP", None)


@pytest.fixture
def without_waiting():
    """Runs a coroutine on the selftest's clock, where a long wait takes a moment."""
    with asyncio.Runner(loop_factory=IdleTimeLoop) as runner:
        runner.get_loop().skip_waits(True)
        yield runner.run


@dataclass
class Ran:
    code: int
    output: str
    out: Path

    @property
    def document(self):
        return json.loads((self.out / "results.json").read_text(encoding="utf-8"))

    def results(self, **wanted):
        return [each for each in self.document["results"] if wanted.items() <= each.items()]

    def verdicts(self, **wanted):
        return {each["verdict"] for each in self.results(**wanted)}


class Shell:
    """Runs the real command in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "a2a_interop", *map(str, arguments)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def finish(self, process, out="a2a-interop-out"):
        try:
            output, _ = process.communicate(timeout=600)
        finally:
            process.kill()
        assert "Traceback (most recent call last)" not in output.replace("| Traceback", "")
        return Ran(process.returncode, output, self.folder / out)

    def __call__(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def paste(tmp_path):
    """Runs a line as a user would, and gives what it printed."""
    if not shutil.which("curl"):
        pytest.skip("no curl on PATH")

    async def run(line, shell="sh", **variables):
        process = await asyncio.create_subprocess_exec(
            *(shell, "-c", line), env=os.environ | variables, cwd=tmp_path, stdout=-1, stderr=-2
        )
        return (await process.communicate())[0].decode(errors="replace")

    return run


@pytest.fixture(scope="session")
def engine():
    try:
        client = docker.from_env()
    except docker.errors.DockerException:
        pytest.skip("no Docker engine answers")
    yield client
    client.close()


@pytest.fixture(params=["process", "docker"])
def runtime(request):
    if request.param == "docker":
        request.getfixturevalue("engine")
    return request.param
