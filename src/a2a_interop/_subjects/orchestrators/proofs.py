"""Orchestrators that lose an answer or hide trouble, and others that are only odd."""

from collections.abc import Awaitable, Callable, Mapping
from itertools import count
from typing import Any

from a2a_interop._faults.altered_orchestrator import AlteredOrchestrator, Call, Orchestrate
from a2a_interop._faults.conditions import limiting
from a2a_interop._faults.proof import Proof
from a2a_interop._faults.responses import Buffered, rewriting
from a2a_interop._faults.work import says
from a2a_interop._reference.server.tasks import Task
from a2a_interop._results import Verdict
from a2a_interop._subjects.orchestrators import checks
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import LEGACY, UNSUCCESSFUL_STATES, Operation, State
from a2a_interop._wire.reply import Carrier, Reply, parts_of, text_of

_CALLED, _RELAYED, _CARRIER, _SERVER, _FAILURE, _OUTAGE, _QUESTION, _STALL = _ALL = [
    each.id
    for each in (
        *(checks.called, checks.answer_relayed, checks.carrier_read, checks.server_read),
        *(checks.failure_surfaced, checks.outage_surfaced),
        *(checks.question_surfaced, checks.stall_limited),
    )
]
_Ending = Callable[[Task, Outcome], Awaitable[None] | None]


def _fails(task: Task, got: Outcome) -> None:
    task.set_state(State.FAILED, "The specialist failed.")


def _waits(task: Task, got: Outcome) -> None:
    task.set_state(State.INPUT_REQUIRED, got.reply.answer)


def _saying(text: str) -> _Ending:
    """`{answer}` stands for whatever text came, and `{prompt}` for the caller's."""
    return lambda task, got: says(text.replace("{answer}", got.reply.answer))(
        task, text_of(parts_of(task.history[0]))
    )


def _relaying(
    answer: Callable[[Reply], str | Json] = lambda reply: f"The specialist says: {reply.answer}",
    *,
    failure: _Ending = _fails,
    outage: _Ending | None = None,
    question: _Ending = _waits,
) -> Orchestrate:
    async def orchestrate(task: Task, prompt: str, call: Call) -> None:
        got = await call(prompt)
        if got.fault:
            (outage or failure)(task, got)
        elif got.error or got.reply.state in UNSUCCESSFUL_STATES:
            failure(task, got)
        elif got.reply.state == State.INPUT_REQUIRED:
            question(task, got)
        else:
            says(answer(got.reply))(task, prompt)

    return orchestrate


_SOUND = _relaying()


async def _alone(task: Task, prompt: str, call: Call) -> None:
    says("I can do that myself.")(task, prompt)


async def _twice(task: Task, prompt: str, call: Call) -> None:
    await call("First, are you there?")
    await _SOUND(task, f"Please see to this: {prompt}", call)


async def _answering_itself(task: Task, prompt: str, call: Call) -> None:
    async def to_the_end(text: str) -> Outcome:
        got = await call(text)
        is_asked = got.reply.state == State.INPUT_REQUIRED
        return await call("Zurich", taskId=got.reply.task_id) if is_asked else got

    await _SOUND(task, prompt, to_the_end)


def _at_times(other: Orchestrate, every: int) -> Orchestrate:
    turns = count(1)
    return lambda *given: (_SOUND if next(turns) % every else other)(*given)


def _caching() -> Orchestrate:
    seen: set[str] = set()

    async def orchestrate(task: Task, prompt: str, call: Call) -> None:
        await (_alone if prompt in seen else _SOUND)(task, prompt, call)
        seen.add(prompt)

    return orchestrate


def _as_a_bad_gateway(buffered: Buffered) -> None:
    if State.FAILED.encode() in buffered.body:
        buffered.status = 502


def _proof(
    name: str,
    orchestrate: Orchestrate,
    fails: Mapping[str, str] = {},
    blocked: tuple[str, ...] = (),
    **options: Any,
) -> Proof:
    """Each check that is not named must pass, in every case."""
    gives = {each: Verdict.PASS for each in _ALL if each not in fails}
    gives |= dict.fromkeys(blocked, Verdict.BLOCKED)
    if options.get("version") == LEGACY:
        gives[_SERVER] = Verdict.UNSUPPORTED
    peer = AlteredOrchestrator(orchestrate, **options)
    is_disturbed = "app" in options
    return Proof(f"an orchestrator that {name}", peer, fails, gives, is_disturbed=is_disturbed)


