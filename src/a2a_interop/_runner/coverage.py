"""Sets what a card declares against what a run exercised."""

from collections.abc import Iterator, Sequence
from typing import Any

from a2a_interop._config import Target
from a2a_interop._core import Check, Need
from a2a_interop._core.registry import OPTIONS
from a2a_interop._peers.agent import Agent
from a2a_interop._results import Coverage, Result, Verdict
from a2a_interop._runner.catalogue import all_checks


def missing_options(check: Check[Any], target: Target) -> list[str]:
    """The keys without which the check does not run on this agent."""
    needs = [each.needs for each in check.on if Need.ADDRESS in each.needs]
    wanted = (key for need, key in OPTIONS.items() if all(need in each for each in needs))
    return [key for key in wanted if not getattr(target, key)]


def coverage_of(agent: Agent, results: Sequence[Result]) -> Iterator[Coverage]:
    """Nothing for an agent that was not called, of which the summary says as much."""
    for check in all_checks().values() if agent.endpoints else ():
        if check.is_of_an_orchestrator and not agent.downstream:
            continue
        if topic := check.covers and check.covers(agent.card):
            own = [each for each in results if each.check == check.id]
            is_tested = any(each.verdict in (Verdict.PASS, Verdict.FAIL) for each in own)
            advice = None if is_tested else _advice(check, agent.target, own)
            yield Coverage(check=check.id, topic=topic, tested=is_tested, advice=advice)


def _advice(check: Check[Any], target: Target, results: Sequence[Result]) -> str:
    if results:
        return f"{results[0].message[:1].upper()}{results[0].message[1:].rstrip('.')}."
    missing = [f"--{key}" for key in missing_options(check, target)]
    return f"Add {' and '.join(missing)}." if missing else "The agent gave no occasion for it."
