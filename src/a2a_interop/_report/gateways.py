"""The table of gateways: each set-up of each real gateway, by what survives it."""

from collections import Counter, defaultdict
from typing import NamedTuple

from a2a_interop._report.causes import shipped_name
from a2a_interop._report.cells import State, tally
from a2a_interop._report.overview import Overview
from a2a_interop._results import REFERENCE, Result, Side, StackInfo, Verdict, split_variant

COLUMNS = {
    "platform/answer": "call",
    "platform/stream-flows": "stream",
    "platform/large-message": "2 MB",
    "platform/slow-reply": "5 s wait",
    "platform/get-task": "GetTask",
    "platform/error-forwarded": "errors",
}
LEGEND = "✓ survives  ◐ in some cases  ✗ does not  ! error  · not tested"
_WORDS = dict(
    zip(State, ("survives", "in some cases", "broken", "error", "not tested"), strict=True)
)


class Survival(NamedTuple):
    """One check behind one set-up, with every client and server."""

    check: str
    results: list[Result]

    @property
    def _verdicts(self) -> Counter[Verdict]:
        """A stack's own fault says nothing of the gateway."""
        return Counter(
            each.verdict
            for each in self.results
            if each.verdict is not Verdict.FAIL or each.side is Side.GATEWAY
        )

    @property
    def state(self) -> State:
        verdicts = self._verdicts
        if verdicts[Verdict.FAIL]:
            return State.PARTLY if verdicts[Verdict.PASS] else State.BROKEN
        if verdicts[Verdict.ERROR]:
            return State.ERROR
        return State.WORKS if verdicts[Verdict.PASS] else State.UNTRIED

    @property
    def summary(self) -> str:
        return ": ".join(filter(None, [_WORDS[self.state], tally(self._verdicts)]))


class SetUpRow(NamedTuple):
    name: str
    description: str
    cells: list[Survival]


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
        results = [each for s in stacks for cell in overview.cells_of(s) for each in cell.results]
        cells = [Survival(check, [r for r in results if r.check == check]) for check in COLUMNS]
        if (gateway := stacks[0].gateway) and any(each.results for each in cells):
            title = f"{gateway.name} {versions[gateway.name]}".strip()
            table[title].append(SetUpRow(name, stacks[0].description, cells))
    return table
