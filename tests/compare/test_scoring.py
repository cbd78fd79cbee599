import random
from datetime import UTC, datetime

import pytest

from a2a_interop._compare.briefs import Brief, Rubric
from a2a_interop._compare.comparison import Draft, Facts, Marks
from a2a_interop._compare.rubric import marked
from a2a_interop._compare.standings import ScoreTable


def draft(brief="b", agent="a", **fields):
    now = datetime.now(UTC)
    return Draft(brief=brief, agent=agent, received=now, prompt_hash="", setup_hash="", **fields)


def marking(text, facts=None, asked="Why?", **rules):
    answer = draft(text=text, facts=Facts(**facts or {}))
    return marked(answer, Brief(id="b", text=asked), Rubric(**rules))


@pytest.mark.parametrize(
    ("rules", "text", "score"),
    [
        ({"max_words": 2}, "- one two", 1),
        ({"max_words": 2}, "one two three four", 0.5),
        ({"max_words": 2}, "東京の霧", 0.5),
        ({"min_words": 4}, "one", 0.25),
        ({"contains": ["dew point", "warm"]}, "The DEW\npoint", 0.5),
        ({"contains": "café"}, "cafe\u0301", 1),
        ({"matches": r"\d+ °C"}, "cold", 0),
        ({"forbidden": ["AI", "I can't"]}, "Rain, but I can’t say", 0.5),
        ({"headings": ["Cause", "Sources"]}, "## 1. Cause\nNo sources.", 0.5),
        ({"headings": "Sources"}, "**Sources:** none", 1),
        ({"min_paragraphs": 2}, "# Title\n\nOne.", 0),
        ({"min_paragraphs": 2, "min_list_items": 2}, "One.\n\n- a\n2. b", 1),
        ({"min_citations": 2}, "[1] https://a.example/x, https://a.example/x. `row[2]`", 0.5),
        ({"min_citations": 2}, "See 10.1000/182 and [this](https://a.example).", 1),
        ({"max_words": 1, "contains": "x", "weights": {"length": 3}}, "y", 0.75),
        ({"max_words": 1, "contains": "x", "weights": {"required": 0}}, "y", 1),
    ],
)
def test_each_rule(rules, text, score):
    assert marking(text, **rules).rubric.score == score


def test_only_a_new_source_with_no_reported_search_is_marked():
    text, clock = "See https://a.example.", {"tool_calls": 1, "tools": ["clock"]}

    assert marking(text, clock, search_tools="web").cites_without_search
    assert not marking(text, clock).cites_without_search
    assert not marking(text, {"tool_calls": 1}, search_tools="web").cites_without_search
    assert not marking(text, {"tool_calls": 0}, "Sum up https://a.example").cites_without_search


def table(*rounds, attempts=1):
    """Each round has the scores of a, b and so on. None is a failure."""
    return ScoreTable.of_rubric(
        [
            draft(str(number), agent, attempt=attempt + 1, rubric=Marks(score=score, parts=[]))
            for number, scores in enumerate(rounds)
            for agent, score in zip("abc", scores, strict=False)
            for attempt in range(attempts)
            if score is not None
        ]
    )


def test_win_rate_and_regret_as_worked_out_on_paper():
    scores = table((1, 0.5, 0.5), (0.2, 0.6, None), (0.1, None, None))

    a, b, c = map(scores.score, "abc")

    assert [(each.win_rate, each.pairs) for each in (a, b, c)] == [(2 / 3, 3), (0.5, 3), (0.25, 2)]
    assert [each.regret for each in (a, b, c)] == pytest.approx([0.2, 0.25, 0.5])


@pytest.mark.parametrize(
    ("briefs", "attempts", "is_separated"),
    [(1, 1, False), (5, 1, False), (3, 20, False), (8, 1, True)],
)
def test_it_takes_enough_briefs_and_not_repeats_to_separate_two(briefs, attempts, is_separated):
    [duel] = table(*[(1, 0)] * briefs, attempts=attempts).duels("ab")

    assert (duel.win_rate, duel.is_separated) == (1, is_separated)
    assert duel.interval[0] < 1


def test_equal_agents_are_seldom_separated_and_intervals_are_seeded():
    chance = random.Random(0)
    samples = [[(chance.random(), chance.random()) for _ in range(24)] for _ in range(100)]

    duels = [duel for sample in samples for duel in table(*sample).duels("ab")]

    assert sum(each.is_separated for each in duels) <= 5
    assert sum(low <= 0.5 <= high for low, high in (each.interval for each in duels)) >= 90
    assert list(table(*samples[0]).duels("ab")) == duels[:1]
