"""One caller's way to one agent: its credential, its TLS, and the origins that it may reach."""

import asyncio
import re
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import httpx

from a2a_interop._credentials.identity import Identity, identity_of
from a2a_interop._credentials.origins import Origin, OriginRefused
from a2a_interop._credentials.parts import Key, Value
from a2a_interop._credentials.proxies import Proxy, Routes, proxy_for
from a2a_interop._credentials.settings import AccessSettings, CredentialSettings
from a2a_interop._credentials.sources import Sources
from a2a_interop._credentials.tls import TlsMaterial, ssl_context, unused_context
from a2a_interop._credentials.tokens import Answer, Minted
from a2a_interop._credentials.trust import Trust
from a2a_interop._curl import CallerHeaders
from a2a_interop._errors import UsageError
from a2a_interop._redaction import Redactor

# Every value of a query is hidden. These are also withheld from strangers.
_CREDENTIAL_PARAMETER = re.compile(
    r"(x[-_])?(api[-_]?|access[-_]?|auth[-_]?|subscription[-_]?|client[-_]?)?"
    r"(key|token|secret)|password|code|sig",
    re.IGNORECASE,
)
_SHORTEST_KEY = 4


@dataclass
class _Target:
    """What all the identities at one agent share."""

    url: str
    settings: AccessSettings
    origins: dict[Origin, Proxy | None]
    """Each that may be reached, with the proxy on the way to it."""
    secret_parameters: tuple[str, ...]
    """Those of the URL that the user typed. Only the user's own identity sends them."""
    clients: list[httpx.AsyncClient] = field(default_factory=list)


class Access:
    """Use the one from `open_access` in `async with`, which closes every identity's client."""

    def __init__(self, target: _Target, identity: Identity, *, is_valid: bool = False) -> None:
        """`is_valid` is for a credential that the agent should know: a 401 is a surprise."""
        self._target, self.identity, self._is_valid = target, identity, is_valid
        self.url = target.url
        """The address that the user typed, without any credential that it held."""
        self.settings = target.settings
        self.second: Access | None = None
        """Another valid caller, if the user gave one."""
        self.underscoped: Access | None = None
        self.invalid: dict[str, Access] = {}
        """The credentials that the user said must be refused, by label."""

    async def __aenter__(self) -> Self:
        """Mints the first tokens, or raises HarnessError. No agent is blamed for that time."""
        for access in filter(None, (self, self.second, self.underscoped, *self.invalid.values())):
            for part in access.identity.parts:
                await part.prepare()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await asyncio.gather(*(client.aclose() for client in self._target.clients))

    @property
    def has_credential(self) -> bool:
        return bool(self.identity.parts or self.tls.certificate)

    @property
    def tls(self) -> TlsMaterial:
        return self.identity.tls

    @property
    def trust(self) -> Trust:
        return Trust(self.settings.ca_file)

    def allows(self, url: str | httpx.URL) -> bool:
        return Origin.of(url) in self._target.origins

    def allows_grpc(self, host: str, *, tls: bool) -> bool:
        """Any port of a host that may be reached, but never plain text to one named as https."""
        dialled = Origin.of(f"http://[{host.strip('[]')}]" if ":" in host else f"http://{host}")
        return dialled is not None and any(
            origin.host == dialled.host and (tls or origin.scheme == "http")
            for origin in self._target.origins
        )

    async def sending(
        self, send: Callable[[], Awaitable[Answer]], is_refusal: Callable[[Answer], bool]
    ) -> Answer:
        """A token may be revoked, or end early, so a 401 is tried once more with a new one."""
        for part in self.identity.parts:
            if self._is_valid and isinstance(part, Minted):
                return await part.sending(send, is_refusal)
        return await send()

    async def grpc_metadata(self) -> list[tuple[str, str]]:
        """Ask before each call, since tokens are renewed."""
        _, headers = await self.grant("POST", self.url, b"")
        return [(name.lower(), value) for name, value in headers.items()]

    async def grant(self, method: str, url: str, body: bytes) -> tuple[str, dict[str, str]]:
        """The URL and headers for a request that another client sends. May raise OriginRefused."""
        if not self.allows(url):
            raise OriginRefused(url)
        request = httpx.Request(method, url, content=body)
        usual = set(request.headers)
        await self._authorize(request)
        added = {name: value for name, value in request.headers.items() if name not in usual}
        return str(request.url), self.settings.headers | added

    @cached_property
    def http(self) -> httpx.AsyncClient:
        """Follows no redirect unless asked. Each hop passes the guard and is signed anew."""
        uses_tls = any(origin.scheme == "https" for origin in self._target.origins)
        verify = ssl_context(self.tls) if uses_tls else unused_context()
        client = _Client(
            self,
            self._curl_words(),
            self._target.secret_parameters,
            headers=self.settings.headers,
            transport=Routes(self._target.origins, verify, self.trust),
            # Without this httpx makes a credential of any user name in a card's URL.
            auth=httpx.Auth(),
            timeout=None,
            event_hooks={"request": [self._authorize]},
        )
        self._target.clients.append(client)
        return client

    async def _authorize(self, request: httpx.Request) -> None:
        if not self.allows(request.url):
            raise OriginRefused(request.url)
        for name in self._target.secret_parameters:
            if name in request.url.params:
                request.url = request.url.copy_remove_param(name)
        before = dict(request.headers)
        for part in self.identity.parts:
            await part.apply(request)
        if isinstance(request.headers, CallerHeaders):
            request.headers.credential_names |= {
                name for name, value in request.headers.items() if before.get(name) != value
            }

    def _curl_words(self) -> list[str]:
        ca_file = self.settings.ca_file
        return [
            *(["--cacert", shlex.quote(str(ca_file))] if ca_file else []),
            *self.identity.certificate_words,
            *(word for part in self.identity.parts for word in part.curl_words()),
        ]

    def presenting(self, identity: Identity) -> "Access":
        return Access(self._target, identity)

    @cached_property
    def anonymous(self) -> "Access":
        return self.presenting(Identity(tls=TlsMaterial(self.tls.ca)))

    @cached_property
    def wrong(self) -> "Access":
        """Sends the user's kind of credential, with values that nobody issued."""
        return self.presenting(self.identity.wrong())

    async def spoiled(self) -> dict[str, "Access"]:
        """Near misses of the user's credential, by description: forged, expired and the like."""
        found = {}
        for index, part in enumerate(self.identity.parts):
            for description, spoiled in (await part.spoiled()).items():
                parts = list(self.wrong.identity.parts)
                parts[index] = spoiled
                found[description] = self.presenting(
                    replace(self.anonymous.identity, parts=tuple(parts))
                )
        return found

    def partial(self) -> list["Access"]:
        """For each part of the credential, a caller whose other parts alone are right."""
        mine, wrong = self.identity, self.wrong.identity
        identities = [
            replace(mine, parts=(*mine.parts[:index], part, *mine.parts[index + 1 :]))
            for index, part in enumerate(wrong.parts)
        ]
        if mine.tls.certificate:
            identities.append(replace(self.anonymous.identity, parts=mine.parts))
        return list(map(self.presenting, identities))


