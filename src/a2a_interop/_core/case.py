"""A case is one check in one cell. This decides which cases a cell has."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from a2a_interop._core.cells import Cell, declared_absent
from a2a_interop._core.registry import Check
from a2a_interop._core.scenarios import Need, Scenario


def case_id(check: str, case: str, cell: Cell) -> str:
    """Holds only the characters that pytest's -k takes."""
    if re.search(r"[^a-z0-9_:+./-]", case):
        # A user named it. -k ignores letter case, so two such names could come out alike.
        case += f"-{zlib.crc32(case.encode()):08x}"
    words = filter(None, (check, case, "from", cell.client.name, "to", cell.server.name))
    return re.sub(r"[^\w:+./-]+", "-", ":".join(words), flags=re.ASCII)


@dataclass(frozen=True)
class Case:
    check: Check[Any]
    scenarios: tuple[Scenario[Any], ...]
    """One for a pair. On an agent, all that the check reads there."""
    cell: Cell

    @property
    def is_of_a_pair(self) -> bool:
        return Need.CLIENT in self.scenarios[0].needs

    @cached_property
    def id(self) -> str:
        """What -k matches, such as `call/answer:blocking:from:google-adk:to:a2a-sdk`."""
        return case_id(self.check.id, self.scenarios[0].case * self.is_of_a_pair, self.cell)

    @property
    def declared_absent(self) -> str | None:
        return declared_absent(self.cell, (*self.scenarios[0].features, *self.check.features))


def cases_in(cell: Cell, at_hand: Need, checks: Iterable[Check[Any]]) -> Iterator[Case]:
    for check in checks:
        declared = (each for each in check.on if each.needs in at_hand and each.when(cell))
        playable = [
            instance
            for each in declared
            for instance in (each.instances(cell) if each.instances else [each])
        ]
        if not playable or not check.when(cell):
            continue
        if on_the_agent := tuple(each for each in playable if Need.CLIENT not in each.needs):
            yield Case(check, on_the_agent, cell)
        for each in playable:
            stacks = cell if Need.SERVER in each.needs else [cell.client]
            if Need.CLIENT in each.needs and all(
                s.takes_part_in(check.id, each.case) for s in stacks
            ):
                yield Case(check, (each,), cell)
