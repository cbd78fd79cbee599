"""What a caller can add to the SDK's errors. Each is applied by the variant of its name."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from a2a.client.errors import A2AClientError, A2AClientJSONRPCError
from a2a.types import JSONRPCErrorResponse
from pydantic import ValidationError


# remedy: name-address
@contextmanager
def naming_the_address() -> Iterator[None]:
    """Put `with naming_the_address():` around your calls."""
    try:
        yield
    except (A2AClientError, httpx.ConnectError) as error:
        # A streaming call lets httpx's error out as it is.
        cause = error.__cause__ if isinstance(error, A2AClientError) else error
        if isinstance(cause, httpx.ConnectError):
            raise A2AClientError(f"{error} ({cause.request.url})") from cause
        raise
    # end of remedy


# remedy: read-body
async def raise_rpc_error(response: httpx.Response) -> None:
    if response.headers.get("Content-Type", "").startswith("application/json"):
        try:
            refusal = JSONRPCErrorResponse.model_validate_json(await response.aread())
        except ValidationError:
            return
        raise A2AClientJSONRPCError(refusal)
    # end of remedy
