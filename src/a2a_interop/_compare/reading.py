"""Reads a reply as a draft: its text once, or why it has none, and the facts that it reports."""

import json
from collections.abc import Iterator

from a2a_interop._compare.comparison import Facts
from a2a_interop._core import Finding
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._redaction import Redactor
from a2a_interop._results import FailureKind
from a2a_interop._subjects.answers.checks import failure_of_repeat
from a2a_interop._subjects.answers.success_checks import program_errors
from a2a_interop._subjects.calls.readability import why_unreadable
from a2a_interop._text import quote, shorten
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text, as_texts, object_in
from a2a_interop._wire.outcome import Outcome
from a2a_interop._wire.protocol import USER, State
from a2a_interop._wire.provider_errors import is_from_provider
from a2a_interop._wire.questions import asks_back
from a2a_interop._wire.reply import Carrier, Reply, parts_of, text_of

LONGEST_DRAFT = 200_000
_SHORTEST_COPY = 20
"""A shorter artifact that recurs may be a chunk of the answer."""
_LONGEST_FACT, _MOST_TOOL_CALLS = 200, 10_000


def text_in(reply: Reply) -> str:
    """From one carrier. A model's thoughts and its tool calls are no part of it."""
    groups = reply.artifacts.values() if reply.carrier is Carrier.ARTIFACT else [reply.parts]
    said = [[part for part in parts if not _is_thought_or_tool_call(part)] for parts in groups]
    texts = list(map(text_of, said))
    if len(set(texts)) == 1 and len(texts[0]) >= _SHORTEST_COPY:
        del texts[1:]
    data = (json.dumps(p["data"], ensure_ascii=False) for each in said for p in each if "data" in p)
    return ("".join(texts).strip() or "\n".join(data)).replace("\r\n", "\n")


def _is_thought_or_tool_call(part: Json) -> bool:
    metadata = as_object(part.get("metadata"))
    is_of_a_tool = metadata.get("adk_type") in ("function_call", "function_response")
    return is_of_a_tool or metadata.get("adk_thought") is True


def failure_of(turn: AnsweredPrompt, text: str) -> Finding | None:
    outcome, reply = turn.outcome, turn.reply
    failure = failure_of_repeat(turn) or next(program_errors([turn]), None)
    if failure and not outcome.succeeded and is_from_provider(outcome):
        return Finding(failure.message, kind=FailureKind.PROVIDER)
    if not text and outcome.succeeded and (unreadable := why_unreadable(outcome)):
        return Finding(str(unreadable), kind=FailureKind.PROTOCOL)
    if failure:
        return failure
    if reply.state == State.AUTH_REQUIRED:
        return _instead(f"a request to sign in: {quote(text)}", FailureKind.AUTHENTICATION)
    if reply.state == State.INPUT_REQUIRED and asks_back(reply):
        return _instead(f"a request for input: {quote(text)}")
    if len(text) > LONGEST_DRAFT:
        return _instead(f"{len(text):,} characters, and the limit is {LONGEST_DRAFT:,}")
    return None if text else _instead("no text or data")


def _instead(got: str, kind: FailureKind = FailureKind.CONTENT) -> Finding:
    return Finding(f"expected an answer, got {got}", kind=kind)


def facts_in(turn: AnsweredPrompt, card: Json, redactor: Redactor) -> Facts:
    def clean(value: object) -> str | None:
        return shorten(redactor.text(as_text(value).strip()), _LONGEST_FACT) or None

    holders = [*_holders(turn.final), *_holders(turn.outcome)]
    tables = [table for holder in holders for table in _metadata(holder)]
    model, mode = (
        next(filter(None, (clean(table.get(key)) for table in tables)), None)
        for key in ("model", "mode")
    )
    count, names = _tool_calls(holders, tables)
    return Facts(
        model=model,
        mode=mode,
        card_version=clean(card.get("version")),
        tool_calls=count,
        tools=names and [clean(name) or "" for name in names[:_MOST_TOOL_CALLS]],
    )


def _holders(outcome: Outcome) -> Iterator[Json]:
    """What may have metadata or parts. The task's own word comes first, and then the latest."""
    task = as_object(outcome.result.get("task")) or outcome.result
    reply = outcome.reply
    yield task
    yield from reversed(as_objects(task.get("artifacts")))
    for message in (reply.message, reply.status_message, *reversed(reply.history)):
        if message and message.get("role") != USER:
            yield message


def _metadata(holder: Json) -> tuple[Json, Json]:
    metadata = as_object(holder.get("metadata"))
    return metadata, _table(metadata.get("adk_custom_metadata"))


def _table(value: object) -> Json:
    """Some releases of ADK send an object as text."""
    return object_in(as_text(value).encode(errors="replace")) or as_object(value)


def _tool_calls(holders: list[Json], tables: list[Json]) -> tuple[int | None, list[str] | None]:
    """A call that was seen outweighs a report that leaves it out."""
    calls = {
        str(data.get("id") or data): as_text(data.get("name"))
        for holder in reversed(holders)
        for part in parts_of(holder)
        if as_object(part.get("metadata")).get("adk_type") == "function_call"
        and (data := as_object(part.get("data")))
    }
    grounding = (_table(table.get("adk_grounding_metadata")) for table in tables)
    queries = {query for each in grounding for query in as_texts(each.get("webSearchQueries"))}
    seen = [*calls.values(), *["google_search"] * len(queries)]
    for reported in (table.get("tool_calls") for table in tables):
        if isinstance(reported, list) and len(reported) >= len(seen):
            names = [as_text(each) or as_text(as_object(each).get("name")) for each in reported]
            return len(names), names if all(names) else None
        # Protobuf makes a float of every number in metadata.
        is_count = type(reported) in (int, float) and reported in range(_MOST_TOOL_CALLS)
        if is_count and (count := int(reported or 0)) >= len(seen):
            return count, seen if count == len(seen) else None
    return (len(seen), seen) if seen else (None, None)
