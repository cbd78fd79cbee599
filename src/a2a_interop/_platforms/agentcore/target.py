"""How a careful caller treats AgentCore Runtime: one session, and no message twice."""

import uuid
from urllib.parse import unquote

import httpx

from a2a_interop._config import Target
from a2a_interop._errors import UsageError
from a2a_interop._peers.platform import Platform
from a2a_interop._platforms.agentcore.runtime import (
    INVOCATION_PATH,
    SESSION_HEADER,
    SESSION_ID_LENGTHS,
    describe_own_error,
    runtime_failure,
)
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import Outcome, decode
from a2a_interop._wire.protocol import Binding, Dialect, Operation


class _AgentCore(Platform):
    def prepare(self, target: Target) -> Target:
        """Each new session id starts a microVM, which costs seconds and knows no earlier task."""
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

    def stands_before(self, target: Target) -> bool:
        """The platform speaks only https, so a plain address is the container on its own."""
        return not target.url.startswith("http://") or bool(INVOCATION_PATH.search(target.url))

    def service_in(self, url: str) -> str | None:
        match = INVOCATION_PATH.search(url.partition("?")[0])
        return match and unquote(match[0])

    def is_busy(self, exchange: Exchange) -> bool:
        failure = runtime_failure(_as_reply(exchange)) if exchange.status == 409 else None
        return failure is not None and failure.retry_reason is not None

    def describe(self, exchange: Exchange) -> str:
        return describe_own_error(_as_reply(exchange)) or exchange.describe()


def _as_reply(exchange: Exchange) -> Outcome:
    """The platform's own errors are JSON-RPC ones, whatever the request was."""
    return decode(Operation.GET_TASK, Dialect(Binding.JSONRPC), exchange)


PLATFORM = _AgentCore("agentcore", ends_tls=True, resends_lost_messages=False)
