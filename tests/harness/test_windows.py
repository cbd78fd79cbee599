"""The commands that are to work on Windows do without POSIX, and the others refuse."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from a2a_interop import _user_files
from tests.conftest import Shell


class WindowsShell(Shell):
    def start(self, *arguments):
        program = Path(__file__).with_name("as_on_windows.py")
        ours = {
            "A2A_INTEROP_CACHE": str(self.folder / "cache"),
            "DOCKER_HOST": f"unix://{self.folder}/none",
            "PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}",
            "PYTHONIOENCODING": "",
        }
        return subprocess.Popen(
            [sys.executable, "-P", "-X", "warn_default_encoding", program, *arguments],
            cwd=self.folder,
            env=os.environ | ours,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )


@pytest.fixture
def shell(tmp_path):
    return WindowsShell(tmp_path)


def test_an_agent_is_served_checked_and_reported(shell):
    with shell.start("serve", "--port=0") as server:
        url = server.stdout.readline().split()[-1]
        try:
            checked = shell("check", url, "--expect-secured")
        finally:
            server.send_signal(signal.SIGINT)
        assert shell.finish(server).code == 130

    assert checked.code == 1, checked.output
    assert checked.verdicts(check="call/succeeds") == {"pass"}
    assert not checked.output.isascii() and "\\u" not in checked.output
    assert shell("report", "a2a-interop-out", "--out=again").code == 1
    assert shell("diff", "a2a-interop-out", "again").code == 0
    assert shell("accept", "a2a-interop-out", "--reason=Offen für alle").code == 0
    assert "für" in (shell.folder / "a2a-interop-accepted.toml").read_text("utf-8")


def test_own_servers_are_compared_and_each_is_ended_with_its_children(shell):
    command = json.dumps([sys.executable, "-m", "a2a_interop", "serve", "--port={port}"])
    servers = (f'[[servers]]\nname = "{name}"\ncommand = {command}\n' for name in "ab")
    shell.write("a2a-interop.toml", "".join(servers))
    shell.write("briefs.toml", '[[briefs]]\nid = "fog: 霧"\ntext = "Why does fog form?"')
    shell.write("taskkill", f'#!/bin/sh\necho "$1 $2 $3" >>{shell.folder}/ended').chmod(0o755)

    ran = shell("compare", "briefs.toml")

    assert ran.code == 0, ran.output
    assert (shell.folder / "ended").read_text().splitlines() == ["/F /T /PID"] * 2


@pytest.mark.parametrize(
    "words", ["list defects", "explain call/answer", "import a2a_interop.pytest_plugin"]
)
def test_what_only_reads_works(shell, words):
    ran = shell(*words.split())

    assert ran.code == 0, ran.output


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--runtime=process", "processes on Windows; use --runtime docker, or run this in WSL"),
        ("--runtime=auto", "no Docker engine answers: start one"),
        ("--platform=litellm", "--platform litellm cannot run on Windows"),
    ],
)
def test_a_run_that_needs_posix_is_refused_before_anything_is_built(shell, option, message):
    ran = shell("run", option, "--client=reference", "--server=reference")

    assert ran.code == 2
    assert message in ran.output and "WSL" in ran.output
    assert not list(shell.folder.glob("cache/[es]*"))


def test_a_command_keeps_the_backslashes_of_its_paths(monkeypatch):
    line = r'.venv\Scripts\python "C:\My Agents\a.py" #1'
    posix = _user_files.words_of(line)
    monkeypatch.setattr(_user_files, "sys", type("sys", (), {"platform": "win32"}))

    assert _user_files.words_of(line) == [r".venv\Scripts\python", r"C:\My Agents\a.py", "#1"]
    assert posix[0] == ".venvScriptspython"
