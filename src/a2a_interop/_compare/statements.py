"""Says in plain words what the figures show, and what they do not."""

import re
from collections import Counter
from collections.abc import Iterator

from a2a_interop._compare.comparison import SCORERS, Comparison, Duel, Interval, Standing
from a2a_interop._text import plural, quote, shorten

_MODEL_SUFFIX = re.compile(r"(:latest|-latest|[-@]\d{4}-?\d\d-?\d\d)$")
_CHANGES_SHOWN = 4


def span(interval: Interval) -> str:
    return f"{interval[0]:.0%} to {interval[1]:.0%}"


def tool_calls_of(agent: Standing) -> str:
    if agent.tool_calls is None:
        return "unknown"
    unknown = agent.tool_calls_unknown
    return f"{agent.tool_calls:,}" + f" ({unknown:,} unknown)" * bool(unknown)


def conclusions(comparison: Comparison) -> Iterator[str]:
    by_pair: dict[tuple[str, str], list[Duel]] = {}
    for duel in comparison.duels:
        by_pair.setdefault(duel.agents, []).append(duel)
    for (one, other), duels in by_pair.items():
        if min(each.win_rate for each in duels) < 0.5 < max(each.win_rate for each in duels):
            rates = " and ".join(f"{each.win_rate:.0%} by the {each.scorer}" for each in duels)
            yield f"The scorers disagree: against {other}, {one} wins {rates}, on the same drafts."
    for scorer in SCORERS:
        yield from (_of_duel(each) for each in comparison.duels if each.scorer == scorer)


def _of_duel(duel: Duel) -> str:
    (ahead, behind), rate, (low, high) = duel.agents, duel.win_rate, duel.interval
    if rate < 0.5:
        ahead, behind, rate, low, high = behind, ahead, 1 - rate, 1 - high, 1 - low
    figures = f"wins {rate:.0%} ({span((low, high))}) over {plural(duel.briefs, 'brief')}"
    if duel.is_separated:
        return f"By the {duel.scorer}, {ahead} is ahead of {behind}: it {figures}."
    unsure = f"this sample cannot separate {ahead} and {behind}"
    return f"By the {duel.scorer}, {unsure}: the first {figures}."


def notices(comparison: Comparison) -> Iterator[str]:
    if scripted := [each.name for each in comparison.agents if each.is_scripted]:
        yield (
            f"{', '.join(scripted)} ran on a scripted model, so this shows the mechanics only, and "
            "nothing of any framework's quality. For a real one, pass --model-url and --model."
        )
    for agent in comparison.agents:
        yield from _of_agent(agent, comparison)
    answers = [each for each in comparison.drafts if each.is_answer]
    if unscored := {each.brief for each in answers if each.rubric is None}:
        yield (
            f"No rule of the rubric applies to {plural(len(unscored), 'brief')}. To score them, "
            "add [rubric], or give each its `contains`."
        )
    yield from _of_judge(comparison)


def _of_agent(agent: Standing, comparison: Comparison) -> Iterator[str]:
    own = [each for each in comparison.drafts if each.agent == agent.name]
    own.sort(key=lambda draft: draft.received)
    for fact in ("model", "mode", "card_version"):
        counts = Counter(filter(None, (getattr(each.facts, fact) for each in own)))
        if len(counts) > 1:
            seen = [f"{quote(name)} in {plural(n, 'draft')}" for name, n in counts.items()]
            seen[_CHANGES_SHOWN:] = ["more"] * (len(seen) > _CHANGES_SHOWN)
            yield (
                f"The {fact.replace('_', ' ')} of {agent.name} changed during the run: "
                f"{', '.join(seen)}. Its figures mix them."
            )
    if unfounded := sum(each.cites_without_search for each in own):
        yield (
            f"{agent.name} cites sources in {plural(unfounded, 'draft')} for which it reports no "
            "search. No scorer checks that a source exists."
        )


def _of_judge(comparison: Comparison) -> Iterator[str]:
    if not (judge := comparison.judge):
        return
    for agent in comparison.agents:
        if _family(judge.model) in map(_family, [*agent.models, agent.given_model or ""]):
            yield f"The judge, {judge.model}, is also the model of {agent.name}, and may favour it."
    outcomes = Counter(each.outcome for each in comparison.judgments)
    pairs = plural(outcomes.total(), "pair")
    if flipped := outcomes["flipped"]:
        yield f"The judge's choice changed with the order in {flipped} of {pairs}; each is a tie."
    if flipped > outcomes["win"] + outcomes["tie"]:
        yield "So the judge goes mostly by the order, and its ties do not show equal agents."
    if unjudged := outcomes["not judged"]:
        opinions = (each for judgment in comparison.judgments for each in judgment.opinions)
        example = shorten(next(each.reason for each in opinions if each.choice is None), 600)
        yield f"Not judged, and so not counted: {unjudged} of {pairs}. The first: {example}"


def _family(model: str) -> str:
    """Without its provider's prefix or its date."""
    return _MODEL_SUFFIX.sub("", model.casefold().rpartition("/")[2])
