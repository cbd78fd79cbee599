"""The agent of agent_framework_default.py, with the remedy that a2a-interop shows for it."""

import base64
from typing import Any

from a2a.server.tasks import TaskUpdater
from a2a.types import Part
from agent_framework import AgentResponseUpdate, Message
from agent_framework.a2a import A2AExecutor
from agent_framework_default import agent, serve


class ArtifactExecutor(A2AExecutor):
    async def handle_events(
        self, item: Message | AgentResponseUpdate, updater: TaskUpdater, *args: Any, **kwargs: Any
    ) -> None:
        if item.role != "assistant" or any(each.type == "function_call" for each in item.contents):
            # What the model says before a tool call stays a progress message.
            await super().handle_events(item, updater, *args, **kwargs)
            return
        parts = [Part(text=item.text)] if item.text else []
        for each in item.contents:
            if each.type == "uri":
                parts.append(Part(url=each.uri, media_type=each.media_type))
            elif each.type == "data" and each.uri:
                raw = base64.b64decode(each.uri.partition(",")[2])
                parts.append(Part(raw=raw, media_type=each.media_type))
        if parts:
            await updater.add_artifact(parts, last_chunk=True)


executor = ArtifactExecutor(agent)
serve(executor)
