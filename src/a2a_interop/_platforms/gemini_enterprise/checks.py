"""What Gemini Enterprise needs of a card."""

from a2a_interop._core import INTEROP, Finding, Note, Remarks, check
from a2a_interop._peers.agent_stack import on_platform
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._text import quote
from a2a_interop._wire.card import declares
from a2a_interop._wire.lenient import as_text
from a2a_interop._wire.protocol import LEGACY
from a2a_interop._wire.schema import violations


@check(
    "platform/gemini-card",
    on=served_card,
    when=on_platform("gemini-enterprise"),
    level=INTEROP,
    spec="",
)
def gemini_card(seen: ServedCard) -> Remarks:
    """The card has the 0.3 shape that Gemini Enterprise needs to register an agent.

    That is a top-level url and protocolVersion. The fields of 1.0 may stand beside them.

    Fix: Switch on the SDK's 0.3 compatibility, and list a 0.3 JSON-RPC interface in the card.
    """
    card, version = seen.card, as_text(seen.card.get("protocolVersion"))
    if missing := [name for name in ("url", "protocolVersion") if not as_text(card.get(name))]:
        yield Finding(f"expected a top-level {' and '.join(missing)}, got none", [seen.exchange])
    elif not version.startswith("0."):
        yield Finding(f"expected protocolVersion 0.3, got {quote(version)}", [seen.exchange])
    else:
        for violation in violations("AgentCard", card, LEGACY):
            yield Finding(f"as a 0.3 card: {violation}", [seen.exchange])
    streams = "declares" if declares(card, "streaming") else "does not declare"
    yield Note(f"the card has the 0.3 shape, and {streams} streaming")
