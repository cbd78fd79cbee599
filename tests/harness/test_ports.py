"""The port that a user's command is told to listen on."""

import socket

import pytest

from a2a_interop._errors import HarnessError
from a2a_interop._runtimes import process

FIRST_EPHEMERAL_PORT = 32_768
"""Linux's default, which is below that of macOS."""


def test_the_system_cannot_give_the_port_away_while_the_server_starts():
    port = process.unused_port()
    assert 1024 <= port < FIRST_EPHEMERAL_PORT
    with socket.socket() as server:
        server.bind(("127.0.0.1", port))


def test_a_port_in_use_is_never_given(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setattr(process, "_NON_EPHEMERAL_PORTS", [other.getsockname()[1]] * 100)
        with pytest.raises(HarnessError, match="no free port"):
            process.unused_port()
