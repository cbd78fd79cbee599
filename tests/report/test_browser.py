"""report.html in headless Chromium."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from a2a_interop._report import write_files
from a2a_interop._text import visible
from tests.report.samples import HOSTILE, calls, conformance_run, hostile_run, result, run_of

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")

OPEN_EVERYTHING = "document.querySelectorAll('details').forEach((each) => { each.open = true })"


@pytest.fixture(scope="module")
async def browser():
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
async def show(browser, tmp_path):
    """Opens a report. Any dialog, error, policy violation or further request fails the test."""
    page, incidents = await browser.new_page(), []
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda incident: incidents.append(incident))
    address = (tmp_path / "report.html").as_uri()
    page.on("request", lambda request: request.url == address or incidents.append(request.url))

    async def open_report(results):
        write_files(results, tmp_path)
        await page.goto(address)
        return page

    yield open_report
    await page.close()
    assert incidents == []


def small_run():
    exchange = {"method": "POST", "url": "/", "response": [{"seconds": 0.02, "text": "an event"}]}
    evidence = {"expected": "four", "received": "", "rerun": "again", "exchanges": [exchange]}
    return run_of(
        [
            *calls(),
            *calls(server="c"),
            result("task/get", "fail", server="c", binding="REST", case="a&b=c #1", **evidence),
        ]
    )


@pytest.mark.parametrize("command", ["run", "check"])
async def test_agent_text_stays_text_and_fits_a_phone(show, command):
    page = await show(hostile_run(command))
    await page.set_viewport_size({"width": 360, "height": 700})

    await page.evaluate(OPEN_EVERYTHING)

    await expect(page.locator("#list .body")).to_have_count(len(hostile_run().results))
    assert await page.locator("#list .compare pre").first.text_content() == visible(HOSTILE)
    assert await page.locator("img, script").count() == 2
    assert await page.locator("a:not([href^='#'], [href^='https://'])").count() == 0
    assert await page.evaluate("document.documentElement.scrollWidth") <= 360


async def test_the_keyboard_leads_from_a_cell_to_the_evidence_and_its_link(show):
    page = await show(small_run())

    await page.get_by_label("a → c: works, 1 new").press("Enter")
    await expect(page.locator("#count")).to_have_text("3 of 5 results")
    await expect(page.locator("#checks-title")).to_be_focused()
    await page.locator("#list summary").first.press("Enter")
    await page.get_by_text("Link to this result").press("Enter")
    await page.reload()

    await expect(page.locator("#count")).to_have_text("1 of 5 results")
    await expect(page.locator("#list .compare pre")).to_have_text(["four", ""])
    await expect(page.locator(".timeline li").last).to_have_text("+20 msan event")
    await expect(page.locator("#list .command")).to_be_visible()


async def test_links_lead_from_a_finding_to_its_case_and_back(show):
    page = await show(small_run())
    await page.get_by_text("Open this case").click()
    await expect(page.locator("#count")).to_have_text("1 of 5 results")
    await page.locator("#findings summary").click()

    await page.locator("#list").get_by_text("task/get:server:c").click()

    await expect(page.get_by_text("Link to this finding")).to_be_in_viewport()


async def test_a_cell_of_the_conformance_table_leads_to_the_results_that_it_counts(show):
    page = await show(conformance_run())
    await page.get_by_role("link", name="1 passed, 1 failed, 1 not tested").click()
    await expect(page.locator("#count")).to_have_text("6 of 10 results")


async def test_each_filter_narrows_the_list(show):
    page = await show(small_run())

    for name, value, count in [
        ("family", "call", 4),
        ("verdict", "fail", 1),
        ("binding", "REST", 1),
        ("server", "b", 2),
    ]:
        await page.locator(f"select[name={name}]").select_option(value)
        await expect(page.locator("#list > details")).to_have_count(count)
        await page.get_by_text("Clear filters").click()
        await expect(page.locator("#list > details")).to_have_count(5)


async def test_twenty_thousand_results_are_drawn_a_page_at_a_time(show):
    results = [
        result(f"task/n{number}", client=f"c{number % 12}", server=f"s{number // 12 % 12}")
        for number in range(20_000)
    ]
    page = await show(run_of(results))

    assert await page.locator("*").count() < 2_000
    await page.get_by_text("Show more").click()
    await expect(page.locator("#list > details")).to_have_count(100)
    await page.get_by_label("Search").fill("N19999")
    await expect(page.locator("#count")).to_have_text("1 of 20,000 results")
