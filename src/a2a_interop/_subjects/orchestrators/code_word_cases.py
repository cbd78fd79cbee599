"""The reference's cases, reworded so that each play has a code word and ids of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from starlette.requests import Request
from starlette.types import ASGIApp

from a2a_interop._gateway.ingress import with_body
from a2a_interop._reference.cases.app import CaseApp
from a2a_interop._reference.cases.case import ClientCase, Failure, Wait
from a2a_interop._reference.cases.turn import (
    ANSWER,
    CHUNKS,
    CONTEXT_ID,
    FIRST_TASK_ID,
    PROMPT,
    Error,
    Step,
    Turn,
)
from a2a_interop._reference.server.tasks import new_id
from a2a_interop._wire.lenient import object_in
from a2a_interop._wire.protocol import CURRENT, LEGACY
from a2a_interop._wire.reply import parts_of, text_of
from a2a_interop._wire.routes import jsonrpc_operation

CLOSING_WORDS = "Quote it in full."
ASKED_FOR = "city"


def chunks_with(word: str) -> tuple[str, str, str]:
    """The word is cut in three, so that it is lost with any one chunk."""
    return (
        f"The answer has the code word {word[:6]}",
        word[6:8],
        f"{word[8:]}. {CLOSING_WORDS}",
    )


def _rewordings(case: ClientCase, turn: Turn, word: str) -> dict[str, str]:
    texts = {
        **dict(zip(CHUNKS, chunks_with(word), strict=True)),
        ANSWER: "".join(chunks_with(word)),
        PROMPT: text_of(parts_of(turn.sent)),
        FIRST_TASK_ID: turn.sent.get("taskId") or new_id(),
        CONTEXT_ID: turn.sent.get("contextId") or new_id(),
    }
    if isinstance(case.expects, Failure) and case.expects.reason:
        texts[case.expects.reason] = f"The service is closed, under the notice {word}."
    if isinstance(case.expects, Wait):
        texts[case.expects.question] = f"Which {ASKED_FOR} is the request {word} for?"
    return texts


def _reworded(value: Any, texts: Mapping[str, str], suffix: str) -> Any:
    match value:
        case Error():
            return replace(value, message=texts.get(value.message, value.message))
        case dict():
            fields = {key: _reworded(each, texts, suffix) for key, each in value.items()}
            if fields.get("messageId", "").startswith("reply-"):
                fields["messageId"] += suffix
            return fields
        case list():
            return [_reworded(each, texts, suffix) for each in value]
        case str():
            return texts.get(value, value)
    return value


def playing(case: ClientCase, word: str) -> ASGIApp:
    """In the version that each request speaks."""

    def play(turn: Turn) -> Iterator[Step]:
        # An orchestrator may answer the question itself.
        is_answered = isinstance(case.expects, Wait) and turn.sent.get("taskId")
        texts, suffix = _rewordings(case, turn, word), f"-{new_id()}"
        for step in turn.ordinary() if is_answered else case.play(turn):
            yield _reworded(step, texts, suffix)

    current, legacy = (
        CaseApp(replace(case, play=play), version, 0, lambda visit: None)
        for version in (CURRENT, LEGACY)
    )

    def by_version(request: Request, body: bytes) -> ASGIApp | None:
        return legacy if jsonrpc_operation(object_in(body).get("method"), LEGACY) else None

    return with_body(by_version)(current)
