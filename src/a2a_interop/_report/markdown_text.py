"""Writes Markdown in which an agent's words stay words."""

import re
from collections.abc import Iterable, Sequence

from a2a_interop._text import fenced, one_line, shorten, visible

_TEXT_LIMIT = 500
_ACTIVE = re.compile(r"[\\`*_\[\]<>|&~#$]|:(?=//|[\w+-]+:)|(?<=www)\.", re.IGNORECASE)
# GitHub links mentions, addresses and issue numbers even when escaped. A word joiner stops that.
_LINKED_LATER = re.compile(r"@|#(?=\d)")


def escape(text: str) -> str:
    """Inline text. It must not start a line, where a dash or a digit would begin a list."""
    escaped = _ACTIVE.sub(r"\\\g<0>", one_line(shorten(text, _TEXT_LIMIT)))
    return _LINKED_LATER.sub(r"\g<0>&#8288;", escaped)


def block(text: str) -> str:
    return fenced(visible(text))


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def bullets(items: Iterable[tuple[str, str]]) -> str:
    """A list of labelled lines of Markdown."""
    return "\n".join(f"- **{label}:** {text}" for label, text in items)
