"""The options and keys, the two credentials, and what the reports show."""

import pytest
from click.testing import CliRunner

from a2a_interop._cli import main
from a2a_interop._config import target_of
from a2a_interop._faults.altered_gateway import AlteredGateway
from a2a_interop._faults.altered_server import GRPC, JSONRPC
from a2a_interop._faults.guards import ALICE, AS_ALICE, BOB, Guard
from a2a_interop._faults.responses import editing_replies
from a2a_interop._gateway.ingress import before_request, set_header
from a2a_interop._report import write_files
from a2a_interop._runner.check import check_target
from a2a_interop._subjects.gateways.proofs import agent, changing_the_card
from tests.direct.test_blame import NO_LIST

GATEWAY, OWN = "http://127.0.0.1:1", "http://127.0.0.1:2"


def watching(seen):
    def note(scope):
        seen.append(dict(scope["headers"]).get(b"authorization", b"").decode())

    return before_request(note)


def only(token):
    return Guard(lambda incoming: "caller" if incoming.token == token else None)


@pytest.mark.parametrize("card", ["public", pytest.param("own", marks=pytest.mark.slow)])
async def test_each_credential_stays_on_its_own_path(check, tmp_path, card):
    at_the_gateway, at_the_agent = [], []
    server = agent(app=lambda app: watching(at_the_agent)(only(BOB)(app)))
    ingress = [watching(at_the_gateway), only(ALICE), set_header("Authorization", f"Bearer {BOB}")]
    async with AlteredGateway(server, ingress, card).serving() as (public, direct):
        words = "--bearer-env", "FRONT", "--direct", direct, "--direct-bearer-env", "BACK"
        ran = await check(public, *words, FRONT=ALICE, BACK=BOB)

    assert ran.code == (0 if card == "public" else 1)
    assert f"Bearer {ALICE}" in at_the_gateway
    assert not any(BOB[:16] in each for each in at_the_gateway)
    assert not any(ALICE[:16] in each for each in at_the_agent)
    assert ran.report["stacks"][-1]["direct"]["messages_sent"] > 5
    written = "".join(file.read_text() for file in (tmp_path / "a2a-interop-out").iterdir())
    assert not any(secret in written + ran.output for secret in (ALICE, BOB))


async def test_a_grpc_address_that_may_be_either_hop_gets_no_credential():
    gateway = AlteredGateway(agent(dialects=[JSONRPC, GRPC]), [Guard()], target=AS_ALICE)
    async with gateway.as_target() as keys:
        run = await check_target(target_of(keys))

    [grpc] = [r for r in run.results if r.check == "card/interface-serves" and "GRPC" in r.case]
    assert (grpc.verdict, "may be the gateway's" in grpc.message) == ("blocked", True)


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["--direct", "ftp://127.0.0.1"], "--direct: expected the http"),
        (["--direct", ""], "--direct:"),
        (["--direct", "localhost:1/agent"], "another host or port"),
        (["--direct", OWN, "--allow-origin", OWN], "the other's credential"),
        (["--direct-bearer-env", "TOKEN"], "needs --direct"),
        (["--direct", OWN, "--direct-bearer-env", "UNSET_TOKEN"], "the direct address: the var"),
        (["--direct", "http://me:secret@127.0.0.1:2"], "the direct address: expected"),
        (["http://127.0.0.1:3", "--direct", OWN], "belongs to one agent"),
    ],
)
def test_bad_options_are_refused(words, problem, tmp_path):
    result = CliRunner().invoke(main, ["check", GATEWAY, *words, "--out", str(tmp_path / "out")])

    assert (result.exit_code, problem in result.output) == (2, True), result.output
    assert "secret" not in result.output
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
async def test_the_key_is_a_url_or_a_table_whose_credential_does_not_follow_the_option(
    check, tmp_path
):
    seen = []
    async with AlteredGateway(agent(app=watching(seen))).serving() as (public, direct):
        (tmp_path / "token").write_text(BOB)
        (tmp_path / "a2a-interop.toml").write_text(
            f'\ufeff[[targets]]\r\nname = "plain"\r\nurl = "{public}"\r\ndirect = "{direct}"\r\n'
            f'[[targets]]\r\nname = "table"\r\nurl = "{public}"\r\ndirect.url = "{OWN}"\r\n'
            'direct.credential.bearer.file = "token"\r\n'
        )
        plain = await check("plain", "--card-only")
        moved = await check("table", "--card-only", "--direct", direct)

    for ran in (plain, moved):
        assert (ran.code, "gateway/card-kept" in ran.messages("pass")) == (0, True)
    assert set(seen) == {""}


def test_each_report_sets_the_exchanges_side_by_side_as_text(compared, tmp_path):
    hostile = "<img src=x> | **x** \x1b[2J"
    spoil = editing_replies(lambda reply: reply.update(id=hostile))
    write_files(compared(AlteredGateway(agent(), [spoil])), tmp_path)

    shown = CliRunner().invoke(main, ["report", str(tmp_path), "--out", str(tmp_path)]).output
    markdown, page = ((tmp_path / name).read_text() for name in ("report.md", "report.html"))

    assert "Error" not in shown
    assert "≠ id" in shown
    assert "\x1b" not in shown
    assert "| **≠ id** |" in markdown
    assert "(the request's id) |" in markdown
    assert '<tr class="differs"><th scope="row">≠ id</th>' in page
    assert "<img src=x>" not in page
    assert "<img src=x>" not in markdown


@pytest.mark.parametrize(
    ("renames", "words", "code"), [(False, [], 1), (True, [], 3), (True, ["--same-agent"], 1)]
)
def test_diff_compares_one_agent_at_two_addresses(compared, tmp_path, renames, words, code):
    rename = [changing_the_card(lambda card: card.update(name="Other"))] * renames
    for name, ingress in (("own", []), ("public", [NO_LIST, *rename])):
        (tmp_path / name).mkdir()
        run = compared(AlteredGateway(agent(), ingress), direct=None, name=name)
        write_files(run, tmp_path / name)

    result = CliRunner().invoke(
        main, ["diff", *(str(tmp_path / n) for n in ("own", "public")), *words]
    )

    assert result.exit_code == code
    assert ("--same-agent" if code == 3 else "task/list  pass → fail") in result.output