class _Client(httpx.AsyncClient):
    def __init__(
        self, access: Access, curl_words: list[str], parameters: tuple[str, ...], **options: Any
    ) -> None:
        super().__init__(**options)
        self._access, self._curl_words, self._parameters = access, curl_words, parameters

    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        send_once, responses = super().send, []

        async def send() -> httpx.Response:
            responses.append(await send_once(request, **options))
            return responses[-1]

        final = None
        try:
            final = await self._access.sending(send, lambda each: each.status_code == 401)
            return final
        finally:
            for response in responses:
                if response is not final:
                    await response.aclose()

    def build_request(self, *args: Any, **options: Any) -> httpx.Request:
        request = super().build_request(*args, **options)
        request.headers = CallerHeaders(request.headers, self._curl_words, self._parameters)
        return request


def open_access(url: str, settings: AccessSettings, redactor: Redactor) -> Access:
    """Reads each secret now, and raises UsageError if one is missing. Sends nothing."""
    origin = Origin.of(url)
    if origin is None or httpx.URL(url).userinfo:
        raise UsageError("expected an http or https URL that holds no user name or password")
    for address in (url, *settings.allow_origins):
        redactor.add_address(address)
    bare, keys = _split_off_keys(httpx.URL(url), redactor)
    allowed = filter(None, map(Origin.of, settings.allow_origins))
    origins = {each: proxy_for(each) for each in (origin, *allowed)}
    target = _Target(str(bare), settings, origins, tuple(key.name for key in keys))
    sources = Sources(origin, settings.ca_file, redactor)

    def other(credential: CredentialSettings, shell: str, *, is_valid: bool = True) -> Access:
        identity = identity_of(credential, replace(sources, token_shell=shell))
        return Access(target, identity, is_valid=is_valid)

    identity = identity_of(settings.credential, sources)
    access = Access(target, replace(identity, parts=(*keys, *identity.parts)), is_valid=True)
    if settings.second_credential:
        if not access.has_credential:
            raise UsageError("a second credential needs a first one; pass --bearer-env too")
        access.second = other(settings.second_credential, "$SECOND_TOKEN")
        if access.second.identity.repeats(access.identity):
            raise UsageError(
                "the second credential is the same as the first; give another caller's"
            )
    if settings.underscoped_credential:
        access.underscoped = other(settings.underscoped_credential, "$UNDERSCOPED_TOKEN")
    for label, credential in settings.invalid_credentials.items():
        access.invalid[label] = other(credential, "$INVALID_TOKEN", is_valid=False)
    return access


def _split_off_keys(url: httpx.URL, redactor: Redactor) -> tuple[httpx.URL, list[Key]]:
    """A key that the user typed into the query string is a credential like any other."""
    keys: list[Key] = []
    for name, text in url.params.items():
        if text and _CREDENTIAL_PARAMETER.fullmatch(name):
            if len(text) >= _SHORTEST_KEY:
                redactor.add(text)
            variable = f"$URL_KEY_{len(keys) + 1}" if keys else "$URL_KEY"
            keys.append(Key("query", name, Value(text, variable)))
            url = url.copy_remove_param(name)
    return url, keys
