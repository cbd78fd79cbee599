"""How much of the time the agent answers: over all our requests, and over `--repeat` calls."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

from a2a_interop._core import (
    ADDRESS,
    ANY_AGENT,
    INTEROP,
    SHOULD,
    Blocked,
    Disturbed,
    Finding,
    NotApplicable,
    Note,
    Observation,
    Order,
    Remarks,
    Scenario,
    check,
    scenario,
)
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.agent_stack import target_of_server
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.channel import Availability
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import AVAILABILITY, FailureKind, Latency
from a2a_interop._subjects.answers.checks import failure_of_repeat
from a2a_interop._subjects.calls.prompts import first_turn, preferred_endpoint, turn_of
from a2a_interop._text import plural
from a2a_interop._waiting import now
from a2a_interop._wire.disturbances import Disturbance, name_of
from a2a_interop._wire.outcome import decode
from a2a_interop._wire.protocol import Operation


@dataclass(frozen=True)
class Requests:
    counted: Availability
    threshold: float | None


@dataclass(frozen=True)
class Repeats:
    wanted: int
    calls: list[tuple[float, AnsweredPrompt]]
    """With the seconds that each took, the cold one first."""
    threshold: float | None


@scenario(ADDRESS, order=Order.ALONE, is_played_once=True)
async def all_requests(agent: Agent) -> Requests:
    """Its check reads it once the other scenarios have ended."""
    return Requests(agent.channel.availability, agent.target.min_availability)


@scenario(
    ANY_AGENT,
    when=lambda cell: target_of_server(cell.server.stack).repeat,
    order=Order.LAST,
    is_played_once=True,
)
async def repeats(agent: Agent) -> AsyncIterator[Observation[Repeats]]:
    """Last, so that no other request of ours slows the calls that are timed."""
    endpoint, target = await preferred_endpoint(agent), agent.target
    if endpoint.first is None:
        yield endpoint.observed(Blocked("--repeat needs messages; raise --max-messages"))
        return
    cold = AnsweredPrompt("first", endpoint.prompt, endpoint.first, None)
    with suppress(Blocked):
        cold = await first_turn(endpoint)
    calls = [(endpoint.first.exchange.seconds, cold)]
    # Now, so that the calls made so far count if the deadline cuts the rest short.
    yield endpoint.observed(Repeats(target.repeat or 0, calls, target.min_availability))
    with suppress(Blocked):
        while len(calls) < (target.repeat or 0):
            calls.append(await _call_once_more(endpoint))


async def _call_once_more(endpoint: Endpoint) -> tuple[float, AnsweredPrompt]:
    """Only a rate limit is waited out, since any other failure counts against availability."""
    try:
        params = endpoint.message()
        outcome = await endpoint.persist(Operation.SEND, params, endpoint.client, only_once=True)
    except Disturbed as disturbed:
        outcome = decode(Operation.SEND, endpoint.dialect, disturbed.exchange)
    replied = now()
    turn = AnsweredPrompt("repeated", endpoint.prompt, outcome, None)
    if not outcome.reply.is_settled:
        turn = await turn_of(endpoint, "repeated", endpoint.prompt, outcome)
    return outcome.exchange.seconds + now() - replied, turn


_MEASURES: list[Scenario[Requests | Repeats]] = [all_requests, repeats]


@check(AVAILABILITY, on=_MEASURES, level=INTEROP, spec="3.3.2")
def availability(seen: Requests | Repeats) -> Remarks:
    """Requests get through undisturbed and, with `--repeat N`, each of N calls gets an answer.

    A disturbance is a rate limit, a gateway's error, a lost connection or a timeout. The request
    is tried again, so disturbances fail the run only if the share of requests that got through is
    below `--min-availability`. A rate limit does not lower that share.

    Repeated calls give a result of their own, which counts failures by kind and gives the latency.
    All must be answered, or else the share that `--min-availability` sets.

    Fix: Start with the commonest cause. For HTTP errors, lost connections and timeouts, read the
    logs of the gateway and the platform. A provider failure is the model's quota or key, and a
    content failure is the agent's own code.
    """
    return _of_repeats(seen) if isinstance(seen, Repeats) else _of_requests(seen)


def _of_requests(seen: Requests) -> Remarks:
    counted, threshold = seen.counted, seen.threshold
    if not counted.requests or (not counted.disturbances and threshold is None):
        raise NotApplicable
    limited = counted.disturbances[Disturbance.RATE_LIMIT]
    share = (counted.requests - counted.disturbances.total()) / max(counted.requests - limited, 1)
    kinds = counted.disturbances.most_common()
    summary = f"{counted.disturbances.total()} of {plural(counted.requests, 'request')} disturbed"
    if kinds:
        causes = (f"{count} by {name_of(kind, counted.examples[kind])}" for kind, count in kinds)
        summary += f": {', '.join(causes)}"
    summary += f"; availability {share:.1%}" + " apart from the rate limit" * bool(limited)
    if threshold is not None and share >= threshold:
        yield Note(f"{summary}, and you asked for {threshold:.1%}")
        return
    exchanges = [counted.examples[kind] for kind, _ in kinds]
    is_slow = kinds[0][0] is Disturbance.TIMEOUT
    kind = FailureKind.TIMEOUT if is_slow else FailureKind.TRANSPORT
    if threshold is None:
        why = "no --min-availability is set"
        yield Finding(summary, exchanges, kind, level=SHOULD, tolerated=why)
    else:
        yield Finding(
            f"expected an availability of {threshold:.1%}, got {summary}", exchanges, kind
        )


def _of_repeats(seen: Repeats) -> Remarks:
    calls = [(seconds, failure_of_repeat(turn)) for seconds, turn in seen.calls]
    failures = [failure for _, failure in calls if failure]
    made, good = len(seen.calls), len(seen.calls) - len(failures)
    summary = f"{good} of {plural(made, 'call')} answered ({good / made:.0%})"
    if made < seen.wanted:
        summary += f", with {seen.wanted - made} more kept back by the message cap or deadline"
    warm = [round(seconds * 1000, 1) for seconds, failure in calls[1:] if not failure]
    yield Note(summary, latency=Latency(first_ms=round(seen.calls[0][0] * 1000, 1), warm_ms=warm))
    if good / made < (1 if seen.threshold is None else seen.threshold):
        kinds = Counter(failure.kind for failure in failures).most_common()
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds)
        example = next(failure for failure in failures if failure.kind is kinds[0][0])
        message = f"only {summary}; failures: {counts}; for example, {example.message}"
        yield Finding(message, example.exchanges, example.kind)
