"""Green means that there is nothing to do, and every report gives a state the same label."""

import re
import socket
from xml.etree import ElementTree

import pytest
from playwright.async_api import expect

from a2a_interop._config import target_of
from a2a_interop._faults.altered_agent import Alterations
from a2a_interop._faults.altered_server import AlteredServer
from a2a_interop._kit.listening import LOOPBACK
from a2a_interop._report import badge, junit, markdown
from a2a_interop._report.next_steps import first_step
from a2a_interop._report.overview import Overview
from a2a_interop._report.remedies import remedies_of
from a2a_interop._runner.check import AgentCheck
from a2a_interop._wire.protocol import ErrorCode
from tests.report.samples import calls, result, run_of, stack, summary_of

COLOUR = {"force_terminal": True, "color_system": "standard", "_environ": {}}
GREEN_IN_A_TERMINAL = re.compile(r"[\[;]32m")
GREEN_ON_A_BADGE = "#1a7f37"


def of_the_agent(check, verdict, **fields):
    return result(check, verdict, "reference", **fields)


def checked(*results, url="http://localhost/", run=None, **fields):
    answered = [of_the_agent("call/responds", "pass")] if "://" in url else []
    run = {"command": "check"} | (run or {})
    name = "b" if "://" in url else url
    results = [each.model_copy(update={"server": name}) for each in (*answered, *results)]
    return run_of(results, [stack(name, "server", url=url)], run=run, **fields)


ADVICE = of_the_agent("card/caching", "fail", level="should")
STATES = {
    "sound": (checked(of_the_agent("task/cancel", "blocked")), "✓ works"),
    "a must": (checked(of_the_agent("task/get", "fail", level="must")), "✗ faulty"),
    "a should": (checked(ADVICE), "~ works"),
    "a should under --strict": (checked(ADVICE, run={"strict": True}), "✗ faulty"),
    "accepted": (checked(of_the_agent("task/get", "fail", known="accepted-1")), "~ works"),
    "recognised": (
        checked(of_the_agent("task/get", "fail", known="k", recognised=True)),
        "✗ faulty",
    ),
    "unconfirmed": (checked(of_the_agent("task/get", "fail", tolerated="once")), "~ works"),
    "an error": (checked(of_the_agent("task/get", "error")), "! error"),
    "disturbed": (
        checked(
            of_the_agent("task/get", "blocked", blocked_by="call/availability"),
            incomplete=["1 check of b could not run: HTTP 429"],
        ),
        "? incomplete",
    ),
    "cut short": (checked(incomplete=["3 cases did not run"]), "? incomplete"),
    "interrupted": (checked(run={"interrupted": True}), "? incomplete"),
    "a sound card": (checked(of_the_agent("card/shape", "pass"), url="card.json"), "✓ passes"),
    "a card with advice": (checked(ADVICE, url="card.json"), "~ passes"),
    "a faulty card": (checked(of_the_agent("card/shape", "fail"), url="card.json"), "✗ faulty"),
}


@pytest.mark.parametrize(("run", "label"), STATES.values(), ids=STATES)
async def test_each_report_gives_the_same_label_and_green_only_with_nothing_to_do(show, run, label):
    overview, is_green = Overview(run), label.startswith("✓")
    page = await show(run)

    await expect(page.locator(".lead .tag")).to_have_text(label)
    assert summary_of(run).startswith(f"{label}  ")
    assert f"| {label} · " in markdown.render(overview).replace("\\", "")
    assert await page.locator(".lead .green, #outcome.green").count() == 2 * is_green
    assert bool(GREEN_IN_A_TERMINAL.search(summary_of(run, **COLOUR))) == is_green
    assert (GREEN_ON_A_BADGE in badge.render(overview)) == is_green
    assert first_step(overview).text.startswith("Nothing to mend") == is_green


@pytest.mark.parametrize("command", ["run", "check"])
async def test_an_empty_run_is_green_nowhere(show, command):
    run = run_of([], run={"command": command})
    page = await show(run)

    await expect(page.locator(".lead")).to_contain_text("Nothing was tested.")
    assert await page.locator(".green").count() == 0
    assert not GREEN_IN_A_TERMINAL.search(summary_of(run, **COLOUR))
    assert GREEN_ON_A_BADGE not in badge.render(Overview(run))


def test_a_pair_is_not_green_if_one_of_its_stacks_has_a_defect():
    results = [*calls(), *calls("c"), *calls(server="reference")]
    cells = Overview(
        run_of([*results, result("task/get", "fail", server="reference", side="client", known="k")])
    ).cells

    assert [str(cells.at(client, "b").label) for client in "ac"] == ["~ works", "✓ works"]
    assert cells.at("a", "b").tally == "1 seen elsewhere"


def test_a_stale_defect_keeps_the_badge_from_green():
    overview = Overview(run_of(calls(), stale_defects=["it passes now"]))

    assert GREEN_ON_A_BADGE not in badge.render(overview)
    assert "stale" in first_step(overview).text


