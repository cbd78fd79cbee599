"""report.html in headless Chromium."""

import re
from urllib.parse import urlencode

import pytest
from playwright.async_api import expect

from a2a_interop._text import visible
from tests.report.samples import HOSTILE, calls, conformance_run, hostile_run, result, run_of, stack

OPEN_EVERYTHING = "document.querySelectorAll('details').forEach((each) => { each.open = true })"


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

    await page.get_by_label("a → c: faulty, 1 new").press("Enter")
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
    await page.get_by_role("searchbox").fill("N19999")
    await expect(page.locator("#count")).to_have_text("1 of 20,000 results")


def run_with_defects():
    """`c` has a defect that shows only against the reference, and so has `s`."""

    def known(name, **keys):
        remedy = {"text": f"Mend {name}.", "code": [{"stacks": [], "language": "", "text": "x=1"}]}
        facts = {"symptom": f"{name} shows", "cause": f"Why {name}.", "remedies": [remedy]}
        return {"id": name, "class": "bug", "versions": {"kit": ">=1"}} | facts | keys

    names = {"client": ["c", "d", "reference"], "server": ["s", "t", "reference"]}
    results = [each for c in names["client"] for s in names["server"] for each in calls(c, s)]
    results += [
        result("task/get", "fail", "c", "s", side="pair", known="of-both"),
        result("task/list", "fail", "c", "reference", side="client", known="of-c"),
        result("task/list", "fail", "d", "reference", side="client", known="of-d"),
        result("card/shape", "fail", "reference", "s", known="of-s"),
        result("card/name", "fail", "reference", "s+bare", known="of-bare"),
        result("card/icon", "fail", "reference", "t"),
        result("card/skills", "fail", "reference", "t", known="accepted-1"),
        *(result(f"rpc/n{number}", client="d", server="t") for number in range(120)),
    ]
    return run_of(
        results,
        [
            stack(name, role, sdk="kit", versions={f"{name}-kit": "2.5"})
            for role in names
            for name in names[role]
        ],
        checks=[{"id": "card/icon", "level": "must", "spec": "", "summary": "R", "fix": "Draw."}],
        defects=[
            *map(known, ["of-both", "of-c", "of-d", "of-bare"]),
            known("of-s", former_ids=["once/called so"]),
        ],
    )


async def test_a_pair_shows_all_that_its_user_will_meet(show):
    page = await show(run_with_defects())

    await page.get_by_label("c → s:").click()

    await expect(page.locator("#pair h3")).to_have_text(
        [
            "Seen in this pair 1",
            "Of its client, seen with another server 1",
            "Of its server, seen with another client 1",
            "Only in other set-ups of these stacks 1",
            "Its checks",
        ]
    )
    cards = await page.locator("#pair article").all_inner_texts()
    installed = ["c-kit 2.5, s-kit 2.5", "c-kit 2.5", "s-kit 2.5", "kit >=1"]
    for card, name, seen in zip(cards, ["both", "c", "s", "bare"], installed, strict=True):
        wanted = [f"Why of-{name}.", f"Mend of-{name}.", seen, "Known in kit >=1"]
        assert [each for each in wanted if each not in card] == []


async def test_a_pair_says_what_the_run_could_not_see(show):
    stacks = [stack("a", "client", sdk="kit"), stack("b", "server", url="http://localhost/")]
    page = await show(run_of(calls(), stacks), "#checks?client=a&server=b")

    await expect(page.locator("#pair code")).to_have_text(["a2a-interop list defects a"])


@pytest.mark.parametrize(
    ("check", "words"),
    [("card/shape", ["Why of-s.", "Mend of-s.", "s-kit 2.5"]), ("card/icon", ["Draw.", "t-kit"])],
)
async def test_a_failing_row_tells_its_remedy(show, check, words):
    page = await show(run_with_defects(), f"#checks?check={check}")

    told = await page.locator("#list .body").inner_text()

    assert [each for each in words if each not in told] == []


@pytest.mark.parametrize("name", ["of-s", "once%2Fcalled%20so"])
async def test_a_link_to_a_finding_opens_it_and_gives_it_the_focus(show, name):
    page = await show(run_with_defects(), f"#finding-{name}")

    await expect(page.locator("#findings").get_by_text("Why of-s.")).to_be_in_viewport()
    await expect(page.locator("#finding-of-s > summary")).to_be_focused()


@pytest.mark.parametrize("anchor", ["#finding-%E0%A4%A", "#checks?constructor=1&x", "#absent"])
async def test_a_mangled_address_shows_the_whole_report(show, anchor):
    page = await show(small_run(), anchor)

    await expect(page.locator("#count")).to_have_text("5 of 5 results")


async def test_back_leads_to_the_cell_with_no_filter_left_behind(show):
    page = await show(run_with_defects())
    cell = page.get_by_label("c → s:")
    await cell.press("Enter")
    await page.locator("[name=verdict]").select_option("fail")

    await page.go_back()

    await expect(cell).to_be_focused()
    await expect(cell).to_be_in_viewport()
    await expect(page.locator("#checks-title")).to_have_text("All checks")
    assert {await each.input_value() for each in await page.locator("select").all()} == {""}
    await page.go_forward()
    await expect(page.locator("[name=verdict]")).to_have_value("fail")
    await expect(page.locator("#list > details")).to_have_count(1)


