"""Reads a reply that a model may have worded. In doubt, it accuses nobody."""

import base64
import json
import re
from collections.abc import Iterable
from contextlib import suppress

from a2a_interop._wire.lenient import Json, as_object, as_text
from a2a_interop._wire.reply import Carrier, Reply

_PLACEHOLDERS = {"none", "null", "nil", "undefined"}
_ALL_IS_WELL = re.compile(
    r"\b(?:no|without(?: any)?|not an?|0|zero) (?:problem|worries|error|issue|trouble|failure)s?\b"
    r"|\b(?:do not|don.t) hesitate\b|\bthanks again\b",
    re.IGNORECASE,
)
# Wide on purpose: nearly every apology has a negation, a regret or a later time.
_TROUBLE = re.compile(
    r"n['’]t\b|[⚠❌✗]|\b[45]\d\d\b|error|exception|fail|time[ds]?[ -]?out|\b(?:"
    r"not?|never|nothing|nobody|neither|cannot|cant|without|false|down|off|out|away|busy|dead|gone"
    r"|closed|lost|broke|broken|stuck|hung|silent|empty|blank|slow|late|later|again|soon|shortly"
    r"|instead|afraid|alas|oops|wrong|bad|only|but|however|although|cut|gave up|too long"
    r"|un(?!til\b|der|i)\w{3,}|in(?:complete|accessible|valid|active|operative)|(?:"
    r"sorr|apolog|regret|sad|trouble|problem|issue|difficult|outage|offline|maint|retr[yi]|refus"
    r"|reject|declin|den[iy]|cancel|abort|interrupt|disconnect|disrupt|crash|stall|stop|miss|partial"
    r"|fall(?:ing)? ?back|degrad|temporar|delay|glitch|hiccup|snag|overload|warn|fault|impossible"
    r"|struggl|wait)\w*)\b",
    re.IGNORECASE,
)
# Common in English, and no word of its neighbours.
_ENGLISH = re.compile(
    r"\b(?:the|you|your|it|this|that|these|here|there|have|are|and|with|for|from|says|said|done"
    r"|all|everything|fine|answer|result|request|completed?|finished|success\w*|thanks?|today)\b"
    r"|^\W*ok(?:ay)?\W*$",
    re.IGNORECASE,
)
_WORDS_TO_ONE_OF_ENGLISH = 8


def said_in(reply: Reply) -> str:
    """What a careful caller reads. A tool's result in the task's history is no part of it."""
    carriers = (Carrier.MESSAGE, Carrier.ARTIFACT, Carrier.STATUS)
    is_in_history = reply.carrier is Carrier.HISTORY
    groups = [reply.parts] if is_in_history else map(reply.parts_in, carriers)
    return "\n".join(filter(None, ("".join(map(_text_of, parts)) for parts in groups)))


def _text_of(part: Json) -> str:
    # ADK's note of a handover becomes the artifact if the sub-agent then says nothing.
    if as_object(part.get("data")).get("name") == "transfer_to_agent":
        return ""
    if "data" in part:
        return f" {json.dumps(part['data'], ensure_ascii=False)} "
    with suppress(ValueError):
        if raw := base64.b64decode(as_text(part.get("raw"))):
            return f" {raw.decode()} "
    return as_text(part.get("text"))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def holds(text: str, wanted: str) -> bool:
    """Letter case, spaces and punctuation make no difference."""
    return bool(letters := "".join(_words(wanted))) and letters in "".join(_words(text))


def without(text: str, quotations: Iterable[str]) -> str:
    for each in sorted(filter(None, map(str.strip, quotations)), key=len, reverse=True):
        text = re.sub(rf"(?i)(?<!\w){re.escape(each)}(?!\w)", " ", text)
    return text


def label_of(answer: str) -> str:
    """As in "The specialist says:", which is the program's and tells nothing of the language."""
    label, colon, _ = answer.partition(":")
    return label if colon else ""


def adds_nothing(text: str, *known: str) -> bool:
    """Each of its words is in one of the `known` texts. A symbol may be a warning."""
    has_a_symbol = any(each > "\u2100" and each not in "".join(known) for each in text)
    return not has_a_symbol and set(_words(text)) <= {*_words(" ".join(known)), *_PLACEHOLDERS}


def names_trouble(text: str, prompts: Iterable[str]) -> bool:
    return bool(_TROUBLE.search(_ALL_IS_WELL.sub(" ", without(text, prompts))))


def is_english(text: str) -> bool:
    """Only then does it mean anything that we found no word for trouble."""
    is_latin = all(each.isascii() for each in text if each.isalpha())
    common = len(_ENGLISH.findall(text))
    return is_latin and common > 0 and common * _WORDS_TO_ONE_OF_ENGLISH >= len(_words(text))
