"""OpenTelemetry for the middles: proof that it is on, and what carries it across a hop."""

# OpenTelemetry is in each middle's environment, where scripts/check-stacks checks this file.
# mypy: disable-error-code="import-not-found"

import httpx
from opentelemetry import context, propagate, trace
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send


def require_tracing() -> None:
    """A trace that is lost says nothing of a framework whose tracing was never switched on."""
    with trace.get_tracer(__name__).start_as_current_span("probe") as span:
        if not span.is_recording():
            raise RuntimeError("OpenTelemetry records no spans")


# remedy: propagate, read-baggage
# context and propagate are from opentelemetry.
def extract_context(app: ASGIApp) -> ASGIApp:
    """Serve with app.add_middleware(extract_context)."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        token = context.attach(propagate.extract(headers))
        try:
            await app(scope, receive, send)
        finally:
            context.detach(token)

    return middleware


# end of remedy


# remedy: propagate
async def inject_context(request: httpx.Request) -> None:
    """Call with httpx.AsyncClient(event_hooks={"request": [inject_context]})."""
    propagate.inject(request.headers)


# end of remedy
