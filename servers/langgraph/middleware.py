"""Middleware that makes up for what the A2A endpoint lacks. The stack as shipped has none."""

import json
import re
from contextlib import suppress
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# remedy: replies
WRAPPERS = {"status-update": "statusUpdate", "artifact-update": "artifactUpdate"}
FILE_FIELDS = {"bytes": "raw", "uri": "url", "mimeType": "mediaType", "name": "filename"}


def upgraded(value: Any) -> Any:
    if isinstance(value, list):
        return [upgraded(each) for each in value]
    if not isinstance(value, dict):
        return value
    kind, _ = value.pop("kind", None), value.pop("final", None)
    value |= {FILE_FIELDS[key]: each for key, each in value.pop("file", {}).items()}
    if "timestamp" in value:
        value["timestamp"] = value["timestamp"].replace("+00:00", "Z")
    free = ("data", "metadata", "params")
    value = {key: each if key in free else upgraded(each) for key, each in value.items()}
    return {WRAPPERS[kind]: value} if kind in WRAPPERS else value


def replies_in_1_0(app: ASGIApp) -> ASGIApp:
    """Give it to Starlette(middleware=[Middleware(...)]), and name that app in http.app."""

    def rewritten(found: re.Match[bytes]) -> bytes:
        return json.dumps(upgraded(json.loads(found[0]))).encode()

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_upgraded(message: Message) -> None:
            if message["type"] == "http.response.start":
                del MutableHeaders(scope=message)["content-length"]
            else:
                message["body"] = re.sub(rb'{"jsonrpc".*}', rewritten, message.get("body", b""))
            await send(message)

        is_a2a = scope.get("method") == "POST" and scope["path"].startswith("/a2a/")
        is_1_0 = is_a2a and Headers(scope=scope).get("a2a-version", "").startswith("1.")
        await app(scope, receive, send_upgraded if is_1_0 else send)

    return middleware


# end of remedy


# remedy: parts
def as_the_server_reads(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = {"raw": "bytes", "url": "uri", "mediaType": "mimeType", "filename": "name"}
    texts = [part for part in parts if "text" in part]
    others = [part for part in parts if "text" not in part]
    for part in others:
        if "raw" in part or "url" in part:
            part["file"] = {old: part.pop(new) for new, old in names.items() if new in part}
    joined = "\n".join(part["text"] for part in texts)
    return [texts[0] | {"text": joined}, *others] if texts else others


def readable_parts(app: ASGIApp) -> ASGIApp:
    """Give it to Starlette(middleware=[Middleware(...)]), and name that app in http.app."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not scope["path"].startswith("/a2a/"):
            await app(scope, receive, send)
            return
        body = await Request(scope, receive).body()
        with suppress(ValueError, LookupError, TypeError):
            request = json.loads(body)
            message = request["params"]["message"]
            message["parts"] = as_the_server_reads(message["parts"])
            body = json.dumps(request).encode()
        unread = [{"type": "http.request", "body": body}]

        async def receive_rewritten() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, receive_rewritten, send)

    return middleware


# end of remedy


# remedy: accept
def accept_by_default(app: ASGIApp) -> ASGIApp:
    """Give it to Starlette(middleware=[Middleware(...)]), and name that app in http.app."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            MutableHeaders(scope=scope).setdefault("accept", "*/*")
        await app(scope, receive, send)

    return middleware


# end of remedy
