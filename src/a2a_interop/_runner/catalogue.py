"""Finds the checks, and the cases that they make in a cell."""

import importlib
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import or_
from typing import Any

from a2a_interop._config import CardFile, Target
from a2a_interop._core import ANY_CARD, CARD, OPEN_INTERFACE, REAL_CLIENT, Cell, Check, Need
from a2a_interop._core.case import Case, cases_in
from a2a_interop._core.registry import FAMILIES, OPTIONS, REGISTRY
from a2a_interop._paths import PACKAGE_ROOT
from a2a_interop._peers.agent_stack import is_orchestrator, target_of_server


def modules_named(ending: str) -> list[str]:
    """Those of every subject and platform."""
    return [
        ".".join(path.relative_to(PACKAGE_ROOT.parent).with_suffix("").parts)
        for package in ("_subjects", "_platforms")
        for path in sorted(PACKAGE_ROOT.glob(f"{package}/*/*{ending}.py"))
    ]


@cache
def all_checks() -> dict[str, Check[Any]]:
    """Every check by id, in the order of the families."""
    for module in modules_named("checks"):
        importlib.import_module(module)
    by_family = sorted(REGISTRY, key=lambda name: (FAMILIES.index(name.partition("/")[0]), name))
    return {name: REGISTRY[name] for name in by_family}


def _at_hand_for(target: Target) -> Need:
    if isinstance(target, CardFile):
        return ANY_CARD
    chosen = (need for need, key in OPTIONS.items() if getattr(target, key))
    return reduce(or_, chosen, CARD if target.card_only else OPEN_INTERFACE)


def agent_cases(cell: Cell) -> list[Case]:
    """All that can be learned of the cell's server with no client stack."""
    at_hand = _at_hand_for(target_of_server(cell.server.stack))
    if is_orchestrator(cell.server.stack):
        at_hand |= Need.DOWNSTREAM
    return list(cases_in(cell, at_hand, all_checks().values()))


def pair_cases(cell: Cell, checks: Iterable[Check[Any]]) -> Iterator[Case]:
    at_hand = REAL_CLIENT
    if cell.client.shares_protocol_with(cell.server):
        at_hand |= Need.SERVER
    if cell.server.stack.manifest.scripted:
        at_hand |= Need.SCRIPT
    if cell.client.stack.is_middle:
        return cases_in(cell, at_hand | Need.MIDDLE, [c for c in checks if c.is_of_a_chain])
    return cases_in(cell, at_hand, checks)
