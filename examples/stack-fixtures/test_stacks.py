"""`pytest` runs these on the core stacks, and `pytest --a2a-all` on all of them."""

import httpx


def test_the_answer_arrives(a2a_client_stack, a2a_server_stack):
    call = a2a_client_stack.call(a2a_server_stack, "plain")
    assert call.answer.text == call.expected


def test_the_card_lists_a_skill(a2a_server_stack):
    card = httpx.get(a2a_server_stack.url + ".well-known/agent-card.json").json()
    assert card["skills"]
