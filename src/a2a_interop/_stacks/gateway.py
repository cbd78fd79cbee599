"""A gateway's folder: its manifest, its set-ups, and the files that each set-up runs with."""

import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, StringConstraints

from a2a_interop._errors import UsageError
from a2a_interop._paths import SUITE_ROOT
from a2a_interop._stacks.manifest import Variant
from a2a_interop._stacks.pythons import DEFAULT_PYTHONS, Pythons
from a2a_interop._stacks.stack import LOCK, Stack, read_tree
from a2a_interop._text import one_line, quote
from a2a_interop._user_files import Table, Words, load_toml

MANIFEST = "gateway.toml"
TEMPLATE = ".jinja"
_NAME = r"^[a-z0-9][a-z0-9._-]*$"
_CHECKS = [
    f"platform/{name}:*"
    for name in (
        "answer",
        "stream-flows",
        "large-message",
        "slow-reply",
        "get-task",
        "error-forwarded",
    )
]
Imitation = Literal["header", "routing", "buffering"]


class SetUp(Table):
    """One configuration of a gateway. It becomes a variant of every server."""

    description: Words
    checks: list[str] = Field(default=_CHECKS)
    """Patterns of the `check:case` names that it takes part in."""
    path: Annotated[str, StringConstraints(pattern=r"^/[\w./~-]*$")] | None = None
    """Where the gateway serves the agent. By default, as the default set-up does."""
    public_url: str | None = None
    """What the server is told to put in its card. Likewise."""
    server_variant: str = ""
    """The server runs as this variant of its own. One that has none is left out."""
    compared: Imitation | None = None
    """The case of `platform/proxy-agrees` in which our own gateway is to do the same."""


class GatewayManifest(SetUp):
    """Its own keys of a set-up are those of the default one."""

    schema_version: Literal[1] = 1
    command: list[str] = Field(min_length=1)
    version: list[str] = Field(default=[])
    """A command that prints it."""
    install: str = ""
    """How to get the program."""
    python: Pythons = DEFAULT_PYTHONS
    """Those on which its requirements.txt installs and runs."""
    env: dict[str, str] = Field(default={})
    headers: dict[str, str] = Field(default={})
    """What it asks of every caller."""
    calls_the_agent: bool = False
    """It serves the agent at its own `path`, where a proxy passes each path on to the server."""
    start_timeout: float = Field(120, gt=0, allow_inf_nan=False)
    setups: dict[Annotated[str, StringConstraints(pattern=_NAME)], SetUp] = Field(default={})


class Site(NamedTuple):
    """What a template is told of one running gateway. The defaults are what a remedy shows."""

    host: str = "127.0.0.1"
    port: int = 8080
    upstream: str = "http://127.0.0.1:9000"
    origin: str = "https://gateway.example.com"
    """The address that callers dial."""
    folder: str = "."
    key: str = "KEY"
    """A secret that is made for the run."""
    protocol: str = "1.0"
    """The newest version that the server speaks."""
    agent_path: str = ""
    """Where the server has its agent, with no slash at its end."""


class Rendered(NamedTuple):
    url: str
    public_url: str
    command: list[str]
    env: dict[str, str]
    headers: dict[str, str]
    files: dict[str, bytes]


