"""Sends requests to a client stack's long-lived driver, and starts it again after a crash."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from a2a_interop._drivers.messages import Answer, Conversation, Hello, Received
from a2a_interop._errors import HarnessError
from a2a_interop._runtimes.base import Program
from a2a_interop._text import quote
from a2a_interop._wire.lenient import Json

_HELLO_SECONDS = 120
_Model = TypeVar("_Model", bound=BaseModel)


class _Session:
    """One life of the driver's program."""

    def __init__(self, name: str, program: Program) -> None:
        self._name = name
        self._program = program
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Answer]] = {}
        self.ending: asyncio.Task[HarnessError] | None = None

    def _error(self, what: str) -> HarnessError:
        return HarnessError(f"the {self._name} {what}", str(self._program.log))

    def _parse(self, model: type[_Model], line: bytes) -> _Model:
        try:
            return model.model_validate(json.loads(line))
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        except ValueError:
            problem = "not JSON; send other output to stderr"
        text = line.decode(errors="replace").strip()
        raise self._error(f"broke the driver protocol with {quote(text)} ({problem})")

    async def greet(self) -> Hello:
        try:
            line = await asyncio.wait_for(self._program.stdout.readline(), _HELLO_SECONDS)
            if not line:
                await self._program.ended
                raise self._error("ended before it said hello")
            hello = self._parse(Hello, line)
        except TimeoutError:
            raise self._error(f"said no hello within {_HELLO_SECONDS} s") from None
        self.ending = asyncio.create_task(self._read_answers())
        return hello

    async def _read_answers(self) -> HarnessError:
        try:
            async for line in self._program.stdout:
                answer = self._parse(Answer, line)
                if waiting := self._waiting.pop(answer.id, None):
                    waiting.set_result(answer)
        except HarnessError as error:
            await self._program.stop()
            return error
        await self._program.ended
        return self._error("ended in the middle of a request")

    async def request(self, op: str, params: Json, model: type[_Model], limit: float) -> _Model:
        assert self.ending
        request_id = next(self._ids)
        self._waiting[request_id] = answered = asyncio.get_running_loop().create_future()
        line = json.dumps({"id": request_id, "op": op, "params": params}) + "\n"
        await self._program.write(line.encode())
        await asyncio.wait([answered, self.ending], timeout=limit, return_when="FIRST_COMPLETED")
        if answered.done():
            answer = answered.result()
            if answer.problem:
                raise self._error(f"could not do {op}: {answer.problem}")
            return self._parse(model, json.dumps(answer.result).encode())
        if self.ending.done():
            raise self.ending.result()
        await self._program.stop()
        await self.ending
        raise self._error(f"did not answer within {limit:g} s")


class Driver:
    def __init__(
        self, name: str, launch: Callable[[], Awaitable[Program]], *, has_sdk: bool = False
    ) -> None:
        """With no SDK, the driver's own code is the client under test."""
        self._name = name
        self._has_sdk = has_sdk
        self._launch = launch
        self._session: _Session | None = None
        self._starting = asyncio.Lock()
        self.hello: Hello | None = None

    async def start(self) -> _Session:
        async with self._starting:
            if not self._session or not self._session.ending or self._session.ending.done():
                self._session = _Session(self._name, await self._launch())
                self.hello = await self._session.greet()
            return self._session

    async def request(self, op: str, params: Json, model: type[_Model], limit: float) -> _Model:
        """Raises HarnessError if the driver itself breaks, or takes more than `limit` seconds."""
        result = await (await self.start()).request(op, params, model, limit)
        last = result.turns[-1] if isinstance(result, Conversation) else result
        if self._has_sdk and isinstance(last, Received) and last.error and last.error.in_driver:
            raise HarnessError(f"the {self._name} crashed outside its SDK: {quote(last.error)}")
        return result
