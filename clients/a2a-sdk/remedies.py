"""What a caller can add to the SDK's errors. Each is applied by the variant of its name."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from a2a.client import A2AClientError


# remedy: name-address
@contextmanager
def naming_the_address() -> Iterator[None]:
    """Put `with naming_the_address():` around your calls."""
    try:
        yield
    except A2AClientError as error:
        if isinstance(cause := error.__cause__, httpx.ConnectError):
            raise A2AClientError(f"{error} ({cause.request.url})") from cause
        raise
    # end of remedy


# remedy: read-body
@contextmanager
def keeping_the_body() -> Iterator[None]:
    """Put `with keeping_the_body():` around your calls."""
    try:
        yield
    except A2AClientError as error:
        if isinstance(cause := error.__cause__, httpx.HTTPStatusError):
            raise A2AClientError(f"{error}\n{cause.response.text}") from cause
        raise
    # end of remedy
