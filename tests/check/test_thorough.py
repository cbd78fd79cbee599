"""What --thorough and --examples cost, and what the summary says was not tested."""

import re

import pytest

from a2a_interop._config import target_of
from a2a_interop._errors import UsageError
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, PUSH, AlteredServer
from a2a_interop._faults.conversing import BOOK, PAY, ConversingAgent, with_examples
from a2a_interop._faults.requests import message_of
from a2a_interop._gate import decide
from a2a_interop._report.overview import Overview
from a2a_interop._wire.reply import parts_of, text_of


class Quick(ConversingAgent):
    seconds = 0


def agent(base=ConversingAgent, heard=None, **options):
    def note(request):
        if heard is not None and request.operation.sends_message:
            heard.append(text_of(parts_of(message_of(request))))

    alterations = Alterations(base=base, before=note)
    return AlteredServer(
        capabilities=PUSH, card=with_examples(BOOK, PAY), alterations=alterations, **options
    )


def sent(run):
    return next(stack.messages_sent for stack in run.stacks if stack.url)


def test_a_default_check_sends_no_example_and_no_more_messages_than_version_1(checked):
    heard = []
    run = checked(agent(heard=heard))
    assert sent(run) <= 16
    assert not {BOOK, PAY} & set(heard)


def test_thorough_alone_sends_no_example(checked):
    heard = []
    run = checked(agent(heard=heard), thorough=True)
    assert not {BOOK, PAY} & set(heard)
    assert [line for line in Overview(run).untested if "--examples" not in line] == []


def test_each_gap_is_named_with_its_option(checked):
    untested = Overview(checked(agent())).untested
    assert "Declares push notifications: delivery not tested. Add --thorough." in untested
    assert "Declares skills with 2 examples: their answers not tested. Add --examples." in untested


def test_no_gap_is_left_with_both_options(checked):
    run = checked(agent(), thorough=True, examples=True)
    assert (decide(run).code, Overview(run).untested) == (0, [])


@pytest.mark.parametrize("cap", [0, 5, 30])
def test_the_cap_holds(checked, cap):
    heard = []
    run = checked(agent(heard=heard), thorough=True, examples=True, max_messages=cap)
    assert len(heard) <= sent(run) <= cap
    assert [each.check for each in run.results if each.verdict in ("fail", "error")] == []
    assert any("--max-messages" in line for line in Overview(run).untested)


async def test_the_cost_is_announced_first_and_is_not_exceeded(check, tmp_path):
    async with agent(Quick, dialects=[JSONRPC, JSONRPC_0_3]).serving() as url:
        plain = await check(url)
        reports = [
            (tmp_path / "a2a-interop-out" / name).read_text(encoding="utf-8")
            for name in ("report.html", "report.md")
        ]
        thorough = await check(url, "--thorough", "--examples")

    assert "may send" not in plain.output
    for text in (plain.output, *reports):
        assert re.search(
            r"notifications: delivery.{0,99}Add --thorough", text.replace("\\", ""), re.S
        )
    most = re.match(r"\S+ --thorough and --examples may send up to (\d+) more", thorough.output)
    usual, whole = (
        int(re.search(r"(\d+) messages sent", each.output)[1]) for each in (plain, thorough)
    )
    assert usual < whole <= usual + int(most[1])
    assert thorough.code == 0, thorough.output


async def test_the_help_warns_of_side_effects(check):
    assert "examples of the card's skills. They may have side effects" in (await check("-h")).output


@pytest.mark.parametrize(
    "keys",
    [
        {"thorough": "yes"},
        {"webhook_listen": "99999"},
        {"webhook_listen": "a b:1"},
        {"webhook_url": "https://user:word@hooks.example"},
        {"webhook_url": "ftp://hooks.example"},
    ],
)
def test_a_bad_setting_names_its_key(keys):
    with pytest.raises(UsageError, match=next(iter(keys))):
        target_of({"url": "http://127.0.0.1:1", **keys})
