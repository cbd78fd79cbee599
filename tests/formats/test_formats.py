"""What users stored keeps opening, whole. Each folder is one format version, and never changes."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from a2a_interop._accepted import load_accepted
from a2a_interop._compare.comparison import Comparison
from a2a_interop._config import Config
from a2a_interop._defects.entries import load_defects
from a2a_interop._report import write_files
from a2a_interop._report.files import read_results
from a2a_interop._stacks.stack import Stack
from a2a_interop._user_files import load_json, load_toml

VERSION_1 = Path(__file__).with_name("1")


def assert_kept(stored, read):
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_kept(value, read[key])
    elif isinstance(stored, list):
        for value, other in zip(stored, read, strict=True):
            assert_kept(value, other)
    else:
        assert stored == read or {"text": stored}.items() <= read.items()


def test_results_are_rendered_and_written_again_whole(tmp_path):
    write_files(read_results(VERSION_1), tmp_path)

    assert_kept(
        *(json.loads((each / "results.json").read_bytes()) for each in (VERSION_1, tmp_path))
    )


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a2a-interop.toml", lambda path: load_toml(path, Config).model_dump(mode="json")),
        (
            "stack/stack.toml",
            lambda path: Stack.load(path.parent, "client").manifest.model_dump(mode="json"),
        ),
        (
            "known_defects.toml",
            lambda path: load_defects([path]).model_dump(mode="json"),
        ),
    ],
)
def test_a_toml_file_keeps_every_value(name, read):
    path = VERSION_1 / name

    assert_kept(tomllib.loads(path.read_text(encoding="utf-8")), read(path))


def test_accepted_failures_open():
    [defect] = load_accepted(VERSION_1 / "a2a-interop-accepted.toml")

    assert (defect.checks, defect.servers) == (["carrier/not-empty:JSONRPC 1.0"], ["billing"])
    assert (defect.message.pattern, defect.symptom) == (
        "^expected an answer",
        "Accepted: Ticket 12",
    )


def test_a_comparison_keeps_every_value():
    path = VERSION_1 / "comparison" / "comparison.json"

    assert_kept(json.loads(path.read_bytes()), load_json(path, Comparison).model_dump(mode="json"))


@pytest.mark.parametrize("name", ["comparison.json", "comparison-journal.jsonl"])
def test_stored_drafts_are_rescored_as_they_were_scored(name, tmp_path):
    folder = VERSION_1 / "comparison"
    shutil.copy(folder / name, tmp_path)
    words = "compare", folder / "briefs.toml", f"--rescore={tmp_path}", f"--out={tmp_path}"

    subprocess.run([sys.executable, "-m", "a2a_interop", *words], check=True)

    stored, read = (json.loads((d / "comparison.json").read_bytes()) for d in (folder, tmp_path))
    assert_kept({key: stored[key] for key in ("versions", "briefs", "drafts")}, read)
