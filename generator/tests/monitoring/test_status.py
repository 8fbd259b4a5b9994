"""States, reasons, uptime and scores."""

import re
from datetime import timedelta
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from accord.monitoring.cadence import cadence_of
from accord.monitoring.history import Outcome, Run
from histories import START, day


def state(contract):
    return contract["status"], contract["reason"]


@pytest.mark.parametrize(
    ("second_day", "expected"),
    [
        ({}, ("valid", None)),
        ({"small": "warn"}, ("warning", None)),
        ({"n_range": "fail", "small": "skipped"}, ("broken", None)),
        ({"n_range": "skipped", "small": "warn"}, ("unknown", "not-tested")),
        ({"n_range": "error"}, ("unknown", "not-tested")),
        ({"build": "error", "n_range": "skipped"}, ("unknown", "build-failed")),
        ({"build": "skipped"}, ("unknown", "build-failed")),
        ({"build": "error", "n_range": "fail"}, ("broken", None)),
    ],
)
def test_states_and_reasons(shop, second_day, expected):
    assert state(shop.status()) == ("unknown", "never-run")
    shop.build(1)
    shop.build(2, **second_day)
    assert state(shop.status()) == expected


def test_five_days_of_silence_are_overdue_and_cost_uptime_for_a_month(shop):
    for number in range(1, 11):
        shop.build(number)
    shop.warehouse.now = day(11) + timedelta(hours=11)
    assert (state(shop.status()), shop.status()["uptime"]) == (("valid", None), 1)
    shop.warehouse.now = day(15)
    silent = shop.status()
    assert (state(silent), silent["score"]) == (("unknown", "overdue"), None)
    assert (silent["uptime"], silent["since"]) == (10 / 15, "2030-01-11T20:00:00+00:00")
    shop.workspace.accord("status", code=1)
    shop.workspace.accord("status", "--fail-on", "broken, warning")
    assert (
        "Did you mean `unknown`"
        in shop.workspace.accord("status", "--fail-on", "unknwn", code=2).output
    )
    shop.build(16)
    assert (state(shop.status()), shop.status()["uptime"]) == (("valid", None), 11 / 16)


def test_a_contract_or_the_settings_say_how_often_to_check(shop):
    shop.build(1)
    shop.workspace.write({"accord.yml": "checked_every: 30 minutes"})
    shop.edit("sla: {", "sla: {checked_every: 2 hours, ")
    assert [shop.status(name)["reason"] for name in ("orders", "revenue")] == [None, "overdue"]


@given(st.lists(st.integers(1, 24 * 40), max_size=40), st.integers(0, 24 * 60))
def test_patience_follows_the_longest_gap_and_silence_is_never_full_uptime(gaps, hours):
    times = [START + timedelta(hours=sum(gaps[:count])) for count in range(len(gaps) + 1)]
    runs = [Run(time, Outcome.PASSED) for time in times]
    now = times[-1] + timedelta(hours=hours)
    found = cadence_of(runs, None, now)
    recent = [time for time in times if time >= times[-1] - timedelta(days=30)]
    longest = max((end - start for start, end in pairwise(recent)), default=timedelta())
    assert found.patience == max(1.5 * longest, timedelta(hours=36))
    assert found.good == sum(time > now - timedelta(days=30) for time in times)
    if now - times[-1] > found.patience:
        assert found.uptime < 1


def test_what_is_upstream_counts_through_models_without_a_contract(shop):
    shop.build(1)
    shop.build(2, n_range="fail")
    revenue = shop.status("revenue")
    assert state(revenue) == ("warning", "upstream-broken")
    assert [(u["name"], u["owner"]["team"]) for u in revenue["upstream"]] == [
        ("orders", "Sales Ops")
    ]
    shop.warehouse.run(3, "revenue", build="skipped", total_range="skipped")
    assert state(shop.status("revenue")) == ("unknown", "upstream-broken")
    shop.warehouse.run(4, "staged", build="error")
    assert shop.status("revenue")["failed_builds"] == ["staged"]
    assert (
        "build-failed: staged failed to build."
        in shop.workspace.accord("status", "revenue", code=1).output
    )


def test_broken_since_stays_while_one_rule_takes_over_from_another(shop):
    shop.build(1, n_range="fail")
    shop.build(2, at_not_null="fail")
    assert shop.status()["since"] == day(1).isoformat()
    shop.build(3)
    assert shop.status()["mean_seconds_to_recovery"] == 2 * 86400


