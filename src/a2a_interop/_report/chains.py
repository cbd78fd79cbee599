"""The table of chains: each middle with each end, by what comes through."""

from collections import defaultdict
from typing import NamedTuple

from a2a_interop._report.causes import HOPS
from a2a_interop._report.labels import CheckGroup
from a2a_interop._report.overview import Overview
from a2a_interop._results import Result, StackInfo

COLUMNS = {
    "chain/answer": "answer",
    "chain/chunks": "chunks",
    "chain/failure": "failure",
    "chain/question": "question",
    "chain/reply": "reply",
    "chain/cancel": "cancel",
    "chain/parts-to-end": "parts in",
    "chain/parts-from-end": "parts out",
    "chain/context": "context",
    "chain/traceparent": "trace",
    "chain/baggage": "baggage",
    "chain/credential-stays": "credential",
}
LEGEND = "✓ passes  ◐ in some cases  ✗ fails  ! error  ? incomplete  · not tested"


def hop_at_fault(cell: CheckGroup) -> str:
    sides = {each.side for each in cell.results}
    return ", ".join(hop for side, hop in HOPS.items() if side in sides)


class MiddleRows(NamedTuple):
    middle: StackInfo
    by_end: dict[str, list[CheckGroup]]

    @property
    def checks_run(self) -> int:
        return len({each.name for row in self.by_end.values() for each in row if each.results})


def chain_table(overview: Overview) -> list[MiddleRows]:
    found: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in overview.results.results:
        if result.check in COLUMNS:
            found[result.client][result.server].append(result)
    middles = {each.name: each for each in overview.stacks if each.role == "client"}
    return [
        MiddleRows(
            middles[name],
            {
                end: [
                    CheckGroup.of(
                        check, [r for r in results if r.check == check], strict=overview.run.strict
                    )
                    for check in COLUMNS
                ]
                for end, results in sorted(found[name].items())
            },
        )
        for name in sorted(found)
    ]
