"""Addresses as people type them, mistakes in the configuration, and a network that fails."""

import asyncio
import json
import signal
import socket
import sys

import pytest
from click.testing import CliRunner
from starlette.responses import PlainTextResponse

from a2a_interop import __version__
from a2a_interop._cli import main
from a2a_interop._config import target_of
from a2a_interop._errors import UsageError
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._faults.guards import ALICE, BEARER, Guard, requiring
from a2a_interop._kit.listening import LOOPBACK, bind, listening, origin_of
from a2a_interop._runner.check import check_target
from a2a_interop._wire.protocol import CARD_PATH


async def inspect(url, **target):
    return await check_target(target_of({"url": url, **target}))


def result_of(run, check):
    [result] = [result for result in run.results if result.check == check]
    return result


def under(prefix):
    """An agent that is served under `prefix`, and nowhere else."""

    def wrap(inner):
        async def app(scope, receive, send):
            path = scope["path"]
            found = inner if path.startswith(f"{prefix}/") else PlainTextResponse("no", 404)
            await found({**scope, "path": path.removeprefix(prefix)}, receive, send)

        return app

    def edit(card):
        card["supportedInterfaces"][0]["url"] += f"{prefix}/".lstrip("/")

    return AlteredServer(app=wrap, card=edit)


@pytest.mark.parametrize("prefix", ["", "/teams/a b", "/runtimes/arn:aws:x"])
async def test_an_address_works_as_people_type_it(prefix):
    async with under(prefix).serving() as origin:
        base = origin + prefix
        for url in (
            *(base, f"{base}/", f"{base}//", f"  {base}\n", f"{base}#top"),
            *(base + CARD_PATH, f"{base}{CARD_PATH}/", f"{base}{CARD_PATH}?stage=prod"),
            *(f"{base}?stage=prod", f"{base}/?stage=prod&a=%2F"),
            *(base.removeprefix("http://"), base.replace("http:", "HTTP:")),
        ):
            found = result_of(await inspect(url, card_only=True), "card/available")
            assert found.verdict == "pass", (url, found.message)
            assert ("stage=[redacted]" in found.message) == ("stage=prod" in url)


async def test_an_escaped_slash_in_the_path_is_kept():
    asked = []

    async def app(scope, receive, send):
        asked.append(scope["raw_path"].decode())
        await PlainTextResponse("no", 404)(scope, receive, send)

    with bind() as listener:
        async with listening(app, listener):
            await inspect(f"{origin_of(listener)}/runtimes/arn%3Aa%2Fb/invocations/")
    assert asked[0] == f"/runtimes/arn%3Aa%2Fb/invocations{CARD_PATH}"


async def test_a_correct_agent_passes_and_nothing_heavy_is_imported(check, tmp_path):
    async with AlteredServer().serving() as url:
        ran = await check(url, python=["-X", "importtime"])
    assert (ran.code, ran.messages("fail"), ran.messages("error")) == (0, {}, {})
    files = {file.name for file in (tmp_path / "a2a-interop-out").iterdir()}
    assert {"results.json", "report.html", "report.md", "junit.xml"} <= files
    imported = {word.partition(".")[0] for word in ran.output.partition("✓")[0].split()}
    assert "httpx" in imported
    heavy = {"pytest", "_pytest", "docker", "hypothesis", "a2a", "google", "agent_framework"}
    assert imported & (heavy | {"grpc", "cryptography"}) == set()


async def test_card_only_sends_no_message(check):
    methods = set()

    def watching(inner):
        async def app(scope, receive, send):
            methods.add(scope["method"])
            await inner(scope, receive, send)

        return app

    async with AlteredServer(app=watching).serving() as url:
        ran = await check(url, "--card-only")
    assert (ran.code, methods, ran.report["stacks"][1]["messages_sent"]) == (0, {"GET"}, 0)


