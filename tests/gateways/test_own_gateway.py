"""A user's gateway, from its folder to the report. It is a few lines of Python."""

import os
import socket
import sys
import time

import pytest

RELAY = """
import asyncio, pathlib, sys

async def pump(reader, writer):
    while data := await reader.read(65536):
        {% if setup == "locked" %}
        if data.startswith(b"POST"):
            data = data.replace(b"POST /", b"POST /nowhere", 1)
        {% endif %}
        writer.write(data)
    writer.close()

async def relay(reader, writer):
    far_reader, far_writer = await asyncio.open_connection(*"{{ upstream_address }}".split(":"))
    await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

async def main():
    server = await asyncio.start_server(relay, "{{ host }}", {{ port }})
    pathlib.Path(sys.argv[1]).write_text("{{ port }}")
    await server.serve_forever()

{% if setup == "wrong" %}
sys.exit("ConfigError: no such directive, key {{ key }}")
{% endif %}
asyncio.run(main())
"""
RUN = ("run", "--runtime=process", "--client=reference", "--server=reference", "--platform=Edge")


@pytest.fixture
def port_file(shell):
    file = shell.folder / "port"
    shell.write("a2a-interop.toml", '[stacks]\ngateways = ["edge"]')
    shell.write("edge/relay.py.jinja", RELAY)
    shell.write(
        "edge/gateway.toml",
        f"""
        description = "A <b>relay</b>."
        command = ['{sys.executable}', "relay.py", '{file}']
        version = ["echo", "relay 1.2.3"]
        setups.locked.description = "It misroutes calls."
        setups.wrong.description = "It does not start."
        """,
    )
    return file


def is_listening(port_file):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(port_file.read_text()))) == 0


def eventually(holds):
    for _ in range(1200):
        if holds():
            return True
        time.sleep(0.05)
    return False


def test_each_set_up_gets_a_row_and_a_broken_one_is_not_the_servers_fault(shell, port_file):
    ran = shell(*RUN, "-k", "platform/answer or platform/get-task")

    assert ran.verdicts(server="reference+edge") == {"pass"}
    locked = ran.results(server="reference+edge-locked", check="platform/answer")
    assert {(each["verdict"], each["side"]) for each in locked} == {("fail", "gateway")}
    assert "--platform edge" in locked[0]["rerun"]
    assert ran.verdicts(server="reference+edge-locked", check="platform/get-task") == {"blocked"}

    wrong = ran.results(server="reference+edge-wrong")[0]
    assert (ran.code, wrong["verdict"]) == (3, "error")
    assert "edge-wrong did not start" in wrong["message"] and "no such directive" in wrong["log"]
    assert len(wrong["log"].partition("key ")[2]) < 64

    rows = [" ".join(line.split()) for line in ran.output.splitlines()]
    assert {"edge ✓ · · · ✓ ·", "edge-locked ✗ · · · · ·", "edge-wrong ! · · · ! ·"} <= set(rows)
    page, markdown = ((ran.out / f"report.{each}").read_text("utf-8") for each in ("html", "md"))
    assert "edge 1.2.3" in page and "A &lt;b&gt;relay" in page and "<b>relay" not in page
    assert "It misroutes calls. | ✗ |" in markdown
    assert not is_listening(port_file)


def test_it_ends_with_a_run_that_is_killed(shell, port_file):
    with shell.start(*RUN, "-k", "platform/slow-reply and not +edge-") as run:
        try:
            assert eventually(lambda: port_file.exists() and port_file.read_text())
            assert is_listening(port_file)
        finally:
            run.kill()

    assert eventually(lambda: not is_listening(port_file))


def test_a_gateway_that_is_not_installed_ends_the_command_before_anything_starts(shell):
    ran = shell("run", "--platform=caddy", env=os.environ | {"PATH": str(shell.folder)})

    assert (ran.code, ran.out.exists()) == (2, False)
    assert "conda-forge caddy" in ran.output
