# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[grpc]==1.4.1"]
# ///
"""GrpcHandler serves a request whatever its A2A-Version says."""

import asyncio

import grpc
from a2a.helpers import new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler, GrpcHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard, Role, SendMessageRequest
from a2a.types.a2a_pb2_grpc import A2AServiceStub, add_A2AServiceServicer_to_server


class Agent(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        await event_queue.enqueue_event(new_text_message("The agent ran."))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError


async def main() -> None:
    handler = DefaultRequestHandler(Agent(), InMemoryTaskStore(), AgentCard())
    server = grpc.aio.server()
    add_A2AServiceServicer_to_server(GrpcHandler(handler), server)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    request = SendMessageRequest(message=new_text_message("Hello", role=Role.ROLE_USER))
    print("expected: FAILED_PRECONDITION, for VersionNotSupportedError")
    async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
        stub = A2AServiceStub(channel)
        try:
            reply = await stub.SendMessage(request, metadata=[("a2a-version", "99.0")])
            print("got: the answer", repr(reply.message.parts[0].text))
        except grpc.aio.AioRpcError as error:
            print("got:", error.code().name)
    await server.stop(None)


asyncio.run(main())

# Output:
# expected: FAILED_PRECONDITION, for VersionNotSupportedError
# got: the answer 'The agent ran.'
