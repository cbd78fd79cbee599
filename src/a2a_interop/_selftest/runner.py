"""Runs the proofs, and finds the checks that none of them proves."""

import asyncio
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import cast
from unittest.mock import patch

from a2a_interop._config import target_of
from a2a_interop._core import Cell, Need, Observation
from a2a_interop._core.case import Case
from a2a_interop._core.cells import everywhere
from a2a_interop._core.verdicts import evaluate
from a2a_interop._faults.altered_orchestrator import AlteredOrchestrator
from a2a_interop._faults.altered_pair import AlteredPair
from a2a_interop._faults.proof import Proof, ServedAgent, Staged
from a2a_interop._kit.delegating import delegating
from a2a_interop._kit.driving import call_handler
from a2a_interop._paths import platforms_with
from a2a_interop._platforms import variants_of
from a2a_interop._redaction import Redactor
from a2a_interop._reference import middle
from a2a_interop._reference import stack as reference
from a2a_interop._results import REFERENCE, VIA, Result, Verdict
from a2a_interop._runner.catalogue import all_checks
from a2a_interop._runner.check import check_target
from a2a_interop._selftest.clock import IdleTimeLoop
from a2a_interop._selftest.inline_runtime import InlineRuntime
from a2a_interop._selftest.orchestrators import results_of_orchestrator
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.gateway import shipped_gateways
from a2a_interop._stacks.middles import middles_of

_PROOFS_AT_ONCE = 8


@dataclass(frozen=True)
class ProofResult:
    proof: Proof
    results: Sequence[Result]
    mismatches: list[str]


async def results_of(
    peer: ServedAgent | AlteredPair | AlteredOrchestrator | Staged,
) -> list[Result]:
    if isinstance(peer, AlteredPair):
        return await _results_of_pair(peer)
    if isinstance(peer, AlteredOrchestrator):
        return await results_of_orchestrator(peer)
    if isinstance(peer, Staged):
        observation = Observation(await peer.observe())
        checks = (
            each
            for each in all_checks().values()
            if peer.scenario in each.on and each.when is everywhere
        )
        results = (evaluate(each, observation, REFERENCE, REFERENCE, Redactor()) for each in checks)
        return list(filter(None, results))
    async with peer.as_target() as settings:
        return (await check_target(target_of(settings))).results


@cache
def _references(server_variant: str) -> Catalogue:
    """A profile is the server's only variant, so that no other listener is opened."""
    client, server = (each for each in shipped_stacks() if each.name == REFERENCE)
    for variants in (
        *map(variants_of, platforms_with("model")),
        *(each.variants_for(server) for each in shipped_gateways()),
    ):
        if server_variant in variants:
            manifest = server.manifest.model_copy(update={"variants": {}})
            added = {server_variant: variants[server_variant]}
            server = replace(server, manifest=manifest, added_variants=added)
    return Catalogue([client, server, *middles_of([server])], shipped_gateways())


async def _results_of_pair(pair: AlteredPair) -> list[Result]:
    catalogue = _references(pair.server_variant)
    server = catalogue.find("server", REFERENCE).stack
    if pair.server_name != REFERENCE:
        server = replace(server, name=pair.server_name)
    client = catalogue.find("client", VIA + REFERENCE if pair.middle else REFERENCE)
    cell = Cell(client, server.variants[pair.server_variant])
    cases = [
        Case(check, (each,), cell)
        for check in pair.checks
        for each in check.on
        if Need.CLIENT in each.needs
    ]
    handlers = {**reference.HANDLERS, "call": call_handler(pair.client), **pair.handlers}
    middles = {
        VIA + REFERENCE: delegating(partial(middle.build, agent_type=pair.middle or middle.Middle))
    }
    return await InlineRuntime(handlers, pair.build, middles).results_of(cases, catalogue)


def run_proofs(
    proofs: Sequence[Proof], progress: Callable[[int, int], object] = lambda done, total: None
) -> list[ProofResult]:
    slots, done = asyncio.Semaphore(_PROOFS_AT_ONCE), count(1)

    async def run(proof: Proof) -> ProofResult:
        try:
            async with slots:
                results = await results_of(proof.peer)
        except Exception as error:
            return ProofResult(proof, [], [f"it crashed: {error!r}"])
        finally:
            progress(next(done), len(proofs))
        return ProofResult(proof, results, proof.mismatches(results))

    async def run_all() -> list[ProofResult]:
        loop, outcomes = cast(IdleTimeLoop, asyncio.get_running_loop()), []
        for is_safe in (True, False):
            loop.skip_waits(is_safe)
            group = (each for each in proofs if each.may_use_threads is not is_safe)
            outcomes += await asyncio.gather(*map(run, group))
        return outcomes

    # These stacks run in our process, and would send their loopback calls to the user's proxy.
    with patch.dict(os.environ, no_proxy="*"), asyncio.Runner(loop_factory=IdleTimeLoop) as runner:
        return runner.run(run_all())


def missing_proofs(outcomes: Sequence[ProofResult], check_ids: Collection[str]) -> dict[str, str]:
    """Each check must be seen to fail for its stated reason, and be seen to pass."""
    sound = [outcome for outcome in outcomes if not outcome.mismatches]
    failed = {check for outcome in sound for check in outcome.proof.fails}
    passed = {
        result.check
        for outcome in sound
        for result in outcome.results
        if result.verdict is Verdict.PASS
    }
    never_passed = {check: "no peer passes it" for check in check_ids if check not in passed}
    never_failed = {check: "no broken peer fails it" for check in check_ids if check not in failed}
    return never_passed | never_failed
