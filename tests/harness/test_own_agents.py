"""Targets, users' own servers, and accepted failures."""

import asyncio
import os
import shutil
from functools import partial
from pathlib import Path

import httpx
import pytest

from a2a_interop._config import target_of
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.conversing import ConversingAgent
from a2a_interop._faults.responses import rewriting
from a2a_interop._gateway.ingress import require_bearer
from a2a_interop._kit.listening import bind, listening, origin_of
from a2a_interop._peers.agent import Agent
from a2a_interop._peers.credential_proxy import CredentialProxy
from a2a_interop._peers.platform import Platform
from a2a_interop._redaction import Redactor
from a2a_interop._reference.client import user_message
from a2a_interop._wire.protocol import State

EXAMPLES = Path(__file__).parents[2] / "examples"
TOKEN = "a-token-that-must-stay-secret"
CLIENTS = ("--client=reference", "--client=a2a-sdk")
CALLS = ("-k", "call/answer")


@pytest.fixture
def run(shell):
    """Beside the event loop, which serves the agent."""
    return partial(asyncio.to_thread, shell, "run")


def _without_answers(document):
    result = document.get("result", {})
    result.get("task", {}).pop("artifacts", None)
    result.get("task", {}).pop("history", None)
    if "artifactUpdate" in result:
        result["artifactUpdate"]["artifact"]["parts"] = [{"text": ""}]


MUTE = AlteredServer(app=rewriting(lambda buffered: buffered.edit_documents(_without_answers)))


async def test_a_secured_target_is_called_by_real_clients_and_its_token_stays_secret(run, runtime):
    async with AlteredServer(app=require_bearer(TOKEN)).serving() as url:
        options = ("--runtime", runtime, "--target", url, "--bearer-env=TOKEN", *CLIENTS)
        ran = await run(*options, env=os.environ | {"TOKEN": TOKEN})

    assert {each["server"] for each in ran.results()} == {url}
    assert ran.verdicts(check="call/answer", client="a2a-sdk") == {"pass"}
    assert ran.verdicts(check="call/responds") == {"pass"}
    assert TOKEN not in ran.output
    for file in ran.out.iterdir():
        assert TOKEN not in file.read_text(encoding="utf-8")


async def test_a_secured_target_with_no_credential_blocks_the_clients(run):
    async with AlteredServer(app=require_bearer(TOKEN, public_card=True)).serving() as url:
        ran = await run("--runtime=process", "--target", url, *CLIENTS, *CALLS)

    assert (ran.code, ran.verdicts()) == (3, {"blocked"})
    assert "--bearer-env" in ran.results()[0]["message"]


async def test_no_client_follows_a_card_to_another_origin(run):
    reached = []
    watching = rewriting(reached.append)
    async with AlteredServer(app=watching).serving() as elsewhere:
        moved = AlteredServer(
            card=lambda card: card["supportedInterfaces"][0].update(url=f"{elsewhere}/")
        )
        async with moved.serving() as url:
            ran = await run("--runtime=process", "--target", url, "--client=a2a-sdk", *CALLS)

    assert reached == []
    assert "pass" not in ran.verdicts()
    assert "--allow-origin" in ran.results()[0]["message"]


async def test_the_message_cap_holds_across_checks_and_clients(run):
    passages = []
    async with AlteredServer(app=rewriting(passages.append)).serving() as url:
        ran = await run("--runtime=process", "--target", url, *CLIENTS, "--max-messages=3")

    [target] = [stack for stack in ran.document["stacks"] if stack["url"]]
    assert target["messages_sent"] == 3
    assert (
        sum(b'"parts":[{"text"' in each.request_body.replace(b" ", b"") for each in passages) <= 3
    )
    assert ran.verdicts(client="a2a-sdk") == {"blocked"}


async def test_an_empty_answer_is_the_servers_and_can_be_accepted_until_it_is_mended(run, shell):
    options = ("--runtime=process", "--config=a2a-interop.toml", *CLIENTS)

    async def run_against(peer):
        async with peer.serving() as url:
            shell.write("a2a-interop.toml", f'[[targets]]\nname = "Prod"\nurl = "{url}"')
            return await run(*options)

    failed = await run_against(MUTE)
    assert failed.code == 1
    assert failed.verdicts(check="call/answer", side="server", client="a2a-sdk") == {"fail"}

    assert shell("accept", failed.out, "--reason", "Ticket 12").code == 0
    assert "0 failures added" in shell("accept", failed.out, "--reason", "again").output
    accepted = await run_against(MUTE)
    assert accepted.code == 0
    assert [each["symptom"] for each in accepted.document["defects"]] == ["Accepted: Ticket 12"]

    mended = await run_against(AlteredServer())
    assert mended.code == 1
    assert "no longer fails" in mended.document["stale_defects"][0]


def test_the_example_server_is_a_column(shell, runtime):
    shutil.copytree(EXAMPLES / "own-server", shell.folder, dirs_exist_ok=True)
    name = "as-container" if runtime == "docker" else "as-command"

    ran = shell("run", "--runtime", runtime, "--server", name, *CLIENTS)

    assert ran.code == 0, ran.output
    assert ran.verdicts(check="call/answer", server=name) == {"pass"}
    assert ran.verdicts(check="card/shape") == {"pass"}


