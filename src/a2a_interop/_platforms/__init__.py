"""Models of hosting platforms' ingress, built from the vendors' documents, and a real nginx."""

from collections.abc import Mapping
from contextlib import AsyncExitStack

from a2a_interop._peers.running_server import RunningServer
from a2a_interop._platforms.agentcore import model as agentcore
from a2a_interop._platforms.cloud_run import model as cloud_run
from a2a_interop._platforms.container_apps import model as container_apps
from a2a_interop._platforms.nginx import model as nginx
from a2a_interop._runtimes.base import Runtime
from a2a_interop._stacks.manifest import Variant
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._subjects.hosting.hosted_server import behind_model, behind_nginx

PROFILES = {
    "agentcore": agentcore.PROFILES,
    "cloud-run": cloud_run.PROFILES,
    "container-apps": container_apps.PROFILES,
}


def platform_variants(platform: str) -> Mapping[str, Variant]:
    """The variants that `--platform` adds to every server."""
    if platform == "nginx":
        nginx.find_nginx()
        return {name: proxy.variant(platform) for name, proxy in nginx.PROXIES.items()}
    return {name: profile.variant(platform) for name, profile in PROFILES[platform].items()}


async def plan_platform_site(
    variant: StackVariant, runtime: Runtime, cleanup: AsyncExitStack
) -> RunningServer:
    assert variant.platform
    if variant.platform == "nginx":
        return await behind_nginx(nginx.PROXIES[variant.variant_name], variant, runtime, cleanup)
    return await behind_model(
        PROFILES[variant.platform][variant.variant_name], variant, runtime, cleanup
    )
