"""A topic binds scenarios to the checks that read them.

Put a module in `_conformance/topics/`, and the engine finds it:

    @topic(card.shape, card.caching, card_only=True)
    async def static_card(session: Session) -> None:
        session.judge(ServedCard(session.card, session.card_exchange))

    @line_topic(task.unknown_id)
    async def unknown_task(session: Session, line: Line) -> None:
        session.judge(await line.call(Operation.GET_TASK, {"id": new_id()}))

All topics run side by side, once the card is read. `session.judge(seen)` evaluates the topic's
checks, or only those named after `seen`. In a line topic the results carry the line's `case` and
`binding`. A topic that raises `Blocked` or `Unsupported` gives that verdict to each of its checks
that has no result yet, and so do a missing card, a closed line, the deadline and the message cap.
Any other exception gives `error`. A topic that returns leaves its other checks without a result,
which is right for a check that does not apply.
"""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from a2a_interop._conformance import topics
from a2a_interop._core.check import Check

if TYPE_CHECKING:
    from a2a_interop._peers.agent import Session
    from a2a_interop._peers.endpoint import Endpoint

TargetRun = Callable[["Session"], Awaitable[None]]
LineRun = Callable[["Session", "Endpoint"], Awaitable[None]]


@dataclass(frozen=True)
class Topic:
    checks: tuple[Check[Any], ...]
    run: Callable[..., Awaitable[None]]
    per_line: bool = False
    card_only: bool = False
    needs_open_line: bool = True
    last: bool = False
    platforms: tuple[str, ...] = ()
    """If any, it runs only for a target on one of these."""


_TOPICS: list[Topic] = []


def topic(
    *checks: Check[Any],
    card_only: bool = False,
    last: bool = False,
    platforms: tuple[str, ...] = (),
) -> Callable[[TargetRun], TargetRun]:
    """Run once a target.

    `card_only` says that it calls no operation, so that it runs under `--card-only` too.
    `last` makes it wait for all other topics.
    """

    def register(run: TargetRun) -> TargetRun:
        _TOPICS.append(Topic(checks, run, card_only=card_only, last=last, platforms=platforms))
        return run

    return register


def line_topic(
    *checks: Check[Any],
    needs_open_line: bool = True,
    last: bool = False,
    platforms: tuple[str, ...] = (),
) -> Callable[[LineRun], LineRun]:
    """Run once for each interface that we can call.

    It starts once the line has taken our first requests, and is blocked if they were denied or
    not served. With `needs_open_line=False` it starts at once, whatever becomes of them.
    """

    def register(run: LineRun) -> LineRun:
        _TOPICS.append(
            Topic(
                checks,
                run,
                per_line=True,
                needs_open_line=needs_open_line,
                last=last,
                platforms=platforms,
            )
        )
        return run

    return register


def all_topics() -> list[Topic]:
    # The first conversation is registered first, so that it has first call on the message cap.
    importlib.import_module(f"{topics.__name__}.opening")
    for module in pkgutil.iter_modules(topics.__path__, f"{topics.__name__}."):
        importlib.import_module(module.name)
    return _TOPICS
