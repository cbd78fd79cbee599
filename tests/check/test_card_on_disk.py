"""`check agent-card.json`: what it judges, what it refuses, and that it dials nothing."""

import base64
import codecs
import json
import re
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner

from a2a_interop._cli import main
from a2a_interop._cli._targets import choose_targets
from a2a_interop._config import CardFile
from a2a_interop._faults.altered_server import EVERY_DIALECT, JSONRPC
from a2a_interop._reference.limits import BODY_LIMIT
from a2a_interop._reference.server.card import build_card

CARD = build_card("https://agent.example.com/", [JSONRPC])
TEXT = json.dumps(CARD, indent=2)
NEED_HTTP = {
    *("card/well-known-path", "card/content-type", "card/caching", "card/conditional-request"),
    *("card/same-origin", "card/https-downgrade", "card/signature-valid", "card/interface-serves"),
}


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """Notes each look-up and connection, and makes none."""
    tried = []

    def refuse(*arguments, **_):
        tried.append(arguments)
        raise OSError("offline")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert tried == []


def invoke(*words):
    result = CliRunner().invoke(main, words)
    assert isinstance(result.exception, SystemExit | None), result.exception
    return result.exit_code, " ".join(result.output.split())


def results():
    return json.loads(Path("a2a-interop-out/results.json").read_text())["results"]


def judge(content, *options):
    data = json.dumps(content).encode() if isinstance(content, dict) else content
    Path("agent-card.json").write_bytes(data)
    code, output = invoke("check", "agent-card.json", *options)
    return code, {each["check"]: each for each in results()}, output


def test_only_what_the_card_says_is_judged():
    header = {"alg": "ES256", "kid": "a", "typ": "JOSE", "jku": "https://card.invalid/keys"}
    protected = base64.urlsafe_b64encode(json.dumps(header).encode()).decode().rstrip("=")
    card = build_card("https://agent.example.com/", EVERY_DIALECT, "grpc.example.com:443")
    code, found, _ = judge(card | {"signatures": [{"protected": protected, "signature": "AAAA"}]})
    assert (code, {each["verdict"] for each in found.values()}) == (0, {"pass"})
    assert {"card/shape", "card/tls", "card/address-reach", "card/signature-format"} <= found.keys()
    assert [name for name in found if name in NEED_HTTP or not name.startswith("card/")] == []


@pytest.mark.parametrize(
    "content", [codecs.BOM_UTF8 + TEXT.encode(), TEXT.replace("\n", "\r\n").encode()]
)
def test_a_file_from_windows_passes(content):
    assert judge(content)[0] == 0


NO_CARDS = {
    "an empty file": b"\n",
    "line 3 column 1": b'{\n"name": "a",\nversion: 1}',
    "not UTF-8": TEXT.encode("utf-16"),
    "no agent card": b"[]",
    "nested more than": b"[" * 100_000,
    "a file of more than": b" " * BODY_LIMIT + TEXT.encode(),
}


@pytest.mark.parametrize("why", NO_CARDS)
def test_a_file_that_holds_no_card_is_one_failure(why):
    code, found, _ = judge(NO_CARDS[why])
    assert (code, why in found["card/available"]["message"]) == (1, True)
    assert [name for name in found if found[name]["verdict"] != "blocked"] == ["card/available"]


@pytest.mark.parametrize(
    ("url", "check", "verdict"),
    [
        ("http://0.0.0.0:8000", "card/address-reach", "fail"),
        ("http://localhost:8000", "card/address-reach", "blocked"),
        ("http://agent.example.com", "card/tls", "fail"),
        ("TODO", "card/address-form", "fail"),
    ],
)
def test_an_address_is_judged_as_far_as_it_can_be(url, check, verdict):
    code, found, _ = judge(build_card(url, [JSONRPC]))
    assert (code, found[check]["verdict"]) == (int(verdict == "fail"), verdict)


def test_each_of_many_faults_is_named_in_every_report():
    card = {"supportedInterfaces": CARD["supportedInterfaces"]}
    _, found, output = judge(card)
    shape = found["card/shape"]
    assert shape["message"].endswith("and 4 more")
    page, markdown = (Path(f"a2a-interop-out/report.{end}").read_text() for end in ("html", "md"))
    shown = re.sub(r"(?s)<script.*?</script>", "", page)
    for text in (" ".join([shape["message"], *shape["details"]]), output, shown, markdown):
        assert [key for key in CARD.keys() - card.keys() if f"{key} is required" not in text] == []


def test_several_files_are_judged_apart_and_a_failure_can_be_accepted():
    Path("c++").mkdir()
    Path("c++/agent card.json").write_text(TEXT)
    Path("old.json").write_text(json.dumps(CARD | {"version": 1}))
    files = "./c++/agent card.json", "old.json", "./old.json"
    assert invoke("check", *files)[0] == 1
    shapes = [(r["server"], r["verdict"]) for r in results() if r["check"] == "card/shape"]
    assert shapes == [("c++/agent card.json", "pass"), ("old.json", "fail")]
    assert invoke("accept", "a2a-interop-out", "--reason", "later")[0] == 0
    assert invoke("check", *files)[0] == 0


def test_the_options_about_a_card_apply():
    _, found, _ = judge(CARD, "--expect-version", "99", "--platform", "gemini-enterprise")
    failed = {name for name in found if found[name]["verdict"] == "fail"}
    assert failed == {"card/identity", "platform/gemini-card"}


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (("check", "missing.json"), "missing.json: No such file"),
        (("check", "cards/missing.json"), "No such file"),
        (("check", "card.json", ".well-known/agent-card.json"), "No such file"),
        (("check", "."), "Is a directory"),
        (("check", "card.json", "--expect-secured"), "--expect-secured needs a running agent"),
        (("check", "card.json", "--max-messages", "0"), "--max-messages needs a running agent"),
        (("check", "127.0.0.1:1?a=1", "127.0.0.1:1?a=2"), "one at a time"),
        (("run", "--target", "card.json"), "only `check` takes a card on disk"),
    ],
)
def test_a_wrong_argument_is_named(words, advice):
    Path("card.json").write_text(TEXT)
    code, output = invoke(*words)
    assert (code, advice in output) == (2, True), output


@pytest.mark.parametrize(
    "typed", ["agent.example.com/card.json", "localhost/a.json", "agent:80/a.json", "example.com"]
)
def test_an_address_without_a_scheme_is_still_an_address(typed):
    [target] = choose_targets([typed], None, takes_files=True)
    assert (isinstance(target, CardFile), target.url.partition("://")[0][:4]) == (False, "http")


def test_the_hook_takes_cards_and_no_other_json():
    hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    [pattern] = re.findall(r"files: '(.*)'", hooks)
    cards = [
        "agent-card.json",
        "a/billing_agent_card.json",
        "AgentCard.json",
        ".well-known/agent.json",
    ]
    others = ["package.json", "config/agent.json", "agent-card.json.bak"]
    assert [name for name in cards + others if re.search(pattern, name)] == cards
