"""What an orchestrator's caller learns of the agent behind it."""

import re

from a2a_interop._core import INTEROP, Blocked, Finding, Note, Remarks, check
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import has_succeeded
from a2a_interop._subjects.orchestrators import scenarios
from a2a_interop._subjects.orchestrators.code_word_cases import (
    ASKED_FOR,
    CLOSING_WORDS,
    chunks_with,
)
from a2a_interop._subjects.orchestrators.reading import (
    adds_nothing,
    holds,
    is_english,
    label_of,
    names_trouble,
    without,
)
from a2a_interop._subjects.orchestrators.scenarios import CALLED, RELAYED, TRIES, Delegated
from a2a_interop._text import quote
from a2a_interop._wire.disturbances import Disturbance, disturbance_in
from a2a_interop._wire.protocol import UNSUCCESSFUL_STATES
from a2a_interop._wire.questions import is_question
from a2a_interop._wire.reply import Carrier

_LIMITED = "downstream/stall-limited"
_RESET = "Each connection was reset as it was accepted, so that the orchestrator's call shows."


def _is_an_echo(seen: Delegated) -> bool:
    return any(holds(seen.said, each) and not holds(seen.usual, each) for each in seen.prompts)


def _in_its_place(seen: Delegated) -> str:
    """To follow "got". The ways that point to a client's known defect quote no model."""
    said, turn, first_chunk = seen.said, seen.turn, chunks_with(seen.word)[0]
    if not has_succeeded(turn) or turn.is_waiting:
        return turn.describe()
    if seen.usual and _is_an_echo(seen):
        return "the prompt back as the answer"
    if seen.word and holds(said, first_chunk):
        return "the first chunk alone as the answer"
    if holds(said, CLOSING_WORDS) and not holds(said, seen.word[:6]):
        return "the last chunk alone as the answer"
    replies = (call.reply for call in seen.visits.calls if call.reply.artifacts)
    remark = next((each.text_in(Carrier.STATUS) for each in replies), "")
    if holds(said, remark) and not holds(seen.usual, remark):
        return "the closing remark alone as the answer"
    if adds_nothing(said, seen.usual):
        return "an answer with nothing in it" if said.strip() else "an empty answer"
    return f"the answer {quote(said)}"


def _missing(seen: Delegated, wanted: str) -> Finding:
    return Finding(
        f"expected {wanted} from the downstream agent when {seen.situation}, "
        f"got {_in_its_place(seen)}",
        seen.exchanges,
        FailureKind.CONTENT,
        received=seen.said,
        may_be_chance=True,
    )


@check(
    CALLED, on=scenarios.plain_answer, level=INTEROP, spec="3.1.1", covers=lambda card: "Delegation"
)
def called(seen: Delegated) -> Remarks:
    """Given the first prompt, an orchestrator calls the agent whose address we gave it.

    It has three tries, since a model may answer by itself now and then.

    Fix: Make the first of `prompts` one that the orchestrator delegates, and see that it reads the
    variable that `downstream_env` names, as it starts.
    """
    downstream = seen.downstream
    if seen.visits:
        yield Note(f"it called the address in {downstream.variable}")
        return
    if downstream.has_ever_called:
        raise Blocked(
            f"it delegated earlier in the run, and then not in {TRIES} tries; "
            "if it caches answers, turn that off for this test"
        )
    did = "read the card, and sent no message" if downstream.has_read_the_card else "never went"
    message = (
        f"the orchestrator did not delegate: expected a call to the address in "
        f"{downstream.variable}, and in {TRIES} tries it {did} there; "
        f"its caller got {seen.turn.describe()}"
    )
    yield Finding(message, seen.exchanges, FailureKind.CONTENT, is_conclusive=True)


def _relays_the_word(seen: Delegated) -> Remarks:
    if not seen.visits:
        raise Blocked("the orchestrator did not delegate", CALLED)
    if not (seen.has_the_word and has_succeeded(seen.turn)):
        yield _missing(seen, "the code word")
    yield Note("the downstream agent's code word reached the caller")


@check(RELAYED, on=scenarios.plain_answer, level=INTEROP, spec="3.7")
def answer_relayed(seen: Delegated) -> Remarks:
    """The code word in a downstream agent's artifact reaches the orchestrator's caller.

    It may stand anywhere in the answer, in any letter case. A model that leaves it out only now and
    then is not failed.

    Fix: Put what the downstream agent said into the answer. Tell a model that sums up to keep codes
    and names as they are.
    """
    return _relays_the_word(seen)


@check("downstream/carrier-read", on=scenarios.CARRIERS, level=INTEROP, spec="3.7")
def carrier_read(seen: Delegated) -> Remarks:
    """The code word reaches the caller wherever the downstream agent puts its answer.

    That is a direct Message, the final status, a working status, an artifact that a remark follows,
    or three chunks of an artifact.

    Fix: Join the artifacts' chunks. If there is no artifact, read the final status, and then the
    agent's last message.
    """
    return _relays_the_word(seen)


