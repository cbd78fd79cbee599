"""Faults planted in a copy of our stacks, each beside a known defect that must not excuse it."""

import os
import shutil

import pytest

from a2a_interop._paths import SUITE_ROOT

FOLDERS = ("src", "clients", "servers", "matrix", "fixtures", "negative_controls", "reports")


@pytest.fixture
def run_with(shell):
    def run(file, old, new, *words):
        suite = shell.folder / "suite"
        for name in FOLDERS:
            ignored = shutil.ignore_patterns("__pycache__", "node_modules", "target")
            shutil.copytree(SUITE_ROOT / name, suite / name, ignore=ignored)
        for name in ("conftest.py", "tox.ini"):
            shutil.copy(SUITE_ROOT / name, suite)
        source = (suite / file).read_text()
        assert source.count(old) == 1
        (suite / file).write_text(source.replace(old, new))
        variables = os.environ | {"PYTHONPATH": str(suite / "src")}
        return shell("run", "--runtime=process", *words, env=variables)

    return run


def test_an_answer_that_is_lost_after_narration(run_with):
    ran = run_with(
        "servers/agent-framework/server.py",
        "async for chunk in turn.play():",
        "for chunk in [] if results else turn.chunks:",
        *("--client=reference", "--server=agent-framework+stream", "-k", "carrier/narration"),
    )

    assert ran.code == 1
    assert {each["known"] for each in ran.results(verdict="fail")} == {None}


def test_a_file_that_is_dropped_without_adks_notice(run_with):
    ran = run_with(
        "servers/google-adk/model.py",
        'return part.text or result_of("ask_user", part) or ""',
        'return (part.text or "").partition("[A2A")[0]',
        *("--client=reference", "--server=google-adk", "-k", "parts/to-agent:url"),
    )

    assert ran.code == 1
    assert [each["known"] for each in ran.results(server="google-adk")] == [None]


def test_a_driver_that_crashes_on_a_bind_address(run_with):
    ran = run_with(
        "clients/a2a-sdk/client.py",
        "            yield client\n",
        "            yield {call.url: client}[card.supported_interfaces[0].url]\n",
        *("--client=a2a-sdk", "--server=reference+bind-address", "-k", "card/routing"),
    )

    [crashed] = ran.results(client="a2a-sdk")
    assert (ran.code, crashed["verdict"], crashed["known"]) == (3, "error", None)
    assert "crashed outside its SDK" in crashed["message"]


def test_a_remedy_that_has_stopped_working(run_with):
    ran = run_with(
        "servers/agent-framework/server.py",
        "agent.context_providers.append(FileHistoryProvider(history_folder))",
        "pass",
        *("--client=reference", "--server=agent-framework", "-k"),
        "task/memory and not +",
    )

    assert ran.code == 1
    assert "does not mend task/memory" in ran.document["stale_defects"][0]
