"""Microsoft Entra tokens, by azure-identity."""

import asyncio
import logging
from functools import partial
from typing import Any

from azure.identity import ClientSecretCredential, DefaultAzureCredential

from a2a_interop._credentials.settings import Entra
from a2a_interop._credentials.sources import Sources
from a2a_interop._credentials.tokens import MINT_TIMEOUT, Minted, Token
from a2a_interop._credentials.trust import Trust

# The library logs each failure unredacted before it raises it.
logging.getLogger("azure.identity").setLevel(logging.CRITICAL)


def credential(settings: Entra, sources: Sources) -> Minted:
    secret = sources.read(settings.client_secret).text if settings.client_secret else None
    options: dict[str, Any] = {
        "connection_timeout": MINT_TIMEOUT / 3,
        "read_timeout": MINT_TIMEOUT / 3,
        "retry_total": 1,
    }
    trust = Trust.in_variable("REQUESTS_CA_BUNDLE")
    if settings.authority:
        trust = Trust(sources.ca_file)
        sources.redactor.add_address(settings.authority)
        # Discovery would ask Microsoft's public cloud about an authority that the user vouches for.
        options |= {"authority": settings.authority, "disable_instance_discovery": True}
        if sources.ca_file:
            options["connection_verify"] = str(sources.ca_file)

    # A credential that is kept would hand out its cached token, even one that has been refused.
    def caller() -> ClientSecretCredential | DefaultAzureCredential:
        if settings.tenant_id and settings.client_id and secret:
            return ClientSecretCredential(settings.tenant_id, settings.client_id, secret, **options)
        return DefaultAzureCredential(**options)

    def mint() -> Token:
        token = caller().get_token(settings.scope)
        return Token(token.token, token.expires_on)

    in_thread = partial(asyncio.to_thread, mint)
    return Minted("Microsoft Entra", in_thread, sources, trust)
