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

import httpx

from a2a_interop._credentials.parts import Part, Value, bearer
from a2a_interop._errors import HarnessError, UsageError
from a2a_interop._redaction import Redactor
from a2a_interop._text import one_line, shorten
from a2a_interop._wire.lenient import Json, as_object

MINT_TIMEOUT = 30
OTHER_AUDIENCE = "https://another-audience.invalid"
_UNSTATED_LIFETIME = 300
_RENEWAL_MARGIN = 60
_OUTPUT_LIMIT = 64 * 1024


@dataclass(frozen=True)
class Token:
    text: str = field(repr=False)
    expires: float | None = None
    """Seconds since the epoch, if the issuer said."""


Mint = Callable[[], Awaitable[Token]]


def claims_of(token: str) -> Json:
    """What a JWT says of itself, unverified. Empty for any other token."""
    with suppress(ValueError, RecursionError):
        _, payload, _ = token.split(".")
        return as_object(json.loads(base64.urlsafe_b64decode(payload + "==")))
    return {}


def fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable()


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
    """A token that is renewed shortly before it expires."""

    def __init__(
        self,
        source: str,
        mint: Mint,
        redactor: Redactor,
        shell: str = "$TOKEN",
        mint_for_other_audience: Mint | None = None,
    ) -> None:
        super().__init__(Value("", shell))
        self._source, self._mint, self._redactor = source, mint, redactor
        self._mint_for_other_audience = mint_for_other_audience
        self._renew_at = -math.inf
        self._lock = asyncio.Lock()

    def __eq__(self, other: object) -> bool:
        return self is other

    async def prepare(self) -> None:
        await self.current()

    async def current(self) -> Value:
        async with self._lock:
            if time.time() >= self._renew_at:
                token = await self._minted(self._mint)
                self._value = Value(token.text, self._value.shell)
                self._renew_at = _renewal_time(token)
        return self._value

    async def _minted(self, mint: Mint) -> Token:
        try:
            async with asyncio.timeout(MINT_TIMEOUT):
                token = await mint()
        except TimeoutError:
            raise HarnessError(f"{self._source} gave no token within {MINT_TIMEOUT} s") from None
        # Each vendor has exceptions of its own, and any of them may quote a secret.
        except Exception as error:
            reason = shorten(self._redactor.text(str(error) or type(error).__name__), 300)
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


def command_token(words: list[str], redactor: Redactor, shell: str) -> Minted:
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

    return Minted(f"the token command {shlex.quote(words[0])}", mint, redactor, shell)
