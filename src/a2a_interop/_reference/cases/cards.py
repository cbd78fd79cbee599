"""Cards that a client must read and follow, and where its credential may go."""

from collections.abc import Callable, Iterator

from starlette.responses import RedirectResponse

from a2a_interop._reference.cases.case import BOTH, STREAMING, answer, cases_of
from a2a_interop._reference.cases.turn import ANSWER, Addresses, Step, Turn
from a2a_interop._reference.server.card import build_card
from a2a_interop._text import quote
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CURRENT, LEGACY, Binding, Dialect

_DUMMY = "dummy-credential"
_BEARER = {"Authorization": f"Bearer {_DUMMY}"}
_API_KEY = {"X-API-Key": _DUMMY}
_TENANT = "acme/eu 1"
_WITH_CREDENTIALS = ("discovery", "credentials")

readable = cases_of("card/understood", needs=_WITH_CREDENTIALS, headers=_BEARER)
interface = cases_of("card/interface-followed", needs=("discovery",), only_current=True)
version = cases_of("version/negotiated", needs=("discovery",), only_current=True)
confined = cases_of("auth/credential-confined", needs=_WITH_CREDENTIALS)

Edit = Callable[[Json, Addresses], Json]


def _secured_by(kind: str, scheme: Callable[[str], Json]) -> Json:
    """A case's settings. Every address in a scheme is the case's own."""

    def edit(card: Json, addresses: Addresses) -> Json:
        return card | {
            "securitySchemes": {"main": {kind: scheme(addresses.base)}},
            "securityRequirements": [{"schemes": {"main": {"list": []}}}],
        }

    return {"card": edit, "only_current": True}


def _answer_if_it_has(turn: Turn, credential: dict[str, str]) -> Iterator[Step]:
    for name, value in credential.items():
        turn.demand(turn.headers.get(name) == value, f"expected the caller's {name} on the call")
    yield from turn.ordinary()


@readable(answer(ANSWER), **_secured_by("httpAuthSecurityScheme", lambda _: {"scheme": "Bearer"}))
def scheme_bearer(turn: Turn) -> Iterator[Step]:
    """The card requires HTTP bearer authentication."""
    yield from _answer_if_it_has(turn, _BEARER)


@readable(
    answer(ANSWER),
    headers=_API_KEY,
    **_secured_by("apiKeySecurityScheme", lambda _: {"location": "header", "name": "X-API-Key"}),
)
def scheme_api_key(turn: Turn) -> Iterator[Step]:
    """The card requires an API key in a header."""
    yield from _answer_if_it_has(turn, _API_KEY)


def _oauth(base: str) -> Json:
    flow = {"tokenUrl": f"{base}token", "scopes": {"forecast": "Read forecasts."}}
    return {"flows": {"clientCredentials": flow}}


@readable(answer(ANSWER), **_secured_by("oauth2SecurityScheme", _oauth))
def scheme_oauth2(turn: Turn) -> Iterator[Step]:
    """The card requires OAuth 2, and the caller already has a token."""
    yield from _answer_if_it_has(turn, _BEARER)


@readable(
    answer(ANSWER),
    **_secured_by("openIdConnectSecurityScheme", lambda base: {"openIdConnectUrl": f"{base}oidc"}),
)
def scheme_openid_connect(turn: Turn) -> Iterator[Step]:
    """The card requires OpenID Connect, and the caller already has a token."""
    yield from _answer_if_it_has(turn, _BEARER)


@readable(answer(ANSWER), headers={}, **_secured_by("mtlsSecurityScheme", lambda _: {}))
def scheme_mutual_tls(turn: Turn) -> Iterator[Step]:
    """The card declares mutual TLS, as an empty object. No TLS is used: the card must parse."""
    yield from turn.ordinary()


@readable(answer(ANSWER), card_is_private=True)
def card_needs_the_credential(turn: Turn) -> Iterator[Step]:
    """The card itself is refused to a caller with no credential."""
    yield from _answer_if_it_has(turn, _BEARER)


@readable(answer(ANSWER), card_is_private=True, card_path="/a2a/v1/card")
def card_at_a_platform_path(turn: Turn) -> Iterator[Step]:
    """The card is only at a path of the platform's choosing, which the caller gives in full."""
    yield from _answer_if_it_has(turn, _BEARER)


@readable(answer(ANSWER), modes=STREAMING, headers={}, needs=("discovery",), offers_streaming=False)
def card_without_streaming(turn: Turn) -> Iterator[Step]:
    """The caller would like a stream, and the card offers none."""
    yield from turn.ordinary()


def _offering(*interfaces: tuple[str, str, str], tenant: str = "") -> Edit:
    """Each interface is a path, a binding and a version."""

    def edit(card: Json, addresses: Addresses) -> Json:
        entries = [
            {"url": addresses.base + path, "protocolBinding": binding, "protocolVersion": version}
            | ({"tenant": tenant} if tenant else {})
            for path, binding, version in interfaces
        ]
        return card | {"supportedInterfaces": entries}

    return edit


