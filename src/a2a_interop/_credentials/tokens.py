"""Bearer tokens: one that the user gave, or ones minted and renewed as the run goes."""

import asyncio
import base64
import json
import math
import shlex
import shutil
import time
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

import httpx

from a2a_interop._credentials.parts import Part, Value, bearer, fits_a_header
from a2a_interop._credentials.proxies import refused_certificate
from a2a_interop._credentials.sources import Sources
from a2a_interop._credentials.trust import Trust
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._text import one_line, shorten
from a2a_interop._wire.lenient import Json, as_object

MINT_TIMEOUT = 30
OTHER_AUDIENCE = "https://another-audience.invalid"
_UNSTATED_LIFETIME = 300
_RENEWAL_MARGIN = 60
_REST_AFTER_FAILURE, _REST_IF_IN_VAIN, _REST_IF_IT_HELPED = 5, 60, 1
"""Seconds in which the issuer is left alone: after it failed, and after a 401 made us ask."""
_OUTPUT_LIMIT = 64 * 1024


@dataclass(frozen=True)
class Token:
    text: str = field(repr=False)
    expires: float | None = None
    """Seconds since the epoch, if the issuer said."""
    if_refused: str | None = None
    """Why a 401 for this token is no fault of the agent, and what to do."""


Mint = Callable[[], Awaitable[Token]]
Answer = TypeVar("Answer")


def claims_of(token: str) -> Json:
    """What a JWT says of itself, unverified. Empty for any other token."""
    with suppress(ValueError, RecursionError):
        _, payload, _ = token.split(".")
        return as_object(json.loads(base64.urlsafe_b64decode(payload + "==")))
    return {}


@dataclass
class Bearer(Part):
    """A token that never changes."""

    _value: Value

    async def current(self) -> Value:
        return self._value

    async def apply(self, request: httpx.Request) -> None:
        await bearer(await self.current()).apply(request)

    def curl_words(self) -> list[str]:
        return bearer(self._value).curl_words()

    def wrong(self) -> Part:
        return bearer(Value.made_up(self._value.text))

    async def spoiled(self) -> dict[str, Part]:
        token = await self.current()
        if not claims_of(token.text):
            return await bearer(token).spoiled()
        if token.text.endswith("."):
            return {}
        header, payload, signature = token.text.split(".")
        # The first character holds six whole bits. The last may hold padding that nobody reads.
        forged = ("B" if signature.startswith("A") else "A") * len(signature)
        no_algorithm = base64.urlsafe_b64encode(b'{"alg":"none","typ":"JWT"}').decode().rstrip("=")

        def cut(fields: str) -> str:
            return f'$(printf %s "{token.shell}" | cut -d. -f{fields})'

        return {
            "a token with a forged signature": bearer(
                Value(f"{header}.{payload}.{forged}", f"{cut('1,2')}.{forged}")
            ),
            "an unsigned token (alg none)": bearer(
                Value(f"{no_algorithm}.{payload}.", f"{no_algorithm}.{cut('2')}.")
            ),
        }


