"""A server stack's middle: the same folder, run as an agent that delegates to another."""

from collections.abc import Iterable
from pathlib import Path

from a2a_interop._results import VIA
from a2a_interop._stacks.manifest import Manifest
from a2a_interop._stacks.stack import MANIFEST, Stack
from a2a_interop._user_files import load_toml

MIDDLE_MANIFEST = "middle.toml"


def middles_of(stacks: Iterable[Stack]) -> list[Stack]:
    """A middle is the client of the agent at the end, so it is a row of the matrix."""
    return [
        Stack(VIA + each.name, "client", each.folder, _manifest(path, each), is_middle=True)
        for each in stacks
        if each.role == "server" and each.manifest.scripted and (each.folder / MANIFEST).is_file()
        if (path := each.folder / MIDDLE_MANIFEST).is_file()
    ]


def _manifest(path: Path, server: Stack) -> Manifest:
    """It runs in its server's environment."""
    return load_toml(path, Manifest).model_copy(update={"python": server.manifest.python})
