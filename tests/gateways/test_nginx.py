"""A real nginx gives our gateway's verdicts."""

import shutil

import pytest

from a2a_interop._faults.altered_pair import AlteredPair, checks_on
from a2a_interop._platforms.real_gateways import checks as proxy
from a2a_interop._platforms.real_gateways import scenarios as proxied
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
