"""Agents whose answer is missing, misplaced, doubled or spoiled."""

from itertools import cycle

from a2a_interop._faults.altered_agent import AlteredAgent
from a2a_interop._faults.altered_server import GRPC, JSONRPC_0_3, REST
from a2a_interop._faults.conversing import UnhurriedAgent, thorough_proof
from a2a_interop._faults.edits import setting, wherever, without
from a2a_interop._faults.proof import agent_proof, proofs_about, proving
from a2a_interop._faults.responses import Buffered, rewriting
from a2a_interop._faults.work import ANSWER, Work, agent_message, ends_in, says
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import AGENT, USER, Operation, State

_QUOTA = "429 RESOURCE_EXHAUSTED. You exceeded your current quota."
_FILTERED = "The response was filtered due to the prompt triggering a content management policy."
_TWICE = {"carrier/not-doubled": "more than once"}
_EMPHATIC = ["It is", " very", " very", " good."]
_answer = proofs_about("answer")
_empty = proving("carrier/not-empty", _answer)
_error = proving("carrier/not-an-error", _answer)
_disagreeing = proving("carrier/agreement", _answer)
_misattributed = proving("carrier/role", _answer)
_garbled = proving("carrier/encoding", _answer)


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


def _quotes_as_latin_1(task: Task, prompt: str) -> None:
    says(f"You said: {prompt.encode().decode('latin-1')}")(task, prompt)


def _in_latin_1(buffered: Buffered) -> None:
    buffered.body = buffered.body.replace("é".encode(), "é".encode("latin-1"))


def _in_turn(*answers: list[str]) -> Work:
    following = cycle(answers)
    return lambda task, prompt: says(*next(following))(task, prompt)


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


def _without_artifacts(event: Json) -> None:
    event.get("task", {}).pop("artifacts", None)
    if update := event.get("artifactUpdate"):
        update["append"] = update["append"] and not update["lastChunk"]