async def test_an_interrupted_check_keeps_what_it_learned(tmp_path):
    called = asyncio.Event()

    def hanging(inner):
        async def app(scope, receive, send):
            if scope["method"] == "POST":
                called.set()
                await asyncio.Event().wait()
            await inner(scope, receive, send)

        return app

    # A shell's background job starts with SIGINT ignored, and its children inherit that.
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from a2a_interop._cli import main; main()"
    )
    async with AlteredServer(app=hanging).serving() as url:
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-c", program, "check", url, "--out", tmp_path, stdout=-1, stderr=-2
        )
        await called.wait()
        process.send_signal(signal.SIGINT)
        output, _ = await process.communicate()
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    verdicts = {result["check"]: result["verdict"] for result in results}
    assert (process.returncode, b"Traceback" in output) == (130, False)
    assert (verdicts["card/shape"], verdicts["call/responds"]) == ("pass", "blocked")


AGENT = '[[targets]]\nurl = "http://127.0.0.1:1"\n'
MISTAKES = {
    "a misspelt key": (f"{AGENT}timeot = 3", 'unknown key "timeot"; did you mean "timeout"?'),
    "a key spelt as its option": (f"{AGENT}card-only = true", 'did you mean "card_only"?'),
    "a misspelt table": (AGENT.replace("targets", "target"), 'did you mean "targets"?'),
    "a nested key": (f'{AGENT}credential.baerer.env = "T"', 'did you mean "bearer"?'),
    "a wrong type": (f'{AGENT}timeout = "soon"', "targets.0.timeout"),
    "a wrong platform": (f'{AGENT}platform = "cloudrun"', "cloud-run"),
    "no address": ('[[targets]]\nname = "a"', "targets.0.url"),
    "broken TOML": (f"{AGENT}name = a", "line 3"),
    "an endless pattern": (f'{AGENT}prompts = {{text = "a", matches = "a{{{10**20}}}"}}', "large"),
    "twins": (AGENT * 2, "name them apart"),
    "an unset variable": (f'{AGENT}credential.bearer.env = "NO_SUCH_TOKEN"', "NO_SUCH_TOKEN"),
}


def refused(*words, **variables):
    result = CliRunner().invoke(main, ["check", *words], env=variables)
    assert result.exit_code == 2, result.output
    return result.output


