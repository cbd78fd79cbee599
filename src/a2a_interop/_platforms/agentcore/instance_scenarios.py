"""What a platform does to a server itself: it pings it, and starts it anew."""

from contextlib import AsyncExitStack
from dataclasses import replace

import httpx

from a2a_interop._config import OwnServer
from a2a_interop._core.check import Blocked, Unsupported
from a2a_interop._core.scenario import Scenario
from a2a_interop._peers.agent_stack import AgentStack
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.own_server import OwnDeployment
from a2a_interop._peers.pair import Pair
from a2a_interop._peers.running_server import RunningServer
from a2a_interop._platforms.agentcore.container_checks import Restart
from a2a_interop._platforms.agentcore.container_scenarios import Pings, ping_while_idle
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._subjects.calls.prompts import NO_TASK
from a2a_interop._subjects.hosting.scenarios import site_of, without_platform
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation

_TIMEOUT = 60


def _own_settings(pair: Pair) -> OwnServer | None:
    stack = pair.deployment.stack
    if isinstance(stack, AgentStack) and isinstance(stack.settings, OwnServer):
        return stack.settings
    return None


async def _pings(pair: Pair) -> Pings:
    site, manifest = site_of(pair), pair.deployment.stack.manifest
    is_bound = not manifest.scripted or "agentcore" in pair.deployment.stack.name
    async with httpx.AsyncClient(transport=httpx.ASGITransport(site.container.upstream)) as http:
        return Pings(await ping_while_idle(http, site.container.origin, _TIMEOUT), is_bound)


async def _port(pair: Pair) -> int:
    settings = _own_settings(pair)
    if not settings or not (settings.image or settings.dockerfile):
        raise Unsupported("this server is no image of your own, so the harness chooses its port")
    return settings.port


def _another_instance(pair: Pair, http: httpx.AsyncClient) -> Deployment:
    first = pair.deployment
    manifest = first.stack.manifest.model_copy(update={"variants": {}})
    stack = replace(first.stack, manifest=manifest, added_variants={})
    if settings := _own_settings(pair):
        assert isinstance(first, OwnDeployment) and isinstance(stack, AgentStack)
        return OwnDeployment(stack, settings, http, first.redactor)
    return Deployment(stack, "another-instance", http)


async def _get_task(http: httpx.AsyncClient, site: RunningServer, sent: Outcome) -> Outcome:
    """As the caller who sent the message."""
    headers = dict(sent.exchange.request_headers)
    for name in ("host", "content-length"):
        headers.pop(name, None)
    client = ReferenceClient(http, site.url, sent.dialect, timeout=_TIMEOUT).with_headers(headers)
    async with site.in_use, site.front.watch():
        return await client.call(Operation.GET_TASK, {"id": sent.reply.task_id})


async def _restart(pair: Pair) -> Restart:
    bare = without_platform(pair)
    # A plain prompt may get a bare Message.
    call = await bare.call("chunks")
    if not call.sends or not call.sends[0].succeeded:
        raise Blocked(f"the caller got {call.received.describe()}", "call/answer")
    sent = call.sends[0]
    if not sent.reply.task_id:
        raise Blocked(NO_TASK)
    async with AsyncExitStack() as cleanup:
        http = httpx.AsyncClient(verify=False, trust_env=False, timeout=_TIMEOUT)
        await cleanup.enter_async_context(http)
        second = _another_instance(pair, http)
        await second.start(pair.runtime, "unused", cleanup)
        before = await _get_task(http, bare.site, sent)
        return Restart(before, await _get_task(http, second.sites[""], sent))


# Played first and alone, since a call would rightly change the status.
PINGS = Scenario(_pings, any_agent=True, timed=True)
PORT = Scenario(_port, any_agent=True)
RESTART = Scenario(_restart, any_agent=True)
