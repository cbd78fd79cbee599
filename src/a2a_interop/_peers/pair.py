"""One client with one server, and the record of a call between them."""

import secrets
from collections.abc import Callable, Coroutine, Hashable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from a2a_interop._drivers.driver import Driver
from a2a_interop._drivers.messages import Conversation, Received
from a2a_interop._gateway.listener import Ingress
from a2a_interop._gateway.polls import polls_wait
from a2a_interop._kit.script import Script
from a2a_interop._once import Once
from a2a_interop._peers.deployment import Deployment
from a2a_interop._peers.running_server import RunningServer
from a2a_interop._runtimes.base import Runtime
from a2a_interop._stacks.stack import StackVariant
from a2a_interop._wire.exchange import Exchange
from a2a_interop._wire.lenient import Json
from a2a_interop._wire.outcome import Outcome, recognise
from a2a_interop._wire.protocol import CARD_PATH

_SDK_TIMEOUT = 30
_DEADLINE = 60
DRIVER_GRACE = 30
_T = TypeVar("_T")


def text_message(text: str) -> Json:
    return {"parts": [{"text": text}]}


def usual_parameters(client: StackVariant, url: str) -> Json:
    """Of any operation of the driver protocol."""
    limits = {"timeout": _SDK_TIMEOUT, "deadline": _DEADLINE}
    return {"url": url, "card_url": url.rstrip("/") + CARD_PATH, "options": client.options} | limits


async def converse(
    driver: Driver, client: StackVariant, url: str, messages: Sequence[Json], **settings: object
) -> list[Received]:
    """The driver protocol's `call`. `settings` are its optional parameters."""
    params: Json = usual_parameters(client, url) | {"messages": messages, **settings}
    limit = params["deadline"] + DRIVER_GRACE
    return (await driver.request("call", params, Conversation, limit)).turns


@dataclass(frozen=True)
class Traffic:
    """What the gateway saw."""

    exchanges: list[Exchange]

    @property
    def card_fetches(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.url.endswith(CARD_PATH)]

    @cached_property
    def operations(self) -> list[Outcome]:
        return [outcome for exchange in self.exchanges if (outcome := recognise(exchange))]

    @property
    def sends(self) -> list[Outcome]:
        return [outcome for outcome in self.operations if outcome.operation.sends_message]


@dataclass(frozen=True)
class Call(Traffic):
    """One message, as the caller's code and the gateway each saw it."""

    prompt: str
    streaming: bool
    expected: str
    received: Received

    @property
    def is_answered(self) -> bool:
        """White space after the answer harms no caller, and only `carrier/fixed-text` minds it."""
        answer = self.received.answer
        return self.received.outcome == "answer" and self.expected in (answer, answer.rstrip())


@dataclass(frozen=True)
class Pair:
    client: StackVariant
    driver: Driver
    deployment: Deployment
    server: RunningServer
    script: Script
    runtime: Runtime
    shared: Once
    """For the whole run."""
    replay: int = 0
    """A scenario that is played again shares nothing with the earlier plays."""

    async def once(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
        """Shared among the scenarios of this cell."""
        return await self.shared((self.client, self.server.variant, self.replay, key), work)

    async def control(self) -> Call:
        """A plain blocking call with nothing in its way, which this cell's scenarios share."""
        return await self.once("control", self.call)

    async def exchange(
        self, messages: Sequence[Json], ingress: Sequence[Ingress] = (), **settings: object
    ) -> tuple[list[Received], list[Exchange]]:
        """A conversation through the gateway: each turn, and the traffic at every address."""
        settings = self.server.call_settings | settings
        if self.deployment.stack.manifest.scripted:
            ingress = [*ingress, polls_wait]
        async with self.server.in_use, AsyncExitStack() as watching:
            listeners = dict.fromkeys([self.server.front, self.server.named])
            logs = [await watching.enter_async_context(each.watch(*ingress)) for each in listeners]
            turns = await converse(self.driver, self.client, self.server.url, messages, **settings)
        self.deployment.require_alive()
        return turns, [exchange for log in logs for exchange in log]

    async def call(
        self,
        behaviour: str = "plain",
        *,
        streaming: bool = False,
        ingress: Sequence[Ingress] = (),
        **settings: object,
    ) -> Call:
        """Ask for one scripted behaviour, with an argument that no other call has had."""
        prompt = f"{behaviour} {secrets.token_hex(6)}"
        turns, exchanges = await self.exchange(
            [text_message(prompt)], ingress, streaming=streaming, **settings
        )
        return Call(exchanges, prompt, streaming, self.script.answer([prompt]), turns[0])
