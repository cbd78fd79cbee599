"""Tells a clarifying question from an answer, even from one that ends with a polite offer."""

import re

from a2a_interop._wire.protocol import State
from a2a_interop._wire.reply import Carrier, Reply

_LONGEST = 600
_SENTENCE_END = re.compile(r"(?<=[.!?؟])\s+|(?<=[。！？])|\n")
_ASKS = re.compile(
    r"[?？؟]\W*$|^\W*please\s+(?:clarify|specify|provide|tell|confirm|rephrase|let me know wh)"
    r"|\bI(?:.ll| will)? need (?:to know|(?:\w+ ){0,3}(?:information|details?|context))\b",
    re.IGNORECASE,
)
_OFFERS_MORE = re.compile(
    r"\b(?:(?:any|some)thing|what) else|\bany (?:other|more|further)\b|\blet me know if\b"
    r"|\b(?:how|what) (?:can|may) I (?:help|assist|do for)|\bdoes (?:that|this) (?:help|answer)"
    r"|\b(?:know|hear|learn) more\b",
    re.IGNORECASE,
)
_WANTS_CLARITY = re.compile(
    r"\b(?:you (?:please )?(?:clarify|specify|rephrase)|you mean|more specific|referring to)\b"
    r"|\bplease (?:clarify|specify|rephrase)\b",
    re.IGNORECASE,
)
# What a model says around its question, and that answers nothing.
_COURTESY = re.compile(
    r"^\W*(?:[^\W\d]+!|sure|certainly|of course|ok(?:ay)?|got it|hello|hi|thanks|thank you)\W*$"
    r"|\b(?:sorry|help|not sure|understand|unclear|ambiguous|depends|several|more than one"
    r"|for example|question|before I|once I|I need)\b|^\s*(?:[-*•]|\d\.)",
    re.IGNORECASE,
)


def is_question(text: str) -> bool:
    """It asks something, and says nothing else of substance."""
    if len(text) > _LONGEST:
        return False
    sentences = [each for each in _SENTENCE_END.split(text) if each.strip()]
    sentences = [each for each in sentences if not _OFFERS_MORE.search(each)]
    asking = [each for each in sentences if _ASKS.search(each)]
    if any(map(_WANTS_CLARITY.search, asking)):
        return True
    return bool(asking) and all(each in asking or _COURTESY.search(each) for each in sentences)


def asks_back(reply: Reply) -> bool:
    """Many agents complete the task, or send a message, whatever their model said."""
    if reply.state == State.INPUT_REQUIRED and reply.carrier is not Carrier.ARTIFACT:
        return True
    is_text = all("text" in part for part in reply.parts)
    may_ask = reply.state in ("", State.COMPLETED, State.INPUT_REQUIRED)
    return may_ask and is_text and is_question(reply.answer)
