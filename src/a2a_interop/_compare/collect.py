"""Sends one agent its briefs, and stores each draft as it arrives."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from a2a_interop._compare.comparison import Contestant, Draft, DraftKey
from a2a_interop._compare.reading import facts_in, failure_of, text_in
from a2a_interop._config import Prompt
from a2a_interop._core import Blocked, Disturbed, Finding
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.discovery import named_interfaces
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import CannotConnect
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import NO_INTERFACE, turn_of
from a2a_interop._subjects.card.discovery_checks import available
from a2a_interop._text import shorten
from a2a_interop._waiting import now
from a2a_interop._wire.disturbances import may_have_arrived
from a2a_interop._wire.outcome import decode
from a2a_interop._wire.protocol import Operation

_LONGEST_FAILURE = 600


class WantedDraft(NamedTuple):
    agent: Contestant
    brief: str
    attempt: int
    prompt: str
    prompt_hash: str

    @property
    def key(self) -> DraftKey:
        return self.agent.name, self.agent.setup_hash, self.brief, self.prompt_hash, self.attempt


def is_final(draft: Draft) -> bool:
    """To try a failure again would flatter the agent, unless we never got in."""
    return draft.seconds is not None and draft.failure_kind is not FailureKind.AUTHENTICATION


async def collect(
    agent: Agent, all_wanted: Sequence[WantedDraft], at_once: int, keep: Callable[[Draft], None]
) -> str | None:
    """Gives the reason if a limit of ours left some unsent."""
    _set_limits(agent, len(all_wanted))
    stopped: list[str] = []

    async def work(endpoint: Endpoint, waiting: Iterator[WantedDraft]) -> None:
        try:
            for wanted in waiting:
                keep(await _ask(endpoint, wanted))
        except Blocked as limit:
            stopped.append(str(limit))

    try:
        async with agent.deadline.running():
            await agent.discover()
            if agent.endpoints:
                waiting = iter(all_wanted)
                await asyncio.gather(*(work(agent.endpoints[0], waiting) for _ in range(at_once)))
            else:
                failure = _why_unreachable(agent)
                for wanted in all_wanted:
                    keep(_draft(agent, wanted, failure))
    except TimeoutError:
        return f"its deadline of {agent.deadline.seconds:g} s passed; raise --deadline"
    return next(iter(stopped), None)


def _set_limits(agent: Agent, drafts: int) -> None:
    """The usual limits suit a check of a few short messages. Those that the user set are final."""
    given, channel = agent.target.model_fields_set, agent.channel
    if "timeout" in given:
        channel.timeout, channel.waits_long = agent.target.timeout, False
    if "deadline" not in given:
        agent.deadline.seconds = max(agent.deadline.seconds, channel.timeout) * 2 * (drafts + 1)


def _why_unreachable(agent: Agent) -> Finding:
    try:
        for remark in available.judge(agent.discovery):
            if isinstance(remark, Finding):
                return remark
        for interface in named_interfaces(agent.card).values():
            agent.client_for(interface)
    except Blocked as cause:
        return Finding(str(cause), kind=FailureKind.AUTHENTICATION)
    except Disturbed as cause:
        return Finding(str(cause), kind=FailureKind.TRANSPORT)
    except CannotConnect as cause:
        return Finding(f"{NO_INTERFACE}: {cause}", kind=FailureKind.PROTOCOL)
    return Finding(NO_INTERFACE, kind=FailureKind.PROTOCOL)


async def _ask(endpoint: Endpoint, wanted: WantedDraft) -> Draft:
    """Only a rate limit is waited out. Any other failure counts, and costs no second message."""
    agent, prompt = endpoint.agent, Prompt(text=wanted.prompt)
    params, cut_off = endpoint.message(wanted.prompt), None
    try:
        outcome = await endpoint.persist(Operation.SEND, params, endpoint.client, only_once=True)
    except Disturbed as disturbed:
        is_our_limit = disturbed.reason.endswith(("raise --max-messages", "; raise --deadline"))
        if is_our_limit and not may_have_arrived(disturbed.exchange):
            raise Blocked(disturbed.reason) from None
        outcome = decode(Operation.SEND, endpoint.dialect, disturbed.exchange)
    replied = now()
    turn = AnsweredPrompt("blocking", prompt, outcome, None)
    if not outcome.reply.is_settled:
        try:
            turn = await turn_of(endpoint, "blocking", prompt, outcome)
        except Disturbed as disturbed:
            cut_off = Finding(disturbed.reason, kind=FailureKind.TRANSPORT)
    seconds = round(outcome.exchange.seconds + now() - replied, 4)
    # No check will read these, and a long run would keep every response.
    endpoint.tries.clear()
    endpoint.outcomes.clear()
    text, facts = text_in(turn.reply), facts_in(turn, agent.card, agent.redactor)
    if failure := cut_off or failure_of(turn, text):
        return _draft(agent, wanted, failure, seconds=seconds, facts=facts)
    return _draft(agent, wanted, None, seconds=seconds, facts=facts, text=agent.redactor.text(text))


def _draft(agent: Agent, wanted: WantedDraft, failure: Finding | None, **seen: Any) -> Draft:
    return Draft(
        brief=wanted.brief,
        agent=wanted.agent.name,
        attempt=wanted.attempt,
        failure_kind=failure and (failure.kind or FailureKind.CONTENT),
        failure=failure and shorten(agent.redactor.text(failure.message), _LONGEST_FAILURE),
        received=datetime.now(UTC),
        prompt_hash=wanted.prompt_hash,
        setup_hash=wanted.agent.setup_hash,
        **seen,
    )
