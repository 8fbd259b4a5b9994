"""The gate protects a mart's readers by default: tightening is easy, and weakening is not."""

import json
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.changes.compare import compare
from accord.dbt.drafting.contract import read_draft
from repositories import git

C, S, M = "contracts/orders.yml", "accord.yml", "models/orders.sql"
MART = """version: 1.0.0
consumers: [finance]
schema:
  - {name: id, type: integer}
  - {name: state, type: string, nullable: false, enum: [a, b]}
  - {name: amount, type: integer, min: 0}
  - {name: note}
"""
MINOR = (C, "1.0.0", "1.1.0")
LOOSER = [(C, ", nullable: false, enum: [a, b]", ""), (C, ", min: 0", ""), MINOR]
SOURCE = "sources: [{name: raw, tables: [{name: orders}]}]"
KINDS = {
    "model": ([], "forward"),
    "seed": ([(M, None), ("seeds/orders.csv", "id")], "forward"),
    "snapshot": ([(M, None), ("snapshots/o.sql", "{% snapshot orders %}{% endsnapshot %}")], "forward"),
    "package's model": ([(M, None), (".gitignore", "dbt_packages"), ("dbt_packages/p/dbt_project.yml", "name: p"), ("dbt_packages/p/models/orders.sql", "")], "forward"),
    "source": ([(M, None), ("models/s.yml", SOURCE)], "backward"),
    "stated": ([(C, "schema:", "compatibility: backward\nschema:")], "backward"),
    "stated for all": ([(S, "adapter: duckdb\nchanges: {compatibility: backward}")], "backward"),
}  # fmt: skip


@pytest.fixture
def mart(repo):
    return repo.edit((C, MART))


def found(repo, *flags):
    return {f["id"]: f["verdict"] for f in repo.findings(*flags)}


def rules(*texts):
    return (C, "schema:", f"quality: [{', '.join(texts)}]\nschema:")


def config(settings):
    return (M, f"{{{{ config({settings}) }}}} select 1")


@pytest.mark.parametrize("kind", KINDS)
def test_the_default_follows_the_kind_in_every_command(mart, kind):
    edits, mode = KINDS[kind]
    mart.edit(*edits).commit().write({"old.yml": mart.text(C) + "name: orders"}).edit(*LOOSER)
    code = int(mode == "forward")
    mart.diff(code=code)
    mart.accord("diff", "old.yml", C, code=code)
    assert mart.json("explain")["contracts"][0]["compatibility"] == mode
    mart.write({"old.avsc": mart.accord("export", "old.yml", "--to", "avro").stdout})
    said = mart.accord("export", "orders", "--to", "avro", "--previous", "old.avsc").stderr
    assert ("A reader with it can't" in said) == (mode == "backward")
    assert said.count("The export is not compatible") == 1
    for written in ("odcs", "accord", "avro"):
        text = mart.accord("export", "orders", "--to", written).stdout
        assert ("compatibility" in text) == (kind == "stated")


@pytest.mark.parametrize(
    ("head", "in_manifest", "code"),
    [("", None, 0), ("model: orders\n", None, 1), ("source: raw.orders\n", None, 0), ("", "model", 1), ("", "source", 0)],
)  # fmt: skip
def test_without_a_project_the_contract_or_a_manifest_tells_the_kind(mart, head, in_manifest, code):
    mart.edit((C, head + MART), ("dbt_project.yml", None), (M, None)).commit().edit(*LOOSER)
    node = {"unique_id": "x.shop.orders", "name": "orders", "resource_type": in_manifest}
    manifest = {"nodes": {"x.shop.orders": node}, "sources": {}, "exposures": {}}
    mart.write({"m.json": json.dumps(manifest)})
    mart.diff(*(["--manifest", "m.json"] if in_manifest else []), code=code)


def test_the_default_holds_after_the_base_branch_has_moved_on(mart):
    git(mart.commit().top, "branch", "work")
    git(mart.commit().top, "checkout", "work")
    assert mart.edit(*LOOSER).blockers() == {"major-not-raised"}


def test_the_default_is_no_change_when_it_is_stated_or_a_draft_comes_into_force(mart):
    mart.edit((C, MART + "status: draft")).commit()
    assert found(mart.edit((C, MART + "compatibility: forward"))) == {"contract-activated": "fine"}


