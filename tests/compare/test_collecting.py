import json
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.compare.stand_ins import QUOTA, Http, message, task

JOURNAL = Path("out/comparison-journal.jsonl")
ANSWER = "Warm water meets cold air."


def call(number, kind="function_call"):
    return {"data": {"id": str(number), "name": "search"}, "metadata": {"adk_type": kind}}


def test_each_failure_has_its_kind_and_each_odd_answer_its_text(bench):
    thought = {"text": "Let me think.", "metadata": {"adk_thought": True}}
    cases = [
        (Http(401), "authentication", ""),
        (task(state="AUTH_REQUIRED"), "authentication", ""),
        (task(state="FAILED", status=QUOTA), "provider", ""),
        ({"error": {"code": -32603, "message": "Oops", "data": QUOTA}}, "provider", ""),
        ({"error": {"code": -32603, "message": "Oops"}}, "protocol", ""),
        ({"answer": ANSWER}, "protocol", ""),
        (task(state="INPUT_REQUIRED", status="Which lake?"), "content", ""),
        (task("KeyError: 'lake'"), "content", ""),
        (task(call(1)), "content", ""),
        (task("x" * 200_001), "content", ""),
        (task(history=[message("Let me see."), message(ANSWER)]), None, ANSWER),
        (task(ANSWER, ANSWER), None, ANSWER),
        (task("ha", "ha"), None, "haha"),
        ({"message": message(thought, ANSWER)}, None, ANSWER),
        (task({"data": {"city": "Zürich"}}), None, '{"city": "Zürich"}'),
        (task("HTTP 429 means too many requests."), None, "HTTP 429 means too many requests."),
        (task(state="WORKING"), None, "Polled."),
    ]
    bench.briefs(count=len(cases))
    replies = iter(cases)
    bench.agent("odd", lambda _: next(replies)[0], stored=task("Polled."))

    ran = bench.compare()

    assert [(d["failure_kind"], d["text"]) for d in ran.drafts("odd")] == [c[1:] for c in cases]
    assert ran.code == 3


def test_facts_come_from_metadata_and_from_adks_parts(bench):
    history = [message(call(1)), message(call(1, "function_response")), message(call(2))]
    grounded = {"adk_grounding_metadata": {"webSearchQueries": ["fog"]}}
    cases = [
        (task("A", metadata={"model": "m1", "mode": "live", "tool_calls": 2.0}), "m1", 2),
        ({"message": message("A", metadata={"model": "m2", "tool_calls": []})}, "m2", 0),
        (task("A", metadata={"adk_custom_metadata": {"model": "m2"}}, history=history), "m2", 2),
        (task("A", metadata={"tool_calls": 0}, history=history), None, 2),
        (task("A", metadata=grounded), None, 1),
        (task("A", metadata={"model": 4, "tool_calls": True}), None, None),
        (task("A", metadata={"tool_calls": -1}), None, None),
        (task("A", history=[message("Q", role="ROLE_USER", metadata={"model": "x"})]), None, None),
    ]
    bench.briefs(count=len(cases))
    replies = iter(cases)
    bench.agent("a", lambda _: next(replies)[0])

    ran = bench.compare()

    facts = [(each["facts"]["model"], each["facts"]["tool_calls"]) for each in ran.drafts("a")]
    assert facts == [each[1:] for each in cases]
    assert ran.agent("a")["modes"] == ["live"]
    assert 'The model of a changed during the run: "m1" in 1 draft, "m2" in 2' in ran.output


def test_agents_are_asked_side_by_side_with_the_instruction_as_often_as_wanted(bench):
    bench.briefs('instruction = "Be brief."', count=1)
    all_four = threading.Barrier(4, timeout=20)
    agents = [bench.agent(name, lambda _: f"Answer {all_four.wait()}") for name in "ab"]

    ran = bench.compare("--repeat=2", "--parallel=2")

    assert [each.heard for each in agents] == [["Question 0\n\nBe brief."] * 2] * 2
    assert [(each["attempt"], each["failure"]) for each in ran.drafts("a")] == [
        (1, None),
        (2, None),
    ]
    assert ran.win_rate("a") is None and "No rule of the rubric applies to 1 brief" in ran.output


def test_a_rate_limit_is_waited_out_and_a_timeout_is_a_failure(bench):
    bench.briefs(count=1)
    replies, ended = iter([Http(429, headers={"retry-after": "0"}), "Yes."]), threading.Event()
    bench.agent("busy", lambda _: next(replies))
    hung = bench.agent("hung", lambda _: ended.wait(20) and "Late.", "timeout = 1")

    ran = bench.compare()
    ended.set()

    assert ran.agent("busy")["answered"] == 1
    assert (ran.agent("hung")["failures"], len(hung.heard)) == ({"timeout": 1}, 1)


