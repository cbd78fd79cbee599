"""What the agent says: to the first prompt on each interface, and to the others on one."""

import time
from contextlib import suppress

from a2a_interop._config import Prompt
from a2a_interop._conformance.topic import line_topic, topic
from a2a_interop._core.check import Blocked
from a2a_interop._peers.agent import Session
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._subjects.answers import agreement_checks as agreement
from a2a_interop._subjects.answers import carrier_checks as carrier
from a2a_interop._subjects.answers import checks as answers
from a2a_interop._subjects.answers import doubling_checks as doubling
from a2a_interop._subjects.answers import overwriting_checks as fragments
from a2a_interop._subjects.calls import prompts as talks
from a2a_interop._subjects.calls.prompts import AnsweredPrompt
from a2a_interop._subjects.rpc.shape_checks import why_unreadable
from a2a_interop._subjects.tasks import scenarios as lifecycle
from a2a_interop._wire.card import declares

_OF_A_LATER_ANSWER = (answers.succeeds, carrier.not_empty, carrier.not_an_error)
"""An agent that is asked the same thing again may rightly repeat itself, or just say so."""
_OF_A_FIRST_ANSWER = (
    *(carrier.not_in_history, carrier.not_in_status, doubling.not_doubled),
    *(carrier.role, carrier.encoding, agreement.agreement),
)
_OF_ANY_ANSWER = (*_OF_A_LATER_ANSWER, *_OF_A_FIRST_ANSWER)


def _has_expectation(prompt: Prompt) -> bool:
    return bool(prompt.contains or prompt.matches)


@line_topic(*_OF_ANY_ANSWER)
async def first_prompt(session: Session, endpoint: Endpoint) -> None:
    prompt, streams = session.target.prompts[0], declares(session.card, "streaming")
    seen = await talks.first_turns(endpoint, prompt, streams=streams)
    session.judge(seen, *_OF_A_FIRST_ANSWER)
    if streams:
        session.judge(seen, fragments.not_overwritten)
    if _has_expectation(prompt):
        session.judge(seen, answers.expected_answer)
    with suppress(Blocked):
        followed = await lifecycle.follow_up(endpoint, prompt, streams=streams)
        if agreement.is_store_faithful(seen):
            seen += filter(None, [followed.as_turn(prompt)])
    session.judge(seen, *_OF_A_LATER_ANSWER)


async def _preferred_line(session: Session) -> Endpoint:
    cause = Blocked("the card offers no interface that we may and can call")
    for endpoint in session.endpoints:
        try:
            await endpoint.opened()
            return endpoint
        except Blocked as closed:
            cause = closed
    raise cause


@topic()
async def further_prompts(session: Session) -> None:
    for number, prompt in enumerate(session.target.prompts[1:], start=2):
        case, endpoint = f"prompt {number}", None
        checks = (*_OF_ANY_ANSWER, *[answers.expected_answer] * _has_expectation(prompt))
        try:
            endpoint = await _preferred_line(session)
            turn = await talks.ask(endpoint, "blocking", prompt)
            if cause := turn.outcome.succeeded and why_unreadable(turn.outcome):
                raise cause
        except Blocked as cause:
            session.block(cause, *checks, endpoint=endpoint, case=case)
        else:
            session.judge([turn], *checks, endpoint=endpoint, case=case)


@topic(last=True)
async def repeated_calls(session: Session) -> None:
    """Last, so that no other request of ours slows the calls that are timed."""
    if (wanted := session.target.repeat) is None:
        return
    prompt, seen, endpoint = session.target.prompts[0], answers.Repeats(wanted, []), None
    try:
        endpoint = await _preferred_line(session)
        if endpoint.first is None:
            raise Blocked("--repeat needs messages; raise --max-messages")
        cold = AnsweredPrompt("first", prompt, endpoint.first, None)
        with suppress(Blocked):
            cold = await talks.first_turn(endpoint, prompt)
        seen.calls.append((endpoint.first.exchange.seconds, answers.failure_of_repeat(cold)))
        while len(seen.calls) < wanted:
            started = time.perf_counter()
            turn = await talks.call_once_more(endpoint, prompt)
            seen.calls.append((time.perf_counter() - started, answers.failure_of_repeat(turn)))
    except Blocked as cause:
        if not seen.calls:
            session.block(cause, answers.availability, endpoint=endpoint)
    finally:
        if seen.calls:
            session.judge(seen, answers.availability, endpoint=endpoint)