def test_every_format_gives_the_same_score(shop):
    shop.build(1, n_range="fail")
    orders = shop.status()
    assert orders["score"] == 75
    assert orders["dimensions"] == dict.fromkeys(("uniqueness", "consistency", "timeliness", "accuracy")) | {"completeness": 100, "validity": 50}  # fmt: skip
    said = "75 (completeness 100, validity 50)"
    assert f"score {said}" in shop.workspace.accord("status", code=1).output
    assert f"orders {said}" in shop.workspace.accord("notify", "--digest", "--dry-run").output

    metrics = shop.workspace.accord("status", "--format", "prometheus", code=1).stdout
    samples = {
        (sample.name.removeprefix("accord_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(metrics)
        for sample in family.samples
    }
    assert samples["contract_score", "orders", "0"] == 75
    assert samples["contract_dimension_score", "orders", "0", "validity"] == 50
    assert samples["contract_status", "orders", "0", "broken"] == 1
    assert samples["contract_reason", "revenue", "0", "upstream-broken"] == 1
    assert samples["contract_checked_timestamp_seconds", "orders", "0"] == day(1).timestamp()
    assert samples["rule_failures", "orders", "0", "n.range"] == 1

    suites = ElementTree.fromstring(
        shop.workspace.accord("status", "--format", "junit", code=1).stdout
    )
    assert [[suite.get(key) for key in ("tests", "failures", "skipped")] for suite in suites] == [
        ["5", "1", "0"],
        ["3", "0", "1"],
    ]


def test_a_fingerprint_follows_the_meaning_alone(shop):
    def fingerprints():
        shop.workspace.accord("generate")
        text = shop.workspace.text("models/orders.yml")
        stated = r"(?s)(accord_orders__(?!scan)\w+|build)\b.*?\b(f[0-9a-f]{9})\b"
        return dict(re.findall(stated, text))

    shop.workspace.write({"models/orders.sql": "{{ config(materialized='table') }}"})
    before = fingerprints()
    # Were this to change, every stored result would count as one for another rule.
    assert before["accord_orders__n_range"] == "fef2bd1b06"
    shop.edit("name: small,", "name: small, description: Few,")
    shop.edit("sla:", "enforcement: {scan: combined, on_breach: block}\nsla:")
    assert fingerprints() == before
    for old, new, name in (
        ("min: 0", "min: 50", "accord_orders__n_range"),
        ("severity: warn", "severity: monitor", "accord_orders__small"),
        ("type: integer", "type: bigint", "build"),
        ("on_breach: block", "constraints: false", "build"),
    ):
        shop.edit(old, new)
        after = fingerprints()
        assert [key for key in after if after[key] != before[key]] == [name]
        before = after


def only(rule):
    """The arguments of a run of one test."""
    return {"build": None, rule: "pass"}


def test_a_job_that_runs_one_rule_does_not_hide_that_the_other_has_stopped(shop):
    for number in (1, 8, 15):
        shop.build(number)
        for later in range(1, 7):
            shop.warehouse.run(number + later, "orders", **only("sla_volume"))
    assert (state(shop.status()), shop.status()["uptime"]) == (("valid", None), 1)
    for number in range(22, 28):
        shop.warehouse.run(number, "orders", **only("sla_volume"))
    orders = shop.status()
    assert (state(orders), orders["checked_at"]) == (("unknown", "overdue"), day(15).isoformat())
    assert orders["uptime"] < 1


@pytest.mark.parametrize("trouble", [{"n_range": "fail"}, {"build": "error"}])
def test_a_run_of_other_rules_is_not_good_while_the_contract_is_broken_or_unbuilt(shop, trouble):
    shop.build(1)
    shop.build(2, **trouble)
    for number in (2.1, 2.2):
        shop.warehouse.run(number, "orders", **only("small"))
    assert (shop.status()["uptime"], shop.status()["since"]) == (1 / 4, day(2).isoformat())
    shop.build(3)
    assert shop.status()["uptime"] == 2 / 5


def test_a_run_without_an_end_is_unknown_and_costs_uptime_once_it_is_given_up(shop):
    shop.build(1)
    shop.warehouse.start(2, "orders")
    running = shop.status()
    assert (state(running), running["uptime"]) == (("unknown", "interrupted"), 1)
    assert running["since"] == day(2).isoformat()
    assert "pass" not in {rule["status"] for rule in running["rules"] if rule["id"] != "build"}
    shop.warehouse.now += timedelta(hours=3)
    assert shop.status()["uptime"] == 1 / 2
    shop.build(3)
    assert (state(shop.status()), shop.status()["uptime"]) == (("valid", None), 2 / 3)


def test_grace_excuses_only_a_short_wait_for_a_run_or_its_tests(shop):
    def excused(grace):
        return shop.workspace.accord("status", "--grace", grace, code=None).exit_code == 0

    assert not excused("1 year")
    shop.build(1)
    shop.warehouse.run(1.25, "orders")
    shop.warehouse.run(1.5, "orders")
    assert "not-tested" in shop.workspace.accord("status", "--grace", "8h").output
    # The wait began with the first build that was not tested.
    assert not excused("6h")
    shop.build(2)
    shop.warehouse.start(2.5, "orders")
    shop.warehouse.now += timedelta(minutes=20)
    assert (excused("30m"), excused("15m")) == (True, False)
    shop.build(3, n_range="fail")
    shop.warehouse.start(3.5, "orders")
    assert not excused("30m")


def test_a_value_from_before_its_column_was_marked_is_withheld(shop):
    shop.edit("quality: [", "quality: [{check: metric, name: top, sql: 'select max(n) from {model}', max: 9}, ")  # fmt: skip
    shop.warehouse.run(1, "orders", measured=98765, top="fail")

    def shown():
        shop.workspace.accord("report", "--output", "site")
        return "98765" in str(shop.status()), "98765" in shop.workspace.text("site/contracts/orders.html").replace(",", "")  # fmt: skip

    assert shown() == (True, True)
    shop.edit("min: 0", "min: 0, pii: true")
    shop.warehouse.results.pop(("model.shop.orders", "build"))
    assert shown() == (False, False)


def test_a_rule_that_has_never_been_able_to_run_gets_one_grace_only(shop):
    shop.build(1, n_range="error")
    shop.workspace.accord("status", "--grace", "2h")
    shop.build(2, n_range="error")
    shop.workspace.accord("status", "--grace", "2h", code=1)


def test_an_unknown_contract_names_its_rules_and_the_likely_cause(shop):
    never = shop.workspace.accord("status", "revenue", code=1).output
    assert "in the history of the target `dev`" in never and "--select +revenue" in never
    assert "never-run: No result is recorded for 1 rule." in never
    assert "1 rule not checked (total.range): no result is recorded" in never
    assert "  build: no result is recorded" in never
    shop.build(1)
    shop.warehouse.run(2, "revenue")
    untested = shop.workspace.accord("status", "revenue", code=1).output
    assert "after `dbt run`" in untested and "1 rule not checked (total.range)" in untested
    shop.warehouse.now = day(9)
    assert "set `checked_every`" in shop.workspace.accord("status", "orders", code=1).output


def test_the_step_after_a_killed_run_builds_the_parents_too(shop):
    shop.build(1)
    shop.warehouse.start(2, "revenue")
    assert "run: dbt build --select +revenue\n" in shop.workspace.accord("status", code=1).output


def test_an_edit_in_the_checkout_is_not_simply_sent_to_the_target(shop):
    shop.build(1)
    shop.warehouse.amend("orders", "n_range", fingerprint="another")
    said = shop.workspace.accord("status", "orders", code=1).output
    assert "contract-changed: The contract here has changed since 1 rule last ran." in said
    assert "Check out the commit that this target was built from. Or, if" in said


def test_a_suggested_command_runs_on_the_target_that_was_asked_for(shop):
    shop.build(1, small="warn")
    step = "See the rows with `accord rows orders{0}`. Mend the data, then run: dbt build --select orders+{0}\n"
    assert step.format("") in shop.workspace.accord("status").output
    assert step.format(" --target dev") in shop.workspace.accord("status", "-t", "dev").output


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("min 0, no offending row", " (limit: min 0)"),
        ("no offending row", ""),
        ("min 0, tolerance 2", " (limit: min 0, tolerance 2)"),
    ],
)
def test_a_stored_limit_is_shown_plainly_and_stays_whole_in_json(shop, stored, shown):
    shop.warehouse.run(1, "revenue", limits=stored, total_range="fail")
    output = shop.workspace.accord("status", "revenue", code=1).output
    assert f"fail total.range: a fact{shown}, since" in output
    assert shop.status("revenue")["rules"][0]["limit"] == stored
    for flags in ([], ["--digest"]):
        told = shop.workspace.accord("notify", "--dry-run", *flags, code=None).output
        assert re.search(rf"- total.range: a fact{re.escape(shown)}[,;] ", told)
    shop.workspace.accord("report", "--output", "site")
    page = shop.workspace.text("site/contracts/revenue.html")
    limit = shown.removeprefix(" (limit: ").removesuffix(")")
    assert f'<td data-label="Limit">{limit}</td>' in page and "no offending row" not in page
    # The list of breaches and the chart each state the limit.
    assert re.findall(r"Limit: (.*?)\.", page) == ([limit, limit] if limit else [])


def test_a_project_without_a_contract_in_force_is_told_so(shop):
    shop.workspace.write({"contracts/orders.yml": None, "contracts/revenue.yml": None})
    assert "No contract in force was found" in shop.workspace.accord("status").output
    assert "Draft some with `accord import`" in shop.workspace.accord("generate").output
