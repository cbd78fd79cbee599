"""Broken and odd-but-legal peers that prove the checks. A module lists its own in `PROOFS`."""

import importlib
import zlib

from a2a_interop._faults.conditions import CONDITIONS, takes_conditions
from a2a_interop._faults.proof import Proof
from a2a_interop._runner.catalogue import modules_named


def all_proofs() -> list[Proof]:
    modules = [*modules_named("proofs"), f"{__name__}.legal_variations"]
    return [proof for module in modules for proof in importlib.import_module(module).PROOFS]


def under_conditions(proofs: list[Proof], seed: int = 0) -> list[Proof]:
    """Each agent once more, under one condition. Eight seeds in a row give it all eight."""
    return [
        CONDITIONS[(zlib.crc32(proof.name.encode()) + seed) % len(CONDITIONS)].around(proof, seed)
        for proof in proofs
        if takes_conditions(proof)
    ]
