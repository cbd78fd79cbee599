"""Proofs of the checks on parts, large text and generated messages."""

import base64
import json
from collections.abc import Callable

from a2a_interop._faults.altered_client import misreading
from a2a_interop._faults.altered_pair import checks_on
from a2a_interop._faults.edits import wherever
from a2a_interop._faults.proof import pair_proof
from a2a_interop._faults.requests import Before, in_messages
from a2a_interop._faults.responses import editing_replies
from a2a_interop._gateway.listener import Ingress
from a2a_interop._subjects.parts.checks import from_agent, generated, large_text, to_agent
from a2a_interop._subjects.parts.scenarios import GENERATED
from a2a_interop._wire.lenient import Json


def _editing_parts(edit: Callable[[Json], Json | None]) -> Before:
    """`edit` gives what a part of a message becomes, or None to drop it."""
    return in_messages(
        lambda sent: sent and sent.update(parts=list(filter(None, map(edit, sent["parts"]))))
    )


def _editing_text(edit: Callable[[str], str]) -> Before:
    return _editing_parts(lambda part: {"text": edit(part["text"])} if "text" in part else part)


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
    def edit_parts(artifact: Json) -> None:
        artifact["parts"] = list(map(edit, artifact["parts"]))

    return editing_replies(wherever("artifactId", edit_parts))


def _without_nulls(part: Json) -> Json:
    if "data" not in part:
        return part
    return {"data": {key: value for key, value in part["data"].items() if value is not None}}


PROOFS = [
    pair_proof("a pair that carries everything", [to_agent, from_agent, large_text, generated]),
    pair_proof(
        "a server that spells parts in other legal ways",
        [to_agent, from_agent, *checks_on(GENERATED[2:], generated)],
        before=_editing_parts(_respelt),
        app=_editing_answers(_respelt),
    ),
    pair_proof(
        "a server that hands its model text alone",
        [to_agent],
        "it got no such part",
        before=_editing_parts(lambda part: part if "text" in part else None),
    ),
    pair_proof(
        "a server that loses media types",
        [from_agent],
        "application/octet-stream",
        app=_editing_answers(lambda part: part | {"mediaType": "application/octet-stream"}),
    ),
    pair_proof(
        "a client that hands over text alone",
        [from_agent],
        "it got no such part",
        client=misreading(lambda reply: reply.answer),
    ),
    pair_proof(
        "a server that shortens long text",
        [large_text],
        "after 65,531 characters",
        before=_editing_text(lambda text: text[:65_536]),
    ),
    pair_proof(
        "a server that takes U+2028 for a newline",
        checks_on(GENERATED[0], generated),
        r'expected {"text": "\u2028"} to arrive',
        before=_editing_text(lambda text: text.replace("\u2028", "\n")),
    ),
    pair_proof(
        "a server that drops nulls from data",
        checks_on(GENERATED[3], generated),
        'expected {"data": {"": null}} to arrive',
        before=_editing_parts(_without_nulls),
    ),
]
