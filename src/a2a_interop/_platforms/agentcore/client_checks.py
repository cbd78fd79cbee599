"""What AgentCore needs of a client: one session, its errors kept, and no blind retry."""

from a2a_interop._core import INTEROP, Finding, Note, Remarks, check
from a2a_interop._peers.pair import Call
from a2a_interop._platforms.agentcore.runtime import (
    SESSION_HEADER,
    RuntimeFailure,
    describe_whole,
    runtime_failure,
)
from a2a_interop._platforms.agentcore.scenarios import FAILURES, NOT_TO_BE_RETRIED
from a2a_interop._results import Side
from a2a_interop._subjects.diagnosis import require_send
from a2a_interop._subjects.hosting.scenarios import HOSTED, Hosted, tries_the_client
from a2a_interop._text import plural


@check(
    "platform/session-pinned",
    on=HOSTED,
    when=tries_the_client,
    level=INTEROP,
    spec="",
    side=Side.CLIENT,
)
def session_pinned(seen: Hosted) -> Remarks:
    """The session id that the caller chose is on each request.

    For a request without one, AgentCore starts a new microVM, which knows no earlier task.

    Fix: Put the caller's headers on every request, the card's included.
    """
    call = seen.hosted_call.call
    require_send(call, "platform/answer")
    for exchange in call.exchanges:
        if SESSION_HEADER not in exchange.request_headers:
            what = "card request" if exchange in call.card_fetches else "call"
            yield Finding(f"expected the caller's session id on the {what}, got none", [exchange])
    yield Note(f"{plural(len(call.exchanges), 'request')} carried the caller's session id")


@check(
    "platform/error-kept", on=list(FAILURES.values()), level=INTEROP, spec="9.5", side=Side.CLIENT
)
def error_kept(call: Call) -> Remarks:
    """A JSON-RPC error under a real HTTP status reaches the caller with its code or message.

    AgentCore sends its own errors so. Its two conflicts differ only in their messages, and only
    one of them may be retried, so there the message must arrive.

    Fix: Read the JSON-RPC error in the body before raising for the HTTP status.
    """
    sent, error = require_send(call, "platform/answer"), call.received.error
    assert sent.error
    marks = [sent.error.message]
    if sent.error.code != RuntimeFailure.CONFLICT.code:
        marks.append(str(sent.error.code))
    if not error or not any(mark in error.whole_text for mark in marks):
        message = f"the platform gave {describe_whole(sent)}, and the caller only got "
        yield Finding(message + call.received.describe(), [sent.exchange])
    yield Note(f"the caller was told of {describe_whole(sent)}")


@check(
    "platform/no-blind-retry", on=NOT_TO_BE_RETRIED, level=INTEROP, spec="3.3.1", side=Side.CLIENT
)
def no_blind_retry(call: Call) -> Remarks:
    """A message is not sent again after a lasting error, or when its outcome is unknown.

    The agent may have done the work, and need not notice that it has seen the message before.

    Fix: Send a message again only after throttling, or a session operation in progress.
    """
    sent = require_send(call, "platform/answer")
    after = describe_whole(sent) if runtime_failure(sent) else "a reply that was lost"
    if len(call.sends) > 1:
        sends = plural(len(call.sends), "send")
        yield Finding(f"expected no second send after {after}, got {sends}", call.exchanges)
    yield Note(f"the message was sent once, and not again after {after}")
