"""Writes files so that a full disk, or an interruption, leaves none of them cut short."""

import os
import shutil
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path


def replace_files(contents: Mapping[Path, str]) -> None:
    """No file is replaced until all are on the disk. Each keeps its mode, and a link its place."""
    with ExitStack() as cleanup:
        drafts = {}
        for path, text in contents.items():
            file = path.resolve()
            drafts[file] = draft = file.with_name(f".{file.name}.{os.getpid()}")
            cleanup.callback(draft.unlink, missing_ok=True)
            with draft.open("wb") as stream:
                if file.exists():
                    shutil.copymode(file, draft)
                stream.write(text.encode())
                stream.flush()
                os.fsync(stream.fileno())
        for file, draft in drafts.items():
            _move(draft, file)


def _move(draft: Path, file: Path) -> None:
    """Windows refuses while either is open, as it is for a moment in a virus scanner."""
    for _ in range(20 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            draft.replace(file)
            return
        time.sleep(0.1)
    draft.replace(file)