@pytest.fixture
def three(without_waiting):
    """A real check of a healthy agent, of one with a `must` failure, and of one that is down."""
    wrong_error = Alterations(instead={ErrorCode.TASK_NOT_FOUND: ErrorCode.UNSUPPORTED_OPERATION})

    async def check():
        with socket.socket() as deaf:
            deaf.bind((LOOPBACK, 0))
            async with (
                AlteredServer().serving() as healthy,
                AlteredServer(alterations=wrong_error).serving() as faulty,
            ):
                urls = healthy, faulty, f"http://{LOOPBACK}:{deaf.getsockname()[1]}"
                named = zip(("healthy", "wrong", "down"), urls, strict=True)
                runner = AgentCheck([target_of({"name": name, "url": url}) for name, url in named])
                await runner.run()
                return runner.results()

    return without_waiting(check())


async def test_three_agents_get_three_plainly_different_rows(show, three):
    page, summary = await show(three), " ".join(summary_of(three).split())

    rows = page.locator(".agent")
    await expect(rows.locator(".tag")).to_have_text(["✓ works", "✗ faulty", "✗ unreachable"])
    await expect(rows.nth(1)).to_contain_text("Answer an unknown task id with TaskNotFoundError")
    await expect(rows.nth(2)).to_contain_text("See that the agent is running")
    await expect(rows.nth(2)).to_be_in_viewport(ratio=1)
    await expect(page.locator(".next")).to_contain_text("Make down reachable.")
    await page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert "Serve the card" not in summary + await page.locator("main").inner_text()
    assert re.match("✓ works healthy .* ✗ faulty wrong .* ✗ unreachable down", summary)
    assert "Of 3 agents, 1 works, 1 is faulty and 1 is unreachable." in summary
    assert "incomplete, 2 findings" in badge.render(Overview(three))


@pytest.mark.parametrize(("status", "label"), [(503, "unreachable"), (404, "faulty")])
def test_an_agent_that_answers_without_a_card_is_not_down(status, label):
    exchange = {"method": "GET", "url": "http://localhost/", "status": status}
    failure = of_the_agent("card/available", "fail", exchanges=[exchange])

    assert Overview(run_of([failure])).cells.at("reference", "b").label.word == label


def test_a_refused_certificate_keeps_its_own_fix():
    exchange = {"method": "GET", "url": "https://localhost/"}
    failure = of_the_agent("card/available", "fail", exchanges=[exchange], fix="Pass --ca-file.")

    assert first_step(Overview(run_of([failure]))).text.endswith("reachable. Pass --ca-file.")


async def test_availability_has_one_label_in_every_report(show):
    disturbed = {"level": "should", "tolerated": "no threshold", "message": "3 of 86 disturbed"}
    repeated = {"case": "JSONRPC", "message": "8 of 8 answered", "latency": {"first_ms": 40}}
    run = checked(
        of_the_agent("call/availability", "fail", **disturbed),
        of_the_agent("call/availability", "pass", **repeated),
    )
    page, summary = await show(run), summary_of(run)

    texts = [await page.inner_text("#summary"), summary, markdown.render(Overview(run))]
    for line in ("Availability: 3 of 86 disturbed", "Availability: 8 of 8", "Latency: first call"):
        assert all(line in text.replace("**", "") for text in texts)
    assert "~ call/availability  should" in summary
    for place in ("#findings", "#list"):
        await expect(page.locator(f"{place} .tag").first).to_have_text("~ should")


def test_a_card_on_disk_is_not_said_to_have_missed_a_call():
    run = STATES["a sound card"][0]

    assert "The card passes." in summary_of(run)
    assert "call" not in summary_of(run) + badge.render(Overview(run))


def test_an_accepted_failure_is_not_called_a_known_defect():
    overview = Overview(STATES["accepted"][0])
    [skipped] = ElementTree.fromstring(junit.render(overview).encode()).iter("skipped")
    texts = [summary_of(overview.results), markdown.render(overview), skipped.get("message")]

    assert all("accepted" in text.lower() and "known" not in text.lower() for text in texts)


def test_a_gateway_run_says_behind_how_many_set_ups_the_call_works():
    verdicts = {"b+edge": "pass", "b+edge-small": "fail"}
    results = [
        result("platform/answer", verdict, server=name, side="gateway")
        for name, verdict in verdicts.items()
    ]

    sentence = Overview(run_of(results)).call_sentence

    assert sentence.endswith("works in 1 of 2 set-ups and is broken in 1 (edge-small).")


def test_a_remedy_has_the_lines_of_a_gateway_whose_name_has_a_hyphen():
    code = [{"stacks": [name], "language": "", "text": name} for name in ("my", "my-edge")]
    remedy = {"text": "Set it.", "code": code}
    run = run_of(
        [result("platform/answer", "fail", server="b+my-edge-small", side="gateway", known="k")],
        [stack("b+my-edge-small", "server", gateway={"name": "my-edge"})],
        defects=[{"id": "k", "symptom": "", "cause": "", "remedies": [remedy]}],
    )

    [tried] = remedies_of(Overview(run).causes[0])

    assert [each.text for each in tried.code] == ["my-edge"]
