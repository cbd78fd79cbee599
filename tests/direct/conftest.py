import pytest

from a2a_interop._config import target_of
from a2a_interop._runner.check import check_target
from tests.check.conftest import check  # noqa: F401


@pytest.fixture
def compared(without_waiting):
    """Checks an `AlteredGateway` in this process, on a clock that skips every wait."""

    async def run(gateway, accepted, target):
        async with gateway.as_target() as keys:
            return await check_target(target_of(keys | {"name": "a"} | target), accepted)

    return lambda gateway, accepted=(), **target: without_waiting(run(gateway, accepted, target))
