"""Lays out the latency plots: one a server, all on one logarithmic axis."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

from a2a_interop._results import Latency, Result

_FLOOR_MS = 0.1
_CEILING_MS = 10_000_000


@dataclass(frozen=True)
class Series:
    result: Result
    latency: Latency

    @property
    def median_ms(self) -> float | None:
        return statistics.median(self.latency.warm_ms) if self.latency.warm_ms else None


def distribution(latency: Latency) -> str:
    first, warm = duration(latency.first_ms), sorted(latency.warm_ms)
    if not warm:
        return f"first call {first}"
    marks = {
        "fastest": warm[0],
        "median": statistics.median(warm),
        "95th percentile": warm[math.ceil(len(warm) * 0.95) - 1],
        "slowest": warm[-1],
    }
    rest = ", ".join(f"{name} {duration(value)}" for name, value in marks.items())
    return f"first call {first}, then {rest}"


class Plots:
    def __init__(self, results: Iterable[Result]) -> None:
        self.by_server: dict[str, list[Series]] = {}
        for result in results:
            if result.latency:
                self.by_server.setdefault(result.server, []).append(Series(result, result.latency))
        decades = [
            _decade(sample)
            for plot in self.by_server.values()
            for series in plot
            for sample in (series.latency.first_ms, *series.latency.warm_ms)
        ]
        self._low = math.floor(min(decades, default=0))
        self._high = max(math.ceil(max(decades, default=0)), self._low + 1)

    @property
    def ticks(self) -> list[float]:
        return [10.0**decade for decade in range(self._low, self._high + 1)]

    def x(self, milliseconds: float) -> str:
        """A position on the axis, as a percentage."""
        return f"{(_decade(milliseconds) - self._low) / (self._high - self._low):.1%}"


def duration(milliseconds: float) -> str:
    if milliseconds >= 999.5:
        return f"{milliseconds / 1000:.3g} s"
    return f"{milliseconds:.0f} ms" if milliseconds >= 10 else f"{milliseconds:.2g} ms"


def _decade(milliseconds: float) -> float:
    return math.log10(min(_CEILING_MS, max(_FLOOR_MS, milliseconds)))
