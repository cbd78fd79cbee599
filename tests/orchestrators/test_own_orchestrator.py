"""`downstream_env`, on the example and on orchestrators written as their vendors document them."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

import pytest

from a2a_interop._defects.sources import our_stacks
from a2a_interop._faults.altered_orchestrator import AlteredOrchestrator
from a2a_interop._faults.work import says
from a2a_interop._runtimes.process_build import build
from a2a_interop._selftest.orchestrators import results_of_orchestrator

EXAMPLE = Path(__file__).parents[2] / "examples/own-orchestrator"
VENDORS = Path(__file__).with_name("vendors")
RUN = ("run", "--client=reference")


def downstream(ran):
    found = (each for each in ran.results() if each["check"].startswith("downstream/"))
    return {f"{each['check']}:{each['case'].partition(', ')[2]}": each for each in found}


def entry(command, more=""):
    table = f'name = "mine"\ncommand = {json.dumps(command)}\ndownstream_env = "SPECIALIST_URL"'
    return f"[[servers]]\n{table}\n{more}"


def test_the_example_passes_with_every_agent_behind_it(shell, runtime):
    shutil.copytree(EXAMPLE, shell.folder, dirs_exist_ok=True)
    name = "in-a-container" if runtime == "docker" else "front-desk"

    ran = shell(*RUN, "--runtime", runtime, "--server", name)

    results = downstream(ran)
    assert ran.code == 0 and "The call works in 1 of 1" in ran.output, ran.output
    assert {each["verdict"] for each in results.values()} == {"pass"}
    for server in ("a2a-sdk", "agent-framework", "google-adk"):
        assert f"downstream/server-read:{server}" in results
    assert results["downstream/outage-surfaced:dead-port"]["simulated"]


@pytest.mark.slow
def test_a_hidden_outage_does_not_show_as_works(shell):
    source = (EXAMPLE / "orchestrator.py").read_text()
    shell.write("mine.py", source.replace('TASK_STATE_FAILED, ""', 'TASK_STATE_COMPLETED, ""'))
    shell.write("a2a-interop.toml", entry("uv run mine.py"))

    ran = shell(*RUN, "--runtime=process", "--server=mine")

    dead = downstream(ran)["downstream/outage-surfaced:dead-port"]
    assert (ran.code, dead["verdict"], dead["known"]) == (1, "fail", None)
    assert "◐ partly" in ran.output and "The call works in 1" not in ran.output


ADK_TOOL = "google-adk-agent-tool-"
AF_FAILURE = "agent-framework-failure-looks-like-success"
PROGRESS = "working-status-is-taken-for-progress"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stack_name", "command", "failures"),
    [
        (
            "google-adk",
            ["with_adk.py", "sub-agent"],
            {
                "chunks-appended": "google-adk-final-event-is-the-last-chunk",
                "artifact-and-closing-remark": None,
                "rejected-in-silence": "google-adk-flags-only-failed",
            },
        ),
        (
            "google-adk",
            ["with_adk.py", "tool"],
            {
                "chunks-appended": f"{ADK_TOOL}keeps-the-last-event",
                "artifact-and-closing-remark": f"{ADK_TOOL}keeps-the-last-event",
                "status-while-working": PROGRESS,
                "agent-framework": PROGRESS,
                "failed-after-a-chunk": f"{ADK_TOOL}drops-errors",
                "rejected-in-silence": "google-adk-flags-only-failed",
            },
        ),
        (
            "agent-framework",
            ["with_agent_framework.py", "url"],
            {
                "status-on-completion": "agent-framework-answers-with-last-history-message",
                "failed-with-a-reason": AF_FAILURE,
                "failed-in-silence": AF_FAILURE,
                "failed-after-a-chunk": AF_FAILURE,
                "rejected-in-silence": AF_FAILURE,
            },
        ),
        (
            "agent-framework",
            ["with_agent_framework.py", "card"],
            {
                "status-while-working": PROGRESS,
                "agent-framework": PROGRESS,
                "failed-in-silence": AF_FAILURE,
                "failed-after-a-chunk": AF_FAILURE,
                "rejected-in-silence": AF_FAILURE,
            },
        ),
    ],
    ids=["adk-sub-agent", "adk-tool", "agent-framework-url", "agent-framework-card"],
)
def test_a_defect_of_its_client_is_named_and_not_excused(shell, stack_name, command, failures):
    stack = next(each for each in our_stacks() if (each.role, each.name) == ("server", stack_name))
    python = shutil.which("python", path=asyncio.run(build(stack, print)).search_path)
    command = [python, str(VENDORS / command[0]), command[1]]
    shell.write("a2a-interop.toml", entry(command, "timeout = 15"))

    ran = shell(*RUN, "--runtime=process", "--server=mine")

    unpassed = {name: each for name, each in downstream(ran).items() if each["verdict"] != "pass"}
    assert "still waiting" in unpassed.pop("downstream/stall-limited:stalled")["message"]
    assert {name.partition(":")[2]: each["known"] for name, each in unpassed.items()} == failures
    assert all(each["recognised"] for each in unpassed.values() if each["known"])
    assert ran.code == 1


async def _relay(task, prompt, call):
    got = await call(prompt)
    says(got.reply.answer if got.succeeded else "Sorry, that failed.")(task, prompt)


def test_the_cap_on_messages_holds_and_blames_nobody(without_waiting):
    prompts = []

    async def counting(task, prompt, call):
        prompts.append(prompt)
        await _relay(task, prompt, call)

    peer = AlteredOrchestrator(counting, entry={"max_messages": 3})
    results = without_waiting(results_of_orchestrator(peer))

    ours = [each for each in results if each.family == "downstream"]
    assert len(prompts) <= 3
    assert {each.verdict for each in ours} == {"blocked"}
    assert all("--max-messages" in each.message for each in ours)


def test_a_long_wait_fails_the_run_only_against_a_stated_timeout(without_waiting):
    def stall(**keys):
        peer = AlteredOrchestrator(_relay, timeout=600, entry=keys)
        results = without_waiting(results_of_orchestrator(peer))
        return next(each for each in results if each.check == "downstream/stall-limited")

    unstated, stated = stall(), stall(timeout=60)

    assert unstated.verdict == stated.verdict == "fail"
    assert unstated.tolerated and not stated.tolerated


def test_one_that_keeps_the_downstream_context_is_not_called_forgetful(without_waiting):
    async def in_context(task, prompt, call):
        await _relay(task, prompt, lambda text: call(text, contextId=task.context_id))

    peer = AlteredOrchestrator(in_context, entry={"thorough": True})
    results = without_waiting(results_of_orchestrator(peer))

    assert {each.verdict for each in results if each.check == "task/memory"} == {"pass"}
    assert [r.check for r in results if r.verdict == "fail" and r.family == "task"] == []


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('downstream_env = "http://me:hunter22@127.0.0.1:9"', "the name of a variable"),
        ('downstream_env = ""', "the name of a variable"),
        ('downstream_env = "PORT"', "the server's own"),
        ('downstream_env = "A"\nenv.A = "http://127.0.0.1:9"', "take it out of env"),
    ],
)
def test_a_wrong_variable_is_refused_before_anything_starts(shell, lines, words):
    command = json.dumps([sys.executable, "-c", "open('started', 'w')"])
    shell.write("a2a-interop.toml", f'[[servers]]\nname = "mine"\ncommand = {command}\n{lines}')

    ran = shell(*RUN, "--runtime=process", "--server=mine")

    assert ran.code == 2 and words in " ".join(ran.output.split())
    assert "hunter22" not in ran.output and not (shell.folder / "started").exists()
