"""Calls through an ingress that demands a bearer token."""

import secrets
from dataclasses import dataclass

from a2a_interop._core import SCRIPTED_PAIR, Scenario
from a2a_interop._gateway.ingress import require_bearer
from a2a_interop._peers.pair import Call, Pair


@dataclass(frozen=True)
class GuardedCalls:
    """A caller with the credential, and strangers at the card and at the call."""

    authorized: Call
    anonymous_at_card: Call
    wrong_at_card: Call
    anonymous_at_call: Call
    wrong_at_call: Call


async def try_access(pair: Pair, *, enforced: bool) -> GuardedCalls:
    token = secrets.token_urlsafe()

    async def call(presented: str | None, *, public_card: bool) -> Call:
        ingress = require_bearer(token, public_card=public_card, enforced=enforced)
        headers = {"Authorization": f"Bearer {presented}"} if presented else {}
        return await pair.call(ingress=[ingress], headers=headers)

    return GuardedCalls(
        authorized=await call(token, public_card=False),
        anonymous_at_card=await call(None, public_card=False),
        wrong_at_card=await call("not-the-token", public_card=False),
        # A client that is refused the card never calls, so the card is public for these two.
        anonymous_at_call=await call(None, public_card=True),
        wrong_at_call=await call("not-the-token", public_card=True),
    )


ENFORCED = Scenario(
    lambda pair: try_access(pair, enforced=True), SCRIPTED_PAIR, features=("credentials",)
)
NOT_ENFORCED = Scenario(
    lambda pair: try_access(pair, enforced=False), SCRIPTED_PAIR, features=("credentials",)
)
