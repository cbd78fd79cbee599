"""Where a package is to be built from: a local path or a git URL, as people type them."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from a2a_interop._errors import UsageError
from a2a_interop._text import quote

ARCHIVES = (".whl", ".tar.gz", ".tgz")
_URL = re.compile(
    r"(?:git\+)?(?P<scheme>https?|ssh|git|file)://(?:(?P<user>[^/?#]*)@)?"
    r"(?P<host>(?:\[[\w:]+\]|[\w.-]*)(?P<port>:\d+)?)(?P<rest>/[^?]+)"
)
# git's short forms for ssh: user@host:path and [user@host:port]:path.
_SSH = re.compile(r"(?:git\+)?(?P<host>\w[\w.-]*@[\w.-]+:|\[\w[\w.-]*@[\w.:-]+\]:)(?P<rest>[^?]+)")


@dataclass(frozen=True)
class Local:
    shown: str
    path: Path


@dataclass(frozen=True)
class Git:
    shown: str
    """Without credentials, and fit to be typed again."""
    url: str = field(repr=False)
    ref: str
    subdirectory: str


Origin = Local | Git


def parse_origin(text: str) -> Origin | None:
    """None if it is no address, and there is no such path."""
    if text.startswith("file://"):
        return _local(text, unquote(text.removeprefix("file://").removeprefix("localhost")))
    if url := _URL.fullmatch(text):
        scheme, user, host = url["scheme"], url["user"], url["host"]
        shown = f"git+{scheme}://{host}"
        if scheme == "ssh" and user:
            # ssh needs the user's name, which reports would hide if it stood in a URL.
            login = f"{user.partition(':')[0]}@{host}"
            shown = f"[{login}]:" if url["port"] else f"{login}:"
        return _git(shown, f"{scheme}://{f'{user}@' if user else ''}{host}", url["rest"])
    if ssh := _SSH.fullmatch(text):
        return _git(ssh["host"], ssh["host"], ssh["rest"])
    if "://" in text:
        # Nothing is quoted, as there is no telling which part of it is a password.
        raise UsageError(
            "--pin takes a git URL as git+https://HOST/PATH[@REF][#subdirectory=DIR], with no "
            "query and with any password percent-encoded; ssh, http, git and file work too"
        )
    return _local(text, text)


def _local(shown: str, path: str) -> Local | None:
    try:
        return Local(shown, Path(path).expanduser().resolve(strict=True)) if path else None
    except (OSError, RuntimeError):
        return None


def _git(shown: str, host: str, rest: str) -> Git:
    address, _, fragment = rest.partition("#")
    path, at, ref = address.partition("@")
    subdirectory = ""
    for item in filter(None, fragment.split("&")):
        key, equals, value = item.partition("=")
        if key == "subdirectory":
            subdirectory = value
        elif not equals and not at:
            at, ref = "@", key  # As npm has it.
        elif key != "egg":
            raise UsageError("--pin: after the # of a git URL comes subdirectory=DIR")
    if path.endswith((*ARCHIVES, ".zip")):
        raise UsageError("--pin downloads no archive; give a git URL, or the path of a wheel")
    if at and not re.fullmatch(r"\w[^\s:]*", unquote(ref)):
        raise UsageError(f"--pin: {quote(ref)} is no branch, tag or commit")
    inside = PurePosixPath(unquote(subdirectory))
    if inside.is_absolute() or ".." in inside.parts:
        raise UsageError("--pin: a subdirectory must lie inside the repository")
    shown += f"{path}{at}{ref}" + (f"#subdirectory={subdirectory}" if subdirectory else "")
    return Git(shown, host + path, unquote(ref), str(inside))
