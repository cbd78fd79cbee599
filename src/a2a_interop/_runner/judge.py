"""Gives a case its verdict: what happened, whose fault it is, and whether a remedy works."""

import asyncio
import random
import traceback
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from a2a_interop._core.case import Case
from a2a_interop._core.check import Blocked, Check, ResultLabel, Unsupported, evaluate
from a2a_interop._errors import HarnessError
from a2a_interop._known import Defect, KnownDefects
from a2a_interop._once import Once
from a2a_interop._redaction import Redactor
from a2a_interop._results import REFERENCE, RemedyTrial, Result, Side, Verdict
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._runtimes.base import likely_cause
from a2a_interop._stacks.catalogue import Catalogue
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._text import quote

_SCENARIOS_AT_ONCE = 16


class Judge:
    def __init__(
        self, stacks: RunningStacks, catalogue: Catalogue, known: KnownDefects, redactor: Redactor
    ) -> None:
        self._stacks = stacks
        self._catalogue = catalogue
        self._known = known
        self._redactor = redactor
        self._once = Once()
        self._slots = asyncio.Semaphore(_SCENARIOS_AT_ONCE)

    async def prepare(self, cases: Sequence[Case]) -> None:
        """Play the timed scenarios alone, and set the others going."""
        cases = [case for case in cases if not case.declared_absent]
        for case in cases:
            if case.probe.scenario.timed:
                await asyncio.wait([self._observation(case)])
        # In their own order, long stretches of cases would keep one stack busy and the rest idle.
        for case in random.Random(0).sample(cases, len(cases)):
            self._observation(case)

    async def decide(self, case: Case) -> Result:
        result = await self._verdict(case)
        if result.verdict is not Verdict.FAIL:
            return result
        result.side = result.side or await self._blame(case)
        versions = {
            (variant.stack.role, variant.name): self._stacks.versions(variant.stack)
            for variant in (case.client, case.server)
        }
        if defect := self._known.mark(result, versions):
            result.remedies = await self._try_remedies(case, defect)
        return result

    def _observation(self, case: Case) -> asyncio.Task[Any]:
        key = case.probe.scenario, case.client, case.server
        return self._once.start(key, partial(self._play, case))

    async def _play(self, case: Case) -> Any:
        pair = await self._stacks.pair(case.client, case.server, self._once)
        async with self._slots:
            seen = await case.probe.scenario.play(pair)
        # A call that met a broken runtime or a dead server says nothing about the client.
        self._stacks.runtime.require_intact()
        pair.deployment.require_alive()
        return seen

    async def _verdict(self, case: Case) -> Result:
        check = case.probe.check
        if reason := case.declared_absent:
            return case.subject.result(check, Verdict.UNSUPPORTED, reason)
        try:
            seen = await asyncio.shield(self._observation(case))
        except HarnessError as error:
            return self.breakdown(case.subject, check, error)
        except (Blocked, Unsupported) as cause:
            return case.subject.unjudged(check, cause, self._redactor)
        result = evaluate(check, seen, case.subject, self._redactor)
        if case.server.platform and not result.simulated:
            deployment = await self._stacks.server(case.server.stack)
            result.simulated = deployment.sites[case.server.variant_name].simulated
        return result

    def breakdown(self, subject: ResultLabel, check: Check[Any], error: Exception) -> Result:
        """An `error`, which no known defect can excuse."""
        if not isinstance(error, HarnessError):
            trace = "".join(traceback.format_exception(error, limit=-5))
            error = HarnessError("a2a-interop itself failed, please report this", trace)
        log = self._redactor.text(error.log or "")
        message = self._redactor.text(str(error))
        if cause := likely_cause(log):
            message += f": {quote(cause, 400)}"
        return subject.result(check, Verdict.ERROR, message, log=log or None)

    async def _blame(self, case: Case) -> Side:
        """A side is at fault if it fails with the reference in the other's place too."""
        if case.server.name == REFERENCE:
            return Side.CLIENT
        with_reference_client = replace(case, client=self._stand_in(case.client, case.server))
        if (await self._verdict(with_reference_client)).verdict is Verdict.FAIL:
            return Side.SERVER
        with_reference_server = replace(case, server=self._stand_in(case.server, case.client))
        if (await self._verdict(with_reference_server)).verdict is Verdict.FAIL:
            return Side.CLIENT
        return Side.PAIR

    def _stand_in(self, variant: StackVariant, peer: StackVariant) -> StackVariant:
        """The reference in the same arrangement as `member`, in a version that `peer` speaks."""
        variants = self._catalogue.find(variant.stack.role, REFERENCE).stack.variants.values()
        return max(
            variants,
            key=lambda each: (
                each.variant_name == variant.variant_name
                if variant.platform
                else not each.platform,
                each.address == variant.address,
                each.shares_protocol_with(peer),
            ),
        )

    async def _try_remedies(self, case: Case, defect: Defect) -> list[RemedyTrial]:
        trials = []
        for remedy in defect.remedies:
            client = _varied(case.client, remedy.client_variant)
            server = _varied(case.server, remedy.server_variant)
            if client and server and (client, server) != (case.client, case.server):
                result = await self._verdict(replace(case, client=client, server=server))
                facts = result.model_dump(include={"client", "server", "verdict", "message"})
                trials.append(RemedyTrial(text=remedy.text, **facts))
        return trials

    async def close(self) -> None:
        await self._once.cancel()


def _varied(variant: StackVariant, name: str | None) -> StackVariant | None:
    """None if the stack has no such variant, or if it would take the server off its platform."""
    varied = variant if name is None else variant.stack.variants.get(name)
    return varied if varied and varied.platform == variant.platform else None
