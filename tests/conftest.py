import asyncio
import os
import signal
import sysconfig

import pytest

from a2a_interop._selftest.clock import IdleTimeLoop

# A background job ignores SIGINT, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The example server is started with uv, which is installed beside us.
os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")


@pytest.fixture
def without_waiting():
    """Runs a coroutine on the selftest's clock, where a long wait takes a moment."""
    with asyncio.Runner(loop_factory=IdleTimeLoop) as runner:
        runner.get_loop().skip_waits(True)
        yield runner.run
