"""Several pairs may search for their smallest failing message at the same time."""

import ast
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from a2a_interop._subjects.parts import strategies


def test_searches_wait_for_their_agents_together_and_parse_python_in_turn(monkeypatch):
    parse, parsing, at_once = ast.parse, set(), set()

    def parse_and_let_others_run(*arguments, **options):
        parsing.add(threading.get_ident())
        at_once.add(len(parsing))
        time.sleep(0.0005)
        parsing.remove(threading.get_ident())
        return parse(*arguments, **options)

    monkeypatch.setattr(ast, "parse", parse_and_let_others_run)
    both_are_waiting = threading.Barrier(2, timeout=120)

    def search(character):
        first_call = [both_are_waiting]

        def fails(part):
            if first_call:
                first_call.pop().wait()
            return character in part["text"]

        return strategies._search("text", fails, 1000)

    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(search, "\n\u2028"))

    assert found == [{"text": "\n"}, {"text": "\u2028"}]
    assert at_once == {1}


def test_a_common_fault_gets_the_same_smallest_part_wherever_a_search_would_start(monkeypatch):
    for seed in range(30):
        monkeypatch.setattr(strategies, "_SEED", seed)
        found = strategies.smallest("data", lambda part: None in part["data"].values())
        assert found == {"data": {"": None}}


def test_a_fault_that_no_piece_shows_alone_is_still_searched_for():
    found = strategies.smallest("raw", lambda part: len(part["raw"]) > 4)
    assert found["raw"] == "AAAAAA=="
