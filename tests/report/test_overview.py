import pytest

from a2a_interop._report import badge
from a2a_interop._report.carriers import placements, readings
from a2a_interop._report.overview import Overview
from a2a_interop._report.remedies import remedies_of
from a2a_interop._report.variants import variants_of
from tests.report.samples import calls, result, run_of, stack


def overview_of(*arguments, **fields):
    return Overview(run_of(*arguments, **fields))


@pytest.mark.parametrize(
    ("blocking", "streaming", "word"),
    [
        ("pass", "pass", "works"),
        ("pass", "unsupported", "works"),
        ("pass", "fail", "partly"),
        ("fail", "fail", "broken"),
        ("pass", "error", "error"),
        ("blocked", "unsupported", "no call"),
    ],
)
def test_a_cell_judges_the_call_apart_from_its_findings(blocking, streaming, word):
    results = [*calls(blocking=blocking, streaming=streaming), result("task/get", "fail")]

    assert overview_of(results).cells.at("a", "b").call.word == word


@pytest.mark.parametrize(("verdict", "word"), [("pass", "works"), ("fail", "broken")])
def test_a_conversation_alone_stands_for_the_call(verdict, word):
    results = [result("task/conversation", verdict, case="booking")]

    assert overview_of(results).cells.at("a", "b").call.word == word


@pytest.mark.parametrize(
    ("responds", "failing", "sentence"),
    [
        ("pass", "call/deadline", "The call works, but other checks fail."),
        ("pass", "carrier/not-empty", "The call partly works: REST fails."),
        ("blocked", "call/admitted", "The call partly works: REST fails."),
        ("blocked", "card/interface-serves", "The call partly works: REST fails."),
    ],
)
def test_a_deployed_agent_is_judged_interface_by_interface(responds, failing, sentence):
    results = [
        result("call/responds", "pass", "reference", case="JSONRPC"),
        result("call/responds", responds, "reference", case="REST"),
        result(failing, "fail", "reference", case="REST"),
    ]

    assert overview_of(results, run={"command": "check"}).call_sentence == sentence


def test_the_sentences_say_what_works_what_is_broken_and_what_is_new():
    overview = overview_of(
        [
            *calls(),
            *calls("a", "c", "fail", "fail"),
            *calls("a+variant", "b"),
            result("task/get", "fail", known="old"),
        ]
    )

    assert overview.call_sentence == "The call works in 1 of 2 pairs and is broken in 1 (a → c)."
    assert overview.findings_sentence == "2 findings: 1 new and 1 already known."


def test_failures_are_grouped_by_root_cause_with_the_gravest_first():
    overview = overview_of(
        [
            result("task/get", "fail", "a", known="old"),
            result("task/list", "fail", "c", known="old"),
            result("card/name", "fail", level="should"),
            result("task/get", "fail", "d"),
            result("task/get", "fail", "e", "b+variant"),
            result("task/get", "fail", "e", "f", side="client"),
            result("task/get", "fail", "g", "h+variant"),
        ]
    )

    assert [(each.standing, each.culprit, len(each.failures)) for each in overview.causes] == [
        ("Fails the run", "client e", 1),
        ("Fails the run", "server b", 2),
        ("Fails the run", "server h+variant", 1),
        ("Advice", "server b", 1),
        ("Known defect", "server b", 2),
    ]


@pytest.mark.parametrize(
    ("verdicts", "is_verified", "evidence"),
    [
        (["pass", "pass"], True, "Fails as shipped; passes with this change (b+fix; 2 of 2 cases)"),
        (["pass", None], True, "(b+fix; 1 of 2 cases, the rest not verified)"),
        (["pass", "fail"], False, "Helps only in part (b+fix; 1 of 2 cases). Still failing: fail"),
        (["fail", "fail"], False, "Did not help (b+fix): fail"),
        (["error", "blocked"], False, "Could not be judged (b+fix): error"),
        ([None, None], False, "Not run here"),
    ],
)
def test_a_remedy_claims_only_what_its_trials_showed(verdicts, is_verified, evidence):
    trial = {"text": "Do this.", "client": "a", "server": "b+fix"}
    failures = [
        result(
            verdict="fail",
            case=str(number),
            known="old",
            remedies=[trial | {"verdict": verdict, "message": verdict}] if verdict else [],
        )
        for number, verdict in enumerate(verdicts)
    ]
    defect = {"id": "old", "symptom": "s", "cause": "c", "remedies": [{"text": "Do this."}]}

    [remedy] = remedies_of(overview_of(failures, defects=[defect]).causes[0])

    assert remedy.is_verified is is_verified
    assert evidence in remedy.evidence


