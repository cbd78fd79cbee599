"""Whether a card has the shape that clients parse, and says what it should."""

import re
from collections import Counter
from collections.abc import Iterator

from a2a_interop._core import INTEROP, MUST, SHOULD, Finding, Note, Remarks, check
from a2a_interop._results import FailureKind, Level
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._text import quote
from a2a_interop._wire.card import is_early
from a2a_interop._wire.lenient import Json, as_object, as_objects, as_text
from a2a_interop._wire.protocol import CURRENT, EARLY, LEGACY, major_minor
from a2a_interop._wire.schema import Kind, is_harmless_gap, violations

_MEDIA_TYPE = re.compile(r"[\w!#$&^.+*-]+/[\w!#$&^.+*-]+\s*(;.*)?", re.ASCII)
_PLACEHOLDER = re.compile(
    r"(an? |my |the )?(adk |a2a |ai |new |test |sample |example |default |custom )?agent"
    r"|(an? |my |your |the )?(agent('s)? |skill |default |sample )?description( (goes )?here)?"
    r"|no description( \w+)?|(todo|tbd|fixme)(\s*[:-].*)?|lorem ipsum.*|placeholder( \w+)?"
    r"|change ?me|replace ?me|string|none|null|undefined|n/a|x{3,}|"
    r"|(add|insert|enter) (a|your) description.*|describe your agent.*"
    r"|<[^<>]*>|\$?\{\{?[^{}]*\}\}?"
)
_RENAMED = {
    "security": "securityRequirements",
    "supportsAuthenticatedExtendedCard": "capabilities.extendedAgentCard",
    "supportsExtendedAgentCard": "capabilities.extendedAgentCard",
}
# OpenAPI, where the schemes come from, allows a URL relative to the document.
_URL_REFERENCE = re.compile(r"(https?://[^\s/]|\.{0,2}/)\S*", re.IGNORECASE)


def found(
    seen: ServedCard,
    message: str,
    kind: FailureKind = FailureKind.PROTOCOL,
    *,
    level: Level | None = None,
    formerly: str | None = None,
) -> Finding:
    return Finding(str(message), [seen.exchange], kind, level=level, former_message=formerly)


def _holders(card: Json) -> Iterator[tuple[str, Json]]:
    yield "the card", card
    for skill in as_objects(card.get("skills")):
        yield f"the skill {quote(skill.get('id'), 60)}", skill


@check("card/shape", on=served_card, level=MUST, spec="4.4.1")
def shape(seen: ServedCard) -> Remarks:
    """The card has each required field of its protocol version, and each field has its type.

    Unknown fields are legal, so a card may carry the fields of 1.0 and 0.3 side by side. A card
    in the form of early 0.2 had no protocolVersion, so there its absence is a `should`.

    Fix: Build the card from your SDK's AgentCard type, and fill in each required field.
    """
    for violation in seen.violations:
        if violation.path == "AgentCard.protocolVersion" and is_early(seen.card):
            message = (
                "expected a protocolVersion, got a card in the form of A2A 0.2.4 or earlier, "
                "which has none; clients of later versions may refuse it"
            )
            yield found(seen, message, level=SHOULD, formerly=str(violation))
        elif violation.kind is not Kind.SPELLING and not is_harmless_gap(violation):
            yield found(seen, violation)
    claimed = as_text(seen.card.get("protocolVersion"))
    if seen.version == LEGACY and major_minor(claimed) == CURRENT:
        message = "expected supportedInterfaces in a card for A2A 1.0, got only the url of 0.3"
        yield found(seen, message)
    if seen.version == CURRENT and "url" in seen.card:
        problems = violations("AgentCard", seen.card, LEGACY)
        also = f", but a 0.3 client may refuse it: {problems[0]}" if problems else " and 0.3"
        yield Note(f"the card is valid for A2A 1.0{also}")
    elif is_early(seen.card):
        yield Note(f"the card is valid for A2A {EARLY}, whose agents are called as {LEGACY}")
    elif seen.version == LEGACY and major_minor(claimed) != LEGACY:
        yield Note(f"the card has the shape of A2A {LEGACY}")
    else:
        yield Note(f"the card is valid for A2A {seen.version}")


@check("card/field-spelling", on=served_card, level=MUST, spec="5.5")
def field_spelling(seen: ServedCard) -> Remarks:
    """The card's fields are spelt in camelCase, as the specification has them.

    0.3 has no such rule, so there a misspelt optional field, which clients miss, is `interop`.

    Fix: Serialise the card by its JSON names: MessageToDict, or model_dump(by_alias=True).
    """
    for each in seen.violations:
        if each.kind is Kind.SPELLING:
            is_legal = seen.version == LEGACY and each.is_optional
            yield found(seen, each, level=INTEROP if is_legal else MUST)


@check("card/empty-fields", on=served_card, level=SHOULD, spec="5.7")
def empty_fields(seen: ServedCard) -> Remarks:
    """The card's required lists are not empty.

    §5.7 demands this and the example in §8.4.1 does not, so it is no `must` here.

    Fix: List at least one skill, one tag for each skill, and one input and output mode.
    """
    for violation in seen.violations:
        if is_harmless_gap(violation) and not violation.path.endswith(".description"):
            yield found(seen, violation)


