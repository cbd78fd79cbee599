"""Agents that are slow, limited or unreliable."""

import asyncio
import json
import re
import signal
import sys
from dataclasses import replace
from itertools import count, pairwise
from random import Random

import pytest
from starlette.responses import PlainTextResponse

from a2a_interop._accepted import Accepted
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.conditions import (
    BAD_GATEWAY,
    delaying,
    failing,
    for_messages,
    limiting,
    losing_the_reply,
    starting,
)
from a2a_interop._faults.guards import Incoming
from a2a_interop._faults.work import ANSWER, says
from a2a_interop._gate import decide, fails_gate
from a2a_interop._gateway.ingress import with_body
from a2a_interop._gateway.listener import behind
from a2a_interop._selftest import all_proofs
from a2a_interop._waiting import now
from a2a_interop._wire.protocol import Operation, State


def agent(*ingress, work=None, replicas=1, **alterations):
    changes = Alterations(work=work or says(ANSWER), **alterations)
    return AlteredServer(
        app=lambda app: behind(ingress, app), alterations=changes, replicas=replicas
    )


def answering(response, when):
    return with_body(lambda *request: response if when(Incoming(*request)) else None)


def recording(requests):
    return with_body(lambda *request: requests.append((now(), Incoming(*request))))


def message_ids_in(requests):
    sent = (each for _, each in requests if each.operation and each.operation.sends_message)
    return [found for each in sent for found in re.findall(rb'"messageId": ?"(.*?)"', each.body)]


def accused(run):
    return {each.check: each.message for each in run.results if fails_gate(each, strict=True)}


def passed(run):
    return {(each.check, each.case) for each in run.results if each.verdict == "pass"}


def result_of(run, check):
    [result] = [each for each in run.results if each.check == check]
    return result


@pytest.mark.parametrize(
    ("ingress", "cause"),
    [
        (lambda: failing(0.1, Random(1)), "HTTP 502"),
        (lambda: limiting(3), "HTTP 429"),
        (lambda: starting(30), "HTTP 503"),
        (lambda: for_messages(losing_the_reply, once_in(4)), "a lost connection"),
    ],
)
def test_disturbances_are_one_finding_and_cost_no_verdict(checked, ingress, cause):
    run = checked(agent(ingress()))
    assert (decide(run).code, accused(run)) == (0, {})
    assert passed(run) == passed(checked(agent()))
    assert f"by {cause}" in result_of(run, "call/availability").message


def once_in(times):
    numbers = count(1)
    return lambda *_: next(numbers) % times == 0


@pytest.mark.parametrize(("threshold", "code"), [(0.5, 0), (0.99, 1)])
def test_availability_fails_the_gate_only_below_the_users_threshold(checked, threshold, code):
    run = checked(agent(answering(BAD_GATEWAY, once_in(10))), min_availability=threshold)
    assert (decide(run).code, list(accused(run))) == (code, ["call/availability"] * code)


def test_a_disturbance_on_one_kind_of_request_is_evidence(checked):
    run = checked(agent(answering(BAD_GATEWAY, lambda each: each.operation is Operation.STREAM)))
    assert decide(run).code == 1
    [message] = accused(run).values()
    assert "HTTP 502" in message


@pytest.mark.parametrize(("times", "verdict"), [(3, "pass"), (100, "fail")])
def test_disturbances_that_recur_by_chance_do_not_even_fail_a_should(checked, times, verdict):
    numbers = count()

    def is_unlucky(request):
        return b"fieldOfALaterVersion" in request.body and next(numbers) < times

    run = checked(agent(answering(BAD_GATEWAY, is_unlucky)))
    assert result_of(run, "rpc/unknown-fields").verdict == verdict


def test_retry_after_is_obeyed(checked):
    requests, is_first = [], iter([True])
    slow_down = PlainTextResponse("wait", 429, {"Retry-After": "20"})
    checked(agent(recording(requests), answering(slow_down, lambda _: next(is_first, False))))
    assert max(later - moment for (moment, _), (later, _) in pairwise(requests[:4])) >= 20


@pytest.mark.parametrize(
    ("ingress", "target", "option"),
    [
        (answering(PlainTextResponse("", 429), lambda _: True), {}, "--deadline"),
        (answering(PlainTextResponse("", 429), lambda each: each.body), {}, "--deadline"),
        (for_messages(delaying(lambda: 5)), {"timeout": 3}, "--timeout"),
        (for_messages(delaying(lambda: 20)), {"deadline": 30}, "--deadline"),
        (for_messages(losing_the_reply, once_in(2)), {"max_messages": 2}, "--max-messages"),
    ],
)
def test_what_kept_checks_from_running_is_no_pass_and_no_failure(checked, ingress, target, option):
    run = checked(agent(ingress), **target)
    assert (decide(run).code, set(accused(run)) - {"call/deadline"}) == (3, set())
    assert option in " ".join(run.incomplete)


