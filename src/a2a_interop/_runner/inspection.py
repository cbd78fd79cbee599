"""Checks one target, or many side by side."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

from a2a_interop._config import Target
from a2a_interop._conformance.entrance import at_the_entrance
from a2a_interop._conformance.topic import Topic, all_topics
from a2a_interop._core.check import FAMILIES, Blocked, Check, Unsupported, evaluate
from a2a_interop._credentials.access import open_access
from a2a_interop._errors import HarnessError
from a2a_interop._gate import fails_gate
from a2a_interop._peers.agent import Assignment, Session, assignment, subject_of
from a2a_interop._peers.budget import Budget
from a2a_interop._peers.discovery import Discovery
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._peers.interfaces import endpoints_of
from a2a_interop._platforms.agentcore.target import find_card, with_pinned_session
from a2a_interop._redaction import Redactor
from a2a_interop._reference.limits import large_body_turn
from a2a_interop._results import Result, StackInfo, Verdict
from a2a_interop._subjects.calls import deadline_checks as deadline
from a2a_interop._subjects.calls.opening_checks import interface_serves
from a2a_interop._subjects.card import discovery_checks as discovery
from a2a_interop._text import shorten
from a2a_interop._wire.lenient import as_text

TARGETS_AT_ONCE = 8


class Inspection:
    """The check of one target. What it has learned can be read however `run` ends."""

    def __init__(self, target: Target, redactor: Redactor | None = None) -> None:
        """Reads the target's secrets, and raises UsageError if one is missing. Sends nothing."""
        self._target = target = with_pinned_session(target)
        self._redactor = redactor or Redactor()
        self._access = open_access(target.url, target, self._redactor)
        self._budget = Budget(target.max_messages)
        self._topics = [
            topic
            for topic in all_topics()
            if topic.card_only or not target.card_only
            if not topic.platforms or target.platform in topic.platforms
        ]
        self._results: list[Result] = []
        self._identity: dict[str, str] = {}
        self._stop = Blocked("the run was interrupted")
        self.incomplete: list[str] = []
        """Why too little was learned, for `Results.incomplete`."""

    @property
    def results(self) -> list[Result]:
        return sorted(self._results, key=lambda result: (FAMILIES.index(result.family), result.key))

    @property
    def stack(self) -> StackInfo:
        return StackInfo(
            name=self._target.label,
            role="server",
            url=self._redactor.text(self._access.url),
            versions=self._identity,
            messages_sent=self._budget.messages_sent,
        )

    async def run(self) -> None:
        work = asyncio.create_task(self._run())
        try:
            await asyncio.wait([work], timeout=self._target.deadline)
            if ran_out := not work.done():
                self._stop = Blocked("the deadline passed first", deadline.deadline.id)
                self._note_incomplete(f"was not fully checked in {self._target.deadline:g} s")
            else:
                work.result()
            if ran_out or self._identity:
                self._judge(deadline.deadline, deadline.Timing(self._target.deadline, ran_out))
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _run(self) -> None:
        large_body_turn.set(self._budget.large_body)
        try:
            async with self._access:
                seen = await find_card(self._access, self._target)
                for check, entrance in await at_the_entrance(self._access, self._target, seen):
                    self._judge(check, entrance)
                await self._go_on_from(seen)
        except HarnessError as error:
            self._give([discovery.available], None, error)

    async def _go_on_from(self, seen: Discovery) -> None:
        result = self._judge(discovery.available, seen)
        if seen.card is None:
            failed = result.verdict is Verdict.FAIL
            cause = Blocked("no card was found" if failed else result.message, result.check)
            self._give((check for topic in self._topics for check in topic.checks), None, cause)
            first = seen.exchanges[0]
            if not failed:
                self._note_incomplete(f"was not checked: {result.message}")
            elif first.status in (None, 502, 503, 504):
                self._note_incomplete("never answered")
            return
        self._judge(discovery.well_known_path, seen)
        name, version = (self._clean(as_text(seen.card.get(key))) for key in ("name", "version"))
        self._identity = {name or "agent": version}
        endpoints = endpoints_of(seen.card, self._target, self._access, self._budget)
        shared = (self._target, self._access, self._redactor, self._budget)
        session = Session(*shared, seen.card, seen.exchanges[-1], endpoints, self._results)
        try:
            await self._run_topics(session)
        finally:
            for endpoint in endpoints:
                await endpoint.once.cancel()
        if not self._target.card_only:
            self._account_for_silence(endpoints)

    async def _run_topics(self, session: Session) -> None:
        runs = [
            (topic, endpoint)
            for topic in self._topics
            for endpoint in (session.endpoints if topic.per_line else [None])
        ]
        others_ended = asyncio.Event()
        async with asyncio.TaskGroup() as group:
            tasks = [
                (topic, group.create_task(self._run_topic(topic, session, endpoint, others_ended)))
                for topic, endpoint in runs
            ]
            await asyncio.wait([task for topic, task in tasks if not topic.last])
            others_ended.set()

    async def _run_topic(
        self, topic: Topic, session: Session, endpoint: Endpoint | None, others_ended: asyncio.Event
    ) -> None:
        running = Assignment(topic.checks, endpoint)
        assignment.set(running)
        try:
            if topic.last:
                await others_ended.wait()
            if endpoint and topic.needs_open_line:
                await endpoint.opened()
            await (topic.run(session, endpoint) if endpoint else topic.run(session))
        except asyncio.CancelledError:
            self._give(running.unjudged, endpoint, self._stop)
            raise
        # Whatever an agent sends, one topic's crash must not cost the results of the others.
        except Exception as cause:
            self._give(running.unjudged, endpoint, cause)

    def _account_for_silence(self, endpoints: Sequence[Endpoint]) -> None:
        """A run that could call nothing must not look like a pass."""
        failures = [result for result in self.results if fails_gate(result, strict=False)]
        if not endpoints:
            by = next((result.check for result in failures if result.family == "card"), None)
            refusals = (each for each in self._results if each.check == interface_serves.id)
            why = next((f": {result.message}" for result in refusals), "")
            cause = Blocked(f"the card offers no interface that we may and can call{why}", by)
            judged = {result.check for result in self._results}
            checks = (check for topic in self._topics if topic.per_line for check in topic.checks)
            self._give((check for check in checks if check.id not in judged), None, cause)
        if not failures and all(endpoint.closed for endpoint in endpoints):
            self._note_incomplete(f"was not called: {endpoints[0].closed if endpoints else cause}")

    def _judge(self, check: Check[Any], seen: object) -> Result:
        result = evaluate(check, seen, subject_of(self._target, None), self._redactor)
        self._results.append(result)
        return result

    def _give(
        self, checks: Iterable[Check[Any]], endpoint: Endpoint | None, cause: Exception
    ) -> None:
        """One verdict for checks that could not be evaluated."""
        verdict, message, by = Verdict.ERROR, str(cause), None
        if isinstance(cause, Blocked):
            verdict, by = Verdict.BLOCKED, cause.by
        elif isinstance(cause, Unsupported):
            verdict = Verdict.UNSUPPORTED
        elif not isinstance(cause, HarnessError):
            message = f"a2a-interop itself failed, please report this: {cause!r}"
        subject, message = subject_of(self._target, endpoint), self._clean(message)
        for check in {check.id: check for check in checks}.values():
            blocked_by = by if by != check.id else None
            self._results.append(subject.result(check, verdict, message, blocked_by=blocked_by))

    def _note_incomplete(self, predicate: str) -> None:
        self.incomplete.append(self._clean(f"{self._target.label} {predicate}"))

    def _clean(self, text: str) -> str:
        return shorten(self._redactor.text(text), 600)


async def check_target(
    target: Target, redactor: Redactor | None = None
) -> tuple[StackInfo, list[Result]]:
    """Use `Inspection` itself for `incomplete`, or for the results of an interrupted run."""
    inspection = Inspection(target, redactor)
    await inspection.run()
    return inspection.stack, inspection.results


async def run_all(inspections: Sequence[Inspection]) -> None:
    """A target's deadline starts with its turn."""
    turns = asyncio.Semaphore(TARGETS_AT_ONCE)

    async def in_turn(inspection: Inspection) -> None:
        async with turns:
            await inspection.run()

    async with asyncio.TaskGroup() as group:
        for inspection in inspections:
            group.create_task(in_turn(inspection))
