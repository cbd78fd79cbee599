"""Builds what `--pin` names by a path or a git URL, once a run and on this machine."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Mapping
from email import message_from_bytes
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from uv import find_uv_bin

from a2a_interop._errors import UsageError
from a2a_interop._redaction import without_secrets_of
from a2a_interop._runtimes.base import Log, Progress
from a2a_interop._stacks.origins import Git, Origin
from a2a_interop._stacks.pins import SOURCES, Source, WantedSource, two_versions
from a2a_interop._text import one_line, visible

# A git hook sets these, and they would turn our commands on the user's own repository.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_BUILDS_PYTHON = re.compile(rb"(?m)^\s*\[(project|build-system|tool\.poetry)\b")


class _Package(NamedTuple):
    name: str
    file_name: str
    content: bytes | Mapping[str, bytes]
    """An archive, or the files of a folder."""
    requires: tuple[Requirement, ...] = ()


class _NotBuilt(Exception):
    """Why, with the end of the tool's output."""


def build_sources(
    wanted: Iterable[WantedSource], versions: Mapping[str, str], progress: Progress
) -> dict[str, Source]:
    """By package. Nothing is cached, so that each run sees the tree as it is."""
    sources: dict[str, Source] = {}
    built: dict[Origin, Source] = {}
    for package, origin in wanted:
        if origin not in built:
            progress(one_line(f"building {origin.shown}"))
            built[origin] = _build(origin)
        source = built[origin]
        if package and package != source.package:
            raise UsageError(f"--pin: {origin.shown} builds {source.package}, and not {package}")
        if source.package in versions or sources.setdefault(source.package, source) is not source:
            raise two_versions(source.package)
    return sources


def _build(origin: Origin) -> Source:
    with TemporaryDirectory(prefix="a2a-interop-") as scratch:
        clone, out = Path(scratch, "clone"), Path(scratch, "out")
        out.mkdir()
        try:
            if isinstance(origin, Git):
                commit = _check_out(origin, clone)
                package = _package(clone / origin.subdirectory, out)
            else:
                commit, package = "", _package(origin.path, out)
        except (_NotBuilt, OSError) as error:
            reason = without_secrets_of([origin.url] if isinstance(origin, Git) else [], str(error))
            raise UsageError(visible(f"--pin: cannot use {origin.shown}: {reason}")) from None
    path, content = f"{SOURCES}/{package.file_name}", package.content
    if isinstance(content, bytes):
        files = {path: content}
    else:
        files = {f"{path}/{name}": each for name, each in content.items()}
    name = canonicalize_name(package.name)
    return Source(name, origin.shown, commit, f"./{path}", files, package.requires)


