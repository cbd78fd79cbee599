"""`run --target --direct` with a real client, and the pytest plugin."""

import asyncio

import pytest
from starlette.responses import PlainTextResponse

from a2a_interop._faults.altered_gateway import AlteredGateway
from a2a_interop._gateway.ingress import before_request
from a2a_interop._subjects.gateways.proofs import agent
from tests.conftest import Shell
from tests.direct.test_blame import NO_LIST
from tests.harness.test_plugin import outcomes, run_pytest

pytestmark = pytest.mark.slow


async def test_a_clients_stream_that_only_the_gateway_refuses(tmp_path):
    def refuse_streams(scope):
        is_a_stream = dict(scope["headers"]).get(b"accept") == b"text/event-stream"
        return PlainTextResponse("no streams", 400) if is_a_stream else None

    async with AlteredGateway(agent(), [before_request(refuse_streams)]).serving() as (url, own):
        words = "run", "--runtime", "process", "--client", "a2a-sdk", "--target", url
        ran = await asyncio.to_thread(Shell(tmp_path), *words, "--direct", own)

    [failure] = ran.results(client="a2a-sdk", check="call/answer", case="streaming")
    assert (failure["side"], failure["direct"]["verdict"]) == ("gateway", "pass")
    assert failure["direct"]["exchange"]["url"].startswith(own)
    assert f"--direct {own}" in failure["rerun"]
    assert ran.verdicts(client="a2a-sdk", check="call/answer", case="blocking") == {"pass"}


async def test_the_plugin_takes_the_key_and_names_the_hop(tmp_path):
    async with AlteredGateway(agent(), [NO_LIST]).serving() as (url, own):
        (tmp_path / "conftest.py").write_text('pytest_plugins = ["a2a_interop.pytest_plugin"]')
        (tmp_path / "test_it.py").write_text(
            "import pytest\n"
            "@pytest.fixture\n"
            f"def a2a_agent(): return {{'url': {url!r}, 'direct': {own!r}}}\n"
            "def test_it(a2a_check): a2a_check.verify()\n"
        )
        ran = await asyncio.to_thread(run_pytest, tmp_path)

    assert outcomes(ran)["task/list"] == "FAILED"
    assert outcomes(ran)["gateway/body-limit"] == "PASSED"
    assert "The gateway's fault" in ran.stdout
