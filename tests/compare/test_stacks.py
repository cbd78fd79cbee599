"""The two documented commands, on the three core stacks. The real model is a stand-in."""

import json
from pathlib import Path

import pytest

from tests.compare.stand_ins import Http

EXAMPLES = Path(__file__).parents[2] / "examples" / "compare"
CORE = ["a2a-sdk", "agent-framework", "google-adk"]
KEY = "the-key-of-the-model"


def test_the_scripted_example_says_that_it_shows_the_mechanics_only(bench):
    ran = bench.compare("--runtime=process", briefs=EXAMPLES / "scripted.toml")

    assert ran.code == 0 and "shows the mechanics only" in ran.output
    for name in CORE:
        assert (ran.agent(name)["answered"], ran.agent(name)["failures"]) == (3, {"provider": 1})
        assert ran.agent(name)["scores"]["rubric"]["mean"] == 1
    assert [ran.agent(name)["tool_calls"] for name in CORE] == [1, None, 1]


def respond(request):
    last = request["messages"][-1]
    if last["role"] == "tool":
        return f"It is {last['content']}."
    if "reference code" in str(last["content"]):
        function = {"name": "lookup_code", "arguments": json.dumps({"key": "harbour"})}
        return {"tool_calls": [{"id": "call-1", "type": "function", "function": function}]}
    if "sky" in str(last["content"]):
        error = {"message": f"Incorrect API key provided: {KEY}", "code": "invalid_api_key"}
        return Http(401, json.dumps({"error": error}))
    return "Warm water meets cold air, and condenses."


def test_each_framework_gets_the_same_model_instruction_and_tool(bench, monkeypatch):
    monkeypatch.setenv("A2A_INTEROP_MODEL_KEY", KEY)
    model, (_, judge) = bench.model(respond), bench.judge(name="stand-in")
    options = "--runtime=process", f"--model-url={model.url}/v1", "--model=stand-in"

    ran = bench.compare(*options, *judge, briefs=EXAMPLES / "briefs.toml")

    assert ran.code == 0 and "mechanics" not in ran.output
    assert set(model.keys) == {f"Bearer {KEY}"}
    assert KEY not in ran.output + json.dumps(ran.document)
    for request in model.heard:
        assert "Answer briefly." in str(request["messages"][0]["content"])
        assert [tool["function"]["name"] for tool in request["tools"]] == ["lookup_code"]
    for name in CORE:
        agent, code = ran.agent(name), ran.drafts(name)[-1]
        # ADK hides why its model failed.
        kind = "content" if name == "google-adk" else "provider"
        assert (agent["answered"], agent["failures"]) == (7, {kind: 1})
        assert (agent["models"], agent["modes"], agent["tool_calls"]) == (["stand-in"], ["real"], 1)
        assert (code["facts"]["tools"], code["rubric"]["parts"][1]["score"]) == (["lookup_code"], 1)
        assert f"is also the model of {name}" in ran.output


@pytest.mark.slow
def test_a_stack_with_no_adapter_is_refused_before_any_message(bench):
    model, other = bench.model(respond), bench.agent("other", "Yes.")
    options = "--runtime=process", f"--model-url={model.url}", "--model=m"

    ran = bench.compare(*options, "--server=reference", "--target=other")

    assert (ran.code, other.heard) == (2, []) and "has only the scripted model" in ran.output