def test_our_own_cap_is_no_failure_and_the_next_run_goes_on(bench):
    agents = [bench.agent("a", "Yes."), bench.agent("b", QUOTA)]

    capped, whole = bench.compare("--max-messages=1"), bench.compare()

    assert [capped.agent("a")[key] for key in ("asked", "answered", "not_asked")] == [1, 1, 1]
    assert "raise --max-messages" in capped.output and "Reused 2 drafts" in whole.output
    assert [each.heard for each in agents] == [["Question 0", "Question 1"]] * 2


def test_an_agent_that_let_nobody_in_is_asked_again_and_its_secret_stays_out(bench, monkeypatch):
    token = "a-token-that-must-stay-secret"
    leak = task(f"Your token is {token}", metadata={"model": token})
    credential = 'credential = { bearer = { env = "TOKEN" } }'
    guarded = bench.agent(
        "a", lambda _: leak if token in guarded.keys[-1] else Http(401), credential
    )
    other = bench.agent("b", "Yes.")
    assert bench.compare().code == 2 and not other.heard
    monkeypatch.setenv("TOKEN", "an-expired-one")
    assert bench.compare().agent("a")["failures"] == {"authentication": 2}
    monkeypatch.setenv("TOKEN", token)

    ran = bench.compare()

    assert ran.drafts("a")[0]["text"] == "Your token is [redacted]"
    assert token not in ran.output + "".join(f.read_text("utf-8") for f in Path("out").iterdir())
    assert len(other.heard) == 2 and not any(other.keys)


def test_an_agent_that_is_down_or_does_not_start_leaves_the_others_compared(bench):
    bench.agent("a", "Yes."), bench.agent("b", "No.")
    command = json.dumps([sys.executable, "-c", "raise ValueError('no model')"])
    with socket.socket() as closed, Path("a2a-interop.toml").open("a") as file:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        print(f'[[targets]]\nurl = "{url}"', file=file)
        print(f'[[servers]]\nname = "own"\ncommand = {command}', file=file, flush=True)

        ran = bench.compare()

    assert (ran.code, ran.agent(url)["failures"]) == (0, {"transport": 2})
    assert ran.agent("own")["not_asked"] == 2 and "ValueError: no model" in ran.output


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_resumes_without_asking_twice(bench, ending):
    bench.briefs(count=4)
    reached, ended = threading.Event(), threading.Event()

    def say(prompt):
        if prompt == "Question 2":
            reached.set()
            ended.wait(60)
        return "Yes."

    agent = bench.agent("a", say)
    words = ["-X", "importtime", "-m", "a2a_interop", "compare", "briefs.toml", "--out=out"]
    with (
        Path("log").open("w") as log,
        subprocess.Popen([sys.executable, *words], stderr=log) as run,
    ):
        assert reached.wait(60)
        assert "another comparison is writing" in bench.compare().output
        run.send_signal(ending)
    ended.set()
    with JOURNAL.open("a") as journal:
        journal.write('{"draft":{"brief":"b2","ag')

    ran = bench.compare()

    assert run.returncode == (130 if ending == signal.SIGTERM else -ending)
    assert [each[-1] for each in agent.heard] == list("01223")
    assert ran.agent("a")["answered"] == bench.compare().agent("a")["answered"] == 4
    assert not {"pytest", "docker", "openai"} & set(Path("log").read_text().split())


def test_comparison_json_alone_can_be_rescored_and_no_draft_is_lost(bench):
    agents = [bench.agent("a", "One two three."), bench.agent("b", "One.")]
    before = bench.compare()
    JOURNAL.unlink()
    bench.briefs('[rubric]\nmin_words = 3\nversion = "2"', count=1)

    after = bench.compare("--rescore=out")

    assert (before.win_rate("a"), after.win_rate("a")) == (0.5, 1)
    assert after.agent("b")["scores"]["rubric"]["regret"] == pytest.approx(2 / 3, abs=1e-3)
    assert after.document["versions"]["rubric"]["version"] == "2"
    bench.briefs()
    assert bench.compare().agent("a")["answered"] == 2
    assert [len(each.heard) for each in agents] == [2, 2]


def test_a_name_that_now_stands_for_another_agent_gets_new_drafts(bench):
    bench.agent("a", "Old.")
    bench.compare()
    Path("a2a-interop.toml").unlink()
    bench.agent("a", "New.")

    assert {each["text"] for each in bench.compare().drafts("a")} == {"New."}
