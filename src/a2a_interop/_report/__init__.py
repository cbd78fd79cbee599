"""Everything that is rendered from results.json. Renderers read `Results` and nothing else."""

from pathlib import Path

from a2a_interop._errors import UsageError
from a2a_interop._gate import ExitCode, decide
from a2a_interop._report import badge, html, junit, markdown
from a2a_interop._report.files import write_results
from a2a_interop._report.overview import Overview
from a2a_interop._report.terminal import print_summary
from a2a_interop._report.terminal_grid import grid
from a2a_interop._results import Results

__all__ = ["grid", "make_report_folder", "print_summary", "publish", "write_files"]

_RENDERERS = {
    "report.html": html.render,
    "report.md": markdown.render,
    "junit.xml": junit.render,
    "badge.svg": badge.render,
}


def publish(results: Results, out: Path) -> ExitCode:
    write_files(results, out)
    print_summary(results, out)
    return decide(results).code


def write_files(results: Results, out: Path) -> None:
    """results.json goes first, so that every other file can be made again from it."""
    try:
        write_results(results, out)
        overview = Overview(results)
        for name, render in _RENDERERS.items():
            (out / name).write_text(render(overview), encoding="utf-8", newline="\n")
    except OSError as error:
        raise UsageError(f"cannot write the report to {out}: {error.strerror}") from None


def make_report_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write the report to {out}: {error.strerror}") from None
