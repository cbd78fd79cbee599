"""The table of gateways: each set-up of each real gateway, by what survives it."""

from collections import defaultdict
from typing import NamedTuple

from a2a_interop._report.causes import shipped_name
from a2a_interop._report.labels import CheckGroup
from a2a_interop._report.overview import Overview
from a2a_interop._results import REFERENCE, StackInfo, split_variant

COLUMNS = {
    "platform/answer": "call",
    "platform/stream-flows": "stream",
    "platform/large-message": "2 MB",
    "platform/slow-reply": "5 s wait",
    "platform/get-task": "GetTask",
    "platform/error-forwarded": "errors",
}
LEGEND = "✓ survives  ◐ in some cases  ✗ does not  ! error  ? incomplete  · not tested"


class SetUpRow(NamedTuple):
    name: str
    description: str
    cells: list[CheckGroup]


def gateway_table(overview: Overview) -> dict[str, list[SetUpRow]]:
    """By each gateway's name and version."""
    servers: dict[str, list[StackInfo]] = defaultdict(list)
    versions: dict[str, str] = {}
    # The reference takes part in the most set-ups, so it gives their order.
    for stack in sorted(overview.results.stacks, key=lambda s: shipped_name(s.name) != REFERENCE):
        if gateway := stack.gateway:
            servers[split_variant(stack.name)[1]].append(stack)
            versions[gateway.name] = gateway.version or versions.get(gateway.name, "")
    table = defaultdict(list)
    for name, stacks in servers.items():
        results = overview.set_ups[name]
        cells = [
            CheckGroup.of(
                check, [r for r in results if r.check == check], strict=overview.run.strict
            )
            for check in COLUMNS
        ]
        if (gateway := stacks[0].gateway) and any(each.results for each in cells):
            title = f"{gateway.name} {versions[gateway.name]}".strip()
            table[title].append(SetUpRow(name, stacks[0].description, cells))
    return table
