"""AgentCore's own errors, and a reply that is lost, on their way to a client."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core import ANY_PAIR, Scenario
from a2a_interop._gateway.ingress import with_body
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._platforms.agentcore.runtime import RuntimeFailure, failure_response
from a2a_interop._subjects.hosting.scenarios import CREDENTIALS, pass_through


def _failing_with(failure: RuntimeFailure) -> Scenario[Call]:
    def rule(request: Request, body: bytes) -> Response | None:
        return failure_response(failure, body) if request.method == "POST" else None

    async def play(pair: Pair) -> Call:
        return (await pass_through(pair, before=[with_body(rule)])).call

    return Scenario(play, ANY_PAIR, failure.name.lower().replace("_", "-"), CREDENTIALS)


def _losing_the_reply(app: ASGIApp) -> ASGIApp:
    """The server does the work, and the caller gets a gateway's timeout."""

    async def lose(message: Message) -> None: ...

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "POST":
            await app(scope, receive, lose)
            await Response(status_code=504)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return middleware


async def _with_reply_lost(pair: Pair) -> Call:
    return (await pass_through(pair, before=[_losing_the_reply])).call


FAILURES = {failure: _failing_with(failure) for failure in RuntimeFailure}


NOT_TO_BE_RETRIED = [
    *(scenario for failure, scenario in FAILURES.items() if not failure.retry_reason),
    Scenario(_with_reply_lost, ANY_PAIR, "reply-lost", CREDENTIALS),
]
