"""How a careful caller treats AgentCore Runtime: one session, and few retries."""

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
    RuntimeFailure,
    describe_whole,
    runtime_failure,
)
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.outcome import Outcome, decode
from a2a_interop._wire.protocol import Binding, Dialect, Operation

BACKOFF_SECONDS = (0.5, 1, 2, 4)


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

    def pause_after_card(self, exchange: Exchange, retries: int) -> float | None:
        """The card's request is a session's first, so it is the likeliest to meet a busy one."""
        refusal = decode(Operation.EXTENDED_CARD, Dialect(Binding.JSONRPC), exchange)
        if runtime_failure(refusal) is RuntimeFailure.SESSION_BUSY:
            return _backoff(retries)
        return super().pause_after_card(exchange, retries)

    def pause_after_call(self, outcome: Outcome, retries: int, is_in_use: bool) -> float | None:
        """A send whose reply was lost is never repeated: the agent may have done the work."""
        return _backoff(retries) if _may_retry(outcome) else None

    def why_busy(self, outcome: Outcome) -> str | None:
        stayed_busy = (
            f"the platform stayed busy: {describe_whole(outcome)}" if _may_retry(outcome) else None
        )
        return super().why_busy(outcome) or stayed_busy


def _may_retry(outcome: Outcome) -> bool:
    failure = runtime_failure(outcome)
    return failure is not None and failure.retry_reason is not None


def _backoff(retries: int) -> float | None:
    return next(iter(BACKOFF_SECONDS[retries:]), None)


PLATFORM = _AgentCore("agentcore", ends_tls=True)
