"""Whether the chunks of a streamed answer overwrite one another."""

from collections.abc import Iterator
from itertools import pairwise

from a2a_interop._core import INTEROP, Blocked, Finding, check
from a2a_interop._subjects.answers.carrier_checks import Turns, about, with_answers
from a2a_interop._subjects.answers.scenarios import streamed_answers
from a2a_interop._subjects.calls.prompts import AnsweredPrompt
from a2a_interop._subjects.calls.readability import events_in
from a2a_interop._text import quote
from a2a_interop._wire.lenient import as_object, as_text
from a2a_interop._wire.reply import parts_of, text_of

_FEWEST_JOINTS = 3


def _replacements(turn: AnsweredPrompt) -> list[list[str]]:
    """For each artifact that was never appended to, the texts that it held in turn."""
    texts: dict[str, list[str]] = {}
    appended = set()
    for kind, event in events_in(turn.outcome):
        if kind == "artifactUpdate":
            artifact_id = as_text(as_object(event.get("artifact")).get("artifactId"))
            texts.setdefault(artifact_id, []).append(text_of(parts_of(event.get("artifact"))))
            if event.get("append") is True:
                appended.add(artifact_id)
    return [list(filter(None, texts[each])) for each in texts if each not in appended]


def _is_running_text(pieces: list[str]) -> bool:
    """A draft or a progress line stands alone, and a model's tokens join at their spaces."""
    joints = list(pairwise(pieces))
    spaced = sum(one.endswith(" ") != other.startswith(" ") for one, other in joints)
    is_redrafted = any(len(one) > 3 and other.startswith(one[:4]) for one, other in joints[:1])
    ends_whole = len(pieces[-1]) > sum(map(len, pieces[:-1])) / 2
    is_spaced = len(joints) >= _FEWEST_JOINTS and spaced * 2 > len(joints)
    return is_spaced and not is_redrafted and not ends_whole


def overwritten_pieces(turn: AnsweredPrompt, turns: Turns) -> list[str]:
    others = {other.reply.answer for other in turns if other is not turn}
    for pieces in _replacements(turn):
        if len(pieces) > 1 and ("".join(pieces) in others or _is_running_text(pieces)):
            return pieces
    return []


@check(
    "carrier/not-overwritten",
    on=streamed_answers,
    level=INTEROP,
    spec="4.2.2",
    fix="Set append to true on each chunk of an artifact after the first.",
)
def not_overwritten(turns: Turns) -> Iterator[Finding]:
    """The pieces of one streamed text do not replace each other, leaving only the last.

    To replace a draft or a progress line is legal. Chunks count as pieces if they add up to the
    blocking answer, or join at their spaces as running text does.
    """
    streamed = [turn for turn in with_answers(turns) if turn.outcome.operation.streams]
    if not streamed:
        raise Blocked("there is no streamed answer to judge")
    for turn in streamed:
        if pieces := overwritten_pieces(turn, turns):
            expected = f"expected the chunks of {quote(''.join(pieces), 60)} to be appended"
            got = f"each replaced the one before, which leaves {quote(pieces[-1], 60)}"
            yield about(turn, f"{expected}, and {got}")
