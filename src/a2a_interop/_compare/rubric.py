"""Scores a draft by the rules in the file. The same text always gets the same marks."""

import re
import unicodedata
from collections.abc import Iterator

from a2a_interop._compare.briefs import Brief, Rubric
from a2a_interop._compare.comparison import Draft, Facts, Marks, RubricPart
from a2a_interop._text import plural, quote

# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_EDGE = rf"[^\W{_UNSPACED}]"
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_ADDRESS = re.compile(r"(?:https?://|\b10\.\d{4,9}/)[^\s<>\"\])]+", re.IGNORECASE)
_MARKER = re.compile(r"\[\^?([1-9]\d{0,2})\]")
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+\S", re.MULTILINE)
_BEFORE_A_HEADING = "#*_ \t0123456789.)"

_Part = tuple[str, float, str]


def marked(draft: Draft, brief: Brief, rubric: Rubric) -> Draft:
    """A failure gets no marks, and nor does an answer to which no rule applies."""
    text = unicodedata.normalize("NFC", draft.text) if draft.is_answer else ""
    sources = _sources_in(text)
    weights = rubric.weights.model_dump()
    parts = [
        RubricPart(name=name, weight=weights[name], score=round(score, 4), detail=detail)
        for name, score, detail in (_parts(text, len(sources), brief, rubric) if text else ())
        if weights[name]
    ]
    marks = None
    if parts:
        mean = sum(each.weight * each.score for each in parts) / sum(each.weight for each in parts)
        marks = Marks(score=round(mean, 4), parts=parts)
    # To repeat a source that the brief gave takes no search.
    is_unfounded = bool(sources - _sources_in(brief.text)) and _made_no_search(draft.facts, rubric)
    update = {"rubric": marks, "citations": len(sources), "cites_without_search": is_unfounded}
    return draft.model_copy(update=update)


def _made_no_search(facts: Facts, rubric: Rubric) -> bool:
    if facts.tools and rubric.search_tools:
        return set(map(str.casefold, facts.tools)).isdisjoint(map(_folded, rubric.search_tools))
    return facts.tool_calls == 0


def _sources_in(text: str) -> set[str]:
    """A numbered reference and its address are one source, so only the commoner kind counts."""
    prose = _CODE.sub(" ", text)
    addresses = {each.rstrip(".,;:!?*_/") for each in _ADDRESS.findall(prose)}
    return max(addresses, set(_MARKER.findall(prose)), key=len)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").casefold().split())


def _parts(text: str, sources: int, brief: Brief, rubric: Rubric) -> Iterator[_Part]:
    if rubric.min_words or rubric.max_words:
        yield _length(text, rubric)
    folded = _folded(text)
    required = {
        quote(words): _folded(words) in folded for words in (*rubric.contains, *brief.contains)
    }
    for pattern in filter(None, (rubric.matches, brief.matches)):
        required[f"a match for {quote(pattern.pattern)}"] = bool(pattern.search(text))
    yield from _share("required", required, "lacks")
    absent = {
        quote(words): not re.search(rf"(?<!{_EDGE}){re.escape(_folded(words))}(?!{_EDGE})", folded)
        for words in (*rubric.forbidden, *brief.forbidden)
    }
    yield from _share("forbidden", absent, "says")
    yield from _share("structure", dict(_structure(text, rubric)), "lacks")
    if wanted := rubric.min_citations:
        yield "citations", min(1, sources / wanted), f"{plural(sources, 'source')} of {wanted}"


def _length(text: str, rubric: Rubric) -> _Part:
    words = sum(any(map(str.isalnum, token)) for token in _TOKEN.findall(text))
    counted = plural(words, "word")
    if rubric.max_words and words > rubric.max_words:
        return "length", rubric.max_words / words, f"{counted}, over {rubric.max_words}"
    if rubric.min_words and words < rubric.min_words:
        return "length", words / rubric.min_words, f"{counted}, under {rubric.min_words}"
    return "length", 1, counted


def _structure(text: str, rubric: Rubric) -> Iterator[tuple[str, bool]]:
    titles = {_title(line) for line in text.splitlines()} if rubric.headings else set()
    for heading in rubric.headings:
        yield f"the heading {quote(heading)}", _title(heading) in titles
    if wanted := rubric.min_paragraphs:
        blocks = re.split(r"\n[ \t]*\n", text)
        prose = [each for each in blocks if each.strip() and not re.fullmatch(r"\s*#.*\s?", each)]
        yield plural(wanted, "paragraph"), len(prose) >= wanted
    if wanted := rubric.min_list_items:
        yield plural(wanted, "list item"), len(_LIST_ITEM.findall(text)) >= wanted


def _title(line: str) -> str:
    return _folded(line.partition(":")[0].lstrip(_BEFORE_A_HEADING).rstrip("#*_ \t"))


def _share(name: str, is_met: dict[str, bool], verb: str) -> Iterator[_Part]:
    if is_met:
        unmet = [rule for rule, met in is_met.items() if not met]
        detail = f"{verb} {', '.join(unmet)}" if unmet else f"{plural(len(is_met), 'rule')} met"
        yield name, 1 - len(unmet) / len(is_met), detail
