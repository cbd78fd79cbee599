"""Known defects, accepted failures and the gate."""

from datetime import UTC, datetime

import pytest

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


def exit_code(*results, **settings):
    return decide(accounted(*results, **settings)).code


def accounted(*results, version="1.5", defect=DEFECT, strict=False, sources=()):
    client = StackInfo(name=results[0].client, role="client", versions={"sdk": version})
    client.sources = dict(sources)
    info = {"id": "1", "command": "run", "runtime": "process", "tool_version": "0"}
    run = Results(
        schema_version=1,
        run=RunInfo(**info, started=datetime.now(UTC), strict=strict),
        stacks=[client],
        results=list(results),
    )
    KnownDefects([defect]).account_for(run, all_checks())
    return run


def changed(**keys):
    return Defect(**DEFECT.model_dump(exclude_defaults=True) | keys)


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
    misspelt = changed(checks=["call/anser"])

    assert exit_code(result(verdict="pass"), defect=misspelt) == 1


def test_should_fails_only_a_strict_run_and_an_error_outranks_a_failure():
    advice = result(level="should", message="other")

    assert (exit_code(advice), exit_code(advice, strict=True)) == (0, 1)
    assert exit_code(result(message="other"), result(verdict="error")) == 3


def test_a_run_with_no_verdict_gives_its_commonest_reason():
    reasons = ["no binding in common", "the card was refused", "the card was refused"]
    run = accounted(*(result(verdict="blocked", message=each) for each in reasons))

    assert decide(run).reasons == ["nothing was exercised: the card was refused"]


def test_each_signature_keeps_to_its_own_cases_and_the_entrys_versions():
    twice = {"checks": ["call/answer:blocking"], "message": "twice", "witness": {}}
    defect = changed(also=[twice])
    second = {"case": "blocking", "message": "got it twice"}

    assert exit_code(result(), result(**second), defect=defect) == 0
    assert exit_code(result(message="got it twice"), defect=defect) == 1
    assert exit_code(result(**second), defect=defect, version="2.0") == 1


OURS = {"clients": ["a2a-sdk"], "witness": {"client": "a2a-sdk"}}
REMEDY = {"text": "Do this.", "client_variant": "mended"}


def tried(verdict, client="a2a-sdk"):
    trial = {"text": "Do this.", "client": f"{client}+mended", "server": "reference"}
    return result(client=client, remedies=[trial | {"verdict": verdict, "message": "got this"}])


@pytest.mark.parametrize(
    ("verdict", "code"),
    [("pass", 0), ("unsupported", 0), ("fail", 1), ("blocked", 1), ("error", 1)],
)
def test_a_remedy_that_stops_working_fails_the_gate(verdict, code):
    assert exit_code(tried(verdict), defect=changed(**OURS, remedies=[REMEDY])) == code


def test_a_remedy_need_not_mend_a_users_own_stack():
    assert exit_code(tried("fail", "sdk"), defect=changed(remedies=[REMEDY])) == 0


@pytest.mark.parametrize(("brings", "code"), [([], 1), (["other"], 0)])
def test_a_remedy_must_name_what_it_brings(brings, code):
    before = result(client="a2a-sdk", check="call/method", verdict="pass")
    after = result(client="a2a-sdk+mended", check="call/method", known="other")
    defect = changed(**OURS, remedies=[REMEDY | {"brings": brings}])

    assert exit_code(tried("pass"), before, after, defect=defect) == code


@pytest.mark.parametrize(("intermittent", "code"), [(False, 1), (True, 0)])
def test_a_remedy_does_not_bring_what_comes_and_goes(intermittent, code):
    before = result(client="a2a-sdk", check="call/method", verdict="pass")
    after = result(client="a2a-sdk+mended", check="call/method")
    other = changed(
        id="other", clients=["a2a-sdk*"], checks=["call/method"], intermittent=intermittent
    )
    defect = changed(**OURS, remedies=[REMEDY])
    run = accounted(tried("pass"), before, after, defect=defect)
    run.stacks.append(run.stacks[0].model_copy(update={"name": after.client}))
    KnownDefects([defect, other]).account_for(run, all_checks())

    assert (run.results[-1].known, decide(run).code) == ("other", code)


def test_a_branch_ends_a_defect_and_leaves_its_entry_in_force():
    branch = {"version": "0.0.0", "sources": {"sdk": "../sdk"}}
    defect = changed(versions={"sdk": ">=1"}, checks=["call/answer"])

    whole = accounted(result(verdict="pass"), defect=defect, **branch)
    part = accounted(result(verdict="pass"), result(case="blocking"), defect=defect, **branch)

    assert (decide(whole).code, list(map(str, whole.ended_defects))) == (0, ["empty"])
    assert list(map(str, part.ended_defects)) == ["empty (only in 1 of 2 cases)"]
    assert decide(part).code == 0
