"""Blame, evidence and reports of chains, on altered references that have other names."""

import asyncio
import io
import json
from dataclasses import replace
from functools import partial

import httpx
import pytest
from rich.console import Console
from starlette.responses import PlainTextResponse

from a2a_interop._cli import run as run_command
from a2a_interop._core import Cell
from a2a_interop._defects.known import KnownDefects
from a2a_interop._errors import UsageError
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.work import says
from a2a_interop._kit.delegating import CHAINS_PATH, delegating
from a2a_interop._kit.hosting import Site
from a2a_interop._kit.listening import bind, listening
from a2a_interop._kit.script import Script
from a2a_interop._reference import middle
from a2a_interop._reference import stack as reference
from a2a_interop._report import html, markdown
from a2a_interop._report.chains import COLUMNS
from a2a_interop._report.overview import Overview
from a2a_interop._report.terminal import print_summary
from a2a_interop._runner.catalogue import all_checks, pair_cases
from a2a_interop._runner.runner import Runner, run_info
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._selftest.inline_runtime import InlineRuntime
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.middles import middles_of
from a2a_interop._subjects.chains.proofs import middle_with
from a2a_interop._wire.protocol import State
from a2a_interop._wire.reply import Carrier


def answers_as_progress(task, prompt):
    task.set_state(State.WORKING, "The code is 0123456789ab.")
    task.set_state(State.COMPLETED)


def reads_artifacts_alone(self, task, reply):
    if reply.carrier is Carrier.ARTIFACT:
        middle.Middle.answer(self, task, reply)
    else:
        task.set_state(State.COMPLETED)


MIDDLES = {
    "via-reference": middle.Middle,
    "via-strict": middle_with(answer=reads_artifacts_alone),
    "via-failing": middle_with(answer=lambda self, task, reply: self.fail(task)),
    "via-leaky": middle_with(headers_for_the_end=lambda _, got: {"x-on": got["x-api-key"]}),
}
ENDS = {
    "reference": Alterations(),
    "progress": Alterations(work=answers_as_progress),
    "wrong": Alterations(work=says("<script>Something else.")),
}


async def run_chains(check, *names):
    server = next(s for s in shipped_stacks() if (s.role, s.name) == ("server", "reference"))
    server = replace(server, manifest=server.manifest.model_copy(update={"variants": {}}))
    [via] = middles_of([server])
    catalogue = Catalogue(
        [*(replace(via, name=name) for name in MIDDLES), *(replace(server, name=n) for n in ENDS)]
    )
    builds = {name: delegating(partial(middle.build, agent_type=m)) for name, m in MIDDLES.items()}
    builds |= {name: partial(reference.build, agent_type=e.agent) for name, e in ENDS.items()}
    cells = [Cell(catalogue.find("client", m), catalogue.find("server", e)) for m, e in names]
    cases = [
        case
        for cell in cells
        for case in pair_cases(cell, [all_checks()[check]])
        if case.scenarios[0].case in ("", "blocking")
    ]
    stacks = RunningStacks(InlineRuntime({}, reference.build, builds), "test", catalogue)
    runner = Runner(stacks, KnownDefects([]), cases, run_info("run"))
    await runner.run()
    return runner.conclude([each for cell in cells for each in cell])


@pytest.fixture(scope="module")
def answers():
    chains = [
        ("via-strict", "reference"),
        ("via-strict", "progress"),
        ("via-strict", "wrong"),
        ("via-failing", "progress"),
    ]
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(run_chains("chain/answer", *chains))


def test_the_hop_at_fault_is_found_by_swapping_in_the_reference(answers):
    assert {(each.client, each.server): each.side for each in answers.results} == {
        ("via-strict", "reference"): None,
        ("via-strict", "progress"): "pair",
        ("via-strict", "wrong"): "server",
        ("via-failing", "progress"): "client",
    }


