"""Follows two guides in the tutorial's project, as test_tutorial.py follows the tutorial."""

import re
from decimal import Decimal

import pytest
import yaml

from test_tutorial import BLOCKS, run, take_steps
from workspace import REPOSITORY

pytestmark = [pytest.mark.engines("duckdb"), pytest.mark.long]


@pytest.fixture
def shop(project):
    files = ("# dbt_project.yml", "-- models/")
    return project.write({text.split()[1]: text for _, text in BLOCKS if text.startswith(files)})


def follow(project, guide, heading, count=None):
    """Takes the steps of the blocks under one heading, or of the first `count` of them."""
    page = (REPOSITORY / "docs/guides" / guide).read_text()
    section = page.split(f"## {heading}\n")[1].split("\n##")[0]
    take_steps(project, re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)[:count])


def test_block_keeps_the_old_rows_and_quarantine_sets_the_bad_row_aside(shop):
    follow(shop, "bad-rows.md", "Block the whole load")
    assert shop.query("select count(*), min(amount) from orders") == [(3, Decimal("12.25"))]

    follow(shop, "bad-rows.md", "Quarantine only the bad rows")
    assert shop.query("select total from revenue") == [(Decimal("55.50"),)]
    assert shop.query("select order_id from orders_rejected") == [(3,)]


def test_a_columns_limit_is_loosened_in_ci_alone_and_the_gate_asks_what_the_guide_says(shop):
    profile = {"target": "prod", "outputs": {"prod": shop.output, "ci": shop.output}}
    refund = shop.text("models/orders.sql").replace("12.25", "-12.25")
    shop.write({"profiles.yml": yaml.safe_dump({"shop": profile}), "models/orders.sql": refund})
    follow(shop, "targets.md", "A rule that differs in development")
    for line in ("git init -b main", "git add .", "git commit -m start", "git branch undeclared"):
        run(shop, line)

    follow(shop, "targets.md", "1. Declare the development targets")
    assert "development-target-added" in shop.accord("diff", "--base", "main").output
    for line in ("git add .", "git commit -m declare"):
        run(shop, line)

    follow(shop, "targets.md", "2. Give the rule its limit for CI", count=2)
    assert shop.dbt("test", code=1).problems == {"accord_orders__amount_range": "fail 1"}
    both_at_once = shop.accord("diff", "--base", "undeclared", code=1).output
    assert "enforcement-weakened" in both_at_once and "major-not-raised" in both_at_once
