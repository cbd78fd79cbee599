"""`accept`, on files as people save them."""

import re
import tomllib

import pytest

from a2a_interop._accepted import load_accepted, way_of_failing
from a2a_interop._results import Confirmation
from tests.report.samples import cli, result, run_of, saved

ENTRY = 'check = "old/one"\nclient = "a"\nserver = "b"\nreason = "Mine"'
INLINE = "{ " + ENTRY.replace("\n", ", ") + " }"
FILES = [
    "",
    "# note",
    "accepted = []",
    "accepted = [] # note\nschema_version = 1\n",
    "accepted = [\n  # note\n]\n",
    f"accepted = [{INLINE}] # note",
    f'"accepted" = [\n  {INLINE}, # note\n]\n',
    f"accepted = [\n  {INLINE} # note\n]\n",
    f"# note\n[[accepted]]\n{ENTRY}",
    f"[[accepted]]\n{ENTRY} # note",
    f"schema_version = 1\n\n[[accepted]]\n{ENTRY}\n\n# note\n",
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "accepted.toml"


@pytest.fixture
def accept(tmp_path, file):
    def invoke(*failures, reason="Ticket 12"):
        results = saved(tmp_path / "results.json", run_of(list(failures)))
        return cli("accept", results, "--reason", reason, "--accepted", file)

    return invoke


def entries(file):
    return tomllib.loads(file.read_text(encoding="utf-8-sig"))["accepted"]


@pytest.mark.parametrize("text", FILES)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_file_keeps_its_entries_comments_and_line_ends(text, start, line_end, accept, file):
    file.write_bytes((start + text.replace("\n", line_end)).encode())
    failures = [result(name, "fail", message='got \\ "x" é') for name in ("a/b", "a/c")]

    assert accept(*failures, reason='two\n"lines" \x1b').exit_code == 0

    after = file.read_bytes().decode()
    assert [each["check"] for each in entries(file)] == ["old/one"] * ("old" in text) + [
        "a/b",
        "a/c",
    ]
    assert load_accepted(file)[-1].explains(failures[-1], {})
    assert after.count("# note") == text.count("# note")
    assert after.startswith(start)
    assert after.count("\r\n") == (after.count("\n") if start and "\n" in text else 0)
    assert "0 failures added" in accept(*failures).output
    assert file.read_bytes().decode() == after


def test_a_file_that_does_not_parse_is_left_alone(accept, file):
    file.write_text("accepted = [")

    assert accept(result(verdict="fail")).exit_code == 2
    assert file.read_text() == "accepted = ["


def test_a_link_and_a_mode_are_kept(accept, file, tmp_path):
    (real := tmp_path / "shared.toml").touch(mode=0o600)
    file.symlink_to(real)

    accept(result(verdict="fail"))

    assert (len(entries(real)), real.stat().st_mode & 0o777) == (1, 0o600)


@pytest.mark.parametrize("text", ["", "accepted = []"])
def test_an_intermittent_failure_is_marked_in_a_new_entry_and_an_old_one(text, accept, file):
    file.write_text(text)
    old, steady, new = (result(name, "fail") for name in ("a/old", "a/steady", "a/new"))
    accept(old, steady)
    old.known = "accepted-12345678"
    for each in (old, new):
        each.confirm(Confirmation(plays=5, failures=2))

    accept(old, steady, new)

    assert [each.get("intermittent") for each in entries(file)] == [True, None, True]


@pytest.mark.parametrize("end", ["", ", got 404", '" (HTTP 404)'])
def test_an_entry_that_spells_out_a_query_matches_now_that_it_is_hidden(end, file):
    def failure(query, path="a"):
        message = f"expected a card at http://h/{path}?{query}{end}"
        return result(verdict="fail", failure_kind="protocol", message=message)

    pattern = re.escape(failure("stage=prod&api-version=2026-01-01").message)
    file.write_text(
        f"[[accepted]]\n{ENTRY.replace('old/one', 'call/answer')}\nmessage = '{pattern}'"
    )
    [defect] = load_accepted(file)

    assert defect.explains(failure("stage=[redacted]&api-version=[redacted]"), {})
    assert not defect.explains(failure("stage=[redacted]", path="b"), {})


@pytest.mark.parametrize(
    ("check", "kind", "then", "now", "others"),
    [
        (
            "call/responds",
            "protocol",
            "http://127.0.0.1:41000/ gave HTTP 500 (task 3f2a9c1e-77aa) after 1,204 ms",
            "http://127.0.0.1:39211/ gave HTTP 500 (task 0b1c2d3e-00ff) after 98 ms",
            [
                "http://127.0.0.1:41000/ gave HTTP 404 (task 3f2a9c1e-77aa) after 1,204 ms",
                "http://127.0.0.1:41000/ gave HTTP 500 (task 1; and no id) after 1,204 ms",
            ],
        ),
        (
            "task/timestamp",
            "protocol",
            'got "2026-01-02 03:04:05.678" and "2026-01-02T03:04:05"',
            'got "2027-11-12 13:14:15.1" and "2027-11-12T13:14:15"',
            ['got "not a time" and "2026-01-02T03:04:05"'],
        ),
        (
            "carrier/once",
            "content",
            'got "Hi. Hi." twice',
            'got "Say "hi", then; go" twice',
            ["got nothing", 'got "Hi" once; expected one, got "Hi" twice'],
        ),
        (
            "card/identity",
            "content",
            'expected the name "billing", got "billing-old"',
            'expected the name "billing", got "billing-old"',
            ['expected the name "billing", got "payroll"', 'expected the name "x", got none'],
        ),
        (
            "task/conversation",
            "content",
            'in turn 2 of "booking", expected the answer to hold "eight", got "At "nine""',
            'in turn 2 of "booking", expected the answer to hold "eight", got "No idea."',
            [
                'in turn 2 of "booking", expected the answer to hold "two", got "No idea."',
                'in turn 2 of "booking", expected the state completed, got failed saying "No."',
            ],
        ),
        (
            "parts/output-modes",
            "content",
            'expected only text, got "image/png"',
            'expected only text, got "image/png"',
            ['expected only text, got "text/html"'],
        ),
    ],
)
def test_an_accepted_failure_matches_its_next_run_and_no_other(check, kind, then, now, others):
    pattern = re.compile(way_of_failing(result(check, "fail", failure_kind=kind, message=then)))

    assert [each for each in (then, now, *others) if pattern.search(each)] == [then, now]


def test_a_wide_entry_of_an_earlier_release_keeps_its_meaning(file):
    entry = ENTRY.replace("old/one", "card/identity")
    file.write_text(f"[[accepted]]\n{entry}\nmessage = '^expected the name .+$'")
    [defect] = load_accepted(file)

    failure = result("card/identity", "fail", message='expected the name "a", got "b"')
    assert defect.explains(failure, {})
