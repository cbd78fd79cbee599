import json
from pathlib import Path

import jsonschema
import pytest
from playwright.async_api import async_playwright

from tests.compare.stand_ins import task
from tests.report.samples import CHROMIUM
from tests.report.test_schema import published

HOSTILE = "</pre><img src=x onerror=alert(1)>\x1b[2J\ud800 [bold]\n::error::x"


@pytest.fixture
def ran(bench):
    facts = {"model": HOSTILE, "mode": HOSTILE, "tool_calls": [HOSTILE]}
    bench.agent("a", task(HOSTILE, metadata=facts))
    bench.agent("b", "Yes.")
    bench.agent("c", task(state="FAILED", status=HOSTILE))
    return bench.compare(*bench.judge(lambda _: json.dumps({"winner": "A", "reason": HOSTILE}))[1])


def test_the_schema_takes_what_we_write_and_refuses_a_wrong_kind(ran):
    assert ran.code == 0 and "\x1b" not in ran.output
    jsonschema.validate(ran.document, published("comparison"))
    ran.document["drafts"][0]["failure_kind"] = "other"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(ran.document, published("comparison"))


@pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")
async def test_the_page_is_offline_and_shows_an_agents_words_as_text(ran):
    address, incidents = Path("out/report.html").absolute().as_uri(), []  # noqa: ASYNC240
    async with async_playwright() as playwright:
        page = await (await playwright.chromium.launch(executable_path=CHROMIUM)).new_page()
        for event in ("dialog", "pageerror", "console", "request"):
            page.on(event, lambda incident: incidents.append(getattr(incident, "url", incident)))
        await page.goto(address)

        assert await page.locator("img, script").count() == 0
        assert (await page.locator(".draft pre").first.inner_text()).startswith("</pre><img")
        headings = await page.locator("h2").all_inner_texts()
        assert headings[:4] == ["Availability", "Scores", "Latency", "Drafts"]
        assert await page.locator("#scores circle").count() == 4
    assert incidents == [address]
