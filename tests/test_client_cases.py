"""The cases themselves: a case that is wrong would accuse every client."""

import httpx
import pytest

from a2a_interop._reference.cases import all_cases, cases_in
from a2a_interop._reference.cases.app import CaseApp, ConnectionCut
from a2a_interop._reference.cases.case import Answer, answer
from a2a_interop._reference.client import ReferenceClient, user_message
from a2a_interop._report.carriers import CARRIERS
from a2a_interop._subjects.clients.checks import _is_the_answer
from a2a_interop._wire.card import interfaces_of
from a2a_interop._wire.protocol import CURRENT, LEGACY, Operation
from a2a_interop._wire.schema import result_violations, violations

CASES = all_cases()
WHOLE_REPLIES = [
    pytest.param(case, version, mode, id=f"{case.id}-{version}-{mode}")
    for version in (CURRENT, LEGACY)
    for case in cases_in(version).values()
    for mode in case.modes
    if not case.stalls
]


def test_there_are_forty_cases_even_for_a_client_with_no_card_and_no_stream():
    plain = [case for case in CASES.values() if "blocking" in case.modes and not case.needs]
    assert len(plain) >= 40


def test_each_case_explains_itself():
    assert [name for name, case in CASES.items() if not case.explanation.endswith(".")] == []


def test_carrier_cases_fill_the_carrier_map():
    reads = [name for name, case in CASES.items() if case.check == "carrier/read"]
    assert {name.partition("-")[0] for name in reads} == set(CARRIERS)


def test_an_echo_is_never_the_answer():
    for case in CASES.values():
        if isinstance(case.expects, Answer):
            assert not any(_is_the_answer(case.expects, prompt) for prompt in case.prompts)


@pytest.mark.parametrize(
    ("expected", "text", "is_right"),
    [
        (answer("a."), "a.", True),
        (answer("a."), "ab", False),
        (answer("a"), "a\n", False),
        (answer("a"), "aa", False),
        (answer("a", "b"), "ab", True),
        (answer("a", "b"), "a\n\nb", True),
        (answer("a", "b"), "ba", False),
        (answer("a", "b"), "b", False),
        (answer("a", remark="Done"), "a", True),
        (answer("a", remark="Done"), "a Done", True),
        (answer("a", remark="Done"), "Done a", True),
        (answer("a", remark="Done"), "aDone", False),
        (answer("a", remark="Done"), "Done", False),
        (answer(), "", True),
        (answer(), "a", False),
    ],
)
def test_what_counts_as_the_answer(expected, text, is_right):
    assert _is_the_answer(expected, text) is is_right


@pytest.mark.parametrize(("case", "version", "mode"), WHOLE_REPLIES)
async def test_cards_and_results_are_valid(case, version, mode):
    visits = []
    transport = httpx.ASGITransport(CaseApp(case, version, 8001, visits.append))
    async with httpx.AsyncClient(transport=transport, headers=case.headers) as http:
        card = (await http.get(f"http://127.0.0.1:8000{case.card_path}")).json()
        assert violations("AgentCard", card, CURRENT if "url" not in card else LEGACY) == []
        interface = next(each for each in interfaces_of(card) if each.dialect)
        client = ReferenceClient(http, interface.url, interface.dialect, interface.tenant)
        streams = mode == "streaming" and case.offers_streaming
        operation = Operation.STREAM if streams else Operation.SEND
        params = {"message": user_message([{"text": case.prompts[0]}])}
        if case.id == "connection-cut":
            with pytest.raises(ConnectionCut):
                await client.call(operation, params)
            return
        outcome = await client.call(operation, params)

    assert [fault for visit in visits for fault in visit.malformed] == []
    for result in outcome.raw_results:
        assert result_violations(operation, client.dialect, result) == []
