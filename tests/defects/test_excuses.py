"""Plants unrelated failures under each shipped entry's checks. None may be excused."""

import re

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from a2a_interop._defects.entries import is_among, shipped_defects
from a2a_interop._defects.sources import our_stacks

each_signature = pytest.mark.parametrize(
    "signature",
    [
        pytest.param(signature, id=f"{defect.id}-{number}")
        for defect in shipped_defects()
        for number, signature in enumerate(defect.signatures, 1)
    ],
)
ANOTHER_FAULT = "expected a task's id, got none"
OUTCOMES = [
    """the error "KeyError: 'http://0.0.0.0:8080/'\"""",
    'the error "TypeError: Cannot read properties of undefined"',
    'the answer "Something else."',
    '"Something else."',
    "HTTP 418",
    'error -32099 "planted"',
    "nothing within 60 s",
]


def mutants_of(message):
    yield ANOTHER_FAULT
    yield f"{message}; {ANOTHER_FAULT}"
    yield f"{ANOTHER_FAULT}; {message}"
    yield f"{message}; and 2 more"
    yield f"{message}, and then the connection broke"
    for got in re.finditer(r"\bgot ", message):
        if message[: got.end()].count('"') % 2 == 0:
            yield from (message[: got.end()] + outcome for outcome in OUTCOMES)


@each_signature
@settings(
    max_examples=8,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(data=st.data())
def test_no_other_way_of_failing_is_excused(signature, data):
    printable = st.characters(min_codepoint=0x20, max_codepoint=0x7E)
    message = data.draw(st.from_regex(signature.message, fullmatch=True, alphabet=printable))

    others = [each for each in mutants_of(message) if each != message]
    assert [each for each in others if signature.message.search(each)] == []


@each_signature
def test_a_pattern_is_of_the_whole_message(signature):
    pattern = signature.message.pattern

    assert pattern.startswith("^") and pattern.endswith("$")
    assert not re.search(r"(?<!\\)\.[*+]", pattern)


@each_signature
def test_a_name_like_one_of_ours_is_not_ours(signature):
    names = [f"{stack.name}-mine" for stack in our_stacks()]

    for patterns in (signature.clients, signature.servers):
        named = [each for each in patterns if not each.startswith("*")]
        assert not [name for name in names if is_among(name, named)]


@each_signature
def test_a_users_agent_is_never_excused_for_its_own_fault(signature):
    is_of_any_server = signature.servers == ["*"] and not signature.versions

    assert not (is_of_any_server and signature.side == "server")
