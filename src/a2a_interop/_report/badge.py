"""badge.svg. It holds counts and fixed words, and nothing that an agent wrote."""

from string import Template

from a2a_interop._gate import ExitCode
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._report.labels import UNTRIED, WORKS, Tone
from a2a_interop._report.overview import Overview
from a2a_interop._text import plural

_COLOURS = {
    Tone.GREEN: "#1a7f37",
    Tone.BLUE: "#1a5bb8",
    Tone.AMBER: "#8a6100",
    Tone.RED: "#c4302b",
    Tone.VIOLET: "#6a3bb5",
    Tone.GREY: "#636c76",
}
_LABEL_WIDTH = 80
_CHARACTER_WIDTH = 6.3
_PADDING = 7


def render(overview: Overview) -> str:
    message = _message(overview)
    text_width = round(len(message) * _CHARACTER_WIDTH)
    template = Template((SUITE_ROOT / "reports" / "badge.svg").read_text(encoding="utf-8"))
    return template.substitute(
        message=message,
        colour=_COLOURS[overview.tone],
        width=_LABEL_WIDTH + text_width + 2 * _PADDING,
        text_width=text_width,
    )


def _message(overview: Overview) -> str:
    if overview.decision.code is not ExitCode.SATISFIED:
        gating = sum(cause.fails_gate for cause in overview.causes)
        findings = plural(gating, "finding" if overview.is_check else "new finding")
        if not gating:
            return overview.outcome
        is_whole = overview.decision.code is ExitCode.FAILED
        return findings if is_whole else f"{overview.outcome}, {findings}"
    findings = f", {plural(len(overview.causes), 'finding')}" if overview.causes else ""
    calls, noun = [cell.call for cell in overview.grid_cells], overview.noun
    if set(calls) == {UNTRIED} and overview.set_up_calls:
        calls, noun = list(overview.set_up_calls.values()), "set-up"
    if noun == "card" or (overview.is_check and calls == [WORKS]):
        return f"passed{findings}"
    if set(calls) == {UNTRIED}:
        return f"passed, no call made{findings}"
    return f"{calls.count(WORKS)}/{len(calls)} {noun}s work{findings}"
