"""The words that `explain` and the generated catalogue share."""

from typing import Any

from a2a_interop._core.registry import INTEROP, MUST, SHOULD, Check

SPECIFICATION = "https://a2a-protocol.org/latest/specification/"
LEVELS = {
    MUST: "the specification requires it, and a failure fails the run",
    SHOULD: "the specification recommends it, and a failure fails the run only with --strict",
    INTEROP: "a failure is legal, yet it breaks real callers, and so fails the run",
}


def what_it_judges(check: Check[Any]) -> str:
    return "an agent by itself" if check.is_for_any_agent else "a client with a server"
