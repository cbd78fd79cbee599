"""Whether an agent takes the kinds of input that its card declares, and keeps to its outputs."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from a2a_interop._config import Prompt
from a2a_interop._core import (
    INTEROP,
    SHOULD,
    Blocked,
    Finding,
    NotApplicable,
    Note,
    Order,
    Remarks,
    check,
    thorough,
)
from a2a_interop._peers.answered_prompt import AnsweredPrompt
from a2a_interop._peers.endpoint import Endpoint
from a2a_interop._results import FailureKind
from a2a_interop._subjects.calls.prompts import first_turn, has_succeeded, turn_of
from a2a_interop._subjects.conversations.code_words import new_word, to_repeat, words_in
from a2a_interop._subjects.findings import error_name, failure_kind, require_allowed
from a2a_interop._subjects.parts.attachments import holds_the_same
from a2a_interop._subjects.parts.samples import (
    BINARY,
    DATA,
    LARGE_BYTES,
    is_among,
    sample_part,
    sample_type,
)
from a2a_interop._subjects.rpc.scenarios import unknown_media_type
from a2a_interop._text import quote
from a2a_interop._wire.lenient import Json, as_objects, as_text, as_texts
from a2a_interop._wire.protocol import ErrorCode, Operation, State
from a2a_interop._wire.provider_errors import ended_by_provider
from a2a_interop._wire.refusals import is_crash, is_error
from a2a_interop._wire.reply import Carrier, parts_of

_MOST_MODES = 8
_TEXT = "text/plain"
_MEDIA_RANGE = re.compile(r"[a-z0-9*][a-z0-9.+*-]{0,100}/[a-z0-9*][a-z0-9.+*-]{0,100}")
_SPEAKS_OF_THE_TYPE = re.compile(
    r"(can.?not|can.t|unable to|do not|don.t) (support|accept|handle|read)"
    r"|unsupported|not supported|only (\w+ )?text|text.only|(media|mime|content|file).?type",
    re.IGNORECASE,
)
_SPEAKS_OF_THE_SIZE = re.compile(
    r"too (large|big|long)|larger than|exceed|size|limit", re.IGNORECASE
)
_MISSES_THE_FILE = re.compile(
    r"\bno (file|attachment|image|document)s? (was|were|is|has|attached|provided|received)"
    r"|(do not|don.t|did not|didn.t) (see|receive|get) an\w* (\w+ )?(file|attach|image|document)",
    re.IGNORECASE,
)


def _bare(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def _modes(card: Json, direction: str, *, of_skills: bool = True) -> list[str]:
    skills = as_objects(card.get("skills")) if of_skills else []
    lists = [
        card.get(f"default{direction}Modes"),
        *(s.get(f"{direction.lower()}Modes") for s in skills),
    ]
    return list(dict.fromkeys(_bare(mode) for each in lists for mode in as_texts(each)))


def _types_to_send(card: Json) -> list[str]:
    """Plain text goes in text parts, which every other message has."""
    modes = (each for each in _modes(card, "Input") if _MEDIA_RANGE.fullmatch(each))
    types = (sample_type(mode) or ("*" not in mode and mode) for mode in modes if mode != _TEXT)
    return [each for each in dict.fromkeys(types) if each][:_MOST_MODES]


def _input_topic(card: Json) -> str:
    types = _types_to_send(card)
    more = f" and {len(types) - 3} more" if types[3:] else ""
    return f"Declares {', '.join(types[:3])}{more} as input: sending that" if types else ""


@dataclass(frozen=True)
class Attached:
    media_type: str
    part: Json
    turn: AnsweredPrompt

    @property
    def what(self) -> str:
        return "a data part" if "data" in self.part else f"a file of the type {self.media_type}"

    @property
    def reason(self) -> str:
        error = self.turn.outcome.error
        return error.message if error else self.turn.said

    def failure(self, expected: str) -> Finding:
        outcome = self.turn.outcome
        kind = FailureKind.CONTENT if outcome.succeeded else failure_kind(outcome)
        return Finding(f"expected {expected}, got {self.turn.describe()}", [outcome.exchange], kind)


async def _send(
    endpoint: Endpoint, parts: Sequence[Json], **configuration: object
) -> AnsweredPrompt:
    """An agent's copy of our parts is no doing of its own, so no check of shapes reads it."""
    if not has_succeeded(await first_turn(endpoint)):
        raise Blocked("a message of text alone does not succeed either", "call/succeeds")
    params = endpoint.message() | ({"configuration": configuration} if configuration else {})
    params["message"]["parts"] = list(parts)
    send = partial(endpoint.call, Operation.SEND, params, through=endpoint.client)
    outcome = await endpoint.past_questions(send)
    require_allowed(outcome, "send that")
    prompt = Prompt.model_construct(text=parts[0].get("text", ""))
    if outcome.reply.is_settled and "historyLength" in configuration:
        return AnsweredPrompt("blocking", prompt, outcome, None)
    return await turn_of(endpoint, "blocking", prompt, outcome)


