"""The folder of --out, in which only files of ours are ever replaced."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from a2a_interop._errors import UsageError

# What every release has written in each file. A folder must stay ours after an upgrade.
_SIGNATURES = {
    "results.json": rb'(?s)\A(?=.*?"schema_version"\s*:)(?=.*?"tool_version"\s*:)',
    "report.html": rb"<title>.* \xc2\xb7 a2a-interop</title>",
    "report.md": rb"\A# A2A (check: .*|interoperability)\s+\*\*.*\s+\w+ \\?\(exit \d+",
    "junit.xml": rb'<testsuites name="a2a-interop"',
    "badge.svg": rb'aria-label="A2A interop: ',
}


def make_report_folder(out: Path) -> None:
    """Raises UsageError unless the report can go there, so call it before any work."""
    refuse_foreign_files(out)
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        # On Windows, tempfile tries name after name in a folder that it cannot write.
        (probe := out / f".probe.{os.getpid()}").touch()
        probe.unlink()


def refuse_foreign_files(out: Path) -> None:
    with writing_to(out):
        foreign = [name for name in _SIGNATURES if not _may_replace(out / name)]
    if foreign:
        raise UsageError(
            f"{out} holds {' and '.join(foreign)}, which a2a-interop did not write and will not "
            "replace; choose another --out"
        )


def _may_replace(file: Path) -> bool:
    if not file.is_file():
        return not (file.exists() or file.is_symlink())
    content = file.read_bytes()
    return not content or bool(re.search(_SIGNATURES[file.name], content))


@contextmanager
def writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write the report to {out}: {error.strerror}") from None
