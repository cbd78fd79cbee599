"""Tells a driver's author where it departs from the driver protocol. It judges no SDK."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from a2a_interop._core import Cell
from a2a_interop._drivers.messages import Received
from a2a_interop._errors import HarnessError
from a2a_interop._gateway.ingress import before_request
from a2a_interop._peers.pair import Pair, text_message, usual_parameters
from a2a_interop._results import REFERENCE
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._runtimes.base import Progress
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._stacks.catalogue import Catalogue, shipped_stacks
from a2a_interop._stacks.manifest import Feature
from a2a_interop._stacks.stack import Stack
from a2a_interop._text import quote
from a2a_interop._user_files import suggestion
from a2a_interop._waiting import now
from a2a_interop._wire.lenient import Json, as_objects

_TIMEOUT = 20
_OPERATIONS: dict[Feature, tuple[str, ...]] = {
    "polling": ("start", "get"),
    "cancel": ("start", "cancel"),
    "subscribe": ("subscribe",),
    "push": ("start",),
    "extended-card": ("extended_card",),
}


class _AsSent(BaseModel):
    model_config = ConfigDict(extra="allow")


class RuleResult(NamedTuple):
    rule: str
    problem: str | None = None
    log: str | None = None
    is_skipped: bool = False


class _Rule(NamedTuple):
    text: str
    judge: Callable[[Pair], Awaitable[str | None]]
    needs: Feature | None = None


async def _request(pair: Pair, operation: str, **settings: object) -> Json:
    params = usual_parameters(pair.client, pair.server.url)
    params |= {"messages": [text_message("plain 1")], **settings}
    return (await pair.driver.request(operation, params, _AsSent, _TIMEOUT)).model_dump()


async def _names_itself(pair: Pair) -> str | None:
    hello = pair.driver.hello
    assert hello
    if hello.stack.lower() != pair.client.name:
        return f"the hello says {quote(hello.stack)}, and the folder is {quote(pair.client.name)}"
    return None if hello.versions else "the hello's versions are empty; read them from the SDK"


async def _calls(pair: Pair) -> str | None:
    call = await pair.control()
    got = call.received.describe()
    return None if call.is_answered else f"expected {quote(call.expected)}, got {got}"


async def _spells_fields(pair: Pair) -> str | None:
    fields = list(Received.model_fields)
    for turn in as_objects((await _request(pair, "call")).get("turns")):
        for key in turn.keys() - fields:
            return f"a turn has the unknown field {quote(key)}; {suggestion(key, fields)}"
    return None


async def _takes_turns(pair: Pair) -> str | None:
    turns, _ = await pair.exchange([text_message("plain 1"), text_message("plain 2")])
    return None if len(turns) == 2 else f"two messages gave {len(turns)} in turns"


async def _refuses_unknown(pair: Pair) -> str | None:
    try:
        await _request(pair, "dance")
    except HarnessError as error:
        return None if "could not do dance" in str(error) else str(error)
    return "the operation dance got a result"


async def _reports_errors(pair: Pair) -> str | None:
    call = await pair.call(ingress=[before_request(lambda _: JSONResponse({}, 500))])
    got = call.received.describe()
    return None if call.received.error else f"every request got HTTP 500, and the turn has {got}"


async def _ends_a_stalled_call(pair: Pair) -> str | None:
    arrived = asyncio.Event()

    async def stall(scope: Scope, receive: Receive, send: Send) -> None:
        arrived.set()
        await asyncio.Event().wait()

    stalled = asyncio.create_task(
        pair.call(ingress=[lambda _: stall], deadline=3, timeout=_TIMEOUT)
    )
    await asyncio.wait(
        [stalled, asyncio.create_task(arrived.wait())], return_when="FIRST_COMPLETED"
    )
    asked = now()
    await _refuses_unknown(pair)
    waited = now() - asked
    if not (received := (await stalled).received).hung:
        return f"the agent never answered, and the turn has {received.describe()} and not hung"
    return "a request waited for an earlier one to end" if waited > 2.5 else None


async def _sends_headers(pair: Pair) -> str | None:
    value = secrets.token_hex(4)
    call = await pair.call(headers={"X-Driver-Check": value})
    for exchange in call.exchanges:
        if exchange.request_headers.get("X-Driver-Check") != value:
            return f"{exchange.method} {exchange.url} came without them"
    return None if call.exchanges else "no request arrived"


async def _asks_permission(pair: Pair) -> str | None:
    def refuse(scope: Scope) -> JSONResponse | None:
        return JSONResponse({"refused": "not allowed"}) if scope["path"] == "/authorize" else None

    url = f"{pair.server.front.origin}/authorize"
    call = await pair.call(ingress=[before_request(refuse)], authorize_url=url)
    for exchange in call.exchanges:
        if exchange.url != url:
            return f"{exchange.method} {exchange.url} was sent without asking authorize_url"
    return None if call.received.error else "a refusal did not become the turn's error"


async def _has_declared_operations(pair: Pair) -> str | None:
    for feature, operations in _OPERATIONS.items():
        for operation in () if feature in pair.client.lacks else operations:
            try:
                await _request(pair, operation, task_id="none", context_id="none")
            except HarnessError as error:
                return f"{error}; add the operation, or put {feature} under [lacks]"
    return None


_RULES = (
    _Rule("the hello names the stack and its SDK's versions", _names_itself),
    _Rule("call returns the agent's answer", _calls),
    _Rule("a turn has only the protocol's fields", _spells_fields),
    _Rule("each message gives a turn", _takes_turns),
    _Rule("an unknown operation gets a problem", _refuses_unknown),
    _Rule("an SDK's failure is a turn's error", _reports_errors),
    _Rule("a stalled call ends at its deadline, and holds up no other", _ends_a_stalled_call),
    _Rule("headers go with every request", _sends_headers, "credentials"),
    _Rule("authorize_url is asked before every request", _asks_permission, "targets"),
    _Rule("each feature that is not under [lacks] has its operations", _has_declared_operations),
)


async def _ends_with_its_input(stack: Stack, runtime: ProcessRuntime) -> str | None:
    program = await runtime.launch(stack, {})
    await program.stdout.readline()
    runtime.close_input(program)
    await asyncio.wait([program.ended], timeout=_TIMEOUT)
    return None if program.ended.done() else f"it was still running after {_TIMEOUT} s"


async def check_driver(stack: Stack, progress: Progress) -> AsyncIterator[RuleResult]:
    runtime = ProcessRuntime(progress)
    stacks = RunningStacks(runtime, secrets.token_hex(6), Catalogue(shipped_stacks()))
    client = stack.variants[""]
    references = stacks.catalogue.find("server", REFERENCE).stack.variants.values()
    server = max(references, key=client.shares_protocol_with)
    starts = "it starts, and says hello"
    try:
        try:
            pair = await stacks.pair(Cell(client, server))
        except HarnessError as error:
            yield RuleResult(starts, str(error), error.log)
            return
        yield RuleResult(starts)
        for rule in _RULES:
            if rule.needs and rule.needs in client.lacks:
                yield RuleResult(f"{rule.text} (it lacks {rule.needs})", is_skipped=True)
                continue
            try:
                yield RuleResult(rule.text, await rule.judge(pair))
            except HarnessError as error:
                yield RuleResult(rule.text, str(error), error.log)
        ends = await _ends_with_its_input(stack, runtime)
        yield RuleResult("it ends when its standard input closes", ends)
    finally:
        await stacks.close()