async def _attach(endpoint: Endpoint, media_type: str, size: int = 0) -> Attached:
    part = sample_part(media_type, size)
    configuration = {"historyLength": 0} if size else {}
    turn = await _send(endpoint, [{"text": endpoint.prompt.text}, part], **configuration)
    return Attached(media_type, part, turn)


@dataclass(frozen=True)
class Inputs:
    attached: Sequence[Attached]
    default_modes: list[str]
    alone: Attached | None
    """One that was taken beside text, sent again with none."""


@thorough(lambda endpoint: len(_types_to_send(endpoint.agent.card)) + 1)
async def declared_inputs(endpoint: Endpoint) -> Inputs:
    card = endpoint.agent.card
    if not (types := _types_to_send(card)):
        raise NotApplicable
    endpoint.agent.require("parts-in")
    attached = await asyncio.gather(*(_attach(endpoint, each) for each in types))
    modes, alone = _modes(card, "Input", of_skills=False), None
    taken = (each for each in attached if has_succeeded(each.turn))
    usual = (each for each in taken if is_among(each.media_type, modes))
    # Our script reads its behaviour from the text.
    if not endpoint.agent.scripted and (
        one := max(usual, key=lambda each: "data" in each.part, default=None)
    ):
        alone = replace(one, turn=await _send(endpoint, [one.part]))
    return Inputs(attached, modes, alone)


def _is_refused(seen: Attached) -> bool:
    """Only for its type, if the file was a stand-in that a reader may rightly fail to parse."""
    turn = seen.turn
    if has_succeeded(turn) or ended_by_provider(turn.reply):
        return False
    is_for_its_type = bool(_SPEAKS_OF_THE_TYPE.search(seen.reason))
    if turn.outcome.error and turn.outcome.error.code == ErrorCode.CONTENT_TYPE_NOT_SUPPORTED:
        return True
    if not sample_type(seen.media_type) or turn.reply.state == State.REJECTED:
        return is_for_its_type
    return failure_kind(turn.outcome) is not FailureKind.PROVIDER


def _is_altered(seen: Attached) -> bool:
    """An agent may strip a file from the history, or put its address there."""
    kind = "data" if "data" in seen.part else "raw"
    ours = filter(seen.turn.sent, (seen.turn.stored or seen.turn.outcome).reply.history)
    copies = [part for message in ours for part in parts_of(message) if part.get(kind)]
    typed = ({"mediaType": seen.media_type} | each for each in copies)
    return bool(copies) and not any(holds_the_same(seen.part, each) for each in typed)


@check(
    "parts/declared-inputs", on=declared_inputs, level=INTEROP, spec="4.4.1", covers=_input_topic
)
def inputs(seen: Inputs) -> Remarks:
    """The agent takes a file of each input mode that its card declares, and data for JSON.

    Each is sent as bytes beside the first prompt. The task's history must not alter it. A mode that
    only one skill declares may be for that skill alone, so there a refusal is a `should`. One is
    also sent with no text, where a crash is `interop` and a refusal is a `should`.

    Fix: Pass each part on to the model, or take the mode out of defaultInputModes.
    """
    for each in seen.attached:
        exchanges = [each.turn.outcome.exchange]
        if _is_refused(each):
            failure = each.failure(f"{each.what} to be taken, as the card declares")
            is_default = is_among(each.media_type, seen.default_modes)
            yield replace(failure, level=None if is_default else SHOULD)
        elif _is_altered(each):
            message = f"expected {each.what} unchanged in the task's history, got other content"
            yield Finding(message, exchanges, FailureKind.CONTENT)
        elif "raw" in each.part and _MISSES_THE_FILE.search(each.turn.said):
            yield replace(each.failure(f"the model to get {each.what}"), level=SHOULD)
    if seen.alone and _is_refused(seen.alone):
        failure = seen.alone.failure(f"{seen.alone.what} to be taken with no text beside it")
        yield replace(failure, level=None if is_crash(seen.alone.turn.outcome) else SHOULD)
    taken = [each.media_type for each in seen.attached if has_succeeded(each.turn)]
    if not taken and not any(map(_is_refused, seen.attached)):
        raise Blocked(
            f"the agent turned our sample down, as it may: {seen.attached[0].turn.describe()}"
        )
    yield Note(f"took {', '.join(taken)}")


