"""A remedy: files on one host reach the model."""

# remedy: file-urls
from google.adk.a2a.converters import FileUriPolicy
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.executor.config import A2aAgentExecutorConfig
from google.adk.runners import Runner


def admitting_files(runner: Runner) -> A2aAgentExecutor:
    """Pass it as to_a2a(..., agent_executor_factory=admitting_files)."""
    policy = FileUriPolicy.allow_prefixes("https://files.example/")
    return A2aAgentExecutor(runner=runner, config=A2aAgentExecutorConfig(file_uri_policy=policy))


# end of remedy
