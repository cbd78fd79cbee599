"""Assembles an agent's reply from its events, and finds the answer in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text
from a2a_interop._wire.protocol import AGENT, SETTLED_STATES


class Carrier(StrEnum):
    """Where an answer can sit, in the order that a careful reader looks."""

    MESSAGE = "message"
    ARTIFACT = "artifact"
    STATUS = "status"
    HISTORY = "history"


def text_of(parts: Iterable[Json]) -> str:
    return "".join([text for part in parts if isinstance(text := part.get("text"), str)])


def parts_of(holder: object) -> list[Json]:
    """The parts of a message or artifact."""
    return as_objects(as_object(holder).get("parts"))


def _has_content(part: Json) -> bool:
    has_other = "data" in part or part.get("raw") or part.get("url")
    return bool(has_other or as_text(part.get("text")).strip())


def settles(document: object, *, is_first: bool) -> bool:
    """Whether an event, as any HTTP dialect spells it, may be the last of its stream."""
    envelope = as_object(document)
    event = as_object(envelope.get("result", envelope))
    if envelope.get("error") is not None:
        return True
    if "message" in event or event.get("kind") == "message":
        return is_first
    holder = as_object(event.get("task") or event.get("statusUpdate") or event)
    state = as_text(as_object(holder.get("status")).get("state")).removeprefix("TASK_STATE_")
    state = state.upper().replace("-", "_").replace("CANCELLED", "CANCELED")
    return f"TASK_STATE_{state}" in SETTLED_STATES


@dataclass
class Reply:
    """What a stream of 1.0 StreamResponse objects adds up to. A blocking reply is one event."""

    task_id: str = ""
    context_id: str = ""
    state: str = ""
    message: Json | None = None
    artifacts: dict[str, list[Json]] = field(default_factory=dict)
    """Each artifact's parts, by id."""
    status_message: Json | None = None
    """The message on the latest status."""
    progress: list[Json] = field(default_factory=list)
    """Messages on statuses that a later status replaced."""
    history: list[Json] = field(default_factory=list)

    @classmethod
    def of(cls, events: Iterable[object]) -> "Reply":
        reply = cls()
        for event in events:
            reply.add(as_object(event))
        return reply

    def add(self, event: Json) -> None:
        if message := as_object(event.get("message")):
            self.message = message
            self._note_ids(message.get("taskId"), message)
        if task := as_object(event.get("task")):
            self._add_task(task)
        if update := as_object(event.get("statusUpdate")):
            self._note_ids(update.get("taskId"), update)
            self._set_status(as_object(update.get("status")))
        if update := as_object(event.get("artifactUpdate")):
            self._note_ids(update.get("taskId"), update)
            artifact = as_object(update.get("artifact"))
            parts = self.artifacts.setdefault(as_text(artifact.get("artifactId")), [])
            if update.get("append") is not True:
                parts.clear()
            parts.extend(parts_of(artifact))

    def _add_task(self, task: Json) -> None:
        self._note_ids(task.get("id"), task)
        self._set_status(as_object(task.get("status")))
        self.history = as_objects(task.get("history")) or self.history
        snapshot: dict[str, list[Json]] = {}
        for artifact in as_objects(task.get("artifacts")):
            snapshot.setdefault(as_text(artifact.get("artifactId")), []).extend(parts_of(artifact))
        self.artifacts |= snapshot

    def _note_ids(self, task_id: object, holder: Json) -> None:
        self.task_id = self.task_id or as_text(task_id)
        self.context_id = self.context_id or as_text(holder.get("contextId"))

    def _set_status(self, status: Json) -> None:
        message = as_object(status.get("message")) or None
        if self.status_message and self.status_message != message:
            self.progress.append(self.status_message)
        self.state, self.status_message = as_text(status.get("state")), message

    @property
    def is_settled(self) -> bool:
        """The agent has finished, or waits for the caller."""
        return self.state in SETTLED_STATES if self.state else self.message is not None

    def parts_in(self, carrier: Carrier) -> list[Json]:
        match carrier:
            case Carrier.MESSAGE:
                return parts_of(self.message)
            case Carrier.ARTIFACT:
                return [part for parts in self.artifacts.values() for part in parts]
            case Carrier.STATUS:
                return parts_of(self.status_message)
            case Carrier.HISTORY:
                # A status message that was replaced is what a task's history keeps.
                messages = self.history + self.progress
                latest = messages[-1] if messages else {}
                return parts_of(latest) if latest.get("role") == AGENT else []

    def text_in(self, carrier: Carrier) -> str:
        return text_of(self.parts_in(carrier))

    @property
    def carrier(self) -> Carrier | None:
        """The first carrier that holds anything but blank text."""
        for carrier in Carrier:
            if any(map(_has_content, self.parts_in(carrier))):
                return carrier
        return None

    @property
    def parts(self) -> list[Json]:
        return self.parts_in(self.carrier) if self.carrier else []

    @property
    def answer(self) -> str:
        return text_of(self.parts)
