# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["crewai[a2a]==1.15.44", "a2a-sdk==0.3.26"]
# ///
"""A2A delegation reports a task as completed when its stream closes while it is still working."""

import json
import os
import sys
from contextlib import redirect_stdout
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import Any

os.environ |= {
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "OTEL_SDK_DISABLED": "true",
}

from crewai import Agent, BaseLLM, Crew, Task
from crewai.a2a import A2AClientConfig

IDS = {"taskId": "t", "contextId": "c"}
EVENTS = [
    {"kind": "task", "id": "t", "contextId": "c", "status": {"state": "working"}},
    IDS
    | {
        "kind": "artifact-update",
        "artifact": {"artifactId": "a", "parts": [{"kind": "text", "text": "Sunny un"}]},
    },
    # The stream closes here, as when a proxy's time is up.
]


class RemoteAgent(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        card = {
            "name": "weather",
            "description": "Gives the forecast.",
            "url": url,
            "version": "1",
            "capabilities": {"streaming": True},
            "defaultInputModes": ["text/plain"],
            "defaultOutputModes": ["text/plain", "application/json"],
            "skills": [],
        }
        self.reply("application/json", json.dumps(card))

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        frames = [{"jsonrpc": "2.0", "id": request["id"], "result": each} for each in EVENTS]
        self.reply("text/event-stream", "".join(f"data: {json.dumps(f)}\n\n" for f in frames))

    def reply(self, media_type: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", media_type)
        self.end_headers()
        self.wfile.write(body.encode())


server = HTTPServer(("127.0.0.1", 0), RemoteAgent)
url = f"http://127.0.0.1:{server.server_port}/"
Thread(target=server.serve_forever, daemon=True).start()


class Model(BaseLLM):
    def call(self, messages: Any, *args: Any, **kwargs: Any) -> str:
        return json.dumps({"a2a_ids": [], "message": "The forecast?", "is_a2a": True})


config = A2AClientConfig(
    endpoint=f"{url}.well-known/agent-card.json", trust_remote_completion_status=True
)
agent = Agent(role="Caller", goal="Ask.", backstory="Delegates.", llm=Model(model="m"), a2a=config)
task = Task(description="Get the forecast.", expected_output="The forecast.", agent=agent)
with redirect_stdout(sys.stderr):
    result = Crew(agents=[agent], tasks=[task]).kickoff()
print("expected: a failure, since the task never completed")
print(f"got: the crew's result {str(result)!r}")

# Output:
# expected: a failure, since the task never completed
# got: the crew's result 'Sunny un'