def _undeclared_type(card: Json) -> str | None:
    modes = _modes(card, "Input")
    # "file" and "image" are no media types, but they say that the agent takes more than text.
    is_vague = not modes or any(not _MEDIA_RANGE.fullmatch(m) and m != "text" for m in modes)
    return None if is_vague else next((each for each in BINARY if not is_among(each, modes)), None)


@thorough(
    lambda endpoint: bool(_undeclared_type(endpoint.agent.card)),
    # Our script hands any part to the model, whatever the SDK would allow.
    when=lambda cell: not cell.server.stack.manifest.scripted,
)
async def undeclared_input(endpoint: Endpoint) -> Attached:
    if not (media_type := _undeclared_type(endpoint.agent.card)):
        raise NotApplicable
    seen = await _attach(endpoint, media_type)
    if is_crash(seen.turn.outcome) and is_crash(await unknown_media_type(endpoint)):
        raise Blocked("any file of an unknown type crashes the agent", "rpc/unsupported-media")
    return seen


@check("parts/undeclared-input", on=undeclared_input, level=SHOULD, spec="3.1.1")
def undeclared(seen: Attached) -> Remarks:
    """A file of a type that the card does not declare is refused, with an error that says why.

    Otherwise a caller gets an answer that may have ignored its file, or a failure with no cause.

    Fix: Refuse such a part with ContentTypeNotSupportedError. If the agent can read it, add its
    type to defaultInputModes.
    """
    outcome, code = seen.turn.outcome, ErrorCode.CONTENT_TYPE_NOT_SUPPORTED
    says_why = not is_crash(outcome) and _SPEAKS_OF_THE_TYPE.search(seen.reason)
    if not (is_error(outcome, code, ErrorCode.INVALID_PARAMS) or says_why):
        expected = f"{error_name(code, outcome)} for {seen.what}, which the card does not declare"
        if has_succeeded(seen.turn):
            yield Finding(f"expected {expected}, and the message was taken", [outcome.exchange])
        else:
            yield seen.failure(expected)
    yield Note(f"refused {seen.what}")


def _large_type(card: Json) -> str | None:
    modes = _modes(card, "Input", of_skills=False)
    return next((each for each in BINARY if is_among(each, modes)), None)


@thorough(lambda endpoint: bool(_large_type(endpoint.agent.card)))
async def large_file(endpoint: Endpoint) -> Attached:
    if not (media_type := _large_type(endpoint.agent.card)):
        raise NotApplicable
    small = (each for each in (await declared_inputs(endpoint)).attached)
    if not any(each.media_type == media_type and has_succeeded(each.turn) for each in small):
        raise Blocked("a small file of that type does not get through either", inputs.id)
    return await _attach(endpoint, media_type, LARGE_BYTES)


@check("parts/large-file", on=large_file, level=INTEROP, spec="4.1.6")
def large(seen: Attached) -> Remarks:
    """A file of 3 MB gets through, or gets a refusal that speaks of its size.

    The specification sets no limit. A photograph or a scanned page is this large, and the default
    limits of many servers and proxies are smaller.

    Fix: Raise the limit on a request's body in the server and each proxy, or answer 413.
    """
    turn = seen.turn
    if has_succeeded(turn):
        yield Note(f"took 3 MB of {seen.media_type}")
    elif turn.outcome.exchange.status == 413 or _SPEAKS_OF_THE_SIZE.search(seen.reason):
        yield Note(f"refused 3 MB for its size: {turn.describe()}")
    elif ended_by_provider(turn.reply) or turn.reply.state == State.REJECTED:
        raise Blocked(f"the agent turned our sample down, as it may: {turn.describe()}")
    else:
        yield seen.failure(f"3 MB of {seen.media_type} to be taken, or refused for its size")


@dataclass(frozen=True)
class Split:
    words: set[str]
    in_two: AnsweredPrompt
    in_one: AnsweredPrompt | None
    """The same text in one part, if the two parts lost a word."""


