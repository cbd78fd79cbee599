"""Makes text from an agent safe to show."""

import re

# Controls, lone surrogates, bidirectional overrides and the code points that XML forbids.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def visible(text: str) -> str:
    """Spell out each character that a terminal or parser would act on. Keeps tabs and newlines."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n").replace("\t", "\\t")


def packed(text: str) -> str:
    """Without white space, which SDKs add as they join the parts of an answer."""
    return "".join(text.split())


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit + 1:
        return text
    return f"{text[:limit]}… ({len(text) - limit:,} more characters)"


def quote(value: object, limit: int = 160) -> str:
    """A value as it should stand inside a one-sentence message."""
    return f'"{one_line(shorten(str(value), limit))}"'


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def fenced(text: str, language: str = "") -> str:
    """A block of Markdown that no backticks within can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
