"""What must come through a gateway, beyond a plain call and a stream."""

from a2a_interop._core import INTEROP, Blocked, Finding, Note, Remarks, check
from a2a_interop._gateway.forwarding import UNREACHED
from a2a_interop._peers.pair import Call
from a2a_interop._platforms.real_gateways import forwarding_scenarios as scenarios
from a2a_interop._platforms.real_gateways.forwarding_scenarios import (
    LARGE_MEGABYTES,
    FetchedTask,
    Refusal,
)
from a2a_interop._platforms.real_gateways.scenarios import HOLD_SECONDS
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.diagnosis import require_send
from a2a_interop._subjects.hosting.scenarios import HostedCall
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import as_text, object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import VERSION_HEADER


def _ending(exchange: Exchange) -> str:
    """If a gateway closes the connection, the 502 that the caller gets is our own."""
    has_hung_up = exchange.status is None or exchange.body.startswith(UNREACHED.encode())
    return "hung up" if has_hung_up else f"answered HTTP {exchange.status}"


@check(
    "platform/large-message",
    on=scenarios.LARGE_MESSAGE,
    level=INTEROP,
    spec="4.1.6",
    side=Side.GATEWAY,
)
def large_message(seen: HostedCall) -> Remarks:
    """A message of 2 MB, as with a photograph in it, passes the gateway.

    Fix: Raise the gateway's limit on a request's body, or have callers send files by URL.
    """
    sent, delivered = require_send(seen.call, "platform/answer"), seen.delivered.sends
    if delivered and not delivered[0].succeeded:
        raise Blocked(f"the server itself gave {delivered[0].describe()}")
    if not seen.call.is_answered:
        expected = f"expected a message of {LARGE_MEGABYTES} MB to"
        message = (
            f"{expected} be answered, as the server did, got {sent.describe()}"
            if delivered
            else f"{expected} reach the server, and the gateway {_ending(sent.exchange)}"
        )
        yield Finding(message, [sent.exchange], FailureKind.TRANSPORT)
    yield Note(f"a message of {LARGE_MEGABYTES} MB was answered")


@check(
    "platform/slow-reply", on=scenarios.SLOW_REPLIES, level=INTEROP, spec="3.2.2", side=Side.GATEWAY
)
def slow_reply(seen: Call) -> Remarks:
    """The gateway waits 5 s for a reply, and through a pause of 5 s in a stream.

    A real agent may take minutes. A pass shows only that no timeout is shorter than 5 s.

    Fix: Set the gateway's timeouts above the agent's longest silence.
    """
    if not seen.is_answered:
        exchange = require_send(seen).exchange
        what = "through a pause in a stream" if seen.streaming else "for a reply"
        how = "cut the response short" if exchange.status == 200 else _ending(exchange)
        message = f"expected the gateway to wait {HOLD_SECONDS} s {what}, and it {how}"
        yield Finding(message, [exchange], FailureKind.TIMEOUT)
    yield Note(f"the answer came through after {HOLD_SECONDS} s of silence")


def _as_forwarded(outcome: Outcome) -> str:
    request = outcome.exchange
    method = as_text(object_in(request.request_body).get("method")) or request.method
    version = request.request_headers.get(VERSION_HEADER)
    header = f"{VERSION_HEADER} {quote(version)}" if version else f"no {VERSION_HEADER}"
    return f"{quote(method)} with {header}"


def _briefly(outcome: Outcome) -> str:
    """Without the words of an error, which the evidence has."""
    error, exchange = outcome.error, outcome.exchange
    if error and error.code is not None:
        return f"error {error.code}" + f" under HTTP {exchange.status}" * (exchange.status != 200)
    if exchange.status == 200 and not exchange.body.strip():
        return "an empty HTTP 200"
    return exchange.describe() if error else outcome.describe()


@check(
    "platform/get-task", on=scenarios.FETCHED_TASK, level=INTEROP, spec="3.1.3", side=Side.GATEWAY
)
def get_task(seen: FetchedTask) -> Remarks:
    """A task that was made through the gateway can be fetched through it, as it can without.

    Fix: Have the gateway forward every method, in a version that the agent's card offers.
    """
    fetched, delivered = seen.fetched, seen.delivered.operations
    if not fetched.operations:
        raise Blocked(f"the client sent no GetTask, and got {fetched.received.describe()}")
    if not fetched.state or fetched.ids["task_id"] != seen.task_id:
        asked = fetched.operations[0]
        how = f"sent it on as {_as_forwarded(delivered[0])}" if delivered else "kept it"
        got = "another task" if fetched.state else _briefly(asked)
        yield Finding(
            f"the gateway {how}: expected GetTask to give the task, got {got}",
            [asked.exchange, *(each.exchange for each in delivered[:1])],
        )
    yield Note("GetTask gave the task through the gateway")


@check(
    "platform/error-forwarded", on=scenarios.REFUSED, level=INTEROP, spec="3.3.2", side=Side.GATEWAY
)
def error_forwarded(seen: Refusal) -> Remarks:
    """An error of the agent's reaches the caller with its code.

    The caller sends a message to a task that does not exist, and subscribes to one.

    Fix: Pass a JSON-RPC error on as it is, so that a caller can tell its own mistake from an
    outage.
    """
    if not (seen.at_client.operations and seen.at_server.operations):
        raise Blocked("the request never reached the server", "platform/answer")
    at_client, at_server = seen.at_client.operations[0], seen.at_server.operations[-1]
    if not at_server.error or at_server.error.code is None:
        raise Blocked(f"the server gave no error of the protocol, but {at_server.describe()}")
    if not at_client.error or at_client.error.code != at_server.error.code:
        message = f"expected the server's error {at_server.error.code}, got {_briefly(at_client)}"
        yield Finding(message, [at_client.exchange, at_server.exchange])
    yield Note(f"the caller got the server's error {at_server.error.code}")
