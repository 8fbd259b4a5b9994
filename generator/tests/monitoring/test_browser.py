"""The catalog as people use it."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from histories import day
from workspace import REPOSITORY

AXE = Path(
    f"{os.environ.get('ACCORD_VENVS', REPOSITORY / '.venv')}-axe/node_modules/axe-core/axe.min.js"
)
HOSTILE = "<img src=x onerror=alert(1)></script>"
PHONE = {"width": 375, "height": 700}
PAGES = ("index.html", "contracts/orders.html", "contracts/people.v1.html", "dashboards/board.html")
PEOPLE = """
    name: people
    version: %s
    description: Everyone on the payroll. %s
    owner: {name: Personnel, on_call: "https://example.com/rota", contacts: [{type: phone, value: "+49 30 123456"}, "javascript:alert(1)"]}
    schema:
      - {name: pay, type: integer, description: Yearly salary, deprecated: {replaced_by: wage}}
      - {name: wage, type: integer}
    quality: [{check: row_count, name: big, min: 5, where: wage > 3}]
    sla: {latency: 1h}
"""


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("ACCORD_REQUIRE_ENGINES") else pytest.skip)(
            f"{what} is not installed."
        )


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    require(chromium, "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(shop, browser):
    """Opens a page an hour after it was made. No page may complain, or load from the network."""
    shop.workspace.write(
        {
            "models/people_v1.sql": "",
            "models/people_v2.sql": "",
            "contracts/people_1.yml": PEOPLE % ("1.0.0\n    sunset: 2030-06-01", HOSTILE),
            "contracts/people_2.yml": PEOPLE % ("2.0.0", ""),
        }
    )
    for number, rows in ((1, 11), (1.25, 20), (5, 3)):
        shop.build(number, measured=rows, sla_volume="pass" if rows > 5 else "warn", n_range="pass" if rows > 5 else "fail")  # fmt: skip
    complaints, requests = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.clock.set_fixed_time(day(5.1))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda request: requests.append(request.url))

        def visit(address):
            if not (shop.workspace.root / "site").exists():
                shop.workspace.accord("report", "--output", "site")
            page.goto(f"{shop.workspace.root.as_uri()}/site/{address}")
            return page

        yield visit
    assert complaints == []
    assert {url.partition(":")[0] for url in requests} == {"file"}


def listed(page):
    return page.locator(".list > li:visible h3").all_inner_texts()


def follow(page, link):
    """A click returns before the next page has loaded and its script has run."""
    with page.expect_navigation(wait_until="load"):
        page.click(link)


def test_search_shows_what_matched_and_leads_there_by_keyboard(visit):
    page = visit("index.html")
    assert [name.strip() for name in listed(page)][:2] == ["orders", "people 1.0.0"]
    for words, names, match in (
        ("total", ["revenue"], "column: total"),
        ("BOARD", ["orders", "revenue", "Board pack"], "dashboard: Board pack"),
        ("sales ops", ["orders"], "owner: Sales Ops"),
        ("payroll 2.0", ["people 2.0.0"], "description: Everyone on the payroll."),
        ("onerror", ["people 1.0.0"], f"description: Everyone on the payroll. {HOSTILE}"),
    ):
        page.fill("#search", words)
        assert [name.strip() for name in listed(page)] == names
        assert match in page.locator(".matches li:visible").all_inner_texts()

    page = visit("index.html")
    page.keyboard.press("/")
    page.keyboard.type("salary")
    while page.evaluate("document.activeElement.textContent") != "Yearly salary":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("**/contracts/people.v1.html#column-1")
    assert page.inner_text("tr:target th") == "pay"


def test_filters_combine_and_live_in_the_address(visit):
    page = visit("index.html")
    page.check("[value=unknown]")
    page.check("[value=broken]")
    assert page.inner_text("#found") == "Showing 3 of 4 contracts and 1 of 1 dashboards."
    page.check("[name=gaps]")
    page.select_option("select", "Personnel")
    page.fill("#search", "2.0")
    address = page.evaluate("location.href").rpartition("/")[2]
    assert address == "index.html#state=broken&state=unknown&q=2.0&owner=Personnel&gaps=yes"
    visit("contracts/orders.html")
    assert listed(visit(address)) == ["people 2.0.0"]
    page = visit("contracts/revenue.html")
    follow(page, ".facts >> text=finance")
    assert [name.strip() for name in listed(page)] == ["revenue"]


def test_a_contracts_page_puts_the_breach_first_and_charts_every_run(visit):
    page = visit("contracts/orders.html")
    assert "Made 2030-01-05 09:00 UTC. Data last checked 2030-01-05 08:00 UTC." in page.inner_text(
        "header"
    )
    first = page.inner_text(".notice:visible li")
    assert first == "n.range: a fact. Limit: a limit. Since 2030-01-05 08:00 UTC."
    assert page.locator(".strip title").all_text_contents() == [
        "2030-01-01 08:00 UTC: every rule that ran passed",
        "2030-01-01 14:00 UTC: every rule that ran passed",
        "No check for 3.75 d",
        "2030-01-05 08:00 UTC: broken",
    ]
    volume = page.locator("figure", has_text="sla.volume")
    assert [title.partition(": ")[2] for title in volume.locator("title").all_text_contents()] == [
        f"{rows} (rows of the last whole day)" for rows in (11, 20, 3)
    ]
    assert volume.locator(".limit").count() == 1


def test_lineage_leads_to_a_dashboard_and_all_that_it_rests_on(visit):
    page = visit("contracts/orders.html")
    stages = [stage.locator(".box").all_inner_texts() for stage in page.locator(".stage").all()]
    assert [[" ".join(box.split()) for box in stage] for stage in stages] == [
        ["staged no contract"],
        ["orders broken"],
        ["revenue warning", "between no contract"],
        ["Board pack broken"],
    ]
    follow(page, ".lineage >> text=Board pack")
    assert listed(page) == ["orders model", "revenue model", "between model", "staged model"]
    assert "n.range: a fact" in page.inner_text(".list")


def test_contacts_versions_and_replacements_are_links(visit):
    page = visit("contracts/people.v1.html")
    assert page.inner_text(".lead").endswith(HOSTILE)
    links = [link.get_attribute("href") for link in page.locator(".facts a").all()]
    assert links == ["../index.html#owner=Personnel", "https://example.com/rota", "tel:+4930123456"]
    follow(page, "td >> text=wage")
    assert page.inner_text("tr:target th") == "wage"
    follow(page, ".notice >> text=people 2.0.0")
    follow(page, ".versions >> text=people 1.0.0")
    assert page.url.endswith("people.v1.html")


def test_every_page_warns_when_it_is_opened_long_after(visit):
    for address in PAGES:
        page = visit(address)
        assert page.is_hidden("#stale")
    page.clock.set_fixed_time(day(9))
    for address in PAGES:
        assert visit(address).inner_text("#stale").startswith("This page was made 3 days ago")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pages_pass_an_accessibility_check_and_fit_a_phone(visit, scheme):
    require(AXE.exists(), "axe-core")
    for address in (*PAGES, "index.html#q=board"):
        page = visit(address)
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(PHONE if scheme == "dark" else {"width": 1200, "height": 800})
        page.evaluate(
            "document.querySelectorAll('details').forEach((part) => { part.open = true })"
        )
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run({preload: false})")
        assert [(v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == [], address
        assert len(found["passes"]) > 10
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_two_hundred_contracts_are_searched_on_a_phone(shop, visit):
    for number in range(200):
        columns = ", ".join(f"{{name: c{number}_{n}, type: int}}" for n in range(20))
        shop.workspace.write(
            {f"models/m{number}.sql": "", f"contracts/m{number}.yml": f"schema: [{columns}]"}
        )
    page = visit("index.html")
    page.set_viewport_size(PHONE)
    page.fill("#search", "c123_7")
    assert page.inner_text("#found") == "Showing 1 of 204 contracts and 0 of 1 dashboards."
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
