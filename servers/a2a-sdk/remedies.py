"""What the variant `conforming` adds to the SDK, to meet the specification."""

from collections.abc import AsyncGenerator
from typing import Any

import grpc
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import DefaultGrpcServerCallContextBuilder, DefaultRequestHandler
from a2a.types import GetTaskRequest, SendMessageRequest, Task, TaskState, TaskStatus
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from a2a.utils.errors import VersionNotSupportedError
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


# remedy: card-max-age
def card_max_age(app: ASGIApp) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_max_age(message: Message) -> None:
            if message.get("status") in (200, 304):
                MutableHeaders(scope=message)["Cache-Control"] = "max-age=300"
            await send(message)

        is_card = scope.get("path", "").endswith(AGENT_CARD_WELL_KNOWN_PATH)
        await app(scope, receive, send_with_max_age if is_card else send)

    return middleware
    # end of remedy


# remedy: grpc-version
class VersionCheck(DefaultGrpcServerCallContextBuilder):
    """Serve with GrpcHandler(handler, VersionCheck())."""

    def build(self, context: "grpc.aio.ServicerContext[Any, Any]") -> ServerCallContext:
        version = str(dict(context.invocation_metadata() or ()).get("a2a-version") or "0.3")
        if version.split(".")[:2] != ["1", "0"]:
            raise VersionNotSupportedError(f"A2A version {version} is not supported.")
        return super().build(context)
        # end of remedy


# remedy: task-first
class TaskFirstHandler(DefaultRequestHandler):
    """Use it in place of DefaultRequestHandler."""

    async def on_message_send_stream(
        self, params: SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event, None]:
        task = None
        if params.message.task_id:
            task = await self.on_get_task(GetTaskRequest(id=params.message.task_id), context)
        async for event in super().on_message_send_stream(params, context):
            if task and not isinstance(event, Task):
                # It was read while it still waited, and a caller would stop at that state.
                task.status.CopyFrom(TaskStatus(state=TaskState.TASK_STATE_WORKING))
                yield task
            task = None
            yield event
            # end of remedy
