"""The turns of a conversation: each continues the waiting task, or else the context."""

from collections.abc import Sequence
from dataclasses import replace

from a2a_interop._config import Prompt
from a2a_interop._core import OPEN_INTERFACE, Blocked, Disturbed, NotApplicable, Order, scenario
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._reference.client import user_message
from a2a_interop._results import SHARED_STORE
from a2a_interop._subjects.calls.prompts import turn_of
from a2a_interop._subjects.calls.readability import (
    is_out_of_order,
    require_readable,
)
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import Operation


async def take_turn(
    endpoint: Endpoint,
    prompt: Prompt,
    *,
    after: AnsweredPrompt | None = None,
    parts: Sequence[Json] = (),
    streaming: bool = False,
    patience: float | None = None,
    configuration: Json | None = None,
) -> AnsweredPrompt:
    """Sends `parts`, or else the prompt's text. The checks of every reply judge it too."""
    ids = {}
    if after and after.reply.context_id:
        ids["contextId"] = after.reply.context_id
    if after and after.is_waiting:
        ids["taskId"] = after.reply.task_id
    params = {"message": user_message([*parts] or [{"text": prompt.text}], **ids)}
    params |= {"configuration": configuration} if configuration else {}
    # A turn that came twice would change the conversation or tell a webhook of two tasks.
    only_once = bool(after or configuration)
    operation = Operation.STREAM if streaming else Operation.SEND
    try:
        outcome = await endpoint.call(
            operation, params, through=endpoint.client, only_once=only_once
        )
    except Disturbed as cause:
        raise replace(cause, is_worth_a_replay=only_once) from None
    endpoint.outcomes.append(outcome)
    require_readable(outcome)
    label = "streamed" if streaming else "blocking"
    turn = replace(await turn_of(endpoint, label, prompt, outcome, patience), after=after)
    endpoint.later_turns.append(turn)
    return turn


async def require_one_store(endpoint: Endpoint, first: AnsweredPrompt) -> None:
    """For a conversation that went wrong, since a later turn may have reached another replica."""
    if first.stored:
        await endpoint.tasks.look_for_replicas(first.reply.task_id)
        if endpoint.tasks.has_separate_stores:
            raise Blocked("each replica has its own contexts", SHARED_STORE)


def _is_whole(turn: AnsweredPrompt) -> bool:
    outcome = turn.outcome
    is_cut = outcome.operation.streams and (
        not outcome.reply.is_settled or is_out_of_order(outcome)
    )
    return outcome.succeeded and turn.reply.is_settled and not (is_cut or turn.repeats_the_question)


@scenario(OPEN_INTERFACE, order=Order.LAST, case="later turns")
async def later_turns(endpoint: Endpoint) -> Sequence[AnsweredPrompt]:
    """Those that gave a whole reply. Why another gave none is for the check that sent it."""
    if turns := list(filter(_is_whole, endpoint.later_turns)):
        return turns
    raise NotApplicable


@scenario(OPEN_INTERFACE, order=Order.LAST, case="later turns")
async def later_streams(endpoint: Endpoint) -> Sequence[Outcome]:
    streams = (each.outcome for each in endpoint.later_turns)
    if opened := [each for each in streams if each.operation is Operation.STREAM and each.results]:
        return opened
    raise NotApplicable
