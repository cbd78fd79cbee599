"""Finds every check."""

import importlib
import pkgutil
from typing import Any

from a2a_interop import _platforms, _subjects
from a2a_interop._core.check import FAMILIES, REGISTRY, Check


def modules_named(ending: str) -> list[str]:
    found = (
        pkgutil.walk_packages(each.__path__, f"{each.__name__}.")
        for each in (_subjects, _platforms)
    )
    return [module.name for modules in found for module in modules if module.name.endswith(ending)]


def all_checks() -> dict[str, Check[Any]]:
    """Every check by id, in the order of the families."""
    for module in modules_named("checks"):
        importlib.import_module(module)
    by_family = sorted(REGISTRY, key=lambda name: (FAMILIES.index(name.partition("/")[0]), name))
    return {name: REGISTRY[name] for name in by_family}
