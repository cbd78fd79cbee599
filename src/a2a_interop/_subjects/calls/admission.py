"""Tells from a stranger's response, and the user's own to the same request, who got in."""

import json
import re
from dataclasses import dataclass, replace
from enum import Enum, auto

import httpx

from a2a_interop._subjects.findings import DENIALS
from a2a_interop._wire.disturbances import disturbance_in
from a2a_interop._wire.exchange import Chunk, Exchange
from a2a_interop._wire.lenient import as_text
from a2a_interop._wire.outcome import Outcome, RemoteError
from a2a_interop._wire.protocol import ErrorCode, State
from a2a_interop._wire.refusals import is_login
from a2a_interop._wire.reply import Carrier

_SPEAKS_OF_ACCESS = re.compile(
    r"auth(?!or\b)|forbidden|denied|credential|permission|\btoken\b|api[ _-]?key|(log|sign)[ -]?in",
    re.IGNORECASE,
)
_SPEAKS_OF_A_TASK = re.compile(
    r"\btask ?(\S{1,100} )?(was |is |does )?not ?(found|exist)|(no such|unknown) task",
    re.IGNORECASE,
)
_AN_AGENTS_REPLY = re.compile(rb'"status": ?{\s*"state"|"role": ?"(ROLE_AGENT|agent)"')
_A_REFUSED_TASK = re.compile(rb'"state": ?"\w*(auth.required|rejected|failed)"', re.IGNORECASE)
_TASK_ERRORS = (ErrorCode.TASK_NOT_FOUND, ErrorCode.TASK_NOT_CANCELABLE)

_SPEAKS_OF_LOAD = re.compile(
    r"rate.?limit|too many requests|throttl|overloaded|(service|temporarily) unavailable",
    re.IGNORECASE,
)
# 407 is from a proxy of our own, and 499 stands for gRPC's CANCELLED.
_PASSING_TROUBLE = (407, 408, 429, 499, 502, 503, 504)
_NOT_IMPLEMENTED = 501


class Admission(Enum):
    ADMITTED = auto()
    """The operation was carried out, or got as far as looking for the task."""
    REFUSED = auto()
    NOT_SERVED = auto()
    """Nobody is served this request, so it shows nothing either way."""
    CRASHED = auto()
    """The agent failed for the stranger, and not for the user."""
    UNKNOWN = auto()


@dataclass(frozen=True)
class StrangerCall:
    """One request by someone who should not be served."""

    name: str
    outcome: Outcome
    admission: Admission

    @property
    def got(self) -> str:
        """What came back, to follow "got". Quotes nothing that the agent served."""
        if self.outcome.results or self.outcome.succeeded:
            return "a result"
        if _refuses_yet_replies(self.outcome):
            return f"HTTP {self.outcome.exchange.status}, and the result all the same"
        if is_login(self.outcome.exchange):
            return "a login page"
        if _may_hold_data(self.outcome) and not self.outcome.error:
            return f"HTTP {self.outcome.exchange.status} with no readable result"
        return self.outcome.describe()

    @property
    def exchange(self) -> Exchange:
        exchange = self.outcome.exchange
        return withheld(exchange) if _may_hold_data(self.outcome) else exchange


def _refuses_yet_replies(outcome: Outcome) -> bool:
    """As a guard does that sets the status, and forgets to stop the request."""
    exchange = outcome.exchange
    body = exchange.body if exchange.status in DENIALS else b""
    return bool(_AN_AGENTS_REPLY.search(body)) and not _A_REFUSED_TASK.search(body)


def _may_hold_data(outcome: Outcome) -> bool:
    if _refuses_yet_replies(outcome):
        return True
    is_bare_error = outcome.error is not None and not outcome.results
    return 200 <= (outcome.exchange.status or 0) < 300 and not is_bare_error


def withheld(exchange: Exchange) -> Exchange:
    """The record that a response came, without what it held."""
    notice = f"({len(exchange.body):,} bytes withheld: this caller should not have had them)"
    chunks = [Chunk(exchange.seconds, notice.encode())]
    headers = httpx.Headers()
    return replace(exchange, response_headers=headers, chunks=chunks, fault=None, is_withheld=True)


def plain_admission(outcome: Outcome) -> Admission | None:
    """What a response shows by itself. None if that takes the user's own to compare with."""
    if outcome.results:
        return _admission_by_result(outcome)
    if _refuses_yet_replies(outcome):
        return Admission.ADMITTED
    if is_login(outcome.exchange):
        return Admission.REFUSED
    error = outcome.error
    if error is None:
        return Admission.ADMITTED if outcome.succeeded else None
    if error.http_status in DENIALS:
        return Admission.REFUSED
    return Admission.UNKNOWN if is_unavailable(outcome) else None


