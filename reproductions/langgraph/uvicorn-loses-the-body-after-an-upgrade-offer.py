# /// script
# requires-python = ">=3.11"
# dependencies = ["uvicorn==0.58.0", "httptools==0.9.0", "starlette==1.11.2"]
# ///
"""With httptools, the app gets no body if the request offers an upgrade to h2c."""

import socket
import threading
from http.client import HTTPConnection

import uvicorn
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send


async def echo(scope: Scope, receive: Receive, send: Send) -> None:
    await Response(await Request(scope, receive).body())(scope, receive, send)


listener = socket.create_server(("127.0.0.1", 0))
server = uvicorn.Server(uvicorn.Config(echo, lifespan="off", log_level="critical"))
threading.Thread(target=server.run, args=([listener],), daemon=True).start()

offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
connection = HTTPConnection(*listener.getsockname())
# The head goes alone, so the reply is to it, whenever the body arrives.
connection.request("POST", "/", headers=offer | {"Content-Length": "5"})
connection.send(b"hello")
print("expected: the app gets b'hello'")
print(f"got: the app gets {connection.getresponse().read()!r}")

# Output:
# expected: the app gets b'hello'
# got: the app gets b''
