import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from a2a_interop._report import write_files
from tests.report.samples import calls, cli, result, run_of

ROOT = Path(__file__).parents[2]
STEP = ROOT / "scripts/github-step"
NIGHTLY = (ROOT / ".github/workflows/nightly.yml").read_text(encoding="utf-8")
[MERGE] = re.findall(r"command: (report .*)", NIGHTLY)
[SHARDS] = map(int, re.findall(r"--shard .*/(\d+)", NIGHTLY))


def step(folder, command, baseline=""):
    inputs = {"INPUT_COMMAND": command, "INPUT_OUT": "out", "INPUT_BASELINE": baseline}
    files = {"GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary"}
    environment = os.environ | inputs | files
    return subprocess.run(
        [sys.executable, STEP], cwd=folder, env=environment, capture_output=True, text=True
    )


def test_a_failure_is_annotated_and_summarised_beside_its_baseline(tmp_path):
    write_files(run_of(calls()), tmp_path / "before")
    write_files(run_of(calls(streaming="fail")), tmp_path / "the run")

    ran = step(tmp_path, "report 'the run'", baseline="before")

    summary = (tmp_path / "summary").read_text(encoding="utf-8")
    assert ran.returncode == 1
    assert (tmp_path / "output").read_text() == "exit-code=1\n"
    assert sum(line.startswith("::error") for line in ran.stdout.splitlines()) == 1
    assert "regressed" in summary.lower()
    assert summary.endswith((tmp_path / "out/report.md").read_text(encoding="utf-8"))


def test_a_usage_error_does_not_publish_an_earlier_report(tmp_path):
    write_files(run_of(calls()), tmp_path / "out")

    assert step(tmp_path, "run --client nobody").returncode == 2
    assert not (tmp_path / "summary").exists()


def download(folder, *indexes):
    """Each artifact of the nightly workflow becomes a folder by its name."""
    for index in indexes:
        shard = {"shard": {"index": index, "count": SHARDS}}
        write_files(run_of(calls(server=f"s{index}"), run=shard), folder / f"shard-{index}")


def test_the_nightly_merge_passes_with_every_shard(tmp_path):
    download(tmp_path, *range(1, SHARDS + 1))

    assert step(tmp_path, MERGE).returncode == 0
    assert (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize(
    ("present", "left", "reason"),
    [
        ((1, 2, 4), None, "missing shard 3/4: no results.json at shard-3"),
        ((1, 2, 4), "a folder", "missing shard 3/4: no results.json at shard-3"),
        ((1, 2, 4), "an empty file", "cut short"),
        ((), None, "every shard is missing"),
    ],
)
def test_the_nightly_merge_is_incomplete_without_a_shard(present, left, reason, tmp_path):
    download(tmp_path, *present)
    if left:
        (tmp_path / "shard-3").mkdir()
    if left == "an empty file":
        (tmp_path / "shard-3/results.json").touch()
    write_files(run_of(calls()), tmp_path / "out")

    ran = step(tmp_path, MERGE)

    assert (ran.returncode, (tmp_path / "output").read_text()) == (3, "exit-code=3\n")
    assert re.fullmatch(f"::error title=Incomplete run::.*{reason}.*\n", ran.stdout)
    assert not (tmp_path / "summary").exists()


@pytest.mark.parametrize("paths", ["typo", "whole typo", "shard-1 shard-2 shard-3 shard-4 typo"])
def test_a_mistyped_path_is_no_missing_shard(paths, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    download(tmp_path, 1, 2, 3, 4)
    write_files(run_of(calls()), tmp_path / "whole")

    refused = cli("report", *paths.split())

    assert (refused.exit_code, "typo" in refused.output) == (2, True)


@pytest.fixture
def annotate(tmp_path, monkeypatch):
    """The kind and title of each annotation, for a run with so many causes of failure."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))

    def titles(causes, in_step="first"):
        monkeypatch.setenv("GITHUB_STEP_SUMMARY", f"commands/step_summary_{in_step}")
        failures = [result(f"task/rule-{number}", "fail") for number in range(causes)]
        write_files(run_of([*calls(), *failures]), tmp_path / "run")
        printed = cli("report", "run", "--github-annotations").stdout
        return re.findall(r"^::(\w+) title=(.*?)::", printed, re.MULTILINE)

    return titles


@pytest.mark.parametrize(
    ("causes", "tenth"), [(10, "task/rule-"), (11, "2 more errors"), (25, "16 more errors")]
)
def test_the_tenth_annotation_counts_the_rest(causes, tenth, annotate):
    titles = annotate(causes)

    assert [kind for kind, _ in titles] == ["error"] * 10
    assert titles[-1][1].startswith(tenth)


def test_the_commands_of_one_step_share_its_ten_annotations(annotate):
    assert len(annotate(7)) == 7
    assert annotate(6)[2:] == [("error", "4 more errors")]
    assert annotate(5) == [("warning", "5 more errors")]
    assert len(annotate(5, in_step="second")) == 5


def test_the_action_does_not_annotate_twice(tmp_path):
    write_files(run_of(calls(streaming="fail")), tmp_path / "run")

    assert step(tmp_path, "report run --github-annotations").stdout.count("::error") == 1
