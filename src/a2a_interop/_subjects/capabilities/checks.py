"""Optional features: those that the card declares work, and the others are refused."""

import json
from dataclasses import replace

from a2a_interop._core import INTEROP, MUST, Blocked, Finding, Note, Remarks, check
from a2a_interop._drivers.messages import Received
from a2a_interop._kit.script import EXTENDED_SKILL
from a2a_interop._peers.pair import Call
from a2a_interop._results import FailureKind, Side
from a2a_interop._subjects.calls.scenarios import OperationCall
from a2a_interop._subjects.capabilities import scenarios
from a2a_interop._subjects.capabilities.scenarios import BindingComparison, Bound
from a2a_interop._subjects.diagnosis import call_failure_kind, wrong_answer
from a2a_interop._subjects.findings import (
    Attempts,
    has_code,
    require_allowed,
    unexpected,
    unless_unproven,
    wrong_refusals,
)
from a2a_interop._subjects.legacy_rules import in_0_3
from a2a_interop._text import plural, quote
from a2a_interop._wire.lenient import as_objects
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import ErrorCode
from a2a_interop._wire.refusals import is_error


def _refused_as_undeclared(seen: Attempts, code: ErrorCode) -> Remarks:
    """With no task of ours to name, "no such task" is right too, and shows nothing."""
    is_shown = any(is_error(outcome, code) for outcome in seen.outcomes.values())
    unproven = None if is_shown else Blocked("the agent only said that it has no such task")
    return unless_unproven(wrong_refusals(seen, code), unproven)


@check("card/undeclared-streaming", on=scenarios.streams_undeclared, level=MUST, spec="3.3.4")
def undeclared_streaming(seen: Attempts) -> Remarks:
    """An agent that does not declare streaming refuses it with UnsupportedOperationError.

    Fix: Set capabilities.streaming to true, or refuse streams with UnsupportedOperationError.
    """
    return _refused_as_undeclared(seen, ErrorCode.UNSUPPORTED_OPERATION)


@check("card/undeclared-push", on=scenarios.push_undeclared, level=MUST, spec="3.3.4")
def undeclared_push(seen: Attempts) -> Remarks:
    """An agent that does not declare push notifications refuses each operation on their configs.

    Fix: Set capabilities.pushNotifications to true, or refuse its four operations with
    PushNotificationNotSupportedError.
    """
    return _refused_as_undeclared(seen, ErrorCode.PUSH_NOTIFICATION_NOT_SUPPORTED)


@check(
    "card/undeclared-extended-card", on=scenarios.extended_card_undeclared, level=MUST, spec="3.3.4"
)
def undeclared_extended_card(seen: Attempts) -> Remarks:
    """An agent that does not declare an extended card refuses the request for one.

    Fix: Set capabilities.extendedAgentCard to true, or refuse with UnsupportedOperationError.
    """
    yield from wrong_refusals(seen, ErrorCode.UNSUPPORTED_OPERATION)


@check("card/declared-extended-card", on=scenarios.extended_card, level=MUST, spec="3.1.11")
def declared_extended_card(outcome: Outcome) -> Remarks:
    """An agent that declares an extended card gives it, or says that none is configured.

    0.3 makes the method optional whatever the card says, so there a failure is `interop`.

    Fix: Serve the extended card, or set capabilities.extendedAgentCard to false.
    """
    require_allowed(outcome, "read the extended card")
    if has_code(outcome, ErrorCode.EXTENDED_AGENT_CARD_NOT_CONFIGURED):
        yield Note("the agent says that no extended card is configured")
    elif is_error(outcome, ErrorCode.EXTENDED_AGENT_CARD_NOT_CONFIGURED):
        raise Blocked(f"got {outcome.describe()}, which does not say why there is no extended card")
    elif not outcome.succeeded:
        finding = unexpected("the extended card, which the card declares", outcome)
        yield replace(finding, level=in_0_3(INTEROP, outcome))


@check("call/binding", on=scenarios.BOUND, level=INTEROP, spec="5.2")
def binding(seen: Bound) -> Remarks:
    """A call over HTTP+JSON or gRPC uses that binding, and gets the answer.

    Fix: Serve each binding that the card lists, and use the one that the caller asked for.
    """
    call = seen.call
    if others := {sent.dialect.binding for sent in call.sends} - {seen.binding}:
        message = f"asked for {seen.binding}, and the client used {min(others)}"
        yield Finding(message, call.exchanges, side=Side.CLIENT)
    elif not call.is_answered:
        yield wrong_answer(call, context=f"over {seen.binding}, ")
    yield Note(f"the caller got the answer over {seen.binding}")


def _meaning(received: Received) -> dict[str, str]:
    """What must not depend on the binding. Ids, times and the words of an error may."""
    if received.outcome == "failure":
        return {"outcome": "failure"}
    files = [
        {name: part.get(name) or None for name in ("raw", "url", "mediaType", "filename")}
        for part in received.attachments
    ]
    # The data of a wait may be a function call, whose id is new each time.
    data = [part.get("data") for part in received.attachments if received.outcome == "answer"]
    return {
        "outcome": received.outcome,
        "state": received.reply.state,
        "carrier": received.reply.carrier or "",
        "text": received.answer,
        "files": json.dumps(files),
        "data": json.dumps(data, sort_keys=True),
    }


@check("call/bindings-agree", on=scenarios.COMPARED, level=MUST, spec="5.1")
def bindings_agree(comparisons: list[BindingComparison]) -> Remarks:
    """Parts, a streamed tool call, a question and a failure each come out as over JSON-RPC.

    Fix: Serve every binding from one request handler.
    """
    for each in comparisons:
        usual, other = _meaning(each.usual.received), _meaning(each.other.received)
        if name := next((name for name in usual if usual[name] != other.get(name)), None):
            yield Finding(
                f"expected the same {name} for {each.request}, got {quote(usual[name])} over "
                f"JSONRPC and {quote(other[name])} over {each.binding}",
                [*each.usual.exchanges, *each.other.exchanges],
                FailureKind.CONTENT,
            )
    yield Note(f"{plural(len(comparisons), 'request')} came out as over JSONRPC")


@check("card/extended", on=scenarios.EXTENDED_CARD, level=INTEROP, spec="3.1.11")
def extended(call: OperationCall) -> Remarks:
    """The caller gets the extended card, with the skill that the public card does not list.

    Over the HTTP bindings the gateway demands a bearer token for it.

    Fix: Serve the extended card, and ask for it with the caller's credentials.
    """
    received = call.received
    skills = [skill.get("id") for skill in as_objects((received.card or {}).get("skills"))]
    if EXTENDED_SKILL["id"] not in skills:
        got = "a card without its extra skill" if received.card else received.describe()
        message = f"expected the extended card, got {got}"
        yield Finding(message, call.exchanges, call_failure_kind(received, call.exchanges))
    yield Note("the caller got the extended card")


@check("rpc/extension", on=scenarios.WITH_EXTENSION, level=INTEROP, spec="4.6.1")
def extension(call: Call) -> Remarks:
    """An extension that the caller asks for, beside an unknown one, reaches the agent.

    Fix: Send A2A-Extensions, read it as a list, and ignore an optional extension that is unknown.
    """
    if not call.is_answered:
        yield wrong_answer(call)
    yield Note("the agent saw its extension, and ignored the unknown one")
