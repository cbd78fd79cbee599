"""The conformance table: each server against the specification's `must` rules, by subject."""

from collections import defaultdict
from typing import NamedTuple

from a2a_interop._report.causes import FindingKind, kind_of
from a2a_interop._report.cells import Cell
from a2a_interop._report.labels import BROKEN, INCOMPLETE, UNTRIED, WORKS, Label
from a2a_interop._report.overview import Overview
from a2a_interop._results import REFERENCE, Level, Verdict

_FIRST_SUBJECTS = ("card", "calls", "answers", "versions", "auth", "rpc", "tasks", "streams")


class Rules(NamedTuple):
    """Check ids. A rule that fails on one interface has failed, even as a known defect.

    A failure that our own set-up causes says nothing of the server.
    """

    passed: list[str]
    failed: list[str]
    untested: list[str]

    @property
    def tally(self) -> str:
        counts = zip(map(len, self), ("passed", "failed", "not tested"), strict=True)
        return ", ".join(f"{count} {word}" for count, word in counts if count)


class ServerRow(NamedTuple):
    server: str
    interfaces: list[str]
    whole: Rules
    by_subject: dict[str, Rules]
    is_unfinished: bool

    def label_of(self, rules: Rules) -> Label:
        if rules.failed:
            return BROKEN
        if self.is_unfinished and rules.untested:
            return INCOMPLETE
        return WORKS if rules.passed else UNTRIED


class Conformance:
    def __init__(self, overview: Overview) -> None:
        checks, self._classes = overview.results.checks, overview.classes
        self._subject_of = {
            each.id: each.subject
            for each in checks
            if each.any_agent and each.subject and each.level is Level.MUST
        }
        servers = sorted(each.name for each in overview.stacks if each.role == "server")
        rows = (self._row(overview.cells.at(REFERENCE, name)) for name in servers)
        self.rows = [row for row in rows if row.by_subject]
        found = {subject for row in self.rows for subject in row.by_subject}
        self.subjects = [
            each for each in dict.fromkeys([*_FIRST_SUBJECTS, *sorted(found)]) if each in found
        ]

    def _row(self, cell: Cell) -> ServerRow:
        server, results = cell.pair.server, cell.results
        verdicts: dict[str, set[Verdict]] = defaultdict(set)
        for result in results:
            if result.check in self._subject_of:
                is_ours = kind_of(result, self._classes) is FindingKind.PITFALL
                verdicts[result.check].add(Verdict.BLOCKED if is_ours else result.verdict)
        whole, by_subject = Rules([], [], []), defaultdict[str, Rules](lambda: Rules([], [], []))
        for check, seen in verdicts.items():
            outcome = (
                "failed"
                if Verdict.FAIL in seen
                else "passed"
                if Verdict.PASS in seen
                else "untested"
            )
            for rules in (whole, by_subject[self._subject_of[check]]):
                getattr(rules, outcome).append(check)
        interfaces = [each.case for each in results if each.check == "call/responds" and each.case]
        is_unfinished = bool(cell.errors) or server in cell.among.unfinished
        return ServerRow(server, interfaces, whole, dict(by_subject), is_unfinished)
