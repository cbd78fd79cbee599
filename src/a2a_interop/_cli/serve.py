"""`a2a-interop serve`."""

import click

_LOOPBACK = "127.0.0.1"


@click.command()
@click.option(
    "--host",
    default=_LOOPBACK,
    show_default=True,
    metavar="HOST",
    help="The IPv4 address or name to listen on. The server asks nobody for a credential.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=9999,
    show_default=True,
    metavar="PORT",
    help="0 takes any free port.",
)
@click.option(
    "--protocol",
    type=click.Choice(["1.0", "0.3"]),
    default="1.0",
    show_default=True,
    help="The version of A2A to speak.",
)
@click.option("--list", "only_list", is_flag=True, help="Describe the cases, and do not serve.")
def command(host: str, port: int, protocol: str, only_list: bool) -> None:
    """Run the reference server, to try a client of your own.

    The scripted agent is at the root. Each case, which is one way to answer, is at /cases/ID/.
    Every request is logged, with what it got wrong and what the caller's code should receive.
    """
    import asyncio
    import signal
    import textwrap
    from contextlib import ExitStack
    from functools import partial

    from a2a_interop._errors import UsageError
    from a2a_interop._kit.listening import bind, listening
    from a2a_interop._reference.cases import cases_in
    from a2a_interop._reference.cases.server import CASES_PATH, CaseServer
    from a2a_interop._text import plural, quote

    if only_list:
        for case in cases_in(protocol).values():
            click.echo(f"{case.id} ({case.check}; {' and '.join(case.modes)})")
            account = f"{case.explanation} The caller should get {case.expects}"
            click.echo(textwrap.indent(textwrap.fill(account, 96), "    "))
        return

    with ExitStack() as sockets:
        try:
            home = sockets.enter_context(bind(port, host))
            other = sockets.enter_context(bind(0, host))
        except (OSError, TypeError, UnicodeError) as error:
            raise UsageError(f"cannot listen on {quote(host)}, port {port}: {error}") from None
        address, port = home.getsockname()
        server = CaseServer(protocol, other.getsockname()[1], click.echo)
        # A wildcard is an address to listen on, and not one to call.
        origin = f"http://{_LOOPBACK if address == '0.0.0.0' else address}:{port}"

        async def serve() -> int:
            exit_codes: asyncio.Queue[int] = asyncio.Queue()
            loop = asyncio.get_running_loop()

            def stop(code: int, *_: object) -> None:
                loop.call_soon_threadsafe(exit_codes.put_nowait, code)

            for number, code in ((signal.SIGINT, 130), (signal.SIGTERM, 0)):
                # Windows has no loop.add_signal_handler.
                signal.signal(number, partial(stop, code))
            async with listening(server, home), listening(server, other):
                click.echo(f"The scripted agent, in A2A {protocol}: {origin}/")
                click.echo(f"{plural(len(server.cases), 'case')}, as JSON: {origin}{CASES_PATH}")
                click.echo(f"One of them: {origin}{CASES_PATH}/{next(iter(server.cases))}/")
                click.echo("Press Ctrl-C to stop.")
                return await exit_codes.get()

        raise SystemExit(asyncio.run(serve()))
