"""Whether each interface names its binding, version and tenant in a way that clients match."""

import re
from collections import Counter

from a2a_interop._core import MUST, SHOULD, Note, Remarks, check
from a2a_interop._subjects.card.content_checks import found
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._text import quote
from a2a_interop._wire.lenient import as_objects, as_text
from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, major_minor

TEMPLATE = re.compile(r"\$?\{[^{}]*\}|<[^<>]*>|^\$[A-Z_]+$")
_RELEASED = ("0.1", "0.2", LEGACY, CURRENT)
_VERSION = re.compile(r"\d+\.\d+(\.\d+\S*)?")
_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S+")
_MEANT = {
    **dict.fromkeys(("jsonrpc", "jsonrpc2", "jsonrpc20", "jsonrpchttp"), Binding.JSONRPC),
    **dict.fromkeys(("httpjson", "jsonhttp", "rest", "httprest", "http", "https"), Binding.REST),
    "grpc": Binding.GRPC,
}


def _meant_by(binding: str) -> Binding | None:
    return _MEANT.get(re.sub("[^a-z0-9]", "", binding.lower()))


@check("card/protocol-version", on=served_card, level=MUST, spec="3.6")
def protocol_version(seen: ServedCard) -> Remarks:
    """Each protocolVersion is a version of A2A, and not that of the service or its SDK.

    A version that we do not know is legal beside one that we do.

    Fix: Put the A2A version, such as 1.0, in protocolVersion, and your own release in version.
    """
    declared = dict.fromkeys(each.version for each in seen.listed or seen.interfaces)
    unknown = [version for version in declared if major_minor(version) not in _RELEASED]
    for version in filter(None, unknown):
        got = f"expected an A2A version such as {CURRENT} in protocolVersion, got {quote(version)}"
        if version == seen.card.get("version"):
            yield found(seen, f"{got}, which is the service's own version")
        elif not _VERSION.fullmatch(version):
            yield found(seen, f"{got}, which is not Major.Minor")
        elif len(unknown) == len(declared) or version != major_minor(version):
            yield found(seen, f"{got}, which is no release of the protocol that we know")
        else:
            yield Note(f"the card also declares A2A {quote(version)}, which we do not know")


@check("card/patch-version", on=served_card, level=SHOULD, spec="3.6")
def patch_version(seen: ServedCard) -> Remarks:
    """No entry of supportedInterfaces has a patch number in its protocolVersion.

    The protocolVersion at the top of a 0.3 card is "0.3.0" by that version's own rule.

    Fix: Write only Major.Minor in each interface's protocolVersion.
    """
    for each in seen.listed:
        short = major_minor(each.version)
        if short in _RELEASED and short != each.version:
            yield found(seen, f"expected the protocolVersion {short}, got {quote(each.version)}")


@check("card/binding-name", on=served_card, level=MUST, spec="8.3.1")
def binding_name(seen: ServedCard) -> Remarks:
    """A standard binding goes by its exact name.

    Fix: Write JSONRPC, GRPC or HTTP+JSON exactly so. Clients compare the name letter by letter.
    """
    for each in seen.interfaces:
        if (meant := _meant_by(each.binding)) and meant != each.binding:
            yield found(seen, f"expected the binding name {meant}, got {quote(each.binding)}")


@check("card/custom-binding", on=served_card, level=SHOULD, spec="5.8")
def custom_binding(seen: ServedCard) -> Remarks:
    """A custom binding is named by a URI.

    Fix: Name the binding by a URI that you control, with its version in it.
    """
    for each in seen.listed:
        if each.binding and not _meant_by(each.binding) and not _URI.fullmatch(each.binding):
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
        if each.tenant and major_minor(each.version) == LEGACY:
            yield found(seen, f"expected no tenant in 0.3, which cannot send one, got {tenant}")
        elif TEMPLATE.fullmatch(each.tenant) or each.tenant.isspace():
            yield found(seen, f"expected a tenant's value, got the placeholder {tenant}")
