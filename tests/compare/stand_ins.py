"""Agents and model endpoints on loopback that say whatever a test tells them to."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

QUOTA = "429 RESOURCE_EXHAUSTED. You exceeded your current quota."


@dataclass
class Http:
    status: int
    body: str = ""
    headers: dict = field(default_factory=dict)


@dataclass
class StandIn:
    url: str = ""
    heard: list = field(default_factory=list)
    keys: list = field(default_factory=list)


@contextmanager
def _serving(respond):
    stand_in = StandIn()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            stand_in.keys.append(self.headers.get("authorization"))
            reply = respond(stand_in, json.loads(body) if body else None)
            reply = reply if isinstance(reply, Http) else Http(200, json.dumps(reply))
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for header in ({"content-type": "application/json"} | reply.headers).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply.body.encode())

        def do_GET(self):
            self.do_POST()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield stand_in
        finally:
            server.shutdown()


def message(*parts, **fields):
    parts = [{"text": each} if isinstance(each, str) else each for each in parts]
    return {"messageId": "m", "role": "ROLE_AGENT", "parts": parts, **fields}


def task(*artifacts, state="COMPLETED", status=None, **fields):
    said = {"message": message(status)} if status else {}
    return {
        "task": {
            "id": "t",
            "contextId": "c",
            "status": {"state": f"TASK_STATE_{state}", **said},
            "artifacts": [
                {"artifactId": str(number), "parts": message(each)["parts"]}
                for number, each in enumerate(artifacts)
            ],
            **fields,
        }
    }


def agent(say, stored=None):
    """`say` is, or makes of the prompt, a text, a result or an `Http`. GetTask gives `stored`."""

    def respond(own, request):
        if request is None:
            interface = {"url": own.url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
            return {"name": "stand-in", "version": "1", "supportedInterfaces": [interface]}
        envelope = {"jsonrpc": "2.0", "id": request["id"]}
        if request["method"] != "SendMessage":
            missing = {"error": {"code": -32001, "message": "no such task"}}
            return envelope | ({"result": stored["task"]} if stored else missing)
        own.heard.append(prompt := request["params"]["message"]["parts"][0]["text"])
        said = say(prompt) if callable(say) else say
        said = task(said) if isinstance(said, str) else said
        if isinstance(said, Http):
            return said
        return envelope | (said if "error" in said else {"result": said})

    return _serving(respond)


def model(say):
    """`say` gets the request, and gives a text, a message or an `Http`."""

    def respond(own, request):
        own.heard.append(request)
        said = say(request)
        if isinstance(said, Http):
            return said
        said = {"role": "assistant"} | ({"content": said} if isinstance(said, str) else said)
        reason = "tool_calls" if "tool_calls" in said else "stop"
        return {
            "id": f"completion-{len(own.heard)}",
            "object": "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [{"index": 0, "message": said, "finish_reason": reason}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }

    return _serving(respond)


def shown_in(request):
    return json.loads(request["messages"][-1]["content"])


def prefers_longer(request):
    a, b = (len(shown_in(request)[key]) for key in ("draft_a", "draft_b"))
    return json.dumps({"reason": "It says more.", "winner": "tie" if a == b else "AB"[b > a]})
