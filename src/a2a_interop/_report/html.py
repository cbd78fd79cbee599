"""report.html: one file that works offline.

The overview is rendered here. The list of checks is drawn in the browser from embedded data, a
page at a time, so that a large run stays quick.
"""

import base64
import hashlib
import json
from itertools import groupby
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from a2a_interop._gate import fails_gate
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._report import carriers, chains, gateways, latency
from a2a_interop._report.causes import Cause, cause_id, failure_label, kind_of
from a2a_interop._report.cells import Pair
from a2a_interop._report.conformance import Conformance
from a2a_interop._report.labels import Label
from a2a_interop._report.next_steps import first_step, fix_of
from a2a_interop._report.overview import Overview, sdk_label, sent_directly
from a2a_interop._report.pairs import findings_by_pair, not_tried_alone
from a2a_interop._report.remedies import remedies_of, remedy_note
from a2a_interop._report.side_by_side import SideBySide
from a2a_interop._report.variants import variant_label, variants_of
from a2a_interop._results import Result, StackInfo, Verdict
from a2a_interop._text import plural, shorten, visible

TEMPLATES = SUITE_ROOT / "reports"


def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "link": _link,
        "link_to": _link_to,
        "plural": plural,
        "shorten": shorten,
        "duration": latency.duration,
        "by_sdk": _by_sdk,
        "sdk_label": sdk_label,
        "sent_directly": sent_directly,
        "side_by_side": SideBySide.of,
        "remedies_of": remedies_of,
        "remedy_note": remedy_note,
        "fix_of": fix_of,
        "variant_label": variant_label,
        "hop_at_fault": chains.hop_at_fault,
    }
    return environment


def render(overview: Overview) -> str:
    environment = templates()
    style = (TEMPLATES / "report.css").read_text(encoding="utf-8")
    script = (TEMPLATES / "report.js").read_text(encoding="utf-8")
    page = environment.get_template("report.html.jinja").render(
        overview=overview,
        run=overview.run,
        carriers=carriers.CARRIERS,
        placements=carriers.placements(overview),
        readings=carriers.readings(overview),
        variants=variants_of(overview),
        step=first_step(overview),
        conformance=Conformance(overview),
        chains=chains.chain_table(overview),
        chain_columns=chains.COLUMNS.values(),
        gateways=gateways.gateway_table(overview),
        gateway_columns=gateways.COLUMNS.values(),
        plots=latency.Plots(result for cell in overview.grid_cells for result in cell.results),
        policy=(
            f"default-src 'none'; style-src '{digest(style)}'; script-src '{digest(script)}'; "
            "base-uri 'none'; form-action 'none'"
        ),
        style=Markup(style),
        script=Markup(script),
        data=_data(overview),
    )
    return visible(page)


def _data(overview: Overview) -> Markup:
    results = overview.results
    document = results.model_dump(mode="json", include={"checks", "results"}, exclude_defaults=True)
    for result, entry in zip(results.results, document["results"], strict=True):
        if result.verdict is Verdict.FAIL:
            kind = kind_of(result, overview.classes)
            is_gating = fails_gate(result, strict=overview.run.strict)
            word = kind if result.is_excused else result.level
            label = failure_label(word, kind, is_gating=is_gating)
            entry |= {
                "finding": cause_id(result),
                "kind": kind,
                "gating": is_gating,
                "label": label,
            }
    numbers = {cause.id: number for number, cause in enumerate(overview.causes)}
    document["findings"] = list(map(_finding, overview.causes))
    document["stacks"] = [
        stack.model_dump(include={"name", "role", "versions"}) for stack in overview.stacks
    ]
    document["pairs"] = [
        {
            "pair": pair,
            "label": _pair_label(overview, pair),
            "unseen": not_tried_alone(overview, pair),
            "groups": {title: [numbers[each.id] for each in met] for title, met in groups.items()},
        }
        for pair, groups in findings_by_pair(overview).items()
    ]
    # Without a `<`, nothing in the data can end its script element.
    return Markup(json.dumps(document, separators=(",", ":")).replace("<", "\\u003c"))


def _pair_label(overview: Overview, pair: Pair) -> Label:
    """That of the cell which leads to it."""
    cell = overview.cells.at(*pair)
    has_a_variant = any(getattr(pair, each.role) == each.name for each in overview.variants)
    return variant_label(cell) if has_a_variant else cell.label


def _finding(cause: Cause) -> dict[str, object]:
    """What the script tells of it, beside a pair and in each of its results."""
    defect = cause.defect
    return {
        "id": cause.id,
        "aliases": defect.former_ids if defect else [],
        "label": cause.label,
        "kind": cause.kind,
        "standing": cause.standing,
        "title": cause.title,
        "culprit": cause.culprit,
        "cause": defect and " ".join(filter(None, [cause.looks_like, defect.cause])),
        "rule": cause.checks[0].summary if cause.checks else None,
        "remedies": [
            {
                "text": each.text,
                "code": [snippet.text for snippet in each.code],
                "notes": [each.evidence, *each.side_effects],
            }
            for each in remedies_of(cause)
        ],
        "fix": cause.advice,
        "versions": cause.versions,
    }


def _by_sdk(stacks: list[StackInfo]) -> list[tuple[str, list[StackInfo]]]:
    return [(label, list(members)) for label, members in groupby(stacks, sdk_label)]


def _link(**filters: str) -> str:
    """An address within the page that shows the checks which match."""
    return f"#checks?{urlencode(filters, safe='/')}"


def _link_to(result: Result) -> str:
    return _link(**result.key._asdict())


def digest(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
