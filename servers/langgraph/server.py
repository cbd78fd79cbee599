"""Runs `langgraph dev` once for each site, since an Agent Server is a whole process."""

import json
import multiprocessing
import os
import sys
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

# Most of a server's start is this import, so it is done once, before the forks.
import langgraph.prebuilt  # noqa: F401
import uvicorn
from langgraph_cli.cli import cli

from kit.garbage import collect_garbage_rarely

CONFIG = Path(__file__).resolve().with_name("langgraph.json")
QUIET = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "LOG_LEVEL": "WARNING",
}


def serve(site: dict[str, Any], folder: str) -> None:
    # The server keeps its state in the current folder.
    os.chdir(mkdtemp(dir=folder))
    os.environ.update(QUIET, SITE=json.dumps(site))
    collect_garbage_rarely()
    # As in the kit, so that no connection is closed under a request. `dev` has no option for it.
    uvicorn.run = partial(uvicorn.run, timeout_keep_alive=600)
    address = ["--host", os.environ["HOST"], "--port", str(site["port"])]
    # Ten is a deployment's default. With the one that `dev` gives, a held task stops all others.
    workers = ["--n-jobs-per-worker", "10"]
    cli(["dev", "--config", str(CONFIG), "--no-browser", "--no-reload", *address, *workers])


def main() -> None:
    multiprocessing.set_start_method("fork" if sys.platform == "linux" else "spawn")
    # The harness removes the home that it gave us, even if we are killed. A container has none.
    home = Path.home() if os.access(Path.home(), os.W_OK) else None
    with TemporaryDirectory(dir=home) as folder:
        sites = json.loads(os.environ["A2A_INTEROP_SITES"])
        servers = [multiprocessing.Process(target=serve, args=(site, folder)) for site in sites]
        for server in servers:
            server.start()
        # Until standard input closes, or a server ends.
        wait([sys.stdin.fileno(), *(server.sentinel for server in servers)])
        for server in servers:
            server.kill()
            server.join()


if __name__ == "__main__":
    main()
