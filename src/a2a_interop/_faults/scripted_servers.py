"""Servers for trials of the whole protocol: the reference agent with one method changed."""

from collections.abc import Callable
from functools import partial

from a2a_interop._kit.hosting import Build
from a2a_interop._kit.script import Script
from a2a_interop._reference import stack as reference
from a2a_interop._reference.server.agent import Request
from a2a_interop._reference.server.full_agent import FullAgent
from a2a_interop._reference.server.tasks import Task
from a2a_interop._wire.lenient import Json


def serving(agent_type: Callable[[Json, Script], FullAgent]) -> Build:
    return partial(reference.build, agent_type=agent_type)


def editing_messages(edit: Callable[[Json], object]) -> Build:
    """A server that changes each message in place before its agent sees it."""

    class Editing(FullAgent):
        def _start(self, request: Request) -> Task:
            edit(request.params["message"])
            return super()._start(request)

    return serving(Editing)


def editing_parts(edit: Callable[[Json], Json | None]) -> Build:
    """`edit` gives what a part of a message becomes, or None to drop it."""
    return editing_messages(
        lambda message: message.update(parts=list(filter(None, map(edit, message["parts"]))))
    )


def editing_text(edit: Callable[[str], str]) -> Build:
    return editing_parts(lambda part: {"text": edit(part["text"])} if "text" in part else part)
