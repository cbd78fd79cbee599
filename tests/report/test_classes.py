"""Each report keeps bugs, design choices and pitfalls apart, and shows a remedy whole."""

import pytest

from a2a_interop._report import html, markdown
from a2a_interop._report.conformance import Conformance
from a2a_interop._report.diff import Diff
from a2a_interop._report.overview import Overview
from tests.report.samples import calls, result, run_of, summary_of

CODE = "executor = Executor(agent, stream=True)"
REMEDY = {
    "text": "Stream.",
    "server_variant": "stream",
    "code": [{"stacks": ["b"], "language": "python", "text": CODE}],
    "brings": {"narrates": "It narrates."},
}
TRIAL = {"text": "Stream.", "client": "reference", "server": "b+stream", "verdict": "pass"}


def defect(name, kind, **keys):
    return {"id": name, "class": kind, "symptom": f"It {name}.", "cause": "Why."} | keys


def run_with_each_class(**recognised):
    names = {"task/a": "loses", "task/b": "refuses", "task/c": "assumes"}
    failures = [
        result(check, "fail", "reference", level="must", known=name, **recognised)
        for check, name in names.items()
    ]
    failures[0] = result(**failures[0].model_dump() | {"remedies": [TRIAL | {"message": ""}]})
    link = {"upstream": "https://example.com/1", "upstream_status": "fixed", "fixed_in": "2.0"}
    defects = [
        defect("loses", "bug", versions={"sdk": ">=1"}, remedies=[REMEDY], **link),
        defect("refuses", "design", former_ids=["declines"]),
        defect("assumes", "pitfall"),
    ]
    rule = {"level": "must", "spec": "1", "summary": "", "fix": "General advice."}
    checks = [rule | {"id": check, "subject": "tasks", "any_agent": True} for check in names]
    return run_of([*calls("reference"), *failures], defects=defects, checks=checks)


def test_a_cell_counts_each_class():
    run = run_with_each_class()

    assert Overview(run).cells.at("reference", "b").tally == "1 bug, 1 design, 1 pitfall"
    assert "works 1b1d1p" in summary_of(run)


def test_a_pitfall_is_no_vendors_must():
    overview = Overview(run_with_each_class())
    [row] = Conformance(overview).rows

    assert (row.whole.failed, row.whole.untested) == (["task/a", "task/b"], ["task/c"])
    assert [cause.tag for cause in overview.causes] == ["must", "design", "pitfall"]


@pytest.mark.parametrize("render", [html.render, markdown.render])
def test_a_page_shows_the_code_what_it_brings_and_how_upstream_stands(render):
    page = render(Overview(run_with_each_class()))

    wanted = [CODE, "It brings narrates", "a merged fix, in 2.0", "an unconfirmed bug in sdk"]
    assert [each for each in [*wanted, "No remedy is known."] if each not in page] == []


def test_a_remedy_with_a_price_is_not_just_verified():
    assert "remedy verified, with side effects" in " ".join(
        summary_of(run_with_each_class()).split()
    )


def test_a_recognised_defect_is_named_and_still_fails_the_run(tmp_path):
    summary = summary_of(run_with_each_class(recognised=True), tmp_path, width=200)

    assert "This looks like loses" in summary and f"\n      {CODE}\n" in summary
    assert "--check task/c --check task/b --reason" in summary
    assert "Failed (exit 1): 3 failures" in summary


def test_a_merged_id_is_no_change_between_two_runs():
    old, new = run_with_each_class(), run_with_each_class()
    next(each for each in old.results if each.known == "refuses").known = "declines"

    assert Diff(old, new).unchanged == len(new.results)
