"""Turns verdicts into the outcome of a pytest item."""

import pytest

from a2a_interop._gate import fails_gate
from a2a_interop._results import Result, Verdict


def _told(result: Result) -> str:
    name = f"{result.check} {result.case}".strip()
    hint = (
        [f"This looks like {result.known}; see `a2a-interop explain {result.known}`."]
        if result.known
        else []
    )
    if direct := result.direct:
        hint += [direct.conclusion, *direct.differences]
    if result.hint:
        hint.append(result.hint.replace("pass --direct URL", "set direct in a2a_agent"))
    lines = [f"{name}: {result.message}", *result.details, *hint, result.log or ""]
    return "\n".join(lines).strip()


def assert_acceptable(*results: Result, strict: bool = False) -> None:
    """A failure that the gate lets through is an xfail. What could not be judged is a skip."""
    if unacceptable := [
        each for each in results if each.verdict is Verdict.ERROR or fails_gate(each, strict=strict)
    ]:
        pytest.fail("\n".join(map(_told, unacceptable)), pytrace=False)
    for result in results:
        if result.verdict is Verdict.FAIL:
            reason = f"{result.known or result.tolerated or result.level}: {result.message}"
            raise pytest.xfail.Exception(reason, pytrace=False)
    if not results:
        pytest.skip("it does not apply to this agent")
    if all(result.verdict is not Verdict.PASS for result in results):
        pytest.skip("; ".join(dict.fromkeys(f"{each.verdict}: {each.message}" for each in results)))