def test_a_failure_has_the_traffic_of_both_hops(answers):
    failure = next(each for each in answers.results if each.side == "pair")
    first, second = failure.exchanges

    assert (first.hop, second.hop) == ("caller → middle", "middle → end")
    assert "The code is" in json.dumps([event.text for event in second.response])
    assert "The code is" not in json.dumps([event.text for event in first.response])


async def test_a_credential_that_travels_on_is_in_no_result():
    results = await run_chains("chain/credential-stays", ("via-leaky", "reference"))
    [failure] = results.results

    assert failure.message.endswith("it is in the header x-on")
    first, second = failure.exchanges
    assert second.request_headers["x-on"] == first.request_headers["x-api-key"]
    assert "redacted" in second.request_headers["x-on"].lower()


def test_each_report_has_the_table_and_names_the_hop(answers):
    terminal = io.StringIO()
    print_summary(Overview(answers), None, Console(file=terminal, width=80))
    text, page = markdown.render(Overview(answers)), html.render(Overview(answers))

    assert ["answer", "✗", "✗✓✗"] in [line.split() for line in terminal.getvalue().splitlines()]
    assert "fault: end wrong" in terminal.getvalue()
    assert "| via-failing | progress | ✗ middle |" in text
    assert "| via-strict | wrong | ✗ end |" in text
    assert "1 failed; fault: pair" in page
    assert "<script>Something" not in page


def test_the_table_has_a_column_for_each_check():
    assert COLUMNS.keys() == {name for name, each in all_checks().items() if each.is_of_a_chain}


def plan_for(tmp_path, *words):
    context = run_command.command.make_context("run", [*words, "--out", str(tmp_path)])
    return run_command.plan_of(**context.params)


def cases_of(plan):
    return [*plan.pair_cases(list(all_checks().values())), *plan.agent_cases()]


def test_only_the_option_selects_chains_and_it_selects_nothing_else(tmp_path):
    usual = cases_of(plan_for(tmp_path, "--all", "--server", "reference"))
    chains = cases_of(plan_for(tmp_path, "--chains"))

    assert not [each for each in usual if each.check.is_of_a_chain]
    assert not [each for each in usual if each.cell.client.stack.is_middle]
    assert all(each.check.is_of_a_chain for each in chains)
    core = ("a2a-sdk", "agent-framework", "google-adk", "reference")
    assert {tuple(s.stack.name for s in each.cell) for each in chains} == {
        (f"via-{name}", end) for name in core for end in core
    }


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["--chains", "--client", "a2a-js"], 'no middle named "via-a2a-js"'),
        (["--chains", "--client", "google-adk+nothing"], "via-google-adk"),
        (["--chains", "--target", "http://127.0.0.1:9/"], "cannot end a chain"),
        (["--chains", "--platform", "cloud-run"], "cannot be combined"),
        (["--client", "via-google-adk"], "add --chains"),
    ],
)
def test_a_selection_that_makes_no_chain_is_refused(tmp_path, words, problem):
    with pytest.raises(UsageError, match=problem):
        plan_for(tmp_path, *words)


async def test_an_end_on_another_host_appears_on_the_middles_loopback():
    async def build(site, end_url):
        async with httpx.AsyncClient(trust_env=False) as http:
            return PlainTextResponse((await http.get(end_url)).text)

    try:
        far = bind(host="127.0.0.2")
    except OSError:
        pytest.skip("this machine has one loopback address")
    site = Site("", 0, "", {})
    order = {"variant": "", "options": {}, "public_url": "http://copy/", "end_host": "127.0.0.2"}
    order["end_url"] = f"http://127.0.0.1:{far.getsockname()[1]}/"
    app = await delegating(build)(site, Script(""))
    caller = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://copy")
    async with listening(PlainTextResponse("the end"), far), site.resources, caller:
        await caller.post(CHAINS_PATH, json=order)

        assert (await caller.get("/")).text == "the end"
