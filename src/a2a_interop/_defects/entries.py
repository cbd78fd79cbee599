"""The model of a file of known defects, and which failures an entry speaks of."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version
from pydantic import Field, field_validator

from a2a_interop._errors import UsageError
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._results import (
    REFERENCE,
    DefectClass,
    Result,
    Role,
    Side,
    StackInfo,
    UpstreamStatus,
    Verdict,
)
from a2a_interop._user_files import Table, load_toml

Stacks = Mapping[tuple[Role, str], StackInfo]
"""Those of a run, by role and name."""
ANY = ["*"]
_AFTER_EVERY_RELEASE = "9999"


class RemedyEntry(Table):
    text: str
    client_variant: str | None = None
    server_variant: str | None = None
    """A pattern, such as `*-tuned`, stands for that set-up of whichever gateway failed."""
    code: str | None = None
    """The region of the stack's source to show, if it is not named as the variant is."""
    checks: list[str] | None = None
    """Those of the entry's that it mends, if not all."""
    brings: list[str] = Field(default=[])
    """The defects that are met with this change and not without it."""


class Witness(Table):
    """A cell in which the defect must show, or else its entry is stale."""

    client: str = REFERENCE
    server: str = REFERENCE


class Signature(Table):
    """One way in which a defect shows."""

    clients: list[str] = Field(default=ANY)
    servers: list[str] = Field(default=ANY)
    side: Side | None = None
    versions: dict[str, str] = Field(default={})
    """A version range for each package that the defect is in."""
    checks: list[str] = Field(min_length=1)
    """Each is a check's id, or `id:case`, where the case may be a pattern."""
    message: re.Pattern[str]
    """The particular way of failing."""
    witness: Witness | None = None
    """None if only a user's own agent can show it."""
    intermittent: bool = False
    """It comes and goes, so a run in which it does not show leaves the entry in force."""
    distinctive: bool = False
    """The failure by itself points to the defect, whatever an agent seems to be built on."""
    orchestrator: list[re.Pattern[str]] = Field(default=[])
    """For a client's defect inside a user's orchestrator: all match what that one sends."""

    @field_validator("versions")
    @classmethod
    def _ranges_parse(cls, versions: dict[str, str]) -> dict[str, str]:
        for specifier in versions.values():
            SpecifierSet(specifier)
        return versions

    def covers(self, result: Result, stacks: Stacks) -> bool:
        """Whether the result is of a check, stack and version that this speaks of."""
        return (
            # What is inside a user's orchestrator is only ever recognised, and never excused.
            not self.orchestrator
            and result.is_among(self.checks)
            and is_among(result.client, self.clients)
            and is_among(result.server, self.servers)
            and self._is_in_range(result, stacks)
        )

    def _is_in_range(self, result: Result, stacks: Stacks) -> bool:
        client, server = (
            stacks.get(("client", result.client)),
            stacks.get(("server", result.server)),
        )
        # A user's agent has the name and version of its card there, and no package's.
        started = [each for each in (server, client) if each and each.messages_sent is None]
        if self.side is Side.CLIENT:
            started.reverse()
        if server and (gateway := server.gateway) and gateway.version:
            versions = {gateway.name: gateway.version}
            started.insert(0, StackInfo(name=gateway.name, role="server", versions=versions))
        return all(_has_within(started, name, span) for name, span in self.versions.items())

    def shows_in(self, result: Result, stacks: Stacks) -> bool:
        wordings = [result]
        if result.formerly:
            wordings.append(result.model_copy(update=result.formerly.model_dump()))
        return any(self.covers(each, stacks) and self.is_way_of(each) for each in wordings)

    def is_way_of(self, result: Result) -> bool:
        return (
            result.verdict is Verdict.FAIL
            and self.side in (None, result.side)
            and bool(self.message.search(result.plain_message))
        )


class Defect(Signature):
    """One root cause. Its own keys are its first signature."""

    id: str
    former_ids: list[str] = Field(default=[])
    class_: DefectClass = Field(default=DefectClass.BUG, alias="class")
    basis: str = ""
    """The rule that a bug breaks, or where a design is documented."""
    also: list[Signature] = Field(default=[])
    symptom: str
    errors: list[str] = Field(default=[])
    """Texts that `explain` looks for in a pasted error. Three dots stand for what varies."""
    cause: str
    remedies: list[RemedyEntry] = Field(default=[])
    upstream: str | None = None
    upstream_status: UpstreamStatus | None = None
    fixed_in: str | None = None

    @cached_property
    def signatures(self) -> list[Signature]:
        inherited = {"versions": self.versions}
        further = (
            each if "versions" in each.model_fields_set else each.model_copy(update=inherited)
            for each in self.also
        )
        return [self, *further]

    def explains(self, result: Result, stacks: Stacks) -> bool:
        return any(each.shows_in(result, stacks) for each in self.signatures)


class Withdrawn(Table):
    """A released id whose claim was wrong."""

    id: str
    reason: str


def is_among(name: str, patterns: Sequence[str]) -> bool:
    """NAME@VERSION counts as NAME, since `versions` says which releases are meant."""
    spellings = (name, re.sub(r"@[^+]*", "", name))
    return any(fnmatchcase(each, pattern) for each in spellings for pattern in patterns)


def _has_within(stacks: Sequence[StackInfo], package: str, span: str) -> bool:
    """A branch may call itself anything, so it also counts as newer than every release."""
    stack = next((each for each in stacks if package in each.versions), None)
    return stack is not None and (
        is_within(stack.versions[package], span)
        or (package in stack.sources and is_within(_AFTER_EVERY_RELEASE, span))
    )


def is_within(version: str, span: str) -> bool:
    try:
        return SpecifierSet(span).contains(Version(version), prereleases=True)
    except InvalidVersion:
        return False


class DefectFile(Table):
    schema_version: Literal[1] = 1
    defect: list[Defect] = Field(default=[])
    withdrawn: list[Withdrawn] = Field(default=[])


def load_defects(paths: Sequence[Path]) -> DefectFile:
    """All the files as one."""
    whole, ids = DefectFile(defect=[], withdrawn=[]), set[str]()
    for path in paths:
        file = load_toml(path, DefectFile)
        names = [name for each in file.defect for name in (each.id, *each.former_ids)]
        for name in names + [each.id for each in file.withdrawn]:
            if name in ids:
                raise UsageError(f"{path}: the id {name} is used twice")
            ids.add(name)
        whole.defect.extend(file.defect)
        whole.withdrawn.extend(file.withdrawn)
    return whole


@cache
def shipped() -> DefectFile:
    # A checkout may hold files of its owner's beside the folder.
    patterns = ("matrix/known_defects/*.toml", "matrix/known_defects*.toml")
    return load_defects([path for each in patterns for path in sorted(SUITE_ROOT.glob(each))])


def shipped_defects() -> list[Defect]:
    return shipped().defect
