"""The five ways in which the article's comparison misled, or would have."""

from pathlib import Path

from tests.compare.stand_ins import QUOTA, Http, message, task

LONG = "A long answer that goes well past the limit."


def test_the_scorer_decides_the_ranking_and_the_report_says_so(bench):
    bench.briefs(count=8)
    terse, wordy = bench.agent("terse", "Short."), bench.agent("wordy", LONG)
    bench.compare()

    ran = bench.compare("--rescore=out", *bench.judge()[1], out="again")

    assert (ran.win_rate("terse"), ran.win_rate("terse", "judge")) == (1, 0)
    assert "The scorers disagree: against wordy, terse wins 100% by the rubric and 0%" in ran.output
    assert "By the rubric, terse is ahead of wordy" in ran.output
    assert "By the judge, wordy is ahead of terse" in ran.output
    assert len(terse.heard) == len(wordy.heard) == 8


def test_availability_comes_first_and_is_kept_out_of_the_scores(bench):
    bench.briefs(count=12)
    failures = [Http(502), Http(503), task(state="FAILED"), task(" "), Http(200, "<html>")]
    replies = iter([*failures, *["Short."] * 7])
    flaky = bench.agent("flaky", lambda _: next(replies))
    bench.agent("steady", LONG)

    ran = bench.compare()

    assert ran.agent("flaky")["failures"] == {"transport": 2, "content": 2, "protocol": 1}
    assert ran.output.index("flaky 7 of 12 (58%)") < ran.output.index("win rate")
    assert (ran.win_rate("flaky"), ran.agent("steady")["scores"]["rubric"]["pairs"]) == (1, 7)
    assert (ran.code, len(flaky.heard)) == (0, 12)


def test_a_quota_error_is_never_scored_and_a_reply_in_two_carriers_counts_once(bench):
    answer = "Warm water meets cold air."
    bench.agent("spent", QUOTA)
    bench.agent("once", answer)
    bench.agent("twice", task(answer, status=answer, history=[message(answer)]))
    judge, options = bench.judge()

    ran = bench.compare(*options)

    assert {(d["failure_kind"], d["text"], d["rubric"]) for d in ran.drafts("spent")} == {
        ("provider", "", None)
    }
    assert ran.win_rate("spent") is ran.win_rate("spent", "judge") is None
    assert "quota" not in str(judge.heard)
    assert {(d["text"], d["rubric"]["score"]) for d in ran.drafts("twice")} == {(answer, 1)}
    assert ran.win_rate("twice") == ran.win_rate("twice", "judge") == 0.5


def test_sources_without_a_search_are_marked_and_unknown_is_not_zero(bench):
    bench.briefs("[rubric]\nmin_citations = 1")
    cited = "See https://journal.example/fog."
    bench.agent("inventor", task(cited, metadata={"tool_calls": 0}))
    bench.agent("searcher", task(cited, metadata={"tool_calls": ["search"]}))
    bench.agent("silent", cited)

    ran = bench.compare()

    marked = {each["agent"] for each in ran.document["drafts"] if each["cites_without_search"]}
    assert marked == {"inventor"}
    assert [each["tool_calls"] for each in ran.document["agents"]] == [0, 2, None]
    assert "inventor cites sources in 2 drafts for which it reports no search" in ran.output
    assert "1.00 unknown" in ran.output
    assert Path("out/report.html").read_text("utf-8").count("cites sources, and reports no") == 2


def test_two_versions_of_the_instruction_are_never_pooled(bench):
    first, second = (f'instruction = "Be {how}."\n[rubric]\nmax_words = 5' for how in "xy")
    pliant = bench.agent("pliant", lambda prompt: "Short." if "Be x." in prompt else LONG)
    bench.agent("fixed", "Six words are in this one.")
    bench.briefs(first)
    before = bench.compare()
    bench.briefs(second)

    refused = bench.compare("--rescore=out", out="other")
    after = bench.compare()

    assert refused.code == 2 and "another version" in refused.output
    assert (before.win_rate("pliant"), after.win_rate("pliant")) == (1, 0)
    assert after.agent("pliant")["asked"] == 2 and "Left out 4 stored drafts" in after.output
    old, new = before.document["versions"], after.document["versions"]
    assert [name for name in old if old[name] != new[name]] == ["instruction"]
    bench.briefs(first)
    assert bench.compare().win_rate("pliant") == 1 and len(pliant.heard) == 4
