"""Other people's files in --out, a full disk and a closed pipe."""

import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from a2a_interop._report import make_report_folder, write_files
from a2a_interop._report.files import read_results
from tests.report.samples import calls, cli, hostile_run, run_of, saved

ROOT = Path(__file__).parents[2]
FOREIGN = {
    "report.md": "# A2A interoperability\n\n**Our notes** on a2a-interop\n",
    "report.html": "<title>Coverage of a2a-interop</title>",
    "junit.xml": '<testsuites name="pytest tests"><testsuite name="a2a-interop"/></testsuites>',
    "badge.svg": "<svg/>",
    "results.json": '{"schema_version": 1, "results": []}',
}
NOWHERE = "http://127.0.0.1:1"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.fixture
def command(tmp_path):
    saved(tmp_path / "good.json", run_of(calls()))
    saved(tmp_path / "bad.json", run_of(calls(streaming="fail")))

    def run(words, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        program = [sys.executable, "-B", "-m", "a2a_interop", *words.split()]
        return subprocess.run(program, cwd=tmp_path, text=True, **streams | options)

    return run


def disk_of(size):
    """No file can grow past this size."""
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("name", FOREIGN)
def test_a_file_that_is_not_ours_is_kept_even_among_ours(name, tmp_path):
    out = tmp_path / "out"
    write_files(run_of(calls()), out)
    (out / name).write_text(FOREIGN[name])
    before = contents(out)

    outcome = cli("report", saved(tmp_path / "r", run_of(calls(server="c"))), "--out", out)

    assert (outcome.exit_code, contents(out)) == (2, before)
    assert f"holds {name}, which a2a-interop did not write" in outcome.stderr


@pytest.mark.parametrize(
    ("words", "folder"),
    [
        (f"check {NOWHERE}", ""),
        ("run --runtime process --client reference --server reference", ""),
        ("reproduce --runtime process", ""),
        ("bisect a2a-sdk --good 1.0 --bad 1.2 --check call/answer", "1.1"),
    ],
)
def test_each_command_refuses_before_any_work(words, folder, command, tmp_path):
    (out := tmp_path / "out" / folder).mkdir(parents=True)
    (out / "report.md").write_text("Mine")

    ran = command(f"{words} --out out")

    assert (ran.returncode, ran.stdout, contents(out)) == (2, "", {"report.md": b"Mine"})
    assert f"{Path('out', folder)} holds report.md" in ran.stderr.splitlines()[0]


@pytest.mark.parametrize(
    "run", [hostile_run(), hostile_run("check"), run_of([], run={"interrupted": True})]
)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_our_own_files_are_replaced(run, line_end, tmp_path):
    write_files(run, tmp_path)
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", line_end))

    write_files(run_of(calls()), tmp_path)

    assert read_results(tmp_path) == run_of(calls())


@pytest.mark.parametrize("folder", ["reports/sample", "tests/formats/1"])
def test_the_files_of_a_release_are_ours(folder, tmp_path):
    for name, content in contents(ROOT / folder).items():
        (tmp_path / name).write_bytes(content)

    make_report_folder(tmp_path)

    assert contents(tmp_path) == contents(ROOT / folder)


def test_a_full_disk_keeps_the_last_report_whole_and_shows_the_findings(command, tmp_path):
    command("report good.json --out out")
    before = contents(tmp_path / "out")

    ran = command("report bad.json --out out", preexec_fn=disk_of(len(before["report.html"]) // 2))

    assert (ran.returncode, contents(tmp_path / "out")) == (2, before)
    assert ran.stderr.startswith("Error: cannot write the report to out: File too large")
    assert "call/answer says fail" in ran.stdout


def test_a_full_disk_keeps_the_accepted_failures(command, tmp_path):
    (tmp_path / "a2a-interop-accepted.toml").write_text("schema_version = 1\n")
    before = contents(tmp_path)

    ran = command("accept bad.json --reason x", preexec_fn=disk_of(40))

    assert (ran.returncode, contents(tmp_path)) == (2, before)
    assert "File too large" in ran.stderr


def test_output_that_a_full_disk_cuts_short_is_an_error(command, tmp_path):
    with (tmp_path / "comment.md").open("w") as file:
        words = "diff good.json good.json --format markdown"
        ran = command(words, stdout=file, preexec_fn=disk_of(10))

    assert (ran.returncode, ran.stderr) == (2, "Error: standard output: File too large\n")


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("--help", 0),
        ("list", 0),
        ("serve --list", 0),
        ("report good.json --github-annotations", 0),
        ("report absent.json", 2),
        ("diff good.json good.json --format markdown", 0),
        ("accept bad.json --reason x", 0),
        (f"check {NOWHERE}", 3),
    ],
)
def test_a_closed_pipe_changes_neither_the_exit_code_nor_the_files(words, code, command, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)

    ran = command(words, stdout=writer, stderr=writer)

    os.close(writer)
    assert ran.returncode == code
    has_report = words.startswith(("report good", "check", "run"))
    assert (tmp_path / "a2a-interop-out/badge.svg").exists() == has_report
