"""A remedy: no exception's text leaves the server, whether a model or a tool raised it."""

# remedy: mask-events
from a2a.server.events import Event as A2AEvent
from a2a.types import TaskStatusUpdateEvent
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.executor.config import A2aAgentExecutorConfig, ExecuteInterceptor
from google.adk.events import Event
from google.adk.runners import Runner


async def mask(context: object, outgoing: A2AEvent, source: Event) -> A2AEvent:
    if source.error_message and isinstance(outgoing, TaskStatusUpdateEvent):
        for part in outgoing.status.message.parts:
            part.text = "The agent failed."
    return outgoing


def masking_errors(runner: Runner) -> A2aAgentExecutor:
    """Pass it as to_a2a(..., agent_executor_factory=masking_errors)."""
    config = A2aAgentExecutorConfig(execute_interceptors=[ExecuteInterceptor(after_event=mask)])
    return A2aAgentExecutor(runner=runner, config=config)


# end of remedy
