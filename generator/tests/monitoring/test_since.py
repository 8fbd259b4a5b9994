"""A contract is never said to have been in its state at a time when `status` said another."""

import random
from datetime import datetime, timedelta

import pytest

from histories import day

RULES = ("at_not_null", "n_range", "small", "sla_volume")


def orders(**statuses):
    return lambda shop, number: shop.warehouse.run(number, "orders", **statuses)


def build(**statuses):
    return lambda shop, number: shop.build(number, **statuses)


def wait(shop, number):
    shop.warehouse.now = day(number) + timedelta(hours=13)


EVENTS = {
    "good": build(),
    "warn": build(small="warn"),
    "fail": build(n_range="fail"),
    "small fails": build(small="fail"),
    "rule crashes": build(n_range="error"),
    "build crashes": orders(build="error"),
    "skipped": orders(build="skipped", **dict.fromkeys(RULES, "skipped")),
    "dbt run": orders(),
    "dbt test": orders(build=None, **dict.fromkeys(RULES, "pass")),
    "one test": orders(build=None, sla_volume="pass"),
    "revenue": lambda shop, number: shop.warehouse.run(number, "revenue", total_range="pass"),
    "killed": lambda shop, number: shop.warehouse.start(number, "orders"),
    "nothing": wait,
}


@pytest.mark.parametrize(
    ("days", "name", "state", "since"),
    [
        ("good, good, good", "orders", "valid", 1),
        # The other rules were overdue before the third day.
        ("good, one test, good", "orders", "valid", 3),
        ("good, dbt run, good, good", "orders", "valid", 3),
        ("good, dbt run, one test, dbt test", "orders", "valid", 4),
        ("good, build crashes, good, good", "orders", "valid", 3),
        ("good, build crashes, dbt test, good", "orders", "valid", 4),
        ("dbt test, warn, warn", "orders", "warning", 2),
        ("good, skipped, good, good", "orders", "valid", 3),
        ("good, rule crashes, good, good", "orders", "valid", 3),
        ("good, killed, good, good", "orders", "valid", 3),
        ("good, nothing, good, good", "orders", "valid", 3),
        ("good, fail, good, good", "revenue", "valid", 3),
        ("good, build crashes, revenue, good", "revenue", "valid", 4),
        ("warn, warn", "orders", "warning", 1),
        ("warn, dbt run, warn, warn", "orders", "warning", 3),
        ("small fails, warn, warn", "orders", "warning", 2),
        ("good, fail, fail", "revenue", "warning", 2),
        ("good, one test, dbt run", "orders", "unknown", 3),
        ("good, rule crashes, rule crashes", "orders", "unknown", 2),
        ("good, fail, rule crashes, dbt run", "orders", "broken", 2),
    ],
)
def test_a_state_begins_after_the_last_time_in_another(shop, days, name, state, since):
    for number, event in enumerate(days.split(", "), 1):
        EVENTS[event](shop, number)
    found = shop.status(name)
    assert (found["status"], found["since"]) == (state, day(since).isoformat())


@pytest.mark.parametrize("seed", range(4))
def test_no_earlier_answer_contradicts_a_later_since(shop, seed):
    chance, number, answers = random.Random(seed), 1, []
    if seed % 2:
        shop.edit("sla: {", "sla: {uptime: 50%, ")
    for event in chance.choices([*EVENTS, *["good"] * 5], k=20):
        number += chance.choice([0.25, 0.25, 1]) + (event == "nothing")
        EVENTS[event](shop, number)
        number += event == "nothing"
        for found in shop.workspace.json("status", code=None)["contracts"]:
            answers.append((shop.warehouse.now, found["name"], found["status"], event))
            since = datetime.fromisoformat(found["since"] or str(shop.warehouse.now))
            states = {state for at, name, state, _ in answers if name == found["name"] and at > since}  # fmt: skip
            assert states <= {found["status"]}, (found["name"], since, answers)


def test_jobs_that_share_the_rules_do_not_restart_the_state_with_each_run(shop):
    shop.build(1)
    for number in range(2, 8):
        for hours, half in enumerate((RULES[:2], RULES[2:])):
            orders(build=None, **dict.fromkeys(half, "pass"))(shop, number + hours / 5)
    (found,) = shop.workspace.json("status", "orders")["contracts"]
    assert (found["status"], found["since"]) == ("valid", None)


def test_a_breached_uptime_is_dated_as_a_rule_too(shop):
    shop.edit("sla: {", "sla: {uptime: 90%, ")
    shop.build(1, n_range="fail")
    shop.build(2)
    (found,) = shop.workspace.json("status", "orders", code=None)["contracts"]
    (uptime,) = (rule for rule in found["rules"] if "uptime" in rule["id"])
    assert uptime["since"] == "2030-01-01T08:00:00+00:00"


def test_what_happened_between_two_checks_is_not_claimed(shop):
    """The history can't show that a contract was edited, and was unknown until the next build."""
    shop.build(1, n_range="fail")
    shop.build(2, n_range="fail")
    assert "(at every check since 2030-01-01 08:00" in shop.workspace.accord("status", "orders", code=1).output  # fmt: skip
    shop.build(3)
    assert "(at every check since 2030-01-03 08:00" in shop.workspace.accord("status", "orders").output  # fmt: skip
    shop.workspace.accord("report", "--output", "site")
    page = shop.workspace.text("site/contracts/orders.html")
    assert "<dt>Valid at every check since</dt><dd>2030-01-03 08:00 UTC</dd>" in page


def test_a_rule_that_was_removed_still_counts_for_the_time_when_it_warned(shop):
    for number, small in ((1, "pass"), (2, "warn"), (3, None)):
        shop.build(number, small=small)
    shop.edit("quality: [{check: range, name: small, field: n, max: 9, severity: warn}]", "")
    assert (shop.status()["status"], shop.status()["since"]) == ("valid", day(3).isoformat())
