"""A stack folder, and each row or column that it gives the matrix."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from packaging.utils import canonicalize_name

from a2a_interop._paths import PACKAGE_ROOT
from a2a_interop._results import Role
from a2a_interop._stacks.manifest import Address, Feature, Manifest, Variant
from a2a_interop._stacks.pins import Pins, locked_versions, requirements_in
from a2a_interop._user_files import load_toml

MANIFEST = "stack.toml"
REQUIREMENTS = "requirements.in"
LOCK = "requirements.txt"
_LEFT_OUT = {"__pycache__", "node_modules", "target", "_suite"}

# Any server can be given any address, so every server has these variants.
_ADDRESS_VARIANTS = {
    "bind-address": Variant(
        description="Told its bind address, so its card names 0.0.0.0.",
        address="bind",
        checks=["card/routing:", "card/error-names-cause:"],
    ),
    "path-prefix": Variant(
        description="Behind a gateway that serves it under a path prefix.",
        address="prefix",
        checks=["card/routing:"],
    ),
    "split-address": Variant(
        description="Its card is served from one address and names another.",
        address="split",
        checks=["card/routing:"],
    ),
}


def read_tree(root: Path, name: str) -> Iterator[tuple[str, bytes]]:
    if root.is_file():
        yield name, root.read_bytes()
    elif root.is_dir():
        for child in root.iterdir():
            if child.name not in _LEFT_OUT and not child.name.startswith("."):
                yield from read_tree(child, f"{name}/{child.name}".lstrip("/"))


def write_tree(root: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
        (root / name).chmod(0o755)


def content_hash(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Stack:
    name: str
    role: Role
    folder: Path
    manifest: Manifest
    added_variants: Mapping[str, Variant] = field(default_factory=dict)
    pins: Pins = field(default_factory=Pins)
    is_middle: bool = False
    """It is a client to the end of a chain, and is started as a server is."""

    @classmethod
    def load(cls, folder: Path, role: Role) -> "Stack":
        return cls(folder.name.lower(), role, folder, load_toml(folder / MANIFEST, Manifest))

    @property
    def part(self) -> str:
        """What a user is told that it is."""
        return "middle" if self.is_middle else self.role

    def __str__(self) -> str:
        return f"{self.part} {self.name}"

    @cached_property
    def files(self) -> dict[str, bytes]:
        """All that a runtime builds from, by relative path."""
        files = dict(read_tree(self.folder, ""))
        del files[MANIFEST]
        if "kit" in self.manifest.include:
            files.update(read_tree(PACKAGE_ROOT / "_kit", "kit"))
        if "reference" in self.manifest.include:
            files.update(read_tree(PACKAGE_ROOT, PACKAGE_ROOT.name))
        return files

    @cached_property
    def packages(self) -> list[str]:
        """What can be pinned. The first is the one that NAME@VERSION means."""
        if self.manifest.pinning:
            return list(map(canonicalize_name, self.manifest.pinning.packages))
        # The reference must stay the same neutral party, whatever its peers are built with.
        if "reference" in self.manifest.include or not {REQUIREMENTS, LOCK} <= self.files.keys():
            return []
        main = requirements_in(self.files[REQUIREMENTS])[0]
        return [canonicalize_name(main.name), *locked_versions(self.files[LOCK])]

    def pinned(self, pins: Pins) -> Self:
        """With those of `pins` that concern it."""
        if not pins or not self.packages:
            return self
        return replace(self, pins=pins.only(self.packages))

    @cached_property
    def variants(self) -> dict[str, "StackVariant"]:
        """By variant name. The stack as shipped has the empty name."""
        declared = {"": Variant(description=self.manifest.description)} | self.manifest.variants
        if self.role == "server":
            declared |= {**_ADDRESS_VARIANTS, **self.added_variants}
        return {name: StackVariant(self, name, variant) for name, variant in declared.items()}


@dataclass(frozen=True, eq=False)
class StackVariant:
    """A row or column of the matrix: a stack as shipped, or one of its variants."""

    stack: Stack
    variant_name: str
    _settings: Variant

    @property
    def name(self) -> str:
        return f"{self.stack.name}+{self.variant_name}" if self.variant_name else self.stack.name

    @property
    def description(self) -> str:
        return self._settings.description

    @property
    def address(self) -> Address:
        return self._settings.address

    @property
    def platform(self) -> str | None:
        return self._settings.platform

    @property
    def options(self) -> dict[str, Any]:
        return self.stack.manifest.options | self._settings.options

    @property
    def protocols(self) -> list[str]:
        return self._settings.protocols or self.stack.manifest.protocols

    @property
    def lacks(self) -> dict[Feature, str]:
        return self.stack.manifest.lacks if self._settings.lacks is None else self._settings.lacks

    def shares_protocol_with(self, other: "StackVariant") -> bool:
        return not set(self.protocols).isdisjoint(other.protocols)

    def takes_part_in(self, check: str, case: str) -> bool:
        return any(fnmatchcase(f"{check}:{case}", pattern) for pattern in self._settings.checks)
