"""The carrier map: where each server puts the answer, against what each client reads."""

from typing import NamedTuple

from a2a_interop._report.labels import BROKEN, PARTLY, UNTRIED, WORKS, Label
from a2a_interop._report.overview import Overview
from a2a_interop._results import REFERENCE, Result, StackInfo, Verdict

CARRIERS = {
    "message": "Bare message",
    "artifact": "Artifact",
    "status": "Status message",
    "history": "History",
}


class Placement(NamedTuple):
    server: str
    case: str
    carriers: list[str]


class Reading(NamedTuple):
    """One client's results for one carrier."""

    passed: list[str]
    failed: list[str]

    @property
    def label(self) -> Label:
        if self.failed:
            return PARTLY if self.passed else BROKEN.saying("misreads")
        return WORKS.saying("reads") if self.passed else UNTRIED.saying("not tried")


def placements(overview: Overview) -> list[Placement]:
    """The reference client's view counts, since another may not send the call it was asked to."""
    rows = []
    for server in _of_role(overview, "server"):
        by_case: dict[str, list[Result]] = {}
        for cell in overview.cells_of(server):
            for result in cell.results:
                if result.check == "carrier/map" and result.carriers is not None:
                    by_case.setdefault(result.case, []).append(result)
        for case, found in by_case.items():
            trusted = [result for result in found if result.client == REFERENCE] or found
            used = {carrier for result in trusted for carrier in result.carriers or ()}
            rows.append(Placement(server.name, case, [name for name in CARRIERS if name in used]))
    return rows


def readings(overview: Overview) -> dict[str, list[Reading]]:
    """For each client, one entry a carrier."""
    rows = {}
    for client in _of_role(overview, "client"):
        cell = overview.cells.at(client.name, REFERENCE)
        if found := [result for result in cell.results if result.check == "carrier/read"]:
            rows[client.name] = [
                Reading(_cases(found, carrier, Verdict.PASS), _cases(found, carrier, Verdict.FAIL))
                for carrier in CARRIERS
            ]
    return rows


def _cases(found: list[Result], carrier: str, verdict: Verdict) -> list[str]:
    return [
        result.case
        for result in found
        if result.verdict is verdict and result.case.startswith(carrier)
    ]


def _of_role(overview: Overview, role: str) -> list[StackInfo]:
    stacks = [stack for stack in overview.stacks if stack.role == role]
    return sorted(stacks, key=lambda stack: stack in overview.variants)
