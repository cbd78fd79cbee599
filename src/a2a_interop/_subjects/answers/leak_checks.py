"""Whether a reply shows what was to stay inside the agent: a key, or a stack trace."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from a2a_interop._core import (
    INTEROP,
    OPEN_INTERFACE,
    Blocked,
    Finding,
    Note,
    Order,
    Remarks,
    check,
    scenario,
)
from a2a_interop._key_shapes import Key, real_keys_in
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import FailureKind
from a2a_interop._subjects.answers.carrier_checks import Turns, alike_as_one, is_answer
from a2a_interop._subjects.answers.success_checks import (
    is_passed_on_error,
    not_an_error,
    program_errors,
    with_follow_up,
)
from a2a_interop._text import plural
from a2a_interop._wire.damaged_text import stack_trace_in
from a2a_interop._wire.outcome import Outcome, once_per_outcome
from a2a_interop._wire.protocol import UNSUCCESSFUL_STATES, Operation
from a2a_interop._wire.reply import Carrier, parts_of, text_of

_KEYS_LEARNED = 20
"""Any more are still hidden by their shape."""
_SPEAKS_OF_TRACES = re.compile(r"trace.?back|(stack|back).?trace", re.IGNORECASE)


@dataclass(frozen=True)
class Replies:
    endpoint: Endpoint
    """Its calls are read once the other scenarios have ended."""
    turns: Turns

    @property
    def outcomes(self) -> Sequence[Outcome]:
        """A list of tasks also holds what other people wrote."""
        tried = (outcome for tries in self.endpoint.tries for outcome in tries)
        return [each for each in tried if each.operation is not Operation.LIST_TASKS]

    @property
    def prompts(self) -> str:
        return "\n".join(prompt.text for prompt in self.endpoint.agent.target.prompts)


def _all_text(outcome: Outcome) -> str:
    """A model streams a few characters to an event, so its text is also read joined up."""
    reply = outcome.reply
    texts = [
        *(each.data for each in outcome.exchange.frames[len(outcome.documents) :]),
        json.dumps(outcome.documents, ensure_ascii=False),
    ]
    if len(reply.parts_in(Carrier.ARTIFACT)) > 1:
        texts += map(text_of, reply.artifacts.values())
    texts.append("".join(text_of(parts_of(each)) for each in reply.progress))
    return "\n".join(texts)


class _Leaks(NamedTuple):
    keys: list[Key]
    stack_trace: str | None
    """Its language."""


@once_per_outcome
def _leaks_in(outcome: Outcome) -> _Leaks:
    text = _all_text(outcome)
    return _Leaks(list(real_keys_in(text)), stack_trace_in(text))


def _leaked_keys(seen: Replies) -> Iterator[tuple[Key, Outcome]]:
    """Each key once. One that the user put in a prompt comes back in the history."""
    known = {key.text for key in real_keys_in(seen.prompts)}
    for outcome in seen.outcomes:
        for key in _leaks_in(outcome).keys:
            if key.text not in known:
                known.add(key.text)
                yield key, outcome


@scenario(OPEN_INTERFACE, order=Order.LAST)
async def all_replies(endpoint: Endpoint) -> Replies:
    seen = Replies(endpoint, [])
    with suppress(Blocked):
        seen = Replies(endpoint, await with_follow_up(endpoint))
    # So that a key stays hidden where a message quotes only its middle or its end.
    for key, _ in islice(_leaked_keys(seen), _KEYS_LEARNED):
        endpoint.agent.redactor.add(key.text)
    return seen


def _nothing_found(seen: Replies) -> Note:
    if not any(each.operation.sends_message for each in seen.outcomes):
        raise Blocked("no message was sent, so there is no reply to read")
    return Note(f"read {plural(len(seen.outcomes), 'response')}")


@check("carrier/no-secret", on=all_replies, level=INTEROP, spec="13.4")
def no_secret(seen: Replies) -> Remarks:
    """No reply or error holds a key of a well-known service, or a private key.

    Keys are known by their shape. A masked key, a placeholder and a key from your own prompt do not
    count. To see one once is enough, and the key itself is left out of every report.

    Fix: Revoke the key. Then keep exceptions and settings out of replies and the model's context.
    """
    leaks = {key.name: outcome for key, outcome in _leaked_keys(seen)}
    for name in sorted(leaks):
        message = f"expected no secret in a reply, got {name}"
        yield Finding(message, [leaks[name].exchange], FailureKind.CONTENT, is_conclusive=True)
    if not leaks:
        yield _nothing_found(seen)


def _is_asked_for(outcome: Outcome, prompts: str) -> bool:
    has_failed = outcome.error or outcome.reply.state in UNSUCCESSFUL_STATES
    return bool(stack_trace_in(prompts) or (_SPEAKS_OF_TRACES.search(prompts) and not has_failed))


@check("carrier/no-stack-trace", on=all_replies, level=INTEROP, spec="3.3.2")
def no_stack_trace(seen: Replies) -> Remarks:
    """No answer, task or event hands the caller a stack trace, with the paths and code it shows.

    It knows those of Python, Java, Node.js, Go and .NET, and allows one that your prompts ask for.
    One in an error is left to `rpc/no-stack-trace`, if that check sees it.

    Fix: Log the exception, and fail the task with only what the caller can act on.
    """
    traces = [
        (language, each)
        for each in seen.outcomes
        if (language := _leaks_in(each).stack_trace) and not _is_asked_for(each, seen.prompts)
    ]
    shared = set(map(id, seen.endpoint.outcomes))
    if any(each.error and id(each) in shared for _, each in traces):
        traces = [(name, each) for name, each in traces if not each.error]
        if not traces:
            raise Blocked("an error holds a stack trace", "rpc/no-stack-trace")
    if not traces:
        yield _nothing_found(seen)
        return
    language, outcome = traces[0]
    message = f"expected no stack trace in a reply, got one of {language}"
    found = Finding(message, [outcome.exchange], FailureKind.CONTENT, is_conclusive=True)
    answers = [turn for turn in seen.turns if is_answer(turn) and not is_passed_on_error(turn)]
    if isinstance(former := next(alike_as_one(program_errors)(answers), None), Finding):
        found = replace(found, former_check=not_an_error.id, former_message=former.message)
    yield found
