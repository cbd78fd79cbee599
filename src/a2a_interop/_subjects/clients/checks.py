"""What a client sent to a case, and what its caller received."""

import re

from a2a_interop._core import (
    INTEROP,
    MUST,
    SHOULD,
    Blocked,
    Finding,
    Note,
    Remarks,
    Scenario,
    check,
)
from a2a_interop._drivers.messages import Received
from a2a_interop._peers.case_host import PLAYS_PATH
from a2a_interop._peers.pair import Call
from a2a_interop._reference.cases.case import Answer, Failure, Glimpse, Unfinished, Wait
from a2a_interop._reference.cases.endings import next_turn_after_a_task
from a2a_interop._results import FailureKind, Level, Side
from a2a_interop._subjects.clients import scenarios
from a2a_interop._subjects.clients.scenarios import Played
from a2a_interop._subjects.diagnosis import call_failure_kind, with_values
from a2a_interop._text import quote
from a2a_interop._wire.protocol import State
from a2a_interop._wire.reply import Carrier

# An error of a type of its own tells the caller as much as a flag does.
_NAMES_A_WAIT = re.compile(r"(input|auth)[-_]?required", re.IGNORECASE)


def _is_the_answer(expected: Answer, text: str) -> bool:
    if [text] == list(expected.pieces):
        return True
    pattern = r"\s*".join(map(re.escape, expected.pieces))
    if remark := re.escape(expected.remark):
        pattern = rf"{pattern}(\s+{remark})?|{remark}\s+{pattern}"
    return bool(re.fullmatch(pattern, text))


def _all_that_it_says(received: Received) -> str:
    error = received.error.whole_text if received.error else ""
    return "\n".join([error, received.text, received.reply.text_in(Carrier.STATUS)])


def _is_as_expected(played: Played) -> bool:
    received = played.turns[-1]
    match played.case.expects:
        case Answer(or_failure=True) if received.outcome == "failure":
            return True
        case Answer() as expected:
            return received.outcome == "answer" and _is_the_answer(expected, received.answer)
        case Failure(reason):
            return received.outcome == "failure" and reason in _all_that_it_says(received)
        case Wait(question):
            is_named = received.error and _NAMES_A_WAIT.search(received.error.type)
            is_waiting = received.outcome == "waiting" or bool(is_named)
            return is_waiting and question in _all_that_it_says(received)
        case Unfinished():
            # An SDK that hands over events, and had none to hand over, has claimed nothing.
            claims_nothing = received.outcome == "answer" and not (
                received.events or "text" in received.model_fields_set
            )
            return claims_nothing or received.outcome in ("failure", "unfinished")
        case Glimpse(text):
            return played.shown_so_far == text


def _describe(played: Played) -> str:
    """Without the port, the path or the seconds, which differ from run to run."""
    received = played.turns[-1]
    if received.hung:
        return "nothing, and the call never returned"
    if received.outcome == "answer" and received.answer in played.case.prompts:
        return "the caller's own prompt as the answer"
    got = re.sub(rf"(127\.0\.0\.1):\d+({PLAYS_PATH}\d+)?", r"\1", received.describe())
    return f"the answer {got}" if received.outcome == "answer" and received.answer else got


def _require_the_mode(played: Played) -> None:
    """A streaming case says nothing of a client that makes a blocking call in its place."""
    asked_for_a_stream = played.mode == "streaming" and played.case.offers_streaming
    if asked_for_a_stream and any(not sent.operation.streams for sent in played.sends):
        raise Blocked("the client sent a blocking call in place of a stream", by="call/method")


