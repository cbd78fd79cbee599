"""An agent that is right in all that --thorough and --examples try, for proofs to spoil."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from a2a_interop._faults.altered_agent import Alterations, AlteredAgent
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.proof import Proof, agent_proof
from a2a_interop._faults.requests import message_of
from a2a_interop._kit.script import Script
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.errors import Refusal
from a2a_interop._reference.server.tasks import Task, new_id
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import ErrorCode, State
from a2a_interop._wire.reply import parts_of, text_of

BOOK, PAY = "Book a table", "Pay my bill"
_CODE_WORD = re.compile(r"\b[A-Z0-9]{10}\b")


class ConversingAgent(AlteredAgent):
    """It takes its time, remembers each context, and asks before it books or pays."""

    seconds: float = 1.5

    def __init__(self, card: Json, script: Script, alterations: Alterations) -> None:
        super().__init__(card, script, alterations)
        self.heard: dict[str, list[str]] = defaultdict(list)

    def _start(self, request: Request) -> Task:
        for part in parts_of(message_of(request)):
            self.admit(part)
        return super()._start(request)

    def admit(self, part: Json) -> None:
        if "raw" in part and part.get("mediaType") not in self.card["defaultInputModes"]:
            raise Refusal(ErrorCode.CONTENT_TYPE_NOT_SUPPORTED, "not a type that we read")

    async def _work(self, task: Task, parts: list[Json]) -> None:
        task.set_state(State.WORKING)
        prompt, is_new = self.read(parts), len(task.history) == 1
        if is_new and prompt in (BOOK, PAY):
            await asyncio.sleep(self.seconds)
            state = State.INPUT_REQUIRED if prompt == BOOK else State.AUTH_REQUIRED
            task.set_state(state, "For how many?" if prompt == BOOK else "Sign in to your bank.")
        elif (
            is_new and self._alterations.work and (waiting := self._alterations.work(task, prompt))
        ):
            await waiting
        elif task.state is State.WORKING:
            await self.answer(task, prompt)

    def read(self, parts: list[Json]) -> str:
        return text_of(parts)

    def memory_of(self, task: Task) -> list[str]:
        return self.heard[task.context_id]

    def words_for(self, task: Task, prompt: str) -> str:
        self.memory_of(task).append(prompt)
        words = _CODE_WORD.findall(prompt)
        if "earlier" in prompt:
            words = _CODE_WORD.findall(" ".join(self.memory_of(task)))
        return f"your word is {' and '.join(words)}." if words else "I have no word of yours."

    async def answer(self, task: Task, prompt: str) -> None:
        words, artifact_id = self.words_for(task, prompt), new_id()
        await asyncio.sleep(self.seconds / 4)
        task.add_chunk(artifact_id, [{"text": "Thank you, "}], last=False)
        await asyncio.sleep(self.seconds * 3 / 4)
        task.add_chunk(artifact_id, [{"text": words}], last=True)
        task.set_state(State.COMPLETED)


class UnhurriedAgent(ConversingAgent):
    """Its tasks outlast several requests, even under a rate limit."""

    seconds = 12


def with_examples(*examples: str) -> Edit:
    return lambda card: card["skills"][0].update(examples=list(examples))


def thorough_proof(
    name: str, fails: Mapping[str, str] = {}, *, takes_files: bool = False, **options: Any
) -> Proof:
    """`work` comes before the agent's own, which goes on if that leaves the task working."""
    edit = options.pop("card", None)

    def declare(card: Json) -> None:
        if not takes_files:  # A large file is slow to send.
            card["defaultInputModes"] = ["text/plain"]
        if edit:
            edit(card)

    options["card"] = declare
    target = {"thorough": True, "examples": True, **options.pop("target", {})}
    usual = {"base": ConversingAgent, "work": lambda task, prompt: None, "target": target}
    return agent_proof(name, fails, **usual | options)