@pytest.mark.parametrize("way", ["a link", "another page", "a reload"])
async def test_the_filters_the_place_and_the_focus_come_back(show, way):
    page = await show(run_with_defects())
    await page.get_by_role("searchbox").fill("rpc/")
    await page.get_by_text("Show more").click()
    row = page.locator("#list > details").nth(70)
    await row.locator("summary").click()
    link = row.get_by_text("Link to this result")
    await link.focus()
    await link.scroll_into_view_if_needed()
    top = await page.evaluate("scrollY")

    if way == "a link":
        await link.press("Enter")
        await expect(page.get_by_role("searchbox")).to_have_value("")
    else:
        # The page notes the reader's place after a pause.
        state = "history.state.top === scrollY && history.state.open.length"
        await page.evaluate(
            "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 300)))"
        )
        assert await page.evaluate(state) == 2
    if way == "another page":
        await page.goto("about:blank")
    await (page.reload() if way == "a reload" else page.go_back())

    await expect(link).to_be_focused()
    await expect(page.get_by_role("searchbox")).to_have_value("rpc/")
    await expect(page.locator("#count")).to_have_text(re.compile("^120 of"))
    assert await page.evaluate("scrollY") == top


async def test_a_filter_with_no_menu_is_shown_and_can_be_dropped(show):
    page = await show(run_with_defects(), "#checks?check=task/list")
    await expect(page.locator("#chips a")).to_have_text(["✕ check: task/list"])

    await page.locator("[name=verdict]").select_option("pass")

    await expect(page.locator("#nothing")).to_be_in_viewport()
    await expect(page.locator("#chips a")).to_have_text(
        ["✕ check: task/list (138 without it)", "✕ verdict: pass (2 without it)"]
    )
    await page.get_by_label("Remove the filter check").press("Enter")
    await expect(page.locator("#count")).to_have_text("138 of 145 results")
    await expect(page.locator("#nothing")).to_be_hidden()


async def test_a_value_that_no_menu_has_is_shown_too(show):
    page = await show(small_run(), "#checks?server=gone")

    await expect(page.locator("#chips a")).to_have_text(["✕ server: gone (5 without it)"])


async def test_search_finds_stacks_and_defects(show):
    page = await show(run_with_defects())

    for words, checks in {
        "S+Bare": ["card/name"],
        "of-d": ["task/list"],
        "once/called": ["card/shape"],
        "of-both shows": ["task/get"],
        " reference  card/s ": ["card/shape", "card/skills"],
    }.items():
        await page.get_by_role("searchbox").fill(words)
        await expect(page.locator("#list .what > b")).to_have_text(checks)


async def test_a_filter_tells_new_failures_from_known_and_accepted_ones(show):
    page = await show(run_with_defects())

    for value, count in {"new": 1, "failing the run": 1, "known": 5, "accepted": 1}.items():
        await page.locator("[name=failures]").select_option(value)
        await expect(page.locator("#list > details")).to_have_count(count)
        tags = set(await page.locator("#list summary .tag").all_inner_texts())
        assert tags == {{"known": "✗ bug", "accepted": "✗ accepted"}.get(value, "✗ interop")}


async def test_a_variant_that_fails_any_check_is_no_pass(show):
    page = await show(
        run_of(
            [
                *calls(),
                *calls(server="b+sound"),
                *calls(server="b+unsound"),
                result("card/routing", "fail", server="b+unsound", known="k"),
                result("card/routing", "pass", "a+rewrite", "b"),
                result("card/routing", "fail", "a+rewrite", "b+prefix", known="k"),
            ]
        )
    )

    rows = page.locator("#variants summary")
    await expect(rows.locator("b:first-child").filter(has_text="+")).to_have_text(
        ["+rewrite", "+sound", "+unsound", "+prefix"]
    )
    await expect(rows.locator(".tag")).to_have_text(
        ["◐ 1 failed", "✓ passed", "◐ 1 failed", "✗ 1 failed"]
    )
    greens = page.locator("#variants a.green")
    assert [await each.get_attribute("href") for each in await greens.all()] == [
        "#checks?client=a%2Brewrite&server=b",
        "#checks?client=a&server=b%2Bsound",
    ]


@pytest.mark.parametrize("command", ["run", "check"])
async def test_agent_text_stays_text_in_a_pair_and_in_a_filter(show, command):
    results = hostile_run(command)
    first = results.results[0]
    page = await show(
        results, f"#checks?{urlencode({'client': first.client, 'server': first.server})}"
    )
    await page.set_viewport_size({"width": 360, "height": 700})

    await expect(page.locator("#pair article").first).to_contain_text("<img src=x")
    await page.evaluate(OPEN_EVERYTHING)
    assert await page.evaluate("document.documentElement.scrollWidth") <= 360
    await page.get_by_role("searchbox").fill("<img src=y>")
    await expect(page.locator("#chips")).to_contain_text("<img src=y>")
    assert await page.locator("img, script").count() == 2
