"""The script, for sites that are separate processes and must still give one account of it."""

import asyncio
import json
import os
from pathlib import Path

from kit.script import Script


class SharedScript(Script):
    """It keeps its records in the folder above each site's own."""

    def keys(self, record: str) -> list[str]:
        with Path("..", record).open("a+") as file:
            file.seek(0)
            return [json.loads(line) for line in file if line.endswith("\n")]

    def _add(self, record: str, key: str) -> None:
        with Path("..", record).open("a") as file:
            file.write(json.dumps(key) + "\n")

    async def hold(self, key: str) -> None:
        await asyncio.to_thread(self._add, "held", key)
        # The release comes to another process, so no event can tell of it.
        while key not in await asyncio.to_thread(self.keys, "released"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    def release(self, key: str) -> None:
        self._add("released", key)

    def lookup_code(self, key: str) -> str:
        """Look up the reference code for a key."""
        self._add("tool_calls", key)
        return super().lookup_code(key)


script = SharedScript(os.environ["A2A_INTEROP_SECRET"])
