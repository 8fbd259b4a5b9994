"""What `generate` must notice, so that nothing passes or leaks unseen."""

import errno
import os
import re
from unittest import mock

import pytest

CONTRACT = "schema: [{name: id, type: integer, min: 0}]"
PEOPLE = """
    schema:
      - {name: id, type: integer}
      - {name: salary, type: integer, classification: pii}
      - {name: home, fields: [{name: zip, type: integer}], classification: pii}
      - {name: job, fields: [{name: grade, type: integer, classification: pii}, {name: desk, type: integer}]}
      - {name: born, type: timestamp, classification: pii}
      - {name: seen, type: timestamp}
"""


def is_private(workspace, clause):
    contract = PEOPLE + f"    {clause}"
    workspace.write({"models/people.sql": "select 1", "contracts/people.yml": contract})
    workspace.accord("generate")
    return "private: true" in workspace.text("models/people.yml")


def metric(sql):
    return f"quality: [{{check: metric, max: 1, sql: '{sql}'}}]"


@pytest.mark.parametrize(
    ("mark", "reason"),
    [
        *((f"classification: {name}", f"classification: {name.lower()}") for name in ("ePHI", "private", "gdpr", "non-pii")),
        *((f"classification: {name}", None) for name in ("Public", "internal", "OPEN", "none", "unclassified")),
        ("tags: [finance, PCI]", "tags: pci"),
        ("tags: sensitive", "tags: sensitive"),
        ("tags: [finance]", None),
        ("pii: true", "pii: true"),
        ("pii: false", None),
        ("x-pii: email", "x-pii: true"),
        ("x-pii: 'false'", None),
        ("meta: {pii: yes}", "meta.pii: true"),
        ("meta: {contains_pii: true}, classification: public", "meta.contains_pii: true"),
        ("meta: {classification: secret}", "meta.classification: secret"),
        ("meta: {contains_pii: false}", None),
    ],
)  # fmt: skip
def test_which_marks_make_a_column_sensitive(workspace, mark, reason):
    contract = f"schema: [{{name: pay, type: integer, {mark}}}]\n"
    contract += metric("select max(pay) from {model}")
    workspace.write({"models/people.sql": "select 1", "contracts/people.yml": contract})
    workspace.accord("generate")
    assert ("private: true" in workspace.text("models/people.yml")) == bool(reason)
    (explained,) = workspace.json("explain")["contracts"]
    assert explained["sensitive"] == ({"pay": reason} if reason else {})
    assert (f"pay is sensitive ({reason})" in workspace.accord("explain").output) == bool(reason)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select max(p.salary) from {model} join people p using (id)", True),
        ('select max("SALARY") from people', True),
        ("select max(b) from people t (a, b)", True),
        ("select max(to_json(p) ->> 2) from people p", True),
        ("select max(to_json(people) ->> 2) from main.people", True),
        ("select * exclude (id) from people", True),
        ("select max(job[''grade'']) from people", True),
        ("select max(p.seen) from {model} join people p using (id)", False),
        ("select count(*) from people", False),
        ("select max(salary) from {model}", False),
    ],
)
def test_a_metric_that_could_reach_another_contracts_secret_is_private(workspace, sql, expected):
    teams = "schema: {id: integer, salary: integer}\n" + metric(sql)
    workspace.write({"models/teams.sql": "select 1", "contracts/teams.yml": teams})
    is_private(workspace, "")
    assert ("private: true" in workspace.text("models/teams.yml")) == expected


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select count(*) from {model}", False),
        ("select sum(id * 2) / count(distinct id) from {model} where id is not null", False),
        ("select max(b) from {model} t (a, b)", True),
        ("select max(id) from {model} as seen (born_at, id)", True),
        ("select max(id) from {model} seen (seen, id)", True),
        ("select max(#2) from {model}", True),
        ("select max(columns(''sal.*'')) from {model}", True),
        ("select * exclude (id) from {model}", True),
        ("select max(to_json(t) ->> ''salary'') from {model} t", True),
        ("select max(to_json(accord_model) ->> ''salary'') from {model}", True),
        ("select max(to_json({model}) ->> ''salary'') from {model}", True),
        ("select max(to_json(id) ->> ''salary'') from {model} id", True),
        ("select max(job[''grade'']) from {model}", True),
        ("select max(zip) from {model}", True),
    ],
)
def test_a_metric_that_could_reach_a_sensitive_column_is_private(workspace, sql, expected):
    assert is_private(workspace, metric(sql)) == expected


def test_a_latency_from_a_sensitive_column_is_private(workspace):
    assert is_private(workspace, "sla: {latency: {from: born, to: seen, max: 1 day}}")


@pytest.fixture
def linked(workspace):
    workspace.write({"models/orders.sql": "select 1 as id", "shared/orders.yml": CONTRACT})
    (workspace.root / "contracts").mkdir()
    (workspace.root / "contracts/team").symlink_to("../shared")
    (workspace.root / "shared/again").symlink_to("../contracts")
    assert workspace.json("generate")["contracts"] == 1
    return workspace


