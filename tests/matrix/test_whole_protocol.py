import asyncio
import json

import pytest
from pydantic import TypeAdapter

from a2a_interop._drivers.messages import OPERATIONS, Received
from a2a_interop._kit.driving import operation_handler
from a2a_interop._kit.hosting import Site
from a2a_interop._kit.script import Script
from a2a_interop._reference.stack import HANDLERS
from a2a_interop._subjects.parts.attachments import holds_the_same, inspected

PNG = {"raw": "+/8=", "mediaType": "image/png"}
ADDRESS = {"url": "http://127.0.0.1:1/", "card_url": "http://127.0.0.1:1/card"}


@pytest.mark.parametrize(
    ("sent", "arrived", "is_same"),
    [
        (PNG, PNG | {"raw": "-_8", "filename": "a.png"}, True),
        (PNG, PNG | {"raw": "+/4="}, False),
        (PNG, PNG | {"raw": "é"}, False),
        (PNG, {"raw": "+/8="}, False),
        ({"data": {"n": 2}}, {"data": {"n": 2.0}}, True),
        ({"data": {"n": 1}}, {"data": {"n": True}}, False),
        ({"data": {"n": None}}, {"data": {}}, False),
        ({"data": {"n": [1]}}, {"data": {"n": [1, 1]}}, False),
        ({"data": {}}, {"raw": "e30=", "mediaType": "application/json"}, True),
        ({"data": {}}, {"raw": "e30=", "mediaType": "text/plain"}, False),
    ],
)
def test_parts_are_compared_by_what_they_hold(sent, arrived, is_same):
    assert holds_the_same(sent, arrived) is is_same


@pytest.mark.parametrize("answer", ["", "Code a came with [].", "Code a came with [data {]."])
def test_an_answer_that_names_no_part_gives_none(answer):
    assert inspected(answer) is None


async def test_canceling_one_held_turn_leaves_the_other_held_until_its_release():
    script = Script("secret")
    first, second = (asyncio.create_task(script.turn(["held key"]).pause()) for _ in range(2))
    while len(script.held) < 2:  # noqa: ASYNC110
        await asyncio.sleep(0)
    first.cancel()
    await asyncio.wait([first])
    assert not second.done()
    script.release("key")
    script.release("key")
    await second
    await script.turn(["held key"]).pause()


def test_a_card_declares_what_its_site_offers_and_no_more():
    plain = Site("", 1, "http://agent/", {}).card()
    full = Site("", 1, "http://agent/", {}, ["rest", "grpc", "push"], 2, "agent:2").card()
    assert [each["url"] for each in plain["supportedInterfaces"]] == ["http://agent/"]
    assert plain["capabilities"] == {"streaming": True}
    assert full["supportedInterfaces"][-1]["url"] == "agent:2"
    assert full["capabilities"] == {"streaming": True, "pushNotifications": True}


async def test_an_operation_reports_what_the_sdk_raised_after_what_it_gave():
    async def perform(call, seen):
        seen.task(call.task_id, "context", "TASK_STATE_WORKING")
        raise ValueError("lost")

    received = Received(**await operation_handler(perform)(ADDRESS | {"task_id": "7"}))
    assert (received.reply.task_id, str(received.error)) == ("7", "ValueError: lost")


async def test_an_operation_that_outlasts_its_deadline_is_hung():
    handler = operation_handler(lambda call, seen: asyncio.Event().wait())
    assert Received(**await handler(ADDRESS | {"deadline": 0})).outcome == "hung"


def test_the_reference_client_has_each_operation_and_each_has_a_schema():
    assert HANDLERS.keys() == OPERATIONS.keys()
    for parameters, result in OPERATIONS.values():
        assert TypeAdapter(parameters).json_schema()["required"] == ["url", "card_url"]
        assert "seconds" in json.dumps(result.model_json_schema())
