"""A runtime whose stacks are objects in this process. Their sockets are real."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack

from a2a_interop._core.case import Case
from a2a_interop._defects.known import KnownDefects
from a2a_interop._kit.driving import Handler, answer, hello
from a2a_interop._kit.hosting import Build, hosting
from a2a_interop._results import Result
from a2a_interop._runner.runner import Runner, run_info
from a2a_interop._runner.stacks import RunningStacks
from a2a_interop._runtimes.base import LINE_LIMIT, Program
from a2a_interop._runtimes.process import ProcessRuntime
from a2a_interop._stacks.catalogue import Catalogue
from a2a_interop._stacks.stack import Stack
from a2a_interop._wire.lenient import Json


class InlineProgram(Program):
    def __init__(self, handlers: Mapping[str, Handler]) -> None:
        self._stderr = asyncio.StreamReader()
        super().__init__(asyncio.StreamReader(LINE_LIMIT), self._stderr)
        self._handlers = handlers
        self._requests: list[asyncio.Task[None]] = []

    def say(self, line: Json) -> None:
        self.stdout.feed_data(f"{json.dumps(line)}\n".encode())

    async def write(self, data: bytes) -> None:
        async def respond() -> None:
            self.say(await answer(json.loads(data), self._handlers))

        self._requests.append(asyncio.create_task(respond()))

    def local_port(self, port: int) -> int:
        return port

    async def stop(self) -> None:
        for request in self._requests:
            request.cancel()
        await asyncio.gather(*self._requests, return_exceptions=True)
        self.stdout.feed_eof()
        self._stderr.feed_eof()
        await self.ended


class InlineRuntime(ProcessRuntime):
    def __init__(
        self, handlers: Mapping[str, Handler], build: Build, others: Mapping[str, Build] = {}
    ) -> None:
        """`others` are by a stack's name, for those that `build` does not make."""
        super().__init__(progress=print)
        self._handlers = handlers
        self._build, self._others = build, others
        self._running = AsyncExitStack()

    async def launch(
        self, stack: Stack, environment: Mapping[str, str], ports: Sequence[int] = ()
    ) -> Program:
        program = InlineProgram(self._handlers)
        self._running.push_async_callback(program.stop)
        if stack.role == "client" and not stack.is_middle:
            program.say(hello(stack.name, []))
        else:
            server = hosting(stack.name, [], self._others.get(stack.name, self._build), environment)
            await self._running.enter_async_context(server)
        return program

    async def results_of(self, cases: list[Case], catalogue: Catalogue) -> list[Result]:
        stacks = RunningStacks(self, "selftest", catalogue)
        runner = Runner(stacks, KnownDefects([]), cases, run_info("run"))
        await runner.run()
        return [result for case in cases for result in runner.decided[case]]

    async def close(self) -> None:
        await self._running.aclose()
        await super().close()
