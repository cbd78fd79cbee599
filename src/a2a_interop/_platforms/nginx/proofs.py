"""Proxies that differ from our gateway. Cloud Run's model stands in, so none needs nginx."""

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2a_interop._core import SCRIPTED_PAIR, Scenario
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._gateway.ingress import as_ingress, before_request
from a2a_interop._platforms.nginx.checks import proxy_agrees, stream_flows
from a2a_interop._platforms.nginx.scenarios import watch_flow
from a2a_interop._subjects.hosting.staging import behind_profile

_proxy = behind_profile("cloud-run")


@as_ingress
async def _buffering(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    kept: list[Message] = []

    async def keep(message: Message) -> None:
        kept.append(message)

    await app(scope, receive, keep)
    for message in kept:
        await send(message)


_BUFFERED = Scenario(lambda pair: watch_flow(pair, _buffering), SCRIPTED_PAIR)


def _failing_behind_a_proxy(scope: Scope) -> Response | None:
    is_proxied = scope["type"] == "http" and "x-forwarded-proto" in Headers(scope=scope)
    return Response(status_code=500) if is_proxied and scope["method"] == "POST" else None


PROOFS = [
    _proxy("a proxy that does as our gateway does", [proxy_agrees, stream_flows]),
    _proxy("a proxy that buffers", checks_on(_BUFFERED, stream_flows), "until the stream ended"),
    _proxy(
        "a proxy behind which the server differs",
        [proxy_agrees],
        "gave pass through our gateway, and fail through nginx",
        app=before_request(_failing_behind_a_proxy),
    ),
]
