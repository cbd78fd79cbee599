"""Requests that cost nothing, and show why an interface refuses the version that it declares."""

from dataclasses import replace

from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._subjects.calls.odd_requests import unknown_id
from a2a_interop._subjects.findings import has_code
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, LEGACY, Dialect, ErrorCode, Operation

IMPOSSIBLE_VERSION = "99.0"
NOT_SPOKEN = (ErrorCode.METHOD_NOT_FOUND, ErrorCode.VERSION_NOT_SUPPORTED)


async def _get_no_task(endpoint: Endpoint, client: ReferenceClient) -> Outcome:
    return await endpoint.persist(Operation.GET_TASK, {"id": unknown_id()}, client)


async def is_spoken(endpoint: Endpoint, dialect: Dialect, claimed: str | None = None) -> bool:
    """With no tenant. Without `claimed`, the request names the version that it is written in."""
    client = replace(endpoint.client, dialect=dialect, tenant="")
    if claimed or dialect.version != endpoint.dialect.version:
        client = client.with_version(claimed or dialect.version)
    return has_code(await _get_no_task(endpoint, client), ErrorCode.TASK_NOT_FOUND)


def declares_legacy_too(endpoint: Endpoint) -> bool:
    """In the same binding, at the same address."""
    legacy = endpoint.interface.url.rstrip("/"), Dialect(endpoint.dialect.binding, LEGACY)
    interfaces = interfaces_of(endpoint.agent.card)
    return any((each.url.rstrip("/"), each.dialect) == legacy for each in interfaces)


async def loses_the_version(endpoint: Endpoint, refused: Outcome, spoken: list[Dialect]) -> bool:
    """Whether A2A-Version is likely to be dropped on the way, so that the agent reads 0.3.

    `refused` is a GetTask in the declared version, and `spoken` what the address serves instead.
    """
    blames_the_version = has_code(refused, ErrorCode.VERSION_NOT_SUPPORTED)
    legacy = Dialect(endpoint.dialect.binding, LEGACY)
    if legacy in spoken:
        # An agent that knows only 0.3 ignores the header too, but has no such error.
        knows_both = blames_the_version or declares_legacy_too(endpoint)
        return knows_both and await is_spoken(endpoint, legacy, IMPOSSIBLE_VERSION)
    if not blames_the_version or spoken:
        return False
    is_later = endpoint.dialect.announced != CURRENT
    if is_later and await is_spoken(endpoint, endpoint.dialect, CURRENT):
        return False
    # An agent that gets the header names the version that we sent, and not 0.3.
    other = await _get_no_task(endpoint, endpoint.client.with_version(IMPOSSIBLE_VERSION))
    words = other.describe()
    return words == refused.describe() or (LEGACY in words and IMPOSSIBLE_VERSION not in words)
