"""How a careful caller treats AgentCore Runtime: one session, and few retries."""

import asyncio
import uuid
from dataclasses import dataclass, field

import httpx

from a2a_interop._config import Target
from a2a_interop._core.check import Blocked
from a2a_interop._credentials.access import Access
from a2a_interop._errors import UsageError
from a2a_interop._peers.discovery import Discovery, discover
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._platforms.agentcore.runtime import (
    INVOCATION_PATH,
    SESSION_HEADER,
    SESSION_ID_LENGTHS,
    RuntimeFailure,
    describe_whole,
    runtime_failure,
)
from a2a_interop._reference.client import ReferenceClient
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome, decode
from a2a_interop._wire.protocol import Binding, Dialect, Operation

BACKOFF_SECONDS = (0.5, 1, 2, 4)


def is_bare_container(target: Target) -> bool:
    """The platform speaks only https, so a plain address is the container on its own."""
    return target.url.startswith("http://") and not INVOCATION_PATH.search(target.url)


def with_pinned_session(target: Target) -> Target:
    """Each new session id starts a microVM, which costs seconds and knows no earlier task."""
    if target.platform != "agentcore":
        if target.fresh_sessions:
            raise UsageError("--fresh-sessions needs --platform agentcore")
        return target
    given = httpx.Headers(target.headers).get(SESSION_HEADER)
    if given is None:
        headers = target.headers | {SESSION_HEADER: str(uuid.uuid4())}
        return target.model_copy(update={"headers": headers})
    if len(given) not in SESSION_ID_LENGTHS:
        raise UsageError(
            f"{SESSION_HEADER} takes {SESSION_ID_LENGTHS[0]} to {SESSION_ID_LENGTHS[-1]} "
            f"characters, and this one has {len(given)}; a UUID with its hyphens fits"
        )
    return target


def may_retry(outcome: Outcome) -> bool:
    failure = runtime_failure(outcome)
    return failure is not None and failure.retry_reason is not None


async def find_card(access: Access, target: Target) -> Discovery:
    """The card's request is a session's first, so it is the likeliest to meet a busy one."""
    seen = await discover(access, target.exchange_timeout)
    for pause in BACKOFF_SECONDS if target.platform == "agentcore" else ():
        refusal = decode(Operation.EXTENDED_CARD, Dialect(Binding.JSONRPC), seen.exchanges[0])
        # `discover` itself waits out throttling.
        if seen.card is not None or runtime_failure(refusal) is not RuntimeFailure.SESSION_BUSY:
            break
        await asyncio.sleep(pause)
        seen = await discover(access, target.exchange_timeout)
    return seen


@dataclass
class AgentCoreLine(Endpoint):
    overcome: list[Outcome] = field(default_factory=list)
    """The platform's errors that were followed by another try."""
    lasting: list[Outcome] = field(default_factory=list)
    """Those that were the last word on a request."""

    async def persist(self, operation: Operation, params: Json, client: ReferenceClient) -> Outcome:
        """A send whose reply was lost is never repeated: the agent may have done the work."""
        outcome, errors = await self.attempt(operation, params, client), []
        for pause in BACKOFF_SECONDS:
            if not may_retry(outcome):
                break
            errors.append(outcome)
            await asyncio.sleep(pause)
            outcome = await self.attempt(operation, params, client)
        if client.http is self.client.http:
            self.overcome += errors
            self.lasting += [outcome] if runtime_failure(outcome) else []
        return outcome

    async def call(
        self, operation: Operation, params: Json, *, through: ReferenceClient | None = None
    ) -> Outcome:
        outcome = await super().call(operation, params, through=through)
        if may_retry(outcome):
            raise Blocked(f"the platform stayed busy: {describe_whole(outcome)}")
        return outcome
