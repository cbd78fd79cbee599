"""The parts of a credential. Each puts itself on a request, and knows how a shell would."""

import base64
import re
import secrets
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Literal, Self
from urllib.parse import quote

import httpx

from a2a_interop._redaction import PIECE

Place = Literal["header", "query", "cookie"]


@dataclass(frozen=True)
class Value:
    text: str = field(repr=False)
    shell: str = field(compare=False)
    """What gives the text when it stands between double quotes in a shell."""

    @classmethod
    def plain(cls, text: str) -> Self:
        """A value that is no secret."""
        # Between double quotes only these are special, and "!" has no escape there.
        return cls(text, re.sub(r'["$`\\!]', lambda special: f"\"'{special[0]}'\"", text))

    @classmethod
    def made_up(cls, like: str = "") -> Self:
        """A value that nobody issued. It is no secret, so a shell line may spell it out."""
        # The same length gets past a server's test of the format, to its test of the value.
        length = len(like) if 16 <= len(like) <= 128 else 32
        text = secrets.token_hex(length)[:length]
        return cls.plain(text)


class Part(ABC):
    async def prepare(self) -> None:  # noqa: B027
        """Do now whatever would slow the first request, or could fail."""

    @abstractmethod
    async def apply(self, request: httpx.Request) -> None: ...

    @abstractmethod
    def curl_words(self) -> list[str]:
        """Quoted for a shell, and free of secrets."""

    @abstractmethod
    def wrong(self) -> "Part":
        """The same kind of credential, with a value that nobody issued."""

    async def spoiled(self) -> dict[str, "Part"]:
        """Near misses that a careless server accepts, each under a phrase that describes it."""
        return {}


@dataclass(frozen=True)
class Key(Part):
    place: Place
    name: str
    value: Value
    prefix: str = ""

    async def apply(self, request: httpx.Request) -> None:
        text = self.prefix + self.value.text
        if self.place == "query":
            request.url = request.url.copy_set_param(self.name, text)
        elif self.place == "cookie":
            # A request that is sent again has the cookie already.
            cookies = (*request.headers.get("cookie", "").split("; "), f"{self.name}={text}")
            request.headers["Cookie"] = "; ".join(filter(None, dict.fromkeys(cookies)))
        else:
            request.headers[self.name] = text

    def curl_words(self) -> list[str]:
        option, start = {
            "header": ("-H", f"{self.name}: "),
            "query": ("--url-query", f"{quote(self.name, safe='')}="),
            "cookie": ("-H", f"Cookie: {self.name}="),
        }[self.place]
        return [option, f'"{Value.plain(start + self.prefix).shell}{self.value.shell}"']

    def wrong(self) -> Part:
        scheme, space, rest = self.value.text.partition(" ")
        if self.place == "header" and space and scheme.lower() in ("bearer", "basic", "token"):
            return Key(self.place, self.name, Value.made_up(rest), f"{scheme} ")
        return replace(self, value=Value.made_up(self.value.text))

    async def spoiled(self) -> dict[str, Part]:
        """For a server that tests a key's format, or compares only as much as it was sent."""
        text = self.value.text
        # If the agent echoed a shorter start, the redactor would not know it for a secret.
        kept = max(PIECE, len(text) // 2)
        if len(text.rstrip("=")) < kept + 2 or " " in text:
            return {}
        start = Value(text[:kept], f'$(printf %s "{self.value.shell}" | cut -c-{kept})')
        rest = ("1" if text[kept] == "0" else "0") * (len(text) - kept)
        return {
            "only the start of the credential": replace(self, value=start),
            "the credential with its end changed": replace(
                self, value=Value(start.text + rest, start.shell + rest)
            ),
        }


@dataclass(frozen=True)
class Password(Part):
    user: Value
    password: Value

    @property
    def encoded(self) -> str:
        return base64.b64encode(f"{self.user.text}:{self.password.text}".encode()).decode()

    async def apply(self, request: httpx.Request) -> None:
        request.headers["Authorization"] = f"Basic {self.encoded}"

    def curl_words(self) -> list[str]:
        return ["-u", f'"{self.user.shell}:{self.password.shell}"']

    def wrong(self) -> Part:
        # Another user's name, so that no number of tries can lock the real account.
        return Password(Value.made_up(), Value.made_up())

    async def spoiled(self) -> dict[str, Part]:
        return {"the right user name with a wrong password": Password(self.user, Value.made_up())}


def bearer(value: Value) -> Key:
    return Key("header", "Authorization", value, "Bearer ")


def fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable()