@dataclass(frozen=True, eq=False)
class Gateway:
    name: str
    folder: Path
    manifest: GatewayManifest

    @classmethod
    def load(cls, folder: Path) -> "Gateway":
        manifest = load_toml(folder / MANIFEST, GatewayManifest)
        if not re.match(_NAME, name := folder.name.lower()):
            raise UsageError(f"{folder}: name a gateway's folder with letters, digits and hyphens")
        return cls(name, folder, manifest)

    def __str__(self) -> str:
        return f"gateway {self.name}"

    @cached_property
    def files(self) -> dict[str, bytes]:
        try:
            return {name: data for name, data in read_tree(self.folder, "") if name != MANIFEST}
        except OSError as error:
            raise UsageError(f"{error.filename}: {error.strerror}") from None

    @cached_property
    def set_ups(self) -> dict[str, SetUp]:
        """By variant name."""
        further = {f"{self.name}-{name}": each for name, each in self.manifest.setups.items()}
        return {self.name: self.manifest, **further}

    def variants_for(self, server: Stack) -> dict[str, Variant]:
        own = {"": Variant(description=""), **server.manifest.variants}
        return {
            name: Variant(
                description=each.description,
                checks=[
                    *each.checks,
                    *[f"platform/proxy-agrees:{each.compared}"] * bool(each.compared),
                ],
                options=own[each.server_variant].options,
                platform=self.name,
            )
            for name, each in self.set_ups.items()
            if each.server_variant in own
        }

    def path_of(self, variant: str) -> str:
        return self.set_ups[variant].path or self.manifest.path or "/"

    def render(self, variant: str, site: Site) -> Rendered:
        """Raises UsageError, which `require` has ruled out for any site."""
        manifest, path = self.manifest, self.path_of(variant)
        values = site._asdict() | {
            "setup": variant.removeprefix(self.name).removeprefix("-") or "default",
            "prefix": path.rstrip("/"),
            "url": site.origin + path,
            "upstream_address": site.upstream.partition("://")[2],
        }

        def fill(text: str | bytes, file: str = MANIFEST) -> str:
            return _filled_in(text, values, self.folder / file)

        files = {name: data for name, data in self.files.items() if not name.endswith(TEMPLATE)}
        for name in self.files.keys() - files.keys():
            files[name.removesuffix(TEMPLATE)] = fill(self.files[name], name).encode()
        return Rendered(
            site.origin + path,
            fill(self.set_ups[variant].public_url or manifest.public_url or "{{ url }}"),
            list(map(fill, manifest.command)),
            {name: fill(text) for name, text in manifest.env.items()},
            {name: fill(text) for name, text in manifest.headers.items()},
            files,
        )

    def require(self) -> None:
        """Raises UsageError if a template is wrong, or the program is not installed."""
        if sys.platform == "win32":
            raise UsageError(f"--platform {self.name} cannot run on Windows; run this in WSL")
        rendered = [self.render(name, Site()) for name in self.set_ups]
        program = rendered[0].command[0]
        is_its_own = LOCK in self.files or program.removeprefix("./") in rendered[0].files
        if not is_its_own and not shutil.which(program):
            how = f"; {one_line(self.manifest.install)}" if self.manifest.install else ""
            raise UsageError(f"--platform {self.name} needs {program} on PATH{how}")


def _filled_in(text: str | bytes, values: dict[str, Any], file: Path) -> str:
    from jinja2 import TemplateSyntaxError  # Slow to import, and `check` renders none.

    try:
        source = text if isinstance(text, str) else text.decode("utf-8-sig")
        return str(_template(source).render(values))
    except UnicodeDecodeError:
        raise UsageError(f"{file}: not UTF-8 text; save it as UTF-8") from None
    except TemplateSyntaxError as error:
        where = quote(text) if isinstance(text, str) else f"line {error.lineno}"
        raise UsageError(f"{file}: {where}: {error.message}") from None
    # A template can divide by zero, as well as name what does not exist.
    except Exception as error:
        raise UsageError(f"{file}: {error}; a template has {', '.join(sorted(values))}") from None


@cache
def _template(source: str) -> Any:
    from jinja2 import StrictUndefined, Template

    return Template(
        source,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


@cache
def shipped_gateways() -> tuple[Gateway, ...]:
    manifests = sorted(SUITE_ROOT.glob(f"gateways/*/{MANIFEST}"))
    return tuple(Gateway.load(each.parent) for each in manifests)


def with_own(folders: Iterable[Path]) -> dict[str, Gateway]:
    """Ours and the user's, by name."""
    gateways: dict[str, Gateway] = {}
    for each in (*shipped_gateways(), *map(Gateway.load, folders)):
        if gateways.setdefault(each.name, each) is not each:
            raise UsageError(f"two gateways are called {quote(each.name)}; rename {each.folder}")
    return gateways