def test_a_link_that_leads_nowhere_deletes_no_test(linked):
    generated = linked.text("models/orders.yml")
    (linked.root / "shared").rename(linked.root / "moved")
    assert (
        "contracts/team:1:1: error: This symbolic link leads nowhere"
        in linked.accord("generate", code=2).output
    )
    assert linked.text("models/orders.yml") == generated


@pytest.mark.parametrize("folder", ["team", "models"])
def test_a_folder_that_cannot_be_listed_deletes_no_test(linked, folder):
    """Root can read any folder, so the system's refusal is played."""

    def refusing(listing):
        def refuse(path):
            if os.path.basename(path) == folder:
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return listing(path)

        return refuse

    generated = linked.text("models/orders.yml")
    with mock.patch.multiple(os, scandir=refusing(os.scandir), listdir=refusing(os.listdir)):
        assert f"{folder}:1:1: error: Permission denied" in linked.accord("generate", code=2).output
    assert linked.text("models/orders.yml") == generated


@pytest.mark.parametrize(
    "hook",
    ["before_begin('select 1')", "[{'sql': 'select 1', 'transaction': false}]", "chosen_hook()"],
)
def test_a_pre_hook_outside_the_transaction_is_no_reason_to_refuse(workspace, hook):
    workspace.write(
        {
            "models/orders.sql": f"{{{{ config(materialized='table', pre_hook={hook}) }}}}",
            "contracts/orders.yml": CONTRACT + "\nenforcement: {on_breach: block}",
        }
    ).accord("generate", "--strict", "--adapter", "redshift")
    assert "accord.audit" in workspace.text("models/orders.yml")


@pytest.mark.parametrize("column", ["type: array<array<integer>>", "items: {items: integer}"])
def test_bigquery_has_no_array_of_arrays(workspace, column):
    files = {
        "models/grid.sql": "select 1",
        "contracts/grid.yml": f"schema: [{{name: a, {column}}}]",
    }
    (error,) = workspace.write(files).errors("generate", "--adapter", "bigquery")
    assert "BigQuery has no array of arrays" in error


def test_postgres_keeps_a_model_contract_that_warns_only_if_asked(workspace):
    contract = "schema: [{name: id, type: uuid}]"
    workspace.write({"models/keys.sql": "select 1", "contracts/keys.yml": contract})
    workspace.accord("generate", "--adapter", "postgres")
    assert "warns of the type uuid" in workspace.clauses("keys")["schema.id"]["reason"]
    workspace.write({"models/keys.sql": "{{ config(contract={'enforced': true}) }} select 1"})
    assert workspace.clauses("keys")["schema.id"]["enforced_by"] == ["dbt model contract"]


def test_quarantine_joins_the_group_and_is_enabled_where_its_model_is(workspace):
    config = "group='hr', schema='restricted', enabled=target.name == 'prod'"
    contract = "schema: [{name: pay, type: int, min: 0, classification: pii}]\nenforcement: {on_breach: quarantine}"
    workspace.write(
        {"models/pay.sql": f"{{{{ config({config}) }}}}", "contracts/pay.yml": contract}
    )
    assert workspace.json("generate")["warnings"] == []
    assert "enabled=target.name == 'prod'" in workspace.text("models/pay_valid.sql")
    assert "group='hr'" in workspace.text("models/pay_valid.sql")


@pytest.mark.parametrize(
    ("hook", "has_constraints"),
    [
        ("alter table {{ this }} add primary key (id)", False),
        ("delete from {{ this }} where id is null", False),
        ("update audit set runs = runs + 1", True),
    ],
)
def test_no_constraint_gets_in_a_post_hooks_way(workspace, hook, has_constraints):
    workspace.write(
        {
            "models/keys.sql": f"{{{{ config(materialized='table', post_hook='{hook}') }}}}",
            "contracts/keys.yml": "schema: [{name: id, type: integer, primary_key: true}]",
        }
    ).accord("generate", "--strict")
    assert ("constraints" in workspace.text("models/keys.yml")) == has_constraints


@pytest.mark.parametrize(
    "rule", ["of: distribution, max_distance: 0.1", "of: max, max_change: 1, group_by: id"]
)
def test_a_mark_withdraws_a_result_that_names_values(workspace, rule):
    def fingerprint(mark):
        contract = (
            f"schema: [{{name: id}}, {{name: at, type: date}}, {{name: pay, type: int{mark}}}]"
        )
        contract += f"\nquality: [{{check: drift, field: pay, per: day, {rule}}}]"
        workspace.write({"models/people.sql": "select 1", "contracts/people.yml": contract})
        workspace.accord("generate")
        return re.findall(r"fingerprint: (\w+)", workspace.text("models/people.yml"))

    assert fingerprint("") != fingerprint(", pii: true")
