import json
from pathlib import Path

import pytest

from a2a_interop._report.files import read_results
from tests.report.samples import calls, cli, result, run_of, saved, stack


def shard(index, count=2, version="1.0", server=None, **run):
    stacks = [stack("a", "client", versions={"sdk": version})]
    run["shard"] = {"index": index, "count": count}
    return run_of(calls(server=server or f"s{index}"), stacks, run=run)


@pytest.fixture
def report(tmp_path):
    def invoke(*runs, options=()):
        paths = [saved(tmp_path / f"{number}.json", run) for number, run in enumerate(runs)]
        return cli("report", *paths, "--out", tmp_path / "out", *options)

    return invoke


@pytest.fixture
def diff(tmp_path):
    def invoke(old, new, *options):
        return cli("diff", saved(tmp_path / "o", old), saved(tmp_path / "n", new), *options)

    return invoke


def test_shards_merge_into_one_run_in_any_order(report, tmp_path):
    assert report(shard(2), shard(1)).exit_code == 0

    merged = read_results(tmp_path / "out")
    assert [each.server for each in merged.results] == ["s1", "s1", "s2", "s2"]
    assert (merged.run.shard, len(merged.stacks)) == (None, 1)
    assert cli("report", tmp_path / "out", "--out", tmp_path / "out").exit_code == 0


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        ([shard(1)], "missing shard 2/2"),
        ([shard(1, 3), shard(3, 3)], "missing shard 2/3"),
        ([shard(1, 10**12)], "and 999999999989 more"),
        ([shard(1), shard(2), shard(2)], "duplicate shard 2/2"),
        ([shard(1), shard(3)], "claims to be shard 3 of 2"),
        ([shard(1), shard(2, server="s1")], "duplicate results"),
        ([run_of(calls()), run_of(calls())], "duplicate results"),
        ([shard(1), shard(2, version="2.0")], "has sdk 1.0 in"),
        ([shard(1), shard(2, tool_version="9")], "a2a-interop version is 0.1.0 in"),
        ([shard(1), shard(2, selection=["-k", "call"])], "selection is the default in"),
        ([shard(1), shard(2, 3)], "number of shards is 2 in"),
        ([shard(1, 1), run_of(calls())], "number of shards is 1 in"),
    ],
)
def test_parts_that_are_not_one_run_are_refused(report, tmp_path, runs, cause):
    outcome = report(*runs)

    assert outcome.exit_code == 3
    assert cause in outcome.stderr
    assert not (tmp_path / "out").exists()


def test_a_merge_keeps_an_interruption(report):
    assert report(shard(1), shard(2, interrupted=True)).exit_code == 130


def test_a_merge_never_replaces_one_of_its_parts(tmp_path):
    first, second = saved(tmp_path / "results.json", shard(1)), saved(tmp_path / "2", shard(2))

    assert cli("report", tmp_path, second, "--out", tmp_path).exit_code == 2
    assert read_results(first) == shard(1)


def test_a_file_cut_anywhere_is_incomplete(tmp_path):
    whole = run_of([result(message="é" * 20)]).model_dump_json().encode()
    for length in [*range(0, len(whole), 37), whole.index("é".encode()) + 1, len(whole) - 1]:
        (tmp_path / "results.json").write_bytes(whole[:length])

        outcome = cli("report", tmp_path, "--out", tmp_path / "out")

        assert (outcome.exit_code, "cut short" in outcome.stderr) == (3, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("<html>", "is not a results.json"),
        ("[]", "is not a results.json"),
        ('{"schema_version": 2}', "upgrade a2a-interop"),
        ('{"schema_version": 1}', "run: Field required"),
    ],
)
def test_a_wrong_file_is_a_usage_error_that_says_why(tmp_path, content, cause):
    if content:
        (tmp_path / "results.json").write_text(content)

    outcome = cli("report", tmp_path, "--out", tmp_path / "out")

    assert outcome.exit_code == 2
    assert cause in outcome.stderr


def test_a_number_that_could_not_be_written_again_is_refused(tmp_path):
    sample = Path(__file__).parents[1] / "formats/1/results.json"
    run = json.loads(sample.read_text(encoding="utf-8"))
    run["run"]["seconds"] = float("nan")
    (tmp_path / "results.json").write_text(json.dumps(run))

    outcome = cli("report", tmp_path, "--out", tmp_path)

    assert (outcome.exit_code, "run.seconds" in outcome.stderr) == (2, True)


def test_a_byte_order_mark_and_later_fields_are_tolerated(tmp_path):
    document = run_of(calls()).model_dump(mode="json") | {"added_later": True}
    (tmp_path / "results.json").write_text(json.dumps(document), encoding="utf-8-sig")

    assert read_results(tmp_path) == run_of(calls())


def test_annotations_cover_what_fails_the_gate_and_a_refusal(report):
    results = [*calls(streaming="fail"), result("task/get", "fail", known="old")]

    failed = report(run_of(results), options=["--github-annotations"])
    refused = report(shard(1), options=["--github-annotations"])

    assert failed.exit_code == 1
    assert [line for line in failed.stdout.splitlines() if line.startswith("::")] == [
        "::error title=call/answer (server b)::call/answer says fail"
    ]
    assert refused.stdout.startswith("::error title=Incomplete run::missing shard")


@pytest.mark.parametrize(
    ("was", "now", "kind", "code"),
    [
        ("pass", "fail", "regressed", 1),
        ("pass", "known", "regressed", 1),
        ("pass", "blocked", "regressed", 1),
        ("pass", "unsupported", "regressed", 1),
        ("known", "fail", "regressed", 1),
        ("unsupported", "fail", "regressed", 1),
        ("fail", "pass", "fixed", 0),
        ("fail", "known", "changed", 0),
        ("fail", "blocked", "changed", 0),
        ("error", "fail", "changed", 0),
        ("pass", "error", "changed", 3),
        (None, "fail", "added", 0),
        ("pass", None, "vanished", 0),
    ],
)
def test_each_movement_has_its_name_and_exit_code(diff, was, now, kind, code):
    def run(state):
        fields = {"verdict": "fail", "known": "old"} if state == "known" else {"verdict": state}
        return run_of([*calls(), *([result("task/get", **fields)] if state else [])])

    outcome = diff(run(was), run(now))

    assert outcome.exit_code == code
    assert f"{kind.capitalize()} (1)\ntask/get" in outcome.stdout
    assert "2 unchanged" in outcome.stdout


def test_a_regression_stands_beside_the_versions_of_its_own_stacks(diff):
    def run(version, verdict):
        stacks = [stack(name, "server", versions={f"{name}-sdk": version}) for name in "bc"]
        return run_of([*calls(streaming=verdict), *calls(server="c")], stacks)

    outcome = diff(run("1.0", "pass"), run("2.0", "fail"), "--format", "markdown")

    assert outcome.exit_code == 1
    assert "| pass → fail | a → b (streaming) | call/answer says fail | b-sdk 1.0 → 2.0 |" in (
        outcome.stdout
    )
    assert "**c-sdk 1.0 → 2.0:** c server" in outcome.stdout


def test_runs_with_nothing_in_common_prove_nothing(diff):
    assert diff(run_of(calls()), run_of(calls(server="c"))).exit_code == 3


def test_a_huge_diff_fits_a_pull_request_comment(diff):
    def run(verdict):
        return run_of([result(f"a/{n}", verdict, message="x" * 300) for n in range(500)])

    assert len(diff(run("pass"), run("fail"), "--format", "markdown").stdout) < 65_536
