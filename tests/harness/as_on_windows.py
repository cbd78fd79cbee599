"""Runs the command line with our own modules seeing the standard library as Windows has it.

Dependencies see the real one, since each has code of its own for Windows.
"""

import asyncio
import builtins
import os
import sys
import time
import warnings
from pathlib import Path
from types import ModuleType

MISSING_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty", "zoneinfo"}
MISSING_NAMES = {
    "os": "chown fchmod fork getegid geteuid getgid getloadavg getpgid getuid killpg mkfifo nice "
    "O_NOFOLLOW O_NONBLOCK sched_getaffinity setsid sysconf uname wait4",
    "select": "epoll poll",
    "signal": "alarm pthread_sigmask setitimer SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGUSR1",
    "socket": "AF_UNIX MSG_DONTWAIT SO_REUSEPORT TCP_QUICKACK",
    "sys": "",
}


class Lacking(ModuleType):
    def __getattr__(self, name):
        if name in MISSING_NAMES[self.__name__].split():
            raise AttributeError(f"Windows has no {self.__name__}.{name}")
        return "win32" if name == "platform" else getattr(sys.modules[self.__name__], name)

    def __setattr__(self, name, value):
        setattr(sys.modules[self.__name__], name, value)


def import_as_on_windows(name, scope=None, *rest, real=builtins.__import__, **options):
    module = real(name, scope, *rest, **options)
    if not (scope or {}).get("__name__", "").startswith(("a2a_interop", "fixtures")):
        return module
    if name in MISSING_MODULES:
        raise ImportError(f"Windows has no {name}")
    return Lacking(name) if name in MISSING_NAMES else module


def replace_after_a_scan(draft, file, real=os.replace, scanned=set()):  # noqa: B006
    if set(Path(file).name) & set('<>:"|?*'):
        raise OSError(22, "Invalid argument", file)
    if draft not in scanned:
        scanned.add(draft)
        raise PermissionError(13, "Access is denied", file)
    real(draft, file)


def not_implemented(*_):
    raise NotImplementedError


builtins.__import__ = import_as_on_windows
os.replace = replace_after_a_scan
for method in ("add_signal_handler", "add_reader", "add_writer"):
    setattr(asyncio.SelectorEventLoop, method, not_implemented)
# Before Python 3.13, this clock ticks 64 times a second there.
asyncio.BaseEventLoop.time = lambda _: time.monotonic() * 64 // 1 / 64
warnings.filterwarnings("error", category=EncodingWarning, module="a2a_interop")
for stream in (sys.stdout, sys.stderr):
    stream.reconfigure(encoding="cp1252")

if sys.argv[1] == "import":
    __import__(sys.argv[2])
else:
    from a2a_interop._cli import main

    main()
