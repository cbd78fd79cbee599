"""A remedy: files on one host reach the caller."""

# remedy: file-urls
from google.adk.a2a.agent.config import A2aRemoteAgentConfig
from google.adk.a2a.converters import FileUriPolicy

# Pass it as RemoteA2aAgent(..., config=config).
config = A2aRemoteAgentConfig(
    file_uri_policy=FileUriPolicy.allow_prefixes("https://files.example/")
)
# end of remedy
