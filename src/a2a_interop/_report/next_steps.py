"""What to do next, the most urgent first."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from a2a_interop._gate import ExitCode
from a2a_interop._report.causes import Cause
from a2a_interop._report.overview import Overview
from a2a_interop._report.remedies import remedies_of
from a2a_interop._text import plural, shorten

_MESSAGE_LIMIT = 300


class Step(NamedTuple):
    text: str
    command: str | None = None
    anchor: str | None = None
    """Where the page has more about it."""


def first_step(overview: Overview) -> Step:
    """For the top of a page, where no finding has been read yet."""
    gating = [cause for cause in overview.causes if cause.fails_gate]
    if overview.breakdowns:
        error = shorten(overview.breakdowns[0][0].message, _MESSAGE_LIMIT)
        return Step(f"Mend the first error: {error}", anchor="incomplete")
    if overview.run_problems and not any(cause.is_an_outage for cause in gating):
        reason = shorten(overview.run_problems[0], _MESSAGE_LIMIT)
        return Step(f"Run it again, since too little was learned: {reason}", anchor="incomplete")
    if gating:
        return _to_mend(overview, gating[0], "Start with" if gating[1:] else "Mend")
    if overview.results.stale_defects:
        return Step("Update or remove each stale known defect.", anchor="stale")
    if advice := [cause for cause in overview.causes if not cause.is_known]:
        return _to_mend(overview, advice[0], "Nothing fails the run. Consider")
    if overview.causes and overview.is_check:
        return Step("Nothing is new. Mend what you accepted, when you can.", anchor="findings")
    if overview.causes:
        has_a_grid = overview.clients and overview.servers
        where = "Open the pair that you use" if has_a_grid else "Open a set-up that fails"
        return Step(f"Nothing is new. {where}, for its findings and their remedies.")
    if overview.untested:
        return Step("Nothing to mend. Some things were not tested.", anchor="coverage")
    return Step("Nothing to mend.")


def _to_mend(overview: Overview, cause: Cause, verb: str) -> Step:
    where = f" ({cause.culprit})" if overview.names_culprits else ""
    lead = f"{verb} {cause.example.check}{where}"
    if cause.is_an_outage:
        lead = f"Make {cause.example.server} reachable"
    return Step(f"{lead}. {fix_of(cause)}".strip(), anchor=f"finding-{cause.id}")


def fix_of(cause: Cause) -> str:
    """The one thing to try first."""
    remedies = [] if cause.is_a_guess else remedies_of(cause)
    return remedies[0].text if remedies else cause.advice or ""


def all_steps(overview: Overview, out: Path | None) -> Iterator[Step]:
    """For the end of the terminal's summary. `out` is where the report went."""
    if overview.breakdowns and (rerun := overview.breakdowns[0][0].rerun):
        yield Step("Mend the first error, then run it again:", rerun)
    gating = [cause for cause in overview.causes if cause.fails_gate]
    for outage in [cause.example for cause in gating if cause.is_an_outage][:1]:
        text = f"Make {outage.server} reachable, then run it again"
        yield Step(text + (":" if outage.rerun else "."), outage.rerun)
    for cause in [cause for cause in gating if not cause.is_an_outage][:1]:
        name = (not cause.is_a_guess and cause.example.known) or cause.example.check
        yield Step(f"Read more about {name}:", f"a2a-interop explain {shlex.quote(name)}")
        if cause.example.rerun:
            yield Step("Mend it, then run it again:", cause.example.rerun)
    if out and (accept := _accept_command(gating, out)):
        yield Step("What has no remedy fails the run until you accept it:", accept)
    if overview.results.stale_defects:
        yield Step("Update or remove each stale known defect.")
    if blocker := _main_blocker(overview):
        yield Step(blocker)
    if out:
        yield Step("Open the report for the evidence:", str(out / "report.html"))


def _accept_command(gating: list[Cause], out: Path) -> str | None:
    stuck = (
        cause
        for cause in gating
        if cause.is_recognised and not cause.is_a_guess and not remedies_of(cause)
    )
    checks = dict.fromkeys(check for cause in stuck for check in cause.check_ids)
    words = [word for check in checks for word in ("--check", check)]
    reason = ["--reason", "Waits for a fix upstream"]
    return shlex.join(["a2a-interop", "accept", str(out), *words, *reason]) if words else None


def _main_blocker(overview: Overview) -> str | None:
    """Any agent blocks a few checks. The user can mend only those that name an option."""
    is_incomplete = overview.is_check and overview.decision.code is ExitCode.INCOMPLETE
    is_fatal = is_incomplete and not any(cause.is_an_outage for cause in overview.causes)
    for reason, count in overview.blockers.most_common():
        if is_fatal or " --" in reason:
            return f"{plural(count, 'check')} could not run: {shorten(reason, _MESSAGE_LIMIT)}"
    return None
