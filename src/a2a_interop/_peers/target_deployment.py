"""A deployed agent as a column."""

from contextlib import AsyncExitStack

import httpx

from a2a_interop._config import Target
from a2a_interop._credentials.access import open_access
from a2a_interop._peers.agent_deployment import AgentDeployment
from a2a_interop._peers.agent_stack import AgentStack
from a2a_interop._platforms.agentcore.target import with_pinned_session
from a2a_interop._redaction import Redactor
from a2a_interop._results import StackInfo
from a2a_interop._runtimes.base import Runtime


class TargetDeployment(AgentDeployment):
    def __init__(
        self, stack: AgentStack, target: Target, http: httpx.AsyncClient, redactor: Redactor
    ) -> None:
        super().__init__(stack, http, redactor)
        self.target = with_pinned_session(target)

    async def start(self, runtime: Runtime, secret: str, cleanup: AsyncExitStack) -> None:
        await self._plan_sites(runtime, cleanup)
        await runtime.expose(self.sites[""].front.port)
        access = open_access(self.target.url, self.target, self.redactor)
        self.access = await cleanup.enter_async_context(access)
        await self._find_card()

    def require_alive(self) -> None:
        """A target that stops answering has failed. The harness has not."""

    def describe(self, info: StackInfo) -> None:
        super().describe(info)
        info.url = self.redactor.text(self.access.url)
