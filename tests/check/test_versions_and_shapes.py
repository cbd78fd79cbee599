"""What a proof cannot say: a finding's level, what it leaves judged, and its former wording."""

import pytest

from a2a_interop._accepted import Accepted
from a2a_interop._faults.altered_server import JSONRPC, JSONRPC_0_3, REST
from a2a_interop._faults.edits import setting, wherever
from a2a_interop._faults.proof import agent_proof
from a2a_interop._faults.responses import editing_replies, labelled
from a2a_interop._gateway.ingress import strip_header
from a2a_interop._results import Level, Verdict
from a2a_interop._selftest.runner import results_of
from a2a_interop._wire.protocol import LEGACY, VERSION_HEADER, Binding, Dialect, Operation
from a2a_interop._wire.spelling import read_result

STRAY_KIND = wherever("task", lambda result: result["task"].update(kind="task"))


async def checked(**peer):
    return {each.check: each for each in await results_of(agent_proof("", **peer).peer)}


def is_accepted(result, check, message):
    cell = result.model_dump(include={"case", "client", "server"})
    entry = Accepted(check=check, message=message, reason="later", **cell)
    return entry.defect.explains(result, {})


def recoded(old, new):
    return editing_replies(wherever("code", lambda e: e["code"] == old and e.update(code=new)))


async def test_a_stray_field_changes_one_verdict_and_stays_accepted():
    sound, stray = await checked(), await checked(results=STRAY_KIND)

    changed = [check for check in sound if sound[check].verdict != stray[check].verdict]
    assert changed == ["version/stray-fields"]
    result = stray["version/stray-fields"]
    assert (result.verdict, result.level) == (Verdict.FAIL, Level.INTEROP)
    released = (
        "^in the reply to SendMessage, SendMessageResponse.task.kind belongs to another version "
        "or binding, and not to A2A 1.0 here$"
    )
    assert is_accepted(result, "version/dialect", released)


async def test_a_dropped_header_is_not_blamed_on_the_card_and_stays_accepted():
    results = await checked(app=strip_header(VERSION_HEADER))

    assert results["card/interface-serves"].blocked_by == "version/header-arrives"
    released = r"^expected JSONRPC 1.0 at http://\S+, got error -32009 .*0.3\"$"
    assert is_accepted(results["version/header-arrives"], "card/interface-serves", released)


@pytest.mark.parametrize(
    ("check", "dialect", "app", "level"),
    [
        ("rpc/content-type", JSONRPC, labelled("text/plain"), Level.MUST),
        ("rpc/content-type", REST, labelled("text/plain"), Level.SHOULD),
        ("rpc/invalid-params", JSONRPC, recoded(-32602, -32600), Level.SHOULD),
        ("rpc/invalid-params", JSONRPC, recoded(-32602, -32603), Level.MUST),
        ("rpc/invalid-params", JSONRPC_0_3, recoded(-32602, -32600), Level.MUST),
        ("rpc/error-shape", JSONRPC, editing_replies(setting("message", "")), Level.MUST),
        ("rpc/error-shape", JSONRPC_0_3, editing_replies(setting("message", "")), Level.SHOULD),
        ("version/dialect", REST, editing_replies(setting("state", "completed")), Level.MUST),
        (
            "version/dialect",
            Dialect(Binding.REST, LEGACY),
            editing_replies(setting("state", "completed")),
            Level.INTEROP,
        ),
    ],
)
async def test_a_finding_claims_no_more_than_its_version_says(check, dialect, app, level):
    result = (await checked(app=app, dialects=[dialect]))[check]
    assert (result.verdict, result.level) == (Verdict.FAIL, level)


def test_a_tolerant_reader_leaves_the_agents_own_data_alone():
    own = {"kind": "order", "final": True, "unit_price": 3}
    part = {"kind": "data", "data": own, "metadata": own}
    sent = {"message": {"kind": "message", "message_id": "m", "parts": [part]}}

    read = read_result(Operation.SEND, JSONRPC, sent)

    assert read == {"message": {"messageId": "m", "parts": [{"data": own, "metadata": own}]}}
