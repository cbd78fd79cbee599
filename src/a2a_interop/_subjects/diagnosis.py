"""Says how a client stack's call went wrong, in the same words for every check of a pair."""

import re
from collections.abc import Sequence
from dataclasses import replace

from a2a_interop._core import Blocked, Finding, Remarks
from a2a_interop._drivers.messages import Received
from a2a_interop._peers.pair import Call
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.findings import DENIALS, denial
from a2a_interop._text import quote
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import as_object
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation
from a2a_interop._wire.provider_errors import is_provider_error
from a2a_interop._wire.reply import Carrier

# An SDK may wrap the real error several times, so the whole chain of causes is searched.
_NAMES_A_DENIAL = re.compile(
    r"(?<![\w.:-])40[13]\b|unauthori[sz]ed|unauthenticated|authentication failed", re.IGNORECASE
)
_NAMES_A_TIMEOUT = re.compile(r"time[d ]*out|deadline|within [\d.]+ s\b", re.IGNORECASE)
_NAMES_THE_NETWORK = re.compile(r"connect|network|bind address|certificate", re.IGNORECASE)


def call_failure_kind(received: Received, exchanges: Sequence[Exchange] = ()) -> FailureKind:
    """What the gateway saw outranks what the SDK says."""
    statuses = {exchange.status for exchange in exchanges}
    error = received.error.whole_text if received.error else ""
    if statuses.intersection(DENIALS) or (not exchanges and _NAMES_A_DENIAL.search(error)):
        return FailureKind.AUTHENTICATION
    if is_provider_error(received.error.message if received.error else received.answer):
        return FailureKind.PROVIDER
    if received.hung or _NAMES_A_TIMEOUT.search(error):
        return FailureKind.TIMEOUT
    if 502 in statuses or _NAMES_THE_NETWORK.search(error):
        return FailureKind.TRANSPORT
    return FailureKind.CONTENT if received.outcome == "answer" else FailureKind.PROTOCOL


def failed_call(message: str, call: Call) -> Finding:
    return Finding(message, call.exchanges, call_failure_kind(call.received, call.exchanges))


def with_values(finding: Finding, expected: str, received: Received) -> Finding:
    """For a report that shows the two side by side."""
    got = received.error.whole_text if received.error else received.answer
    return replace(finding, expected=expected, received=got)


def wrong_answer(call: Call, side: Side | None = None, *, context: str = "") -> Finding:
    """For a call that is not `is_answered`."""
    received = call.received
    got = received.describe()
    if received.outcome == "answer":
        if received.answer == call.prompt:
            got = "the caller's own prompt"
        elif call.expected and (times := received.answer.count(call.expected)) > 1:
            got = f"it {times} times over"
    message = f"{context}expected {quote(call.expected) if call.expected else 'an answer'}"
    finding = replace(failed_call(f"{message}, got {got}", call), side=side)
    if exact := _against_the_wire(call, got):
        finding = replace(
            finding, message=f"{message}, got {exact}", former_message=finding.message
        )
    return with_values(finding, call.expected, received)


def _against_the_wire(call: Call, got: str) -> str | None:
    """How an answer that the server did send was lost. It reads the same for any agent."""
    wanted = call.expected.rstrip()
    sent = next((each for each in call.operations if each.reply.answer.rstrip() == wanted), None)
    if sent is None or not call.expected or call.received.outcome != "answer":
        return None
    reply, answer = sent.reply, call.received.answer
    chunks = [part["text"] for part in reply.parts if "text" in part]
    if reply.carrier is Carrier.ARTIFACT and chunks[1:] and answer == chunks[-1]:
        return f"only its last chunk, {quote(answer)}"
    if answer not in ("", call.prompt):
        return None
    updates = [
        as_object(each["artifactUpdate"]) for each in sent.results if "artifactUpdate" in each
    ]
    is_unclosed = updates and not any(update.get("lastChunk") for update in updates)
    places: dict[Carrier | None, str] = {
        Carrier.MESSAGE: "in a message",
        Carrier.ARTIFACT: "in chunks with no lastChunk" if is_unclosed else "in an artifact",
        Carrier.STATUS: "only in the final status message",
        Carrier.HISTORY: "only in progress messages" if reply.progress else "only in the history",
    }
    return f"{got}, and the answer was {places[reply.carrier]}" if reply.carrier else None


def require_send(call: Call, by: str | None = "call/answer") -> Outcome:
    """The message as the gateway saw it."""
    if not call.sends:
        raise Blocked(f"the client sent no message, and got {call.received.describe()}", by)
    return call.sends[0]


def require_reply(call: Call) -> Outcome:
    """The server's reply on the wire, whatever the client made of it."""
    sent = require_send(call)
    if not sent.succeeded:
        raise Blocked(f"the server gave {sent.describe()}", by="call/answer")
    return sent


def require_last_reply(call: Call) -> Outcome:
    """The reply that should hold the answer. For a client that polls, that is its last GetTask.

    What the server would have said or done after the caller left is not held against it.
    """
    sent = require_reply(call)
    polls = [each for each in call.operations if each.operation is Operation.GET_TASK]
    last = polls[-1] if polls and not sent.reply.is_settled else sent
    # How much of a stream passed before its reader raised is a matter of chance.
    is_cut_short = call.received.error if last.operation.streams else not last.reply.is_settled
    if is_cut_short:
        raise Blocked(f"the caller left with {call.received.describe()}", by="call/answer")
    return last


def require_text(call: Call) -> str:
    """Some answer that reached the caller, right or wrong."""
    if call.received.outcome != "answer" or not call.received.answer:
        raise Blocked(f"the caller got {call.received.describe()}", by="call/answer")
    return call.received.answer


def unnamed_denial(call: Call, status: int | None) -> Remarks:
    """For a call that was refused with `status`."""
    error = call.received.error
    if not error or not _NAMES_A_DENIAL.search(error.whole_text):
        got = call.received.describe()
        yield denial(f"expected an error that names the {status}, got {got}", *call.exchanges)
