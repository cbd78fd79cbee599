"""Cards that are wrong in one way, and cards that are odd but legal."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from a2a_interop._credentials.access import open_access
from a2a_interop._credentials.settings import AccessSettings
from a2a_interop._faults.altered_server import (
    EVERY_DIALECT,
    GRPC,
    JSONRPC,
    JSONRPC_0_3,
    REST,
    AlteredServer,
)
from a2a_interop._faults.edits import Edit
from a2a_interop._faults.guards import BEARER
from a2a_interop._faults.proof import Proof, Staged, agent_proof, blocking, proving
from a2a_interop._faults.responses import Buffered, labelled, rewriting
from a2a_interop._peers.discovery import discover
from a2a_interop._redaction import Redactor
from a2a_interop._reference.http import perform
from a2a_interop._subjects.card.scenarios import ServedCard, served_card
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import LEGACY, Binding, Dialect

_PUBLIC = "https://agent.example.com"
_MQTT = "https://example.com/mqtt/v1"


def _card(name: str, fails: Mapping[str, str], edit: Edit, **peer: Any) -> Proof:
    return agent_proof(f"card: {name}", fails, card=edit, target={"card_only": True}, **peer)


def _with(**fields: object) -> Edit:
    return lambda card: card.update(fields)


def _interface(**fields: object) -> Edit:
    return lambda card: card["supportedInterfaces"][0].update(fields)


def _first_listed(**fields: object) -> Edit:
    return lambda card: card["supportedInterfaces"].insert(
        0, card["supportedInterfaces"][0] | fields
    )


def _oauth(token_url: str) -> Json:
    flows = {"clientCredentials": {"tokenUrl": token_url, "scopes": {"ask": "Ask the agent"}}}
    return {"oauth2SecurityScheme": {"flows": flows}}


def _served(name: str, fails: Mapping[str, str], edit: Callable[[Buffered], object]) -> Proof:
    return _card(name, fails, _with(), app=rewriting(edit))


def _as_if_from(origin: str, url: str, fails: Mapping[str, str], binding: str = "JSONRPC") -> Proof:
    """The card comes over loopback, and is judged as if it had come from `origin`."""

    async def observe() -> ServedCard:
        async with (
            AlteredServer(card=_interface(url=url, protocolBinding=binding)).serving() as loopback,
            open_access(loopback, AccessSettings(), Redactor()) as access,
        ):
            fetched = await discover(access, partial(perform, access.http, timeout=20))
        assert fetched.card is not None
        return ServedCard(fetched.card, replace(fetched.exchanges[-1], url=origin), origin)

    return Proof(f"card: {url} in a card as if from {origin}", Staged(served_card, observe), fails)


def _ignore_condition(buffered: Buffered) -> None:
    if buffered.status == 304:
        buffered.status, buffered.body = 200, b"{}"


def _always_unchanged(buffered: Buffered) -> None:
    if "if-none-match" in buffered.request.headers:
        buffered.status, buffered.body = 304, b""


def _failing_when_asked_again(buffered: Buffered) -> None:
    if "if-none-match" in buffered.request.headers and buffered.status == 200:
        buffered.status = 412


_misshapen, _ill_secured = proving("card/shape", _card), proving("card/security-schemes", _card)

PROOFS = [
    # Content
    _misshapen("no version", "version is required", lambda card: card.pop("version")),
    _misshapen("text for a flag", "true or false", _with(capabilities={"streaming": "1"})),
    _misshapen("no interface", "is empty", _with(supportedInterfaces=[])),
    _misshapen(
        "a 0.3 scheme in 1.0",
        "another version",
        _with(securitySchemes={"token": {"type": "http", "scheme": "bearer"}}),
    ),
    _misshapen(
        "0.3 shape that claims 1.0",
        "expected supportedInterfaces",
        _with(protocolVersion="1.0"),
        dialects=[JSONRPC_0_3],
    ),
    _card(
        "snake case",
        {"card/field-spelling": "spelt defaultInputModes"},
        lambda card: card.update(default_input_modes=card.pop("defaultInputModes")),
    ),
    _card(
        "a Python attribute's name",
        {"card/field-spelling": "in_ should be spelt in"},
        _with(securitySchemes={"key": {"type": "apiKey", "in_": "header", "name": "X-Key"}}),
        dialects=[JSONRPC_0_3],
    ),
    _card("no skills", {"card/empty-fields": "skills"}, _with(skills=[])),
    _card(
        "the old name for the extended card",
        {"card/renamed-fields": "extendedAgentCard"},
        _with(supportsAuthenticatedExtendedCard=True),
    ),
    _card("a scaffold's words", {"card/placeholder": "ADK"}, _with(description="An ADK Agent")),
    _card(
        "a skill twice", {"card/skill-ids": "2 times"}, lambda c: c.update(skills=c["skills"] * 2)
    ),
    _card("a bare mode", {"card/media-types": '"text"'}, _with(defaultInputModes=["text"])),
    _ill_secured(
        "an undefined scheme",
        '"oauth"',
        _with(securitySchemes={"token": BEARER}, securityRequirements=[{"schemes": {"oauth": {}}}]),
    ),
    _ill_secured(
        "a token address that is no URL",
        "a URL as the tokenUrl",
        _with(securitySchemes={"oauth": _oauth("${TOKEN_URL}")}),
    ),
    _ill_secured(
        "a 0.3 requirement in 1.0",
        "form of 0.3",
        _with(securitySchemes={"token": BEARER}, securityRequirements=[{"token": []}]),
    ),
    _card(
        "the authentication of 0.1",
        {"card/obsolete-authentication": "obsolete authentication"},
        _with(authentication={"schemes": ["Bearer"]}),
    ),
    # Interfaces
    _card(
        "no preferredTransport",
        {"card/preferred-transport": "assume JSONRPC"},
        lambda card: card.pop("preferredTransport"),
        dialects=[JSONRPC_0_3],
    ),
    _card(
        "the first version",
        {"card/protocol-version": "no current client"},
        _with(protocolVersion="0.1"),
        dialects=[JSONRPC_0_3],
    ),
    _card(
        "a later 1.x in the shape of 0.3",
        {"card/protocol-version": "no release"},
        _with(protocolVersion="1.2.0"),
        dialects=[JSONRPC_0_3],
    ),
    _card("only 2.0", {"card/protocol-version": "no release"}, _interface(protocolVersion="2.0")),
    _card(
        "the service's version for the protocol's",
        {"card/protocol-version": "service's own"},
        lambda card: (card.update(version="2.4.1"), _interface(protocolVersion="2.4.1")(card)),
    ),
    _card("a v prefix", {"card/protocol-version": "Major.Minor"}, _interface(protocolVersion="v1")),
    _card("a patch number", {"card/patch-version": "1.0.1"}, _interface(protocolVersion="1.0.1")),
    _card("JSON-RPC", {"card/binding-name": "JSONRPC"}, _interface(protocolBinding="JSON-RPC")),
    _card(
        "a word for a URI", {"card/custom-binding": "MQTT"}, _first_listed(protocolBinding="MQTT")
    ),
    _card("listed twice", {"card/duplicate-interfaces": "2 times"}, _first_listed()),
    _card(
        "a template tenant", {"card/tenant-declaration": "placeholder"}, _interface(tenant="${T}")
    ),
    # Addresses
    _card("a relative address", {"card/address-form": "absolute"}, _interface(url="/a2a")),
    _card(
        "TODO under a misspelt binding",
        {"card/address-form": "absolute", "card/binding-name": "HTTP+JSON"},
        _interface(url="TODO", protocolBinding="REST"),
    ),
    *(
        _card(
            f"{url} under {binding}",
            {"card/address-form": why},
            _interface(url=url, protocolBinding=binding),
        )
        for url, binding, why in (
            ("TODO", "GRPC", "placeholder"),
            ("https://TODO/a2a", "JSONRPC", "placeholder"),
            ("TODO", _MQTT, "placeholder"),
            ("mqtt://${BROKER}", _MQTT, "template"),
            ("wss://", _MQTT, "a whole URL"),
        )
    ),
    _card(
        "a blank 0.3 address",
        {"card/address-form": "absolute"},
        _with(url=""),
        dialects=[JSONRPC_0_3],
    ),
    _as_if_from(_PUBLIC, "mqtt://localhost:1883", {"card/address-reach": "loopback"}, _MQTT),
    _as_if_from(_PUBLIC, "queue://orders", {}, _MQTT),
    _as_if_from("http://todo:8000", "http://todo:8000", {}),
    _card("a wildcard", {"card/address-reach": "wildcard"}, _interface(url="http://0.0.0.0:8000")),
    _card(
        "a wildcard for 0.3 callers only",
        {"card/address-reach": "wildcard"},
        _with(url="http://[::]:8000"),
        dialects=[JSONRPC, JSONRPC_0_3],
    ),
    _card(
        "a container's port", {"card/same-origin": "port 1"}, _interface(url="http://127.0.0.1:1")
    ),
    _as_if_from(_PUBLIC, "http://localhost:8000", {"card/address-reach": "loopback"}),
    _as_if_from(_PUBLIC, "https://10.1.2.3", {"card/address-reach": "private"}),
    _as_if_from(_PUBLIC, "agent.prod.svc:50051", {"card/address-reach": "internal"}, "GRPC"),
    _as_if_from(_PUBLIC, "http://agent.example.com", {"card/https-downgrade": "expected TLS"}),
    _as_if_from(_PUBLIC, "https://api.example.com", {"card/same-origin": "origin"}),
    _as_if_from("http://agent.example.com", "http://agent.example.com", {"card/tls": "TLS"}),
    _as_if_from(_PUBLIC, "https://Agent.Example.com:443/a2a?stage=1", {}),
    _as_if_from(_PUBLIC, "grpc.example.com:50051", {}, "GRPC"),
    _as_if_from("http://agent:8000", "http://agent:8000", {}),
    # Serving
    _card(
        "as plain text", {"card/content-type": "text/plain"}, _with(), app=labelled("text/plain")
    ),
    _served("no max-age", {"card/caching": "max-age"}, lambda p: p.headers.pop("cache-control")),
    _served("no ETag", {"card/caching": "ETag"}, lambda buffered: buffered.headers.pop("etag")),
    _served("always 304", {"card/conditional-request": "never had"}, _always_unchanged),
    blocking(
        _served("no card for an old ETag", {}, _failing_when_asked_again),
        "card/conditional-request",
    ),
    # Legal
    _served("never 304", {}, _ignore_condition),
    agent_proof("card: 0.3 only", dialects=[JSONRPC_0_3]),
    agent_proof("card: HTTP+JSON 0.3 only", dialects=[Dialect(Binding.REST, LEGACY)]),
    agent_proof("card: gRPC only", dialects=[GRPC]),
    agent_proof("card: gRPC 0.3 only", dialects=[Dialect(Binding.GRPC, LEGACY)]),
    agent_proof("card: every binding in both versions", dialects=EVERY_DIALECT),
    agent_proof("card: a tenant", dialects=[REST], card=_interface(tenant="eu/équipe 1")),
    agent_proof(
        "card: a custom binding first",
        card=_first_listed(protocolBinding=_MQTT, url="mqtt://broker/a"),
    ),
    _card("a later version first", {}, _first_listed(protocolVersion="1.1")),
    _card("unknown fields and nulls", {}, _with(generation=3, provider=None, signatures=[])),
    _card("a service at 1.0", {}, _with(version="1.0", description="Todo lists, 待办事项")),
    _card("an OAuth flow", {}, _with(securitySchemes={"oauth": _oauth(f"{_PUBLIC}/token")})),
    _card("wild modes", {}, _with(defaultInputModes=["*/*", "text/plain; charset=utf-8"])),
    _card(
        "optional authentication",
        {},
        _with(
            securitySchemes={"token": BEARER, "certificate": {"mtlsSecurityScheme": {}}},
            securityRequirements=[{"schemes": {"token": {}}}, {}],
        ),
    ),
]
