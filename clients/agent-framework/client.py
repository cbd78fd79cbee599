"""Calls an agent with Agent Framework's A2AAgent, and reports the response's text."""

import base64
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import grpc
import httpx
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.types import GetTaskRequest, Task, TaskState, TaskStatus, TaskStatusUpdateEvent
from a2a.types import Message as A2AMessage
from a2a.utils.errors import A2AError
from agent_framework import AgentResponse, AgentSession, Content, Message
from agent_framework_a2a import A2AAgent, A2AContinuationToken

from kit.driving import Call, Json, Seen, Send, call_handler, drive, operation_handler

# What A2AAgent gives the HTTP client that it makes for itself.
SDK_TIMEOUT = httpx.Timeout(10, read=60, pool=5)


def to_content(part: Json) -> Content:
    if "raw" in part:
        media_type = part.get("mediaType", "application/octet-stream")
        return Content.from_data(base64.b64decode(part["raw"]), media_type)
    if "url" in part:
        return Content.from_uri(part["url"], media_type=part.get("mediaType"))
    if "data" in part:
        # No kind of Content becomes a data part. A JSON file is the nearest.
        return Content.from_data(json.dumps(part["data"]).encode(), "application/json")
    return Content.from_text(part["text"])


def to_message(content: Json) -> Message:
    return Message("user", [to_content(part) for part in content["parts"]])


def attachments_of(response: AgentResponse) -> list[Json]:
    parts = []
    for content in (each for message in response.messages for each in message.contents):
        if content.type == "uri":
            parts.append({"url": content.uri, "mediaType": content.media_type})
        elif content.type == "data" and content.uri:
            parts.append({"raw": content.uri.partition(",")[2], "mediaType": content.media_type})
    return parts


def report(response: AgentResponse, text: str, seen: Seen) -> None:
    waiting = bool(response.user_input_requests)
    seen.answer(text, waiting=waiting, parts=attachments_of(response))


def last_status(response: AgentResponse) -> TaskStatus:
    raw = response.raw_representation
    for each in reversed(raw if isinstance(raw, list) else [raw]):
        if isinstance(each, Task | TaskStatusUpdateEvent):
            return each.status
    return TaskStatus()


# remedy: task-state
# A2AError is from a2a.utils.errors. A2AMessage is a2a.types.Message.
class AuthRequiredError(RuntimeError):
    """The task waits for the authorization that the message asks for."""


async def require_success(agent: A2AAgent, session: AgentSession, response: AgentResponse) -> None:
    if any(isinstance(event, A2AMessage) for event in response.raw_representation or []):
        return  # A direct reply has no task, and the session still holds an earlier one's state.
    ids = session.service_session_id if isinstance(session.service_session_id, Mapping) else {}
    state = ids.get("task_state")
    if state not in (None, TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_INPUT_REQUIRED):
        reason = ""
        with suppress(A2AError):
            task = await agent.client.get_task(GetTaskRequest(id=ids["task_id"]))
            reason = "".join(part.text for part in task.status.message.parts)
        error = AuthRequiredError if state == TaskState.TASK_STATE_AUTH_REQUIRED else RuntimeError
        name = TaskState.Name(state)  # type: ignore[attr-defined]
        raise error(f"The task is in {name}. {reason}")
    if not response.messages:
        raise RuntimeError("The agent's reply held no answer.")


# end of remedy


# remedy: answer-text
def answer_of(response: AgentResponse) -> str:
    """Use this in place of response.text."""
    for event in response.raw_representation or []:
        if isinstance(event, Task) and not event.artifacts:
            remark = "".join(part.text for part in event.status.message.parts)
            if remark and event.status.state == TaskState.TASK_STATE_COMPLETED:
                return remark
    # A chunk's message_id is the id of its artifact.
    texts: dict[str | None, str] = {}
    for message in response.messages:
        if message.role != "user":
            texts[message.message_id] = texts.get(message.message_id, "") + message.text
    return "\n".join(filter(None, texts.values()))


# end of remedy


@asynccontextmanager
async def open_agent(call: Call) -> AsyncIterator[A2AAgent]:
    async with call.http_client(sdk_timeout=SDK_TIMEOUT) as http:
        card_url, bindings = call.card_url, [call.binding]
        if not call.options.get("card"):
            yield A2AAgent(url=call.url, http_client=http, supported_protocol_bindings=bindings)
        elif call.binding != "GRPC":
            # remedy: card
            # card_url ends in /.well-known/agent-card.json, and bindings is ["JSONRPC"], say.
            card = await A2ACardResolver(http, card_url, "").get_agent_card()
            agent = A2AAgent(
                agent_card=card, http_client=http, supported_protocol_bindings=bindings
            )
            # end of remedy
            yield agent
        else:
            # A2AAgent takes no channel, so gRPC needs a ready client in its client= parameter.
            card = await A2ACardResolver(http, card_url, "").get_agent_card()
            config = ClientConfig(
                grpc_channel_factory=grpc.aio.insecure_channel,
                streaming=call.streaming,
                supported_protocol_bindings=bindings,
            )
            async with ClientFactory(config).create(card) as client:
                yield A2AAgent(client=client)


@asynccontextmanager
async def connect(call: Call) -> AsyncIterator[Send]:
    async with open_agent(call) as agent:
        # The session carries the context's id, and the id of a task that waits for input.
        session = agent.create_session()

        async def send(content: Json, seen: Seen) -> None:
            message = to_message(content)
            if call.streaming or call.options.get("always_stream"):
                stream = agent.run(message, session=session, stream=True)
                async for update in stream:
                    seen.chunk(update.text)
                response = await stream.get_final_response()
            else:
                response = await agent.run(message, session=session)
            if call.options.get("task_state"):
                # remedy: task-state
                # After each run that was given this session:
                await require_success(agent, session, response)
                # end of remedy
            text = answer_of(response) if call.options.get("answer_text") else response.text
            report(response, text, seen)

        yield send


def report_task(response: AgentResponse, context_id: str, seen: Seen) -> None:
    report(response, response.text, seen)
    state = TaskState.Name(last_status(response).state)  # type: ignore[attr-defined]
    seen.task(response.response_id or "", context_id, state)


async def start(call: Call, seen: Seen) -> None:
    async with open_agent(call) as agent:
        response = await agent.run(to_message(call.messages[0]), background=True)
        token: Mapping[str, object] = response.continuation_token or {}
        report_task(response, str(token.get("context_id", "")), seen)


async def get(call: Call, seen: Seen) -> None:
    token = A2AContinuationToken(task_id=call.task_id, context_id=call.context_id)
    async with open_agent(call) as agent:
        report_task(await agent.poll_task(token), call.context_id, seen)


async def subscribe(call: Call, seen: Seen) -> None:
    token = A2AContinuationToken(task_id=call.task_id, context_id=call.context_id)
    async with open_agent(call) as agent:
        stream = agent.run(continuation_token=token, background=True, stream=True)
        async for update in stream:
            seen.chunk(update.text)
        report_task(await stream.get_final_response(), call.context_id, seen)


handlers = {each.__name__: operation_handler(each) for each in (start, get, subscribe)}
packages = ["agent-framework-a2a", "agent-framework-core", "a2a-sdk"]
drive("agent-framework", packages, {"call": call_handler(connect), **handlers})
