"""A cell of the matrix, and the usual conditions for `when`.

Most leave cells out so that the whole protocol fits in a short run.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from a2a_interop._results import REFERENCE
from a2a_interop._stacks.manifest import Feature
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._wire.protocol import CURRENT

_SHARED_SDK = "a2a-sdk"


class Cell(NamedTuple):
    client: StackVariant
    server: StackVariant


When = Callable[[Cell], object]
"""Where a check or a scenario applies. Elsewhere it gives no result."""


def everywhere(cell: Cell) -> bool:
    return True


def with_reference_client(cell: Cell) -> bool:
    return cell.client.stack.name == REFERENCE


def with_reference_server(cell: Cell) -> bool:
    return cell.server.stack.name == REFERENCE


def against_reference(cell: Cell) -> bool:
    """Each client with the reference server, and each server with the reference client."""
    return with_reference_client(cell) or cell.server.name == REFERENCE


def in_real_pairs(cell: Cell) -> bool:
    """Each pair of stacks as shipped. A variant meets the reference alone, if it speaks 1.0."""
    is_varied = cell.client.variant_name and CURRENT in cell.client.protocols
    return against_reference(cell) or not (is_varied or cell.server.variant_name)


def for_each_sdk(cell: Cell) -> bool:
    """As `against_reference`, without the frameworks whose bindings are a2a-sdk's own."""
    borrowers = (each for each in cell if not each.name.startswith(_SHARED_SDK))
    return against_reference(cell) and all(
        each.stack.manifest.sdk != _SHARED_SDK for each in borrowers
    )


def declared_absent(cell: Cell, features: Sequence[Feature]) -> str | None:
    """Why something cannot run in the cell, if a stack has said so beforehand."""
    for each in cell:
        for feature in features:
            if reason := each.lacks.get(feature):
                return f"the {each.stack.role} {each.name} lacks {feature}: {reason}"
    return None
