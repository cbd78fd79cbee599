"""All that the user of one client with one server will meet, wherever the run saw it."""

from collections import defaultdict

from a2a_interop._report.causes import Cause, at_fault, shipped_name
from a2a_interop._report.cells import Pair
from a2a_interop._report.overview import Overview
from a2a_interop._results import REFERENCE, VIA, Side

_Place = tuple[str, str]
"""A pair, or a role and a stack."""


def not_tried_alone(overview: Overview, pair: Pair) -> list[str]:
    """Most of a stack's own defects show only against the reference."""
    client, server = map(shipped_name, pair)
    if client.startswith(VIA):
        return []
    alone = {("client", client): (client, REFERENCE), ("server", server): (REFERENCE, server)}
    names = (
        stack.name.partition("@")[0]
        for stack in overview.stacks
        if stack.sdk and (at := alone.get((stack.role, stack.name)))
        if at not in overview.cells.filled
    )
    return list(dict.fromkeys(names))


def findings_by_pair(overview: Overview) -> dict[Pair, dict[str, list[Cause]]]:
    """Under a heading for each way in which they reach the pair. None is listed twice."""
    faults = overview.cells.faults
    seen: dict[_Place, set[str]] = defaultdict(set)
    shipped: dict[_Place, set[str]] = defaultdict(set)
    for cause in overview.causes:
        for failure in cause.failures:
            client, server = failure.client, failure.server
            seen[client, server].add(cause.id)
            if culprit := at_fault(failure):
                shipped[culprit[0], shipped_name(culprit[1])].add(cause.id)
            else:
                shipped[shipped_name(client), shipped_name(server)].add(cause.id)
    found: dict[Pair, dict[str, list[Cause]]] = {}
    for pair in overview.cells.filled:
        client, server = map(shipped_name, pair)
        is_a_chain = overview.cells.filled[pair].results[0].family == "chain"
        roles = ("middle", "end") if is_a_chain else ("client", "server")
        others = [(client, server), (Side.CLIENT, client), (Side.SERVER, server)]
        groups = {
            "Findings" if overview.is_check else "Seen in this pair": seen[pair],
            f"Of its {roles[0]}, seen with another {roles[1]}": faults[Side.CLIENT, pair.client],
            f"Of its {roles[1]}, seen with another {roles[0]}": faults[Side.SERVER, pair.server],
            "Only in other set-ups of these stacks": set().union(*(shipped[at] for at in others)),
        }
        listed: set[str] = set()
        found[pair] = {}
        for heading, ids in groups.items():
            if new := ids - listed:
                found[pair][heading] = [cause for cause in overview.causes if cause.id in new]
            listed |= ids
    return found
