"""What the modules of matrix/ and negative_controls/ are written with."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

from a2a_interop._core import Need
from a2a_interop._runner.catalogue import all_checks
from fixtures.stacks import each_check_of_an_agent

ROOT = Path(__file__).parents[2]
REFERENCES = ("--runtime=process", "--client=reference", "--server=reference")
OWN_TESTS = """
async def test_mine_passes(client, server):
    call = await client.call(server, "plain")
    assert call.received.answer == call.expected


async def test_mine_fails(client, server):
    call = await client.call(server, "plain")
    assert call.received.answer == "another answer", f"{server.name} said something else"
"""
COMMANDS = {"run": ("a2a_interop", "run"), "pytest": ("pytest", "matrix", "-q")}


def test_each_check_of_a_pair_is_in_exactly_one_module():
    plan = SimpleNamespace(pair_cases=lambda checks: checks)
    homes = Counter()
    for path in [*ROOT.glob("matrix/test_*.py"), *ROOT.glob("negative_controls/test_*.py")]:
        for test in vars(import_module(f"{path.parent.name}.{path.stem}")).values():
            for mark in getattr(test, "pytestmark", ()):
                if mark.name == "cases" and mark != each_check_of_an_agent.mark:
                    homes.update(check.id for check in mark.args[0](plan))

    of_pairs = [
        check.id
        for check in all_checks().values()
        if any(Need.CLIENT in each.needs for each in check.on)
    ]
    assert of_pairs
    assert {check: homes[check] for check in of_pairs if homes[check] != 1} == {}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the suite, with two tests of someone's own in matrix/."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("src", "fixtures", "matrix", "negative_controls", "reports", "servers", "clients"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("node_modules"))
    for name in ("conftest.py", "tox.ini"):
        shutil.copy(ROOT / name, folder)
    (folder / "matrix/test_mine.py").write_text(OWN_TESTS)
    return folder


def run_in(checkout, command, keyword, out):
    return subprocess.run(
        [sys.executable, "-m", *COMMANDS[command], *REFERENCES, "-k", keyword, f"--out={out}"],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_a_test_of_ones_own_gets_running_stacks(checkout, command, tmp_path):
    ran = run_in(checkout, command, "mine_passes", tmp_path)

    assert (ran.returncode, "1 passed" in ran.stdout) == (0, True), ran.stdout


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("keyword", ["mine", "mine or call/answer:blocking"])
def test_its_failure_is_named_and_fails_the_run(checkout, command, keyword, tmp_path):
    ran = run_in(checkout, command, keyword, tmp_path)

    assert ran.returncode == 1, ran.stdout
    assert "FAILED matrix/test_mine.py::test_mine_fails[from:reference-to:reference]" in ran.stdout
    assert "reference said something else" in ran.stdout
    assert "test_mine_passes" not in ran.stdout
    assert (tmp_path / "results.json").exists() == ("call/answer" in keyword)