def test_an_agent_that_never_answers_is_a_named_failure(checked):
    run = checked(agent(for_messages(delaying(lambda: 10**6))), timeout=5)
    assert decide(run).code == 1
    assert "no response within" in accused(run)["call/responds"]


def test_no_message_id_is_sent_twice_and_each_try_counts(checked):
    requests = []
    lossy = agent(recording(requests), for_messages(losing_the_reply, once_in(2)))
    run = checked(lossy, max_messages=9)
    ids = message_ids_in(requests)
    assert len(set(ids)) == len(ids) > 4
    assert run.stacks[1].messages_sent == 9 >= len(ids)


def test_replicas_without_a_shared_store_are_one_finding(checked):
    assert list(accused(checked(agent(replicas=2)))) == ["task/shared-store"]


def test_error_codes_given_as_text_do_not_hide_replicas(checked):
    [proof] = [each for each in all_proofs() if each.name == "rpc: code as text"]
    run = checked(replace(proof.peer, replicas=2))
    assert set(accused(run)) == {"rpc/error-shape", "task/shared-store"}


def test_a_question_in_the_second_turn_does_not_hide_its_fault(checked):
    contexts, second_turns = set(), count()

    def work(task, prompt):
        if task.context_id not in contexts:
            says(ANSWER)(task, prompt)
        elif next(second_turns) == 0:
            task.set_state(State.INPUT_REQUIRED, "Which key?")
        else:
            says()(task, prompt)
        contexts.add(task.context_id)

    assert "follow-up" in accused(checked(agent(work=work)))["carrier/not-empty"]


@pytest.mark.parametrize("check", ["rpc/unknown-fields", "version/unsupported-refused"])
def test_a_check_does_not_pass_without_the_messages_that_it_needs(checked, check):
    run = checked(agent(for_messages(delaying(lambda: 5))), timeout=3)
    assert result_of(run, check).blocked_by == "call/availability"


def ignoring_history_length(times):
    """The agent ignores `historyLength: 0` at these of the times that it is asked."""
    numbers = count(1)

    def before(request):
        asks = request.operation is Operation.GET_TASK and request.params.get("historyLength") == 0
        if asks and next(numbers) in times:
            del request.params["historyLength"]

    return agent(before=before)


HISTORY = "task/history-length"


@pytest.mark.parametrize(
    ("times", "plays", "fails"),
    [({1, 2, 3}, 3, True), ({1, 4}, 4, True), ({1}, 5, False)],
    ids=["always", "now and then", "once"],
)
def test_a_failure_counts_once_it_is_seen_again(checked, times, plays, fails):
    result = result_of(checked(ignoring_history_length(times)), HISTORY)
    assert (result.confirmation.failures, result.confirmation.plays) == (len(times), plays)
    assert (result.verdict, fails_gate(result, strict=False)) == ("fail", fails)
    count_shown = f"intermittent: in {len(times)} of {plays} tries" in result.message
    assert count_shown == (len(times) < plays)


@pytest.mark.parametrize(("intermittent", "code"), [(True, 0), (False, 1)])
def test_an_accepted_intermittent_failure_is_never_stale(checked, intermittent, code):
    cell = {"check": HISTORY, "case": "JSONRPC 1.0", "client": "reference", "server": "a"}
    accepted = [Accepted(**cell, reason="known", intermittent=intermittent).defect]
    assert decide(checked(ignoring_history_length({1, 3}), accepted)).code == 0
    assert decide(checked(agent(), accepted)).code == code


async def test_a_long_stream_is_checked_whole(check):
    chunks = [f"{number:05} {'word ' * 19}" for number in range(20_000)]
    async with agent(work=says(*chunks)).serving() as url:
        ran = await check(url, "--max-messages", "2")
    assert (ran.code, "stream/ends" in ran.messages("pass")) == (0, True), ran.output


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_ends_the_run_with_the_results_so_far(stop, tmp_path):
    was_asked = asyncio.Event()
    waiting = for_messages(delaying(lambda: was_asked.set() or 10**6))
    async with agent(waiting).serving() as url:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "a2a_interop", "check", url, "--out", tmp_path),
            stdout=asyncio.subprocess.DEVNULL,
        )
        await was_asked.wait()
        process.send_signal(stop)
        assert await process.wait() == 130
    run = json.loads((tmp_path / "results.json").read_text())
    assert run["run"]["interrupted"]
    assert {each["check"]: each["verdict"] for each in run["results"]}["card/shape"] == "pass"


async def test_a_log_gets_a_line_of_progress(tmp_path):
    script = (
        "from a2a_interop._runner import progress; progress._SECONDS_A_LINE = 0.1;"
        "from a2a_interop._cli import main; main()"
    )
    async with agent(for_messages(delaying(lambda: 10**6))).serving() as url:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", script, "check", url, "--out", tmp_path),
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
        )
        while b"1 message sent" not in (line := await process.stderr.readline()):
            assert line
        process.terminate()
        await process.communicate()
    assert b": running " in line
    assert line.endswith(b" s left\n")
