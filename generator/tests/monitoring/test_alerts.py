"""Who hears what, and when."""

from datetime import timedelta

import pytest

from histories import day
from servers import web_server


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setattr("accord.monitoring.alerts.services.PAUSES", {})
    with web_server() as web:
        monkeypatch.setenv("ACCORD_WEBHOOK_FORMAT", "json")
        for name in ("SALES", "FINANCE", "OTHER"):
            monkeypatch.setenv(name, f"{web.url}/{name}")
        yield web


@pytest.fixture
def told(shop, web):
    def told(*flags, code=0):
        sent = shop.workspace.json("notify", *flags, code=code)["messages"]
        told.texts = [message["text"] for message in sent]
        return [f"{message['to']} {message['event']}" for message in sent]

    told.route = lambda *routes: shop.workspace.write(
        {"accord.yml": f"notify: {{routes: [{', '.join(routes)}]}}"}
    )
    told.route("{team: sales ops, webhook_env: SALES}", "{team: finance, webhook_env: FINANCE}")
    return told


def test_an_alert_says_what_broke_who_is_affected_and_what_to_run(shop, told):
    settings = shop.workspace.text("accord.yml").replace(
        "{routes", "{catalog_url: 'https://example.com/c/', routes"
    )
    shop.workspace.write({"accord.yml": settings})
    shop.build(1, n_range="fail", sla_volume="warn", small="warn")
    assert told() == ["SALES broken", "FINANCE upstream-broken"]
    assert told.texts[0].splitlines() == [
        "Data contract orders is broken.",
        "- n.range: a fact (limit: a limit), since 2030-01-01 08:00 UTC",
        "- sla.volume: a fact (limit: a limit), since 2030-01-01 08:00 UTC",
        "Also breached: small",
        "Owner: Sales Ops, #sales",
        "Affects: consumer bi, exposure board (cfo), model between, model revenue",
        "Next: See the rows with `accord rows orders`. Mend the data, then run: dbt build --select orders+",
        "Catalog: https://example.com/c/contracts/orders.html",
    ]
    assert told.texts[1].splitlines()[:3:2] == [
        "Upstream of revenue, orders is broken.",
        "It belongs to: Sales Ops, #sales",
    ]
    assert told() == []


@pytest.mark.parametrize(
    ("severity", "expected"),
    [("", ["sla.volume"]), ("severity: warn", ["small", "sla.volume"]), ("severity: error", [])],
)
def test_a_route_chooses_the_lowest_severity(shop, told, severity, expected):
    told.route(f"{{channel: sales, webhook_env: SALES, {severity}}}")
    shop.build(1, sla_volume="warn", small="warn")
    told()
    lines = "".join(told.texts).splitlines()
    assert [line[2:].partition(":")[0] for line in lines if line.startswith("- ")] == expected


def test_a_flapping_rule_is_held_back_by_each_routes_own_count(shop, told):
    told.route("{channel: sales, webhook_env: SALES, after: 2}", "{team: bi, webhook_env: OTHER}", "{team: finance, webhook_env: FINANCE, after: 2}")  # fmt: skip
    heard = []
    for number, verdict in enumerate(("fail", "pass", "fail", "fail"), 1):
        shop.build(number, n_range=verdict)
        heard.append(told())
    assert heard == [["OTHER broken"], ["OTHER recovered"], ["OTHER broken"], ["SALES broken", "FINANCE upstream-broken"]]  # fmt: skip


@pytest.mark.parametrize(
    ("edit", "results", "said"),
    [
        ((", min: 0", ""), {}, "n.range was removed while it was breached"),
        (("min: 0}]\nquality: [", "}]\nquality: [{check: range, field: n, min: 0, severity: monitor}, "), {}, "n.range now only monitors"),
        (("min: 0", "min: -9"), {"limits": "another limit"}, "n.range was changed, and holds in its new form"),
        (("owner:", "status: retired\nowner:"), {}, "The contract is no longer in force"),
    ],
)  # fmt: skip
def test_a_rule_that_was_changed_has_not_recovered(shop, told, edit, results, said):
    shop.build(1, n_range="fail")
    told()
    shop.edit(*edit)
    shop.build(2, **results)
    position = told().index("SALES changed")
    assert said in told.texts[position] and "recovered" not in "".join(told.texts)


