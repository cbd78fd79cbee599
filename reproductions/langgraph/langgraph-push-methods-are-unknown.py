# /// script
# requires-python = ">=3.11"
# dependencies = ["langgraph-api==0.16.7", "langgraph-cli[inmem]==0.4.40", "langgraph==1.3.6"]
# ///
"""A push operation gets Method not found, and not PushNotificationNotSupportedError."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from langgraph.graph import START, MessagesState, StateGraph


def reply(state: MessagesState) -> dict[str, Any]:
    return {"messages": [("ai", "Hello.")]}


graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile()


@contextmanager
def agent_server() -> Iterator[str]:
    """Serves the graph with `langgraph dev`, and gives its A2A endpoint."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "1"}
    env = os.environ | quiet | {"LANGSMITH_TRACING": "false", "LOG_LEVEL": "ERROR"}
    dev = [sys.executable, "-m", "langgraph_cli", "dev", "--no-browser", "--no-reload"]
    with tempfile.TemporaryDirectory() as folder:
        config = {"dependencies": ["."], "graphs": {"agent": f"{Path(__file__).resolve()}:graph"}}
        Path(folder, "langgraph.json").write_text(json.dumps(config))
        server = subprocess.Popen([*dev, f"--port={port}"], cwd=folder, env=env, stdout=sys.stderr)
        try:
            origin, found = f"http://127.0.0.1:{port}", list[Any]()
            while not found and server.poll() is None:
                time.sleep(0.2)
                with suppress(httpx.TransportError):
                    found = httpx.post(f"{origin}/assistants/search", json={}).json()
            yield f"{origin}/a2a/{found[0]['assistant_id']}"
        finally:
            server.kill()
            server.wait()


def call(url: str, method: str, params: object, version: str = "1.0") -> httpx.Response:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return httpx.post(url, json=request, headers={"A2A-Version": version}, timeout=60)


if __name__ == "__main__":
    with agent_server() as url:
        error = call(url, "ListTaskPushNotificationConfigs", {"taskId": "1"}).json()["error"]
    print("expected: error -32003")
    print(f"got: error {error['code']}")

# Output:
# expected: error -32003
# got: error -32601
