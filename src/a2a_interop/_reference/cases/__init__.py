"""The ways in which the reference server answers a client under test. See docs/clients.md."""

from importlib import import_module

from a2a_interop._reference.cases.case import CASES, ClientCase
from a2a_interop._wire.protocol import CURRENT

_MODULES = ("carriers", "chunks", "endings", "breakage", "legal_variations", "cards")


def all_cases() -> dict[str, ClientCase]:
    """By id, in the order of their modules."""
    modules = [import_module(f"{__name__}.{name}").__name__ for name in _MODULES]
    return dict(sorted(CASES.items(), key=lambda item: modules.index(item[1].play.__module__)))


def cases_in(version: str) -> dict[str, ClientCase]:
    cases = all_cases().items()
    return {name: case for name, case in cases if version == CURRENT or not case.only_current}
