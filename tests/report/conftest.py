import pytest
from playwright.async_api import async_playwright

from a2a_interop._report import write_files
from tests.report.samples import CHROMIUM


@pytest.fixture(scope="session")
async def browser():
    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH")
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

    async def open_report(results, anchor=""):
        write_files(results, tmp_path)
        await page.goto(address + anchor)
        return page

    yield open_report
    await page.close()
    assert incidents == []
