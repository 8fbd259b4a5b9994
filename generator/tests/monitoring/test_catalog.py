import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = "<img src=x onerror=alert(1)></script>"
FILES = {
    "models/orders.sql": "",
    "models/people.sql": "",
    "contracts/orders.yml": f"description: {HOSTILE}\nowner: {HOSTILE}\nschema: [{{name: amount, type: integer, description: {HOSTILE}}}]",
    "contracts/people.yml": "schema: [{name: faith, type: string, classification: pii, examples: [jedi], enum: [jedi]}]",
    "contracts/draft.yml": "name: ../../up\nstatus: draft\nschema: [{name: a}]",
}


def test_without_a_warehouse_the_contracts_are_still_rendered(workspace, monkeypatch):
    monkeypatch.setattr("accord.dbt.project.process.executable", lambda: None)
    assert "shows no results" in workspace.write(FILES).accord("report", "--output", "site").output
    pages = {
        name: text.decode() for name, text in workspace.snapshot().items() if name.endswith(".html")
    }
    assert len(pages) == 4
    assert all(
        name.startswith("site/") and "<img" not in text and "jedi" not in text
        for name, text in pages.items()
    )


def test_only_an_earlier_catalog_is_replaced(workspace):
    workspace.write(FILES).accord("report", "--offline", "--output", "site")
    workspace.write({"contracts/people.yml": None, "site/contracts/mine.html": "mine"})
    workspace.accord("report", "--offline", "--output", "site")
    assert {path.name for path in workspace.root.glob("site/contracts/[mp]*")} == {"mine.html"}
    workspace.write({"site/index.html": "mine"}).accord(
        "report", "--offline", "--output", "site", code=2
    )


def test_a_browser_searches_and_follows_a_link(workspace):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        (pytest.fail if os.environ.get("ACCORD_REQUIRE_ENGINES") else pytest.skip)(
            "Chromium is not installed."
        )
    workspace.write(FILES).accord("report", "--offline", "--output", "site")
    complaints, requests = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 375, "height": 700}
        )
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((workspace.root / "site/index.html").as_uri())
        page.keyboard.press("/")
        page.keyboard.type("amount")
        assert page.locator(".cards > li:visible a").all_inner_texts() == ["orders"]
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.wait_for_url("**/contracts/orders.html")
        assert page.inner_text(".lead") == HOSTILE
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert complaints == []
    assert {url.partition(":")[0] for url in requests} == {"file"}
