"""Names the known defect behind a failure, in the matrix and on a user's own agent."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import product

from a2a_interop._defects.entries import (
    Defect,
    Signature,
    Stacks,
    is_among,
    shipped_defects,
)
from a2a_interop._defects.sources import describe, our_stacks
from a2a_interop._defects.upkeep import Upkeep
from a2a_interop._results import REFERENCE, Result, Results, Side, Verdict, split_variant


class KnownDefects:
    def __init__(self, defects: Sequence[Defect]) -> None:
        """These excuse the failures that they explain."""
        self.defects = defects

    def explanation(self, result: Result, stacks: Stacks) -> Defect | None:
        defects = self.defects if result.verdict is Verdict.FAIL else []
        return next((each for each in defects if each.explains(result, stacks)), None)

    def excuses_each_time(self, result: Result, stacks: Stacks) -> bool:
        signatures = (each for defect in self.defects for each in defect.signatures)
        return any(each.shows_in(result, stacks) and not each.intermittent for each in signatures)

    def mark(self, result: Result, stacks: Stacks) -> Defect | None:
        """Names in `result` the first entry that explains it, if any does."""
        defect = self.explanation(result, stacks)
        result.known = defect.id if defect else None
        return defect

    def account_for(self, run: Results, check_ids: Collection[str]) -> None:
        """Mark each failure of a finished run that an entry explains, and find stale entries."""
        stacks: Stacks = {(stack.role, stack.name): stack for stack in run.stacks}
        for result in run.results:
            if not result.known:
                self.mark(result, stacks)
        met = {result.known for result in run.results}
        is_any_recognised = any(result.recognised for result in run.results)
        defects = [*self.defects, *(shipped_defects() if is_any_recognised else [])]
        by_id = {each.id: each for each in defects}
        run.defects = [describe(each, by_id) for each in by_id.values() if each.id in met]
        upkeep = Upkeep(run, stacks, self.defects)
        run.stale_defects = [why for each in self.defects for why in upkeep.stale(each, check_ids)]
        run.ended_defects = list(filter(None, map(upkeep.ended, self.defects)))


def recognise_defects(failures: Sequence[Result], heard: str) -> list[str]:
    """Names the defect that each failure of a user's agent looks like, and excuses none.

    `heard` is what it sent, to us and downstream. Returns the server stacks that it resembles.
    """
    resembled = [stack.name for stack in our_stacks() if _has_all(stack.manifest.marks, heard)]
    alike = [
        (failure, defect, signature)
        for failure in failures
        for defect in shipped_defects()
        for signature in defect.signatures
        if (signature.orchestrator or Side.CLIENT not in (defect.side, signature.side))
        and failure.is_among(signature.checks)
        and is_among(failure.client, signature.clients)
        and _is_like(failure, defect, signature)
    ]
    # A framework resembles its SDK too, and its own entry has the remedy that its users can apply.
    sdks = {stack.manifest.sdk for stack in our_stacks() if stack.name != stack.manifest.sdk}
    strongest_first: list[Callable[[Signature], object]] = [
        lambda signature: set(resembled).intersection(_servers_of(signature)) - sdks,
        lambda signature: set(resembled).intersection(_servers_of(signature)),
        lambda signature: _has_all(signature.orchestrator, heard),
        lambda signature: signature.distinctive,
    ]
    for fits, (failure, defect, signature) in product(strongest_first, alike):
        if not failure.known and fits(signature):
            failure.known, failure.recognised = defect.id, True
    return resembled


def _has_all(marks: Sequence[re.Pattern[str]], heard: str) -> bool:
    return bool(marks) and all(mark.search(heard) for mark in marks)


def _servers_of(signature: Signature) -> list[str]:
    """The stacks in which it was seen."""
    names = [signature.witness.server] if signature.witness else []
    stacks = (split_variant(name)[0] for name in (*names, *signature.servers))
    return [name for name in stacks if name not in ("*", REFERENCE)]


def _is_like(failure: Result, defect: Defect, signature: Signature) -> bool:
    """What a gateway did is no defect of the agent's framework, and may hide one."""
    if failure.direct is None:
        return signature.is_way_of(failure)
    if failure.side is Side.GATEWAY:
        return Side.GATEWAY in (defect.side, signature.side) and signature.is_way_of(failure)
    own = failure.model_copy(update={"side": failure.side or Side.SERVER})
    if failure.direct.verdict is Verdict.FAIL:
        own.message = failure.direct.message
    return signature.is_way_of(own)
