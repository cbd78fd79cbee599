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

from a2a_interop._paths import SUITE_ROOT
from a2a_interop._report import carriers, chains, gateways, latency
from a2a_interop._report.causes import cause_id, kind_of
from a2a_interop._report.conformance import Conformance
from a2a_interop._report.overview import Overview, sdk_label, sent_directly
from a2a_interop._report.remedies import remedies_of, remedy_note
from a2a_interop._report.side_by_side import SideBySide
from a2a_interop._report.variants import arrangements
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
        arrangements=arrangements(overview),
        conformance=Conformance(overview),
        chains=chains.chain_table(overview),
        chain_columns=chains.COLUMNS.values(),
        gateways=gateways.gateway_table(overview),
        gateway_columns=gateways.COLUMNS.values(),
        plots=latency.Plots(overview),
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
            entry["finding"] = cause_id(result)
            entry["kind"] = kind_of(result, overview.classes)
    # Without a `<`, nothing in the data can end its script element.
    return Markup(json.dumps(document, separators=(",", ":")).replace("<", "\\u003c"))


def _by_sdk(stacks: list[StackInfo]) -> list[tuple[str, list[StackInfo]]]:
    return [(label, list(members)) for label, members in groupby(stacks, sdk_label)]


def _link(**filters: str) -> str:
    """An address within the page that shows the checks which match."""
    return f"#checks?{urlencode(filters, safe='/')}"


def _link_to(result: Result) -> str:
    return _link(**result.key._asdict())


def digest(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