class Minted(Bearer):
    """A token that is renewed shortly before it expires, and when the agent refuses it."""

    def __init__(
        self,
        source: str,
        mint: Mint,
        sources: Sources,
        trust: Trust | None = None,
        mint_for_other_audience: Mint | None = None,
    ) -> None:
        """`trust` is that of the connection to the issuer."""
        super().__init__(Value("", sources.token_shell))
        self._source, self._mint, self._trust = source, mint, trust
        self._redactor = sources.redactor
        self._mint_for_other_audience = mint_for_other_audience
        self._renew_at = self._heed_refusals_at = self._retry_at = -math.inf
        self._failure = ""
        self._if_refused: str | None = None
        self._lock = asyncio.Lock()

    def __eq__(self, other: object) -> bool:
        return self is other

    async def prepare(self) -> None:
        await self.current()

    async def current(self) -> Value:
        async with self._lock:
            if time.time() >= self._renew_at:
                await self._renew()
        return self._value

    async def sending(
        self, send: Callable[[], Awaitable[Answer]], is_refusal: Callable[[Answer], bool]
    ) -> Answer:
        """Sends once more after a 401, if there is another token. `send` applies the token."""
        sent = await self.current()
        answer = await send()
        if is_refusal(answer) and await self._is_replaced(sent):
            answer = await send()
            if not is_refusal(answer):
                soon = time.time() + _REST_IF_IT_HELPED
                self._heed_refusals_at = min(self._heed_refusals_at, soon)
        if self._if_refused and is_refusal(answer):
            raise HarnessError(self._if_refused)
        return answer

    async def _is_replaced(self, refused: Value) -> bool:
        """Requests that are refused together share one new token."""
        async with self._lock:
            if self._value == refused and time.time() >= self._heed_refusals_at:
                await self._renew()
                self._heed_refusals_at = time.time() + _REST_IF_IN_VAIN
        return self._value != refused

    async def _renew(self) -> None:
        if time.time() < self._retry_at:
            raise HarnessError(self._failure)
        try:
            token = await self._minted(self._mint)
        except HarnessError as error:
            self._failure, self._retry_at = str(error), time.time() + _REST_AFTER_FAILURE
            raise
        self._value = Value(token.text, self._value.shell)
        self._renew_at, self._if_refused = _renewal_time(token), token.if_refused

    async def _minted(self, mint: Mint) -> Token:
        try:
            async with asyncio.timeout(MINT_TIMEOUT):
                token = await mint()
        except TimeoutError:
            raise HarnessError(f"{self._source} gave no token within {MINT_TIMEOUT} s") from None
        # Each vendor has exceptions of its own, and any of them may quote a secret.
        except Exception as error:
            refusal = self._trust and await refused_certificate(error, self._trust)
            reason = self._redactor.text(str(refusal or error) or type(error).__name__)
            if not (refusal or isinstance(error, HarnessError)):
                reason = shorten(reason, 300)
            raise HarnessError(f"{self._source} gave no token: {one_line(reason)}") from None
        self._redactor.add(token.text)
        if not token.text or " " in token.text or not fits_a_header(token.text):
            raise HarnessError(f"{self._source} gave no token: expected one word, on one line")
        return token

    async def spoiled(self) -> dict[str, Part]:
        spoiled = await super().spoiled()
        right = _audiences((await self.current()).text)
        if self._mint_for_other_audience and right:
            # An issuer may refuse an audience that it does not know, or ignore the request for it.
            with suppress(HarnessError):
                token = await self._minted(self._mint_for_other_audience)
                if _audiences(token.text) == [OTHER_AUDIENCE] != right:
                    value = Value(token.text, "$OTHER_AUDIENCE_TOKEN")
                    spoiled["a token for another audience"] = bearer(value)
        return spoiled


def _audiences(token: str) -> list[object]:
    audience = claims_of(token).get("aud", [])
    return audience if isinstance(audience, list) else [audience]


def _renewal_time(token: Token) -> float:
    now = time.time()
    expires = token.expires or claims_of(token.text).get("exp")
    lifetime = expires - now if isinstance(expires, int | float) else _UNSTATED_LIFETIME
    # A token that has already expired is not minted anew for every request.
    return now + max(1, lifetime - min(_RENEWAL_MARGIN, lifetime / 2))


def command_token(words: list[str], sources: Sources) -> Minted:
    # Only the program's name is ever shown: its arguments and its stderr may hold secrets.
    program = shutil.which(words[0])
    if program is None:
        raise UsageError(f"the token command's program {shlex.quote(words[0])} was not found")

    async def mint() -> Token:
        process = await asyncio.create_subprocess_exec(
            program, *words[1:], stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL
        )
        assert process.stdout is not None
        try:
            await process.stdout.readexactly(_OUTPUT_LIMIT)
        except asyncio.IncompleteReadError as ended:
            if status := await process.wait():
                problem = f"it exited with status {status}; run it yourself to see why"
                raise HarnessError(problem) from None
            return Token(ended.partial.decode("utf-8-sig", errors="replace").strip())
        finally:
            if process.returncode is None:
                process.kill()
                await process.communicate()
        raise HarnessError(f"it printed {_OUTPUT_LIMIT:,} bytes or more")

    return Minted(f"the token command {shlex.quote(words[0])}", mint, sources)