@check("card/renamed-fields", on=served_card, level=SHOULD, spec="4.4.1")
def renamed_fields(seen: ServedCard) -> Remarks:
    """A 1.0 card says nothing under an older name alone, which a 1.0 client would not read.

    Fix: Add the field under its name in 1.0. The old one may stay beside it.
    """
    for where, holder in _holders(seen.card) if seen.version == CURRENT else ():
        for old, new in _RENAMED.items():
            parent, _, name = new.rpartition(".")
            if holder.get(old) and name not in as_object(holder.get(parent) if parent else holder):
                yield found(seen, f"expected {new} in {where}, got only the older {old}")


@check("card/obsolete-authentication", on=served_card, level=SHOULD, spec="7.3")
def obsolete_authentication(seen: ServedCard) -> Remarks:
    """The card does not rely on the `authentication` field of A2A 0.1, which clients now ignore.

    Fix: Declare any credential in securitySchemes and require it, and remove authentication.
    """
    if seen.card.get("authentication") is None:
        return
    if seen.card.get("securitySchemes"):
        yield Note("the obsolete authentication stands beside securitySchemes, and can go")
    else:
        got = "the obsolete authentication of A2A 0.1, which clients ignore"
        yield found(seen, f"expected any credential in securitySchemes, got only {got}")


@check("card/placeholder", on=served_card, level=SHOULD, spec="4.4.1")
def placeholder(seen: ServedCard) -> Remarks:
    """The descriptions of the agent and its skills are not blank, or left over from a template.

    Fix: Say what the agent and each skill do. A calling model chooses agents by these words.
    """
    reported = set()
    for where, holder in _holders(seen.card):
        text = holder.get("description")
        if isinstance(text, str) and text not in reported:
            words = " ".join(text[:500].lower().split()).rstrip(".!…-_? ")
            if _PLACEHOLDER.fullmatch(words):
                reported.add(text)
                message = f"expected a description of {where}, got the placeholder {quote(text)}"
                yield found(seen, message, FailureKind.CONTENT)


@check("card/skill-ids", on=served_card, level=MUST, spec="4.4.5")
def skill_ids(seen: ServedCard) -> Remarks:
    """No two skills share an id.

    Fix: Give each skill an id of its own.
    """
    ids = Counter(as_text(skill.get("id")) for skill in as_objects(seen.card.get("skills")))
    for skill_id, count in ids.items():
        if skill_id and count > 1:
            yield found(seen, f"expected unique skill ids, got {quote(skill_id)} {count} times")


@check("card/media-types", on=served_card, level=SHOULD, spec="4.4.1")
def media_types(seen: ServedCard) -> Remarks:
    """Each input and output mode is a media type.

    Fix: Write each mode as a media type, such as text/plain in place of text.
    """
    names = ("defaultInputModes", "defaultOutputModes", "inputModes", "outputModes")
    for _, holder in _holders(seen.card):
        for modes in map(holder.get, names):
            for mode in modes if isinstance(modes, list) else ():
                if isinstance(mode, str) and not _MEDIA_TYPE.fullmatch(mode):
                    yield found(seen, f"expected a media type as a mode, got {quote(mode)}")


@check("card/security-schemes", on=served_card, level=MUST, spec="4.5")
def security_schemes(seen: ServedCard) -> Remarks:
    """A caller can tell from the card how to present each credential that it requires.

    0.3 takes from OpenAPI the rule that a requirement names a defined scheme. 1.0 does not state
    it, so there a requirement that a client cannot follow is `interop`.

    Fix: Define in securitySchemes each scheme that a requirement names, in the same letter case.
    """
    schemes = seen.card.get("securitySchemes", seen.card.get("security_schemes")) or {}
    if not isinstance(schemes, dict):
        return
    for where, holder in _holders(seen.card):
        for problem in _requirement_problems(holder, schemes, seen.version):
            yield found(
                seen, f"in {where}, {problem}", level=INTEROP if seen.version == CURRENT else MUST
            )
    for name, scheme in schemes.items():
        place = as_text(as_object(as_object(scheme).get("apiKeySecurityScheme")).get("location"))
        if place.lower() not in ("", "header", "query", "cookie"):
            expected = f"the API key {quote(name)} in a header, query or cookie"
            yield found(seen, f"expected {expected}, got the location {quote(place)}")
        for key, address in _flow_addresses(as_object(scheme)):
            if address and not _URL_REFERENCE.fullmatch(address):
                expected = f"a URL as the {key} of the scheme {quote(name)}"
                yield found(seen, f"expected {expected}, got {quote(address)}")


def _flow_addresses(scheme: Json) -> Iterator[tuple[str, str]]:
    flows = as_object(as_object(scheme.get("oauth2SecurityScheme") or scheme).get("flows"))
    for flow in map(as_object, flows.values()):
        yield from ((key, as_text(value)) for key, value in flow.items() if key.endswith("Url"))


def _requirement_problems(holder: Json, schemes: Json, version: str) -> Iterator[str]:
    key = "securityRequirements" if version == CURRENT else "security"
    for requirement in as_objects(holder.get(key)):
        if version == CURRENT and "schemes" not in requirement and requirement.keys() & schemes:
            yield 'expected a requirement as {"schemes": {NAME: {"list": []}}}, got the form of 0.3'
        for name in as_object(requirement.get("schemes")) if version == CURRENT else requirement:
            if name not in schemes:
                yield f"expected the required scheme {quote(name)} among securitySchemes, got none"