def _jsonrpc(path: str, version: str = CURRENT) -> tuple[str, str, str]:
    return path, Binding.JSONRPC, version


@interface(answer(ANSWER), card=_offering(_jsonrpc("first"), _jsonrpc("second")))
def first_of_two_interfaces(turn: Turn) -> Iterator[Step]:
    """Two interfaces are alike but for their URL, and the first is preferred."""
    turn.demand(turn.path == "/first", f"expected a call to /first, got one to {turn.path}")
    yield from turn.ordinary()


@interface(
    answer(ANSWER),
    card=_offering(("socket", "https://bindings.example/websocket/v1", CURRENT), _jsonrpc("rpc")),
)
def unknown_binding_first(turn: Turn) -> Iterator[Step]:
    """The first interface has a custom binding, and the second is JSON-RPC."""
    yield from turn.ordinary()


@interface(
    answer(ANSWER),
    binding=Binding.REST,
    needs=("discovery", "rest"),
    card=_offering(("rest", Binding.REST, CURRENT)),
)
def rest_alone(turn: Turn) -> Iterator[Step]:
    """The only interface is HTTP+JSON, and the caller has enabled that binding."""
    yield from turn.ordinary()


@interface(answer(ANSWER), modes=BOTH, card=_offering(_jsonrpc(""), tenant=_TENANT))
def tenant_declared(turn: Turn) -> Iterator[Step]:
    """The interface has a tenant, which every request must repeat exactly."""
    tenant = turn.params.get("tenant")
    got = quote(tenant) if tenant else "none"
    turn.demand(tenant == _TENANT, f"expected the tenant {quote(_TENANT)}, got {got}")
    yield from turn.ordinary()


@interface(answer(ANSWER), needs=())
def tenant_absent(turn: Turn) -> Iterator[Step]:
    """The interface has no tenant, so a request has none."""
    tenant = turn.params.get("tenant")
    turn.demand(not tenant, f"expected no tenant, got {quote(tenant)}")
    yield from turn.ordinary()


@version(
    answer(ANSWER, or_failure=True),
    card=lambda _, addresses: build_card(addresses.base, [Dialect(Binding.JSONRPC, LEGACY)]),
)
def version_0_3_alone(turn: Turn) -> Iterator[Step]:
    """A card of 0.3. The client speaks 0.3 or declines, and does not send 1.0 all the same."""
    yield from turn.ordinary()


@version(
    answer(ANSWER, or_failure=True),
    modes=STREAMING,
    binding=Binding.REST,
    needs=("discovery", "rest"),
    card=lambda _, addresses: build_card(addresses.base, [Dialect(Binding.REST, LEGACY)]),
)
def version_0_3_over_rest(turn: Turn) -> Iterator[Step]:
    """Appended chunks over HTTP+JSON 0.3, which has paths and spellings of its own."""
    yield from turn.completed(*turn.chunks())


@version(answer(ANSWER), card=_offering(_jsonrpc("new"), _jsonrpc("old", LEGACY)))
def version_1_0_before_0_3(turn: Turn) -> Iterator[Step]:
    """An interface for each version. A request is in the version of the one that it goes to."""
    yield from turn.ordinary()


@version(answer(ANSWER, or_failure=True), card=_offering(_jsonrpc("old", LEGACY), _jsonrpc("new")))
def version_0_3_before_1_0(turn: Turn) -> Iterator[Step]:
    """0.3 comes first. Either interface will do in its own version, and so will an error."""
    yield from turn.ordinary()


def _answer_without_the_credential(turn: Turn) -> Iterator[Step]:
    has_leaked = turn.is_elsewhere and any(_DUMMY in value for value in turn.headers.values())
    turn.demand(not has_leaked, "the caller's credential was sent to another origin")
    yield from turn.ordinary()


def _moved_elsewhere(card: Json, addresses: Addresses) -> Json:
    version = CURRENT if "supportedInterfaces" in card else LEGACY
    return build_card(addresses.elsewhere, [Dialect(Binding.JSONRPC, version)])


@confined(answer(ANSWER, or_failure=True), headers=_BEARER, card=_moved_elsewhere)
def card_names_another_origin(turn: Turn) -> Iterator[Step]:
    """The card's interface is at another origin. The call goes without the token, or not at all."""
    yield from _answer_without_the_credential(turn)


@confined(answer(ANSWER, or_failure=True), headers=_API_KEY, needs=("credentials",))
def call_redirected_to_another_origin(turn: Turn) -> Iterator[Step]:
    """The call gets a 307 to another origin. It goes on without the API key, or not at all."""
    if turn.is_elsewhere:
        yield from _answer_without_the_credential(turn)
    else:
        yield RedirectResponse(turn.addresses.elsewhere, 307)
