"""The platform checks that need no card, since they explain why there is none."""

from typing import Any

from a2a_interop._config import Target
from a2a_interop._core.check import Check
from a2a_interop._credentials.access import Access
from a2a_interop._peers.discovery import Discovery
from a2a_interop._platforms.agentcore.target import is_bare_container
from a2a_interop._subjects.hosting.ingress_checks import AT_THE_ENTRANCE
from a2a_interop._subjects.hosting.ingress_scenarios import IngressAccess, try_the_entrance


async def at_the_entrance(
    access: Access, target: Target, discovery: Discovery
) -> list[tuple[Check[Any], IngressAccess]]:
    checks = AT_THE_ENTRANCE.get(target.platform)
    has_no_entrance = target.platform == "agentcore" and is_bare_container(target)
    if not checks or has_no_entrance or target.card_only or discovery.exchanges[0].status is None:
        return []
    seen = await try_the_entrance(access, discovery, target.exchange_timeout)
    return [(check, seen) for check in checks]
