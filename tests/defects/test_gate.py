"""Known defects, accepted failures and the gate."""

import re
from datetime import UTC, datetime

import pytest

from a2a_interop._accepted import way_of_failing
from a2a_interop._defects.entries import Defect
from a2a_interop._defects.known import KnownDefects
from a2a_interop._gate import decide
from a2a_interop._results import Result, Results, RunInfo, StackInfo
from a2a_interop._runner.catalogue import all_checks

DEFECT = Defect(
    id="empty",
    clients=["sdk"],
    versions={"sdk": ">=1,<2"},
    checks=["call/answer:streaming"],
    message="empty answer",
    witness={"client": "sdk"},
    symptom="Nothing comes back.",
    cause="Unknown.",
)


def result(**changes):
    usual = {"check": "call/answer", "case": "streaming", "client": "sdk", "server": "reference"}
    usual |= {"verdict": "fail", "level": "interop", "message": "got an empty answer"}
    return Result(**usual | changes)


def exit_code(*results, version="1.5", defect=DEFECT, strict=False):
    info = {"id": "1", "command": "run", "runtime": "process", "tool_version": "0"}
    run = Results(
        schema_version=1,
        run=RunInfo(**info, started=datetime.now(UTC), strict=strict),
        stacks=[StackInfo(name=results[0].client, role="client", versions={"sdk": version})],
        results=list(results),
    )
    KnownDefects([defect]).account_for(run, all_checks())
    return decide(run).code


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({}, 0),
        ({"client": "sdk@1.5"}, 0),
        ({"message": "got it twice"}, 1),
        ({"case": "blocking"}, 1),
        ({"client": "sdk+variant"}, 1),
        ({"verdict": "pass"}, 1),
        ({"verdict": "error"}, 3),
        ({"verdict": "blocked"}, 3),
    ],
)
def test_a_defect_excuses_only_its_own_way_of_failing(changes, code):
    assert exit_code(result(**changes)) == code


def test_a_defect_speaks_only_of_its_versions():
    assert exit_code(result(), version="2.0") == 1
    assert exit_code(result(verdict="pass"), version="2.0") == 0


def test_a_defect_that_names_no_check_fails_the_gate():
    misspelt = Defect(**DEFECT.model_dump(exclude_defaults=True) | {"checks": ["call/anser"]})

    assert exit_code(result(verdict="pass"), defect=misspelt) == 1


def test_should_fails_only_a_strict_run_and_an_error_outranks_a_failure():
    advice = result(level="should", message="other")

    assert (exit_code(advice), exit_code(advice, strict=True)) == (0, 1)
    assert exit_code(result(message="other"), result(verdict="error")) == 3


@pytest.mark.parametrize(
    ("kind", "then", "now", "other"),
    [
        (
            "protocol",
            "http://127.0.0.1:41000/ gave HTTP 500 (task 3f2a9c1e-77aa) after 1,204 ms",
            "http://127.0.0.1:39211/ gave HTTP 500 (task 0b1c2d3e-00ff) after 98 ms",
            "http://127.0.0.1:41000/ gave HTTP 404 (task 3f2a9c1e-77aa) after 1,204 ms",
        ),
        ("content", 'got "Hi. Hi." twice', 'got "Hello! Hello!" twice', "got nothing"),
    ],
)
def test_an_accepted_failure_matches_its_next_run_and_no_other(kind, then, now, other):
    pattern = re.compile(way_of_failing(result(failure_kind=kind, message=then)))

    assert [bool(pattern.search(message)) for message in (then, now, other)] == [True, True, False]
