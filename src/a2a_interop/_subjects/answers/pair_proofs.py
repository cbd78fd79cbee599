"""Pairs that carry an answer in another place, or change it on the way."""

import re
from dataclasses import replace

from a2a_interop._faults.altered_client import around, misreading
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.proof import pair_proof
from a2a_interop._faults.responses import editing_replies
from a2a_interop._gateway.listener import Ingress
from a2a_interop._kit.driving import Call, Seen, Send
from a2a_interop._reference import operations
from a2a_interop._subjects.answers import pair_checks as checks
from a2a_interop._subjects.calls.scenarios import FIXED, WITH_TOOL
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import AGENT
from a2a_interop._wire.reply import Reply, parts_of, text_of

_FIXED = checks_on(FIXED[0], checks.carrier_map, checks.in_artifact, checks.fixed_text)


async def _polls(call: Call, send: Send, message: Json, seen: Seen) -> None:
    await operations.start(replace(call, messages=[message]), seen)
    while not (reply := Reply.of(each["event"] for each in seen.fields["events"])).is_settled:
        await operations.get(replace(call, task_id=reply.task_id), seen)


def _editing_tasks(edit: Edit) -> Ingress:
    return editing_replies(lambda document: edit(document["result"]["task"]))


def _copy_to_history(task: Json) -> None:
    parts = task["artifacts"][0]["parts"]
    task["history"].append({"messageId": "copy", "role": AGENT, "parts": parts})


def _move_to_history(task: Json) -> None:
    _copy_to_history(task)
    del task["artifacts"]


def _squeeze_spaces(task: Json) -> None:
    for part in task["artifacts"][0]["parts"]:
        part["text"] = re.sub(" +", " ", part["text"])


PROOFS = [
    pair_proof("a pair that carries its answer as it should", [*_FIXED, checks.narration]),
    pair_proof(
        "a server that mirrors its answer in history", _FIXED, app=_editing_tasks(_copy_to_history)
    ),
    pair_proof("a client that polls for its answer", _FIXED, client=around(_polls)),
    pair_proof(
        "a server that changes white space",
        _FIXED,
        {"carrier/map": "in some carrier", "carrier/fixed-text": "second line"},
        app=_editing_tasks(_squeeze_spaces),
    ),
    pair_proof(
        "a server that answers only in history",
        _FIXED,
        {"carrier/in-artifact": "only in history"},
        app=_editing_tasks(_move_to_history),
    ),
    pair_proof(
        "a client that takes progress for the answer",
        checks_on(WITH_TOOL[1], checks.narration),
        "narration entered the answer",
        client=misreading(lambda reply: text_of(parts_of(reply.progress[0])) + reply.answer),
    ),
]
