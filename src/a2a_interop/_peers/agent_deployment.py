"""What a deployed target and a user's own server have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import httpx

from a2a_interop._config import Target
from a2a_interop._credentials.access import Access
from a2a_interop._peers.agent_stack import AgentStack
from a2a_interop._peers.budget import Budget
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.discovery import Discovery, discover
from a2a_interop._redaction import Redactor
from a2a_interop._results import StackInfo
from a2a_interop._runner.inspection import Inspection
from a2a_interop._text import shorten
from a2a_interop._wire.lenient import as_text


class AgentDeployment(Deployment, ABC):
    target: Target
    access: Access
    discovery: Discovery

    def __init__(self, stack: AgentStack, http: httpx.AsyncClient, redactor: Redactor) -> None:
        super().__init__(stack, "", http)
        self.redactor = redactor
        self.budget = Budget(stack.settings.max_messages)

    @abstractmethod
    def require_alive(self) -> None: ...

    async def _find_card(self) -> None:
        self.discovery = await discover(self.access, self.target.exchange_timeout)

    async def inspect(self, begun: Callable[[Inspection], None]) -> None:
        """Run what `check` runs. `begun` gets the inspection, however it ends."""
        begun(inspection := Inspection(self.target, self.redactor))
        await inspection.run()
        self.budget.messages_sent += inspection.stack.messages_sent or 0

    def describe(self, info: StackInfo) -> None:
        if card := self.discovery.card:
            name, version = (
                shorten(self.redactor.text(as_text(card.get(key))), 200)
                for key in ("name", "version")
            )
            info.versions = {name or "agent": version}
        info.messages_sent = self.budget.messages_sent
