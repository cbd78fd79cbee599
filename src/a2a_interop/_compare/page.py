"""report.html for a comparison: one file with no script, which works offline."""

from collections import defaultdict

from markupsafe import Markup

from a2a_interop._compare.comparison import SCORERS, Comparison, Draft, Judgment
from a2a_interop._compare.statements import span, tool_calls_of
from a2a_interop._report.html import TEMPLATES, digest, templates
from a2a_interop._results import FailureKind
from a2a_interop._text import visible


def render(comparison: Comparison) -> str:
    rounds: dict[tuple[str, int], list[Draft]] = defaultdict(list)
    seconds: dict[str, list[float]] = defaultdict(list)
    for draft in comparison.drafts:
        rounds[draft.brief, draft.attempt].append(draft)
        if draft.is_answer:
            seconds[draft.agent].append(draft.seconds or 0)
    judgments: dict[tuple[str, int], list[Judgment]] = defaultdict(list)
    for judgment in comparison.judgments:
        judgments[judgment.brief, judgment.attempt].append(judgment)
    agents = comparison.agents
    sheets = (TEMPLATES / name for name in ("report.css", "compare.css"))
    style = "".join(each.read_text(encoding="utf-8") for each in sheets)
    page = (
        templates()
        .get_template("compare.html.jinja")
        .render(
            comparison=comparison,
            agents=agents,
            kinds=[kind for kind in FailureKind if any(kind in each.failures for each in agents)],
            scorers=[s for s in SCORERS if any(a.scores[s].mean is not None for a in agents)],
            briefs={each.id: each.text for each in comparison.briefs},
            rounds=rounds,
            judgments=judgments,
            seconds=seconds,
            slowest=max(map(max, seconds.values()), default=0),
            span=span,
            tool_calls_of=tool_calls_of,
            percent="{:.0%}".format,
            x="{:.1%}".format,
            style_digest=digest(style),
            style=Markup(style),
        )
    )
    return visible(page)
