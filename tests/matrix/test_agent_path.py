"""A server whose vendor puts the agent below the root, as LangGraph's does."""

from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
from pydantic import ValidationError

from a2a_interop._peers.running_server import plan_server
from a2a_interop._platforms.choice import ChosenPlatforms
from a2a_interop._platforms.real_gateways.running import RunningGateways
from a2a_interop._redaction import Redactor
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._stacks.catalogue import shipped_stacks
from a2a_interop._stacks.gateway import with_own
from a2a_interop._stacks.manifest import Manifest

[STACK] = [each for each in shipped_stacks() if each.name == "langgraph"]
PATH = STACK.manifest.path


@pytest.fixture
async def planning():
    async with AsyncExitStack() as cleanup:
        runtime = ProcessRuntime(print)
        cleanup.push_async_callback(runtime.close)
        yield runtime, cleanup


@pytest.mark.parametrize(("variant", "prefix"), [("", ""), ("path-prefix", "/agents/interop")])
async def test_callers_are_given_the_path_and_the_server_is_not(planning, variant, prefix):
    server = await plan_server(STACK.variants[variant], *planning)

    assert server.public_url == f"{server.front.origin}{prefix}/"
    assert server.url == f"{server.front.origin}{prefix}{PATH}/"


@pytest.mark.parametrize(
    ("name", "set_up", "dialled"),
    [("nginx", "nginx-prefix", f"/agents/interop{PATH}/"), ("litellm", "litellm", "/a2a/agent")],
)
async def test_a_proxy_passes_the_path_on_and_litellm_is_told_it(planning, name, set_up, dialled):
    gateway = with_own([])[name]
    variant = replace(STACK, added_variants=gateway.variants_for(STACK)).variants[set_up]

    server = await RunningGateways(planning[1], Redactor(), print).plan(gateway, variant, *planning)

    assert server.url == server.front.origin + dialled
    is_told = any(PATH.encode() in each for each in server.rendered.files.values())
    assert is_told == (name == "litellm")


def test_a_platform_that_calls_only_the_root_leaves_it_out():
    hosted = ChosenPlatforms(["agentcore", "cloud-run"]).before(STACK)

    assert {each.platform for each in hosted.variants.values()} == {None, "cloud-run"}


@pytest.mark.parametrize("path", ["a2a", "/a2a/", "/a2a?id=1", "//host"])
def test_a_path_that_cannot_follow_a_url_is_refused(path):
    with pytest.raises(ValidationError, match="path"):
        Manifest(description="An agent.", command=["agent"], path=path)
