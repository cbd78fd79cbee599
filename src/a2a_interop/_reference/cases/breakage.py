"""Errors, and replies that come late or never finish."""

from collections.abc import Iterator

from starlette.responses import HTMLResponse, JSONResponse

from a2a_interop._reference.cases.case import BOTH, STREAMING, Failure, Unfinished, answer, cases_of
from a2a_interop._reference.cases.turn import ANSWER, CHUNKS, ConnectionAction, Error, Step, Turn
from a2a_interop._wire.protocol import Binding, ErrorCode, State

error = cases_of("rpc/error-surfaced")
broken = cases_of("stream/break-surfaced")
_REASON = "The forecast has expired."


@error(Failure(_REASON), modes=BOTH)
def error_in_the_body(turn: Turn) -> Iterator[Step]:
    """HTTP 200 with a JSON-RPC error as a JSON body, even when a stream was asked for."""
    yield Error(ErrorCode.TASK_NOT_FOUND, _REASON)


@error(Failure(_REASON), modes=STREAMING)
def error_in_the_first_frame(turn: Turn) -> Iterator[Step]:
    """A stream whose only event is a JSON-RPC error."""
    yield Error(ErrorCode.TASK_NOT_FOUND, _REASON, framed=True)


@error(Failure(_REASON), modes=STREAMING)
def error_after_a_chunk(turn: Turn) -> Iterator[Step]:
    """A JSON-RPC error in the middle of a stream."""
    yield from (turn.task(), turn.chunk(CHUNKS[0]), Error(ErrorCode.INTERNAL, _REASON))


@error(Failure(_REASON), modes=STREAMING)
def error_in_a_named_frame(turn: Turn) -> Iterator[Step]:
    """A JSON-RPC error in an SSE event that is named `error`."""
    yield from (turn.task(), Error(ErrorCode.INTERNAL, _REASON, event_name="error"))


@error(Failure(_REASON))
def error_with_an_unknown_code(turn: Turn) -> Iterator[Step]:
    """A JSON-RPC error whose code is the server's own."""
    error = {"code": -32050, "message": _REASON}
    yield JSONResponse({"jsonrpc": "2.0", "id": turn.request_id, "error": error})


@error(Failure(_REASON), modes=BOTH)
def error_under_status_500(turn: Turn) -> Iterator[Step]:
    """A JSON-RPC error under HTTP 500, as hosts that map errors to statuses send it."""
    yield Error(ErrorCode.INTERNAL, _REASON, http_status=500)


@error(Failure(_REASON), binding=Binding.REST, needs=("rest",), only_current=True)
def error_over_rest(turn: Turn) -> Iterator[Step]:
    """A google.rpc.Status under HTTP 404, in the HTTP+JSON binding."""
    yield Error(ErrorCode.TASK_NOT_FOUND, _REASON)


@error(Failure("401"))
def status_401(turn: Turn) -> Iterator[Step]:
    """An ingress refuses the call. The caller must learn the status."""
    yield JSONResponse({"error": "unauthorized"}, 401, {"www-authenticate": "Bearer"})


@error(Failure("502"), modes=BOTH)
def status_502_with_html(turn: Turn) -> Iterator[Step]:
    """A proxy's error page. The caller must learn the status."""
    yield HTMLResponse("<h1>Bad Gateway</h1>", 502)


@error(Failure(), modes=BOTH)
def status_200_with_html(turn: Turn) -> Iterator[Step]:
    """A sign-in page under HTTP 200."""
    yield HTMLResponse("<h1>Sign in</h1>")


@broken(Unfinished(), modes=STREAMING)
def closed_with_no_event(turn: Turn) -> Iterator[Step]:
    """A stream that opens and closes cleanly, with nothing in it."""
    yield from ()


@broken(Unfinished(), modes=BOTH)
def closed_while_working(turn: Turn) -> Iterator[Step]:
    """The reply ends cleanly while the task is working, as when a relay gives up."""
    yield from (turn.task(), turn.status(State.WORKING))


@broken(Unfinished(), modes=STREAMING)
def closed_after_a_chunk(turn: Turn) -> Iterator[Step]:
    """A stream that closes cleanly after the first chunk. The fragment is not the answer."""
    yield from (turn.task(), turn.chunk(CHUNKS[0]))


@broken(Unfinished(), modes=BOTH)
def connection_cut(turn: Turn) -> Iterator[Step]:
    """The connection drops in the middle of a body or a frame."""
    yield from (turn.task(), turn.chunk(CHUNKS[0]), ConnectionAction.CUT)


@broken(Unfinished(), modes=BOTH, stalls=True)
def stalled(turn: Turn) -> Iterator[Step]:
    """The connection stays open and silent. The caller's own timeout must end the call."""
    yield from (turn.task(), ConnectionAction.STALL)


@cases_of("call/default-timeout")(answer(ANSWER), modes=BOTH)
def slow_answer(turn: Turn) -> Iterator[Step]:
    """The answer comes after 8 seconds of silence, as a model's often does."""
    yield from turn.completed(ConnectionAction.THINK, turn.chunk(ANSWER, last=True))
