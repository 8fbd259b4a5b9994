"""The catalog as people use it."""

import json
import os
import re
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
PHONE = {"width": 375, "height": 667}
DESKTOP = {"width": 1200, "height": 800}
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
    return texts(page, ".list > li:visible h3")


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def row(name):
    """The selector of a contract's row on the overview."""
    return f"[data-address='contracts/{name}.html']"


def facts(page):
    return dict(zip(texts(page, ".facts dt"), texts(page, ".facts dd"), strict=True))


def tiles(page):
    return [int(number) for number in texts(page, ".totals strong")]


def write_contracts(shop, **contracts):
    for name, text in contracts.items():
        shop.workspace.write({f"models/{name}.sql": "", f"contracts/{name}.yml": text})


def assert_accessible_and_fits(page):
    require(AXE.exists(), "axe-core")
    page.evaluate("document.querySelectorAll('details').forEach((part) => { part.open = true })")
    page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({preload: false})")
    assert [(v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == [], page.url
    assert len(found["passes"]) > 10
    # Nothing is cut off at the side, neither on the page nor inside a table's frame.
    too_wide = "(all) => all.filter((part) => part.scrollWidth > part.clientWidth).length"
    assert page.eval_on_selector_all("html, .scroll", too_wide) == 0, page.url


def follow(page, link):
    """A click returns before the next page has loaded and its script has run."""
    with page.expect_navigation(wait_until="load"):
        page.click(link)


def test_search_shows_what_matched_and_leads_there_by_keyboard(visit):
    page = visit("index.html")
    assert listed(page)[:2] == ["orders", "people 1.0.0"]
    for words, names, match in (
        ("total", ["revenue"], "column: total"),
        ("BOARD", ["Board pack", "orders", "revenue"], "dashboard: Board pack"),
        ("sales ops", ["orders"], "owner: Sales Ops"),
        ("payroll 2.0", ["people 2.0.0"], "description: Everyone on the payroll."),
        ("onerror", ["people 1.0.0"], f"description: Everyone on the payroll. {HOSTILE}"),
    ):
        page.fill("#search", words)
        assert listed(page) == names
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
    assert page.inner_text("#found") == "Found 3 of 4 contracts and 1 of 1 dashboard."
    page.check("[name=gaps]")
    page.select_option("select", "Personnel")
    page.fill("#search", "2.0")
    address = page.evaluate("location.href").rpartition("/")[2]
    assert address == "index.html#q=2.0&owner=Personnel&gaps=yes&state=broken&state=unknown"
    visit("contracts/orders.html")
    assert listed(visit(address)) == ["people 2.0.0"]
    page = visit("contracts/revenue.html")
    follow(page, ".facts >> text=finance")
    assert listed(page) == ["revenue"]


def test_a_contracts_page_puts_the_breach_first_and_charts_every_run(visit):
    page = visit("contracts/orders.html")
    assert "Made 2030-01-05 09:00 UTC. Data last checked 2030-01-05 08:00 UTC." in page.inner_text(
        "header"
    )
    first = page.inner_text(".notice:visible li")
    assert (
        first
        == "n.range fails: a fact. Limit: a limit. Severity: error. Since 2030-01-05 08:00 UTC."
    )
    assert page.locator(".strip title").all_text_contents() == [
        "2030-01-01 08:00 UTC: every rule that ran passed",
        "2030-01-01 14:00 UTC: every rule that ran passed",
        "No run for 3.75 d, from 2030-01-01 14:00 UTC to 2030-01-05 08:00 UTC",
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
    assert "n.range fails: a fact" in page.inner_text(".list")


def test_contacts_versions_and_replacements_are_links(visit):
    page = visit("contracts/people.v1.html")
    assert page.inner_text(".lead").endswith(HOSTILE)
    links = [link.get_attribute("href") for link in page.locator("#owner a").all()]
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
def test_pages_pass_an_accessibility_check_and_fit_a_phone(shop, visit, scheme):
    shop.edit("min: 0}", "min: 0, pii: true, tags: [money], deprecated: {sunset: 2030-01-02}}")
    for address in (*PAGES, "index.html#q=board"):
        page = visit(address)
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(PHONE if scheme == "dark" else DESKTOP)
        assert_accessible_and_fits(page)


def test_a_phone_shows_a_result_on_the_first_screen_and_every_cell_with_its_label(visit):
    page = visit("index.html")
    page.set_viewport_size(PHONE)
    for address, result in (
        ("index.html", ".list .why"),
        ("index.html#q=total", ".matches"),
        ("contracts/revenue.html", "[href='#results']"),
        ("contracts/orders.html", "#breaches"),
    ):
        box = visit(address).locator(result).first.bounding_box()
        assert box["y"] + box["height"] < PHONE["height"], address
    cells = """(cells) => cells.map((cell) => [
        cell.closest("table").rows[0].cells[cell.cellIndex].textContent,
        JSON.parse(getComputedStyle(cell, "::before").content),
        cell.getBoundingClientRect().right,
    ])"""
    found = page.eval_on_selector_all("td:visible", cells)
    assert {heading for heading, _, _ in found} >= {"Limit", "Since", "Rules", "Severity"}
    assert all(label == heading and right <= PHONE["width"] for heading, label, right in found)


def test_among_two_hundred_contracts_the_exact_name_or_column_comes_first(shop, visit):
    for number in range(200):
        columns = [f"{{name: amount_{number}, type: int, description: An amount in cents}}"]
        columns += ["{name: amount, type: int}"] if number == 150 else []
        write_contracts(shop, **{f"m{number}": f"schema: [{', '.join(columns)}]"})
    page = visit("index.html")
    assert len(texts(page, "#contracts .list > li")) == 50
    for words, first, found in (
        ("amount", "m150", 200),
        ("m19", "m19", 11),
        ("M150.Amount", "m150", 1),
        ("m15.amount", "m15", 1),
        ("amount_12", "m12", 11),
    ):
        page.fill("#search", words)
        assert listed(page)[0] == first
        assert page.inner_text("#found").startswith(f"Found {found} of 204 contracts")
    page.fill("#search", "amount")
    assert texts(page, ".matches li")[0] == "column: amount"
    page.click("text=Show all 200 contracts")
    assert len(listed(page)) == 200
    assert page.evaluate("document.activeElement.textContent") == listed(page)[50]


def test_search_finds_tags_and_sensitive_columns_but_no_part_of_a_states_name(shop, visit):
    write_contracts(
        shop,
        staff="tags: [hr]\nschema: [{name: faith, type: string, classification: gdpr}]",
        stock="tags: supply\nschema: [{name: id, type: int, tags: [barcode]}]",
        users="schema: [{name: mail, type: string, pii: true}]",
    )
    shop.build(5.01)
    page = visit("index.html")
    for words, names, match in (
        ("hr", ["staff"], "tag: hr"),
        ("supply", ["stock"], "tag: supply"),
        ("barcode", ["stock"], "tag of id: barcode"),
        ("gdpr", ["staff"], "classification of faith: gdpr"),
        ("pii", ["staff", "users"], "sensitive column: faith"),
        ("id", ["stock"], "column: id"),
        ("valid", ["orders", "revenue", "Board pack"], "state: valid"),
    ):
        page.fill("#search", words)
        assert (listed(page), texts(page, ".matches li")[0]) == (names, match)
    for part in ("know", "sun", "sens"):
        page.fill("#search", part)
        assert listed(page) == []


def test_filters_outlast_links_and_the_tiles_follow_them_until_they_are_cleared(visit):
    page = visit("index.html")
    everything = listed(page)
    assert tiles(page) == [0, 1, 1, 2] and page.is_hidden("#clear")
    page.fill("#search", "board")
    page.check("[value=broken]")
    assert (tiles(page), listed(page)) == ([0, 1, 1, 0], ["Board pack", "orders"])
    page.focus(".skip")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.id") == "main"
    page.click(".list >> text=Sales Ops")
    assert page.url.endswith("#q=board&state=broken&owner=Sales+Ops")
    assert (tiles(page), listed(page)) == ([0, 0, 1, 0], ["orders"])
    page.go_back()
    page.wait_for_selector("#dashboards")
    assert page.url.endswith("#q=board&state=broken")
    page.click("#clear")
    assert (tiles(page), listed(page)) == ([0, 1, 1, 2], everything)
    assert page.input_value("#search") == "" and page.is_hidden("#clear")


def test_columns_that_are_going_away_are_listed_filtered_and_found(shop, visit):
    shop.edit("min: 0}", "min: 0, deprecated: {sunset: 2030-02-08, replaced_by: at}}")
    write_contracts(
        shop,
        revenue="schema: [{name: total, type: int, deprecated: {sunset: 2030-01-05}}]",
        stock="schema: [{name: id, type: int}]",
    )
    page = visit("index.html")
    assert texts(page, f"{row('orders')} .sunset.warn") == [
        "The column n is deprecated. Its sunset is 2030-02-08. Use at instead."
    ]
    assert texts(page, f"{row('revenue')} .sunset.fail") == [
        "The column total is deprecated. Its sunset passed on 2030-01-05."
    ]
    leaving = ["orders", "people 1.0.0", "people 2.0.0", "revenue"]
    page.get_by_label("Going away (4)").check()
    assert listed(page) == [*leaving, "Board pack"]
    page.click("#clear")
    for words, names in (("sunset", leaving), ("deprecated", leaving), ("2030-02-08", ["orders"])):
        page.fill("#search", words)
        assert listed(page) == names
    follow(page, ".matches a")
    assert "Its sunset is 2030-02-08. Use at instead." in texts(page, "tr:target")[0]
    assert len(texts(visit("dashboards/board.html"), ".sunset")) == 2


@pytest.mark.parametrize(
    ("sunset", "badge", "date"),
    [
        ("sunset: 2030-06-01", "deprecated", "Its sunset is 2030-06-01."),
        ("sunset: 2030-01-04", "sunset passed", "Its sunset passed on 2030-01-04."),
        ("", "deprecated", "It has no sunset yet."),
    ],
)
def test_a_deprecated_major_stands_beside_its_successor(shop, visit, sunset, badge, date):
    old = PEOPLE % (f"1.0.0\n    status: deprecated\n    {sunset}", "")
    shop.workspace.write({"contracts/people_1.yml": old})
    # Version 1 is valid and version 2 has never run, which alone would put `revenue` between them.
    shop.warehouse.run(5, "people.v1", big="pass")
    page = visit("index.html")
    assert listed(page)[:4] == ["orders", "people 1.0.0", "people 2.0.0", "revenue"]
    assert texts(page, f"{row('people.v1')} .head .badge") == [badge, "valid"]
    told = f"This version is deprecated. {date} Move to people 2.0.0."
    assert texts(page, f"{row('people.v1')} .sunset")[0] == told
    assert "It replaces people 1.0.0." in texts(page, f"{row('people.v2')} .why")
    page = visit("contracts/people.v1.html")
    assert texts(page, "main > .head .badge") == [badge, "valid"]
    assert texts(page, "#going-away li")[0] == told
    assert texts(page, ".versions li")[1] == "people 2.0.0 is active. unknown"


def test_a_broken_contract_lists_all_that_it_holds_up(shop, visit):
    manifest = json.loads(shop.workspace.text("target/manifest.json"))
    chain = [f"step{number:02}" for number in range(19)]
    for parent, name in zip(["orders", *chain], chain, strict=False):
        write_contracts(shop, **{name: "schema: [{name: id, type: int}]"})
        shop.warehouse.run(5, name, build="skipped")
        manifest["nodes"][f"model.shop.{name}"] = manifest["nodes"]["model.shop.orders"] | {
            "unique_id": f"model.shop.{name}",
            "name": name,
            "depends_on": {"nodes": [f"model.shop.{parent}"]},
        }
    shop.workspace.write({"target/manifest.json": json.dumps(manifest)})
    page = visit("index.html")
    follow(page, "text=It holds up 21 models and 1 dashboard")
    assert texts(page, ".boxes .box") == [
        *(f"{name} unknown dbt skipped its last build." for name in chain),
        "revenue warning",
        "between no contract",
        "Board pack broken Dashboard",
    ]
    assert visit("contracts/revenue.html").locator("#held-up").count() == 0


@pytest.mark.parametrize(
    ("uptime", "since", "told"),
    [
        # Two good runs, and then a silence that is too long after 36 hours.
        ("{min: 90%, severity: error}", ("Broken at every check since", "2030-01-03 02:00 UTC"), "fails: .* Severity: error. Since 2030-01-03 02:00 UTC."),
        # A breach that only warns left the contract unknown, and then broken, until the last build.
        ("90%", ("Warning since", "2030-01-05 08:14 UTC"), "warns: .* Severity: warn. Since 2030-01-03 02:00 UTC."),
    ],
)  # fmt: skip
def test_a_breach_of_uptime_has_its_date_and_severity(shop, visit, uptime, since, told):
    shop.edit("sla: {", f"sla: {{uptime: {uptime}, ")
    shop.build(5.01)
    assert re.search(told, texts(visit("index.html"), f"{row('orders')} .why")[0])
    page = visit("contracts/orders.html")
    assert re.fullmatch(f"sla.uptime {told}", texts(page, "#breaches li")[0])
    assert since in facts(page).items()


def test_a_contract_that_never_ran_says_so_and_gives_the_command(visit):
    assert texts(visit("index.html"), f"{row('people.v2')} .why")[0].startswith("Never run: ")
    page = visit("contracts/people.v2.html")
    assert texts(page, "#reason strong") == ["Never run:"]
    assert texts(page, "#reason code")[-1] == "dbt build --select +people.v2"
    assert set(texts(page, "[data-label=Result]")) == {"unknown"}
    assert facts(page)["Latest results"].startswith("0 of ")
    assert page.locator(".strip").count() == 0


def test_a_failed_build_is_named_on_its_page_and_downstream(shop, visit):
    shop.build(5.01)
    shop.warehouse.run(5.02, "orders", build="error")
    shop.warehouse.run(5.02, "revenue", build="skipped", total_range="skipped")
    page = visit("index.html")
    for name in ("orders", "revenue"):
        assert texts(page, f"{row(name)} .why")[0].startswith("Build failed: orders ")
    page = visit("contracts/orders.html")
    assert texts(page, "main > .head .badge") == ["unknown"]
    assert texts(page, "#reason code") == ["dbt build --select orders+"]
    assert page.locator(".strip title").last.text_content() == "2030-01-05 08:28 UTC: not built"
    assert texts(page, ".boxes .box")[0] == "revenue unknown dbt skipped its last build."


def test_an_interrupted_build_is_unknown_and_shows_among_the_runs(shop, visit):
    shop.build(5.01)
    shop.warehouse.start(5.02, "orders")
    shop.warehouse.now = day(6.1)
    assert texts(visit("index.html"), f"{row('orders')} .why")[0].startswith("Interrupted: ")
    page = visit("contracts/orders.html")
    assert facts(page)["Unknown since"] == "2030-01-05 08:28 UTC"
    assert page.locator(".strip title").last.text_content() == "2030-01-05 08:28 UTC: interrupted"
    assert texts(page, "[aria-label='Latest results'] .badge") == ["unknown"] * 4
    assert facts(page)["Latest results"] == "0 of 4 rules passed, 4 not checked"
    assert texts(page, "#build") == ["Last build: pass at 2030-01-05 08:14 UTC (a fact)"]


def test_a_mute_shows_its_end_and_its_reason_and_leaves_the_state(shop, visit):
    for name, *rule in (("orders", "--rule", "n.range"), ("revenue",)):
        shop.workspace.accord("mute", name, *rule, "--until", "2030-01-09", "--reason", "On it")
    until = "until 2030-01-10 00:00 UTC"
    page = visit("index.html")
    assert texts(page, ".list .tag") == [f"n.range muted {until}", f"all alerts muted {until}"]
    page = visit("contracts/orders.html")
    assert texts(page, ".mute") == [f"Alerts about n.range are muted {until}: On it."]
    assert texts(page, "[aria-label='Latest results'] [data-label=Result]")[:2] == ["fail muted", "warn"]  # fmt: skip
    page = visit("contracts/revenue.html")
    assert texts(page, ".mute") == [f"All alerts are muted {until}: On it."]


def test_an_exception_shows_its_last_day_and_its_reason(shop, visit):
    shop.edit("severity: warn", "warn_until: 2030-01-20, reason: A refund is being mended")
    shop.build(5.01, small="warn")
    page = visit("index.html")
    assert texts(page, f"{row('orders')} .tag") == ["exception for small through 2030-01-20"]
    page = visit("contracts/orders.html")
    for told in (texts(page, "#breaches li")[0], texts(page, "[data-label=Severity]")[0]):
        assert re.search(r"error.* exception .*2030-01-20: A refund is being mended\.$", told)
    assert texts(page, "main > .head .badge") == ["warning"]


def test_a_drift_rule_shows_the_band_that_each_run_allowed(shop, visit):
    shop.edit("quality: [", "quality: [{check: drift, name: usual, of: mean, field: n, max_change: 10%}, ")  # fmt: skip
    for number, mean, status, band in (
        (5.01, 100, "pass", "90 110"),
        (5.02, 130, "fail", "95 115"),
    ):
        shop.build(number, usual=status, measured=mean)
        shop.warehouse.amend("orders", "usual", band=band)
    chart = visit("contracts/orders.html").locator("figure", has_text="usual")
    assert "Latest: 130, where 95 to 115 was allowed." in chart.inner_text()
    band, inside, outside = (chart.locator(s).bounding_box() for s in (".band", ".pass", ".fail"))
    assert outside["y"] < band["y"] < inside["y"] < band["y"] + band["height"]
    chart.locator("summary").click()
    assert texts(chart, "[data-label=Allowed]") == ["95 to 115", "90 to 110"]


def test_gaps_between_runs_are_told_in_words(shop, visit):
    shop.warehouse.now = day(15)
    page = visit("contracts/orders.html")
    assert texts(page, ".gaps li") == [
        "No run for 10 d, from 2030-01-05 08:00 UTC until this page was made.",
        "No run for 3.75 d, from 2030-01-01 14:00 UTC to 2030-01-05 08:00 UTC.",
    ]
    assert page.locator("rect.silence").count() == 2
    assert texts(page, ".notice.unknown strong") == ["Overdue:"]


def test_no_page_has_backticks_doubled_words_missing_spaces_or_a_count_without_a_noun(shop, visit):
    write_contracts(
        shop,
        users="""
            description: Joins `orders` by id.
            consumers: [{team: bi, columns: [id]}]
            schema:
              - {name: id, type: int, unique: true, min: 0, references: orders.n}
              - {name: mail, type: string, format: email, pattern: "^a", max_length: 9, enum: [a@b.co]}
              - {name: old, type: int, description: Use `id`., deprecated: {sunset: 2030-02-08, replaced_by: id}}
              - {name: tags, type: array, items: {type: string}, min_items: 1, unique_items: true}
            quality: [{check: row_count, min: 5}]
            sla: {latency: 1h, uptime: 99%}
        """,
    )
    old_messages = {
        "id_unique": ("1 offending", "1 repeated key"),
        "id_range": ("1200 offending", "1,200 offending rows"),
        "mail_format": ("1 offending in 30 rows", "1 offending row in 30 rows"),
        "mail_pattern": ("12 offending rows", "12 offending rows"),
        "row_count": ("1 rows", "1 row"),
    }
    shop.warehouse.run(5, "users", **dict.fromkeys(old_messages, "fail"))
    for rule, (stored, _) in old_messages.items():
        shop.warehouse.amend("users", rule, message=stored)
    faults = r"`|\b([a-z]+):? \1\b|[a-z\d]\.[A-Z]|\.\.|\d offending(?! rows?\b)|\d more\b(?! \w)"
    for address in (*PAGES, "index.html#q=id", "contracts/users.html"):
        page = visit(address)
        page.evaluate("document.querySelectorAll('details').forEach((d) => { d.open = true })")
        assert [found[0] for found in re.finditer(faults, page.inner_text("body"))] == [], address
    measured = texts(page, "[aria-label='Latest results'] [data-label=Measured]")
    assert set(measured) >= {shown for _, shown in old_messages.values()}
    assert "format: email" in texts(page, "[data-label=Rules] .tag")
