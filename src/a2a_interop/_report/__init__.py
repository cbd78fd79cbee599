"""Everything that is rendered from results.json. Renderers read `Results` and nothing else."""

from pathlib import Path

from a2a_interop._errors import UsageError
from a2a_interop._gate import ExitCode
from a2a_interop._report import badge, html, junit, markdown
from a2a_interop._report.files import write_results
from a2a_interop._report.folder import make_report_folder
from a2a_interop._report.overview import Overview
from a2a_interop._report.terminal import print_summary
from a2a_interop._report.terminal_grid import grid
from a2a_interop._results import Results

__all__ = ["grid", "make_report_folder", "publish", "write_files"]

_RENDERERS = {
    "report.html": html.render,
    "report.md": markdown.render,
    "junit.xml": junit.render,
    "badge.svg": badge.render,
}


def publish(results: Results, out: Path) -> ExitCode:
    try:
        overview = write_files(results, out)
    except UsageError as error:
        # The terminal is now the only place for what the run has learned.
        print_summary(Overview(results), None)
        raise UsageError(f"{error}; no file there was changed, and the exit code is 2") from None
    print_summary(overview, out)
    return overview.decision.code


def write_files(results: Results, out: Path) -> Overview:
    """results.json is written even if a renderer fails, since the rest can be made from it."""
    make_report_folder(out)
    rendered = {}
    try:
        overview = Overview(results)
        rendered = {name: render(overview) for name, render in _RENDERERS.items()}
    finally:
        write_results(results, out, rendered)
    return overview
