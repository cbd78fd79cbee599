"""The reference server on its own: the scripted agent, every case, and a listing of them."""

import secrets
from collections.abc import Callable, Iterator

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from a2a_interop._kit.script import Script
from a2a_interop._reference.cases import cases_in
from a2a_interop._reference.cases.app import CaseApp, Visit
from a2a_interop._reference.cases.case import ClientCase
from a2a_interop._reference.server.agent import Agent
from a2a_interop._reference.server.app import ReferenceApp, card_response
from a2a_interop._reference.server.card import build_card
from a2a_interop._text import one_line, quote, shorten
from a2a_interop._user_files import suggestion
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.protocol import CARD_PATH, Binding, Dialect
from a2a_interop._wire.reply import parts_of, text_of

CASES_PATH = "/cases"


class CaseServer:
    """Each card names the address that its caller dialled, so it works through a port mapping."""

    def __init__(self, version: str, other_port: int, log: Callable[[str], object]) -> None:
        self._log = log
        self.cases = cases_in(version)
        self._apps = {
            name: CaseApp(case, version, other_port, self._log_visit, f"{CASES_PATH}/{name}")
            for name, case in self.cases.items()
        }
        self._dialects = [Dialect(binding, version) for binding in (Binding.JSONRPC, Binding.REST)]
        # This agent delivers no push notifications, so no caller can make it dial anything.
        agent = Agent(build_card("/", self._dialects), Script(secrets.token_hex()))
        self._agent = ReferenceApp(agent)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._route(Request(scope))(scope, receive, send)

    def _route(self, request: Request) -> ASGIApp:
        path, root = request.scope["path"], str(request.base_url)
        if path.rstrip("/") == CASES_PATH:
            return JSONResponse([_entry(case, root) for case in self.cases.values()])
        if path.startswith(f"{CASES_PATH}/"):
            name = path.split("/")[2]
            if name in self._apps:
                return self._apps[name]
            advice = suggestion(name, list(self._apps))
            self._log(f"no case named {quote(name)}")
            return PlainTextResponse(f"no case named {quote(name)}; {advice}\n", 404)
        self._log(f"agent: {_shown(request.method, path)}")
        if (request.method, path) == ("GET", CARD_PATH):
            return card_response(build_card(root, self._dialects), request)
        return self._agent

    def _log_visit(self, visit: Visit) -> None:
        self._log("\n".join(_describe(visit)))


def _shown(method: str, path: str) -> str:
    """Without the query, which may hold a key."""
    return one_line(shorten(f"{method} {path}", 200))


def _describe(visit: Visit) -> Iterator[str]:
    """Never a header's value, since a caller may use a real credential."""
    case, sent = visit.case, visit.sent
    if not sent:
        yield f"{case.id}: {_shown(visit.exchange.method, visit.path)}"
    else:
        words = [f"{case.id}: {sent.operation} in {sent.dialect}"]
        if visit.message:
            words.append(quote(text_of(parts_of(visit.message))))
        ids = ("contextId", "taskId")
        words += [f"{name} {quote(visit.message[name])}" for name in ids if visit.message.get(name)]
        yield ", ".join(words)
    for fault in (*visit.malformed, *visit.unmet):
        yield f"  WRONG: {one_line(fault)}"
    if visit.message and visit.is_follow_up == case.follows_up:
        yield f"  the caller should get {case.expects}"


def _entry(case: ClientCase, root: str) -> Json:
    url = f"{root.rstrip('/')}{CASES_PATH}/{case.id}"
    return {
        "id": case.id,
        "check": case.check,
        "explanation": case.explanation,
        "url": f"{url}/",
        "card_url": url + case.card_path,
        "binding": case.binding,
        "modes": case.modes,
        "headers": dict(case.headers),
        "send": case.prompts,
        "expects": str(case.expects),
    }
