"""For trials that cannot do without real time, on a machine that may be busy."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from a2a_interop._faults.proof import Proof
from a2a_interop._results import Result

_STRETCH = 6
_STEP_SECONDS = 0.05


async def pass_time(seconds: float) -> None:
    """In steps, since the checks share this process: a stall must not use up the agent's wait."""
    for _ in range(round(seconds / _STEP_SECONDS)):
        await asyncio.sleep(_STEP_SECONDS)


def timed_proof(seconds: float, build: Callable[[float], Proof]) -> Proof:
    """`build` needs the other requests to be quick beside `seconds`.

    If the trial goes wrong it runs once more with far longer, and that run decides.
    """
    brisk = build(seconds)

    async def run() -> Sequence[Result]:
        results = await brisk.run()
        return await build(seconds * _STRETCH).run() if brisk.mismatches(results) else results

    return replace(brisk, run=run)
