"""A contract's `group` and `access`, and rules that name another project's model."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from workspace import REPOSITORY

GROUPS = "groups: [{name: sales, owner: {name: Sales}}, {name: risk, owner: {name: Risk}}]"
SCHEMA = "schema: [{name: id, type: integer, min: 0}]\n"
PUBLIC = SCHEMA + "dbt: {group: sales, access: public}\n"
FOREIGN = """
    schema:
      - {name: id, type: integer, references: {model: orders, project: finance, field: id}}
    quality:
      - {check: reconcile, with: {model: ledger, project: finance, version: 2}, of: rows}
      - {check: expression, name: paid, sql: "id in (select id from {ref:finance.payments.v3})"}
    dbt: {group: sales, access: public, tags: [mesh]}
"""


@pytest.fixture
def shop(workspace):
    return workspace.write(
        {
            "models/orders.sql": "select 1 as id",
            "models/groups.yml": GROUPS,
            "dependencies.yml": "projects: [{name: finance}]",
        }
    )


def test_group_and_access_go_to_the_model_and_leave_with_the_contract(shop):
    own = "models:\n  - name: orders\n    description: Mine.\n"
    folder = "name: shop\nprofile: shop\nmodels: {+group: risk, +access: private}"
    shop.write({"contracts/orders.yml": PUBLIC, "models/orders.yml": own})
    shop.write({"dbt_project.yml": folder}).accord("generate", "--strict")
    config = shop.entry("models/orders.yml")["config"]
    assert (config["group"], config["access"]) == ("sales", "public")
    assert shop.text("models/orders.yml").count("sales") == 1  # No test takes them.
    assert {"dbt.group", "dbt.access"} <= shop.clauses("orders").keys()

    shop.write({"contracts/orders.yml": SCHEMA}).accord("generate")
    assert not {"group", "access"} & shop.entry("models/orders.yml")["config"].keys()
    shop.write({"contracts/orders.yml": None}).accord("generate")
    assert shop.text("models/orders.yml") == own


def test_the_users_same_setting_is_not_written_twice(shop):
    own = "models:\n  - name: orders\n    access: public\n    group: sales\n"
    shop.write({"contracts/orders.yml": PUBLIC, "models/orders.yml": own})
    shop.accord("generate", "--strict")
    assert not {"group", "access"} & shop.entry("models/orders.yml")["config"].keys()


def _reading(parent):
    return f"schema: [{{name: id, type: integer, references: {parent}}}]\n"


@pytest.mark.parametrize(
    ("files", "place", "words"),
    [
        ({"contracts/orders.yml": SCHEMA + "dbt: {group: sale}"}, "contracts/orders.yml:2", "Did you mean `sales`?"),
        ({"contracts/orders.yml": SCHEMA + "dbt: {access: open}"}, "contracts/orders.yml:2", "public"),
        ({"contracts/orders.yml": SCHEMA + "dbt: {access: private}"}, "contracts/orders.yml:2", "Add `group`"),
        ({"contracts/orders.yml": SCHEMA + "quality: [{check: row_count, min: 1, dbt: {group: sales}}]"}, "contracts/orders.yml:2", "group"),
        ({"models/orders.sql": "{{ config(materialized='ephemeral') }}"}, "contracts/orders.yml:2", "Make it a view"),
        ({"models/orders.sql": "\n{{ config(access='protected') }}\n{{ config(group='sales') }}"}, "models/orders.sql:1", "says `public`"),
        ({"models/orders.yml": "models:\n  - name: orders\n    group: risk"}, "models/orders.yml:3", "says `sales`"),
        ({"models/orders.sql": "{{ config(access='public') }}", "accord.yml": "on_breach: quarantine"}, "models/orders.sql:1", "orders_valid is the public model"),
        ({"models/loans.sql": "{{ config(access='private', group='risk') }}", "contracts/orders.yml": _reading("loans.id")}, "contracts/orders.yml:1", "private to the group `risk`"),
        ({"dependencies.yml": "projects: [finance]", "contracts/orders.yml": _reading("{model: a, project: finance, field: id}")}, "dependencies.yml", "projects: [{name: finance}]"),
        ({"contracts/orders.yml": _reading("ledger.id")}, "contracts/orders.yml:1", "{model: ledger, project: finance}"),
        ({"contracts/orders.yml": _reading("{model: a, project: finanse, field: id}")}, "contracts/orders.yml:1", "Did you mean `finance`?"),
        ({"contracts/orders.yml": _reading("{model: a, project: shop, field: id}")}, "contracts/orders.yml:1", "`shop` has no model called `a`"),
        ({"contracts/orders.yml": _reading("{seed: a, project: finance, field: id}")}, "contracts/orders.yml:1", "Only a model"),
    ],
)  # fmt: skip
def test_what_dbt_would_refuse_is_refused_with_its_place(shop, files, place, words):
    (error,) = shop.write({"contracts/orders.yml": PUBLIC} | files).errors("lint")
    assert error.startswith(place) and words in error


@pytest.mark.parametrize(
    ("files", "left"),
    [
        ({"models/orders.sql": None, "seeds/orders.csv": "id\n1"}, ["dbt.access"]),
        ({"models/orders.sql": None, "models/raw.yml": "sources:\n  - name: raw\n    tables:\n      - name: orders"}, ["dbt.access", "dbt.group"]),
        ({"models/orders.sql": "{{ config(group=var('team')) }}"}, ["dbt.group"]),
    ],
)  # fmt: skip
def test_what_can_not_be_set_is_reported(shop, files, left):
    generated = shop.write({"contracts/orders.yml": PUBLIC} | files).json("generate")
    assert (
        sorted(re.search(r"dbt\.\w+", gap["message"])[0] for gap in generated["not_enforced"])
        == left
    )


def test_quarantine_never_makes_rejected_rows_public(shop):
    folder = "name: shop\nprofile: shop\nmodels: {+access: public}"
    shop.write({"dbt_project.yml": folder, "accord.yml": "on_breach: quarantine"})
    (warning,) = shop.write({"contracts/orders.yml": SCHEMA}).json("generate")["warnings"]
    assert "Other projects can read the rejected rows" in warning["message"]
    assert "access='protected'" in shop.text("models/orders_rejected.sql")

    assert shop.write({"contracts/orders.yml": PUBLIC}).json("generate")["warnings"] == []
    assert shop.entry("models/orders.yml")["config"]["access"] == "protected"
    assert "access='protected'" in shop.text("models/orders_rejected.sql")
    assert "access='public'" in shop.text("models/orders_valid.sql")


def test_another_projects_model_is_not_taken_for_one_of_the_same_name(shop):
    reader = "select * from {{ ref('finance', 'orders') }}"
    twin = "models:\n  - name: orders\n    data_tests:\n      - relationships: {column_name: id, to: \"ref('orders')\", field: id}"
    shop.write({"contracts/orders.yml": FOREIGN, "models/report.sql": reader})
    assert shop.write({"models/orders.yml": twin}).json("generate")["warnings"] == []
    (wait, *_) = shop.entry("models/orders.yml")["config"]["pre_hook"]
    for call in ("'orders')", "'ledger', v=2)", "'payments', v=3)"):
        assert f"ref('finance', {call}" in wait
    assert "accord.references" in shop.text("models/orders.yml")
    shop.write({"accord.yml": "on_breach: quarantine"}).accord("generate")


@pytest.mark.parametrize(("parent", "is_adopted"), [("finance.orders", True), ("orders", False)])
def test_a_test_of_another_projects_model_stands_in_only_for_that(shop, parent, is_adopted):
    own = "models:\n  - name: report\n    data_tests:\n      - relationships: {column_name: id, to: \"ref('finance', 'orders')\", field: id}"
    shop.write({"models/report.sql": "", "models/report.yml": own})
    shop.write({"contracts/report.yml": _reading(f"{parent}.id")}).accord("generate")
    assert ("accord.references" not in shop.text("models/report.yml")) == is_adopted


@pytest.mark.parametrize("format", ["accord", "odcs"])
def test_the_keys_survive_an_export(shop, format):
    shop.write({"contracts/orders.yml": FOREIGN}).accord("generate")
    schema = json.loads((REPOSITORY / "docs/contract.schema.json").read_text())
    Draft202012Validator(schema).validate(shop.yaml("contracts/orders.yml"))
    shop.write({"contracts/orders.yml": shop.accord("export", "orders", "--to", format).stdout})
    shop.accord("generate", "--check")


def test_validate_takes_another_projects_rows_only_from_a_parent(shop):
    contract = _reading("{model: orders, project: finance, field: id}")
    shop.write({"contracts/orders.yml": contract, "own.csv": "id\n1\n", "theirs.csv": "id\n2\n"})
    validate = ("validate", "contracts/orders.yml", "own.csv")
    assert "--parent finance.orders=FILE" in shop.accord(*validate, code=None).output
    shop.accord(*validate, "--parent", "finance.orders=theirs.csv", code=1)
    shop.accord(*validate, "--parent", "finance.orders=own.csv")


@pytest.mark.parametrize(
    ("rule", "is_private"),
    [
        ("check: reconcile, with: {model: pay, project: finance}, of: max, field: id, with_field: salary", True),
        ("check: metric, name: top, sql: 'select max(salary) from {ref:finance.pay}', max: 5", True),
        ("check: reconcile, with: {model: pay, project: finance}, of: rows", False),
    ],
)  # fmt: skip
def test_a_value_from_another_project_may_be_sensitive(shop, rule, is_private):
    shop.write({"contracts/orders.yml": f"{SCHEMA}quality: [{{{rule}}}]"}).accord("generate")
    assert ("private: true" in shop.text("models/orders.yml")) == is_private
