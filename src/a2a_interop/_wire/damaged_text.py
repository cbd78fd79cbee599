"""Recognises text that was spoiled on its way out of an agent, whatever the agent meant to say."""

import re
from collections.abc import Sequence
from itertools import pairwise

from a2a_interop._text import packed

_SHORTEST_WORD = 4
_SHORTEST_REPEAT = 8
_SHORTEST_REPEATED_CHUNK = 12
# What the bytes 0x80 to 0xBF become when UTF-8 is read as Latin-1 or Windows-1252.
_TAIL = "[\x80-\xbf€‚ƒ„†‡ˆ‰Š‹ŒŽ•–—˜™š›œžŸ‘’“”…]"
_MOJIBAKE = re.compile(
    rf"[ÃÂ](?![‘’“”…»–—\xa0]){_TAIL}|â[€\x80]{_TAIL}|ð[Ÿ\x9f]{_TAIL}{{2}}"
    rf"|[a-z][ÄÅ](?![‘’“”…»–—\xa0]){_TAIL}|(?:[Ä-ÉÎ-Ñ×-Ù]{_TAIL}|[\xe0-\xef]{_TAIL}{{2}}){{2}}"
)
_LOST_CHARACTER = re.compile("[\ufffd\ud800-\udfff]")
_REPLACED_LETTERS = re.compile(r"\b[A-Za-z]+\?{2,4}[a-z]+\b")
_ESCAPED_LETTER = re.compile(r"[A-Za-z](?:\\u00[c-f][0-9a-f]|\\xc3\\x[89ab][0-9a-f])", re.I)
_CRASH_REPORT = re.compile(
    r"Traceback \(most recent call last\):|(?:\w+Error|panic): .{1,300}\n\s+(?:at |goroutine )"
    r"|(?:Error: )?(?:Type|Key|Value|Attribute|Index|Name|Runtime|Reference|Connection|Timeout)"
    r"Error: [^\n]{1,120}\Z|(?:500 )?Internal Server Error\.?\Z"
)
_STACK_TRACES = {
    "Python": re.compile(
        r'Traceback \(most recent call last\)|File "[^"\n]{1,300}", line \d+, in '
    ),
    "Go": re.compile(r"goroutine \d{1,12} \[running\]|\.go:\d{1,6} \+0x[0-9a-f]"),
    "Java": re.compile(r"at [\w$./<>@-]{1,300}+\([\w$]{1,100}+\.(?:java|kt|scala|groovy):\d+\)"),
    ".NET": re.compile(
        r"at [\w.`+<>|$\[\],]{1,300}+\([^()\n]{0,300}+\) in [^\n]{1,300}:line \d"
        r"|at (?<=   at )\w{1,100}+\.[\w.`+<>|$\[\],]{1,300}+\([^()\n:]{0,300}+\)"
    ),
    "Node.js": re.compile(
        r"at (?<=[ \t\n]{2}at )(?:[\w$.<>\[\] ]{1,200}+\()?"
        r"(?:[^\s()]{1,300}\.[cm]?[jt]sx?|node:[\w/]{1,100}+):\d{1,9}:\d"
    ),
}
_STRINGIFIED_NOTHING = re.compile(
    r"[\u200b-\u200d\u2060\ufeff\x00\s]+"
    r"|None|null|undefined|\[object \w+\]|<(?:[\w.]+ )*object(?: [\w.<>]+)? at 0x[0-9a-f]+>"
)


def garbled_part(text: str, prompt: str) -> str | None:
    """The stretch of `text` that was decoded or escaped wrongly, if any."""
    # An answer that holds JSON or code may rightly escape what it quotes.
    is_prose = not re.search("[{`]", text)
    # The tests spare a long text the slow searches.
    may_match = {
        _LOST_CHARACTER: not text.isascii(),
        _MOJIBAKE: not text.isascii(),
        _REPLACED_LETTERS: is_prose and "??" in text,
        _ESCAPED_LETTER: is_prose and "\\" in text,
    }
    for pattern in filter(may_match.get, may_match):
        if (match := pattern.search(text)) and not pattern.search(prompt):
            return text[max(0, match.start() - 20) : match.end() + 20]
    return _garbled_quotation(text, prompt, is_prose=is_prose)


def _garbled_quotation(text: str, prompt: str, *, is_prose: bool) -> str | None:
    """We know what we sent, so here more kinds of damage can be told from the agent's own words."""
    if prompt.isascii() or prompt in text:
        return None
    for how in ["replace"] + ["backslashreplace"] * is_prose:
        in_latin_1 = prompt.encode("latin-1", how).decode("latin-1")
        if in_latin_1 in text and re.search("[A-Za-z]", prompt):
            return in_latin_1
    manglings = ["replace", "ignore"] + ["backslashreplace"] * is_prose
    words: list[str] = re.findall(r"[A-Za-z]+[^\x00-\x7f]+[A-Za-z]{2,}", prompt)
    for word in words:
        spoiled = [word.encode("ascii", how).decode() for how in manglings]
        spoiled += [word.encode().decode("ascii", "replace").replace("\ufffd", "?")]
        spoiled += [word.encode().decode(each, "replace") for each in ("cp437", "mac_roman")]
        for each in spoiled:
            if len(each) > 4 and word not in text and re.search(rf"\b{re.escape(each)}\b", text):
                return each
    return None


def is_stringified_nothing(text: str) -> bool:
    """What a program prints when it turns the wrong value into text."""
    return _STRINGIFIED_NOTHING.fullmatch(text.strip()) is not None


def is_crash_report(text: str) -> bool:
    """What a program prints when it fails."""
    return _CRASH_REPORT.match(text.strip()) is not None


def stack_trace_in(text: str) -> str | None:
    """The language of a stack trace anywhere in `text`, which may be JSON."""
    text = text.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')
    return next((name for name, frame in _STACK_TRACES.items() if frame.search(text)), None)


def repeated_whole(text: str) -> str | None:
    """The text that `text` holds two or three times over. More often is a pattern, not a slip."""
    bare = packed(text)
    period = (bare + bare).find(bare, 1)
    if period >= _SHORTEST_REPEAT and len(bare) in (2 * period, 3 * period):
        return text.strip()[: len(text.strip()) * period // len(bare)].strip()
    return None


def repeated_chunk(chunks: Sequence[str]) -> str | None:
    """A chunk that a later one repeats, in the ways that streaming code goes wrong."""
    chunks = [chunk for chunk in chunks if chunk.strip()]
    if len(chunks) < 2:
        return None
    if len(set(chunks)) == 1:
        return chunks[0] if len(chunks) == 2 and len(chunks[0].strip()) >= _SHORTEST_WORD else None
    pairs = list(pairwise(chunks))
    is_cumulative = all(later.startswith(earlier) for earlier, later in pairs)
    if is_cumulative and (len(pairs) > 1 or len(chunks[0]) >= _SHORTEST_WORD):
        return chunks[0]
    if chunks[::2] == chunks[1::2]:
        return chunks[0]
    *earlier, last = map(packed, chunks)
    is_summary = last != earlier[-1] and not earlier[-1].endswith(last)
    if is_summary and len(last) >= _SHORTEST_REPEAT and "".join(earlier).endswith(last):
        return chunks[-1]
    twins = (a for a, b in pairs if a == b and len(a) >= _SHORTEST_REPEATED_CHUNK and " " in a)
    twin = next(twins, None)
    return twin if twin and chunks.count(twin) == 2 and "\n" not in twin else None
