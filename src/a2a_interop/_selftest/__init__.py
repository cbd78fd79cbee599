"""Broken and odd-but-legal peers that prove the checks. A module lists its own in `TRIALS`."""

import importlib
import pkgutil

from a2a_interop._selftest.trial import Proof


def all_proofs() -> list[Proof]:
    modules = pkgutil.walk_packages(__path__, f"{__name__}.")
    return [
        proof
        for module in modules
        for proof in getattr(importlib.import_module(module.name), "TRIALS", ())
    ]