@pytest.mark.parametrize(("text", "advice"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_in_the_configuration_is_named(text, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a2a-interop.toml").write_text(text)
    assert advice in refused()
    assert not (tmp_path / "a2a-interop-out").exists()


@pytest.mark.parametrize("value", ["", " \n", None])
@pytest.mark.parametrize("option", [("--bearer-env", "TOKEN"), ("--header-env", "X-Key=TOKEN")])
def test_an_empty_variable_is_never_an_anonymous_run(option, value, tmp_path):
    assert "TOKEN" in refused("http://127.0.0.1:1", *option, "--out", str(tmp_path), TOKEN=value)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ((), "give an agent's URL"),
        (("",), "URL"),
        (("ftp://127.0.0.1",), "http or https"),
        (("http://127.0.0.1:99999",), "port"),
        (("http://[::1",), "URL"),
        (("http://me:secret@127.0.0.1:1",), "no user name or password"),
        (("127.0.0.1:1", "--bearer-env", ""), "--bearer-env"),
        (("127.0.0.1:1", "--timeout", "nan"), "--timeout"),
        (("127.0.0.1:1", "--min-availability", "nan"), "--min-availability"),
        (
            ("127.0.0.1:1", "--direct", "127.0.0.1:2", "--direct-bearer-env", "a b"),
            "--direct-bearer",
        ),
        (("127.0.0.1:1", "--ca-file", "~nobody-here/ca.pem"), "~nobody-here/ca.pem"),
        (("127.0.0.1:1", "--prompt", " "), "--prompt:"),
        (("127.0.0.1:1", "--platform", "heroku"), "cloud-run"),
        (("--config", "absent.toml"), "absent.toml"),
    ],
)
def test_a_wrong_argument_is_named(words, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert advice in refused(*words)


def test_a_tilde_in_the_configuration_is_the_home_folder(tmp_path):
    config = tmp_path / "elsewhere.toml"
    config.write_text(f'{AGENT}conversations = [{{name = "a", turns = {{files = "~/a.txt"}}}}]')
    home = tmp_path / "home"
    output = refused(f"--config={config}", f"--out={tmp_path}", HOME=str(home))
    assert f"{home / 'a.txt'}: No such file" in output


def test_the_option_offers_each_platform_of_the_configuration():
    [option] = [each for each in main.get_command(None, "check").params if each.name == "platform"]
    names = ["agentcore", "cloud-run", "container-apps", "gemini-enterprise"]
    assert set(names) <= set(option.type.choices)
    for name in option.type.choices:
        assert target_of({"url": "127.0.0.1:1", "platform": name.upper()}).platform == name
    with pytest.raises(UsageError, match="nginx"):
        target_of({"url": "127.0.0.1:1", "platform": "nginx"})


def assert_never_answered(run, reason):
    result = result_of(run, "card/available")
    assert (result.verdict, result.failure_kind) == ("fail", "transport")
    assert reason in result.message
    assert [each.check for each in run.results if each.verdict != "blocked"] == ["card/available"]
    assert "never answered" in run.incomplete[0]


async def test_a_name_that_does_not_resolve(monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    monkeypatch.setenv("no_proxy", "*")
    assert_never_answered(await inspect("agent.invalid"), "a DNS failure: the name agent.invalid")


async def test_a_port_where_nothing_listens(check):
    with socket.socket() as reserved:
        reserved.bind((LOOPBACK, 0))
        ran = await check(origin_of(reserved))
    assert (ran.code, "nothing listens at" in ran.messages("fail")["card/available"]) == (3, True)


async def test_https_to_a_plain_server():
    async with AlteredServer().serving() as origin:
        assert_never_answered(await inspect(origin.replace("http", "https")), "try http://")


async def test_a_server_that_hangs_up():
    async with await asyncio.start_server(lambda _, out: out.close(), LOOPBACK) as server:
        assert_never_answered(await inspect(origin_of(server.sockets[0])), "broke off")


async def test_a_card_that_names_another_origin_says_how_to_allow_it():
    async with AlteredServer().serving() as elsewhere:

        def edit(card):
            card["supportedInterfaces"][0]["url"] = f"{elsewhere}/"

        async with AlteredServer(card=edit).serving() as url:
            refused, allowed = await inspect(url), await inspect(url, allow_origins=[elsewhere])
    assert f"--allow-origin {elsewhere}" in result_of(refused, "call/responds").message
    assert result_of(allowed, "call/responds").verdict == "pass"


async def test_an_accepted_failure_stays_red_and_passes_until_it_is_mended(check, tmp_path):
    file = str(tmp_path / "a2a-interop-accepted.toml")
    async with AlteredServer().serving() as url:
        stale = (url, "--card-only", "--expect-version", "99")
        assert (await check(*stale)).code == 1
        words = ["accept", str(tmp_path / "a2a-interop-out"), "--reason", "x", "--accepted", file]
        assert CliRunner().invoke(main, words).exit_code == 0
        accepted = await check(*stale)
        mended = await check(url, "--card-only", "--expect-version", __version__)
    assert (accepted.code, list(accepted.messages("fail"))) == (0, ["card/identity"])
    assert (mended.code, "no longer fails" in mended.output) == (1, True)


SPENDING_ORDER = ["task/blocking", "call/expected-answer", "card/required-extensions"]
SPENDING_ORDER += ["stream/ends", "task/cancel"]


@pytest.mark.parametrize("cap", range(len(SPENDING_ORDER) + 1))
async def test_under_a_cap_the_most_telling_messages_are_sent_first(cap, monkeypatch):
    def edit(card):
        requiring(main=BEARER)(card)
        card["capabilities"]["extensions"] = [{"uri": "urn:example:one", "required": True}]

    monkeypatch.setenv("AGENT_TOKEN", ALICE)
    async with AlteredServer(card=edit, app=Guard()).serving() as url:
        run = await inspect(
            url,
            max_messages=cap,
            prompts=["plain one", {"text": "plain two", "contains": "two"}],
            credential={"bearer": {"env": "AGENT_TOKEN"}},
        )
    capped = [each for each in SPENDING_ORDER if "--max-messages" in result_of(run, each).message]
    assert (run.stacks[1].messages_sent, capped) == (cap, SPENDING_ORDER[cap:])
