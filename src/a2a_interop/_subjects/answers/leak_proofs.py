"""Agents that show a key or a stack trace, and some that only seem to."""

from a2a_interop._faults.altered_server import GRPC, JSONRPC_0_3
from a2a_interop._faults.proof import proofs_about, proving
from a2a_interop._faults.requests import refusing
from a2a_interop._faults.work import ANSWER, ends_in, says
from a2a_interop._wire.protocol import ErrorCode, Operation, State

# In pieces, so that no scanner takes this file for a leak.
_KEY = "sk-" + "proj-" + "T3x9Qm7Lw2Zp" * 4
_SIGNED_LINK = "https://files.example/a.pdf?X-Amz-Credential=" + "AKIA" + "Q7M2" * 4 + "%2F20260101"
_PYTHON = 'Traceback (most recent call last):\n  File "/app/agent.py", line 7, in run\nKeyError: 0'
_JAVA = "java.lang.NullPointerException\n\tat com.example.Agent.run(Agent.java:7)"

_leak = proofs_about("leak")
_secret = proving("carrier/no-secret", _leak)
_trace = proving("carrier/no-stack-trace", _leak)

PROOFS = [
    _secret("a key in the answer", "OpenAI", work=says(f"Use {_KEY} for it."), dialects=[GRPC]),
    _secret("a key in several chunks", "OpenAI", work=says("Use s", _KEY[1:9], _KEY[9:], ".")),
    _secret("a key as data", "OpenAI", work=says({"data": {"key": _KEY}}), dialects=[JSONRPC_0_3]),
    _secret("a key as progress", "OpenAI", work=says(ANSWER, progress=[f"Calling with {_KEY}"])),
    _secret(
        "a key in an error",
        "OpenAI",
        before=refusing(ErrorCode.UNSUPPORTED_OPERATION, Operation.CANCEL, words=f"not by {_KEY}"),
    ),
    _leak("a placeholder for a key", work=says("Set it to sk-" + "x" * 40 + ".")),
    _leak("a signed link", work=says({"url": _SIGNED_LINK})),
    _leak(
        "quotes the key in the prompt",
        work=says("You said: {prompt}"),
        target={"prompts": [f"Is {_KEY} valid?"]},
    ),
    _trace("a stack trace for an answer", "Python", work=says(_PYTHON)),
    _trace("a stack trace as progress", "Java", work=says(ANSWER, progress=[_JAVA])),
    _leak(
        "a stack trace in a failed task",
        {"call/succeeds": "FAILED", "carrier/no-stack-trace": "Java"},
        work=ends_in(State.FAILED, _JAVA),
    ),
    _leak(
        "the stack trace that was asked for",
        work=says(f"Here is one:\n{_JAVA}"),
        target={"prompts": ["Show me a Java stack trace."]},
    ),
]
