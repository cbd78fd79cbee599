"""A failure's rerun command and its curl line, each pasted into a shell."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from _pytest.mark import KeywordMatcher
from _pytest.mark.expression import Expression

from a2a_interop._cli import run
from a2a_interop._curl import command_line
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_server import JSONRPC, REST, AlteredServer
from a2a_interop._faults.guards import ALICE, BEARER, Guard, requiring
from a2a_interop._faults.work import ends_in
from a2a_interop._redaction import Redactor
from a2a_interop._runner.catalogue import all_checks
from a2a_interop._wire.protocol import ErrorCode, State
from matrix import test_conformance

WRONG_ERROR = Alterations(instead={ErrorCode.TASK_NOT_FOUND: ErrorCode.UNSUPPORTED_OPERATION})
CONVERSATIONS = ["book", "booking", "Book", "book it", "book-it", "予約", "注文", "it's [a] or not"]
CONFIG = """
[[targets]]
name = "Tom's agent (blue+green)"
url = "http://127.0.0.1:1"
""" + "".join(
    f'[[targets.conversations]]\nname = "{name}"\nturns = ["Hello"]\n' for name in CONVERSATIONS
)


def plan_of(words):
    return run.plan_of(**run.command.make_context("run", list(words)).params)


def cases_of(plan):
    return [*plan.pair_cases(list(all_checks().values())), *plan.agent_cases()]


def names_of(plan, case):
    """What -k sees of its pytest item."""
    test = "test_case" if case.is_of_a_pair else test_conformance.test_conformance.__name__
    return KeywordMatcher({f"{test}[{plan.item_id(case)}]"})


def identity(case):
    names = tuple(each.name for each in case.cell)
    return case.check.id, case.scenarios[0].case, case.is_of_a_pair, *names


@pytest.mark.parametrize(
    "typed",
    [
        "--client google-adk --server agent-framework",
        "--client a2a-sdk@1.2.0 --client a2a-sdk --server a2a-sdk-0.3 --pin a2a-sdk==1.3.0",
        "--client reference --server reference --platform agentcore --strict",
        "--chains --client google-adk --server reference",
        "--client reference --config a.toml",
    ],
)
def test_a_rerun_selects_exactly_its_case(typed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_text(CONFIG, encoding="utf-8")
    first, candidates = plan_of(typed.split()), {}
    # A user's agent is checked whole, which the tests below cover.
    cases = [each for each in cases_of(first) if each.is_of_a_pair or not first.targets]
    assert len(cases) > 15

    for case in cases:
        _, _, *options, _, keyword = shlex.split(command_line(first.rerun(case), Redactor()))
        if tuple(options) not in candidates:
            again = plan_of(options)
            assert again.strict == first.strict
            candidates[tuple(options)] = [(names_of(again, each), each) for each in cases_of(again)]
        selects = Expression.compile(keyword).evaluate
        [chosen] = (each for matcher, each in candidates[tuple(options)] if selects(matcher))
        assert identity(chosen) == identity(case)
        assert [each.stack.pins for each in chosen.cell] == [each.stack.pins for each in case.cell]


@pytest.fixture
def results_of(paste, tmp_path):
    async def pasted(line, **variables):
        file = tmp_path / "a2a-interop-out/results.json"
        file.unlink(missing_ok=True)
        output = await paste(line, **variables)
        assert file.exists(), output
        return json.loads(file.read_text(encoding="utf-8"))["results"]

    return pasted


def failures_in(results):
    return [each for each in results if each["verdict"] == "fail"]


async def test_a_pasted_rerun_runs_just_its_case(results_of):
    references = "--client reference --server reference"
    first = await results_of(f"a2a-interop run --runtime process {references} -k card/routing")
    [failure] = failures_in(first)

    [again] = await results_of(f"{failure['rerun']} --runtime process")

    assert (again["server"], again["verdict"]) == ("reference+bind-address", "fail")


async def test_a_rerun_of_check_takes_its_agent_alone_with_all_that_it_was_given(
    results_of, tmp_path
):
    heard = []
    alterations = replace(WRONG_ERROR, before=lambda request: heard.append(request.params))
    secured = AlteredServer(card=requiring(main=BEARER), app=Guard(), alterations=alterations)
    prompt = "It's $HOME,\n`isn't` it?"
    async with AlteredServer().serving() as healthy, secured.serving() as faulty:
        (tmp_path / "a2a-interop.toml").write_text(
            f'[[targets]]\nurl = "{healthy}"\n[[targets]]\nurl = "{faulty}/?stage=unlisted-value"\n'
            'credential.bearer.env = "AGENT_TOKEN"\n'
        )
        line = f"a2a-interop check --strict --prompt {shlex.quote(prompt)}"
        [failure] = failures_in(await results_of(line, AGENT_TOKEN=ALICE))
        heard.clear()

        again = await results_of(failure["rerun"], AGENT_TOKEN=ALICE, QUERY_STAGE="unlisted-value")

    assert "--strict" in failure["rerun"] and "unlisted-value" not in failure["rerun"]
    assert {each["server"] for each in again} == {faulty}
    assert [each["message"] for each in failures_in(again)] == [failure["message"]]
    assert json.dumps(prompt) in json.dumps(heard)


async def test_a_rerun_of_a_card_takes_that_file(results_of, tmp_path):
    for name in ("-my card.json", "other.json"):
        (tmp_path / name).write_text("[]")
    first = await results_of("a2a-interop check './-my card.json' other.json")

    again = await results_of(failures_in(first)[0]["rerun"])

    assert {each["server"] for each in again} == {"-my card.json"}


def steady(text):
    """Without the ids and times, which are new in each reply."""
    return re.sub(r"[0-9a-f-]{32,36}|\d{4}-\d\d-\d\dT[\d:.]+Z", "", text)


@pytest.mark.parametrize("dialect", [JSONRPC, REST], ids=str)
async def test_each_curl_line_gets_the_reply_that_failed(dialect, results_of, paste):
    faults = replace(WRONG_ERROR, work=ends_in(State.COMPLETED))
    server = AlteredServer([dialect], card=requiring(main=BEARER), app=Guard(), alterations=faults)
    async with server.serving() as url:
        line = f"a2a-interop check {url} --bearer-env AGENT_TOKEN"
        failures = failures_in(await results_of(line, AGENT_TOKEN=ALICE))
        exchanges = [exchange for each in failures for exchange in each["exchanges"]]

        for exchange in exchanges:
            printed = await paste(exchange["command"], AGENT_TOKEN=ALICE)

            assert ALICE not in exchange["command"]
            assert printed.startswith(f"HTTP/1.1 {exchange['status']} ")
            body = printed.partition("\r\n\r\n")[2]
            events = re.findall("^data: ?(.*?)\r?$", body, re.MULTILINE) or [body]
            assert list(map(steady, events)) == [steady(e["text"]) for e in exchange["response"]]
        assert (await paste(exchanges[0]["command"], AGENT_TOKEN="")).startswith("HTTP/1.1 401")

    assert {each["check"] for each in failures} >= {"task/not-found", "carrier/not-empty"}
    assert {len(each["response"]) > 1 for each in exchanges} == {True, False}
