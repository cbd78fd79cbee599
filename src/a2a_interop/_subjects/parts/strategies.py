"""The parts that hypothesis generates. Importing it is slow, so import this only for use."""

import base64
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from random import Random
from threading import Lock

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample

from a2a_interop._runtimes.cache import cache_root
from a2a_interop._wire.lenient import Json

# Its own caches would otherwise land in the user's working directory.
set_hypothesis_home_dir(cache_root() / "hypothesis")

_SEED = 1
_SEARCHED = 100
# hypothesis calls ast.parse, which on Python 3.11 raises SystemError if two threads are in it.
_IN_HYPOTHESIS = Lock()
# Each is legal in a JSON string, and means something to a layer on the way.
_AWKWARD = (
    *("\n", "\r", "\t", "  ", "\x00", "\x1e", "\x7f", "\x85", "\u2028", "\u2029", "\ufeff"),
    *("\n\ndata: ", '"', "\\", "\\u0041", "%41", "&amp;", "</p>", "{code}", "$1"),
    *("e\u0301", "世", "\u202e", "\U0001f469\u200d\U0001f4bb"),
)
_AWKWARD_VALUES: Json = {
    "": "",
    "nothing": None,
    "no": False,
    "snake_case": 0,
    "camelCase": -1.5e-7,
    "largest": 2**53 - 1,
    "kind": "text",
    "empty": [[], {}],
    "世 界": "\u2028\x00",
}


def _raw_part(content: bytes) -> Json:
    return {"raw": base64.b64encode(content).decode(), "mediaType": "image/png"}


_CHARACTER = st.integers(0x20, 0x10FFFF).filter(lambda point: not 0xD800 <= point < 0xE000).map(chr)
_TEXT = st.lists(st.sampled_from(_AWKWARD) | _CHARACTER).map("".join)
_VALUE = st.recursive(
    st.sampled_from(list(_AWKWARD_VALUES.values())) | st.integers(-(2**53), 2**53) | _TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner),
    max_leaves=8,
)
_KEY = st.sampled_from(list(_AWKWARD_VALUES)) | _TEXT
_STRATEGIES: dict[str, st.SearchStrategy[Json]] = {
    "text": _TEXT.map(lambda text: {"text": text}),
    "raw": st.binary(min_size=1).map(_raw_part),
    "data": st.dictionaries(_KEY, _VALUE, min_size=1).map(lambda data: {"data": data}),
}
# These go first, so that few examples find what is common, with any release of hypothesis.
_WITH_EVERYTHING: dict[str, Json] = {
    "text": {"text": "".join(_AWKWARD)},
    "raw": _raw_part(bytes(range(256))),
    "data": {"data": _AWKWARD_VALUES},
}
# In the order in which hypothesis shrinks. Its own search varies with the modules that are loaded,
# since it draws on their constants, and at times stops short of these.
_SIMPLEST: dict[str, list[Json]] = {
    "text": [{"text": piece} for piece in ("", *_AWKWARD)],
    "raw": [_raw_part(b"\0")],
    "data": [{"data": {"": value}} for value in _AWKWARD_VALUES.values()],
}


def _search(kind: str, condition: Callable[[Json], bool], limit: int) -> Json | None:
    chosen = settings(
        max_examples=limit,
        database=None,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )

    def while_others_search(part: Json) -> bool:
        _IN_HYPOTHESIS.release()
        try:
            return condition(part)
        finally:
            _IN_HYPOTHESIS.acquire()

    with _IN_HYPOTHESIS, suppress(NoSuchExample):
        return find(_STRATEGIES[kind], while_others_search, settings=chosen, random=Random(_SEED))
    return None


@cache
def examples(kind: str, count: int) -> list[Json]:
    """The same for every pair: one part with every awkward piece, and `count` generated ones."""
    found: list[Json] = []

    def collect(part: Json) -> bool:
        found.append(part)
        return False

    # The first example is always the smallest possible one.
    _search(kind, collect, count + 1)
    return [_WITH_EVERYTHING[kind], *found[1:]]


def smallest(kind: str, fails: Callable[[Json], bool]) -> Json | None:
    return next(filter(fails, _SIMPLEST[kind]), None) or _search(kind, fails, _SEARCHED)
