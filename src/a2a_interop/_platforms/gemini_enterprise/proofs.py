"""Cards that Gemini Enterprise can read, and cards that it cannot."""

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, AlteredServer
from a2a_interop._faults.edits import Edit
from a2a_interop._subjects.hosting.staging import platform_proof
from a2a_interop._wire.protocol import Dialect


def _for_gemini(*dialects: Dialect, card: Edit | None = None) -> AlteredServer:
    return AlteredServer(
        dialects, card=card, target={"platform": "gemini-enterprise", "card_only": True}
    )


PROOFS = [
    platform_proof("a card of both versions", _for_gemini(JSONRPC, JSONRPC_0_3)),
    platform_proof(
        "a card of 1.0 alone",
        _for_gemini(JSONRPC),
        {"platform/gemini-card": "top-level url and protocolVersion"},
    ),
    platform_proof(
        "a 0.3 card with no skills",
        _for_gemini(JSONRPC_0_3, card=lambda card: card.pop("skills")),
        {"platform/gemini-card": "skills"},
    ),
]
