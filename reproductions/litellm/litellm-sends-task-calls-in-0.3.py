# /// script
# requires-python = ">=3.11"
# dependencies = ["litellm[proxy]==1.108.22", "a2a-sdk==1.4.1", "prisma==0.15.0"]
# ///
"""LiteLLM sends GetTask on under its name of 0.3, to an agent that speaks only 1.0."""

import json
import os
import secrets
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import mkdtemp
from threading import Thread

from starlette.testclient import TestClient

asked: list[str] = []


class Agent(BaseHTTPRequestHandler):
    """It speaks 1.0 alone, and knows no task."""

    def do_GET(self) -> None:
        self.reply(card)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked.append(f"{request['method']} with A2A-Version {self.headers['A2A-Version']}")
        error = {"code": -32001, "message": "Task not found"}
        self.reply({"jsonrpc": "2.0", "id": request["id"], "error": error})

    def reply(self, document: object) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


agent = ThreadingHTTPServer(("127.0.0.1", 0), Agent)
Thread(target=agent.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{agent.server_port}/"
interface = {"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
card = {"name": "agent", "capabilities": {"streaming": True}, "supportedInterfaces": [interface]}
entry = {"agent_name": "agent", "agent_card_params": card | {"url": url, "protocolVersion": "1.0"}}
(config := Path(mkdtemp(), "config.yaml")).write_text(json.dumps({"agents": [entry]}))
key = f"sk-{secrets.token_hex(32)}"
os.environ |= {"CONFIG_FILE_PATH": str(config), "LITELLM_MASTER_KEY": key}
os.environ |= {f"LITELLM_LOCAL_{name}": "True" for name in ("MODEL_COST_MAP", "AUTOROUTER_PRESETS")}

from litellm.proxy.proxy_server import app  # noqa: E402 - it reads those variables.

call = {"method": "GetTask", "params": {"id": "t"}}
with TestClient(app, headers={"Authorization": f"Bearer {key}", "A2A-Version": "1.0"}) as client:
    response = client.post("/a2a/agent", json={"jsonrpc": "2.0", "id": 1, **call})

print("expected: the agent is asked for GetTask with A2A-Version 1.0")
print(f"got: the agent is asked for {asked[0]}")

# Output:
# expected: the agent is asked for GetTask with A2A-Version 1.0
# got: the agent is asked for tasks/get with A2A-Version None
