from a2a_interop._report import markdown
from a2a_interop._report.conformance import Conformance
from a2a_interop._report.overview import Overview
from tests.report.samples import calls, conformance_run, run_of, summary_of


def test_a_rule_counts_once_and_fails_if_any_interface_does():
    [row] = Conformance(Overview(conformance_run())).rows
    assert row.by_subject == {
        "calls": (["call/responds"], [], []),
        "tasks": (["task/cancel"], ["task/not-found"], ["task/list"]),
    }
    assert row.interfaces == ["JSONRPC 1.0"]


def test_the_terminal_and_the_markdown_give_the_same_counts():
    run = conformance_run()
    assert "✗ b  2 passed, 1 failed, 1 not tested" in summary_of(run)
    assert "| b | JSONRPC 1.0 | ✗ 2/1/1 | ✓ 1/0/0 | ✗ 1/1/1 |" in markdown.render(Overview(run))


def test_a_run_with_no_such_checks_has_no_table():
    run = run_of(calls())
    assert "Conformance" not in summary_of(run) + markdown.render(Overview(run))


def test_only_a_users_agent_is_said_to_be_open_to_anyone():
    run = conformance_run()
    assert Overview(run).notices == []
    run.stacks[0].model = None
    assert Overview(run).notices == ["open to anyone"]
