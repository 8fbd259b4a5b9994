"""The catalog's files."""

import sys

import pytest

from accord.diagnostics import problem
from accord.monitoring.catalog.prose import advice, prose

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


@pytest.mark.parametrize("flags", [["--offline"], ["--offline", "--target", "prod"], []])
def test_no_profile_is_needed(workspace, monkeypatch, flags):
    monkeypatch.setattr("accord.dbt.project.process.executable", lambda: None)
    monkeypatch.setenv("HOME", str(workspace.root))
    workspace.write(FILES | {"profiles.yml": None})
    assert workspace.json("report", "--output", "site", *flags)["contracts"] == 3
    assert "<code>amount</code>" in workspace.text("site/contracts/orders.html")


def test_backticks_and_commands_become_code_and_everything_else_stays_text():
    assert prose("<b> `a<b` and ``c``") == "&lt;b&gt; <code>a&lt;b</code> and <code>c</code>"
    assert prose("See `net_amount` too", 7) == "See <code>net…</code>"
    assert advice("Run `accord generate`, and then: dbt build --select a.v1+") == (
        "Run <code>accord generate</code>, and then: <code>dbt build --select a.v1+</code>"
    )


def test_only_an_earlier_catalog_is_replaced(workspace):
    workspace.write(FILES).accord("report", "--offline", "--output", "site")
    workspace.write({"contracts/people.yml": None, "site/contracts/mine.html": "mine"})
    workspace.accord("report", "--offline", "--output", "site")
    assert {path.name for path in workspace.root.glob("site/contracts/[mp]*")} == {"mine.html"}
    workspace.write({"site/index.html": "mine"}).accord(
        "report", "--offline", "--output", "site", code=2
    )


def test_pages_say_that_the_warehouse_could_not_be_read(shop, monkeypatch):
    shop.build(1)
    shop.workspace.accord("report", "--output", "site")

    def fail(*_):
        raise problem(None, "dbt failed: password=hunter2")

    monkeypatch.setattr("accord.cli.monitored.read_history", fail)
    shop.workspace.accord("report", "--output", "site")
    for name in ("index", "contracts/orders", "dashboards/board"):
        page = shop.workspace.text(f"site/{name}.html")
        assert "The warehouse could not be read" in page
        assert not [
            text
            for text in ("hunter2", "is recorded", 'badge valid">valid</span>\n</div>')
            if text in page
        ]


def test_the_work_grows_with_the_columns_and_not_their_square(workspace):
    def calls(columns):
        listed = "".join(
            f"  - {{name: c{n}, type: int, min: 0, nullable: false}}\n" for n in range(columns)
        )
        workspace.write({"models/wide.sql": "", "contracts/wide.yml": f"schema:\n{listed}"})
        counted = []
        sys.setprofile(lambda *_: counted.append(None))
        try:
            workspace.accord("report", "--offline", "--output", "site")
        finally:
            sys.setprofile(None)
        return len(counted)

    calls(1)
    small, medium, large = map(calls, (100, 200, 400))
    assert large - medium < 2.1 * (medium - small)


def test_a_stopped_build_is_shown_but_is_not_counted_as_a_rule(shop):
    shop.build(1, build="fail", n_range="fail")
    shop.workspace.accord("report", "--output", "site")
    page = shop.workspace.text("site/contracts/orders.html")
    assert ">3 of 4 rules passed<" in page and "<code>build</code>" not in page
    assert "<strong>The build</strong> was stopped: a fact. Limit: a limit. Since 2030" in page
    assert 'Last build: <span class="badge fail">fail</span>' in page