def test_stacks_stand_by_sdk_and_only_different_sdks_are_independent():
    sdks = {"reference": None, "x": "one", "y": "two", "x@2": "one"}
    stacks = [stack(name, role, sdk=sdks[name]) for name in sdks for role in ("client", "server")]

    overview = overview_of([each for c in sdks for s in sdks for each in calls(c, s)], stacks)

    assert [server.name for server in overview.servers] == ["x", "x@2", "y", "reference"]
    assert "4 of 9 pairs are independent" in overview.independence


def test_variants_leave_the_grid_but_a_target_with_a_plus_stays():
    target = stack("blue+green", "server", url="http://localhost/")
    results = [result(server=name) for name in ("b", "b+bind", "c+bind", target.name)]

    overview = overview_of(results, [target])

    assert [server.name for server in overview.servers] == ["b", "blue+green"]
    assert [(each.name, each.whole.tally) for each in variants_of(overview)] == [
        ("+bind", "2 passed")
    ]


def test_the_carrier_map_trusts_the_reference_on_each_side():
    overview = overview_of(
        [
            result("carrier/map", case="streaming", carriers=["history"]),
            result("carrier/map", client="reference", case="streaming", carriers=["status"]),
            result("carrier/read", "pass", server="reference", case="artifact"),
            result("carrier/read", "pass", server="reference", case="status-blocking"),
            result("carrier/read", "fail", server="reference", case="status-streaming"),
            result("carrier/read", "fail", server="reference", case="history"),
        ]
    )

    assert placements(overview) == [("b", "streaming", ["status"])]
    words = [reading.label.word for reading in readings(overview)["a"]]
    assert words == ["not tried", "reads", "partly", "misreads"]


@pytest.mark.parametrize(
    ("results", "command", "message"),
    [
        (calls(), "run", "1/1 pairs work"),
        ([*calls(), result(verdict="fail", case="blocking", server="c", known="k")], "run", "1/2"),
        (calls(streaming="fail"), "run", "1 new finding"),
        (calls(streaming="error"), "run", "incomplete"),
        ([result("call/responds", client="reference")], "check", "passed"),
        ([result("card/available", client="reference")], "check", "passed, no call made"),
    ],
)
def test_the_badge_claims_no_more_than_the_run(results, command, message):
    svg = badge.render(overview_of(results, run={"command": command}))

    assert f"<title>A2A interop: {message}" in svg


def test_a_pair_with_no_common_version_is_explained():
    results = [*calls(), result("version/none-in-common", "unsupported", server="old")]

    assert overview_of(results).call_sentence.endswith("share no protocol version in 1 pair.")


@pytest.mark.parametrize(("sent", "words"), [(0, "was made"), (3, "got far enough to be judged")])
def test_a_call_that_was_cut_short_is_told_from_none(sent, words):
    server = stack("b", "server", messages_sent=sent)
    blocked = result("call/responds", "blocked", "reference")

    overview = overview_of([blocked], [server], run={"command": "check"})

    assert overview.call_sentence == f"No plain call {words}."


def test_a_defect_with_no_remedy_says_so_in_place_of_its_checks_advice():
    fixes = {"task/get": "Keep the task.", "task/list": "List it.", "task/list-pages": "List it."}
    checks = [
        {"id": check, "level": "must", "spec": "1", "summary": "", "fix": fix}
        for check, fix in fixes.items()
    ]
    failures = [result(check, "fail", known="forgets") for check in fixes]
    defect = {"id": "forgets", "symptom": "Tasks vanish.", "cause": "There is no store."}

    [cause] = Overview(run_of(failures, checks=checks, defects=[defect])).causes

    assert cause.advice == "No remedy is known."
