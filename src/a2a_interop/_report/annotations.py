"""GitHub workflow annotations: one for each thing that fails the gate."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from a2a_interop._report.console import defuse
from a2a_interop._report.overview import Overview
from a2a_interop._report.remedies import remedies_of
from a2a_interop._results import Results
from a2a_interop._text import plural, shorten, visible

_MESSAGE_LIMIT = 2_000
_SHOWN = 10
"""How many annotations of one kind GitHub keeps for a step. It drops the rest without a word."""
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_TITLE = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(results: Results) -> list[str]:
    return annotations_of(list(_problems(Overview(results))))


def annotations_of(problems: Sequence[tuple[str, str]]) -> list[str]:
    """From titles and messages. Print them all, since they count against this step's ten."""
    room = _SHOWN - _count_in_this_step(len(problems))
    shown = problems if len(problems) <= room else problems[: max(room - 1, 0)]
    lines = [_annotation("error", title, message) for title, message in shown]
    if rest := [title for title, _ in problems[len(shown) :]]:
        lead = f"GitHub shows only {_SHOWN} errors for a step. The report has these too:"
        # Where earlier commands have used up the errors, another kind still has room.
        kind = "error" if room > 0 else "warning"
        lines.append(_annotation(kind, plural(len(rest), "more error"), "\n".join([lead, *rest])))
    return lines


def _count_in_this_step(more: int) -> int:
    """Notes `more` errors, and gives the number that earlier commands of the step have noted."""
    with suppress(KeyError, OSError):
        # Each step has a summary file by a name of its own.
        step = Path(os.environ["GITHUB_STEP_SUMMARY"]).name
        with Path(os.environ["RUNNER_TEMP"], f"a2a-interop-errors-{step}").open("ab") as tally:
            earlier = tally.tell()
            tally.write(b"|" * more)
            return earlier
    return 0


def _annotation(kind: str, title: str, message: str) -> str:
    """One line, whatever the text holds."""
    title = defuse(visible(title)).translate(_IN_TITLE)
    message = defuse(visible(shorten(message, _MESSAGE_LIMIT))).translate(_IN_MESSAGE)
    return f"::{kind} title={title}::{message}"


def _problems(overview: Overview) -> Iterator[tuple[str, str]]:
    for errors in overview.breakdowns:
        yield f"{plural(len(errors), 'check')} ended in an error", errors[0].message
    for reason in overview.run_problems:
        yield "Incomplete run", reason
    for cause in overview.causes:
        if cause.fails_gate:
            rerun = cause.example.rerun
            lines = [
                cause.title,
                cause.looks_like,
                *(f"Remedy: {each.text}" for each in remedies_of(cause)),
                cause.advice and f"Fix: {cause.advice}",
                rerun and f"Rerun: {rerun}",
            ]
            yield f"{cause.example.check} ({cause.culprit})", "\n".join(filter(None, lines))
    for reason in overview.results.stale_defects:
        yield "Stale known defect", reason
