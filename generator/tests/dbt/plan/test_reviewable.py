"""What `generate` writes is short, states each rule once, and follows only the contract's meaning."""

import itertools
import json
import re

import pytest
import yaml

from accord.selfcheck.suite import cases

MODES = list(itertools.product(("separate", "combined"), ("fail", "block", "quarantine")))
TABLE = "{{ config(materialized='table') }} select 1"
# The lines of YAML and SQL that release format 2 wrote for the 40-rule model.
RELEASED_LINES = {"fail": (291, 182), "block": (337, 228), "quarantine": (339, 230)}


def forty_rules():
    columns = [{"name": "id", "type": "integer", "unique": True}]
    columns += [{"name": f"n{n}", "type": "integer", "min": 0, "max": 100} for n in range(10)]
    columns += [{"name": f"s{n}", "type": "text", "enum": ["a", "b", "c"]} for n in range(9)]
    return {"schema": [column | {"nullable": False} for column in columns]}


def generated(workspace, contract, scan, on_breach, sql=TABLE):
    settings = f"adapter: duckdb\nscan: {scan}\non_breach: {on_breach}\n"
    workspace.write({"accord.yml": settings, "models/m.sql": sql, "contracts/m.yml": contract})
    workspace.accord("generate")
    files = workspace.snapshot().items()
    return {name: text.decode() for name, text in files if re.match(r"models/m(_|\.yml)", name)}


@pytest.mark.parametrize(("scan", "on_breach"), MODES)
def test_each_rule_is_stated_once_and_the_files_have_not_grown(workspace, scan, on_breach):
    text = "".join(generated(workspace, yaml.safe_dump(forty_rules()), scan, on_breach).values())
    assert len(re.findall(r"\bmax'?: 100\b", text)) == 10
    assert len(re.findall(r"\[a, b, c]|\['a', 'b', 'c']", text)) == 9
    assert text.count("\n") <= RELEASED_LINES[on_breach][scan == "combined"]


@pytest.mark.parametrize(("scan", "on_breach"), MODES)
def test_a_contracts_comments_and_layout_change_nothing(workspace, scan, on_breach):
    contract = forty_rules() | {"quality": [{"check": "row_count", "min": 1}]}
    before = generated(workspace, yaml.safe_dump(contract), scan, on_breach)
    for text in (
        "# A comment\n\n" + yaml.safe_dump(contract).replace("\n- ", "\n\n# Another\n- "),
        yaml.safe_dump(contract, sort_keys=False, default_flow_style=None),
        json.dumps(contract),
    ):
        assert generated(workspace, text, scan, on_breach) == before


@pytest.mark.parametrize(("scan", "on_breach"), MODES)
def test_no_line_is_too_long_and_each_test_has_a_description(workspace, scan, on_breach):
    names = [f"balance_transaction_amount_in_reporting_currency_{n}" for n in range(30)]
    wide = {
        "schema": [{"name": name, "type": "decimal(12,2)", "min": 0, "max": 9} for name in names],
        "quality": [
            {"check": "unique", "fields": names[:6], "where": f"{names[7]} > 0"},
            {"check": "enum", "field": names[0], "values": list(range(200)), "tolerance": "1%"},
        ],
    }
    workspace.write({"contracts/wide.yml": yaml.safe_dump(wide)})
    workspace.write({"models/wide.sql": "{{ config(materialized='incremental') }} select 1"})
    workspace.write({"models/keys_empty.sql": TABLE, "models/pairs_empty.sql": TABLE})
    for case in cases():
        workspace.write({f"contracts/{case.name}.yml": case.contract, f"models/{case.name}.sql": TABLE})  # fmt: skip
    generated(workspace, yaml.safe_dump(forty_rules()), scan, on_breach)

    texts = [text.decode() for name, text in workspace.snapshot().items() if "contracts/" not in name]  # fmt: skip
    assert [line for text in texts for line in text.splitlines() if len(line) > 160] == []
    tests = re.findall(r"- accord\.\w+:.*\n.*\n *(\w+): \S", "".join(texts))
    assert set(tests) == {"description"}


@pytest.mark.parametrize(
    ("adapter", "materialized", "is_tested"),
    [
        ("postgres", "table", False),
        ("trino", "table", True),
        ("postgres", "view", True),
        ("postgres", "incremental", True),
        ("duckdb", "table", True),
        ("redshift", "table", True),
        ("[postgres, duckdb]", "table", True),
    ],
)
def test_no_test_repeats_a_size_that_the_warehouse_holds(workspace, adapter, materialized, is_tested):  # fmt: skip
    columns = "[{name: a, type: varchar(500)}, {name: b, type: varchar(500), max_length: 9}]"
    workspace.write(
        {
            "accord.yml": f"adapter: {adapter}",
            "models/m.sql": f"{{{{ config(materialized='{materialized}') }}}}",
            "contracts/m.yml": f"schema: {columns}",
        }
    ).accord("generate", "--strict")
    assert ("accord_m__a_length" in workspace.text("models/m.yml")) == is_tested
    assert "accord_m__b_length" in workspace.text("models/m.yml")
    assert "dbt model contract" in workspace.clauses("m")["schema.a.type"]["enforced_by"]


def test_explain_and_the_catalog_name_the_mode_that_blocks_and_not_its_hook(workspace):
    workspace.write(
        {
            "accord.yml": "adapter: duckdb\non_breach: block",
            "models/m.sql": TABLE,
            "contracts/m.yml": "schema: [{name: a, type: integer, min: 0}]",
        }
    ).accord("generate")
    mode, clauses = "block (before rows are published)", workspace.clauses("m")
    assert mode in clauses["schema.a.min"]["enforced_by"]
    assert clauses["enforcement.on_breach"]["enforced_by"] == [mode]
    workspace.accord("report", "--offline", "--output", "site")
    for shown in (workspace.accord("explain").output, workspace.text("site/contracts/m.html")):
        assert mode in shown and "audit" not in shown
    assert "{{ accord.audit(blocks=1) }}" in workspace.text("models/m.yml")


def test_generate_says_what_to_change_once_dbt_wants_another_syntax(workspace, monkeypatch):
    def warnings(version):
        monkeypatch.setattr("accord.dbt.project.process.core_version", lambda: version)
        return [warning["message"] for warning in workspace.json("generate")["warnings"]]

    workspace.write({"models/m.sql": TABLE, "contracts/m.yml": "schema: [{name: a, min: 0}]"})
    assert warnings((1, 10, 4)) == warnings((1, 10, 4)) == []
    (said,) = warnings((1, 11, 0))
    assert "wants `test_syntax: arguments`" in said
    workspace.write({"accord.yml": "test_syntax: arguments"})
    assert warnings((1, 11, 0)) == []


def test_explain_says_that_only_a_views_definition_is_guarded(workspace):
    contract = "schema: [{name: a, type: integer, min: 0}]"
    workspace.write(
        {"accord.yml": "on_breach: block", "models/m.sql": "", "contracts/m.yml": contract}
    )
    reason = workspace.clauses("m")["enforcement.on_breach"]["reason"]
    assert "Only the view's definition is guarded" in reason
