"""Messages and answers that hold more than a line of text: fixed ones, and generated ones."""

import asyncio
import base64
import json
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from a2a_interop._core import SCRIPTED_PAIR, Scenario
from a2a_interop._core.cells import When, against_reference, in_real_pairs
from a2a_interop._errors import HarnessError
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._peers.running_task import new_key
from a2a_interop._stacks.manifest import Feature
from a2a_interop._subjects.calls.scenarios import in_both_modes, require_plain_call, send
from a2a_interop._subjects.parts.attachments import holds_the_same, inspected
from a2a_interop._wire.lenient import Json

# `files.example` is reserved and resolves nowhere. Nothing here fetches it.
_SENT: dict[str, Json] = {
    "raw": {
        "raw": base64.b64encode(bytes(range(248, 256)) + b"\0\r\n").decode(),
        "mediaType": "image/png",
        "filename": "pixel.png",
    },
    "url": {"url": "https://files.example/in.pdf?page=2&lang=de", "mediaType": "application/pdf"},
    "data": {"data": {"city": "Zürich", "nights": 2, "open": True, "tags": ["a", {"b": 0.5}]}},
}
# Characters of one to four bytes, so that a reader's buffer ends inside one sooner or later.
_LARGE_TEXT = "".join(f"{line} Grüße, 世界 🌍 مرحبا\n" for line in range(7_000)) + "End."
_EXAMPLES_VARIABLE = "A2A_INTEROP_EXAMPLES"
_DEFAULT_EXAMPLES = "1"


@dataclass(frozen=True)
class Carried:
    call: Call
    part: Json
    """The part that should have arrived."""


def _to_agent(kind: str) -> Scenario[Carried]:
    async def play(pair: Pair) -> Carried:
        await require_plain_call(pair)
        return Carried(await send(pair, f"inspect {new_key()}", [_SENT[kind]]), _SENT[kind])

    return Scenario(play, SCRIPTED_PAIR, kind, ("parts-in",), in_real_pairs)


def _from_agent(kind: str) -> Scenario[Carried]:
    async def play(pair: Pair) -> Carried:
        await require_plain_call(pair)
        call = await pair.once("parts", lambda: pair.call("parts"))
        return Carried(call, next(p for p in pair.script.turn([call.prompt]).parts if kind in p))

    return Scenario(play, SCRIPTED_PAIR, kind, ("parts-out",), in_real_pairs)


async def _large(pair: Pair, streaming: bool) -> Call:
    await require_plain_call(pair, streaming=streaming)
    return await send(pair, f"echo {_LARGE_TEXT}", streaming=streaming)


TO_AGENT = list(map(_to_agent, _SENT))
FROM_AGENT = list(map(_from_agent, _SENT))
LARGE = in_both_modes(_large)


@dataclass(frozen=True)
class Attempt:
    part: Json
    call: Call
    is_intact: bool


@dataclass(frozen=True)
class Generated:
    tried: int
    smallest_failure: Attempt | None = None


_Try = Callable[[Json], Awaitable[Attempt]]


async def _attempt(pair: Pair, streaming: bool, part: Json) -> Attempt:
    if "text" in part:
        # The full stop keeps a framework that trims a prompt from being blamed for it.
        call = await send(pair, f"echo {part['text']}.", streaming=streaming)
        return Attempt(part, call, call.is_answered)
    call = await send(pair, "inspect this", [part], streaming=streaming)
    arrived = inspected(call.received.answer)
    return Attempt(part, call, arrived is not None and holds_the_same(part, arrived))


def _example_count() -> int:
    text = os.environ.get(_EXAMPLES_VARIABLE, _DEFAULT_EXAMPLES)
    if not text.isdecimal():
        raise HarnessError(f"{_EXAMPLES_VARIABLE} must be a whole number, and is {text!r}")
    return int(text)


async def _shrink(kind: str, attempt: _Try, failure: Attempt) -> Attempt:
    """hypothesis is not asynchronous, so it runs in a thread and sends each call back here."""
    from a2a_interop._subjects.parts import strategies

    loop, is_wanted = asyncio.get_running_loop(), True
    attempts = {json.dumps(failure.part): failure}

    async def remembered(part: Json) -> Attempt:
        if (key := json.dumps(part)) not in attempts:
            attempts[key] = await attempt(part)
        return attempts[key]

    def fails(part: Json) -> bool:
        if not is_wanted:
            raise asyncio.CancelledError
        call = asyncio.run_coroutine_threadsafe(remembered(part), loop)
        while is_wanted and not call.done():
            with suppress(TimeoutError, CancelledError):
                call.exception(timeout=1)
        call.cancel()
        return not call.result().is_intact

    worker = ThreadPoolExecutor(max_workers=1)
    try:
        smallest = await loop.run_in_executor(worker, strategies.smallest, kind, fails)
    finally:
        is_wanted = False
        worker.shutdown(wait=False)
    return attempts[json.dumps(smallest)] if smallest else failure


def _generating(kind: str, case: str, *features: Feature, when: When) -> Scenario[Generated]:
    streaming = "streaming" in features

    async def play(pair: Pair) -> Generated:
        from a2a_interop._subjects.parts import strategies

        await require_plain_call(pair, streaming=streaming)
        attempt = partial(_attempt, pair, streaming)
        examples = strategies.examples(kind, _example_count())
        for tried, part in enumerate(examples, 1):
            if not (outcome := await attempt(part)).is_intact:
                return Generated(tried, await _shrink(kind, attempt, outcome))
        return Generated(len(examples))

    return Scenario(play, SCRIPTED_PAIR, case, features, when)


GENERATED = [
    _generating("text", "text", when=in_real_pairs),
    _generating("text", "streamed-text", "streaming", when=against_reference),
    _generating("raw", "raw", "parts-in", when=against_reference),
    _generating("data", "data", "parts-in", when=against_reference),
]
