import asyncio
import json
import os
import sys
from dataclasses import dataclass

import pytest

from a2a_interop._config import target_of
from a2a_interop._runner.check import check_target

# A child inherits its parent's peak memory, so a small process in between takes the measure.
_MEASURED = """
import resource, subprocess, sys
code = subprocess.call([sys.executable, *sys.argv[1:]], stderr=subprocess.STDOUT)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(code)
"""


@dataclass
class Ran:
    code: int
    output: str
    megabytes: float
    report: dict | None

    def messages(self, verdict):
        results = self.report["results"]
        return {each["check"]: each["message"] for each in results if each["verdict"] == verdict}


@pytest.fixture
def check(tmp_path):
    """Runs `a2a-interop check` in a process of its own, as a user would."""

    async def run(*words, python=(), **variables):
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", _MEASURED, *python, "-m", "a2a_interop", "check", *words),
            cwd=tmp_path,
            env=os.environ | variables,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        output, peak = await process.communicate()
        file = tmp_path / "a2a-interop-out/results.json"
        assert b"Traceback" not in output, output.decode()
        return Ran(
            process.returncode,
            " ".join(output.decode().split()),
            int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
            json.loads(file.read_text()) if file.exists() else None,
        )

    return run


@pytest.fixture
def checked(without_waiting):
    """Checks an `AlteredServer` in this process, on a clock that skips every wait."""

    async def run(server, accepted, target):
        async with server.serving() as url:
            return await check_target(target_of({"url": url, "name": "a", **target}), accepted)

    return lambda server, accepted=(), **target: without_waiting(run(server, accepted, target))
