"""Trials of the checks on parts, large text and generated messages."""

import base64
import json
from collections.abc import Callable

from a2a_interop._core.case import probes
from a2a_interop._faults.altered_pair import misreading, pair_proof
from a2a_interop._faults.altered_server import Buffered, rewriting
from a2a_interop._faults.scripted_servers import editing_parts, editing_text
from a2a_interop._gateway.listener import Ingress
from a2a_interop._subjects.parts import checks
from a2a_interop._subjects.parts import generated_scenarios as generated
from a2a_interop._subjects.parts import scenarios as payloads
from a2a_interop._wire.lenient import Json

_TO_AGENT = probes(payloads.TO_AGENT, checks.to_agent)
_FROM_AGENT = probes(payloads.FROM_AGENT, checks.from_agent)
_LARGE = probes(payloads.LARGE, checks.large_text)
_TEXT = probes([generated.TEXT, generated.STREAMED_TEXT], checks.generated)
_FILES_AND_DATA = probes([generated.FILES, generated.DATA], checks.generated)


def _respelt(part: Json) -> Json:
    """Data as a JSON file, and bytes in the URL-safe alphabet with no padding and no name."""
    if "data" in part:
        content = base64.b64encode(json.dumps(part["data"]).encode()).decode()
        return {"raw": content, "mediaType": "application/json"}
    if "raw" in part:
        content = part["raw"].replace("+", "-").replace("/", "_").rstrip("=")
        return {"raw": content, "mediaType": part["mediaType"]}
    return part


def _editing_answers(edit: Callable[[Json], Json]) -> Ingress:
    def edit_task(document: Json) -> None:
        for artifact in document["result"]["task"]["artifacts"]:
            artifact["parts"] = list(map(edit, artifact["parts"]))

    def edit_response(buffered: Buffered) -> None:
        if not buffered.is_card:
            buffered.edit_documents(edit_task)

    return rewriting(edit_response)


def _without_nulls(part: Json) -> Json:
    if "data" not in part:
        return part
    return {"data": {key: value for key, value in part["data"].items() if value is not None}}


PROOFS = [
    pair_proof(
        "a pair that carries everything",
        [*_TO_AGENT, *_FROM_AGENT, *_LARGE, *_TEXT, *_FILES_AND_DATA],
    ),
    pair_proof(
        "a server that spells parts in other legal ways",
        [*_TO_AGENT, *_FROM_AGENT, *_FILES_AND_DATA],
        server=editing_parts(_respelt),
        app=_editing_answers(_respelt),
    ),
    pair_proof(
        "a server that hands its model text alone",
        _TO_AGENT,
        {"parts/to-agent": "it got no such part"},
        server=editing_parts(lambda part: part if "text" in part else None),
    ),
    pair_proof(
        "a server that loses media types",
        _FROM_AGENT,
        {"parts/from-agent": "application/octet-stream"},
        app=_editing_answers(lambda part: part | {"mediaType": "application/octet-stream"}),
    ),
    pair_proof(
        "a client that hands over text alone",
        _FROM_AGENT,
        {"parts/from-agent": "it got no such part"},
        client=misreading(lambda reply: reply.answer),
    ),
    pair_proof(
        "a server that shortens long text",
        _LARGE,
        {"parts/large-text": "after 65,531 characters"},
        server=editing_text(lambda text: text[:65_536]),
    ),
    pair_proof(
        "a server that takes U+2028 for a newline",
        _TEXT[:1],
        {"parts/generated": r'expected {"text": "\u2028"} to arrive'},
        server=editing_text(lambda text: text.replace("\u2028", "\n")),
    ),
    pair_proof(
        "a server that drops nulls from data",
        _FILES_AND_DATA[1:],
        {"parts/generated": 'expected {"data": {"": null}} to arrive'},
        server=editing_parts(_without_nulls),
    ),
]
