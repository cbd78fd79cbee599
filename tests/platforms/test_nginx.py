"""A real nginx gives our gateway's verdicts, and ends with the run."""

import shutil

import httpx
import pytest

from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._faults.altered_pair import AlteredPair, checks_on
from a2a_interop._gateway.listener import open_listener
from a2a_interop._platforms import variants_of
from a2a_interop._platforms.nginx import checks as proxy
from a2a_interop._platforms.nginx import model as nginx
from a2a_interop._platforms.nginx import scenarios as proxied
from a2a_interop._results import Verdict
from a2a_interop._selftest.runner import results_of

COMPARED = {scenario.case: scenario for scenario in proxied.COMPARED}
needs_nginx = pytest.mark.skipif(not shutil.which("nginx"), reason="no nginx on PATH")


@needs_nginx
@pytest.mark.parametrize(
    ("variant", "case", "verdicts"),
    [
        ("nginx", "header", "pass for version/survives-stripping"),
        ("nginx-drops-version", "header", "fail for version/survives-stripping"),
        ("nginx-prefix", "routing", "pass for card/routing"),
        ("nginx-unbuffered", "buffering", "pass for platform/stream-flows"),
    ],
)
async def test_nginx_agrees_with_our_gateway(variant, case, verdicts):
    checks = checks_on(COMPARED[case], proxy.proxy_agrees)
    [result] = await results_of(
        AlteredPair(checks, server_name="agentcore", server_variant=variant)
    )
    assert (result.verdict, result.simulated) == (Verdict.PASS, None)
    assert verdicts in result.message


@needs_nginx
async def test_nginx_passes_requests_on_only_while_it_is_needed():
    async with open_listener() as upstream:
        async with nginx.running(nginx.PROXIES["nginx"], upstream.origin) as entrance:
            http = httpx.AsyncClient(transport=httpx.ASGITransport(entrance))
            during = await http.get("http://agent.test/")
        after = await http.get("http://agent.test/")
    assert (during.text, during.headers["server"][:5]) == ("no server yet", "nginx")
    assert after.status_code == 502


@needs_nginx
async def test_a_configuration_that_nginx_refuses_is_an_error_with_its_log():
    broken = nginx.Proxy("", [], "no_such_directive;")
    with pytest.raises(HarnessError, match="nginx did not start") as raised:
        async with nginx.running(broken, "http://127.0.0.1:1"):
            pass
    assert "no_such_directive" in raised.value.log


def test_a_missing_nginx_is_a_usage_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="needs nginx on PATH"):
        variants_of("nginx")
