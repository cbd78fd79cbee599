"""The OAuth 2 client credentials grant, by Authlib."""

import base64
import warnings
from functools import partial

from authlib.deprecate import AuthlibDeprecationWarning
from authlib.integrations.base_client import OAuthError

from a2a_interop._credentials.origins import Origin
from a2a_interop._credentials.proxies import proxy_for
from a2a_interop._credentials.settings import OAuth
from a2a_interop._credentials.sources import Sources
from a2a_interop._credentials.tls import is_hang_up, read_material, ssl_context, unused_context
from a2a_interop._credentials.tokens import MINT_TIMEOUT, OTHER_AUDIENCE, Minted, Token
from a2a_interop._credentials.trust import Trust
from a2a_interop._errors import HarnessError

# Authlib would rather have httpx2, which is nothing that our user can act on.
with warnings.catch_warnings(action="ignore", category=AuthlibDeprecationWarning):
    from authlib.integrations.httpx_client import AsyncOAuth2Client

_UNKNOWN_CLIENT = ("invalid_client", "invalid_request", "unauthorized_client")


def credential(settings: OAuth, sources: Sources) -> Minted:
    endpoint = _TokenEndpoint(settings, sources)
    return Minted(
        f"the token endpoint at {endpoint.origin}",
        partial(endpoint.mint, settings.audience),
        sources,
        Trust(sources.ca_file),
        partial(endpoint.mint, OTHER_AUDIENCE) if settings.audience else None,
    )


class _TokenEndpoint:
    def __init__(self, settings: OAuth, sources: Sources) -> None:
        self._settings = settings
        self._secret = settings.client_secret and sources.read(settings.client_secret).text
        if self._secret:
            pair = f"{settings.client_id}:{self._secret}"
            sources.redactor.add(base64.b64encode(pair.encode()).decode())
        sources.redactor.add_address(settings.token_url)
        origin = Origin.of(settings.token_url)
        assert origin is not None
        self.origin, self._proxy = origin, proxy_for(origin)
        self._tls = read_material(sources.ca_file, settings.client_certificate, sources.redactor)
        # Many issuers register a client for just one of the two ways to show its secret.
        # With a certificate alone, RFC 8705 has the form carry the client's id, as "none" does.
        self._methods = ["client_secret_basic", "client_secret_post"] if self._secret else ["none"]

    async def mint(self, audience: str | None) -> Token:
        first, *others = self._methods
        try:
            return await self._ask(first, audience)
        except OAuthError as refusal:
            if not others or refusal.error not in _UNKNOWN_CLIENT:
                raise
            token = await self._ask(others[0], audience)
            self._methods = others
            return token

    async def _ask(self, method: str, audience: str | None) -> Token:
        settings, uses_tls = self._settings, self.origin.scheme == "https"
        client = AsyncOAuth2Client(
            settings.client_id,
            self._secret,
            token_endpoint_auth_method=method,
            scope=settings.scope,
            # The issuer may be a public one although the agent's authority is private.
            verify=ssl_context(self._tls, with_public_roots=True) if uses_tls else unused_context(),
            timeout=MINT_TIMEOUT,
            proxy=self._proxy and self._proxy.url,
            trust_env=False,
        )
        extra = {"audience": audience} if audience else {}
        try:
            async with client:
                token = await client.fetch_token(
                    settings.token_url, grant_type="client_credentials", **extra
                )
        except Exception as error:
            if uses_tls and is_hang_up(error):
                raise HarnessError(f"it hung up without an answer; {self._if_cut_off}") from None
            raise
        if not isinstance(token.get("access_token"), str):
            raise HarnessError("its response has no access_token")
        return Token(token["access_token"], token.get("expires_at"))

    @property
    def _if_cut_off(self) -> str:
        if certificate := self._settings.client_certificate:
            return f"it may not trust the client certificate in {certificate.file}"
        return "if it wants a client certificate, set client_certificate in the oauth table"
