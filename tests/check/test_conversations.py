"""Conversations as users write them."""

import pytest

from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.conversing import ConversingAgent
from a2a_interop._faults.requests import message_of
from a2a_interop._faults.responses import rewriting


class Quick(ConversingAgent):
    seconds = 0


def config(url, turns):
    return f'[[targets]]\nurl = "{url}"\n[[targets.conversations]]\nname = "a"\nturns = {turns}\n'


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        ("[]", "conversations.0.turns"),
        ('["Hi", { txt = "a" }]', 'turns.1: unknown key "txt"; did you mean "text"?'),
        ('[{ text = "a", state = "input-requried" }]', 'did you mean "input-required"?'),
        ('[{ text = "a", state = "working" }]', "turns.0.state"),
        ('[{ state = "completed" }]', "turns.0: give text, files or data"),
        ('[{ text = "a", matches = "(" }]', "turns.0.matches"),
        ("[{ data = { day = 2026-01-02 } }]", "turns.0.data"),
        ('[{ files = ["gone.png"] }]', "turns.0.files"),
        ('[{ files = ["large.png"] }]', "larger than 5 MiB"),
        ('[{ files = ["plain"] }]', "tells no media type"),
    ],
)
async def test_a_mistake_names_its_key_before_anything_is_sent(check, tmp_path, turns, words):
    (tmp_path / "large.png").write_bytes(bytes(5 * 2**20 + 1))
    (tmp_path / "plain").write_text("a")
    requests = []
    async with AlteredServer(app=rewriting(requests.append)).serving() as url:
        (tmp_path / "a2a-interop.toml").write_text(config(url, turns))
        ran = await check()

    assert (ran.code, requests) == (2, [])
    assert words in ran.output


async def test_text_files_and_data_reach_the_waiting_task_and_then_the_context(check, tmp_path):
    folder = tmp_path / "agents"
    folder.mkdir()
    (folder / "Menu.PNG").write_bytes(b"\x00\xff")
    turns = """[
      { text = "Book a table", state = "Input_Required" },
      { text = "Two", files = "Menu.PNG", data = { guests = 2 }, state = "TASK_STATE_COMPLETED" },
      "Thanks",
    ]"""
    heard = {}

    def note(request):
        if (message := message_of(request)) and isinstance(message.get("parts"), list):
            heard[str(message["parts"][:1])] = message

    async with AlteredServer(alterations=Alterations(base=Quick, before=note)).serving() as url:
        (folder / "a.toml").write_text(config(url, turns), newline="\r\n")
        ran = await check("--config", "agents/a.toml")

    assert ran.messages("pass")["task/conversation"] == "3 turns went as you expect"
    second, third = (heard[str([{"text": text}])] for text in ("Two", "Thanks"))
    assert second["parts"][1:] == [
        {"raw": "AP8=", "mediaType": "image/png", "filename": "Menu.PNG"},
        {"data": {"guests": 2}},
    ]
    assert ("taskId" in second, "taskId" in third) == (True, False)
    assert second["contextId"] == third["contextId"]


def test_an_unmet_expectation_is_an_interop_failure(checked):
    turns = [{"text": "Book a table", "state": "completed"}, "never sent"]
    agent = AlteredServer(alterations=Alterations(base=Quick))
    run = checked(agent, conversations=[{"name": "a", "turns": turns}])

    [result] = [each for each in run.results if each.check == "task/conversation"]
    assert (result.verdict, result.level) == ("fail", "interop")
    assert 'in turn 1 of "a", expected the state completed, got input-required' in result.message