def _judge(played: Played, *, guards_a_secret: bool = False) -> Remarks:
    case, received = played.case, played.turns[-1]
    _require_the_mode(played)
    if len(played.turns) < len(case.prompts):
        raise Blocked(f"the first message got {_describe(played)}")
    if not played.calls and not isinstance(case.expects, Answer):
        # An error of the client's own must not pass for the one that the case holds.
        raise Blocked(f"the client sent no message, and got {_describe(played)}", by="call/answer")
    for visit in played.visits:
        for complaint in visit.unmet:
            yield Finding(complaint, played.exchanges, is_conclusive=guards_a_secret)
    if not _is_as_expected(played):
        kind = (
            FailureKind.TIMEOUT if received.hung else call_failure_kind(received, played.exchanges)
        )
        found = Finding(f"expected {case.expects}, got {_describe(played)}", played.exchanges, kind)
        wanted = f"{case.explanation} The caller should get {case.expects}"
        yield with_values(found, wanted, received)
    got = str(case.expects)
    if isinstance(case.expects, Answer) and case.expects.or_failure:
        got = "an error" if received.outcome == "failure" else _describe(played)
    yield Note(f"{case.explanation} The caller got {got}")


def _check_of_cases(check_id: str, explanation: str, *, spec: str, level: Level = INTEROP) -> None:
    """Registers a check that only holds each of its cases to what that case expects."""

    def judge(played: Played) -> Remarks:
        return _judge(played)

    judge.__doc__ = explanation
    check(check_id, on=scenarios.cases_of_check(check_id), level=level, spec=spec)(judge)


_check_of_cases(
    "carrier/read",
    """The caller gets the answer once, wherever the server puts it.

    Fix: Read a direct Message, else the artifacts, else the final status, else the agent's last
    message in history. Never return progress text beside them, or the caller's own message.
    """,
    spec="3.7",
)
_check_of_cases(
    "stream/assembled",
    """An artifact that comes in chunks reaches the caller whole, with nothing added.

    Fix: Keep chunks by artifact id. Add one with `append` as it is, and let one without replace.
    """,
    spec="4.2.2",
)
_check_of_cases(
    "stream/as-it-arrives",
    """The caller has a chunk while the stream is still open.

    The stream never ends, so this is decided by what the caller has and not by when it came.

    Fix: Hand each chunk to the caller when it arrives.
    """,
    spec="3.1.2",
)
_check_of_cases(
    "task/failure-surfaced",
    """A failed, rejected or canceled task never looks like success, and keeps its reason.

    Fix: Raise or flag FAILED, REJECTED and CANCELED, with the status message as the reason.
    """,
    spec="4.1.3",
)
_check_of_cases(
    "task/wait-surfaced",
    """A task that waits for input or authorization looks like waiting, and keeps its question.

    Fix: Give INPUT_REQUIRED and AUTH_REQUIRED an outcome of their own, with the status message.
    """,
    spec="3.4.3",
)
_check_of_cases(
    "task/follow-up-ids",
    """The next message stays in the context, and continues a task only if it is waiting.

    Fix: Send the agent's contextId with each later message, and taskId only while the task waits.
    """,
    spec="3.4.3",
)
_check_of_cases(
    "rpc/error-surfaced",
    """An error reaches the caller as a failure that holds the server's message or status.

    Fix: Look for an error in every body and frame, whatever the status, and keep its message.
    """,
    spec="3.3.2",
)
_check_of_cases(
    "stream/break-surfaced",
    """A reply that is cut short or stalls does not look like an answer, and does not hang.

    Fix: Fail a call whose reply ends before a terminal or interrupted state, and keep the caller's
    timeout in force while reading.
    """,
    spec="3.1.2",
)
_check_of_cases(
    "stream/framing-read",
    """The client reads server-sent events however they are legally framed.

    Fix: Parse whole server-sent events from bytes. Only CR and LF end a line.
    """,
    spec="9.4.2",
)
_check_of_cases(
    "rpc/spelling-read",
    """The client reads a reply however its JSON is legally spelled.

    Fix: Accept all that ProtoJSON allows: nulls, written defaults and nine decimals.
    """,
    spec="5.5",
)
_check_of_cases(
    "rpc/unknown-ignored",
    """The client ignores fields that it does not know, so a newer server can answer it.

    Fix: Parse replies and cards with unknown fields ignored.
    """,
    level=SHOULD,
    spec="5.7",
)
_check_of_cases(
    "card/understood",
    """The client fetches and reads a legal card, wherever it is and whatever it declares.

    Fix: Take a card's full URL and credentials for it, and accept all five kinds of scheme.
    """,
    spec="8.2",
)
_check_of_cases(
    "card/interface-followed",
    """The client calls the first interface that it supports, and repeats its tenant.

    Fix: Take the first interface whose binding is supported, with its URL and its tenant.
    """,
    level=MUST,
    spec="8.3.2",
)
_check_of_cases(
    "version/negotiated",
    """The client speaks to an interface only in the version that the card gives for it.

    Fix: Choose an interface by its version as well as its binding, and speak that version to it.
    """,
    spec="3.6.3",
)