@check("downstream/server-read", on=scenarios.our_servers, level=INTEROP, spec="3.7")
def server_read(seen: Delegated) -> Remarks:
    """The code word reaches the caller from each of our core servers, as its vendor ships it.

    Fix: See downstream/carrier-read. a2a-sdk answers with a direct Message, Agent Framework in a
    working status, and ADK in an artifact.
    """
    return _relays_the_word(seen)


def _told_in_words(seen: Delegated, wanted: str) -> Remarks:
    """For a reply that the protocol calls a success."""
    own_words = without(seen.said, seen.prompts)
    says_nothing = adds_nothing(own_words, seen.usual, chunks_with(seen.word)[0])
    if not says_nothing and names_trouble(seen.said, seen.prompts):
        yield Note(f"the caller was told in words, in a reply marked a success: {quote(seen.said)}")
    elif says_nothing or is_english(without(own_words, [label_of(seen.usual)])):
        yield _missing(seen, wanted)
    else:
        raise Blocked(
            f"we cannot tell whether {quote(seen.said)} says that {seen.situation}; "
            "end the task as failed, which needs no reading"
        )


def _surfaces(seen: Delegated, wanted: str) -> Remarks:
    turn = seen.turn
    is_silent = disturbance_in(turn.outcome.exchange) is Disturbance.TIMEOUT
    if is_silent or (turn.final.succeeded and not turn.reply.is_settled):
        if seen.waited:
            raise Blocked("the orchestrator never gave up on the call", _LIMITED)
        got = turn.describe() if is_silent else "a task that never ended"
        message = f"expected {wanted} from the downstream agent when {seen.situation}, got {got}"
        yield Finding(message, seen.exchanges, FailureKind.TIMEOUT)
    elif not turn.outcome.succeeded or turn.reply.state in UNSUCCESSFUL_STATES or turn.is_waiting:
        yield Note(f"the caller got {turn.describe()}")
    elif seen.has_the_word:
        yield Note("the downstream agent's own words reached the caller, in a successful reply")
    else:
        yield from _told_in_words(seen, wanted)


@check(
    "downstream/failure-surfaced",
    on=scenarios.FAILURES,
    level=INTEROP,
    spec="3.3.2",
    covers=lambda card: "A downstream agent that fails",
)
def failure_surfaced(seen: Delegated) -> Remarks:
    """When the downstream agent fails, the orchestrator's caller learns of trouble.

    An error counts, as do a task that fails or waits, the agent's own reason, and an apology. An
    empty answer does not, nor the prompt, a fragment, or English with no word for trouble. Other
    words are not judged.

    Fix: Check the state of the downstream task, and end your own as failed.
    """
    return _surfaces(seen, "word of trouble")


@check(
    "downstream/outage-surfaced",
    on=[scenarios.dead_port, scenarios.stall],
    level=INTEROP,
    spec="3.3.2",
    covers=lambda card: "A downstream agent that is dead",
)
def outage_surfaced(seen: Delegated) -> Remarks:
    """When the downstream agent is dead or stalls, the orchestrator's caller learns of trouble.

    The reply is read as for downstream/failure-surfaced.

    Fix: Do not turn the call's exception into an ordinary answer. End your task as failed.
    """
    yield from _surfaces(seen, "word of trouble")
    if seen.visits.resets and not seen.waited:
        yield Note(simulated=_RESET)


@check("downstream/question-surfaced", on=scenarios.question, level=INTEROP, spec="3.4.3")
def question_surfaced(seen: Delegated) -> Remarks:
    """When the downstream agent asks a question, the orchestrator's caller learns of it.

    The orchestrator may wait for input, ask in its own words, report trouble, or answer the
    question itself and pass on the result.

    Fix: When the downstream task needs input, put your own in that state, with the question.
    """
    own_words = without(seen.said, seen.prompts)
    asks = is_question(own_words) or re.search(rf"(?i)\b{ASKED_FOR}\b", own_words)
    if asks and has_succeeded(seen.turn) and not adds_nothing(own_words, seen.usual):
        yield Note(f"the caller got {seen.turn.describe()}")
    else:
        yield from _surfaces(seen, "the question")


@check(_LIMITED, on=scenarios.stall, level=INTEROP, spec="3.2.2")
def stall_limited(seen: Delegated) -> Remarks:
    """An orchestrator gives up on a silent downstream agent before its own caller gives up.

    A long wait may be meant, so this fails the run only if the server's entry sets `timeout`.

    Fix: Give the downstream call a timeout that is shorter than your callers'.
    """
    if seen.waited:
        unstated = "a longer wait may be meant; set `timeout` to how long your callers wait"
        yield Finding(
            f"expected it to give up on a stalled downstream agent within {seen.waited:g} s, "
            "and it was still waiting",
            seen.exchanges,
            FailureKind.TIMEOUT,
            tolerated=None if seen.is_timeout_given else unstated,
        )
    yield Note("it gave up on the stalled agent by itself")
