"""Agents whose answer is missing, misplaced, doubled or spoiled."""

from collections.abc import Callable

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_server import GRPC, JSONRPC_0_3, REST, agent_proof
from a2a_interop._faults.edits import setting, wherever, without
from a2a_interop._faults.responses import Buffered, rewriting
from a2a_interop._faults.work import ANSWER, Work, agent_message, ends_in, says
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import AGENT, USER, Operation, State

_QUOTA = "429 RESOURCE_EXHAUSTED. You exceeded your current quota."
_EMPTY, _DOUBLED, _AGREEMENT = "carrier/not-empty", "carrier/not-doubled", "carrier/agreement"
_OVERWRITTEN = "carrier/not-overwritten"
_TWICE = {_DOUBLED: "more than once"}


def _in_artifacts(*artifacts: list[str]) -> Work:
    def work(task: Task, prompt: str) -> None:
        for texts in artifacts:
            task.add_chunk(new_id(), [{"text": text} for text in texts], last=True)
        task.set_state(State.COMPLETED)

    return work


def _on_second_turn(spoiled: Work) -> Work:
    contexts: set[str] = set()

    def work(task: Task, prompt: str) -> None:
        (spoiled if task.context_id in contexts else says(ANSWER))(task, prompt)
        contexts.add(task.context_id)

    return work


class _FailsItsTenthTask(AlteredAgent):
    """The other checks make fewer tasks than that."""

    async def _work(self, task: Task, parts: list[Json]) -> None:
        if list(self._tasks).index(task.id) == 9:
            task.set_state(State.FAILED, _QUOTA)
        else:
            await super()._work(task, parts)


def _quoting(spoil: Callable[[str], str]) -> Work:
    return lambda task, prompt: says(f"You said: {spoil(prompt)}")(task, prompt)


def _in_latin_1(buffered: Buffered) -> None:
    buffered.body = buffered.body.replace("é".encode(), "é".encode("latin-1"))


def _keep_last_part(result: Json) -> None:
    without("append")(result)
    wherever("artifactId", lambda artifact: artifact.update(parts=artifact["parts"][-1:]))(result)


def _chunks(events: list[Json]) -> list[Json]:
    return [each for each in events if "artifactUpdate" in each]


def _streamed_then_whole(events: list[Json]) -> list[Json]:
    update = _chunks(events)[-1]["artifactUpdate"]
    update["lastChunk"] = False
    whole = update | {"artifact": update["artifact"] | {"parts": [{"text": ANSWER}]}}
    return [*events[:-1], {"artifactUpdate": whole}, events[-1]]


def _second_chunk_twice(events: list[Json]) -> list[Json]:
    return [*events[:-2], _chunks(events)[1], *events[-2:]]


def _with_closing_message(events: list[Json]) -> list[Json]:
    return [*events[:-1], {"message": agent_message(ANSWER)}, events[-1]]


