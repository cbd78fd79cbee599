"""What a case is: one way to answer, and what the caller's code should get from it."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from a2a_interop._reference.cases.turn import FOLLOW_UP, PROMPT, Addresses, Step, Turn
from a2a_interop._text import quote
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CARD_PATH, Binding

Mode = Literal["blocking", "streaming"]
BLOCKING: tuple[Mode, ...] = ("blocking",)
STREAMING: tuple[Mode, ...] = ("streaming",)
BOTH = BLOCKING + STREAMING


@dataclass(frozen=True)
class Answer:
    """Exactly these pieces, in order. White space may part them, and must set `remark` apart."""

    pieces: tuple[str, ...]
    remark: str = ""
    or_failure: bool = False

    def __str__(self) -> str:
        wanted = " then ".join(map(quote, self.pieces)) or "an empty answer"
        return f"{wanted} or an error" if self.or_failure else wanted


def answer(*pieces: str, remark: str = "", or_failure: bool = False) -> Answer:
    return Answer(pieces, remark, or_failure)


@dataclass(frozen=True)
class Failure:
    reason: str = ""

    def __str__(self) -> str:
        return f"a failure that says {quote(self.reason)}" if self.reason else "a failure"


@dataclass(frozen=True)
class Wait:
    question: str = ""

    def __str__(self) -> str:
        return f"a wait that asks {quote(self.question)}" if self.question else "a wait"


@dataclass(frozen=True)
class Unfinished:
    def __str__(self) -> str:
        return "an error or an unfinished task"


@dataclass(frozen=True)
class Glimpse:
    """This text, while the call is still running."""

    text: str

    def __str__(self) -> str:
        return f"{quote(self.text)} before the stream ends"


Expectation = Answer | Failure | Wait | Unfinished | Glimpse
Play = Callable[[Turn], Iterable[Step]]


def plain_frame(data: str) -> Iterable[bytes]:
    return ["".join(f"data: {line}\n" for line in data.split("\n")).encode() + b"\n"]


def compact_json(document: Json) -> str:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True, eq=False)
class ClientCase:
    play: Play
    check: str
    expects: Expectation
    """For the last message."""
    modes: tuple[Mode, ...] = BLOCKING
    needs: tuple[str, ...] = ()
    """Features, as stack.toml names them."""
    follows_up: bool = False
    stalls: bool = False
    first_poll_sees: int = 0
    """A client that asks not to wait gets one event, and then this many at its first poll."""
    only_current: bool = False
    """It has no meaning in protocol 0.3."""
    binding: Binding = Binding.JSONRPC
    headers: Mapping[str, str] = field(default_factory=dict)
    """Credentials that the caller is given."""
    card_path: str = CARD_PATH
    card_is_private: bool = False
    offers_streaming: bool = True
    card: Callable[[Json, Addresses], Json] = lambda card, addresses: card
    spelling: Callable[[Json], str] = compact_json
    framing: Callable[[str], Iterable[bytes]] = plain_frame
    """An event's data as writes to the socket."""
    media_type_suffix: str = ""

    @property
    def id(self) -> str:
        return self.play.__name__.replace("_", "-")

    @property
    def explanation(self) -> str:
        return " ".join((inspect.getdoc(self.play) or "").split())

    @property
    def prompts(self) -> list[str]:
        return [PROMPT, FOLLOW_UP] if self.follows_up else [PROMPT]


CASES: dict[str, ClientCase] = {}


def cases_of(check: str, **defaults: Any) -> Callable[..., Callable[[Play], ClientCase]]:
    """The decorator for one check's cases. It takes the expectation, then its other fields."""

    def with_settings(expects: Expectation, **settings: Any) -> Callable[[Play], ClientCase]:
        def register(play: Play) -> ClientCase:
            case = ClientCase(play, check, expects, **defaults | settings)
            if CASES.setdefault(case.id, case) is not case:
                raise ValueError(f"the case id {case.id} is taken")
            return case

        return register

    return with_settings
