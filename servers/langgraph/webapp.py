"""The custom routes of one site, which langgraph.json adds to the server's own."""

import json
import os
from importlib.metadata import version

from langgraph_api.api import a2a
from middleware import accept_by_default, readable_parts, replies_in_1_0
from shared_script import script
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from kit.hosting import FACTS_PATH, RELEASE_PATH, Site

site = Site(**json.loads(os.environ["SITE"]))
versions = {package: version(package) for package in ("langgraph-api", "langgraph", "uvicorn")}

# A deployed server reads this from LANGGRAPH_API_URL, which `langgraph dev` overwrites with its
# bind address. The variant bind-address shows what comes of that.
a2a.USER_API_URL = site.public_url


def facts(request: Request) -> JSONResponse:
    run = {"stack": "langgraph", "run": os.environ["A2A_INTEROP_RUN"], "model": "scripted"}
    records = {record: script.keys(record) for record in ("tool_calls", "held")}
    return JSONResponse({**run, **records, "versions": versions})


def release(request: Request) -> JSONResponse:
    script.release(request.path_params["key"])
    return JSONResponse({})


remedies = [accept_by_default, readable_parts, replies_in_1_0]
app = Starlette(
    routes=[Route(FACTS_PATH, facts), Route(RELEASE_PATH + "{key}", release, methods=["POST"])],
    middleware=[Middleware(each) for each in remedies if site.options.get("translate")],
)
