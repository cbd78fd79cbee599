"""For proofs that a check does not pass on a refusal, or does pass on an odd peer."""

from dataclasses import replace

from a2a_interop._faults.proof import Proof
from a2a_interop._results import Verdict


def giving(verdict: Verdict, proof: Proof, *check_ids: str) -> Proof:
    return replace(proof, gives={**proof.gives, **dict.fromkeys(check_ids, verdict)})


def blocking(proof: Proof, *check_ids: str) -> Proof:
    return giving(Verdict.BLOCKED, proof, *check_ids)


def passing(proof: Proof, *check_ids: str) -> Proof:
    return giving(Verdict.PASS, proof, *check_ids)
