"""Finds the release of a package at which a verdict changed."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version
from uv import find_uv_bin

from a2a_interop._errors import UsageError
from a2a_interop._gate import ExitCode
from a2a_interop._report.files import read_results
from a2a_interop._results import Result, Verdict
from a2a_interop._runner.catalogue import all_checks
from a2a_interop._text import one_line, quote


class Status(StrEnum):
    GOOD = "good"
    BAD = "bad"
    UNTESTABLE = "untestable"


class ReleaseResult(NamedTuple):
    status: Status
    message: str


class Boundary(NamedTuple):
    """The nearest releases that differ, and any between them that could not be tried."""

    older: Version
    newer: Version
    skipped: list[Version]


def releases_between(package: str, oldest: Version, newest: Version) -> list[Version]:
    """With both ends. The resolver is asked for each in turn, so the user's own index is used."""
    prerelease = "allow" if oldest.is_prerelease or newest.is_prerelease else "disallow"
    command = [find_uv_bin(), "pip", "compile", "-", "--no-deps", f"--prerelease={prerelease}"]
    command += ["--quiet", "--no-header", "--no-annotate", f"--python={sys.executable}"]
    found = [newest]
    while found[-1] > oldest:
        below = f"{package}>={oldest},<={found[-1]},!={found[-1]}"
        resolved = subprocess.run(command, input=below, capture_output=True, text=True)
        if resolved.returncode:
            reason = one_line(" ".join(resolved.stderr.split()))
            raise UsageError(f"cannot list the releases of {package} from {oldest} on: {reason}")
        found.append(Version(resolved.stdout.partition("==")[2].split()[0]))
    return found[::-1]


def search(releases: Sequence[Version], status: Callable[[Version], Status]) -> Boundary:
    """The first and last of `releases` are known to differ."""
    older, *between, newer = releases
    of_older, skipped = status(older), []
    while between:
        middle = between.pop(len(between) // 2)
        if status(middle) is Status.UNTESTABLE:
            skipped.append(middle)
        elif status(middle) is of_older:
            older = middle
        else:
            newer = middle
        between = [release for release in between if older < release < newer]
    return Boundary(older, newer, sorted(each for each in skipped if older < each < newer))


@dataclass(frozen=True)
class Experiment:
    package: str
    check: str
    case: str
    client: str
    server: str
    saying: str
    """Only a failure whose message holds this text is bad."""
    arguments: Sequence[str]
    out: Path

    def at(self, version: Version) -> ReleaseResult:
        out = self.out / str(version)
        # One item of such a check gives a result for each interface, so -k cannot choose one.
        is_of_an_agent = all_checks()[self.check].is_for_any_agent
        case = (
            f"{self.check}:{self.case}:" if self.case and not is_of_an_agent else f"{self.check}:"
        )
        command = [
            *(sys.executable, "-m", "a2a_interop", "run", f"--pin={self.package}=={version}"),
            *(f"--client={self.client}", f"--server={self.server}", "-k"),
            f"[{case} and :from:{self.client}:to:{self.server}]".replace("@", "-"),
            *(f"--out={out}", *self.arguments),
        ]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode == ExitCode.USAGE:
            raise UsageError(run.stderr.strip().rpartition("Error: ")[2])
        if not (results := read_results(out).results):
            raise UsageError(
                f"{self.check} does not run from {self.client} to {self.server}; "
                "a report's rerun command names a case that does"
            )
        return self._judge_agent(results) if is_of_an_agent else self._judge(results)

    def _judge_agent(self, results: Sequence[Result]) -> ReleaseResult:
        """An interface that cannot have the feature does not make the release untestable."""
        if not (watched := [each for each in results if self._watches(each)]):
            cases = ", ".join(quote(each.case) for each in results)
            return ReleaseResult(Status.UNTESTABLE, f"it has only the cases {cases}")
        supported = [each for each in watched if each.verdict is not Verdict.UNSUPPORTED]
        return self._judge(supported or watched)

    def _watches(self, result: Result) -> bool:
        """A server that did not start, or has no card, gives one result for all interfaces."""
        if not result.case and result.verdict in (Verdict.ERROR, Verdict.BLOCKED):
            return True
        case = result.case.lower()
        return not self.case or self.case in (case, case.partition(", ")[0])

    def _judge(self, results: Sequence[Result]) -> ReleaseResult:
        for result in results:
            if result.verdict is Verdict.FAIL and self.saying in result.message:
                return ReleaseResult(Status.BAD, result.message)
        for result in results:
            if result.verdict not in (Verdict.PASS, Verdict.FAIL):
                return ReleaseResult(Status.UNTESTABLE, result.message)
        return ReleaseResult(Status.GOOD, results[0].message)