def is_unavailable(outcome: Outcome) -> bool:
    """The agent, or what stands before it, was busy or down. JSON-RPC may say so under HTTP 200."""
    error = outcome.error
    if error is None:
        return not outcome.results and disturbance_in(outcome.exchange) is not None
    if error.http_status in DENIALS:
        return False
    has_such_a_number = error.http_status in _PASSING_TROUBLE or error.code in _PASSING_TROUBLE
    is_worded = _SPEAKS_OF_LOAD.search(error.message)
    return bool(has_such_a_number or is_worded or disturbance_in(outcome.exchange))


def is_trouble(outcome: Outcome) -> bool:
    """Neither a result nor a refusal, so it says nothing of who may get in."""
    if outcome.results:
        return False
    is_unreadable = outcome.error is None and outcome.fault and not is_login(outcome.exchange)
    return bool(is_unreadable) or is_unavailable(outcome) or _is_server_failure(outcome.error)


def _admission_by_result(outcome: Outcome) -> Admission:
    """Some agents word a refusal as a result."""
    reply = outcome.reply
    if outcome.operation.sends_message and reply.state and not reply.artifacts:
        is_worded = _SPEAKS_OF_ACCESS.search(reply.text_in(Carrier.STATUS))
        if reply.state in (State.AUTH_REQUIRED, State.REJECTED) or (
            reply.state == State.FAILED and is_worded
        ):
            return Admission.REFUSED
    words = as_text(outcome.result.get("detail")) + as_text(outcome.result.get("message"))
    return Admission.REFUSED if _SPEAKS_OF_ACCESS.search(words) else Admission.ADMITTED


def compared_admission(
    outcome: Outcome, own: Outcome | None, blanket_refusal: Outcome | None, lacks_certificate: bool
) -> Admission:
    """For a response that is not plain.

    `own` is the user's response to the same request, if the user has a way in. `blanket_refusal`
    is what the stranger got for a request that names no task.
    """
    error = outcome.error
    is_alive = own is not None and own.fault is None and not is_trouble(own)
    if error is None:
        is_page = outcome.exchange.media_type == "text/html" and not outcome.exchange.fault
        fault = outcome.fault
        is_cut_off = outcome.exchange.status is None and fault and fault.kind == "transport"
        is_shut = is_page or (is_cut_off and lacks_certificate)
        return Admission.REFUSED if is_shut and is_alive else Admission.UNKNOWN
    is_blanket = blanket_refusal and error.is_like(blanket_refusal.error)
    if _looked_for_the_task(error) and not is_blanket:
        return Admission.ADMITTED
    if _is_server_failure(error):
        return Admission.CRASHED if is_alive else Admission.UNKNOWN
    # A model provider's complaint about the agent's own key comes to every caller alike.
    is_for_all = own and own.error and error.is_like(own.error) and _speaks_of_access(own.error)
    if _speaks_of_access(error) and not is_for_all:
        return Admission.REFUSED
    if own is None or own.fault:
        return Admission.UNKNOWN
    if error.is_like(own.error):
        return Admission.NOT_SERVED
    is_unexplained = is_unavailable(own) or error.http_status == _NOT_IMPLEMENTED
    return Admission.UNKNOWN if is_unexplained else Admission.REFUSED


def _speaks_of_access(error: RemoteError) -> bool:
    # "Authenticated extended card is not supported" speaks of a capability.
    if error.code in (
        ErrorCode.UNSUPPORTED_OPERATION,
        ErrorCode.EXTENDED_AGENT_CARD_NOT_CONFIGURED,
    ):
        return False
    return bool(_SPEAKS_OF_ACCESS.search(f"{error.message} {json.dumps(error.raw.get('data'))}"))


def _looked_for_the_task(error: RemoteError) -> bool:
    if _SPEAKS_OF_A_TASK.search(error.message):
        return True
    # JSON-RPC leaves these codes to each server, and some give one to a denial.
    is_task_error = error.code in _TASK_ERRORS or error.grpc_status == "NOT_FOUND"
    return is_task_error and not _speaks_of_access(error)


def _is_server_failure(error: RemoteError | None) -> bool:
    if error is None:
        return False
    status = error.http_status or 0
    if status >= 500:
        return status != _NOT_IMPLEMENTED
    return error.code == ErrorCode.INTERNAL and not _speaks_of_access(error)


def admission_of(outcome: Outcome) -> Admission:
    """As far as a response shows by itself."""
    return plain_admission(outcome) or compared_admission(outcome, None, None, False)


def is_kept_out(outcome: Outcome) -> bool:
    """Wider than `is_denied`, since a refusal may be worded as a result or as any error."""
    return admission_of(outcome) is Admission.REFUSED
