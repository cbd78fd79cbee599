"""Writes and reads results.json."""

import codecs
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from a2a_interop._errors import UsageError
from a2a_interop._gate import ExitCode
from a2a_interop._report.folder import writing_to
from a2a_interop._results import SCHEMA_VERSION, Results
from a2a_interop._user_files import load_json
from a2a_interop._writing import replace_files

RESULTS_FILE = "results.json"


class IncompleteResults(click.ClickException):
    """The files do not add up to one whole run."""

    exit_code = ExitCode.INCOMPLETE


def write_results(results: Results, out: Path, reports: Mapping[str, str] | None = None) -> None:
    """`reports` has the text of other files by name. All are replaced, or none is."""
    texts = {RESULTS_FILE: f"{results.model_dump_json(indent=1)}\n", **(reports or {})}
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        replace_files({out / name: text for name, text in texts.items()})


def read_results(path: Path) -> Results:
    file = _file_at(path)
    try:
        return load_json(file, Results)
    except UsageError:
        if os.access(file, os.R_OK) and file.is_file():
            _name_the_likely_cause(file)
        raise


def refuse_to_replace(parts: Iterable[Path], out: Path) -> None:
    """Merging into the folder of one of the parts would lose that part."""
    for file in map(_file_at, parts):
        if file.resolve() == (out / RESULTS_FILE).resolve():
            raise UsageError(f"the merged results would replace {file}; choose another --out")


def _file_at(path: Path) -> Path:
    return path / RESULTS_FILE if path.is_dir() else path


def _name_the_likely_cause(file: Path) -> None:
    content = file.read_bytes()
    try:
        document = json.loads(content)
    except RecursionError:
        return
    except ValueError as error:
        if content.removeprefix(codecs.BOM_UTF8).lstrip()[:1] in (b"{", b""):
            raise IncompleteResults(f"{file} is cut short or damaged: {error}") from None
        document = None
    if not isinstance(document, dict) or "schema_version" not in document:
        raise UsageError(f"{file} is not a {RESULTS_FILE} that a2a-interop wrote") from None
    version = document["schema_version"]
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise UsageError(
            f"{file} has schema_version {version}, and this a2a-interop reads "
            f"{SCHEMA_VERSION}; upgrade a2a-interop"
        ) from None