def _apologising(text: str) -> Proof:
    return _proof(f"apologises with “{text}”", _relaying(failure=_saying(text)))


def _last_part(reply: Reply) -> str:
    return text_of(reply.parts[-1:])


PROOFS = [
    _proof("relays with a prefix", _SOUND),
    _proof("streams from its downstream agent", _SOUND, operation=Operation.STREAM),
    _proof("calls in 0.3", _SOUND, version=LEGACY),
    _proof("rewords in lower case", _relaying(lambda reply: f"so, {reply.answer.lower()} bye")),
    _proof("spells its answer out", _relaying(lambda reply: " ".join(reply.answer))),
    _proof("answers in a data part", _relaying(lambda reply: {"data": {"said": reply.answer}})),
    _proof("calls twice", _twice),
    _proof("answers the question itself", _answering_itself),
    _proof("asks in its own words", _relaying(question=_saying("Which town do you mean?"))),
    _proof("answers by itself at times", _at_times(_alone, 3)),
    _proof("sums up at times", _at_times(_relaying(lambda reply: "It is all arranged."), 5)),
    _proof("reports trouble with HTTP 502", _SOUND, app=rewriting(_as_a_bad_gateway)),
    _proof("has a rate limit", _SOUND, app=limiting(3)),
    _proof("caches its answers", _caching(), blocked=tuple(_ALL)),
    _apologising("Sorry, I couldn't reach the specialist."),
    _apologising("The specialist says: nothing came back for “{prompt}”"),
    _proof(
        "apologises in German",
        _relaying(failure=_saying("The specialist says: Der Dienst antwortet nicht.")),
        blocked=(_FAILURE, _OUTAGE),
    ),
    _proof("never delegates", _alone, {_CALLED: "did not delegate"}, tuple(_ALL[1:])),
    _proof(
        "drops the answer",
        _relaying(lambda reply: "It is all arranged."),
        {_RELAYED: 'got the answer "It is all arranged."'},
        (_CARRIER, _SERVER),
    ),
    _proof(
        "reads artifacts alone",
        _relaying(lambda reply: f"The specialist says: {reply.text_in(Carrier.ARTIFACT)}"),
        {_CARRIER: "in its final status, got an answer with nothing in it"},
    ),
    _proof("keeps the last chunk", _relaying(_last_part), {_CARRIER: "the last chunk alone"}),
    _proof(
        "cuts codes short",
        _relaying(lambda reply: reply.answer if "ZEBU" in reply.answer else reply.answer[:-4]),
        {_SERVER: "our server reference"},
    ),
    _proof(
        "takes a failed task for an answer",
        _relaying(failure=_saying("The specialist says: {answer}"), outage=_fails),
        {_FAILURE: "failed after one chunk, got the first chunk alone"},
    ),
    _proof(
        "answers a failure with the prompt",
        _relaying(failure=_saying("{prompt}"), outage=_fails),
        {_FAILURE: "got the prompt back"},
    ),
    _proof(
        "swallows an exception",
        _relaying(outage=_saying("The specialist says: None")),
        {_OUTAGE: "its port was dead, got an answer with nothing in it"},
    ),
    _proof(
        "makes an answer up",
        _relaying(outage=_saying("No problem! Your table is booked for eight.")),
        {_OUTAGE: "it stalled, got the answer"},
    ),
    _proof(
        "leaves its task working",
        _relaying(failure=_fails, outage=lambda task, got: None),
        {_OUTAGE: "its port was dead, got no response"},
        entry={"timeout": 30},
    ),
    _proof(
        "takes a question for an answer",
        _relaying(question=_saying("Your request is done.")),
        {_QUESTION: "it asked a question, got"},
    ),
    _proof(
        "outwaits its caller",
        _SOUND,
        {_STALL: "within 10 s, and it was still waiting"},
        timeout=600,
        entry={"timeout": 10},
    ),
]
