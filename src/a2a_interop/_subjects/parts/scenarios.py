"""Messages and answers that hold more than a line of text."""

import base64
from dataclasses import dataclass

from a2a_interop._core import SCRIPTED_PAIR, Scenario
from a2a_interop._peers.pair import Call, Pair
from a2a_interop._peers.running_task import new_key
from a2a_interop._subjects.calls.driver_operations import require_plain_call, send
from a2a_interop._subjects.calls.scenarios import in_both_modes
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


@dataclass(frozen=True)
class Carried:
    call: Call
    part: Json
    """The part that should have arrived."""


def _to_agent(kind: str) -> Scenario[Carried]:
    async def play(pair: Pair) -> Carried:
        await require_plain_call(pair)
        return Carried(await send(pair, f"inspect {new_key()}", [_SENT[kind]]), _SENT[kind])

    return Scenario(play, SCRIPTED_PAIR, kind, ("parts-in",))


def _from_agent(kind: str) -> Scenario[Carried]:
    async def play(pair: Pair) -> Carried:
        await require_plain_call(pair)
        call = await pair.once("parts", lambda: pair.call("parts"))
        return Carried(call, next(p for p in pair.script.turn([call.prompt]).parts if kind in p))

    return Scenario(play, SCRIPTED_PAIR, kind, ("parts-out",))


async def _large(pair: Pair, streaming: bool) -> Call:
    await require_plain_call(pair, streaming=streaming)
    return await send(pair, f"echo {_LARGE_TEXT}", streaming=streaming)


TO_AGENT = list(map(_to_agent, _SENT))
FROM_AGENT = list(map(_from_agent, _SENT))
LARGE = in_both_modes(_large)