def _run(folder: Path, *command: str | Path, failure: str = "it failed to build") -> str:
    if not shutil.which(command[0]):
        raise _NotBuilt(f"it needs {command[0]} on PATH")
    environment = {
        name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY
    }
    ended = subprocess.run(
        command,
        cwd=folder,
        env={"GIT_TERMINAL_PROMPT": "0", **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if ended.returncode:
        log = Log()
        log.add(f"{ended.stdout}\n{ended.stderr}")
        raise _NotBuilt(f"{failure}\n{log}")
    return ended.stdout.strip()


def _check_out(origin: Git, clone: Path) -> str:
    """Returns the commit. The history comes too, as many packages take their version from a tag."""

    def git(*arguments: str | Path, failure: str = "git could not fetch it") -> str:
        return _run(clone, "git", *arguments, failure=failure)

    clone.mkdir()
    git("clone", "--quiet", "--filter=blob:none", "--", origin.url, ".")
    if origin.ref:
        try:
            git("fetch", "--quiet", "origin", origin.ref)
            ref = "FETCH_HEAD"
        except _NotBuilt:
            ref = origin.ref  # A shortened commit cannot be fetched, but the clone has it.
        missing = f"it has no branch, tag or commit {origin.ref}"
        git("checkout", "--quiet", git("rev-parse", "--verify", f"{ref}^0", failure=missing))
    if (clone / ".gitmodules").exists():
        git("submodule", "--quiet", "update", "--init", "--recursive")
    if not (clone / origin.subdirectory).is_dir():
        raise _NotBuilt("the repository has no such subdirectory")
    return git("rev-parse", "--short", "HEAD")


def _package(path: Path, out: Path) -> _Package:
    if path.is_file():
        if path.suffix == ".whl":
            return _wheel(path)
        if path.suffix == ".tgz":
            return _tarball(path)
        if path.name.endswith(".tar.gz"):
            return _python(path, out)
        raise _NotBuilt("give a project's folder, a wheel, an sdist or npm's .tgz")
    project = path / "pyproject.toml"
    # A project in another language may keep the settings of its Python tools in that file.
    if (path / "setup.py").exists() or (
        project.exists() and _BUILDS_PYTHON.search(project.read_bytes())
    ):
        return _python(path, out)
    if (path / "go.mod").exists():
        return _go(path)
    if (path / "package.json").exists():
        return _javascript(path, out)
    if any(any(path.glob(each)) for each in ("pom.xml", "build.gradle*", "Cargo.toml")):
        raise _NotBuilt("Java and Rust can be pinned only to a release, as PACKAGE==VERSION")
    raise _NotBuilt(
        "no pyproject.toml, setup.py, package.json or go.mod makes it a package; "
        "name the package's own folder, in a git URL with #subdirectory=DIR"
    )


def _python(path: Path, out: Path) -> _Package:
    build = [find_uv_bin(), "build", "--color=never", f"--python={sys.executable}", "-o", str(out)]
    try:
        # By way of an sdist, since setuptools would pack what an earlier build left in build/.
        _run(out, *build, path)
    except _NotBuilt:
        # Some projects reach outside their folder, and an sdist cannot.
        _run(out, *build, "--wheel", path)
    return _wheel(next(out.glob("*.whl")))


def _wheel(path: Path) -> _Package:
    """Packed again without dates, so that an unchanged tree finds its stacks in the cache."""
    packed = io.BytesIO()
    try:
        name = parse_wheel_filename(path.name)[0]
        with ZipFile(path) as wheel, ZipFile(packed, "w") as undated:
            for entry in wheel.infolist():
                copy = ZipInfo(entry.filename)
                copy.external_attr = entry.external_attr
                undated.writestr(copy, wheel.read(entry), ZIP_DEFLATED)
            [about] = filter(re.compile(r"[^/]+\.dist-info/METADATA").fullmatch, wheel.namelist())
            requires = message_from_bytes(wheel.read(about)).get_all("Requires-Dist", [])
        return _Package(name, path.name, packed.getvalue(), tuple(map(Requirement, requires)))
    except (BadZipFile, ValueError) as error:
        raise _NotBuilt(f"it is no valid wheel ({error})") from None


def _javascript(folder: Path, out: Path) -> _Package:
    if not (folder / "node_modules").exists():
        is_locked = (folder / "package-lock.json").exists()
        install = ["ci"] if is_locked else ["install", "--no-package-lock"]
        _run(folder, "npm", *install, "--include=dev", "--no-audit", "--no-fund")
    _run(folder, "npm", "run", "build", "--if-present")
    _run(folder, "npm", "pack", f"--pack-destination={out}")
    return _tarball(next(out.glob("*.tgz")))


def _tarball(path: Path) -> _Package:
    try:
        with tarfile.open(path) as archive:
            about = archive.extractfile("package/package.json") or io.BytesIO()
            return _Package(json.load(about)["name"], path.name, path.read_bytes())
    except (tarfile.TarError, EOFError, KeyError, ValueError):
        raise _NotBuilt("it is not what `npm pack` makes") from None


def _go(folder: Path) -> _Package:
    """Go builds from source, so the package is the module's files."""
    declared = rb'(?m)^\s*module\s+"?(?:\S*?/)??([\w.-]+?)(?:/v\d+)?"?(?:\s|$)'
    if not (module := re.search(declared, (folder / "go.mod").read_bytes())):
        raise _NotBuilt("its go.mod names no module")
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            each
            for each in folders
            if not each.startswith(".") and not Path(parent, each, "go.mod").exists()
        ]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not path.name.startswith(".") and not path.match("*_test.go"):
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return _Package(module[1].decode(), module[1].decode(), files)