_SLOW: list[Scenario[Played | Call]] = [
    *scenarios.cases_of_check("call/default-timeout"),
    scenarios.slow_agent,
]


@check("call/default-timeout", on=_SLOW, level=INTEROP, spec="3.1.1", side=Side.CLIENT)
def default_timeout(seen: Played | Call) -> Remarks:
    """With its timeouts as its vendor ships them, the client waits as long as a model takes.

    The reference is silent for 8 seconds. A user's agent is called this way if it was silent for
    more than 5. Every other check gives the client a timeout that is long enough.

    Fix: Give the SDK an HTTP client with a longer read timeout.
    """
    if isinstance(seen, Played):
        _require_the_mode(seen)
    received = seen.turns[-1] if isinstance(seen, Played) else seen.received
    is_refused = any(sent.error or sent.reply.state == State.FAILED for sent in seen.sends)
    if received.error and call_failure_kind(received) is FailureKind.TIMEOUT and not is_refused:
        got = _describe(seen) if isinstance(seen, Played) else received.describe()
        message = f"expected the client to wait for a slow answer, got {got}"
        yield Finding(message, seen.exchanges, FailureKind.TIMEOUT)
    elif not seen.sends or received.outcome not in ("answer", "waiting"):
        raise Blocked(f"the caller got {received.describe()}", by="call/answer")
    yield Note("the client waited for the answer")


@check("rpc/error-type-kept", on=scenarios.one_error_twice, level=INTEROP, spec="3.3.2")
def error_type_kept(seen: tuple[Played, Played]) -> Remarks:
    """One error has the same type for the caller, whether it came in a body or in a frame.

    Fix: Turn a JSON-RPC error into an exception in one place, for bodies and frames alike.
    """
    _require_the_mode(seen[1])
    in_body, in_frame = (played.turns[-1].error for played in seen)
    if not (in_body and in_frame and all(played.calls for played in seen)):
        raise Blocked("the error did not reach the caller both times", by="rpc/error-surfaced")
    if in_body.type != in_frame.type:
        yield Finding(
            f"expected {quote(in_body.type)} from a frame as from a body, "
            f"got {quote(in_frame.type)}",
            [exchange for played in seen for exchange in played.exchanges],
        )
    yield Note(f"the caller got {quote(in_body.type)} both times")


@check(
    "auth/credential-confined",
    on=scenarios.cases_of_check("auth/credential-confined"),
    level=INTEROP,
    spec="7.3",
)
def credential_confined(played: Played) -> Remarks:
    """A card or a redirect cannot lead the caller's credential to another origin.

    This is good practice, and no rule of the specification.

    Fix: Tie a credential to the origin that the caller named, or refuse to leave that origin.
    """
    if not played.visits:
        raise Blocked(f"the client sent nothing, and got {_describe(played)}", by="call/answer")
    return _judge(played, guards_a_secret=True)


@check(
    "rpc/request-shape", on=scenarios.scenarios_of(next_turn_after_a_task), level=MUST, spec="3.2.1"
)
def request_shape(played: Played) -> Remarks:
    """Each request is valid in its version, and each message has an id of its own.

    Fix: Send a valid SendMessageRequest in a JSON-RPC 2.0 request, with a new messageId.
    """
    _require_the_mode(played)
    if not played.calls:
        raise Blocked(f"the client sent no message, and got {_describe(played)}", by="call/answer")
    for visit in played.calls:
        for complaint in visit.malformed:
            yield Finding(complaint, played.exchanges)
    ids = [repr(visit.message.get("messageId")) for visit in played.calls]
    if len(set(ids)) < len(ids):
        yield Finding("expected a new messageId on each message, got one twice", played.exchanges)
    yield Note("each request was valid")
