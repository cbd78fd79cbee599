"""Finds known defects by what a user has at hand: an id, a stack's name or an error's text."""

import re
from difflib import SequenceMatcher

from a2a_interop._defects.entries import Defect, Withdrawn, shipped
from a2a_interop._defects.sources import is_behind, our_stacks, stacks_with
from a2a_interop._errors import UsageError
from a2a_interop._results import VIA
from a2a_interop._stacks.gateway import shipped_gateways
from a2a_interop._text import quote
from a2a_interop._user_files import suggestion

LONGEST_TEXT = 100_000
_VARYING = re.compile(
    r"\w+://[^\s'\"]+|\b[\w.-]+:\d{2,5}\b|\b(?=[a-f-]*\d)[0-9a-f]{8}[0-9a-f-]*\b|\\[nt]"
)
_FEWEST_WORDS = 4
_QUOTED = re.compile(r'"([^"]+)"')


def by_id(name: str) -> Defect | Withdrawn | None:
    """A merged entry answers to the ids of its parts."""
    ids: dict[str, Defect | Withdrawn] = {each.id: each for each in shipped().withdrawn}
    ids |= {old: each for each in shipped().defect for old in (each.id, *each.former_ids)}
    return ids.get(name)


def of_stack(name: str) -> list[Defect]:
    """As a client, server, middle or gateway. A variant or a version counts as its stack."""
    wanted = re.split("[+@]", name.strip().lower())[0]
    gateways = {each.name: each for each in shipped_gateways()}
    if gateway := gateways.get(wanted):
        return [each for each in shipped().defect if is_behind(each, gateway)]
    if wanted not in (names := sorted({*gateways, *(each.name for each in our_stacks())})):
        raise UsageError(f"no stack named {quote(name)}; {suggestion(wanted, names)}")
    roles = {wanted, VIA + wanted}
    return [each for each in shipped().defect if roles & {s.name for s in stacks_with(each)}]


def by_error(text: str) -> list[Defect]:
    """The likeliest comes first. Hosts, ids, quotes, letter case and line breaks do not count."""
    words, one_line = _words(text), " ".join(text.split())
    scores = {each.id: _score(each, words, one_line) for each in shipped().defect}
    best = max(scores.values(), default=0)
    found = (each for each in shipped().defect if scores[each.id] >= max(best / 2, 1))
    return sorted(found, key=lambda each: -scores[each.id])


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:\.\d+)*", _VARYING.sub(" ", text.lower()))


def _score(defect: Defect, words: list[str], line: str) -> int:
    """How many words of one of its errors the text has."""
    if len(line) < 1_000 and any(each.message.search(line) for each in defect.signatures):
        return len(words)
    errors = defect.errors or [
        each for each in _QUOTED.findall(defect.symptom) if len(_words(each)) >= _FEWEST_WORDS
    ]
    return max((_shared(_words(error), words) for error in errors), default=0)


def _shared(error: list[str], words: list[str]) -> int:
    """Nearly all of the error must be in the text, or the text must be a telling part of it."""
    blocks = SequenceMatcher(None, error, words, autojunk=False).get_matching_blocks()
    shared = sum(block.size for block in blocks if block.size > 1 or len(error) == 1)
    is_most_of_the_error = shared >= len(error) * 0.8
    is_a_part = shared == len(words) >= _FEWEST_WORDS
    is_named = _is_a_type(words) and words[0] in error
    return max(shared, 1) if error and (is_most_of_the_error or is_a_part or is_named) else 0


def _is_a_type(words: list[str]) -> bool:
    """Such as A2AClientTimeoutError, by itself."""
    return len(words) == 1 and bool(re.fullmatch(r"\w{4,}(error|exception)", words[0]))
