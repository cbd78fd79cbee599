"""Output whose reader may go away, as `head` does, without ending the command."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


class _LenientFile(io.FileIO):
    """Drops whatever follows a write that failed."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return len(data)


def lenient_copy(stream: TextIO) -> io.TextIOWrapper:
    """It has a descriptor of its own, and writing to it never fails."""
    file = _LenientFile(os.dup(stream.fileno()), "w")
    # Windows gives a pipe or a file its ANSI code page, which has neither ✓ nor ✗.
    is_ansi = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    encoding = "utf-8" if is_ansi else stream.encoding
    return io.TextIOWrapper(
        io.BufferedWriter(file), encoding, "backslashreplace", line_buffering=True
    )


@contextmanager
def lenient_standard_streams() -> Iterator[None]:
    """At the end, raises OSError if standard output was lost to anything but a closed pipe."""
    before = sys.stdout, sys.stderr
    sys.stdout = output = _lenient(sys.stdout, sys.__stdout__)
    sys.stderr = _lenient(sys.stderr, sys.__stderr__)
    try:
        yield
    finally:
        output.flush()
        sys.stderr.flush()
        sys.stdout, sys.stderr = before
        failure = getattr(getattr(output.buffer, "raw", None), "failure", None)
        if failure and not _is_closed_pipe(failure):
            raise OSError(failure.errno, failure.strerror, "standard output")


def _is_closed_pipe(failure: OSError) -> bool:
    return isinstance(failure, BrokenPipeError) or (
        sys.platform == "win32" and failure.errno == errno.EINVAL
    )


def _lenient(stream: TextIO | None, original: TextIO | None) -> TextIO:
    """Leaves alone a terminal, and a stream that a caller has put in place."""
    if stream is None:
        return io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8")
    return lenient_copy(stream) if stream is original and not stream.isatty() else stream