def test_an_image_is_a_column_and_needs_the_docker_runtime(shell, engine):
    example, tag = str(EXAMPLES / "own-server"), "a2a-interop-example:test"
    base = os.environ.get("A2A_INTEROP_PYTHON_IMAGE")
    network = os.environ.get("A2A_INTEROP_BUILD_NETWORK")
    arguments = {"PYTHON_IMAGE": base} if base else {}
    engine.images.build(path=example, tag=tag, buildargs=arguments, network_mode=network, rm=True)
    shell.write("a2a-interop.toml", f'[[servers]]\nname = "a"\nimage = "{tag}"\nport = 9000')
    options = ("run", "--server=a", "--client=reference", *CALLS)

    assert shell(*options, "--runtime=docker").verdicts() == {"pass"}
    assert "needs --runtime docker" in shell(*options, "--runtime=process").results()[0]["message"]


async def test_no_client_follows_an_own_servers_card_elsewhere(run, shell):
    shutil.copytree(EXAMPLES / "own-server", shell.folder, dirs_exist_ok=True)
    reached = []
    async with AlteredServer(app=rewriting(reached.append)).serving() as elsewhere:
        table = f'name = "a"\ncommand = "uv run agent.py"\nenv.PUBLIC_URL = "{elsewhere}"'
        shell.write("a2a-interop.toml", f"[[servers]]\n{table}")
        ran = await run("--runtime=process", "--server=a", *CLIENTS)

    assert (ran.code, reached) == (1, [])
    assert ran.verdicts(check="call/answer") == {"blocked"}


def test_the_example_server_runs_under_a_platform(shell):
    shutil.copytree(EXAMPLES / "own-server", shell.folder, dirs_exist_ok=True)
    options = ("--server=as-command", "--client=reference", "--platform=cloud-run")

    ran = shell("run", "--runtime=process", *options)

    hosted = ran.results(server="as-command+cloud-run", verdict="pass")
    assert ran.code == 0, ran.output
    assert hosted and all(each["simulated"] for each in hosted)


def test_a_server_that_dies_shows_its_log_without_its_secrets(shell):
    shell.write(
        "a2a-interop.toml",
        '[[servers]]\nname = "Mine"\npass_env = ["MODEL"]\n'
        "command = \"sh -c 'echo Error: refused $MODEL >&2'\"",
    )
    options = ("run", "--runtime=process", "--server=mine", "--client=reference")

    ran = shell(*options, env=os.environ | {"MODEL": TOKEN})

    assert (ran.code, ran.verdicts()) == (3, {"error"})
    assert "refused [redacted]" in ran.results()[0]["log"]
    assert "needs MODEL" in shell(*options).output


def test_the_example_client_is_a_row(shell, runtime):
    shutil.copytree(EXAMPLES / "own-client", shell.folder, dirs_exist_ok=True)

    ran = shell("run", "--runtime", runtime, "--client=tiny", "--server=reference", *CALLS)

    assert ran.verdicts(case="blocking", server="reference") == {"pass"}
    assert ran.verdicts(case="streaming") == {"unsupported"}


class _Booking(ConversingAgent):
    seconds = 0


async def test_real_clients_play_a_conversation(run, shell):
    turns = """[
      { text = "Book a table", state = "input-required" },
      { text = "For GUEST23456", contains = "guest23456", state = "completed" },
    ]"""
    async with AlteredServer(alterations=Alterations(base=_Booking)).serving() as url:
        conversation = f'[[targets.conversations]]\nname = "booking"\nturns = {turns}'
        shell.write("a.toml", f'[[targets]]\nurl = "{url}"\n{conversation}')
        ran = await run("--runtime=process", "--config=a.toml", *CLIENTS, "-k", "task/conversation")

    played = ran.results(check="task/conversation", client="a2a-sdk", verdict="pass")
    assert {each["case"] for each in played} == {"booking", "booking, streaming"}


async def test_a_client_has_a_streams_first_event_before_its_last_is_sent():
    has_first, pieces = asyncio.Event(), []

    async def work(task, prompt):
        await has_first.wait()
        task.set_state(State.COMPLETED)

    async with AlteredServer(alterations=Alterations(work=work)).serving() as url:
        agent = Agent(target_of({"url": url}), Platform(), Redactor())
        listener = bind()
        proxy = CredentialProxy(agent.access, origin_of(listener), 30)
        async with agent.access, listening(proxy, listener), httpx.AsyncClient() as http:
            ticket = (await http.post(proxy.authorize_url, json={"url": f"{url}/"})).json()["url"]
            params = {"message": user_message([{"text": "Hi"}])}
            body = {"jsonrpc": "2.0", "id": 1, "method": "SendStreamingMessage", "params": params}
            headers = {"A2A-Version": "1.0"}
            async with http.stream("POST", ticket, json=body, headers=headers) as response:
                async for piece in response.aiter_text():
                    has_first.set()
                    pieces.append(piece)
            await proxy.finish()

    assert State.COMPLETED in "".join(pieces[1:])
