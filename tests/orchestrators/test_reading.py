"""Which words tell a caller of trouble."""

import base64

import pytest

from a2a_interop._subjects.orchestrators.reading import (
    adds_nothing,
    holds,
    is_english,
    names_trouble,
    said_in,
)
from a2a_interop._wire.reply import Reply

PROMPT = "Why is my printer not working?"


@pytest.mark.parametrize(
    "apology",
    [
        "I'm sorry, the weather service is having a moment.",
        "I wasn’t able to get that for you.",
        "Our specialist is unavailable.",
        "The forecaster is on a break; please come back later.",
        "Something went wrong on our side.",
        "The request timed out.",
        "ConnectError: All connection attempts failed",
        "Upstream returned 502.",
        "The other agent gave me no answer.",
        "I tried the specialist, but it hung up on me.",
        "Here is what I know instead: it is usually mild.",
        ' {"ok": false} ',
        "⚠️ specialist",
    ],
)
def test_an_apology_is_never_held_against_its_orchestrator(apology):
    assert names_trouble(apology, [PROMPT])


@pytest.mark.parametrize(
    "answer",
    [
        "Done.",
        "OK",
        "No problem! Your table is booked.",
        "It is sunny in Zurich today. Don't hesitate to ask for more.",
        "The request completed with no errors.",
        f"Here is the answer to “{PROMPT}”: all is fine.",
    ],
)
def test_a_confident_answer_hides_trouble(answer):
    assert not names_trouble(answer, [PROMPT])
    assert is_english(answer)


@pytest.mark.parametrize(
    "text",
    [
        "Leider antwortet der Dienst gerade nicht.",
        "De dienst is onbereikbaar.",
        "Maaf, layanan sedang gangguan.",
        "The specialist says: 申し訳ありません",
    ],
)
def test_another_language_is_not_taken_for_english(text):
    assert not is_english(text)


def test_the_usual_wording_around_nothing_adds_nothing():
    usual = "Result (errors: 0): the code word is ZEBU234567"

    assert adds_nothing("Result (errors: 0): None", usual)
    assert not adds_nothing("Result (errors: 1): None", usual)
    assert not adds_nothing("Result: ❌", usual)


def test_a_code_word_is_found_however_it_is_set():
    assert holds("it is **zebu-23\n4567**.", "ZEBU234567")
    assert not holds("it is ZEBU23", "ZEBU234567")
    assert not holds("anything", "")


def test_a_file_reaches_the_caller_and_a_tools_result_in_history_does_not():
    file = {"raw": base64.b64encode(b"in a file").decode()}
    task = {
        "artifacts": [{"artifactId": "a", "parts": [file, {"raw": "/w=="}, {"raw": "ü"}]}],
        "history": [{"role": "ROLE_AGENT", "parts": [{"text": "from a tool"}]}],
    }

    assert said_in(Reply.of([{"task": task}])).strip() == "in a file"