@thorough(2)
async def two_texts(endpoint: Endpoint) -> Split:
    words = new_word(), new_word()
    texts = [f"{to_repeat(endpoint, words[0])} ", f"And repeat this one too: {words[1]}"]
    in_two = await _send(endpoint, [{"text": text} for text in texts])
    is_whole = words_in(in_two.said) >= set(words)
    in_one = None if is_whole else await _send(endpoint, [{"text": "".join(texts)}])
    return Split(set(words), in_two, in_one)


@check("parts/all-text", on=two_texts, level=INTEROP, spec="4.1.4")
def all_text(seen: Split) -> Remarks:
    """The agent reads each text part of a message, and not just the first or the last.

    Callers such as ADK's send earlier turns as parts of their own. It counts only if the agent
    repeats both of our code words when they come in one part.

    Fix: Join the text of all the message's parts.
    """
    if seen.in_one is None:
        return
    if not words_in(seen.in_one.said) >= seen.words:
        raise Blocked("the agent does not repeat our code words, so we cannot see what it read")
    if words_in(seen.in_two.said) - seen.words:
        raise Blocked("the reply has the code word of another call", "task/contexts-apart")
    outcome = seen.in_two.outcome
    got = quote(seen.in_two.said) if outcome.succeeded else outcome.describe()
    message = f"expected the code words of both text parts, as from one part, got {got}"
    exchanges = [outcome.exchange, seen.in_one.outcome.exchange]
    yield Finding(message, exchanges, FailureKind.CONTENT, may_be_chance=outcome.succeeded)


@dataclass(frozen=True)
class Outputs:
    modes: list[str]
    turns: Sequence[AnsweredPrompt]
    text_only: AnsweredPrompt | None
    """The reply to a caller who accepts only text, if the card offers that."""


@thorough(1, Order.LAST)
async def outputs(endpoint: Endpoint) -> Outputs:
    modes = _modes(endpoint.agent.card, "Output")
    modes = [_TEXT if mode == "text" else mode for mode in modes]
    if not modes or not all(map(_MEDIA_RANGE.fullmatch, modes)):
        raise Blocked("the card's output modes are no media types", "card/media-types")
    turns, text_only = [await first_turn(endpoint), *endpoint.later_turns], None
    if is_among(_TEXT, modes):
        parts = [{"text": endpoint.prompt.text}]
        text_only = await _send(endpoint, parts, acceptedOutputModes=[_TEXT])
    return Outputs(modes, turns, text_only)


def _outside(turn: AnsweredPrompt, modes: list[str]) -> Iterator[tuple[str, Json]]:
    """Text with no type may be of any type of text, JSON included."""
    reply = turn.reply
    for part in reply.parts_in(Carrier.ARTIFACT) + reply.parts_in(Carrier.MESSAGE):
        media_type = _bare(as_text(part.get("mediaType"))) or (DATA if "data" in part else "")
        is_plain_text = "text" in part and media_type == _TEXT
        is_text_declared = any(mode.startswith("text/") for mode in modes)
        if (
            media_type
            and not is_among(media_type, modes)
            and not (is_plain_text and is_text_declared)
        ):
            yield media_type, part


@check("parts/declared-outputs", on=outputs, level=INTEROP, spec="4.4.1")
def declared_outputs(seen: Outputs) -> Remarks:
    """Answers keep to the output modes of the card, and a caller may ask for just one of them.

    A file of another type is `interop`. Data or text of another type is a `should`, and so is
    anything but text for a caller whose acceptedOutputModes is text/plain.

    Fix: Add the type to defaultOutputModes, or to the skill's outputModes, or do not send it.
    """
    declared = quote(", ".join(seen.modes), 100)
    for turn in seen.turns:
        for media_type, part in _outside(turn, seen.modes):
            message = f"expected an output mode of the card, {declared}, got {quote(media_type)}"
            level = None if "raw" in part or "url" in part else SHOULD
            yield Finding(message, [turn.final.exchange], FailureKind.CONTENT, level=level)
    if turn_for_text := seen.text_only:
        exchanges, expected = [turn_for_text.outcome.exchange], f"a caller who accepts {_TEXT}"
        if turn_for_text.outcome.error:
            got = turn_for_text.outcome.describe()
            yield Finding(f"expected an answer for {expected}, got {got}", exchanges)
        for media_type, _ in _outside(turn_for_text, [_TEXT]):
            if is_among(media_type, seen.modes):
                message = f"expected only text for {expected}, got {quote(media_type)}"
                yield Finding(message, exchanges, FailureKind.CONTENT, level=SHOULD)
    if not any(turn.reply.parts for turn in seen.turns):
        raise Blocked("there is no answer to judge", "carrier/not-empty")
