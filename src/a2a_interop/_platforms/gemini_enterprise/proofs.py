"""Cards that Gemini Enterprise can read, and cards that it cannot."""

from functools import partial

from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3
from a2a_interop._subjects.hosting.staging import card_proof

_card = partial(card_proof, "gemini-enterprise")
_UNREADABLE = "platform/gemini-card"

PROOFS = [
    _card("a card of both versions", dialects=[JSONRPC, JSONRPC_0_3]),
    _card("a card of 1.0 alone", {_UNREADABLE: "top-level url and protocolVersion"}),
    _card(
        "a 0.3 card with no skills",
        {_UNREADABLE: "skills"},
        dialects=[JSONRPC_0_3],
        card=lambda card: card.pop("skills"),
    ),
]
