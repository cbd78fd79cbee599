"""Calls an agent by CrewAI's A2A delegation, and reports what the crew returns."""

import math
from collections.abc import AsyncIterator, MutableMapping
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from crewai.a2a import A2AClientConfig
from crewai.a2a.auth import ClientAuthScheme, TLSConfig
from crewai.a2a.updates import PollingConfig
from crewai.a2a.utils.agent_card import _afetch_agent_card_cached
from delegation import Delegation
from webhook import open_webhook

from kit.driving import Call, Send, call_handler, drive


# remedy: extension-header
class HeaderAuth(ClientAuthScheme):
    headers: dict[str, str]

    async def apply_auth(
        self, client: httpx.AsyncClient, headers: MutableMapping[str, str]
    ) -> MutableMapping[str, str]:
        return {**headers, **self.headers}


# end of remedy


def credentials(call: Call, resources: AsyncExitStack) -> ClientAuthScheme | None:
    tls = None
    if "ca" in call.tls:
        roots = Path(resources.enter_context(TemporaryDirectory()), "roots.pem")
        roots.write_text(call.tls["ca"])
        tls = TLSConfig(ca_cert_path=roots)
    return HeaderAuth(headers=call.headers, tls=tls) if call.headers or tls else None


async def forget_card(url: str) -> None:
    """CrewAI keeps a card for five minutes, and each call must start as a new process would."""
    cache = _afetch_agent_card_cached.cache
    for key in list(await cache.raw("keys")):
        if url in key:
            await cache.delete(key)


async def settings_for(call: Call, resources: AsyncExitStack) -> dict[str, Any]:
    """What the call asks for. All else is left as CrewAI ships it, which is to stream."""
    settings: dict[str, Any] = {
        "endpoint": call.card_url,
        "auth": credentials(call, resources),
        "extensions": call.extensions,
        "transport": {"preferred": call.binding, "supported": [call.binding]},
    }
    if call.options.get("extension_header"):
        extensions, headers = call.extensions, call.headers
        # remedy: extension-header
        auth = HeaderAuth(headers=headers | {"X-A2A-Extensions": ",".join(extensions)})
        # end of remedy
        settings["auth"] = auth
    if not call.default_timeout:
        settings["timeout"] = math.ceil(call.timeout)
    match call.options.get("updates", "streaming" if call.streaming else "polling"):
        case "push":
            settings["updates"] = await resources.enter_async_context(open_webhook(call.timeout))
        case "polling":
            settings["updates"] = PollingConfig(interval=0.05)
    return settings


@asynccontextmanager
async def connect(call: Call) -> AsyncIterator[Send]:
    await forget_card(call.card_url)
    async with AsyncExitStack() as resources:
        settings = await settings_for(call, resources)
        if call.options.get("trust_status"):
            # remedy: trust-status
            config = A2AClientConfig(trust_remote_completion_status=True, **settings)
            # end of remedy
        else:
            config = A2AClientConfig(**settings)
        yield resources.enter_context(closing(Delegation(config))).send


drive("crewai", ["crewai", "a2a-sdk"], {"call": call_handler(connect)})
