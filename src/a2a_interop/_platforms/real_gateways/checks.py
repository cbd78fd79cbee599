"""What a real proxy does to a stream, and whether our gateway stands in for it truly."""

from typing import Any

from a2a_interop._core import INTEROP, Blocked, Check, Finding, Note, Observation, Remarks, check
from a2a_interop._core.verdicts import evaluate
from a2a_interop._platforms.real_gateways import scenarios
from a2a_interop._platforms.real_gateways.scenarios import HOLD_SECONDS, Flow, ProxyComparison
from a2a_interop._redaction import Redactor
from a2a_interop._results import FailureKind, Result, Side, Verdict
from a2a_interop._subjects.card.routing_checks import routing
from a2a_interop._subjects.card.scenarios import Routed
from a2a_interop._subjects.diagnosis import require_reply
from a2a_interop._subjects.hosting.scenarios import on_a_platform
from a2a_interop._subjects.versions import checks as version
from a2a_interop._subjects.versions.scenarios import Tampered
from a2a_interop._wire.exchange import EVENT_STREAM


@check("platform/stream-flows", on=scenarios.FLOW, level=INTEROP, spec="3.1.2", side=Side.GATEWAY)
def stream_flows(seen: Flow) -> Remarks:
    """A stream's first event passes the proxy while the stream is still open.

    Fix: Have the proxy buffer no response (for nginx, proxy_buffering off), or send
    X-Accel-Buffering: no with each stream.
    """
    sent = require_reply(seen.call)
    if sent.exchange.media_type != EVENT_STREAM:
        raise Blocked("the reply was no stream", "call/method")
    if not seen.first_event_passed:
        yield Finding(
            f"expected the first event at once, and the proxy kept it for {HOLD_SECONDS} s, "
            "until the stream ended",
            [sent.exchange],
            FailureKind.TIMEOUT,
        )
    yield Note("the first event passed while the stream was open")


def _verdict(reader: Check[Any], seen: object) -> Result:
    result = evaluate(reader, Observation(seen), "", "", Redactor())
    assert result is not None
    return result


_READERS: dict[type, tuple[Check[Any], ...]] = {
    Tampered: (version.survives_stripping, version.absent_is_legacy),
    Routed: (routing,),
    Flow: (stream_flows,),
}


@check(
    "platform/proxy-agrees",
    on=scenarios.COMPARED,
    when=on_a_platform,
    level=INTEROP,
    spec="",
    side=Side.GATEWAY,
)
def proxy_agrees(seen: ProxyComparison) -> Remarks:
    """A control: a real proxy gives the same verdicts as our gateway when both do the same.

    Fix: Trust the real proxy's verdict, and report the difference to a2a-interop.
    """
    results = [
        [_verdict(reader, each) for each in (seen.real, seen.ours)]
        for reader in _READERS[type(seen.real)]
    ]
    telling = [both for both in results if any(r.verdict is not Verdict.BLOCKED for r in both)]
    if not telling:
        raise Blocked(results[0][0].message, results[0][0].blocked_by)
    for real, ours in telling:
        if real.verdict is not ours.verdict:
            yield Finding(
                f"{real.check} gave {ours.verdict} through our gateway, "
                f"and {real.verdict} through {seen.name}: {real.message}"
            )
    agreed = ", and ".join(f"{real.verdict} for {real.check}" for real, _ in telling)
    yield Note(f"{seen.name} and our gateway both give {agreed}")
