"""The files that need no browser, and the terminal."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

from a2a_interop._errors import UsageError
from a2a_interop._report import diff_output, grid, publish, write_files
from a2a_interop._report.annotations import annotations
from a2a_interop._report.diff import Diff
from a2a_interop._report.files import read_results
from tests.report.samples import calls, hostile_run, result, run_of, summary_of

FILES = {"results.json", "report.html", "report.md", "junit.xml", "badge.svg"}
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
COMMANDS = pytest.mark.parametrize("command", ["run", "check"])


def junit_outcomes(results, out):
    write_files(results, out)
    root = ElementTree.parse(out / "junit.xml").getroot()
    return root, {case.get("name"): [each.tag for each in case] for case in root.iter("testcase")}


def assert_inert_markdown(text):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    prose = re.sub(r"<pre>.*?</pre>", "", page, flags=re.DOTALL)
    assert "alert(2)" in prose
    assert not re.search(r"<(a|img|script|!--)|<strong>c<|<h1>heading|@someone|#1", prose)


@COMMANDS
def test_publish_writes_every_file_with_no_control_character(tmp_path, command):
    results = hostile_run(command)

    assert publish(results, tmp_path) == 3
    assert {file.name for file in tmp_path.iterdir()} == FILES
    assert read_results(tmp_path) == results
    for file in tmp_path.iterdir():
        assert not CONTROL.search(file.read_text(encoding="utf-8"))
    for name in ("junit.xml", "badge.svg"):
        tags = {node.tag.rpartition("}")[2] for node in ElementTree.parse(tmp_path / name).iter()}
        assert not tags & {"script", "img"}
    assert_inert_markdown((tmp_path / "report.md").read_text(encoding="utf-8"))


def test_a_diff_keeps_agent_text_inert(capsys):
    old = hostile_run()
    for each in old.results:
        each.verdict = type(each.verdict).PASS
    diff = Diff(old, hostile_run())

    diff_output.print_text(diff)

    assert not re.search(rf"{CONTROL.pattern}|^\s*::|##\[", capsys.readouterr().out, re.MULTILINE)
    assert_inert_markdown(diff_output.markdown(diff))


@COMMANDS
def test_a_run_with_no_results_still_gets_its_report(tmp_path, command):
    assert publish(run_of([], run={"command": command}), tmp_path) == 3
    assert "nothing was exercised" in (tmp_path / "junit.xml").read_text()


def test_an_unwritable_folder_is_a_usage_error(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(UsageError, match="cannot write the report"):
        write_files(run_of(calls()), tmp_path / "file" / "out")


@pytest.mark.parametrize(("strict", "should"), [(False, "skipped"), (True, "failure")])
def test_only_what_fails_the_gate_is_a_junit_failure(tmp_path, strict, should):
    results = [
        result("a/pass"),
        result("a/new", "fail"),
        result("a/known", "fail", known="old"),
        result("a/should", "fail", level="should"),
        result("a/blocked", "blocked"),
        result("a/error", "error"),
    ]

    root, outcomes = junit_outcomes(
        run_of(results, run={"strict": strict}, stale_defects=["old one"]), tmp_path
    )

    assert outcomes == {
        "a/pass": [],
        "a/new": ["failure"],
        "a/known": ["skipped"],
        "a/should": [should],
        "a/blocked": ["skipped"],
        "a/error": ["error"],
        "stale known defect (1)": ["failure"],
    }
    assert (root.get("tests"), root.get("failures")) == ("7", str(2 + strict))


def test_an_interrupted_run_is_not_green_in_junit(tmp_path):
    root, _ = junit_outcomes(run_of(calls(), run={"interrupted": True}), tmp_path)

    assert root.get("errors") == "1"


def test_the_summary_gives_causes_and_then_what_to_do():
    rerun = "a2a-interop run " + "-k word " * 20
    results = run_of([*calls(), result("task/get", "fail", rerun=rerun.strip())])

    text = summary_of(results, Path("out"))

    order = ["✗ faulty 1*", "task/get says fail", rerun.strip(), "report.html", "Failed (exit 1)"]
    assert sorted(order, key=text.index) == order
    assert "\x1b" not in text


def test_no_color_leaves_a_terminal_without_colour():
    def styles(environment):
        console = {"force_terminal": True, "color_system": "standard", "_environ": environment}
        return summary_of(run_of(calls()), **console)

    assert "32m" in styles({})
    assert not re.search(r"[\[;]3\dm", styles({"NO_COLOR": "1"}))


def test_a_twelve_by_twelve_summary_fits_eighty_columns():
    names = [f"long-stack-name-{number}" for number in range(12)]
    results = [each for c in names for s in names for each in calls(c, s, streaming="fail")]

    text = summary_of(run_of(results))

    assert max(map(cell_len, text.splitlines())) <= 80
    assert text.count("◐1*") == 144


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize(
    "pattern", ["https://{}.example.com/" + "x" * 200, "x" * 99 + "{}", "東" * 50 + "{}"]
)
def test_long_names_keep_the_grid_in_shape_and_stay_apart(pattern, count):
    names = [pattern.format(f"agent-{letter}") for letter in "abcdefghi"[:count]]
    console = Console(file=io.StringIO(), width=80)

    console.print(grid(names, names, [r for c in names for s in names for r in calls(c, s)]))

    heading, *lines = console.file.getvalue().splitlines()
    rows, key = lines[:count], " ".join([heading, *lines[count:]])
    assert [row.count("✓") for row in rows] == [count] * count
    assert len({cell_len(row.partition("✓")[0]) for row in rows}) == 1
    assert len({row.split()[0] for row in rows}) == count
    assert len(set(re.findall(r"[^\s=]*…\S*", key))) == count
    assert count > 2 or "✓ works" in rows[0]


def test_a_pipe_that_takes_only_ascii_gets_the_summary():
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="ascii")

    assert "The call works" in summary_of(run_of(calls()), file=pipe)


@COMMANDS
@pytest.mark.parametrize("width", [40, 80])
def test_agent_text_cannot_drive_the_terminal_or_a_ci_runner(command, width):
    results = hostile_run(command)
    results.results[0].message = "::error::forged " * 20

    text = summary_of(results, width=width)

    assert "[red]x[/red]" in text
    assert not re.search(rf"{CONTROL.pattern}|^\s*::|##\[", text, re.MULTILINE)


def test_each_annotation_is_one_command_of_ours():
    lines = annotations(hostile_run())

    assert len(lines) == 6
    for line in lines:
        assert re.fullmatch(r"::error title=[^:,\n\r]+::[^\n\r]+", line)
        assert "##[" not in line
    assert "%250A" in lines[0]


def test_the_live_grid_marks_what_is_still_running():
    console = Console(file=io.StringIO(), width=80)

    console.print(grid(["a"], ["b", "c", "d"], calls(), {("a", "b"), ("a", "c")}))

    assert console.file.getvalue().splitlines()[1].split() == ["a", "✓", "works…", "…"]