def test_a_missing_day_recovers_only_if_that_day_is_checked_again(shop, told):
    shop.build(2, sla_volume="warn")
    told()
    shop.build(2.25)
    assert told() == ["SALES recovered"]
    shop.build(3, sla_volume="warn")
    told()
    shop.build(4)
    assert told() == ["SALES moved-on"]
    assert "holds for the day 2030-01-03. The day 2030-01-02 broke it" in told.texts[0]
    assert "still missing" in told.texts[0]


def test_a_test_of_the_old_rows_after_a_blocked_build_is_no_recovery(shop, told):
    shop.build(1, build="fail", n_range="fail")
    assert told() == ["SALES broken", "FINANCE upstream-broken"]
    assert "- build" not in told.texts[0]
    shop.build(2, build="fail")
    assert "SALES recovered" not in told() and "holds again" not in "".join(told.texts)


def test_rules_that_cannot_run_are_told(shop, told):
    shop.build(1, n_range="error", small="error")
    assert told() == ["SALES not-checked"]
    assert "2 rules could not run: n.range, small" in told.texts[0]
    shop.build(2)
    assert told() == ["SALES resumed"]


def test_contracts_that_fall_overdue_together_share_a_message(shop, told, monkeypatch, web):
    monkeypatch.setenv("ACCORD_WEBHOOK_URL", web.url)
    told.route()
    shop.build(1)
    shop.warehouse.now = day(5)
    assert told() == ["ACCORD_WEBHOOK_URL overdue"]
    assert told.texts[0].startswith("Data contracts: 2 are overdue.")
    told("--digest")
    assert "- overdue: It was last checked at" in told.texts[0] and "held" not in told.texts[0]
    shop.build(6)
    assert told() == ["ACCORD_WEBHOOK_URL resumed"]


def test_a_mute_holds_back_one_rule_until_it_ends_or_is_lifted(shop, told):
    shop.build(1, n_range="fail")
    mute = ("mute", "orders", "--reason", "Backfill", "--until")
    said = shop.workspace.accord(*mute, "2 Jan 2030", "--rule", "n.range").output
    assert said == "orders: n.range is muted until 2030-01-03 00:00 UTC: Backfill\n"
    assert (told(), shop.status()["status"]) == ([], "broken")
    assert shop.status()["mutes"] == [{"rule": "n.range", "until": "2030-01-03T00:00:00+00:00", "reason": "Backfill"}]  # fmt: skip
    shop.build(2, n_range="fail", at_not_null="fail")
    assert told() == ["SALES broken", "FINANCE upstream-broken"]
    assert "- n.range" not in "".join(told.texts)
    assert shop.workspace.json("unmute", "orders") == {"lifted": 1}
    assert told() == ["SALES broken"]
    assert "has passed" in shop.workspace.accord(*mute, "2030-01-01", code=2).output
    assert "Did you mean `n.range`" in shop.workspace.accord(*mute, "2031-01-01", "--rule", "n_range", code=2).output  # fmt: skip


