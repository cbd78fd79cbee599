"""Signed cards. They are signed here with plain `json`, apart from the code that verifies them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from joserfc import jws
from joserfc.jwk import ECKey

from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.proof import Proof
from a2a_interop._faults.responses import Buffered, rewriting
from a2a_interop._results import Verdict
from a2a_interop._wire.lenient import Json, without_none


@cache
def _key() -> ECKey:
    return ECKey.generate_key("P-256", {"kid": "one"})


def _publish_key(buffered: Buffered) -> None:
    if buffered.request.url.path == "/keys":
        buffered.status = 200
        buffered.body = json.dumps({"keys": [_key().as_dict(private=False)]}).encode()


@dataclass(frozen=True)
class _Signer:
    header: Json = field(default_factory=dict)
    escapes: bool = False
    afterwards: Edit = lambda card: None

    def sign(self, card: Json) -> None:
        card["description"] = "Schlägt Codes nach, 查找代码 🔎"
        keys = f"{card['supportedInterfaces'][0]['url']}keys"
        header = without_none(
            {"alg": "ES256", "typ": "JOSE", "kid": "one", "jku": keys} | self.header
        )
        payload = json.dumps(card, sort_keys=True, separators=(",", ":"), ensure_ascii=self.escapes)
        protected, _, signature = jws.serialize_compact(header, payload, _key()).split(".")
        card["signatures"] = [{"protected": protected, "signature": signature}]
        self.afterwards(card)

    def proof(self, name: str, fails: Mapping[str, str], verdict: Verdict | None = None) -> Proof:
        """`verdict` is what verification must give, since a legal card may also be blocked."""

        peer = AlteredServer(
            card=self.sign, app=rewriting(_publish_key), target={"card_only": True}
        )
        gives = {"card/signature-valid": verdict} if verdict else {}
        return Proof(f"signed card: {name}", peer, fails, gives)


def _add_defaults(card: Json) -> None:
    card["capabilities"]["extensions"] = []
    card["supportedInterfaces"][0]["tenant"] = ""


def _add_retired_signature(card: Json) -> None:
    card["signatures"].insert(0, card["signatures"][0] | {"signature": "AAAA"})


def _move_header_out(card: Json) -> None:
    """The card becomes one for 0.3, with a signature whose protected header is empty."""
    url = card.pop("supportedInterfaces")[0]["url"]
    card.update(url=url, preferredTransport="JSONRPC", protocolVersion="0.3.0")
    card["signatures"][0].update(protected="e30", header={"alg": "ES256"})


PROOFS = [
    _Signer(afterwards=_move_header_out).proof("0.3, with alg unprotected", {}, Verdict.BLOCKED),
    _Signer().proof("non-ASCII text", {}, Verdict.PASS),
    _Signer(afterwards=_add_defaults).proof("served with its defaults", {}, Verdict.PASS),
    _Signer(afterwards=_add_retired_signature).proof("one good signature", {}, Verdict.PASS),
    _Signer({"jku": "https://keys.invalid/"}).proof("a key elsewhere", {}, Verdict.BLOCKED),
    _Signer({"jku": None}).proof("a key in a trusted store", {}, Verdict.BLOCKED),
    _Signer(afterwards=lambda card: card.update(version="9")).proof(
        "changed after signing", {"card/signature-valid": "does not match"}
    ),
    _Signer(escapes=True).proof("escaped text", {"card/signature-valid": "RFC 8785"}),
    _Signer({"kid": "two"}).proof("an unpublished key", {"card/signature-valid": "no such key"}),
    _Signer({"kid": None}).proof("no kid", {"card/signature-format": "expected kid"}),
    _Signer(afterwards=lambda card: card["signatures"][0].update(protected="{}")).proof(
        "a header in plain JSON", {"card/signature-format": "base64url"}
    ),
    _Signer({"typ": "JWT"}).proof("the typ of a token", {"card/signature-type": "JWT"}),
]
