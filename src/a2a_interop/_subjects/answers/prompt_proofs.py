"""Agents whose model varies, against what the user expects of a prompt."""

from collections import Counter

from a2a_interop._faults.proof import proofs_about, proving
from a2a_interop._faults.work import ANSWER, Work, agent_message, ends_in, says
from a2a_interop._reference.server.tasks import Task
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import State

CAPITAL = "Capital of France?"
QUESTION = "Which France do you mean?"
RIGHT, WRONG = says("It is Paris."), says("It is Lyon. Anything else?")
ASKS, ASKS_AND_COMPLETES = ends_in(State.INPUT_REQUIRED, QUESTION), says("Sure! ", QUESTION)

_prompt = proofs_about("prompt")
_unexpected = proving("call/expected-answer", _prompt)


def in_turn(*works: Work) -> Work:
    """For the prompt about the capital. Any other gets the usual answer."""
    times: Counter[str] = Counter()

    def work(task: Task, prompt: str) -> None:
        times[prompt] += 1
        chosen = works[(times[prompt] - 1) % len(works)] if prompt == CAPITAL else says(ANSWER)
        chosen(task, prompt)

    return work


def expecting(*before: str, **keys: object) -> Json:
    return {"prompts": [*before, {"text": CAPITAL, "contains": "Paris", **keys}]}


PROOFS = [
    _unexpected("a wrong answer", 'hold "Paris"', work=WRONG, target=expecting()),
    _unexpected("a wrong further answer", "Lyon", work=WRONG, target=expecting("Hi", repeat=3)),
    _unexpected("always needs input", "clarifying question", work=ASKS, target=expecting()),
    _unexpected(
        "always completes with a question",
        "clarifying question",
        work=ASKS_AND_COMPLETES,
        target=expecting(),
    ),
    _unexpected(
        "asks back whatever the prompt",
        "clarifying question",
        direct=lambda prompt: agent_message(QUESTION),
        target=expecting("Hi"),
    ),
    _unexpected(
        "asks back each time that it is repeated",
        "0 of 8 (0%), with 8 clarifying questions",
        work=in_turn(ASKS),
        target=expecting("Hi", repeat=8),
    ),
    _unexpected(
        "below its rate",
        "expected the answer to hold",
        work=in_turn(RIGHT, WRONG),
        target=expecting("Hi", repeat=10, pass_rate=0.8),
    ),
    _prompt(
        "at its rate",
        work=in_turn(*[RIGHT] * 9, WRONG),
        target=expecting(repeat=10, pass_rate=0.1),
    ),
    _prompt(
        "asks back three times in four",
        work=in_turn(*[ASKS_AND_COMPLETES] * 3, RIGHT),
        target=expecting(),
    ),
    _prompt("asks back to a prompt that is sent once", work=in_turn(ASKS), target=expecting("Hi")),
    _prompt(
        "asks the question that is expected",
        work=ASKS,
        target={"prompts": [{"text": CAPITAL, "contains": "which"}]},
    ),
]
