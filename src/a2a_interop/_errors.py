"""Errors that end a command with a message and no traceback."""

from collections.abc import Iterator


class UsageError(Exception):
    """The user's options or files are wrong. Exit code 2."""


class HarnessError(Exception):
    """The harness or its environment broke, so nothing was learned. An `error` verdict."""

    def __init__(self, message: str, log: str | None = None) -> None:
        super().__init__(message)
        self.log = log


def errors_behind(error: BaseException | None) -> Iterator[BaseException]:
    """The error itself, and all that led to it."""
    while error is not None:
        yield error
        for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from errors_behind(member)
        # The last is where Microsoft's libraries keep it.
        error = error.__cause__ or error.__context__ or getattr(error, "inner_exception", None)
