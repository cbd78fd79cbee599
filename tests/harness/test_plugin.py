"""The pytest plugin, in a user's own folder."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from a2a_interop._runtimes.cache import cache_root
from a2a_interop._stacks.catalogue import shipped_stacks

EXAMPLE = Path(__file__).parents[2] / "examples/own-server"
FIXTURES_EXAMPLE = EXAMPLE.with_name("stack-fixtures")
FAULTY_PEERS = Path(__file__).with_name("faulty_peers.py")
MUTE_AGENT = """
from a2a_interop._kit.script import Script
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.app import ReferenceApp
from a2a_interop._reference.server.card import build_card
from a2a_interop._wire.protocol import Binding, Dialect

def build_app(url):
    card = build_card(url, [Dialect(Binding.JSONRPC)], "")
    del card["skills"]
    return ReferenceApp(Agent(card, Script("secret")))
"""
SOUND_AGENT = MUTE_AGENT.replace('    del card["skills"]\n', "")


def run_pytest(folder, *arguments, **environment):
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:asyncio", *arguments]
    environment = os.environ | {"A2A_INTEROP_CACHE": str(cache_root())} | environment
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, env=environment)


def outcomes(ran):
    """By the id in each test's brackets."""
    return dict(re.findall(r"(?m)^\S+?\[(\S+)\] ([A-Z]+)", ran.stdout))


def test_the_example_passes_where_it_is(tmp_path):
    install = [sys.executable, "-m", "uv", "pip", "install", "-q", f"--python={sys.executable}"]
    subprocess.run([*install, f"--target={tmp_path}", "-r", "agent.py"], cwd=EXAMPLE, check=True)

    ran = run_pytest(EXAMPLE, "-p", "no:cacheprovider", PYTHONPATH=str(tmp_path))

    assert ran.returncode == 0, ran.stdout
    assert "test_conforms[card/shape] PASSED" in ran.stdout
    assert "test_callers_get_the_count[google-adk] PASSED" in ran.stdout


def test_a_fault_fails_its_own_item(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "agent.py").write_text(MUTE_AGENT)

    ran = run_pytest(tmp_path, "-k", "conforms")

    assert "test_conforms[card/shape] FAILED" in ran.stdout
    assert " 1 failed" in ran.stdout


def test_an_agent_that_is_down_fails(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "conftest.py").write_text(
        'import pytest, socket\npytest_plugins = ["a2a_interop.pytest_plugin"]\n'
        'held = socket.socket()\nheld.bind(("127.0.0.1", 0))\n'
        '@pytest.fixture\ndef a2a_agent(): return f"127.0.0.1:{held.getsockname()[1]}"'
    )

    assert run_pytest(tmp_path, "-k", "conforms").returncode == 1


@pytest.mark.parametrize("contains", ["four", "The code is"])
def test_only_an_answer_that_lacks_the_expected_words_fails(contains, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "agent.py").write_text(SOUND_AGENT)
    prompts = [{"text": "What is 2+2?", "contains": contains}]
    conftest = tmp_path / "conftest.py"
    served = "a2a_serve(build_app)"
    target = f"{{'url': {served}, 'prompts': {prompts}}}"
    conftest.write_text(conftest.read_text().replace(served, target))

    ran = run_pytest(tmp_path, "-k", "conforms")

    failed = [check for check, outcome in outcomes(ran).items() if outcome == "FAILED"]
    expected = (1, ["call/expected-answer"]) if contains == "four" else (0, [])
    assert (ran.returncode, failed) == expected, ran.stdout


@pytest.mark.slow
def test_each_faulty_peer_that_fails_check_fails_the_plugin(tmp_path):
    shutil.copy(FIXTURES_EXAMPLE / "conftest.py", tmp_path)
    shutil.copy(FAULTY_PEERS, tmp_path / "test_faulty_peers.py")
    (tmp_path / "test_listed.py").write_text(
        "import pytest\n@pytest.mark.skip\ndef test_listed(a2a_check): ..."
    )

    seen = outcomes(run_pytest(tmp_path, "--tb=no"))

    faulty = runpy.run_path(str(FAULTY_PEERS))["FAULTY"]
    assert list(seen.values()).count("FAILED") > len(faulty) / 2
    wrong = []
    for number, proof in enumerate(faulty):
        for check in proof.fails:
            fails_check = check in (tmp_path / f"{number}.failing").read_text().split()
            expected = "FAILED" if fails_check else "XFAIL"
            outcome = seen.get(f"{number}-{check}") if check in seen else "not listed"
            if outcome != expected:
                wrong.append(f"{proof.name}: {check} is {outcome}")
    assert wrong == []


def test_the_stack_fixtures_run_in_a_users_own_folder(tmp_path):
    shutil.copytree(FIXTURES_EXAMPLE, tmp_path, dirs_exist_ok=True)

    ran = run_pytest(tmp_path, "-k", "reference and not (sdk or adk or framework)")

    assert outcomes(ran) == {"reference-reference": "PASSED", "reference": "PASSED"}, ran.stdout


def test_the_stack_fixtures_take_the_core_stacks_or_else_all(tmp_path):
    shutil.copytree(FIXTURES_EXAMPLE, tmp_path, dirs_exist_ok=True)

    core, everything = (
        set(re.findall(r"lists_a_skill\[(.*)\]", run_pytest(tmp_path, "--co", *flag).stdout))
        for flag in ([], ["--a2a-all"])
    )

    servers = [each for each in shipped_stacks() if each.role == "server"]
    assert core == {each.name for each in servers if each.manifest.core}
    assert everything == {each.name for each in servers} != core


def test_a_test_may_choose_its_stacks_and_a_wrong_name_fails_it(tmp_path):
    shutil.copy(FIXTURES_EXAMPLE / "conftest.py", tmp_path)
    (tmp_path / "test_chosen.py").write_text(
        "import pytest\n"
        '@pytest.mark.parametrize("a2a_server_stack", ["reference", "referenc"], indirect=True)\n'
        'def test_chosen(a2a_server_stack): assert "127.0.0.1" in a2a_server_stack.url'
    )

    ran = run_pytest(tmp_path)

    assert outcomes(ran) == {"reference": "PASSED", "referenc": "ERROR"}
    assert 'did you mean "reference"?' in ran.stdout


def test_it_is_inert_until_asked_for(tmp_path):
    (tmp_path / "test_inert.py").write_text(
        "import sys\ndef test_inert(): assert 'a2a_interop' not in sys.modules"
    )

    assert run_pytest(tmp_path).returncode == 0
