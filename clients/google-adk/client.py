"""Calls an agent with ADK's RemoteA2aAgent, and reports what a Runner's events say."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import grpc
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from delegation import coordinating, delegating_to, report_tool_result
from google.adk.a2a import converters
from google.adk.a2a.converters.to_adk_event import MOCK_FUNCTION_CALL_FOR_REQUIRED_USER_AUTH
from google.adk.agents import BaseAgent
from google.adk.agents.remote_a2a_agent import DEFAULT_TIMEOUT, RemoteA2aAgent
from google.adk.events import Event
from google.adk.runners import InMemoryRunner
from google.genai.types import FunctionCall, FunctionResponse, Part, UserContent
from parts import from_genai, to_genai
from whole_answer import WholeAnswerAgent

from kit.driving import Call, Json, Seen, Send, call_handler, drive, text_of

Run = Callable[[list[Part]], AsyncIterator[Event]]


async def start_session(agent: BaseAgent) -> Run:
    runner = InMemoryRunner(agent, app_name="caller")
    session = await runner.session_service.create_session(app_name="caller", user_id="user")
    return lambda parts: runner.run_async(
        user_id="user", session_id=session.id, new_message=UserContent(parts)
    )


# remedy: error-code
def failure_in(event: Event) -> tuple[str, str] | None:
    """Ask this of each event that the Runner yields."""
    if event.error_code or event.error_message:
        return event.error_code or "error", event.error_message or ""
    return None


# end of remedy


def shown_in(event: Event) -> list[Part]:
    parts = (event.content.parts if event.content else None) or []
    return [part for part in parts if not part.thought]


def final_responses(events: list[Event]) -> list[list[Part]]:
    return [shown_in(event) for event in events if event.is_final_response()]


def joined_responses(events: list[Event]) -> list[list[Part]]:
    # remedy: joined-events
    responses: dict[str, list[Part]] = {}
    for event in events:
        if event.content and (event.partial or event.is_final_response()):
            # The chunks of one artifact have the same event id.
            parts = responses.setdefault(event.id, [])
            parts += [part for part in event.content.parts or [] if not part.thought]
    # end of remedy
    return list(responses.values())


def text_in(parts: list[Part]) -> str:
    return "".join(part.text or "" for part in parts)


def directly(run: Run, responses_in: Callable[[list[Event]], list[list[Part]]]) -> Send:
    # A task that waits appears as a long-running function call, and is answered as one.
    paused: list[FunctionCall] = []

    async def send(content: Json, seen: Seen) -> None:
        reply = {"result": text_of(content)}
        message = [
            Part(function_response=FunctionResponse(id=call.id, name=call.name, response=reply))
            for call in paused
            # ADK takes a response to this one for a credential, and sends nothing.
            if call.name != MOCK_FUNCTION_CALL_FOR_REQUIRED_USER_AUTH
        ] or [to_genai(part) for part in content["parts"]]
        paused.clear()
        events = []
        async for event in run(message):
            if failure := failure_in(event):
                seen.flagged(*failure)
            elif event.partial or event.is_final_response():
                events.append(event)
                if text := text_in(shown_in(event)):
                    seen.chunk(text)
            waits_on = event.long_running_tool_ids or set()
            paused.extend(call for call in event.get_function_calls() if call.id in waits_on)
        responses = responses_in(events)
        attachments = [each for parts in responses for each in map(from_genai, parts) if each]
        questions = [str(question) for call in paused for question in (call.args or {}).values()]
        answer = "\n".join(filter(None, [*map(text_in, responses), *questions]))
        seen.answer(answer, waiting=bool(paused), parts=attachments)

    return send


# remedy: task-snapshot
def last_task(events: list[Event]) -> dict[str, Any] | None:
    """The task as ADK has assembled it, with its `status` and `artifacts`, or else a message."""
    responses = [(event.custom_metadata or {}).get("a2a:response") for event in events]
    return next(filter(None, reversed(responses)), None)


# end of remedy


def by_task_snapshot(run: Run) -> Send:
    async def send(content: Json, seen: Seen) -> None:
        events = [event async for event in run([to_genai(part) for part in content["parts"]])]
        for failure in filter(None, map(failure_in, events)):
            seen.flagged(*failure)
        if response := last_task(events):
            seen.event({"task" if "status" in response else "message": response})

    return send


# remedy: require-an-event
async def at_least_one(events: AsyncIterator[Event]) -> AsyncIterator[Event]:
    """Read at_least_one(runner.run_async(...))."""
    is_empty = True
    async for event in events:
        is_empty = False
        yield event
    if is_empty:
        raise ConnectionError("The agent's stream closed before its first event.")


# end of remedy


def through_a_tool(run: Run) -> Send:
    async def send(content: Json, seen: Seen) -> None:
        seen.answer("")
        async for event in run([Part(text=text_of(content))]):
            for response in event.get_function_responses():
                if response.name == "remote":
                    report_tool_result(response.response or {}, seen)

    return send


async def sending_to(agent: RemoteA2aAgent, options: Json) -> Send:
    if options.get("task_mode"):
        return through_a_tool(await start_session(coordinating(agent)))
    if options.get("agent_tool"):
        return through_a_tool(await start_session(delegating_to(agent)))
    run = await start_session(agent)
    if options.get("task_snapshot"):
        return by_task_snapshot(run)
    if options.get("require_an_event"):
        return directly(lambda parts: at_least_one(run(parts)), final_responses)
    return directly(run, joined_responses if options.get("joined_events") else final_responses)


@asynccontextmanager
async def connect(call: Call) -> AsyncIterator[Send]:
    async with call.http_client(sdk_timeout=DEFAULT_TIMEOUT) as http, AsyncExitStack() as channels:

        def open_channel(address: str) -> grpc.aio.Channel:
            channel = grpc.aio.insecure_channel(address)
            channels.push_async_exit(channel)
            return channel

        factory = ClientFactory(
            ClientConfig(
                httpx_client=http,
                grpc_channel_factory=open_channel,
                streaming=call.streaming,
                supported_protocol_bindings=[call.binding],
            )
        )
        card_url = call.card_url
        if call.options.get("card"):
            # remedy: card
            # ADK does not check the addresses in a card object, so fetch only a card you trust.
            card = await A2ACardResolver(http, card_url, agent_card_path="").get_agent_card()
            agent = RemoteA2aAgent("remote", card, a2a_client_factory=factory)
            # end of remedy
        elif call.options.get("task_mode"):
            agent = RemoteA2aAgent("remote", card_url, a2a_client_factory=factory, mode="task")
        elif call.options.get("whole_answer"):
            # mypy would make up a constructor for the subclass from its pydantic fields.
            subclass: type[RemoteA2aAgent] = WholeAnswerAgent
            agent = subclass("remote", card_url, a2a_client_factory=factory)
        # Older releases have no policy, and admit every URL.
        elif call.options.get("file_urls") and hasattr(converters, "FileUriPolicy"):
            from file_urls import config

            agent = RemoteA2aAgent("remote", card_url, a2a_client_factory=factory, config=config)
        else:
            # remedy: no-mode
            agent = RemoteA2aAgent("remote", card_url, a2a_client_factory=factory)
            # end of remedy

        yield await sending_to(agent, call.options)


drive("google-adk", ["google-adk", "a2a-sdk"], {"call": call_handler(connect)})
