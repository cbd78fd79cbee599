"""Broken and odd-but-legal peers that prove the checks. A module lists its own in `PROOFS`."""

import importlib

from a2a_interop._faults.proof import Proof
from a2a_interop._runner.catalogue import modules_named


def all_proofs() -> list[Proof]:
    modules = [*modules_named("proofs"), f"{__name__}.legal_variations"]
    return [proof for module in modules for proof in importlib.import_module(module).PROOFS]
