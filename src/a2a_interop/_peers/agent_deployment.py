"""Users' agents as columns of the matrix. They follow no script of ours."""

from contextlib import AsyncExitStack

from a2a_interop._peers.agent import Agent
from a2a_interop._peers.deployment import Deployment
from a2a_interop._runtimes.base import Runtime


class AgentDeployment(Deployment):
    """A deployed target. A server that we start for the user builds on this."""

    agent: Agent

    async def start(self, runtime: Runtime, secret: str, cleanup: AsyncExitStack) -> None:
        await self._plan_servers(runtime, cleanup)
        await runtime.expose(self.servers[""].front.port)
        await self.agent.discover()

    def require_alive(self) -> None:
        """A target that stops answering has failed. The harness has not."""
