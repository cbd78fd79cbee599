"""What a runtime must do for the rest of the harness."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from a2a_interop._stacks.stack import Stack

Progress = Callable[[str], None]
LINE_LIMIT = 64 * 1024 * 1024
PUBLISH_SECONDS = 30
"""An engine in a virtual machine publishes a port a moment after its container has started."""
_LOG_LINES = 30

# No stack may send telemetry or look for a cloud's metadata service.
QUIET_ENVIRONMENT = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "DO_NOT_TRACK": "1",
    "NO_GCE_CHECK": "true",
    "OTEL_INSTRUMENTATION_A2A_SDK_ENABLED": "false",
    "OTEL_SDK_DISABLED": "true",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
}


class Log:
    """The end of a program's output."""

    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=_LOG_LINES)

    def add(self, text: str) -> None:
        self._lines.extend(line[:500] for line in text.splitlines() if line.strip())

    async def follow(self, output: asyncio.StreamReader) -> None:
        async for line in output:
            self.add(line.decode(errors="replace"))

    def __str__(self) -> str:
        return "\n".join(self._lines)


def likely_cause(log: str) -> str:
    """A resolver's explanation, or else the last line that names an error."""
    if explained := re.search(r"Because .*", log, re.DOTALL):
        return " ".join(explained[0].split())
    errors = re.findall(r"(?m)^\W*([\w.]*(?:Error|Exception|error|panic)\b: .*)", log)
    return errors[-1] if errors else ""


class Program(ABC):
    """A running stack."""

    def __init__(self, stdout: asyncio.StreamReader, stderr: asyncio.StreamReader) -> None:
        self.stdout = stdout
        self.log = Log()
        self.ended = asyncio.create_task(self.log.follow(stderr))

    def log_stdout(self) -> None:
        """For a program whose standard output is no protocol."""
        self._logging = asyncio.create_task(self.log.follow(self.stdout))

    @abstractmethod
    async def write(self, data: bytes) -> None:
        """Write to its standard input."""

    @abstractmethod
    def local_port(self, port: int) -> int:
        """The port on the harness's loopback that leads to one of the program's own."""

    @abstractmethod
    async def stop(self) -> None: ...


class BindAddress(NamedTuple):
    url: str
    simulated: str | None = None


class OwnImage(NamedTuple):
    """A user's image, or else what to build it from."""

    name: str
    image: str | None
    dockerfile: Path | None
    context: Path | None
    reaches: int | None = None
    """A loopback port of the harness that the container must find on its own loopback."""


class Runtime(ABC):
    name: ClassVar[Literal["docker", "process"]]
    bind_host: ClassVar[str]

    @abstractmethod
    async def launch(
        self, stack: Stack, environment: Mapping[str, str], ports: Sequence[int] = ()
    ) -> Program:
        """Build the stack unless it is cached, and start it. Raises HarnessError."""

    @abstractmethod
    async def launch_own(
        self, image: OwnImage, command: Sequence[str], environment: Mapping[str, str], port: int
    ) -> Program:
        """Start a user's image as they made it."""

    @abstractmethod
    def reserve_port(self) -> int:
        """A port for a server to listen on."""

    @abstractmethod
    def bind_address(self, port: int) -> BindAddress:
        """What a card says when it names the wildcard address of the server on `port`."""

    @abstractmethod
    async def expose(self, port: int) -> str:
        """Let clients reach a loopback port of the harness on their own loopback.

        Returns the host at which servers reach that port.
        """

    @abstractmethod
    def require_intact(self) -> None:
        """Raises HarnessError if clients can no longer reach the harness."""

    @abstractmethod
    async def close(self) -> None:
        """End everything that was started."""
