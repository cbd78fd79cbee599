"""Recognises the keys of well-known services by their shape, where nobody told us the key."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_CUT_SHORT = r"(?=… \([\d,]+ more characters\))"
_LINE_END = r"(?:\s|\\{1,4}[nr])"


def _shape(prefix: str, characters: str, least: int) -> re.Pattern[str]:
    """It also matches the beginning of a key, where a quotation of ours was cut."""
    body = rf"{characters}{{{least},}}+|{characters}{{4,}}+{_CUT_SHORT}"
    return re.compile(rf"{prefix}(?:{body})", re.ASCII)


# Each opens with plain text, which is quick to search for.
_SHAPES = [
    ("an Anthropic key", _shape("sk-ant-", r"[\w-]", 20)),
    ("a key in OpenAI's format", _shape("sk-(?!ant-)", r"[\w-]", 20)),
    ("a Google API key", _shape("AIza", r"[\w-]", 30)),
    ("a Google access token", _shape(r"ya29\.", r"[\w.-]", 30)),
    ("an AWS access key", _shape("A[KS]IA", "[A-Z0-9]", 16)),
    ("a Bedrock key", _shape("ABSK", "[A-Za-z0-9+/=]", 100)),
    ("a Bedrock key", _shape("bedrock-api-key-", "[A-Za-z0-9+/=]", 40)),
    ("a Groq key", _shape("gsk_", "[A-Za-z0-9]", 40)),
    ("an xAI key", _shape("xai-", "[A-Za-z0-9]", 60)),
    ("a Hugging Face token", _shape("hf_", "[A-Za-z0-9]", 30)),
    ("a GitHub token", _shape("gh[opsur]_", "[A-Za-z0-9]", 30)),
    ("a GitHub token", _shape("github_pat_", r"\w", 40)),
    ("a Slack token", _shape("xox[abpr]-", "[A-Za-z0-9-]", 20)),
    ("a Stripe key", _shape("sk_live_", "[A-Za-z0-9]", 20)),
]
# These are told by what stands before them, or by a mark in their middle.
_AWS_SECRET = re.compile(
    r"(?:ecret_access_key|ECRET_ACCESS_KEY|ecretAccessKey)[\s\\\"':=]{1,12}([A-Za-z0-9+/]{40,}+)"
)
_AZURE_BY_NAME = re.compile(r"(?:api[-_]key|API[-_]KEY)[\s\\\"':=]{1,12}([0-9a-f]{32})\b")
_AZURE_MARK, _BEFORE_THE_MARK = re.compile("JQQJ99[A-Za-z0-9]{18,26}"), 52
_PRIVATE = re.compile(
    rf"-----BEGIN [A-Z ]{{0,12}}PRIVATE KEY-----{_LINE_END}*+"
    rf"([A-Za-z0-9+/]{{16}}(?:[A-Za-z0-9+/=]|{_LINE_END})*+)"
)
_IN_CONTEXT = [
    ("an AWS secret key", _AWS_SECRET),
    ("an API key", _AZURE_BY_NAME),
    ("a private key", _PRIVATE),
]

# As in "task-…", or within base64. An escape, such as \n or %20, ends a word.
_WITHIN_A_WORD = re.compile(
    r"(?<=[A-Za-z0-9+/])(?<!\\[nrt])(?<!%[0-9A-Fa-f]{2})(?<!\\u[0-9A-Fa-f]{4})"
)
_JUST_WORDS = re.compile(r"sk(?:[-_](?:[A-Za-z]{1,15}|\d{1,8})(?![A-Za-z0-9]))++[-_]?")
_PLACEHOLDER = re.compile(r"example|placeholder|your[-_]|[-_]here$|x{8}", re.IGNORECASE)
# A signed link names its key, and gives nothing away by that.
_IN_A_SIGNED_LINK = ("Credential=", "AWSAccessKeyId=")


class Key(NamedTuple):
    name: str
    """As in "got a Google API key"."""
    text: str
    start: int
    is_harmless: bool = False

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)


def keys_in(text: str) -> Iterator[Key]:
    """All that look like one, for output that is better hidden once too often."""
    for name, shape in _SHAPES:
        for match in shape.finditer(text):
            key, start = match[0], match.start()
            if not _WITHIN_A_WORD.match(text, start) and not _JUST_WORDS.fullmatch(key):
                yield Key(name, key, start, text.endswith(_IN_A_SIGNED_LINK, 0, start))
    for name, shape in _IN_CONTEXT:
        for match in shape.finditer(text):
            yield Key(name, match[1], match.start(1))
    for match in _AZURE_MARK.finditer(text):
        start = match.start() - _BEFORE_THE_MARK
        if start >= 0 and (key := text[start : match.end()]).isalnum():
            yield Key("an Azure key", key, start, bool(_WITHIN_A_WORD.match(text, start)))


def real_keys_in(text: str) -> Iterator[Key]:
    """Without those that a manual shows in place of a key."""
    return (key for key in keys_in(text) if not (key.is_harmless or _PLACEHOLDER.search(key.text)))
