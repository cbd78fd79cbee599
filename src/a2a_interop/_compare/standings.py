"""Win rates and regret, and how far the sample can be trusted.

The brief is the unit of every interval and test, since the drafts for one brief are alike.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean, median
from typing import NamedTuple

from a2a_interop._compare.comparison import (
    Contestant,
    Draft,
    Duel,
    Interval,
    Judgment,
    Score,
    Scorer,
    Standing,
)

_SEED, _RESAMPLES, _ALPHA = 1, 1000, 0.05
_FEWEST_FOR_REGRET = 5

_Sum = tuple[float, float]
"""What one brief adds to a mean: a total, and how many it is the total of."""


class Match(NamedTuple):
    brief: str
    attempt: int
    agent: str
    other: str
    points: float


def pairs_of(drafts: Iterable[Draft]) -> list[tuple[Draft, Draft]]:
    """Each two answers to one attempt at one brief."""
    rounds: dict[tuple[str, int], list[Draft]] = defaultdict(list)
    for draft in drafts:
        if draft.is_answer:
            rounds[draft.brief, draft.attempt].append(draft)
    return [pair for answers in rounds.values() for pair in combinations(answers, 2)]


class ScoreTable:
    """All that one scorer said."""

    def __init__(
        self,
        scorer: Scorer,
        matches: Sequence[Match],
        scores: dict[tuple[str, int, str], float] | None = None,
    ) -> None:
        """Without `scores`, a draft's score is its share of the points in its matches."""
        self.scorer = scorer
        mirrored = (Match(*each[:2], each.other, each.agent, 1 - each.points) for each in matches)
        self._matches = [*matches, *mirrored]
        points: dict[tuple[str, int, str], list[float]] = defaultdict(list)
        for match in self._matches:
            points[match.brief, match.attempt, match.agent].append(match.points)
        self._scores = scores or {key: fmean(each) for key, each in points.items()}
        # An answer that had no rival would be the best by default.
        self._contested = {key: self._scores[key] for key in points}
        self._best: dict[tuple[str, int], float] = defaultdict(float)
        for (brief, attempt, _), score in self._contested.items():
            self._best[brief, attempt] = max(self._best[brief, attempt], score)

    @classmethod
    def of_rubric(cls, drafts: Sequence[Draft]) -> "ScoreTable":
        matches = [
            Match(a.brief, a.attempt, a.agent, b.agent, _points(a.rubric.score, b.rubric.score))
            for a, b in pairs_of(drafts)
            if a.rubric and b.rubric
        ]
        scores = {(d.brief, d.attempt, d.agent): d.rubric.score for d in drafts if d.rubric}
        return cls("rubric", matches, scores)

    @classmethod
    def of_judge(cls, judgments: Iterable[Judgment]) -> "ScoreTable":
        matches = [
            Match(j.brief, j.attempt, *j.agents, _points(*(j.winner == each for each in j.agents)))
            for j in judgments
            if j.outcome != "not judged"
        ]
        return cls("judge", matches)

    def score(self, agent: str) -> Score:
        own = [score for key, score in self._scores.items() if key[2] == agent]
        mean = round(fmean(own), 4) if own else None
        points = [(each.brief, each.points) for each in self._matches if each.agent == agent]
        if not points:
            return Score(mean=mean)
        wins = _by_brief(points)
        regrets = _by_brief(
            (brief, self._best[brief, attempt] - score)
            for (brief, attempt, name), score in self._contested.items()
            if name == agent
        )
        return Score(
            win_rate=_mean(wins),
            win_rate_interval=_win_interval(wins),
            regret=_mean(regrets),
            regret_interval=(
                _bootstrap(regrets, len(regrets)) if len(regrets) >= _FEWEST_FOR_REGRET else None
            ),
            mean=mean,
            pairs=len(points),
        )

    def duels(self, agents: Sequence[str]) -> Iterator[Duel]:
        """Two agents are separated if the interval and a sign test over the briefs both say so."""
        points: dict[tuple[str, str], list[tuple[str, float]]] = defaultdict(list)
        for match in self._matches:
            points[match.agent, match.other].append((match.brief, match.points))
        pairs = [pair for pair in combinations(agents, 2) if pair in points]
        for pair in pairs:
            wins = _by_brief(points[pair])
            low, high = interval = _win_interval(wins)
            # The more pairs we look at, the likelier that one differs by chance.
            is_unlikely = _chance_of(wins) < _ALPHA / len(pairs)
            yield Duel(
                scorer=self.scorer,
                agents=pair,
                briefs=len(wins),
                win_rate=_mean(wins),
                interval=interval,
                is_separated=is_unlikely and not low <= 0.5 <= high,
            )


def _points(own: float, other: float) -> float:
    return 0.5 if own == other else float(own > other)


def _by_brief(values: Iterable[tuple[str, float]]) -> list[_Sum]:
    """In the order of the ids, so that the order of the file changes no interval."""
    grouped: dict[str, list[float]] = defaultdict(list)
    for brief, value in values:
        grouped[brief].append(value)
    return [(sum(each), len(each)) for _, each in sorted(grouped.items())]


def _mean(sums: Sequence[_Sum]) -> float:
    totals, counts = zip(*sums, strict=True)
    return float(sum(totals) / sum(counts))


def _bootstrap(pool: Sequence[_Sum], size: int) -> Interval:
    chance = random.Random(_SEED)
    # As complex numbers, totals and counts add up in one quick pass.
    packed = [complex(*each) for each in pool]
    sums = (sum(chance.choices(packed, k=size)) for _ in range(_RESAMPLES))
    means = sorted(each.real / each.imag for each in sums)
    tail = round(_RESAMPLES * _ALPHA / 2)
    return round(means[tail - 1], 4), round(means[-tail], 4)


def _win_interval(wins: Sequence[_Sum]) -> Interval:
    """One lost and one won brief join the pool, or three wins of three would look certain."""
    weight = fmean(count for _, count in wins)
    return _bootstrap([*wins, (0, weight), (weight, weight)], len(wins))


def _chance_of(wins: Sequence[_Sum]) -> float:
    """That equal agents would split the briefs so unevenly."""
    won = sum(total > count / 2 for total, count in wins)
    lost = sum(total < count / 2 for total, count in wins)
    decided = won + lost
    return 2 * sum(math.comb(decided, k) for k in range(min(won, lost) + 1)) / (1 << decided)


def standing_of(
    agent: Contestant, drafts: Iterable[Draft], wanted: int, tables: Iterable[ScoreTable]
) -> Standing:
    own = sorted((each for each in drafts if each.agent == agent.name), key=lambda d: d.received)
    answers = [each for each in own if each.is_answer]
    calls = [each.facts.tool_calls for each in answers if each.facts.tool_calls is not None]
    return Standing(
        **agent.model_dump(),
        asked=len(own),
        answered=len(answers),
        failures=dict(
            Counter(each.failure_kind for each in own if each.failure_kind).most_common()
        ),
        not_asked=wanted - len(own),
        models=list(dict.fromkeys(each.facts.model for each in own if each.facts.model)),
        modes=list(dict.fromkeys(each.facts.mode for each in own if each.facts.mode)),
        tool_calls=sum(calls) if calls else None,
        tool_calls_unknown=len(answers) - len(calls),
        median_seconds=median(each.seconds or 0 for each in answers) if answers else None,
        scores={table.scorer: table.score(agent.name) for table in tables},
    )
