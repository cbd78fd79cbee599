"""Whether each interface names its binding, version and tenant in a way that clients match."""

import re
from collections import Counter

from a2a_interop._core import INTEROP, MUST, SHOULD, Finding, Note, Remarks, check
from a2a_interop._subjects.card.content_checks import found
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._text import quote
from a2a_interop._wire.lenient import as_objects, as_text
from a2a_interop._wire.protocol import CURRENT, EARLY, LEGACY, Binding, major_minor, spoken_as

TEMPLATE = re.compile(r"\$?\{[^{}]*\}|<[^<>]*>|^\$[A-Z_]+$")
_FIRST = "0.1"
_VERSION = re.compile(r"\d+\.\d+(\.\d+\S*)?")
_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S+")
_MEANT = {
    **dict.fromkeys(("jsonrpc", "jsonrpc2", "jsonrpc20", "jsonrpchttp"), Binding.JSONRPC),
    **dict.fromkeys(("httpjson", "jsonhttp", "rest", "httprest", "http", "https"), Binding.REST),
    "grpc": Binding.GRPC,
}


def meant_by(binding: str) -> Binding | None:
    return _MEANT.get(re.sub("[^a-z0-9]", "", binding.lower()))


@check("card/protocol-version", on=served_card, level=MUST, spec="3.6")
def protocol_version(seen: ServedCard) -> Remarks:
    """Each protocolVersion is a version of A2A, and not that of the service or its SDK.

    0.2, 0.3 and any 1.x pass. Only what is not Major.Minor breaks a `must`. Another number is
    `interop` if it leaves a client no interface to call, and at most a `should` beside one.

    Fix: Put the A2A version, such as 1.0, in protocolVersion, and your own release in version.
    """
    declared = dict.fromkeys(each.version for each in seen.listed or seen.interfaces)
    has_usable = any(_is_usable(seen, version) for version in declared)
    for version in filter(None, declared):
        if major_minor(version) not in (EARLY, LEGACY, CURRENT):
            yield _other_version(seen, version, has_usable)


def _is_usable(seen: ServedCard, version: str) -> bool:
    """No client of 1.x reads a card in the shape of 0.3."""
    return spoken_as(version) in (LEGACY, seen.version)


def _other_version(seen: ServedCard, version: str, has_usable: bool) -> Finding | Note:
    short, is_a_number = major_minor(version), _VERSION.fullmatch(version)
    is_usable = _is_usable(seen, version)
    if version == seen.card.get("version") and not (is_usable and short == version):
        why = "which is the service's own version"
    elif not is_a_number:
        why = "which is not Major.Minor"
    elif is_usable:
        return Note(f"the card declares A2A {short}, which is held to the rules of {CURRENT}")
    elif short == _FIRST:
        why = "whose methods no current client calls"
    elif not has_usable or version != short:
        why = "which is no release of the protocol that we know"
    else:
        return Note(f"the card also declares A2A {quote(version)}, which we do not know")
    level = SHOULD if has_usable else INTEROP
    if seen.version == CURRENT and not is_a_number:
        level = MUST
    expected = f"expected an A2A version such as {CURRENT} in protocolVersion"
    return found(seen, f"{expected}, got {quote(version)}, {why}", level=level)


@check("card/patch-version", on=served_card, level=SHOULD, spec="3.6")
def patch_version(seen: ServedCard) -> Remarks:
    """No entry of supportedInterfaces has a patch number in its protocolVersion.

    The protocolVersion at the top of a 0.3 card is "0.3.0" by that version's own rule.

    Fix: Write only Major.Minor in each interface's protocolVersion.
    """
    for each in seen.listed:
        short = major_minor(each.version)
        is_released = short in (_FIRST, EARLY, LEGACY, CURRENT)
        # Otherwise it is the service's own version, which `card/protocol-version` says.
        is_later = spoken_as(short) and each.version != seen.card.get("version")
        if (is_released or is_later) and short != each.version:
            yield found(seen, f"expected the protocolVersion {short}, got {quote(each.version)}")


@check("card/binding-name", on=served_card, level=MUST, spec="8.3.1")
def binding_name(seen: ServedCard) -> Remarks:
    """A standard binding goes by its exact name.

    0.3 only recommends these names, so there another spelling is `interop`.

    Fix: Write JSONRPC, GRPC or HTTP+JSON exactly so. Clients compare the name letter by letter.
    """
    for each in seen.interfaces:
        if (meant := meant_by(each.binding)) and meant != each.binding:
            message = f"expected the binding name {meant}, got {quote(each.binding)}"
            yield found(seen, message, level=MUST if each in seen.listed else INTEROP)


def _is_for_legacy_clients(seen: ServedCard) -> bool:
    return "url" in seen.card and major_minor(as_text(seen.card.get("protocolVersion"))) == LEGACY


@check(
    "card/preferred-transport",
    on=served_card.where(_is_for_legacy_clients),
    level=SHOULD,
    spec="8.3.1",
)
def preferred_transport(seen: ServedCard) -> Remarks:
    """A 0.3 card says which binding its url speaks.

    The text of 0.3 requires the field and its schema gives it a default, so it is no `must` here.

    Fix: Add preferredTransport, with the value JSONRPC, GRPC or HTTP+JSON.
    """
    if not seen.card.get("preferredTransport") and not seen.card.get("preferred_transport"):
        yield found(
            seen, "expected preferredTransport beside url, got none, so clients assume JSONRPC"
        )


@check("card/custom-binding", on=served_card, level=SHOULD, spec="5.8")
def custom_binding(seen: ServedCard) -> Remarks:
    """A custom binding is named by a URI.

    Fix: Name the binding by a URI that you control, with its version in it.
    """
    for each in seen.listed:
        if each.binding and not meant_by(each.binding) and not _URI.fullmatch(each.binding):
            yield found(seen, f"expected a URI for a custom binding, got {quote(each.binding)}")


@check("card/duplicate-interfaces", on=served_card, level=SHOULD, spec="8.3.1")
def duplicate_interfaces(seen: ServedCard) -> Remarks:
    """No interface is listed twice.

    One address may serve several bindings, and a 0.3 card may repeat its main one once.

    Fix: List each combination of address, binding, version and tenant once.
    """
    listed = [
        (each.binding, each.url, major_minor(each.version), each.tenant) for each in seen.listed
    ]
    additional = [
        (as_text(entry.get("transport")), as_text(entry.get("url")), LEGACY, "")
        for entry in as_objects(seen.card.get("additionalInterfaces"))
    ]
    for (binding, url, version, _), count in Counter(listed or additional).items():
        if url and count > 1:
            name = quote(f"{binding} {version} at {url}")
            yield found(seen, f"expected each interface once, got {name} {count} times")


@check("card/tenant-declaration", on=served_card, level=SHOULD, spec="4.4.6")
def tenant_declaration(seen: ServedCard) -> Remarks:
    """A declared tenant is one that a client can copy into its requests.

    Fix: Give a tenant only to a 1.0 interface, and give the very value that requests must carry.
    """
    for each in seen.listed:
        tenant = quote(each.tenant)
        if each.tenant and spoken_as(each.version) == LEGACY:
            yield found(seen, f"expected no tenant in 0.3, which cannot send one, got {tenant}")
        elif TEMPLATE.fullmatch(each.tenant) or each.tenant.isspace():
            yield found(seen, f"expected a tenant's value, got the placeholder {tenant}")
