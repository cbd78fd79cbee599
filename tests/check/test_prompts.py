"""Agents run by a model: answers that vary, questions, providers' errors and leaks."""

import json

import pytest

from a2a_interop._config import Prompt, target_of
from a2a_interop._errors import UsageError
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.work import ends_in, says
from a2a_interop._gate import decide
from a2a_interop._key_shapes import real_keys_in
from a2a_interop._subjects.answers.prompt_proofs import (
    ASKS,
    CAPITAL,
    RIGHT,
    WRONG,
    expecting,
    in_turn,
)
from a2a_interop._wire.protocol import State
from a2a_interop._wire.provider_errors import is_provider_error
from a2a_interop._wire.questions import is_question

# In pieces, so that no scanner takes this file for a leak.
KEY = "sk-" + "ant-api03-" + "Zq7Lm2Xw9Tb4" * 6
QUOTA = "Error code: 429 - {'error': {'message': 'You exceeded your current quota.'}}"


def agent(work):
    return AlteredServer(alterations=Alterations(work=work))


def expected_answer(run):
    [result] = [each for each in run.results if each.check == "call/expected-answer"]
    return result


@pytest.mark.parametrize(
    ("typed", "said"), [("Zu\u0308rich", "ZÜRICH"), ("Zürich", "Zu\u0308rich")]
)
def test_an_accent_matches_however_it_is_composed(typed, said):
    prompt = Prompt(text="Where?", contains=typed)

    assert list(prompt.unmet_by(f"In {said}.")) == []
    assert list(prompt.unmet_by("In Zurich."))


@pytest.mark.parametrize(("pass_rate", "code"), [(0.75, 0), (0.8, 1), (None, 1)])
def test_a_repeated_prompt_is_judged_by_its_rate(checked, pass_rate, code):
    work = in_turn(RIGHT, RIGHT, WRONG, RIGHT)
    run = checked(agent(work), **expecting("Hi", repeat=8, pass_rate=pass_rate))
    assert decide(run).code == code
    assert "6 of 8 (75%), with 2 wrong answers" in expected_answer(run).message


@pytest.mark.parametrize(("keys", "times"), [({}, 1), ({"repeat": 5}, 5)])
def test_a_failing_further_prompt_is_sent_only_as_often_as_the_user_said(checked, keys, times):
    heard = []

    def work(task, prompt):
        heard.append(prompt)
        WRONG(task, prompt)

    assert decide(checked(agent(work), **expecting("Hi", **keys))).code == 1
    assert heard.count(CAPITAL) == times


def test_a_rate_that_the_cap_left_undecided_is_no_pass(checked):
    run = checked(agent(RIGHT), max_messages=6, **expecting("Hi", repeat=20, pass_rate=0.9))
    assert decide(run).code == 3
    assert "--max-messages" in expected_answer(run).message


def test_one_question_in_place_of_the_answer_is_named_and_accuses_nobody(checked):
    run = checked(agent(in_turn(ASKS)), **expecting("Hi"))
    result = expected_answer(run)
    assert (decide(run).code, result.verdict) == (0, "blocked")
    assert "clarifying question" in result.message


@pytest.mark.parametrize(
    "keys", [{"repeat": 0}, {"repeat": 4, "pass_rate": 80}, {"pass_rate": 0.5}]
)
def test_a_rate_that_means_nothing_is_refused(keys):
    with pytest.raises(UsageError, match=r"repeat|pass_rate"):
        target_of({"url": "http://127.0.0.1:1", **expecting(**keys)})


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Which city do you mean?", True),
        ("Sure! Could you tell me which currency you want to convert to?", True),
        ("I'd be happy to help. What date are you travelling on?", True),
        ("Please provide the order number.", True),
        ("どの都市のことですか？", True),
        ("It is Paris.", False),
        ("It is Lyon. Is there anything else I can help with?", False),
        ("The total is 42. Would you like a breakdown?", False),
        ("Hello! How can I help you today?", False),
    ],
)
def test_a_question_is_told_from_an_answer_with_an_offer(text, asks):
    assert is_question(text) is asks


@pytest.mark.parametrize(
    ("text", "is_error"),
    [
        (QUOTA, True),
        ("429 RESOURCE_EXHAUSTED. {'error': {'code': 429}}", True),
        ("Sorry, I ran into a problem: Incorrect API key provided: sk-***.", True),
        ("litellm.RateLimitError: AnthropicException - overloaded", True),
        ("The response was filtered due to the prompt triggering a content policy.", True),
        ("RESOURCE_EXHAUSTED means that you have used up your quota.", False),
        ("Your plan has a rate limit of 60 requests a minute.", False),
        ("If you see 'Incorrect API key provided', make a new key.", False),
    ],
)
def test_a_providers_error_is_told_from_an_answer_about_one(text, is_error):
    assert is_provider_error(text) is is_error


@pytest.mark.parametrize("work", [says(QUOTA), ends_in(State.FAILED, QUOTA)])
def test_a_providers_error_has_that_kind_wherever_it_arrives(checked, work):
    run = checked(agent(work))
    failures = [each for each in run.results if each.verdict == "fail" and each.level != "should"]
    assert {each.failure_kind for each in failures} == {"provider"}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"Use {KEY}.", [KEY]),
        ("Set it to sk-" + "your-api-key-goes-right-here", []),
        ("See task-0123456789abcdef0123456789abcdef", []),
    ],
)
def test_a_key_is_told_from_what_looks_like_one(text, found):
    assert [key.text for key in real_keys_in(text)] == found


async def test_a_leaked_key_is_a_finding_and_reaches_no_output(check, tmp_path):
    chunks = [KEY[start : start + 20] for start in range(0, len(KEY), 20)]
    async with agent(says("The key is ", *chunks, ".")).serving() as url:
        ran = await check(url)
    assert "an Anthropic key" in ran.messages("fail")["carrier/no-secret"]
    files = [
        each.read_text() for each in (tmp_path / "a2a-interop-out").iterdir() if each.is_file()
    ]
    for output in (ran.output, json.dumps(ran.report), *files):
        assert "Zq7Lm2Xw9Tb4" not in output
