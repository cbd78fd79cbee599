"""The reference server's agent card."""

from collections.abc import Sequence
from copy import deepcopy

from a2a_interop import __version__
from a2a_interop._kit import script
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, Dialect


def build_card(
    public_url: str, dialects: Sequence[Dialect], grpc_address: str = "", **capabilities: bool
) -> Json:
    def url_of(dialect: Dialect) -> str:
        return grpc_address if dialect.binding is Binding.GRPC else public_url

    card: Json = {
        "name": script.NAME,
        "description": script.DESCRIPTION,
        "version": __version__,
        "capabilities": {"streaming": True} | capabilities,
        "defaultInputModes": list(script.CARD["defaultInputModes"]),
        "defaultOutputModes": list(script.CARD["defaultOutputModes"]),
        "skills": deepcopy(script.CARD["skills"]),
    }
    if any(dialect.version == CURRENT for dialect in dialects):
        card["supportedInterfaces"] = [
            {"url": url_of(each), "protocolBinding": each.binding, "protocolVersion": each.version}
            for each in dialects
        ]
    if old := [dialect for dialect in dialects if dialect.version == LEGACY]:
        card |= {
            "url": url_of(old[0]),
            "preferredTransport": old[0].binding,
            "protocolVersion": "0.3.0",
        }
        if len(old) > 1:
            card["additionalInterfaces"] = [
                {"url": url_of(each), "transport": each.binding} for each in old
            ]
        if capabilities.get("extendedAgentCard"):
            card["supportsAuthenticatedExtendedCard"] = True
    return card
