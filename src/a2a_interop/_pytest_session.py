"""What the pytest plugin shares among a session's tests: inspections and client stacks."""

from pathlib import Path

from anyio.from_thread import BlockingPortal

from a2a_interop._accepted import load_accepted
from a2a_interop._config import Target
from a2a_interop._conformance.topic import all_topics
from a2a_interop._drivers.messages import Received
from a2a_interop._known import KnownDefects
from a2a_interop._once import Once
from a2a_interop._peers.agent_pair import OwnPair
from a2a_interop._peers.agent_stack import agent_stack
from a2a_interop._redaction import Redactor
from a2a_interop._results import Result
from a2a_interop._runner.inspection import Inspection
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._subjects.calls import deadline_checks as deadline
from a2a_interop._subjects.card import discovery_checks as discovery

CORE_CLIENTS = ("a2a-sdk", "agent-framework", "google-adk")


def check_ids() -> list[str]:
    checks = [check for topic in all_topics() for check in topic.checks]
    of_the_engine = (discovery.available, discovery.well_known_path, deadline.deadline)
    return sorted({check.id for check in (*checks, *of_the_engine)})


class Bench:
    def __init__(self, portal: BlockingPortal) -> None:
        self._portal = portal
        self.redactor = Redactor()
        self._stacks = RunningStacks(ProcessRuntime(print), "pytest", self.redactor)
        self._catalogue = Catalogue(shipped_stacks())
        self._inspected: dict[str, tuple[list[Result], list[str]]] = {}
        self._columns: dict[str, StackVariant] = {}

    def inspect(self, target: Target) -> tuple[list[Result], list[str]]:
        """The results, and why they are incomplete. An agent is checked once a session."""
        if repr(target) not in self._inspected:
            inspection = Inspection(target, self.redactor)
            self._portal.call(inspection.run)
            results, accepted = inspection.results, KnownDefects(load_accepted(None))
            for result in results:
                accepted.mark(result, {})
            self._inspected[repr(target)] = results, inspection.incomplete
        return self._inspected[repr(target)]

    def ask(self, client: str, target: Target, text: str, streaming: bool) -> Received:
        async def call() -> Received:
            pair = await self._stacks.pair(row, column, Once())
            assert isinstance(pair, OwnPair)
            return (await pair.say(text, streaming=streaming)).received

        row = self._catalogue.find("client", client)
        column = self._columns.setdefault(repr(target), agent_stack(target, Path()).variants[""])
        return self._portal.call(call)

    def close(self) -> None:
        self._portal.call(self._stacks.close)
