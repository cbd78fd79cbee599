"""Workarounds that stand before FastA2A. Each is the `dispatch` of a BaseHTTPMiddleware."""

import asyncio
import hashlib
import json
from typing import Any

from fasta2a.jsonrpc_v1 import from_v1_request, to_v1
from fasta2a.schema import STREAM_ENDING_STATES, Task, a2a_request_ta
from pydantic import TypeAdapter, ValidationError
from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response


# remedy: wait, validate, undeclared, version, task-state
async def call_in(request: Request) -> dict[str, Any]:
    """Empty unless the body is a JSON object."""
    try:
        call = await request.json()
    except ValueError:
        return {}
    return call if isinstance(call, dict) else {}


# end of remedy


# remedy: wait, card-headers
async def body_of(response: Any) -> bytes:
    return b"".join([chunk async for chunk in response.body_iterator])


# end of remedy

# remedy: wait
# Task and STREAM_ENDING_STATES are from fasta2a.schema, and to_v1 from fasta2a.jsonrpc_v1.
TASK = TypeAdapter(Task)


async def wait_for_the_task(request: Request, call_next: RequestResponseEndpoint) -> Response:
    call = await call_in(request)
    response = await call_next(request)
    match call if response.status_code == 200 else None:
        case {"params": {"configuration": {"returnImmediately": True}}}:
            return response
        case {"method": "SendMessage"}:
            reply = json.loads(await body_of(response))
        case _:
            return response
    while "result" in reply:
        task = await request.app.task_manager.storage.load_task(reply["result"]["task"]["id"])
        if task["status"]["state"] in STREAM_ENDING_STATES:
            reply["result"]["task"] = to_v1(TASK.dump_python(task, by_alias=True))
            break
        await asyncio.sleep(0.05)
    headers = {name: value for name, value in response.headers.items() if name != "content-length"}
    return JSONResponse(reply, headers=headers)


# end of remedy


# remedy: validate, undeclared, version, task-state
def refusal(call: dict[str, Any], code: int, message: str) -> Response:
    error = {"code": code, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": call.get("id"), "error": error})


# end of remedy


# remedy: validate
# a2a_request_ta is from fasta2a.schema, and from_v1_request from fasta2a.jsonrpc_v1.
async def validate(request: Request, call_next: RequestResponseEndpoint) -> Response:
    if request.method != "POST":
        return await call_next(request)
    try:
        await request.json()
    except ValueError:
        return refusal({}, -32700, "Invalid JSON payload")
    call = await call_in(request)
    if call.get("jsonrpc") != "2.0" or not isinstance(call.get("method"), str):
        return refusal(call, -32600, "Request payload validation error")
    try:
        a2a_request_ta.validate_python(from_v1_request(call) or call)
    except (TypeError, ValueError) as error:
        if isinstance(error, ValidationError) and error.errors()[0]["type"] == "union_tag_invalid":
            return refusal(call, -32601, "Method not found")
        return refusal(call, -32602, "Invalid parameters")
    match call:
        case {"params": {"message": {"parts": []}}}:
            return refusal(call, -32602, "A message needs a part")
    return await call_next(request)


# end of remedy


# remedy: undeclared
async def refuse_undeclared(request: Request, call_next: RequestResponseEndpoint) -> Response:
    call = await call_in(request)
    if call.get("method") == "GetExtendedAgentCard":
        return refusal(call, -32004, "This operation is not supported")
    if "TaskPushNotificationConfig" in str(call.get("method")):
        return refusal(call, -32003, "Push notification not supported")
    return await call_next(request)


# end of remedy


# remedy: version
async def check_version(request: Request, call_next: RequestResponseEndpoint) -> Response:
    version = request.headers.get("A2A-Version") or request.query_params.get("A2A-Version", "0.3")
    if request.method == "POST" and version.split(".")[:2] != ["1", "0"]:
        return refusal(await call_in(request), -32009, f"Version {version} is not supported")
    return await call_next(request)


# end of remedy


# remedy: task-state
async def check_task(request: Request, call_next: RequestResponseEndpoint) -> Response:
    match call := await call_in(request):
        case {"params": {"message": {"taskId": str(task_id)}}} if task_id:
            task = await request.app.task_manager.storage.load_task(task_id)
            if task is None:
                return refusal(call, -32001, "Task not found")
            return refusal(call, -32004, "The task takes no further message")
        case {"method": "CancelTask" | "SubscribeToTask" as method, "params": {"id": str(task_id)}}:
            task = await request.app.task_manager.storage.load_task(task_id)
            if task and task["status"]["state"] in ("completed", "failed", "canceled", "rejected"):
                code = -32002 if method == "CancelTask" else -32004
                return refusal(call, code, "The task has ended")
    return await call_next(request)


# end of remedy


# remedy: card-headers
async def card_headers(request: Request, call_next: RequestResponseEndpoint) -> Response:
    response = await call_next(request)
    if not request.url.path.endswith("/agent-card.json") or response.status_code != 200:
        return response
    card = await body_of(response)
    headers = {"Cache-Control": "max-age=300", "ETag": f'"{hashlib.sha256(card).hexdigest()}"'}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(card, media_type="application/json", headers=headers)


# end of remedy
