"""The summary in the terminal. Availability comes first."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len

from a2a_interop._compare.comparison import SCORERS, Comparison, Scorer, Standing
from a2a_interop._compare.statements import span, tool_calls_of
from a2a_interop._gate import ExitCode
from a2a_interop._report.console import Printer, fitted
from a2a_interop._report.latency import duration
from a2a_interop._text import plural

_NAME_WIDTH = 28
_ENDINGS = {
    ExitCode.SATISFIED: ("Compared (exit 0)", "bold green"),
    ExitCode.INCOMPLETE: ("Incomplete (exit 3): no brief was answered by two agents", "bold red"),
    ExitCode.INTERRUPTED: ("Interrupted (exit 130)", "bold magenta"),
}


def print_summary(comparison: Comparison, out: Path, code: ExitCode) -> None:
    printer, agents = Printer(), comparison.agents
    names = fitted([each.name for each in agents], _NAME_WIDTH)

    def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        printer.heading(title)
        lines = [["", *header], *([name, *row] for name, row in zip(names, rows, strict=True))]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            cells = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
            printer.verbatim("  ".join(cells).rstrip(), style="dim" if line is lines[0] else "")

    sizes = f"{plural(len(agents), 'agent')} on {plural(len(comparison.briefs), 'brief')}"
    printer.paragraph(
        (sizes + f", {comparison.repeat} times each" * (comparison.repeat > 1), "bold")
    )
    table("Availability", ["answered", "failures"], list(map(_availability, agents)))
    examples = {(each.agent, each.failure_kind): each for each in reversed(comparison.drafts)}
    for agent in agents:
        for kind in agent.failures:
            draft = examples[agent.name, kind]
            printer.paragraph((f"- {agent.name}, {draft.brief}: {draft.failure}", "dim"), hang=2)
    for scorer in SCORERS:
        if any(each.scores[scorer].mean is not None for each in agents):
            judge = comparison.judge if scorer == "judge" else None
            table(
                f"Judge: the opinion of the model {judge.model}" if judge else "Rubric",
                ["win rate (95%)", "pairs", "regret (95%)", "score", "tool calls"],
                [_scores(each, scorer) for each in agents],
            )
    table("Latency", ["median", "model", "mode"], list(map(_latency, agents)))
    for title, lines in (
        ("What this shows", comparison.conclusions),
        ("Notes", comparison.notices),
    ):
        if lines:
            printer.heading(title)
        for line in lines:
            printer.paragraph(f"- {line}", hang=2)
    printer.gap()
    printer.verbatim(f"The drafts, side by side: {out / 'report.html'}")
    printer.paragraph(_ENDINGS[code])
    printer.flush()


def _availability(agent: Standing) -> list[str]:
    share = f" ({agent.answered / agent.asked:.0%})" if agent.asked else ""
    failures = ", ".join(f"{count} {kind}" for kind, count in agent.failures.items()) or "none"
    unasked = f"; {agent.not_asked} not asked" * bool(agent.not_asked)
    return [f"{agent.answered} of {agent.asked}{share}", failures + unasked]


def _scores(agent: Standing, scorer: Scorer) -> list[str]:
    score, wins, regret = agent.scores[scorer], "-", "-"
    if score.win_rate_interval:
        wins = f"{score.win_rate:.0%} ({span(score.win_rate_interval)})"
        regret = f"{score.regret:.2f}"
    if score.regret_interval:
        regret += " ({:.2f} to {:.2f})".format(*score.regret_interval)
    mean = "-" if score.mean is None else f"{score.mean:.2f}"
    return [wins, str(score.pairs), regret, mean, tool_calls_of(agent)]


def _latency(agent: Standing) -> list[str]:
    facts = [", ".join(each) or "unknown" for each in (agent.models, agent.modes)]
    seconds = agent.median_seconds
    return ["-" if seconds is None else duration(seconds * 1000), *fitted(facts, 40)]
