"""`a2a-interop check-driver`."""

from functools import partial
from pathlib import Path

import click


@click.command("check-driver")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Check a client stack against the driver protocol.

    FOLDER holds its stack.toml. The exit code is 1 if it gets anything wrong.
    """
    import asyncio
    import textwrap

    from a2a_interop._driver_check import check_driver
    from a2a_interop._stacks.stack import Stack
    from a2a_interop._text import one_line, visible

    async def count_problems(stack: Stack) -> int:
        problems = 0
        async for result in check_driver(stack, partial(click.echo, err=True)):
            word = "skipped" if result.is_skipped else "WRONG" if result.problem else "ok"
            click.echo(f"{word:8}{result.rule}")
            if result.problem:
                problems += 1
                click.echo(f"{'':8}{one_line(result.problem)}")
            if result.log:
                click.echo(textwrap.indent(visible(result.log), f"{'':8}| "))
        return problems

    raise SystemExit(
        1 if asyncio.run(count_problems(Stack.load(folder.resolve(), "client"))) else 0
    )
