"""GitHub workflow annotations: one for each thing that fails the gate."""

from collections.abc import Iterator

from a2a_interop._report.console import defuse
from a2a_interop._report.overview import Overview
from a2a_interop._report.remedies import remedies_of
from a2a_interop._results import Results
from a2a_interop._text import plural, shorten, visible

_MESSAGE_LIMIT = 2_000
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_TITLE = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(results: Results) -> list[str]:
    return [annotation(title, message) for title, message in _problems(Overview(results))]


def annotation(title: str, message: str) -> str:
    """One line, whatever the text holds."""
    title = defuse(visible(title)).translate(_IN_TITLE)
    message = defuse(visible(shorten(message, _MESSAGE_LIMIT))).translate(_IN_MESSAGE)
    return f"::error title={title}::{message}"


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
