"""The receiver of push notifications."""

import httpx
import pytest

from a2a_interop._config import target_of
from a2a_interop._core import Blocked
from a2a_interop._errors import UsageError
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_server import PUSH, AlteredServer
from a2a_interop._faults.conversing import UnhurriedAgent
from a2a_interop._gate import decide
from a2a_interop._peers.webhooks import Webhooks, receiving
from a2a_interop._runtimes.process import unused_port


class Silent(UnhurriedAgent):
    async def _deliver(self, task, events): ...


def agent(base):
    return AlteredServer(capabilities=PUSH, alterations=Alterations(base=base))


async def test_only_a_path_that_was_given_out_is_read():
    async with receiving() as receiver, httpx.AsyncClient() as http:
        origin = f"http://127.0.0.1:{receiver.port}"
        webhook = receiver.new_webhook(origin)
        urls = [origin, f"{origin}/webhook", webhook.url[:-1], webhook.url]
        statuses = [(await http.post(url, json={})).status_code for url in urls]

    assert statuses == [404, 404, 404, 200]
    assert len(webhook.deliveries) == 1
    assert len(webhook.url.rpartition("/")[2]) == 32


async def test_what_a_webhook_reads_is_bounded():
    async with receiving() as receiver, httpx.AsyncClient() as http:
        webhook = receiver.new_webhook(f"http://127.0.0.1:{receiver.port}")
        statuses = [
            (await http.post(webhook.url, content=bytes(size))).status_code
            for size in (8 * 2**20, 1)
        ]

    assert (statuses, webhook.is_full, len(webhook.deliveries)) == ([200, 413], True, 1)


async def test_a_remote_agent_gets_no_webhook_without_an_address():
    async def listen(host, port):
        pytest.fail("it listened")

    with pytest.raises(Blocked, match="--webhook-url"):
        await Webhooks(target_of({"url": "https://agent.example"}), listen).new()


@pytest.mark.parametrize(
    ("keys", "address"),
    [
        ({}, ("127.0.0.1", 0)),
        ({"webhook_url": "http://ci.example:9000"}, ("127.0.0.1", 9000)),
        ({"webhook_url": "https://t.example", "webhook_listen": 9001}, ("127.0.0.1", 9001)),
        ({"webhook_url": "https://t.example", "webhook_listen": "0.0.0.0:1"}, ("0.0.0.0", 1)),
    ],
)
def test_it_listens_on_loopback_unless_told_otherwise(keys, address):
    assert target_of({"url": "https://agent.example", **keys}).webhook_address == address


def test_an_address_that_leads_to_no_port_is_refused():
    target = target_of({"url": "https://agent.example", "webhook_url": "https://t.example"})
    with pytest.raises(UsageError, match="--webhook-listen"):
        target.webhook_address  # noqa: B018


def test_the_users_address_is_the_one_that_the_agent_gets(checked):
    base = f"http://localhost:{unused_port()}/hooks"
    urls = []

    class Noting(UnhurriedAgent):
        async def _notify(self, config, event):
            urls.append(config["url"])
            return await super()._notify(config, event)

    run = checked(agent(Noting), thorough=True, webhook_url=base)

    assert {each.verdict for each in run.results if each.check == "push/delivered"} == {"pass"}
    assert {url.rpartition("/")[0] for url in urls if "localhost" in url} == {base}


def test_silence_fails_the_run_once_the_webhook_is_known_to_be_in_reach(checked):
    reached = checked(agent(Silent), thorough=True, webhook_url=f"http://127.0.0.1:{unused_port()}")
    assert decide(reached).code == 1
