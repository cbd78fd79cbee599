"""Pairs whose plain call goes wrong."""

from dataclasses import replace
from itertools import count

from starlette.responses import Response
from starlette.types import ASGIApp

from a2a_interop._faults.altered_client import miscalling, misreading
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.proof import pair_proof
from a2a_interop._faults.responses import editing_replies
from a2a_interop._gateway.ingress import before_request
from a2a_interop._kit.hosting import Build, Site
from a2a_interop._kit.script import Script
from a2a_interop._subjects.calls.checks import answer, latency, method, provider_error, tool_ran
from a2a_interop._subjects.calls.scenarios import PLAIN, WITH_TOOL
from a2a_interop._wire.reply import parts_of, text_of


def _failing_after_one_call(inner: ASGIApp) -> ASGIApp:
    calls, down = count(), Response(status_code=503)
    fail = before_request(lambda scope: down if scope["method"] == "POST" and next(calls) else None)
    return fail(inner)


def _running_the_tool_twice(usual: Build) -> Build:
    async def build(site: Site, script: Script) -> ASGIApp:
        repeat = editing_replies(lambda _: script.lookup_code(script.tool_calls[-1]))
        return repeat(await usual(site, script))

    return build


PROOFS = [
    pair_proof("the reference pair", [answer, method, latency, tool_ran, provider_error]),
    pair_proof(
        "a client that doubles the answer",
        [answer],
        "2 times over",
        client=misreading(lambda reply: reply.answer * 2),
    ),
    pair_proof(
        "a client that returns the prompt",
        [answer],
        "the caller's own prompt",
        client=misreading(lambda reply: text_of(parts_of(reply.history[0]))),
    ),
    pair_proof(
        "a client that never streams",
        checks_on(PLAIN[1], answer, method),
        {"call/method": "the client sent SendMessage"},
        client=miscalling(lambda asked: replace(asked, streaming=False)),
    ),
    pair_proof(
        "a server that answers only once", [latency], "on call 2 of 4", app=_failing_after_one_call
    ),
    pair_proof(
        "a server that runs its tool twice",
        checks_on(WITH_TOOL[0], tool_ran),
        "2 calls for 1 message",
        server=_running_the_tool_twice,
    ),
    pair_proof(
        "a client that hides a provider's error",
        [provider_error],
        "expected a provider's error",
        client=misreading(lambda reply: "All done."),
    ),
]