_MISSING = [
    agent_proof("answer: none", {_EMPTY: "blocking, streamed and follow-up"}, work=says()),
    agent_proof("answer: white space", {_EMPTY: "an empty one"}, work=says(" \n"), dialects=[GRPC]),
    agent_proof("answer: None as text", {_EMPTY: '"None"'}, work=says("None")),
    agent_proof("answer: an empty object", {_EMPTY: "an empty one"}, work=says({"data": {}})),
    agent_proof("answer: only Done", {_EMPTY: "only the status"}, work=says(remark="Done.")),
    agent_proof(
        "answer: blank, with a remark",
        {_EMPTY: "only the status"},
        work=says("", remark="Here you are."),
    ),
    agent_proof(
        "answer: an empty message",
        {_EMPTY: "an empty one"},
        direct=lambda prompt: agent_message(""),
        dialects=[JSONRPC_0_3],
    ),
    agent_proof(
        "answer: not in the stream",
        {_EMPTY: "streamed"},
        events=lambda events: [each for each in events if "artifactUpdate" not in each],
    ),
    agent_proof(
        "answer: not in the blocking reply",
        {_EMPTY: "blocking"},
        after={Operation.SEND: without("artifacts")},
    ),
    agent_proof(
        "answer: none on a second turn", {_EMPTY: "follow-up"}, work=_on_second_turn(says())
    ),
    agent_proof(
        "answer: in history", {"carrier/not-in-history": "history"}, work=says(progress=[ANSWER])
    ),
    agent_proof("answer: in status", {"carrier/not-in-status": "only"}, work=says(remark=ANSWER)),
]
_REPEATED = [
    agent_proof("answer: twice in one part", _TWICE, work=says(f"{ANSWER}\n{ANSWER}")),
    agent_proof("answer: a short one in two parts", _TWICE, work=says("pong", "pong")),
    agent_proof("answer: in two artifacts", _TWICE, work=_in_artifacts([ANSWER], [ANSWER])),
    agent_proof("answer: twice beside a file", _TWICE, work=says(ANSWER, ANSWER, {"raw": "AA=="})),
    agent_proof("answer: cumulative chunks", _TWICE, work=says("I look", "I look up", ANSWER)),
    agent_proof("answer: streamed, then whole", _TWICE, events=_streamed_then_whole),
    agent_proof(
        "answer: narrated, streamed, then whole",
        _TWICE,
        work=_in_artifacts(["One moment. ", "I look up ", "reference codes."], [ANSWER]),
    ),
    agent_proof(
        "answer: one chunk twice",
        _TWICE,
        work=says("I ", "look ", "up codes."),
        events=_second_chunk_twice,
    ),
    agent_proof(
        "answer: in artifact and status",
        {"carrier/not-in-status": "again in the final status"},
        work=says(ANSWER, remark=ANSWER),
        dialects=[REST],
    ),
    agent_proof(
        "answer: in artifact and message",
        {_DOUBLED: "again in an artifact"},
        events=_with_closing_message,
        dialects=[JSONRPC_0_3],
    ),
]
_SPOILED = [
    agent_proof(
        "answer: a message in the user's role",
        {"carrier/role": "got the user's"},
        direct=lambda prompt: agent_message(ANSWER, role=USER),
    ),
    agent_proof(
        "answer: a remark in the user's role",
        {"carrier/role": "got the user's"},
        work=says(ANSWER, remark="Anything else?"),
        results=setting("role", USER),
    ),
    agent_proof(
        "answer: our role changed", {"carrier/role": "our"}, results=setting("role", AGENT)
    ),
    agent_proof(
        "answer: read as Latin-1",
        {"carrier/encoding": "ZÃ¼rich"},
        work=_quoting(lambda text: text.encode().decode("latin-1")),
    ),
    agent_proof(
        "answer: written as Latin-1",
        {"carrier/encoding": "readable"},
        work=says("Try the café."),
        app=rewriting(_in_latin_1),
    ),
    agent_proof(
        "answer: our message spoiled in history",
        {"carrier/encoding": "intact"},
        results=wherever(
            "text", lambda part: part.update(text=part["text"].encode("ascii", "replace").decode())
        ),
    ),
    agent_proof("answer: a quota error", {"carrier/not-an-error": "provider"}, work=says(_QUOTA)),
    agent_proof(
        "answer: the model is out of reach",
        {"carrier/not-an-error": "provider"},
        work=says("Error: Connection error."),
    ),
    agent_proof(
        "answer: cut short by a quota error",
        {"carrier/not-an-error": "provider"},
        work=says("I look up ", _QUOTA),
    ),
    agent_proof(
        "answer: a quota error as data",
        {"carrier/not-an-error": "429"},
        work=says({"data": {"error": {"code": 429}}}),
    ),
    agent_proof(
        "answer: an exception",
        {"carrier/not-an-error": "program's"},
        work=says("KeyError: 'choices'"),
    ),
    agent_proof(
        "an agent whose every task fails",
        {"call/succeeds": "The disk is full"},
        work=ends_in(State.FAILED, "The disk is full."),
    ),
    agent_proof("answer: task fails", {"call/succeeds": "429"}, work=ends_in(State.FAILED, _QUOTA)),
    agent_proof(
        "answer: a second turn fails",
        {"call/succeeds": "follow-up"},
        work=_on_second_turn(ends_in(State.FAILED)),
    ),
    agent_proof(
        "answer: not the expected one",
        {"call/expected-answer": 'hold "Paris"'},
        target={"prompts": [{"text": "Capital of France?", "contains": "Paris"}]},
    ),
    agent_proof(
        "answer: fails now and then",
        {"call/availability": "provider"},
        base=_FailsItsTenthTask,
        target={"repeat": 12},
    ),
]
_DISAGREEING = [
    agent_proof(
        "answer: GetTask has another",
        {_AGREEMENT: '"Other.'},
        after={Operation.GET_TASK: setting("text", "Other. ")},
        work=says(ANSWER),
    ),
    agent_proof(
        "answer: GetTask has none",
        {_AGREEMENT: '"" for'},
        after={Operation.GET_TASK: without("artifacts")},
    ),
    agent_proof(
        "answer: GetTask has other data",
        {_AGREEMENT: "other artifacts"},
        work=says({"data": {"code": 1}}),
        after={Operation.GET_TASK: setting("code", 2)},
    ),
    agent_proof(
        "answer: GetTask is stale",
        {_AGREEMENT: "the state"},
        after={Operation.GET_TASK: setting("state", State.WORKING)},
        target={"max_messages": 1},
    ),
    agent_proof(
        "answer: GetTask has another state",
        {_AGREEMENT: "the state"},
        after={Operation.GET_TASK: setting("state", State.FAILED)},
    ),
    agent_proof(
        "answer: chunks replace each other",
        {_OVERWRITTEN: 'leaves "reference codes."'},
        results=without("append"),
    ),
    agent_proof(
        "answer: tokens replace each other, in the store too",
        {_OVERWRITTEN: 'leaves " codes."'},
        work=says("I", " look", " up", " reference", " codes."),
        results=_keep_last_part,
    ),
    agent_proof(
        "answer: a chunk is lost",
        {_AGREEMENT: "streamed"},
        events=lambda events: [*events[:-2], events[-1]],
    ),
]
PROOFS = [*_MISSING, *_REPEATED, *_SPOILED, *_DISAGREEING]
