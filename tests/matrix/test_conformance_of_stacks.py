"""A server stack gets the checks of a deployed agent."""

import asyncio

import pytest

from a2a_interop._config import target_of
from a2a_interop._core import Cell
from a2a_interop._defects.known import KnownDefects
from a2a_interop._faults.altered_agent import Alterations, AlteredAgent
from a2a_interop._faults.altered_pair import AlteredPair
from a2a_interop._faults.requests import ignoring
from a2a_interop._gateway.ingress import as_ingress
from a2a_interop._runner.catalogue import agent_cases
from a2a_interop._runner.plan import Plan
from a2a_interop._runner.runner import Runner, run_info
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._selftest.inline_runtime import InlineRuntime
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._wire.protocol import State


async def verdicts_on_the_reference(app=None, **alterations):
    catalogue = Catalogue(shipped_stacks())
    cell = Cell(catalogue.find("client", "reference"), catalogue.find("server", "reference"))
    server = AlteredPair([], app=app, alterations=Alterations(**alterations))
    stacks = RunningStacks(InlineRuntime({}, server.build), "test", catalogue)
    runner = Runner(stacks, KnownDefects([]), agent_cases(cell), run_info("run"))
    await runner.run()
    return {(each.check, each.case): each.verdict for each in runner.conclude(cell).results}


def failed(verdicts):
    return {check for (check, _), verdict in verdicts.items() if verdict in ("fail", "error")}


async def test_the_script_gives_a_running_task_and_a_waiting_one_on_each_binding():
    verdicts = await verdicts_on_the_reference()
    assert not failed(verdicts)
    for check in (
        "task/cancel",
        "stream/subscribe",
        "stream/not-buffered",
        "task/context-mismatch",
    ):
        assert verdicts[check, "JSONRPC 1.0"] == verdicts[check, "HTTP+JSON 1.0"] == "pass"


async def test_a_stack_that_waits_for_a_held_task_is_found_out(monkeypatch):
    monkeypatch.setattr("a2a_interop._peers.running_task.PATIENCE", 2)
    verdicts = await verdicts_on_the_reference(before=ignoring("returnImmediately"))
    assert failed(verdicts) == {"task/return-immediately"}


@pytest.mark.slow
async def test_a_first_event_that_comes_late_is_no_buffering():
    @as_ingress
    async def late(app, scope, receive, send):
        async def send_late(message):
            if b"text/event-stream" in dict(message.get("headers", [])).get(b"content-type", b""):
                await asyncio.sleep(2.5)
            await send(message)

        await app(scope, receive, send_late)

    verdicts = await verdicts_on_the_reference(app=late)
    assert verdicts["stream/not-buffered", "JSONRPC 1.0"] == "pass"


async def test_a_canceled_task_that_goes_on_once_released_is_found_out():
    class GoesOn(AlteredAgent):
        def _cancel(self, request):
            task = self._find(request, "id")
            if task.state != State.WORKING:
                return super()._cancel(request)
            return task.snapshot() | {"status": {"state": State.CANCELED}}

    assert failed(await verdicts_on_the_reference(base=GoesOn)) == {"task/cancel"}


async def test_a_cancellation_that_waits_for_the_held_task_to_complete_is_found_out():
    class Outwaits(AlteredAgent):
        def _cancel(self, request):
            task = self._find(request, "id")
            if task.state != State.WORKING:
                return super()._cancel(request)
            task.set_state(State.COMPLETED)
            return task.snapshot()

    assert failed(await verdicts_on_the_reference(base=Outwaits)) == {"task/cancel-takes-effect"}


def test_every_shipped_server_is_checked_in_each_version_that_it_serves(tmp_path):
    plan = Plan(tmp_path, everything=True)
    checked = {case.cell.server for case in plan.agent_cases()}
    served = {(each.stack.name, version) for each in plan.servers for version in each.protocols}
    assert {(each.stack.name, version) for each in checked for version in each.protocols} == served


def test_a_stack_gets_every_check_that_a_thorough_target_with_an_expected_answer_gets(tmp_path):
    prompt = {"text": "Hi", "contains": "Hi"}
    target = target_of({"url": "localhost:1", "prompts": prompt, "thorough": True})
    cases = list(Plan(tmp_path, server_names=["a2a-sdk"], targets=[target]).agent_cases())
    ours, theirs = (
        {case.check.id for case in cases if case.cell.server.name == name}
        for name in ("a2a-sdk", target.label)
    )
    # Which files to refuse is the agent's choice and not its SDK's, and our script takes any.
    assert ours == theirs - {"parts/undeclared-input"} and "task/not-found" in ours


def test_a_run_without_the_reference_client_checks_no_stack(tmp_path):
    assert not list(Plan(tmp_path, client_names=["a2a-sdk"]).agent_cases())