def test_an_alert_that_never_arrived_is_told_with_its_ending(shop, told, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setenv("SALES", "")
        shop.build(1, n_range="fail")
        assert told(code=1) == ["SALES broken", "FINANCE upstream-broken"]
        assert told(code=1) == ["SALES broken"]
    shop.build(2)
    assert "SALES recovered" in told()
    assert "Its alert could not be delivered, and said: n.range: a fact" in "".join(told.texts)


def test_what_format_1_told_is_not_told_again_but_a_hidden_breach_is(shop, told):
    told.route("{channel: sales, webhook_env: SALES}")
    shop.build(1, n_range="fail")
    blank = dict.fromkeys(("node_id", "relation_name", "sent_at", "about", "incident_key"))
    old = {"subject": "orders v0", "destination": "SALES", "state": "broken"}
    shop.warehouse.stored["alerts"].append(blank | old | {"written_at": str(shop.warehouse.now)})
    shop.build(2, n_range="fail", at_not_null="fail")
    assert told() == ["SALES broken"]
    assert "- at.not_null" in told.texts[0] and "- n.range" not in told.texts[0]
    shop.build(3, at_not_null="fail")
    assert told() == ["SALES partly-recovered"]


def test_routes_sunsets_and_the_digest(shop, told, monkeypatch, web):
    monkeypatch.setenv("ACCORD_WEBHOOK_URL_SALES_OPS", f"{web.url}/team")
    told.route("{channel: sales, webhook_env: SALES}", "{team: bi, email: bi@example.com}", "{channel: sales, key_env: KEY, webhook_env: OTHER}")  # fmt: skip
    shop.edit("owner:", "sunset: 2030-01-15\nowner:")
    shop.build(1)
    places = ["ACCORD_WEBHOOK_URL_SALES_OPS", "SALES", "bi@example.com"]
    assert told("--dry-run") == [f"{place} sunset" for place in places]
    assert told("--dry-run", "--digest")[:3] == [f"{place} digest" for place in places]
    assert told.texts[0].splitlines()[1] == "Every rule held."


@pytest.mark.parametrize(
    ("route", "said"),
    [
        ("{team: a}", "A route needs"),
        ("{team: a, format: teams, key_env: K}", "and `format: airflow` take a key"),
            ("{team: a, webhook_env: A, format: airflow}", "and `dag` go together"),
            ("{team: a, webhook_env: A, dag: d}", "and `dag` go together"),
            ("{team: a, webhook_env: A, format: airflow, dag: ../d}", "not a DAG's id"),
            ("{team: a, format: airflow, dag: d, key_env: K}", "needs `webhook_env`"),
            ("{webhook_env: A, format: airflow, dag: d}", "A route needs `team`"),
            ("{team: a, webhook_env: A, format: airflow, dag: d, remind_every: 1h}", "takes no `remind_every`"),
            ("{webhook_env: A, format: otlp, after: 2}", "takes no `after`"),
            ("{team: a, webhook_env: A, rules: []}", "List a rule's id"),
        ("{team: a, webhook_env: A, headers_env: {Authorization: Bearer x}}", "name of an environment variable"),
        ("{team: a, webhook_env: A, severity: monitor}", "is not a severity"),
    ],
)  # fmt: skip
def test_a_bad_route_is_refused_with_its_place(shop, told, route, said):
    told.route(route)
    (error,) = shop.workspace.errors("notify")
    assert error.startswith("accord.yml:1:") and said in error


SKIPPED = {"build": "skipped", "total_range": "skipped"}
UNTESTED = dict.fromkeys(("at_not_null", "n_range", "small", "sla_volume"))


def test_a_build_without_its_tests_is_no_whole_recovery(shop, told):
    shop.build(1)
    shop.build(2, build="fail", **UNTESTED)
    told()
    shop.build(3, **UNTESTED)
    position = told().index("SALES partly-recovered")
    assert "Still unknown: The last build or test left 4 rules unchecked." in told.texts[position]


def test_a_stopped_build_is_told_while_an_older_breach_is_open(shop, told):
    shop.build(1, n_range="fail")
    told()
    shop.build(2, build="fail", **UNTESTED)
    assert told() == ["SALES broken"] and "- build: " in told.texts[0]


@pytest.mark.parametrize(
    ("trouble", "events"),
    [
        ({"build": "error"}, ["SALES build-failed", "FINANCE upstream-failed"]),
        ({"n_range": "error"}, ["SALES not-checked", "FINANCE upstream-failed"]),
        ({"n_range": "fail"}, ["SALES broken", "FINANCE upstream-broken"]),
    ],
)
def test_what_dbt_skipped_is_not_blamed_but_falls_overdue(shop, told, trouble, events):
    shop.build(1)
    shop.warehouse.run(2, "orders", **dict.fromkeys(UNTESTED, "pass") | trouble)
    shop.warehouse.run(2, "revenue", **SKIPPED)
    assert told() == events
    shop.warehouse.run(2.1, "orders", **dict.fromkeys(UNTESTED, "pass"))
    assert [event for event in told() if "FINANCE" in event] == ["FINANCE upstream-cleared"]
    shop.warehouse.run(3, "orders", **dict.fromkeys(UNTESTED, "pass"))
    assert told() == ["FINANCE overdue"]


@pytest.mark.parametrize(("teams", "paged"), [(["finance"], "finance"), (["finance", "sales"], "sales")])  # fmt: skip
def test_a_stopped_job_pages_the_first_owner_who_has_a_pager(shop, told, monkeypatch, teams, paged):
    route = "{{channel: {0}, key_env: {0}, webhook_env: {1}}}".format
    told.route(*(route(team, team.upper()) for team in teams))
    shop.build(1)
    shop.warehouse.now = day(5)
    assert [event for event in told("--dry-run") if "no dest" not in event] == [f"{paged} overdue"]


def test_a_warning_that_is_not_sent_leaves_the_notice_from_upstream(shop, told):
    shop.workspace.write({"contracts/revenue.yml": "owner: finance\nschema: [{name: total}]\nquality: [{check: not_null, name: own, field: total, severity: warn}]"})  # fmt: skip
    shop.build(1, n_range="fail")
    shop.warehouse.run(1.1, "revenue", own="warn")
    assert told() == ["SALES broken", "FINANCE upstream-broken"]


def test_changing_a_failing_rule_clears_nothing_until_it_has_run(shop, told):
    shop.build(1, n_range="fail")
    told()
    shop.warehouse.results["model.shop.orders", "accord_orders__n_range"][0]["fingerprint"] = "old"
    assert (shop.status()["reason"], told()) == ("contract-changed", [])


def test_a_contract_that_no_job_runs_falls_overdue(shop, told):
    shop.warehouse.run(1, "orders", **dict.fromkeys(UNTESTED, "pass"))
    assert told() == []
    shop.warehouse.run(3, "orders", **dict.fromkeys(UNTESTED, "pass"))
    assert told() == ["FINANCE overdue"] and "has never been checked" in told.texts[0]
    shop.build(4)
    assert told() == ["FINANCE resumed"]


def test_a_run_without_an_end_is_told_after_two_hours_or_the_grace(shop, told):
    shop.build(1)
    shop.warehouse.start(2, "orders")
    shop.warehouse.now += timedelta(minutes=119)
    assert told() == []
    assert told("--grace", "1h", "--dry-run") == ["SALES interrupted"]
    shop.warehouse.now += timedelta(minutes=1)
    assert told("--grace", "3h") == []
    assert told() == ["SALES interrupted"]
    assert "It is still running, or it was killed." in told.texts[0]
    assert told("--grace", "3h") == []
    shop.build(3)
    assert told() == ["SALES resumed"]


def test_rows_that_wait_for_their_tests_are_told_of_after_the_grace(shop, told):
    shop.build(1)
    shop.warehouse.run(2, "orders")
    assert told() == told("--grace", "2h") == []
    assert told("--grace", "30m") == ["SALES not-checked"]
    assert told() == []
    shop.build(2.1)
    assert told("--grace", "30m") == ["SALES resumed"]


def test_a_recovery_is_whole_while_the_next_build_runs(shop, told):
    shop.build(1, n_range="fail")
    told()
    shop.build(2)
    shop.warehouse.start(2.5, "orders")
    assert "SALES recovered" in told()


def test_a_route_with_rules_hears_only_of_those_and_the_default_hears_the_rest(
    shop, told, web, monkeypatch
):
    monkeypatch.setenv("ACCORD_WEBHOOK_URL", web.url)
    told.route("{channel: sales, webhook_env: SALES, rules: [volume, small]}")
    shop.build(1, n_range="fail", sla_volume="warn", small="warn")
    assert told() == ["ACCORD_WEBHOOK_URL broken", "SALES missed"]
    lines = told.texts[1].splitlines()
    assert [line.partition(":")[0] for line in lines if line[0] == "-"] == [
        "- small",
        "- sla.volume",
    ]
    shop.warehouse.run(1.1, "orders", build="error")
    assert told() == ["ACCORD_WEBHOOK_URL build-failed"]
    shop.build(1.2, n_range="fail")
    assert "SALES partly-recovered" in told()
    assert told("--digest") == ["ACCORD_WEBHOOK_URL digest"]


def test_two_routes_to_one_place_add_up_and_repeat_nothing(shop, told):
    told.route(
        "{channel: sales, webhook_env: SALES, rules: [n.range]}",
        "{channel: sales, webhook_env: SALES, rules: [range]}",
        "{team: finance, webhook_env: FINANCE, rules: [range]}",
    )
    shop.build(1, n_range="fail", small="warn", at_not_null="fail")
    assert told(code=1) == ["no destination broken", "SALES broken"]
    assert "- at.not_null" in told.texts[0] and "- n.range" not in told.texts[0]
    assert [line[:7] for line in told.texts[1].splitlines() if line[0] == "-"] == [
        "- n.ran",
        "- small",
    ]


def test_a_misspelt_rule_is_named(shop, told):
    told.route("{channel: sales, webhook_env: SALES, rules: [completness, n.range]}")
    (warning,) = shop.workspace.json("notify")["warnings"]
    assert warning["file"] == "accord.yml" and "Did you mean `completeness`?" in warning["message"]