def test_going_back_to_backward_after_an_upgrade_takes_a_waiver(mart):
    mart.commit().edit((C, MART + "changes: {compatibility: backward}"))
    assert found(mart)["policy-weakened"] == "breaking"
    mart.edit((C, "backward", "backward, waivers: [{change: policy-weakened, reason: Upgrade.}]"))
    mart.diff("--approved-by", "finance", code=0)


KEY = (C, "id, type: integer", "id, type: integer, primary_key: true")
REQUIRED = (C, "id, type: integer", "id, type: integer, nullable: false")
RECONCILED = "{check: reconcile, with: legacy, of: values, key: id, fields: [amount]}"
TIGHTER = {
    "a first key": ([], [KEY], "primary-key-added column-now-required rule-added"),
    "a first key, required too": ([], [KEY, REQUIRED], "primary-key-added column-now-required rule-added"),
    "a first key of two columns": ([], [KEY, (C, "a, b]", "a, b], primary_key: true")], "primary-key-added column-now-required rule-added"),
    "a unique column becomes the key": ([(C, "id, type: integer", "id, type: integer, unique: true, nullable: false")], [(C, "unique: true, nullable: false", "primary_key: true")], "primary-key-added"),
    "a key column is said to be required": ([KEY], [REQUIRED], ""),
    "a key column is no longer said to be": ([KEY, REQUIRED], [(C, "integer, nullable: false", "integer")], ""),
    "a first type": ([], [(C, "note", "note, type: string")], "type-narrowed"),
    "an exact type": ([(C, "note", "note, type: number")], [(C, "number", "'decimal(9,2)'")], "type-narrowed"),
    "a first unit": ([], [(C, "min: 0", "min: 0, unit: EUR")], "unit-added"),
    "a first classification": ([], [(C, "min: 0", "min: 0, classification: internal")], "documentation-changed"),
    "a rule loses its filter": ([rules("{check: not_null, field: id, where: amount > 0}")], [(C, ", where: amount > 0", "")], "rule-tightened"),
    "fewer columns are unique": ([rules("{check: unique, fields: [id, state]}")], [(C, "[id, state]", "[id]")], "rule-added documentation-changed"),
    "a share of NULLs becomes none": ([rules("{check: null_ratio, field: id, max: 5%}")], [(C, MART), REQUIRED], "column-now-required documentation-changed"),
    "more fields are reconciled": ([rules(RECONCILED)], [(C, "[amount]", "[amount, state]")], "rule-added documentation-changed"),
    "a rule that another implies goes": ([rules("{check: range, field: amount, min: -5}")], [(C, MART)], "documentation-changed"),
}  # fmt: skip


@pytest.mark.parametrize("name", TIGHTER)
def test_a_mart_may_promise_more(mart, name):
    base, change, expected = TIGHTER[name]
    findings = found(mart.edit(*base).commit().edit(*change, MINOR))
    assert set(findings) == set(expected.split())
    assert set(findings.values()) <= {"fine", "documentation"}


POSTPONED = ", warn_until: 2031-01-01, reason: A backfill"
BOTH = RECONCILED.replace("[amount]", "[amount, note], with_fields: [a, b]")
LOOK_ALIKES = {
    "a narrower key that only warns": ("{check: unique, fields: [id, state]}", f"{{check: unique, field: id{POSTPONED}}}"),
    "a required column that only warns": ("{check: null_ratio, field: id, max: 5%}", f"{{check: not_null, field: id{POSTPONED}}}"),
    "a required column for a floor on NULLs": ("{check: null_ratio, field: id, min: 5%}", "{check: not_null, field: id}"),
    "more fields with a tolerance": (RECONCILED, RECONCILED.replace("[amount]", "[amount, state], tolerance: 1")),
    "fewer fields": (RECONCILED.replace("[amount]", "[amount, state]"), RECONCILED),
    "fields that swap partners": (BOTH, BOTH.replace("amount, note", "note, amount")),
    "a reference that swaps partners": tuple(f"{{check: references, fields: [{fields}], to: legacy, to_fields: [a, b]}}" for fields in ("id, amount", "amount, id")),
}  # fmt: skip


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_a_rule_is_not_replaced_by_one_that_only_looks_as_strict(mart, name):
    old, new = LOOK_ALIKES[name]
    assert "major-not-raised" in mart.edit(rules(old)).commit().edit((C, old, new), MINOR).blockers()  # fmt: skip


