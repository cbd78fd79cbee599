"""The one agent that every server stack serves. A prompt is `<behaviour> <argument>`."""

import asyncio
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

_SOURCE = json.loads(Path(__file__).with_name("script.json").read_bytes())
CARD: dict[str, Any] = _SOURCE["card"]
NAME: str = CARD["name"]
DESCRIPTION: str = CARD["description"]
BEHAVIOURS: list[str] = list(_SOURCE["behaviours"])
INSTRUCTION: str = _SOURCE["instruction"]
EXTENSION: dict[str, Any] = _SOURCE["extension"]
EXTENDED_SKILL: dict[str, Any] = _SOURCE["extended_skill"]


@dataclass(frozen=True)
class Turn:
    """One response of the scripted model."""

    behaviour: str
    argument: str
    chunks: list[str]
    wait: float = 0
    then: Literal["finish", "call", "ask", "raise"] = "finish"
    parts: list[dict[str, Any]] = field(default_factory=list)
    """Parts other than text, in the JSON of protocol 1.0."""
    hold: Callable[[str], Awaitable[None]] | None = None
    """Given the argument, it returns when the harness lets the model go on."""

    @property
    def text(self) -> str:
        return "".join(self.chunks)

    async def pause(self) -> None:
        await asyncio.sleep(self.wait)
        if self.hold:
            await self.hold(self.argument)

    async def play(self) -> AsyncIterator[str]:
        await self.pause()
        if self.then == "raise":
            raise RuntimeError(self.text)
        for chunk in self.chunks:
            yield chunk


class Script:
    """Answers depend on a secret that no client is told, so an echo can never pass for one."""

    def __init__(self, secret: str) -> None:
        self._secret = secret
        self.tool_calls: list[str] = []
        self.held: list[str] = []
        # Not asyncio's futures, because a framework may run its model in another thread.
        self._releases: dict[str, Future[None]] = defaultdict(Future)

    async def hold(self, key: str) -> None:
        self.held.append(key)
        await asyncio.shield(asyncio.wrap_future(self._releases[key]))

    def release(self, key: str) -> None:
        if not self._releases[key].done():
            self._releases[key].set_result(None)

    def code(self, text: str) -> str:
        return hashlib.sha256(f"{self._secret}:{text}".encode()).hexdigest()[:12]

    def lookup_code(self, key: str) -> str:
        """Look up the reference code for a key."""
        self.tool_calls.append(key)
        return self.code(f"tool:{key}")

    def turn(
        self,
        prompts: Sequence[str],
        tool_result: str | None = None,
        attachments: Sequence[str] = (),
    ) -> Turn:
        """The model's next response, given the user's messages in this context, oldest first."""
        behaviour, argument = _parse(prompts[-1])
        step = _SOURCE["behaviours"][behaviour][0 if tool_result is None else -1]
        values = {
            "argument": argument,
            "code": self.code(argument),
            "tool": tool_result or "",
            "earlier": ", ".join(_parse(prompt)[1] for prompt in prompts[:-1]),
            "attachments": ", ".join(attachments or _added_text(argument)),
        }
        chunks = [re.sub(r"{(\w+)}", lambda name: values[name[1]], text) for text in step["say"]]
        options = {key: value for key, value in step.items() if key != "say"}
        options["hold"] = self.hold if step.get("hold") else None
        return Turn(behaviour, argument, chunks, **options)

    def answer(self, prompts: Sequence[str], attachments: Sequence[str] = ()) -> str:
        """What the agent says last, once any tool has run."""
        tool_result = self.code(f"tool:{_parse(prompts[-1])[1]}")
        return self.turn(prompts, tool_result, attachments).text


def _parse(prompt: str) -> tuple[str, str]:
    behaviour, _, argument = prompt.partition(" ")
    return (behaviour, argument) if behaviour in _SOURCE["behaviours"] else ("plain", prompt)


def _added_text(argument: str) -> list[str]:
    """What a framework tells its model in place of a part comes after our one word."""
    added = re.sub(r"^\w*", "", argument).strip()
    return [f"text {added}"] if added else []


def describe_extensions(requested: Collection[str]) -> list[str]:
    """The card's extension, if the caller asked for it, as `inspect` reports it."""
    return [f"extension {EXTENSION['uri']}"] if EXTENSION["uri"] in requested else []


def describe_part(part: dict[str, Any]) -> str:
    """A part other than text, given in the JSON of protocol 1.0, as `inspect` reports it."""
    if "data" in part:
        data = json.dumps(part["data"], sort_keys=True, ensure_ascii=False, separators=(",", ":"))
        return f"data {data}"
    kind = "raw" if "raw" in part else "url"
    return f"{kind} {part.get('mediaType', '')} {part.get(kind, '')}"
