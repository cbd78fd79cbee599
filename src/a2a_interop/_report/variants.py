"""Variants, gathered by name: `+bind-address` is one variant, however many stacks have it."""

from collections import defaultdict
from typing import NamedTuple

from a2a_interop._report.cells import Cell
from a2a_interop._report.labels import CheckGroup, Label
from a2a_interop._report.overview import Overview
from a2a_interop._results import StackInfo, Verdict, split_variant


class Variant(NamedTuple):
    name: str
    stacks: list[StackInfo]
    clients: list[StackInfo]
    servers: list[StackInfo]
    whole: CheckGroup

    @property
    def role(self) -> str:
        return self.stacks[0].role

    @property
    def descriptions(self) -> list[tuple[str, str]]:
        """Each distinct description, after the stacks that give it."""
        grouped = defaultdict(list)
        for stack in self.stacks:
            grouped[stack.description].append(split_variant(stack.name)[0])
        return [(", ".join(names), description) for description, names in grouped.items()]

    @property
    def label(self) -> Label:
        return _counted(self.whole)


def variant_label(cell: Cell) -> Label:
    """A variant runs only the checks that it bears on, so each counts as much as the call."""
    return _counted(CheckGroup.of("", cell.results, strict=cell.among.strict))


def _counted(group: CheckGroup) -> Label:
    if failed := sum(each.verdict is Verdict.FAIL for each in group.results):
        return group.label.saying(f"{failed:,} failed")
    return group.label.saying(
        {"works": "passed", "no call": "not tested"}.get(group.label.word, group.label.word)
    )


def variants_of(overview: Overview) -> list[Variant]:
    """A pair of two variants stands under both."""
    grouped = defaultdict(list)
    for stack in overview.variants:
        grouped[stack.role, split_variant(stack.name)[1]].append(stack)
    found = []
    for (role, name), stacks in grouped.items():
        others = [stack for stack in overview.stacks if stack.role != role]
        clients, servers = (stacks, others) if role == "client" else (others, stacks)
        crossed = (
            overview.cells.at(row.name, column.name) for row in clients for column in servers
        )
        if cells := [cell for cell in crossed if cell.results]:
            rows, columns = map(set, zip(*(cell.pair for cell in cells), strict=True))
            clients = [stack for stack in clients if stack.name in rows]
            servers = [stack for stack in servers if stack.name in columns]
            results = [result for cell in cells for result in cell.results]
            whole = CheckGroup.of(name, results, strict=overview.run.strict)
            found.append(Variant(f"+{name}", stacks, clients, servers, whole))
    return found
