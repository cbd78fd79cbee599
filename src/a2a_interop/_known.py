"""Known defects: failures that stay red in the report and pass the gate."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import Field, field_validator

from a2a_interop._errors import UsageError
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._results import (
    REFERENCE,
    DefectInfo,
    Remedy,
    Result,
    Results,
    Role,
    Side,
    StackInfo,
    Verdict,
)
from a2a_interop._user_files import Table, load_toml

Versions = Mapping[tuple[Role, str], Mapping[str, str]]
"""Installed packages, by a stack's role and name."""


def versions_of(stacks: Sequence[StackInfo]) -> Versions:
    return {(stack.role, stack.name): stack.versions for stack in stacks}


class RemedyEntry(Table):
    text: str
    client_variant: str | None = None
    server_variant: str | None = None


class Witness(Table):
    """A cell in which the defect must show, or else its entry is stale."""

    client: str = REFERENCE
    server: str = REFERENCE


class Defect(Table):
    id: str
    clients: list[str] = Field(default=["*"])
    servers: list[str] = Field(default=["*"])
    side: Side | None = None
    versions: dict[str, str] = Field(default={})
    """A version range for each package that the defect is in."""
    checks: list[str] = Field(min_length=1)
    """Each is a check's id, or `id:case`, where the case may be a pattern."""
    message: re.Pattern[str]
    """The particular way of failing."""
    witness: Witness
    intermittent: bool = False
    """It comes and goes, so a run in which it does not show leaves the entry in force."""
    symptom: str
    cause: str
    remedies: list[RemedyEntry] = Field(default=[])
    upstream: str | None = None

    @field_validator("versions")
    @classmethod
    def _ranges_parse(cls, versions: dict[str, str]) -> dict[str, str]:
        for specifier in versions.values():
            SpecifierSet(specifier)
        return versions

    @property
    def info(self) -> DefectInfo:
        remedies = [Remedy(**remedy.model_dump()) for remedy in self.remedies]
        return DefectInfo(
            id=self.id,
            symptom=self.symptom,
            cause=self.cause,
            remedies=remedies,
            upstream=self.upstream,
        )

    def covers(self, result: Result, versions: Versions) -> bool:
        """Whether the result is of a check, stack and version that this entry speaks of."""
        return (
            any(_names_case(pattern, result) for pattern in self.checks)
            and _is_among(result.client, self.clients)
            and _is_among(result.server, self.servers)
            and self._is_in_range(result, versions)
        )

    def _is_in_range(self, result: Result, versions: Versions) -> bool:
        client = versions.get(("client", result.client), {})
        server = versions.get(("server", result.server), {})
        installed = {**server, **client} if self.side is Side.CLIENT else {**client, **server}
        return all(_within(installed.get(name), span) for name, span in self.versions.items())

    def explains(self, result: Result, versions: Versions) -> bool:
        wordings = [result]
        if result.formerly:
            wordings.append(result.model_copy(update=result.formerly.model_dump()))
        return (
            result.verdict is Verdict.FAIL
            and self.side in (None, result.side)
            and any(
                self.covers(each, versions) and self.message.search(each.plain_message)
                for each in wordings
            )
        )


def _is_among(name: str, patterns: Sequence[str]) -> bool:
    """NAME@VERSION counts as NAME, since `versions` says which releases are meant."""
    spellings = (name, re.sub(r"@[^+]*", "", name))
    return any(fnmatchcase(each, pattern) for each in spellings for pattern in patterns)


def _names_case(pattern: str, result: Result) -> bool:
    check, colon, case = pattern.partition(":")
    return check == result.check and (not colon or fnmatchcase(result.case, case))


def _within(version: str | None, span: str) -> bool:
    try:
        return SpecifierSet(span).contains(Version(version or ""), prereleases=True)
    except InvalidVersion:
        return False


class _DefectFile(Table):
    schema_version: Literal[1] = 1
    defect: list[Defect] = Field(default=[])


def load_defects(paths: Sequence[Path]) -> list[Defect]:
    defects: dict[str, Defect] = {}
    for path in paths:
        for defect in load_toml(path, _DefectFile).defect:
            if defects.setdefault(defect.id, defect) is not defect:
                raise UsageError(f"{path}: the id {defect.id} is used twice")
    return list(defects.values())


def shipped_defects() -> list[Defect]:
    # A checkout may hold files of its owner's beside the folder.
    patterns = ("matrix/known_defects/*.toml", "matrix/known_defects*.toml")
    return load_defects([path for each in patterns for path in sorted(SUITE_ROOT.glob(each))])


class KnownDefects:
    def __init__(self, defects: Sequence[Defect]) -> None:
        self.defects = defects

    def explanation(self, result: Result, versions: Versions) -> Defect | None:
        return next((each for each in self.defects if each.explains(result, versions)), None)

    def mark(self, result: Result, versions: Versions) -> Defect | None:
        """Names in `result` the first entry that explains it, if any does."""
        defect = self.explanation(result, versions)
        result.known = defect.id if defect else None
        return defect

    def met(self, results: Sequence[Result]) -> list[DefectInfo]:
        ids = {result.known for result in results}
        return list({each.id: each.info for each in self.defects if each.id in ids}.values())

    def stale(
        self, results: Sequence[Result], versions: Versions, check_ids: Collection[str]
    ) -> Iterator[str]:
        """Why each entry that names no check, or no longer fails, must go."""
        for defect in self.defects:
            for pattern in defect.checks:
                if (check := pattern.partition(":")[0]) not in check_ids:
                    yield f"the known defect {defect.id} names {check}, which is no check"
            witness = defect.witness.client, defect.witness.server
            for result in () if defect.intermittent else results:
                is_witness = (result.client, result.server) == witness
                if (
                    is_witness
                    and result.verdict is Verdict.PASS
                    and defect.covers(result, versions)
                ):
                    case = f"{result.check} {result.case}".strip()
                    yield (
                        f"the known defect {defect.id} no longer fails {case} "
                        f"from {result.client} to {result.server}"
                    )

    def account_for(self, run: Results, check_ids: Collection[str]) -> None:
        """Mark each failure of a finished run that an entry explains, and find stale entries."""
        versions = versions_of(run.stacks)
        for result in run.results:
            if not result.known:
                self.mark(result, versions)
        run.defects = self.met(run.results)
        run.stale_defects = list(self.stale(run.results, versions, check_ids))
