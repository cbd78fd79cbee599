"""The model of a2a-interop.toml: which agents to check, and what to expect of them."""

import ipaddress
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import httpx
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from a2a_interop._conversations import Conversation, Expectation
from a2a_interop._credentials.origins import Origin
from a2a_interop._credentials.settings import AccessSettings
from a2a_interop._errors import UsageError
from a2a_interop._paths import platforms_with
from a2a_interop._text import one_line, quote
from a2a_interop._user_files import (
    ONE_OR_MANY,
    File,
    Table,
    Words,
    first_repeated,
    problems_in,
    short_for,
    suggestion,
    words_of,
)

_LOOPBACK = "127.0.0.1"
DEFAULT_FILE = Path("a2a-interop.toml")
DEFAULT_PROMPT = (
    "Hello! In one short sentence, what can you help with? Greetings from Zürich, 東京 🌍"
)

_StackName = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", to_lower=True)
]
_Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]


def is_local(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost" or host.endswith(".localhost")


def _as_url(typed: str) -> str:
    """Without a scheme, a URL is https unless it names this machine."""
    typed = typed.strip().partition("#")[0]
    if "://" not in typed:
        scheme = "http" if is_local(urlsplit(f"//{typed}").hostname or "") else "https"
        typed = f"{scheme}://{typed}"
    try:
        url = httpx.URL(typed)
    except httpx.InvalidURL as error:
        # What follows the colon is a part of the address, and may be of a password.
        raise ValueError(f"not a URL: {str(error).partition(':')[0]}") from None
    if url.scheme not in ("http", "https") or not url.host or "%" in url.host:
        raise ValueError("expected the http or https URL of an agent or of its card")
    if not 0 < (80 if url.port is None else url.port) < 2**16:
        raise ValueError("a port is from 1 to 65535")
    return str(url)


def _as_base_url(typed: str) -> str:
    url = httpx.URL(_as_url(typed))
    if url.userinfo or url.query:
        raise ValueError("give an address with no user name, password or query")
    return str(url)


def _as_listen_address(typed: object) -> str:
    """A port alone stands for loopback."""
    match = re.fullmatch(r"(?:([\w.-]+):)?(\d{1,5})", str(typed).strip(), re.ASCII)
    if not match or not 0 < int(match[2]) < 2**16:
        raise ValueError("expected a port, or HOST:PORT as in 0.0.0.0:9000")
    return f"{match[1] or _LOOPBACK}:{match[2]}"


class Prompt(Expectation):
    text: Words
    repeat: int | None = Field(None, ge=1, le=1000, strict=True)
    pass_rate: float | None = Field(None, ge=0, le=1, strict=True)
    """The share of its `repeat` tries that must get the expected answer."""

    @model_validator(mode="after")
    def _rate_is_of_something(self) -> Self:
        if self.pass_rate is not None and self.repeat is None:
            raise ValueError("pass_rate needs repeat, the number of times to send the prompt")
        return self


_Prompts = Annotated[tuple[Annotated[Prompt, short_for("text")], ...], Field(min_length=1)]


class AgentSettings(AccessSettings):
    """What to say to an agent that follows no script of ours, and what to expect of it."""

    prompts: Annotated[_Prompts, ONE_OR_MANY] = (Prompt(text=DEFAULT_PROMPT),)
    conversations: tuple[Conversation, ...] = ()
    thorough: bool = Field(False, strict=True)
    examples: bool = Field(False, strict=True)
    """Send the examples of the card's skills."""
    webhook_url: Annotated[str, AfterValidator(_as_base_url)] | None = None
    """Where the agent reaches our receiver of push notifications."""
    webhook_listen: Annotated[str, BeforeValidator(_as_listen_address)] | None = None
    expect_name: Words | None = None
    expect_version: Words | None = None
    repeat: int | None = Field(None, ge=1, strict=True)
    min_availability: float | None = Field(None, ge=0, le=1, strict=True)
    """The share of requests that must get through undisturbed."""
    max_messages: int | None = Field(None, ge=0, strict=True)
    timeout: _Seconds = 60
    deadline: _Seconds = 300

    @field_validator("conversations")
    @classmethod
    def _named_apart(cls, conversations: tuple[Conversation, ...]) -> Any:
        if name := first_repeated(each.name for each in conversations):
            raise ValueError(f"two are called {quote(name)}; name them apart")
        return conversations

    @property
    def time_allowed(self) -> float:
        is_default = "deadline" not in self.model_fields_set
        return self.deadline * (3 if self.thorough and is_default else 1)

    @property
    def webhook_address(self) -> tuple[str, int]:
        """Where we listen. Raises UsageError if nothing could lead the agent there."""
        if self.webhook_listen:
            host, _, port = self.webhook_listen.partition(":")
            return host, int(port)
        if self.webhook_url and not httpx.URL(self.webhook_url).port:
            raise UsageError(
                "webhook_url names no port, so pass --webhook-listen PORT, "
                "with the port on this machine that the address leads to"
            )
        return _LOOPBACK, httpx.URL(self.webhook_url or "").port or 0


class Direct(AccessSettings):
    """The agent's own address, past the gateway, and how to get in there."""

    url: Annotated[str, AfterValidator(_as_url)]


class Target(AgentSettings):
    url: Annotated[str, AfterValidator(_as_url)]
    direct: Direct | None = None
    name: Words | None = None
    card_only: bool = False
    platform: str | None = None
    fresh_sessions: int | None = Field(None, ge=1, strict=True)

    @field_validator("direct", mode="before")
    @classmethod
    def _address_or_table(cls, direct: Any) -> Any:
        if not isinstance(direct, str | dict | Direct | None):
            raise ValueError("expected a URL, or a table with url")
        return {"url": direct} if isinstance(direct, str) else direct

    @field_validator("platform")
    @classmethod
    def _known_platform(cls, platform: str | None) -> str | None:
        known = platforms_with("target")
        if platform is not None and platform.lower() not in known:
            raise ValueError(f"no platform {quote(platform)}; {suggestion(platform, known)}")
        return platform and platform.lower()

    @property
    def label(self) -> str:
        """The `server` of its results. Leaves out the parts of a URL that may hold a secret."""
        return self.name or str(httpx.URL(self.url).copy_with(userinfo=b"", query=None)).rstrip("/")

    @property
    def argument(self) -> str:
        """What names it on a command line. Its query may hold a secret."""
        return self.name or (self.url if httpx.URL(self.url).query else self.label)


class DirectTarget(Target):
    """What a target says to its agent, said at the direct address."""

    @classmethod
    def of(cls, target: Target, direct: Direct) -> "DirectTarget":
        """Raises UsageError if one path's credential could travel on the other."""
        ours, theirs = _places(target), _places(direct)
        if ours[0] == theirs[0]:
            raise UsageError(
                "--direct needs the agent's own address, on another host or port than the gateway's"
            )
        if ours[0] in theirs or theirs[0] in ours:
            raise UsageError(
                "with --direct, neither address may be an allowed origin of the other, "
                "since it would get the other's credential"
            )
        said = (AgentSettings.model_fields.keys() | {"card_only"}) - Direct.model_fields.keys()
        keys = {key: value for key, value in target.given.items() if key in said}
        keys |= {"ca_file": target.ca_file, "name": f"{target.label} (direct)"}
        return cls.model_construct(**keys | direct.given)


def _places(settings: Target | Direct) -> list[tuple[str, int]]:
    """The hosts and ports that get its credential, that of its own address first."""
    origins = filter(None, map(Origin.of, (settings.url, *settings.allow_origins)))
    return [place_of(each.host, each.port) for each in origins]


def place_of(host: str, port: int) -> tuple[str, int]:
    """The same for each usual name of this machine."""
    is_here = host in ("localhost", "::1", "0.0.0.0", "::") or host.endswith(".localhost")
    return _LOOPBACK if is_here else host.rstrip("."), port


class CardFile(Target):
    """A card on disk. Its `name` is its path."""

    name: Words
    url: str = "https://card.invalid"
    """A reserved name that leads nowhere. No scenario that sends a request is played."""
    card_only: bool = True

    @property
    def label(self) -> str:
        return one_line(Path(self.name).as_posix())


class OwnServer(AgentSettings):
    """An agent that `run` starts. `{host}`, `{port}` and `{url}` work in `command` and `env`."""

    name: _StackName
    image: Words | None = None
    dockerfile: File | None = None
    context: File | None = None
    """By default, the Dockerfile's folder."""
    command: Annotated[list[str], Field(min_length=1)] | None = None
    """Run on this machine, or else in the container in place of the image's own."""
    port: int = Field(8080, ge=1, le=65535, strict=True)
    """Where it listens inside a container."""
    env: dict[str, str] = Field(default={})
    pass_env: list[str] = Field(default=[])
    """Variables to hand on from the user's environment. Their values are kept out of output."""
    start_timeout: _Seconds = 120
    downstream_env: str | None = None
    """The variable from which an orchestrator reads the address of the agent that it calls."""

    @field_validator("command", mode="before")
    @classmethod
    def _line_or_words(cls, command: Any) -> Any:
        return words_of(command) if isinstance(command, str) else command

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.image and self.dockerfile:
            raise ValueError("give image or dockerfile, and not both")
        if not (self.image or self.dockerfile or self.command):
            raise ValueError("give image, dockerfile or command")
        return self

    @model_validator(mode="after")
    def _downstream_is_ours_to_set(self) -> Self:
        if (name := self.downstream_env) is None:
            return self
        # The value is not shown, since an address in its place may hold a password.
        if not re.fullmatch(r"[A-Za-z_][\w.-]*", name, re.ASCII):
            raise ValueError("downstream_env is the name of a variable, such as WEATHER_AGENT_URL")
        if name in ("HOST", "PORT", "PUBLIC_URL"):
            raise ValueError(f"downstream_env cannot be {name}, which is the server's own")
        if name in (*self.env, *self.pass_env):
            raise ValueError(f"we set {name} for downstream_env; take it out of env and pass_env")
        return self

    def at(self, url: str) -> Target:
        shared = {k: value for k, value in self.given.items() if k in AgentSettings.model_fields}
        if self.downstream_env:
            # Its cases are played one after another.
            shared.setdefault("deadline", self.deadline * 3)
        return Target(url=url, name=self.name, **shared)


class StackFolders(Table):
    """Folders that each hold a stack.toml, or a gateway.toml."""

    clients: tuple[File, ...] = ()
    servers: tuple[File, ...] = ()
    gateways: tuple[File, ...] = ()


class Config(Table):
    schema_version: Literal[1] = 1
    targets: tuple[Target, ...] = ()
    servers: tuple[OwnServer, ...] = ()
    stacks: StackFolders = StackFolders()

    @model_validator(mode="after")
    def _named_apart(self) -> Self:
        if label := first_repeated(each.label for each in self.targets):
            raise ValueError(f"two targets are called {quote(label)}; name them apart")
        return self


def target_of(keys: dict[str, Any]) -> Target:
    """Raises UsageError with the first thing that is wrong."""
    try:
        return Target.model_validate(keys)
    except ValidationError as error:
        key, reason = problems_in(error)[0]
        raise UsageError(f"{key}: {reason}" if key else reason) from None
