"""Which versions a stack is to be built with, when they are not those of its lock."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from a2a_interop._errors import UsageError
from a2a_interop._stacks.origins import ARCHIVES, Origin, parse_origin
from a2a_interop._text import quote

LATEST = "latest"
VERSION = r"[0-9A-Za-z][0-9A-Za-z.!_-]*"
SOURCES = "pinned"
"""The folder of a stack that holds the packages which were built for it."""
_PIN = re.compile(rf"\s*([@\w][\w@/:.-]*)\s*==\s*({VERSION})\s*")
_NAMED = re.compile(r"((?:@[\w.-]+/)?\w[\w.-]*)(?:\[[\w,\s-]*\])?\s*(?:==?|@)\s*(.+)")


class WantedSource(NamedTuple):
    package: str | None
    origin: Origin


@dataclass(frozen=True, eq=False)
class Source:
    """A package that was built from a path or a git URL."""

    package: str
    origin: str
    """As `--pin` takes it, without credentials."""
    commit: str
    path: str
    """Of its archive or folder, from a stack's folder."""
    files: Mapping[str, bytes] = field(repr=False)
    requires: Sequence[Requirement] = ()

    def __str__(self) -> str:
        return f"{self.origin} ({self.commit})" if self.commit else self.origin

    @property
    def is_wheel(self) -> bool:
        return self.path.endswith(".whl")


@dataclass(frozen=True)
class Pins:
    versions: Mapping[str, str] = field(default_factory=dict)
    latest: bool = False
    """Whether each other package takes its newest release."""
    sources: Mapping[str, Source] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.packages) or self.latest

    def __str__(self) -> str:
        return ", ".join([*self.as_typed, *(["the latest releases"] if self.latest else [])])

    @property
    def packages(self) -> set[str]:
        return {*self.versions, *self.sources}

    @property
    def as_typed(self) -> list[str]:
        return [
            *(f"{package}=={version}" for package, version in self.versions.items()),
            *(f"{package}={source.origin}" for package, source in self.sources.items()),
        ]

    @property
    def files(self) -> dict[str, bytes]:
        """What the sources add to a stack's folder."""
        return {name: data for each in self.sources.values() for name, data in each.files.items()}

    def only(self, packages: Container[str]) -> "Pins":
        versions = {name: each for name, each in self.versions.items() if name in packages}
        sources = {name: each for name, each in self.sources.items() if name in packages}
        return Pins(versions, self.latest, sources)

    def with_version(self, package: str, version: str) -> "Pins":
        sources = {name: each for name, each in self.sources.items() if name != package}
        return Pins({**self.versions, package: version}, self.latest, sources)

    def sources_as_named(self, names: Iterable[str]) -> dict[str, str]:
        """Where each package came from, under its spelling in `names` if it has one."""
        spellings: dict[str, str] = {canonicalize_name(name): name for name in names}
        return {spellings.get(name, name): str(each) for name, each in self.sources.items()}


def parse_pins(texts: Iterable[str]) -> tuple[dict[str, str], list[WantedSource]]:
    """The version of each package, and what is still to be built."""
    versions: dict[str, str] = {}
    wanted = []
    for text in texts:
        if not (pin := _PIN.fullmatch(text)) or _is_a_path(pin[2]):
            wanted.append(_wanted_source(text.strip()))
        elif versions.setdefault(canonicalize_name(pin[1]), pin[2]) != pin[2]:
            raise two_versions(pin[1])
    return versions, wanted


def two_versions(package: str) -> UsageError:
    return UsageError(
        f"--pin gives {package} two versions; to compare them, name a stack as NAME@VERSION"
    )


def _is_a_path(word: str) -> bool:
    """A folder that is called like a version, or like npm's tag `next`, changes no pin."""
    projects = ("pyproject.toml", "setup.py", "package.json", "go.mod")
    is_project = not word[0].isdigit() and any(Path(word, name).exists() for name in projects)
    return is_project or word.endswith(ARCHIVES)


def _wanted_source(text: str) -> WantedSource:
    named = _NAMED.fullmatch(text)
    # git@host:path reads as NAME@SOURCE too, and so may a folder's name.
    if not (named and "://" in named[2]) and (origin := parse_origin(text)):
        return WantedSource(None, origin)
    if named and (origin := parse_origin(named[2])):
        return WantedSource(canonicalize_name(named[1]), origin)
    path = named[2] if named else text
    if "/" in path or path.startswith((".", "~")) or path.endswith(ARCHIVES):
        raise UsageError(f"--pin: there is no file or folder {quote(path)}")
    raise UsageError(f"--pin takes PACKAGE==VERSION, a path or a git URL, and not {quote(text)}")


def requirements_in(text: bytes) -> list[Requirement]:
    lines = (line.partition("#")[0].strip() for line in text.decode("utf-8-sig").splitlines())
    return [Requirement(line) for line in lines if line]


def locked_versions(lock: bytes) -> dict[str, str]:
    """By package. Of several for different Pythons, the last, which is the newest."""
    entries = re.findall(r"(?m)^([\w.-]+)==([^\s;]*)", lock.decode("utf-8-sig"))
    return {canonicalize_name(name): version for name, version in entries}
