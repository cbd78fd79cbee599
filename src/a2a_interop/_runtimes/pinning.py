"""Locks a stack anew for other versions. Both runtimes then build it as they always do."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._runtimes.base import Progress
from a2a_interop._runtimes.spawning import require_programs, run_to_end
from a2a_interop._stacks.pins import SOURCES, Pins, requirements_in
from a2a_interop._stacks.pythons import oldest
from a2a_interop._stacks.stack import LOCK, REQUIREMENTS, Stack, write_tree

_OVERRIDES = "overrides.txt"


def lock_command(pythons: str) -> list[str]:
    """Writes the lock of the folder that it is run in."""
    return [
        *(find_uv_bin(), "pip", "compile", REQUIREMENTS, f"--output-file={LOCK}"),
        *("--universal", f"--python-version={oldest(pythons)}", "--generate-hashes"),
        *("--quiet", "--color=never", "--no-header", "--no-annotate"),
    ]


def require_usable_sources(stack: Stack) -> None:
    pinning = stack.manifest.pinning
    for package, source in stack.pins.sources.items():
        if pinning and not pinning.source:
            raise UsageError(
                f"--pin: the {stack} takes only releases of {package}, "
                "as the [pinning] of its stack.toml has no `source`"
            )
        if not pinning and not source.is_wheel:
            raise UsageError(f"--pin: the {stack} needs a Python package, and {source} is none")


async def files_to_build(stack: Stack, progress: Progress) -> dict[str, bytes]:
    if not stack.pins:
        return stack.files
    progress(f"locking the {stack} for {stack.pins}")
    with TemporaryDirectory(prefix="a2a-interop-") as scratch:
        folder = Path(scratch)
        write_tree(folder, stack.files | stack.pins.files)
        if stack.pins.sources and not stack.manifest.pinning:
            (folder / _OVERRIDES).write_text(await _overrides(stack, folder), "utf-8")
            _forget_releases(stack.pins, folder / LOCK)
        for command in _relocking(stack, folder):
            status, log = await run_to_end(command, folder)
            if status:
                raise HarnessError(f"the {stack} does not resolve with {stack.pins}", log)
        return _read_back(stack, folder)


def _read_back(stack: Stack, folder: Path) -> dict[str, bytes]:
    files = {name: (folder / name).read_bytes() for name in stack.files}
    if stack.pins.sources and "Dockerfile" in files:
        files["Dockerfile"] = _with_sources(files["Dockerfile"])
    return files | stack.pins.files


def _with_sources(dockerfile: bytes) -> bytes:
    """It installs from the lock before it copies the rest, and would apply the bounds again."""
    text = dockerfile.decode(errors="surrogateescape")
    text = re.sub(r"(?im)^WORKDIR\s.*\n", rf"\g<0>COPY {SOURCES} {SOURCES}\n", text)
    text = re.sub(rf"(-r|--requirement) \S*{re.escape(LOCK)}", r"--no-deps \g<0>", text)
    return text.encode(errors="surrogateescape")


async def _overrides(stack: Stack, folder: Path) -> str:
    """Each wheel stands in for every requirement of its package, whatever the bound.

    An override also replaces the extras, so it must name all that anything asks for. The resolver
    knows those of the stack as it is locked, and the wheels may ask for more.
    """
    pins = stack.pins
    await run_to_end([*lock_command(stack.manifest.python), "--no-strip-extras"], folder)
    asked = "\n".join((folder / name).read_text("utf-8-sig") for name in (REQUIREMENTS, LOCK))
    extras = defaultdict[str, set[str]](set)
    for name, listed in re.findall(r"(?m)^([\w.-]+)\s*\[(.+?)\]", asked):
        extras[canonicalize_name(name)].update(map(str.strip, listed.split(",")))
    while more := [
        needed
        for package, source in pins.sources.items()
        for needed in source.requires
        if needed.extras - extras[canonicalize_name(needed.name)]
        and any(
            not needed.marker or needed.marker.evaluate({"extra": extra})
            for extra in ("", *extras[package])
        )
    ]:
        for needed in more:
            extras[canonicalize_name(needed.name)] |= needed.extras
    return "\n".join(
        f"{package}[{','.join(sorted(extras[package]))}] @ {source.path}"
        for package, source in pins.sources.items()
    )


def _forget_releases(pins: Pins, lock: Path) -> None:
    """A wheel with the version of the locked release would be given that release's hashes."""
    entries = re.split(r"(?m)^(?=\S)", lock.read_text("utf-8-sig"))
    with lock.open("w", encoding="utf-8") as kept:
        for entry in entries:
            if canonicalize_name(re.split(r"[^\w.-]", entry)[0]) not in pins.sources:
                kept.write(entry)


def _relocking(stack: Stack, folder: Path) -> Iterator[list[str]]:
    if not (pinning := stack.manifest.pinning):
        (folder / REQUIREMENTS).write_text(repinned(stack.files[REQUIREMENTS], stack.pins), "utf-8")
        # Without --upgrade, whatever the old lock holds stays if it can.
        upgrade = ["--upgrade"] if stack.pins.latest else []
        overrides = [f"--overrides={_OVERRIDES}"] if stack.pins.sources else []
        yield [*lock_command(stack.manifest.python), *upgrade, *overrides]
        return
    require_programs(stack)
    for package in pinning.packages:
        version = stack.pins.versions.get(canonicalize_name(package))
        commands = pinning.pin if version else pinning.latest if stack.pins.latest else []
        source = stack.pins.sources.get(canonicalize_name(package))
        for command in pinning.source if source else commands:
            yield [
                word.replace("{package}", package)
                .replace("{version}", version or "")
                .replace("{source}", source.path if source else "")
                for word in command
            ]


def repinned(requirements: bytes, pins: Pins) -> str:
    """The latest releases keep each bound that is no exact pin, such as `<0.4`.

    So does a source, which may need a newer release of another package than the stack names.
    """
    lines = [f"{package}=={version}" for package, version in pins.versions.items()]
    for requirement in requirements_in(requirements):
        if version := pins.versions.get(canonicalize_name(requirement.name)):
            requirement.specifier = SpecifierSet(f"=={version}")
        elif pins.latest or pins.sources:
            requirement.specifier = SpecifierSet(str(requirement.specifier).replace("==", ">="))
        lines.append(str(requirement))
    return "\n".join(lines)
