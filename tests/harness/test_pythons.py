"""Each stack is built with a Python that it supports."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._runtimes import process_build
from a2a_interop._runtimes.pinning import lock_command
from a2a_interop._stacks.catalogue import shipped_stacks
from a2a_interop._stacks.gateway import shipped_gateways
from a2a_interop._stacks.middles import middles_of
from a2a_interop._stacks.stack import LOCK, Stack

OURS = "{}.{}".format(*sys.version_info)
OUR_FOLDER = str(Path(sys.executable).resolve().parent)


@pytest.fixture
def stack_with(tmp_path, monkeypatch):
    monkeypatch.setenv("A2A_INTEROP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")

    def make(line):
        folder = tmp_path / "mine"
        folder.mkdir(exist_ok=True)
        (folder / "stack.toml").write_text(f'description = "Mine."\ncommand = ["python"]\n{line}')
        (folder / LOCK).touch()
        return Stack.load(folder, "client")

    return make


async def built_with(stack):
    built = await process_build.build(stack, print)
    python = shutil.which("python", path=built.search_path)
    asking = [python, "-c", "import sys; print(*sys.version_info[:2], sep='.')"]
    return subprocess.check_output(asking, text=True).strip()  # noqa: ASYNC221


@pytest.mark.parametrize("line", ["", f'python = "{OURS}"', 'python = ">= 3.9, < 4"'])
async def test_the_harness_s_own_python_is_taken_if_it_fits(stack_with, line):
    assert await built_with(stack_with(line)) == OURS


async def test_uv_finds_another_python_if_the_harness_s_own_is_too_new(stack_with, monkeypatch):
    monkeypatch.setenv("PATH", OUR_FOLDER)
    stack = stack_with(f'python = "{OURS}"')
    too_new = SimpleNamespace(version_info=(3, 90, 0), executable="none", platform=sys.platform)
    monkeypatch.setattr(process_build, "sys", too_new)

    assert await built_with(stack) == OURS


async def test_with_no_python_that_fits_the_error_names_the_range(stack_with):
    with pytest.raises(HarnessError, match=r"client mine needs Python >=3.90, .* on PATH, or use"):
        await built_with(stack_with('python = ">=3.90"'))


@pytest.mark.parametrize(
    ("pythons", "floor"),
    [("3.12", "3.12"), ("==3.10", "3.10"), (">=3.11.4,<3.14", "3.11.4"), ("~=3.13", "3.13")],
)
def test_a_lock_starts_at_the_oldest_python_of_the_stack(stack_with, pythons, floor):
    stack = stack_with(f'python = "{pythons}"')

    assert f"--python-version={floor}" in lock_command(stack.manifest.python)


@pytest.mark.parametrize("value", ["3.10", '""', '"latest"', '">=3.14,<3.12"', '"^3.11"'])
def test_a_python_that_is_no_range_is_a_usage_error(stack_with, value):
    with pytest.raises(UsageError, match=r"stack.toml: python: (expected a range|leaves out)"):
        stack_with(f"python = {value}")


def test_what_we_ship_names_its_newest_python():
    """A lock has no wheels for a Python that came out after it."""
    locked = [each for each in (*shipped_stacks(), *shipped_gateways()) if LOCK in each.files]

    assert [str(each) for each in locked if "<" not in each.manifest.python] == []


def test_a_middle_has_the_pythons_of_its_server():
    servers = {each.folder: each.manifest.python for each in shipped_stacks()}
    middles = {each.folder: each.manifest.python for each in middles_of(shipped_stacks())}

    assert middles and middles.items() <= servers.items()
