"""The reference in the middle or at the end, with one duty neglected or done in an odd way."""

import asyncio
import json
import secrets
from collections.abc import Callable
from typing import Any

from starlette.datastructures import Headers

from a2a_interop._core import Check
from a2a_interop._faults.proof import Proof, blocking, pair_proof
from a2a_interop._faults.work import ends_in, says
from a2a_interop._reference.middle import Middle
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._subjects.chains import checks, header_checks
from a2a_interop._subjects.chains.checks import (
    answer,
    cancel,
    chunks,
    context,
    failure,
    parts_from_end,
    parts_to_end,
    question,
    reply,
)
from a2a_interop._subjects.chains.header_checks import baggage, credential_stays, traceparent
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, Operation, State
from a2a_interop._wire.reply import Reply, parts_of, text_of

_ALL = [each for module in (checks, header_checks) for each in vars(module).values()]
EVERY_CHECK = [each for each in _ALL if isinstance(each, Check)]


def middle_with(**duties: Callable[..., Any]) -> type[Middle]:
    assert all(hasattr(Middle, name) for name in duties)
    return type("AlteredMiddle", (Middle,), duties)


def _middle(name: str, check: Check[Any], words: str = "", **duties: Callable[..., Any]) -> Proof:
    """Without `words`, it is legal."""
    middle = middle_with(**duties)
    return pair_proof(f"a middle that {name}", [check], words or {}, middle=middle)


def _end(name: str, check: Check[Any], words: str, **alterations: Any) -> Proof:
    return pair_proof(f"a chain whose end {name}", [check], words, middle=Middle, **alterations)


def _nothing(*_: object) -> None:
    return None


def _answers(change: Callable[[list[Json]], list[Json]]) -> dict[str, Any]:
    """It relays no chunk, and answers with the end's parts, changed."""

    def answer_once(self: Middle, task: Task, reply: Reply) -> None:
        task.add_chunk(new_id(), change(reply.parts), last=True)
        task.set_state(State.COMPLETED)

    return {"relay_chunk": _nothing, "answer": answer_once}


def _as_progress(self: Middle, task: Task, update: Json) -> None:
    task.set_state(State.WORKING, text_of(parts_of(update["artifact"])))


def _cannot_read(self: Middle, task: Task, update: Json) -> None:
    raise ValueError("an unreadable event")


def _relays_late(self: Middle, task: Task, update: Json) -> None:
    asyncio.get_running_loop().call_later(0.5, Middle.relay_chunk, self, task, update)


def _ids_without(name: str) -> Callable[[Middle, Task], dict[str, str]]:
    return lambda self, task: {
        key: value for key, value in Middle.ids_for_the_end(self, task).items() if key != name
    }


def _headers(change: Callable[[Headers], dict[str, str]]) -> dict[str, Any]:
    return {"headers_for_the_end": lambda self, received: change(received)}


def _data_as_text(parts: list[Json]) -> list[Json]:
    return [{"text": json.dumps(part["data"])} if "data" in part else part for part in parts]


def _texts(parts: list[Json]) -> list[Json]:
    return [part for part in parts if "text" in part]


def _with_a_new_span(received: Headers) -> dict[str, str]:
    version, trace_id, _, flags = received["traceparent"].split("-")
    return {"traceparent": f"{version}-{trace_id}-{secrets.token_hex(8)}-{flags}"}


async def _never(self: Middle, reply: Reply) -> None:
    return None


async def _cancels_late(self: Middle, reply: Reply) -> None:
    await asyncio.sleep(0.5)
    await Middle.cancel_at_the_end(self, reply)


async def _cancels_another(self: Middle, reply: Reply) -> None:
    await Middle.cancel_at_the_end(self, Reply(task_id=new_id()))


async def _answers_by_itself(self: Middle, task: Task, parts: list[Json]) -> None:
    says("The code is 0123456789ab.")(task, "")


async def _works_once(self: Middle, task: Task, parts: list[Json]) -> None:
    if task.history[1:]:
        task.set_state(State.COMPLETED)
    else:
        await Middle._work(self, task, parts)


def _refuses_to_cancel(*given: object) -> None:
    if any(isinstance(each, Request) and each.operation is Operation.CANCEL for each in given):
        raise Refusal(ErrorCode.TASK_NOT_CANCELABLE, "it must run to its end")


def _tells_the_key(self: Middle, received: Headers) -> dict[str, str]:
    return {"baggage": f"key={received['x-api-key']}"}