def test_a_sources_first_key_is_judged_by_what_it_demands(mart):
    mart.edit(*KINDS["source"][0]).commit().edit(KEY, MINOR)
    assert found(mart)["column-now-required"] == "breaking"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{check: row_count, min: 1}", "{check: row_count, exclusive_min: 0}"),
        ("{check: length, field: state, max: 9}", "{check: length, field: state, exclusive_max: 10}"),
        ("{check: count, of: nulls, field: id, max: 0}", "{check: count, of: nulls, field: id, exclusive_max: 1}"),
        ("{check: range, field: id, min: 0}", "{check: range, field: id, exclusive_min: -1}"),
    ],
)  # fmt: skip
def test_one_bound_written_in_another_way_is_no_change(mart, old, new):
    assert mart.edit(rules(old)).commit().edit((C, old, new)).findings() == []


STEPS = {
    "integer": lambda n: Decimal(n),
    "decimal(6,1)": lambda n: Decimal(n) / 10,
    "date": lambda n: date(2030, 1, 1) + timedelta(n),
}
ENDS = st.fixed_dictionaries(
    {"min": st.integers(-4, -2)},
    optional={"exclusive_min": st.integers(-5, -2), "max": st.integers(2, 4), "exclusive_max": st.integers(2, 5)},
)  # fmt: skip


@given(st.sampled_from(list(STEPS)), ENDS, ENDS)
def test_bounds_are_judged_by_the_values_that_they_allow(data_type, one, other):
    def allowed(ends):
        low = max(ends["min"], ends.get("exclusive_min", -9) + 1)
        return set(range(low, min(ends.get("max", 9), ends.get("exclusive_max", 10) - 1) + 1))

    def contract(ends):
        bounds = {key: str(STEPS[data_type](n)) for key, n in ends.items()}
        return read_draft({"schema": [{"name": "a", "type": data_type, **bounds}]})

    ids = {finding.id for finding in compare(contract(one), contract(other))}
    assert ("range-narrowed" in ids) == bool(allowed(one) - allowed(other))
    assert ("range-widened" in ids) == bool(allowed(other) - allowed(one))


def test_a_bound_on_a_double_is_not_rounded(mart):
    mart.edit((C, "integer, min", "double, min")).commit()
    (_, widened) = mart.edit((C, "min: 0", "exclusive_min: -1")).findings()
    assert widened["message"] == "range on amount: min: 0 -> exclusive_min: -1"


TABLE = "materialized='table'"
PARENT = "models/parent.sql"
UNBLOCKING = {
    "view": config("materialized='view'"),
    "no materialization": (M, "select 1"),
    "Jinja": config("materialized=var('how', 'view')"),
    "post-hook": config(f"{TABLE}, post_hook='update {{{{ this }}}} set amount = -1'"),
    "microbatch": config("materialized='incremental', incremental_strategy='microbatch'"),
    "ephemeral parent": (PARENT, "{{ config(materialized='ephemeral') }} select 1"),
}


@pytest.mark.parametrize("name", UNBLOCKING)
def test_a_model_that_block_no_longer_guards_is_weaker_enforcement(mart, name):
    mart.edit((S, "adapter: duckdb\non_breach: block"), config(TABLE), (PARENT, "select 1"))
    mart.edit(rules("{check: row_count, min: 1}"), (C, "name: note", "name: note, references: parent.id"))  # fmt: skip
    assert mart.commit().edit(config("materialized='incremental'")).findings() == []
    assert found(mart.edit(UNBLOCKING[name]))["enforcement-weakened"] == "breaking"
    assert mart.blockers() == {"major-not-raised", "approval-missing"}
    assert "enforcement-weakened" not in found(mart.commit().edit(config(TABLE)))


@pytest.mark.parametrize(("old", "new"), [("ref:a", "ref:b"), ("source:raw.a", "source:other.a")])
def test_the_relation_that_a_rules_sql_reads_is_part_of_its_meaning(mart, old, new):
    mart.edit(rules(f"{{check: expression, sql: 'id in (select id from {{{old}}})'}}")).commit()
    assert found(mart.edit((C, "select id", "SELECT  id"))) == {}
    assert found(mart.edit((C, old, new)))["sql-changed"] == "breaking"
