"""The command line. Each command is a module that imports its engine only when it runs."""

import importlib
import pkgutil
import re
from contextlib import suppress
from typing import Any

import click

from a2a_interop import __version__
from a2a_interop._errors import UsageError
from a2a_interop._streams import lenient_standard_streams

_TYPED = "a2a_interop.typed"
_ADDRESS = re.compile(r"://|\?\S|:\S*@")


class _BadUsage(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Finds `command` in each module of this package whose name has no leading underscore."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            with lenient_standard_streams():
                return super().main(*args, **options)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            with suppress(OSError):
                click.echo(f"Error: {place}{error.strerror or error}", err=True)
            raise SystemExit(_BadUsage.exit_code) from None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_TYPED] = args.copy()  # Here `list` may be the module of that command.
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise _without_secrets(_BadUsage(str(error)), ctx) from None
        except click.ClickException as error:
            raise _without_secrets(error, ctx) from None
        except KeyboardInterrupt:
            ctx.exit(130)


def _without_secrets(error: click.ClickException, ctx: click.Context) -> click.ClickException:
    """An address that was typed in the wrong place is quoted in the complaint."""
    from a2a_interop._redaction import without_secrets_of

    message = error.format_message()
    clean = without_secrets_of(filter(_ADDRESS.search, ctx.meta[_TYPED]), message)
    return error if clean == message else _BadUsage(clean)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="a2a-interop")
def main() -> None:
    """Find out which A2A clients and servers really work together, and whose fault it is.

    Start with `a2a-interop check URL` for your own agent, or with `a2a-interop run` for the SDKs.
    """
