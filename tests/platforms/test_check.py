"""`check --platform`, against the reference server behind our own models."""

import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest

from a2a_interop._config import target_of
from a2a_interop._core import Disturbed
from a2a_interop._errors import UsageError
from a2a_interop._faults.altered_server import JSONRPC, AlteredServer
from a2a_interop._gate import fails_gate
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.discovery import named_interfaces
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._platforms.agentcore import model as agentcore
from a2a_interop._platforms.agentcore import target as caller
from a2a_interop._platforms.agentcore.proofs import OAUTH_RUNTIME, failing
from a2a_interop._platforms.agentcore.runtime import SESSION_HEADER, RuntimeFailure
from a2a_interop._platforms.cloud_run import model as cloud_run
from a2a_interop._platforms.container_apps import model as container_apps
from a2a_interop._redaction import Redactor
from a2a_interop._reference.server.card import build_card
from a2a_interop._results import Verdict
from a2a_interop._runner.check import AgentCheck, check_target
from a2a_interop._selftest.runner import results_of
from a2a_interop._subjects.hosting.staging import Deployed
from a2a_interop._wire.protocol import Operation

RUNTIME = Deployed("agentcore", OAUTH_RUNTIME)


async def checked(deployed):
    async with deployed.serving() as (front, _, settings), front.watch() as traffic:
        run = await check_target(target_of(settings))
    return run.results, traffic


def result_of(results, check):
    return next(result for result in results if result.check == check)


@pytest.mark.parametrize(
    "deployed",
    [
        RUNTIME,
        Deployed("cloud-run", cloud_run.service),
        Deployed("container-apps", container_apps.app),
    ],
    ids=lambda deployed: deployed.platform,
)
async def test_a_sound_deployment_passes_the_gate_and_each_platform_check(deployed):
    results, _ = await checked(deployed)
    broken = [r for r in results if fails_gate(r, strict=False) or r.verdict is Verdict.ERROR]
    assert [(each.check, each.message) for each in broken] == []
    assert {each.verdict for each in results if each.family == "platform"} == {Verdict.PASS}


@pytest.mark.parametrize("url", ["{origin}", "{origin}/no-card-here.json"])
async def test_no_platform_check_runs_unless_asked_for(url):
    results = await results_of(AlteredServer(target={"url": url, "card_only": True}))
    assert results
    assert not [result for result in results if result.family == "platform"]


async def test_botocore_signs_what_the_model_accepts(monkeypatch):
    def runtime(origin):
        model = agentcore.runtime(origin)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", model.owner.key.id)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", model.owner.key.secret)
        return model

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    target = {"credential": {"aws": {"region": "us-east-1"}}}
    results, _ = await checked(Deployed("agentcore", runtime, target=target))
    for check in ("call/responds", "auth/wrong-credential-refused", "auth/near-miss-refused"):
        assert result_of(results, check).verdict is Verdict.PASS
    assert "takes SigV4" in result_of(results, "platform/authorizer").message


@pytest.mark.parametrize(("fresh", "sessions"), [(None, 1), (3, 4)])
async def test_one_session_is_pinned_unless_fresh_ones_are_asked_for(fresh, sessions):
    _, traffic = await checked(replace(RUNTIME, target={"fresh_sessions": fresh}))
    assert len({each.request_headers[SESSION_HEADER] for each in traffic}) == sessions


async def test_the_users_own_session_id_is_kept():
    target = {"headers": {SESSION_HEADER.lower(): "s" * 33}}
    _, traffic = await checked(replace(RUNTIME, target=target))
    assert {each.request_headers[SESSION_HEADER] for each in traffic} == {"s" * 33}


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"platform": "agentcore", "headers": {SESSION_HEADER: "f" * 32}}, "this one has 32"),
        ({"platform": "agentcore", "headers": {SESSION_HEADER: "f" * 257}}, "this one has 257"),
        ({"fresh_sessions": 2}, "agentcore"),
    ],
)
def test_bad_session_settings_are_refused_before_any_request(keys, complaint):
    with pytest.raises(UsageError, match=complaint):
        AgentCheck([target_of({"url": "http://127.0.0.1:1", **keys})])


@pytest.mark.parametrize("failure", RuntimeFailure)
def test_only_throttling_and_a_busy_session_are_waited_out(failure, without_waiting):
    deployed = replace(RUNTIME, before=[failing(failure, 1, b"SendMessage")])
    results, traffic = without_waiting(checked(deployed))
    is_retryable = failure in (RuntimeFailure.THROTTLED, RuntimeFailure.SESSION_BUSY)
    errors = result_of(results, "platform/runtime-errors")
    assert errors.verdict is (Verdict.PASS if is_retryable else Verdict.FAIL)
    refused = next(each for each in traffic if str(failure.code).encode() in each.body)
    whole = [f"HTTP {failure.status}", str(failure.code), failure.message]
    whole += [refused.response_headers["x-amzn-requestid"], failure.retry_reason or "not retryable"]
    assert [words for words in whole if words not in errors.message] == []


def test_a_session_that_stays_busy_is_named_and_is_no_pass(without_waiting):
    busy = failing(RuntimeFailure.SESSION_BUSY, 1000, b"SendMessage")
    results, _ = without_waiting(checked(replace(RUNTIME, before=[busy])))
    responds = result_of(results, "call/responds")
    assert (responds.verdict, responds.blocked_by) == (Verdict.BLOCKED, "call/availability")
    assert RuntimeFailure.SESSION_BUSY.message in responds.message


async def test_the_card_is_asked_for_again_while_the_session_is_busy():
    busy = failing(RuntimeFailure.SESSION_BUSY, 1, b"")
    results, _ = await checked(replace(RUNTIME, before=[busy], target={"card_only": True}))
    assert result_of(results, "card/available").verdict is Verdict.PASS


async def test_a_send_whose_reply_never_comes_is_not_replayed():
    received = []

    async def hang_up(reader, writer):
        received.append(await reader.readuntil(b"\r\n\r\n"))
        writer.close()

    async with await asyncio.start_server(hang_up, "127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        target = target_of({"url": url, "platform": "agentcore"})
        agent = Agent(target, caller.PLATFORM, Redactor())
        [(case, interface)] = named_interfaces(build_card(url, [JSONRPC])).items()
        async with agent.access:
            endpoint = Endpoint(agent, interface, case, agent.client_for(interface))
            with pytest.raises(Disturbed, match="never sent twice"):
                await endpoint.call(Operation.SEND, endpoint.message())
    assert len(received) == 1


def test_the_checks_import_no_test_runner_engine_sdk_or_proof():
    script = (
        "import sys, a2a_interop._runner.check, a2a_interop._runner.catalogue as catalogue;"
        "catalogue.all_checks(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "a2a_interop._platforms.agentcore.checks" in modules
    assert {"pytest", "_pytest", "docker", "hypothesis", "a2a"} & set(modules) == set()
    assert [name for name in modules if name.endswith(("proofs", "._faults"))] == []