PROOFS = [
    # Missing
    _empty("none", "blocking, streamed and follow-up", work=says()),
    _empty("white space", "an empty one", work=says(" \n"), dialects=[GRPC]),
    _empty("None as text", '"None"', work=says("None")),
    _empty("an empty object", "an empty one", work=says({"data": {}})),
    _empty("only Done", "only the status", work=says(remark="Done.")),
    _empty("blank, with a remark", "only the status", work=says("", remark="Here you are.")),
    _empty(
        "an empty message",
        "an empty one",
        direct=lambda prompt: agent_message(""),
        dialects=[JSONRPC_0_3],
    ),
    _empty(
        "not in the stream",
        "streamed",
        events=lambda events: [each for each in events if "artifactUpdate" not in each],
    ),
    _empty("not in the blocking reply", "blocking", after={Operation.SEND: without("artifacts")}),
    _empty("none on a second turn", "follow-up", work=_on_second_turn(says())),
    _answer("in history", {"carrier/not-in-history": "history"}, work=says(progress=[ANSWER])),
    _answer("in status", {"carrier/not-in-status": "only"}, work=says(remark=ANSWER)),
    # Repeated
    _answer("twice in one part", _TWICE, work=says(f"{ANSWER}\n{ANSWER}")),
    _answer("a short one in two parts", _TWICE, work=says("pong", "pong")),
    _answer("in two artifacts", _TWICE, work=_in_artifacts([ANSWER], [ANSWER])),
    _answer("twice beside a file", _TWICE, work=says(ANSWER, ANSWER, {"raw": "AA=="})),
    _answer("cumulative chunks", _TWICE, work=says("I look", "I look up", ANSWER)),
    _answer("streamed, then whole", _TWICE, events=_streamed_then_whole),
    _answer(
        "narrated, streamed, then whole",
        _TWICE,
        work=_in_artifacts(["One moment. ", "I look up ", "reference codes."], [ANSWER]),
    ),
    _answer(
        "one chunk twice", _TWICE, work=says("I ", "look ", "up codes."), events=_second_chunk_twice
    ),
    _answer(
        "in artifact and status",
        {"carrier/not-in-status": "again in the final status"},
        work=says(ANSWER, remark=ANSWER),
        dialects=[REST],
    ),
    _answer(
        "in artifact and message",
        {"carrier/not-doubled": "again in an artifact"},
        events=_with_closing_message,
        dialects=[JSONRPC_0_3],
    ),
    # Spoiled
    _misattributed(
        "a message in the user's role",
        "got the user's",
        direct=lambda prompt: agent_message(ANSWER, role=USER),
    ),
    _misattributed(
        "a remark in the user's role",
        "got the user's",
        work=says(ANSWER, remark="Anything else?"),
        results=setting("role", USER),
    ),
    _misattributed(
        "left in the history in the user's role",
        "got the user's",
        work=says(progress=[ANSWER]),
        results=setting("role", USER),
    ),
    _misattributed("our role changed", "our", results=setting("role", AGENT)),
    _garbled("read as Latin-1", "ZÃ¼rich", work=_quotes_as_latin_1),
    _garbled(
        "written as Latin-1", "readable", work=says("Try the café."), app=rewriting(_in_latin_1)
    ),
    _garbled(
        "our message spoiled in history",
        "intact",
        results=wherever(
            "text", lambda part: part.update(text=part["text"].encode("ascii", "replace").decode())
        ),
    ),
    _error("a quota error", "provider", work=says(_QUOTA)),
    _error("the model is out of reach", "provider", work=says("Error: Connection error.")),
    _error("cut short by a quota error", "provider", work=says("I look up ", _QUOTA)),
    _error("a quota error as data", "429", work=says({"data": {"error": {"code": 429}}})),
    _error("an exception", "program's", work=says("KeyError: 'choices'")),
    agent_proof(
        "an agent whose every task fails",
        {"call/succeeds": "The disk is full"},
        work=ends_in(State.FAILED, "The disk is full."),
    ),
    _error("a safety block", "provider", work=says(_FILTERED)),
    _error("a quota error as a question", "provider", work=ends_in(State.INPUT_REQUIRED, _QUOTA)),
    _answer(
        "rejected by a filter", {"call/succeeds": "filt"}, work=ends_in(State.REJECTED, _FILTERED)
    ),
    _answer("talks of quotas", work=says("Quota exceeded for March: sales reached 120%.")),
    _answer("task fails", {"call/succeeds": "429"}, work=ends_in(State.FAILED, _QUOTA)),
    _answer(
        "a second turn fails",
        {"call/succeeds": "follow-up"},
        work=_on_second_turn(ends_in(State.FAILED)),
    ),
    _answer(
        "fails now and then",
        {"call/availability": "provider"},
        base=_FailsItsTenthTask,
        target={"repeat": 12},
    ),
    # Not the same everywhere
    _answer(
        "says a word twice in one of its answers",
        work=_in_turn(["It is", " very", " good."], _EMPHATIC),
    ),
    _disagreeing(
        "GetTask has another",
        '"Other.',
        after={Operation.GET_TASK: setting("text", "Other. ")},
        work=says(ANSWER),
    ),
    _disagreeing("GetTask has none", '"" for', after={Operation.GET_TASK: without("artifacts")}),
    _disagreeing(
        "GetTask has other data",
        "other artifacts",
        work=says({"data": {"code": 1}}),
        after={Operation.GET_TASK: setting("code", 2)},
    ),
    _disagreeing(
        "GetTask is stale",
        "the state",
        after={Operation.GET_TASK: setting("state", State.WORKING)},
        target={"max_messages": 1},
    ),
    _disagreeing(
        "GetTask has another state",
        "the state",
        after={Operation.GET_TASK: setting("state", State.FAILED)},
    ),
    _answer(
        "chunks replace each other",
        {"carrier/not-overwritten": 'leaves "reference codes."'},
        results=without("append"),
    ),
    _answer(
        "tokens replace each other, in the store too",
        {"carrier/not-overwritten": 'leaves " codes."'},
        work=says("I", " look", " up", " reference", " codes."),
        results=_keep_last_part,
    ),
    _disagreeing("a chunk is lost", "streamed", events=lambda events: [*events[:-2], events[-1]]),
    thorough_proof(
        "answer: a subscriber misses what came before",
        {"carrier/agreement": "Thank you"},
        base=UnhurriedAgent,
        after={Operation.SUBSCRIBE: _without_artifacts},
    ),
]
