"""A new user copies a vendor's quick start, is told what is wrong, and follows the advice."""

import asyncio
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from a2a_interop._defects.sources import our_stacks
from a2a_interop._runtimes.process import unused_port
from a2a_interop._runtimes.process_build import build
from a2a_interop._waiting import wait_until
from a2a_interop._wire.protocol import CARD_PATH

QUICK_STARTS = Path(__file__).with_name("quick_starts")
RUN = ("run", "--runtime=process", "--target")
WORST_OF_FASTA2A = "fasta2a-timestamps-have-no-zone"


@contextmanager
def serving(stack_name, file):
    """In the environment of our stack for that framework."""
    stack = next(each for each in our_stacks() if (each.role, each.name) == ("server", stack_name))
    search_path = asyncio.run(build(stack, print)).search_path
    port = unused_port()
    variables = {"PATH": search_path, "PORT": str(port), "PYTHONDONTWRITEBYTECODE": "1"}
    url = f"http://127.0.0.1:{port}"

    async def is_up():
        assert agent.poll() is None
        try:
            return (await asyncio.to_thread(httpx.get, url + CARD_PATH, trust_env=False)).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(["python", QUICK_STARTS / file], env=os.environ | variables) as agent:
        try:
            asyncio.run(wait_until(is_up, seconds=120))
            yield url
        finally:
            agent.kill()


def failures(ran, *, recognised):
    found = ran.results(verdict="fail", recognised=recognised)
    return {each["known"] for each in found if recognised or each["level"] != "should"}


def shown_lines(ran, defect):
    """The code of its first remedy, which the terminal must show."""
    [entry] = [each for each in ran.document["defects"] if each["id"] == defect]
    lines = [line.strip() for line in entry["remedies"][0]["code"][0]["text"].splitlines()]
    assert [line for line in lines if line not in ran.output] == []
    return [line for line in lines if not line.startswith("#")]


def has_lines(file, lines):
    return set(lines) <= {line.strip() for line in (QUICK_STARTS / file).read_text().splitlines()}


def test_agent_framework_as_its_docstring_has_it(shell):
    card, memory = (
        "agent-framework-docstring-card-is-incomplete",
        "agent-framework-forgets-earlier-turns",
    )
    with serving("agent-framework", "agent_framework_docstring.py") as url:
        told = shell("check", url, "--thorough")
        assert told.code == 1 and "The call is broken" not in told.output
        assert {card, memory, "a2a-sdk-takes-undeclared-media-types"} <= failures(
            told, recognised=True
        )
        advice = [*shown_lines(told, card), *shown_lines(told, memory)]

    assert has_lines("agent_framework_mended.py", advice)
    with serving("agent-framework", "agent_framework_mended.py") as url:
        mended = shell(*RUN, url, "--thorough")

    assert mended.code == 0, mended.output
    assert not {card, memory} & failures(mended, recognised=True)
    # What remains is in its callers, and is told.
    remaining = failures(mended, recognised=False)
    assert "google-adk-agent-tool-keeps-the-last-event" in remaining
    assert [each for each in remaining if each not in "".join(mended.output.split())] == []


def test_agent_framework_with_a_default_executor(shell):
    defect = "agent-framework-answers-outside-artifacts"
    with serving("agent-framework", "agent_framework_default.py") as url:
        told = shell(*RUN, url)
        assert told.code == 1 and defect in failures(told, recognised=True)
        assert None not in failures(told, recognised=False)
        advice = shown_lines(told, defect)

    assert has_lines("agent_framework_artifact.py", advice)
    with serving("agent-framework", "agent_framework_artifact.py") as url:
        mended = shell(*RUN, url)

    assert mended.code == 0, mended.output
    assert "works in 4 of 4 pairs" in mended.output


def test_adk_as_its_quick_start_has_it(shell):
    with serving("google-adk", "google_adk.py") as url:
        told = shell(*RUN, url)
        assert "google-adk-card-names-localhost" in failures(told, recognised=True)
        assert "google-adk-refuses-another-origin" in failures(told, recognised=False)
        assert "works in 3 of 4 pairs" in told.output
        assert None not in failures(told, recognised=False)

    with serving("google-adk", "google_adk_mended.py") as url:
        mended = shell(*RUN, url, "--thorough")

    assert mended.code == 0 and "works in 4 of 4 pairs" in mended.output, mended.output
    assert "google-adk-takes-undeclared-media-types" in failures(mended, recognised=True)
    assert None not in failures(mended, recognised=False)


def test_each_failure_of_fasta2a_as_its_readme_has_it_is_named(shell):
    with serving("fasta2a", "fasta2a_default.py") as url:
        told = shell("check", url, "--thorough")
        assert told.code == 1 and told.results(verdict="fail", recognised=False) == []
        assert "fasta2a-takes-undeclared-media-types" in failures(told, recognised=True)
        # Its worst defect comes first: with it, a2a-sdk's client cannot call the agent at all.
        assert re.search(r"This looks like\s+([\w-]+)", told.output)[1] == WORST_OF_FASTA2A

        # As a failure's rerun command does, this leaves out every check of the agent alone.
        called = shell(*RUN, url, "--client=a2a-sdk", "-k", "call/answer")
        assert failures(called, recognised=True) == {WORST_OF_FASTA2A}
