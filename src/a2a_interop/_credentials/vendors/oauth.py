"""The OAuth 2 client credentials grant, by Authlib."""

import base64
import ssl
import warnings
from functools import partial

import httpx
from authlib.deprecate import AuthlibDeprecationWarning
from authlib.integrations.base_client import OAuthError

from a2a_interop._credentials.identity import Sources
from a2a_interop._credentials.origins import Origin
from a2a_interop._credentials.proxies import proxy_for
from a2a_interop._credentials.settings import OAuth
from a2a_interop._credentials.tls import unused_context
from a2a_interop._credentials.tokens import MINT_TIMEOUT, OTHER_AUDIENCE, Minted, Token
from a2a_interop._errors import HarnessError

# Authlib would rather have httpx2, which is nothing that our user can act on.
with warnings.catch_warnings(action="ignore", category=AuthlibDeprecationWarning):
    from authlib.integrations.httpx_client import AsyncOAuth2Client


def credential(settings: OAuth, sources: Sources) -> Minted:
    secret = sources.read(settings.client_secret).text
    sources.redactor.add(base64.b64encode(f"{settings.client_id}:{secret}".encode()).decode())
    sources.redactor.add_address(settings.token_url)
    issuer = Origin.of(settings.token_url)
    proxy = issuer and proxy_for(issuer)

    async def ask(method: str, audience: str | None) -> Token:
        client = AsyncOAuth2Client(
            settings.client_id,
            secret,
            token_endpoint_auth_method=method,
            scope=settings.scope,
            verify=_trust(settings, sources),
            timeout=MINT_TIMEOUT,
            proxy=proxy and proxy.url,
            trust_env=False,
        )
        async with client:
            extra = {"audience": audience} if audience else {}
            token = await client.fetch_token(
                settings.token_url, grant_type="client_credentials", **extra
            )
        if not isinstance(token.get("access_token"), str):
            raise HarnessError("its response has no access_token")
        return Token(token["access_token"], token.get("expires_at"))

    async def mint(audience: str | None) -> Token:
        try:
            return await ask("client_secret_basic", audience)
        except OAuthError as refusal:
            # Many issuers register a client for just one of the two ways to show its secret.
            if refusal.error not in ("invalid_client", "invalid_request", "unauthorized_client"):
                raise
            return await ask("client_secret_post", audience)

    return Minted(
        f"the token endpoint at {issuer}",
        partial(mint, settings.audience),
        sources.redactor,
        sources.token_shell,
        partial(mint, OTHER_AUDIENCE) if settings.audience else None,
    )


def _trust(settings: OAuth, sources: Sources) -> ssl.SSLContext:
    """The issuer may be a public one although the agent's authority is private."""
    if httpx.URL(settings.token_url).scheme == "http":
        return unused_context()
    context = httpx.create_ssl_context()
    if sources.ca_file:
        context.load_verify_locations(sources.ca_file)
    return context
