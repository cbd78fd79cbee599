"""Runs the trials, and finds the checks that none of them proves."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from a2a_interop._faults.proof import Proof
from a2a_interop._results import Result, Verdict

_PROOFS_AT_ONCE = 4


@dataclass(frozen=True)
class ProofResult:
    proof: Proof
    results: Sequence[Result]
    mismatches: list[str]


async def run_proofs(proofs: Sequence[Proof]) -> list[ProofResult]:
    slots = asyncio.Semaphore(_PROOFS_AT_ONCE)

    async def run(proof: Proof) -> ProofResult:
        async with slots:
            try:
                results = await proof.run()
            except Exception as error:
                return ProofResult(proof, [], [f"it crashed: {error!r}"])
        return ProofResult(proof, results, proof.mismatches(results))

    return await asyncio.gather(*map(run, proofs))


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