PROOFS = [
    pair_proof("a sound chain", EVERY_CHECK, middle=Middle),
    pair_proof(
        "a chain whose end speaks 0.3", EVERY_CHECK, middle=Middle, server_variant="legacy-card"
    ),
    _middle(
        "answers in one piece, with a new line", answer, **_answers(lambda p: [*p, {"text": "\n"}])
    ),
    _middle("keeps the last chunk", answer, 'got "chunk three', **_answers(lambda p: p[-1:])),
    _middle("answers twice", answer, "2 times over", **_answers(lambda parts: parts * 2)),
    _middle("loses the answer", answer, "an empty answer", **_answers(lambda _: [{"text": ""}])),
    _middle("makes up its answer", answer, "it sent none", _work=_answers_by_itself),
    _middle("fails each task", answer, "FAILED", answer=lambda self, task, _: self.fail(task)),
    blocking(
        pair_proof(
            "a middle that breaks off the end's stream",
            [answer, chunks, failure, cancel, context],
            {answer.id: "got a task in the state TASK_STATE_FAILED"},
            middle=middle_with(relay_chunk=_cannot_read),
        ),
        *(each.id for each in (chunks, failure, cancel, context)),
    ),
    _end("says something else", answer, "the end gave", work=says("Something else.")),
    _middle("shows chunks as progress", chunks, relay_chunk=_as_progress),
    _middle("is slow to relay", chunks, relay_chunk=_relays_late),
    _middle("gathers the chunks", chunks, "kept it back", relay_chunk=_nothing),
    _middle("never streams", chunks, "a blocking call", streams=lambda *_: False),
    _middle("rejects what failed", failure, fail=lambda _, task: task.set_state(State.REJECTED)),
    _middle(
        "apologises for a failure",
        failure,
        "got an answer",
        fail=lambda _, task: says("Sorry, that failed.")(task, ""),
    ),
    _end("hides its failure", failure, "the end gave an answer", work=ends_in(State.COMPLETED)),
    _middle(
        "asks in a data part",
        question,
        ask=lambda _, task, reply: task.set_state(
            State.INPUT_REQUIRED, parts=[{"data": {"args": {"question": reply.answer}}}]
        ),
    ),
    _middle("answers with the question", question, "got an answer", ask=Middle.answer),
    _middle(
        "waits in silence",
        question,
        "it is not there",
        ask=lambda _, task, reply: task.set_state(State.INPUT_REQUIRED),
    ),
    _end("never asks", question, "the end gave an answer", work=says("Done.")),
    _middle("replies with the task's id alone", reply, ids_for_the_end=_ids_without("contextId")),
    _middle("forgets the task", reply, "started another", ids_for_the_end=_ids_without("taskId")),
    _middle("swallows the reply", reply, "sent the end nothing", _work=_works_once),
    _middle(
        "loses the last answer", reply, "after the reply", **_answers(lambda _: [{"text": ""}])
    ),
    _middle("cancels the end afterwards", cancel, cancel_at_the_end=_cancels_late),
    _middle("only hangs up", cancel, "sent no CancelTask", cancel_at_the_end=_never),
    _middle("cancels another task", cancel, "-32001", cancel_at_the_end=_cancels_another),
    _middle("cannot be canceled", cancel, "the middle's task", _cancel=_refuses_to_cancel),
    _end("cannot be canceled", cancel, "the end gave error -32002", before=_refuses_to_cancel),
    _middle("sends data as text", parts_to_end, parts_for_the_end=lambda _, p: _data_as_text(p)),
    _middle("sends text alone", parts_to_end, "no such", parts_for_the_end=lambda _, p: _texts(p)),
    _middle("returns data as text", parts_from_end, **_answers(_data_as_text)),
    _middle("returns text alone", parts_from_end, "it got no such part", **_answers(_texts)),
    _middle(
        "uses its own context at the end",
        context,
        ids_for_the_end=lambda _, task: {"contextId": task.context_id},
    ),
    _middle("forgets the context", context, "sent none", ids_for_the_end=_ids_without("contextId")),
    _middle(
        "makes up each context",
        context,
        "sent another",
        ids_for_the_end=lambda *_: {"contextId": new_id()},
    ),
    _middle(
        "has one context for all callers",
        context,
        "the first caller's",
        ids_for_the_end=lambda *_: {"contextId": "shared"},
    ),
    _middle("adds a span", traceparent, **_headers(_with_a_new_span)),
    _middle("drops the trace", traceparent, "sent none", **_headers(lambda _: {})),
    _middle(
        "starts a trace",
        traceparent,
        "another trace",
        **_headers(lambda _: {"traceparent": f"00-{'1' * 32}-{'2' * 16}-01"}),
    ),
    _middle(
        "cuts the traceparent short",
        traceparent,
        "malformed",
        **_headers(lambda received: {"traceparent": received["traceparent"][:35]}),
    ),
    _middle(
        "adds to the baggage",
        baggage,
        **_headers(lambda received: {"baggage": f"hop=1 , {received['baggage']};seen"}),
    ),
    _middle("drops the baggage", baggage, "sent none", **_headers(lambda _: {})),
    _middle("replaces the baggage", baggage, "other", **_headers(lambda _: {"baggage": "hop=1"})),
    _middle(
        "has a token of its own",
        credential_stays,
        **_headers(lambda _: {"authorization": f"Bearer {secrets.token_hex(16)}"}),
    ),
    _middle(
        "forwards the token",
        credential_stays,
        "Authorization to stay at the middle, and it is in the header authorization",
        **_headers(lambda received: {"authorization": received["authorization"]}),
    ),
    _middle(
        "puts the key in its baggage",
        credential_stays,
        "X-API-Key to stay at the middle, and it is in the header baggage",
        headers_for_the_end=_tells_the_key,
    ),
]
