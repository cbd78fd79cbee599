"""A task's life: waiting for it, finding it again, its ids and context, and continuing it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from a2a_interop._core import INTEROP, MUST, SHOULD, Blocked, Finding, Note, Remarks, check
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import NO_TASK, first_turn, has_task, require_task
from a2a_interop._subjects.findings import judge_each, require_allowed, unexpected, unless_unproven
from a2a_interop._subjects.legacy_rules import in_0_3
from a2a_interop._subjects.tasks import scenarios
from a2a_interop._subjects.tasks.listing_scenarios import (
    Histories,
    ReadTwice,
    read_twice,
    tasks_in,
    trimmed_histories,
)
from a2a_interop._subjects.tasks.scenarios import NOTICEABLE_SECONDS, FollowUp, InContext, Retrieval
from a2a_interop._text import plural, quote
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import CURRENT, TERMINAL_STATES, Operation
from a2a_interop._wire.refusals import is_crash


@check("task/blocking", on=first_turn, level=SHOULD, spec="3.2.2")
def blocking(turn: AnsweredPrompt) -> Remarks:
    """By default SendMessage waits until the task has ended or needs input.

    §3.2.2 makes this a MUST, but §3.1.1 says that the call returns at once, so it is only a
    `should` here. We poll such a task, and judge its answer like any other.

    Fix: Unless the request says returnImmediately, reply once the task has ended or needs input.
    """
    if not turn.outcome.reply.is_settled:
        got = f"got a task in {turn.outcome.reply.state}"
        yield Finding(f"expected a blocking call to wait, {got}", [turn.outcome.exchange])


@check("task/retrievable", on=scenarios.retrievals, level=MUST, spec="3.1.3")
def retrievable(seen: Sequence[Retrieval]) -> Remarks:
    """GetTask gives a task that the agent has just made, in a blocking call or a stream.

    A task that has ended may be purged, but then no other operation knows it either.

    Fix: Keep tasks in a store that every replica shares, at least until they have ended.
    """
    return judge_each(_retrieval_faults, seen)


def _retrieval_faults(seen: Retrieval) -> Remarks:
    turn, known_to = seen.turn, seen.known_to
    if turn.stored is None:
        raise Blocked(NO_TASK)
    expected = f"GetTask to give the task of the {turn.label} reply"
    if known_to:
        got = f"{turn.stored.describe()}, although {known_to.operation} knows it"
        yield Finding(f"expected {expected}, got {got}", [turn.stored.exchange, known_to.exchange])
        return
    if turn.is_purged and turn.outcome.reply.state in TERMINAL_STATES:
        raise Blocked("the agent no longer has the task, which is legal once it has ended")
    require_allowed(turn.stored)
    if not turn.stored.succeeded:
        yield unexpected(expected, turn.stored)


@check("task/finishes", on=scenarios.background_work, level=INTEROP, spec="3.3.3")
def finishes(polled: Outcome) -> Remarks:
    """A task that goes on in the background ends, or asks for input, within the timeout.

    Fix: End every task, also when its handler raises. If the work is just slow, raise --timeout.
    """
    if not polled.succeeded:
        raise Blocked(f"the task could not be polled: {polled.describe()}")
    if not polled.reply.is_settled:
        got = f"it was still in {polled.reply.state or 'no state'}"
        message = f"expected the task to finish within the timeout, and {got}"
        yield Finding(message, [polled.exchange], FailureKind.TIMEOUT)


@check("task/return-immediately", on=scenarios.follow_up, level=SHOULD, spec="3.2.2")
def return_immediately(seen: FollowUp) -> Remarks:
    """A call with returnImmediately does not wait for slow work to end.

    It is a MUST once the task exists, but we cannot see when that is, so it is a `should` here.
    0.3 asks for it with `blocking: false`.

    Fix: Publish the task before the work starts, and reply with it if returnImmediately is set, or
    in 0.3 if blocking is false.
    """
    require_task(seen.sent)
    if seen.first_poll is None:
        raise Blocked(NO_TASK)
    seconds = seen.sent.exchange.seconds
    round_trip = min(each.exchange.seconds for each in (seen.first_poll, seen.stored) if each)
    noticeable = NOTICEABLE_SECONDS + 3 * round_trip
    was_slow = seen.task.is_held or min(seconds, seen.first.exchange.seconds) > noticeable
    if was_slow and seen.sent.reply.state in TERMINAL_STATES:
        message = f"expected a task in progress at once, got a finished one after {seconds:.1f} s"
        yield Finding(message, [seen.sent.exchange])


@check(
    "task/context-kept", on=[scenarios.contexts, scenarios.later_contexts], level=MUST, spec="3.4.1"
)
def context_kept(seen: Sequence[InContext]) -> Remarks:
    """A message that names a context is answered in that context, or else refused.

    0.3 has no such rule, and neither version forbids a crash, so those failures are `interop`.

    Fix: Use the contextId that the message carries, or refuse the message. Never make a new one.
    """
    refused = Blocked(f"no message in a context was taken: {seen[0].outcome.describe()}")
    is_shown = any(each.outcome.succeeded for each in seen)
    return unless_unproven(_changes_of_context(seen), None if is_shown else refused)


def _changes_of_context(seen: Sequence[InContext]) -> Remarks:
    for each in seen:
        outcome, got = each.outcome, each.outcome.reply.context_id
        if outcome.fault or is_crash(outcome):
            request = f"a message with returnImmediately in {each.whose}"
            yield replace(unexpected(f"a reply or a refusal for {request}", outcome), level=INTEROP)
        elif outcome.succeeded and got not in ("", each.context_id):
            expected = f"expected a reply in {each.whose}, {quote(each.context_id)}"
            message = f"{expected}, got one in {quote(got)}"
            yield Finding(message, [outcome.exchange], level=in_0_3(INTEROP, outcome))


@check("task/context-given", on=first_turn, level=MUST, spec="3.4.1")
def context_given(turn: AnsweredPrompt) -> Remarks:
    """An agent that made a context for a message says so in its reply.

    Fix: Set contextId on the task or message that you return.
    """
    reply = turn.outcome.reply
    elsewhere = [each.get("contextId") for each in [*reply.history, reply.status_message or {}]]
    if turn.stored:
        elsewhere.append(turn.stored.reply.context_id)
    if not reply.context_id and any(elsewhere) and turn.outcome.dialect.version == CURRENT:
        message = "expected the reply to give the contextId that the task's other objects carry"
        yield Finding(message, [turn.outcome.exchange])


def _tasks_of(outcome: Outcome) -> list[Json]:
    if outcome.operation in (Operation.GET_TASK, Operation.CANCEL):
        return outcome.results
    return [task for result in outcome.results if (task := as_object(result.get("task")))]


@check("task/unique-ids", on=scenarios.every_reply, level=MUST, spec="3.4.2")
def unique_ids(outcomes: Sequence[Outcome]) -> Remarks:
    """Each new task has an id of its own, and so has each artifact within a task.

    Fix: Make a fresh id, such as a UUID, for each new task and for each artifact in a task.
    """
    made: dict[str, Outcome] = {}
    for outcome in outcomes:
        is_new = (
            outcome.operation.sends_message and b'"taskId"' not in outcome.exchange.request_body
        )
        if is_new and has_task(outcome):
            earlier = made.setdefault(outcome.reply.task_id, outcome)
            # An agent may read a message in a context as the answer that its task waits for.
            was_ended = earlier.reply.state in TERMINAL_STATES
            is_elsewhere = b'"contextId"' not in outcome.exchange.request_body
            if earlier is not outcome and (was_ended or is_elsewhere):
                message = f"expected a new task id, got {quote(outcome.reply.task_id)} again"
                yield Finding(message, [earlier.exchange, outcome.exchange], is_conclusive=True)
        for task in _tasks_of(outcome):
            ids = [as_text(each.get("artifactId")) for each in as_objects(task.get("artifacts"))]
            if all(ids) and len(set(ids)) < len(ids):
                message = "expected each artifact of a task to have its own id, got one id twice"
                yield Finding(message, [outcome.exchange])
    if not made:
        raise Blocked(NO_TASK)
    yield Note(f"compared {plural(len(made), 'task')}")


@check("task/history-length", on=trimmed_histories, level=MUST, spec="3.2.4")
def history_length(seen: Histories) -> Remarks:
    """A caller that asks for at most N messages of history gets no more, and gets the latest.

    0.3 does not demand this, so there it is a `should`.

    Fix: Trim the history to its last historyLength messages, and mind that 0 is not unset.
    """
    ids = [message.get("messageId") for message in seen.whole]
    lengths = [len(ids), *(len(outcome.reply.history) for _, outcome in seen.trimmed)]
    least = min(asked for asked, _ in seen.trimmed)
    if max(lengths) <= least and seen.trimmed[0][1].succeeded:
        raise Blocked("the task has too little history to trim")
    for asked, outcome in seen.trimmed:
        listed = [as_objects(task.get("history")) for task in tasks_in(outcome)]
        history, exchanges = max([outcome.reply.history, *listed], key=len), [outcome.exchange]
        expected = (
            f"expected at most {plural(asked, 'message')} of history from {outcome.operation}"
        )
        level = in_0_3(SHOULD, outcome)
        if outcome.operation is Operation.GET_TASK and not outcome.succeeded:
            yield unexpected(f"GetTask to take a historyLength of {asked}", outcome)
        elif len(history) > asked:
            yield Finding(f"{expected}, got {len(history)}", exchanges, level=level)
        elif history and outcome.operation is Operation.GET_TASK:
            given = history[0].get("messageId")
            if given in ids[:-1] and given != ids[-1]:
                message = "expected the latest message of history, got an older one"
                yield Finding(message, exchanges, level=level)


@check("task/reads-change-nothing", on=read_twice, level=INTEROP, spec="3.2.4")
def reads_change_nothing(seen: ReadTwice) -> Remarks:
    """A task keeps its history and artifacts after a caller has asked for it without them.

    Fix: Trim a copy of the task for the reply, and never the object in the store.
    """
    before, after = seen.before.reply, seen.after.reply
    if after.state != before.state:
        raise Blocked("the task was purged or went on before we could read it again")
    lost = {
        "history": len(after.history) < len(before.history),
        "artifacts": bool(before.artifacts) and not after.artifacts,
    }
    if names := " and ".join(filter(lost.get, lost)):
        message = f"expected GetTask to give the whole task again, and it had lost {names}"
        yield Finding(message, [seen.before.exchange, seen.after.exchange], FailureKind.CONTENT)


def _misplaced(outcome: Outcome) -> Iterator[str]:
    reply = outcome.reply
    if reply.message and not reply.context_id and outcome.dialect.version == CURRENT:
        yield "expected a contextId on the agent's message, got none"
    for message in filter(None, [*reply.progress, reply.status_message]):
        for key, own in (("taskId", reply.task_id), ("contextId", reply.context_id)):
            if own and as_text(message.get(key)) not in ("", own):
                yield f"expected a status message to carry its task's {key}, got another"


@check("task/message-ids", on=scenarios.every_reply, level=SHOULD, spec="4.1.4")
def ids(outcomes: Sequence[Outcome]) -> Remarks:
    """The agent's message has an id of its own, and names its own context and task.

    Only comments in the proto ask for this, and §3.4.1 leaves contexts optional, so it is a
    `should` here.

    Fix: Give each message a fresh messageId, its contextId, and the id of no task but its own.
    """
    earlier: dict[str, Outcome] = {}
    for outcome in outcomes:
        if not outcome.operation.sends_message:
            continue
        for message in _misplaced(outcome):
            yield Finding(message, [outcome.exchange])
        message_id = as_text((outcome.reply.message or {}).get("messageId"))
        if message_id and (first := earlier.setdefault(message_id, outcome)) is not outcome:
            message = f"expected a new messageId on each reply, got {quote(message_id)} again"
            yield Finding(message, [first.exchange, outcome.exchange])
