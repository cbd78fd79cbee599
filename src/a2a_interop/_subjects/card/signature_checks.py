"""Whether a signed card's signatures are well formed, and really cover it."""

import base64
import warnings

from a2a_interop._core import INTEROP, MUST, SHOULD, Blocked, Finding, Note, Remarks, check
from a2a_interop._credentials.origins import OriginRefused
from a2a_interop._peers.discovery import describe_response
from a2a_interop._subjects.card.content_checks import found, shape
from a2a_interop._subjects.card.scenarios import (
    Signature,
    SignedCard,
    json_object,
    signed_card,
    signed_card_with_keys,
)
from a2a_interop._text import quote
from a2a_interop._wire.canonical import Form, signed_forms
from a2a_interop._wire.lenient import Json, as_objects, as_text
from a2a_interop._wire.protocol import CURRENT, LEGACY

_MOST_KEYS = 8


def _flaw(signature: Signature, version: str) -> str | None:
    label, header = signature.label, signature.header
    if header is None:
        return f"expected a JSON object in unpadded base64url as {label}.protected"
    # 0.3 asks only for a JWS, whose alg may stand in the unprotected header.
    parameters = header if version == CURRENT else signature.unprotected | header
    if as_text(parameters.get("alg")).lower() == "none":
        return f'expected a signing algorithm in {label}, got "none"'
    for name in ("alg", "kid") if version == CURRENT else ("alg",):
        if not as_text(parameters.get(name)):
            return f"expected {name} in the protected header of {label}, got none"
    if signature.value is None:
        return f"expected unpadded base64url as {label}.signature"
    return None


def _require_the_shape(seen: SignedCard) -> None:
    if any(each.path.startswith("AgentCard.signatures") for each in seen.served.violations):
        raise Blocked("the card's signatures do not have the right shape", shape.id)


@check("card/signature-format", on=signed_card, level=MUST, spec="8.4.2")
def signature_format(seen: SignedCard) -> Remarks:
    """Each signature is a JWS whose protected header names its algorithm and key.

    Fix: Sign with a JWS library, and put alg, kid and typ in the protected header.
    """
    _require_the_shape(seen)
    for signature in seen.signatures:
        if flaw := _flaw(signature, seen.served.version):
            yield found(seen.served, flaw)


@check("card/signature-type", on=signed_card, level=SHOULD, spec="8.4.2")
def signature_type(seen: SignedCard) -> Remarks:
    """The protected header of each signature on a 1.0 card has the typ JOSE.

    Fix: Set typ to "JOSE" when you sign.
    """
    for signature in _well_formed(seen):
        typ = as_text((signature.header or {}).get("typ"))
        if seen.served.version == CURRENT and typ.lower().removeprefix("application/") != "jose":
            got = quote(typ) if typ else "none"
            yield found(seen.served, f"expected the typ JOSE in {signature.label}, got {got}")


def _well_formed(seen: SignedCard) -> list[Signature]:
    _require_the_shape(seen)
    if usable := [each for each in seen.signatures if not _flaw(each, seen.served.version)]:
        return usable
    raise Blocked("no signature is well formed", signature_format.id)


class _NoSuchKey(Exception):
    """The key set that the signature names does not hold its key."""


@check("card/signature-valid", on=signed_card_with_keys, level=MUST, spec="8.4.1")
def signature_valid(seen: SignedCard) -> Remarks:
    """At least one signature verifies, with the key that its `jku` and `kid` name.

    Keys are fetched only from origins that you named or allowed. This shows that the card is
    intact, and not that its signer deserves trust. A key that is not at its `jku` is `interop`,
    since a client may have it in a trusted store.

    Fix: Sign the canonical form of the card as it is served, after any change to its addresses.
    """
    forged: list[Finding] = []
    keyless: list[Finding] = []
    obstacle = None
    forms = list(signed_forms(seen.served.card)) if seen.key_sets else []
    for signature in _well_formed(seen):
        key_set = seen.key_sets.get(signature.parameter("jku"))
        evidence = [seen.served.exchange, *([key_set] if key_set else [])]
        try:
            form = _signed_form(signature, _keys_for(signature, seen), forms)
        except Blocked as cause:
            obstacle = obstacle or cause
            continue
        except _NoSuchKey as cause:
            keyless.append(Finding(str(cause), evidence, level=INTEROP))
            continue
        is_legacy = seen.served.version == LEGACY
        if form in (Form.SPECIFIED, Form.WITHOUT_EMPTY) or (form and is_legacy):
            yield Note(f"{signature.label} verifies over {form.value}")
            return
        if is_legacy:
            obstacle = Blocked("0.3 defines no canonical form, and no usual one verifies")
            continue
        got = f"one over {form.value}" if form else "one that does not match the card as served"
        forged.append(Finding(f"expected {signature.label} to be valid, got {got}", evidence))
    if obstacle and not forged:
        raise obstacle
    yield from forged + keyless


def _keys_for(signature: Signature, seen: SignedCard) -> list[Json]:
    url, key_id = signature.parameter("jku"), signature.parameter("kid")
    if signature.parameter("alg").startswith("HS"):
        raise Blocked("the card is signed with a shared secret, which only its holders can verify")
    if not url:
        raise Blocked("the signature has no jku, so its key must come from a trusted store")
    if url not in seen.key_sets:
        raise Blocked(f"the request for the signing key was {OriginRefused(url)}")
    exchange = seen.key_sets[url]
    if exchange.fault or exchange.status not in (200, 404, 410):
        raise Blocked(f"the request for the signing key got {describe_response(exchange)}")
    published = json_object(exchange.body) if exchange.status == 200 else None
    if published is None:
        got = "no JSON object" if exchange.status == 200 else f"HTTP {exchange.status}"
        raise _NoSuchKey(f"expected a key set at {quote(url)}, got {got}")
    keys = [key for key in as_objects(published.get("keys")) if key_id in ("", key.get("kid"))]
    if not keys:
        raise _NoSuchKey(f"expected the key {quote(key_id)} at {quote(url)}, got no such key")
    return keys[:_MOST_KEYS]


def _signed_form(
    signature: Signature, keys: list[Json], forms: list[tuple[Form, bytes]]
) -> Form | None:
    # Few cards are signed, and the cryptography library is slow to import.
    from joserfc import jwk, jws
    from joserfc.errors import JoseError

    algorithm = jws.JWSRegistry.algorithms.get(signature.parameter("alg"))
    if algorithm is None or "crit" in (signature.header or {}):
        raise Blocked(f"{signature.label} needs an algorithm or extension that we do not have")
    for published in keys:
        try:
            with warnings.catch_warnings(action="ignore"):
                key = jwk.import_key(published)
            algorithm.check_key(key)
            for form, payload in forms:
                encoded = base64.urlsafe_b64encode(payload).rstrip(b"=")
                signed = b"%s.%s" % (signature.protected.encode(), encoded)
                if algorithm.verify(signed, signature.value or b"", key):
                    return form
        except (JoseError, ValueError, TypeError, KeyError):
            continue  # A key that is malformed, or for another algorithm, verifies nothing.
    return None
