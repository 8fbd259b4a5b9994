"""The gate reports each cause once, and the step that it gives works when it is followed."""

import re

import pytest

from repositories import AMOUNT, ORDERS

C, S = "contracts/orders.yml", "accord.yml"
RULES = """name: orders
version: 1.0.0
schema:
  - {name: id, type: integer, primary_key: true}
  - {name: amount, type: integer, min: 0}
  - {name: seen_at, type: timestamp}
  - {name: code, type: string}
quality:
  - {check: expression, sql: amount < 100}
  - {check: expression, sql: amount > id, where: amount > 0}
  - {check: metric, sql: "select sum(amount) from {model}", min: 1}
  - {check: unique, fields: [code, amount]}
  - {check: drift, of: rows, deviations: 3, group_by: amount}
sla: {freshness: {field: seen_at, max_age: 2 hours}}
enforcement: {new_rows: {field: seen_at}}
"""


def ids(repo):
    return sorted(f["id"] for f in repo.findings() if f["verdict"] != "blocker")


@pytest.mark.parametrize(
    ("was", "now", "others"),
    [
        ("", "", []),
        ("< 100", "< 200", ["sql-changed"]),
        ("min: 0}", "min: -9, unit: cents}", ["range-widened", "unit-added"]),
        ("net_amount > 0", "id > 0", ["where-changed"]),
        ("2 hours", "3 hours", ["service-level-weakened"]),
        ("net_amount]", "net_amount], warn_until: 2030-02-01, reason: x", ["enforcement-postponed"]),
    ],
)  # fmt: skip
def test_a_rule_that_only_follows_a_renamed_column_is_no_finding(repo, was, now, others):
    renamed = RULES.replace("amount", "net_amount").replace("seen_at", "last_seen_at")
    repo.edit((C, RULES)).commit().edit((C, renamed.replace(was, now)))
    assert ids(repo) == ["column-renamed", "column-renamed", *others]


def test_a_name_in_sql_that_reads_another_relation_may_be_that_relations(repo):
    rule = "quality: [{check: expression, sql: 'amount in (select amount from {ref:paid})'}]\n"
    repo.edit((C, ORDERS + rule)).commit().edit((C, (ORDERS + rule).replace("amount", "total")))
    assert "sql-changed" in ids(repo)


UNPINNED = ORDERS.replace("version: 1, ", "")
FAX = "  - {name: fax, type: string}\n"


def steps(repo, **flags):
    return {f["id"]: f["remedy"] for f in repo.findings(**flags)}


def test_only_a_blocker_gives_the_version_and_people_see_the_verdicts_names(repo):
    added = "quality: [{check: row_count, min: 1, severity: warn}]\n"
    repo.edit((C, UNPINNED + "compatibility: backward\n")).commit()
    repo.edit((C, FAX, added), (C, "min: 0", "min: -1"))
    assert [name for name, step in steps(repo).items() if "2.0.0" in (step or "")] == ["major-not-raised"]  # fmt: skip
    assert {f["verdict"] for f in repo.findings()} == {"blocker", "breaking", "warning", "fine"}
    shown = {
        "text": ["risky [range-widened]", "safe [warning-rule-added] row_count (min: 1) is added\n  note: The verdicts follow `compatibility: backward`"],
        "markdown": ["**Risky** (`range-widened`", "- Safe: "],
        "github": ["::Risky change to orders", "::Safe change to orders: row_count (min: 1) is added\n"],
        "junit": ["Breaking change to orders", "Risky change to orders", "Safe change to orders"],
    }  # fmt: skip
    for name, parts in shown.items():
        output = repo.diff("--format", name, code=1).stdout
        assert [part for part in parts if part not in output] == [], output


def test_a_looser_limit_is_kept_to_development_in_two_changes(repo):
    repo.edit((C, UNPINNED)).commit().edit((C, "min: 0", "min: -9"))
    assert "`targets`" in steps(repo)["range-widened"]
    relaxed = UNPINNED.replace(", min: 0", "") + "quality: [{check: range, field: amount, min: 0, targets: {ci: {min: -9}}}]\n"  # fmt: skip
    repo.edit((C, relaxed), (S, "adapter: duckdb\ndevelopment_targets: [ci]\n"))
    assert "in a change of its own" in steps(repo)["enforcement-weakened"]
    repo.edit((C, UNPINNED)).diff(code=0)
    repo.commit().edit((C, relaxed)).diff(code=0)


def test_the_steps_to_a_second_major_pass_the_gate(repo):
    old = UNPINNED + "changes: {deprecation_notice: 14 days}\n"
    in_cents = AMOUNT.replace("integer", "bigint")
    found = steps(repo.edit((C, old)).commit().edit((C, AMOUNT, in_cents)))
    name, version, sql = re.findall(r"`(.+?)`", found["major-not-raised"])
    copy = "\n".join([name, version, *old.replace(AMOUNT, in_cents).splitlines()[2:]])
    ending = "\n".join(re.findall(r"`(.+?)`", found["notice-not-given"]))
    repo.edit((C, old + ending), ("contracts/copy.yml", copy), (f"models/{sql}", "select 1"))
    repo.diff(code=0)
    repo.accord("generate")


@pytest.mark.parametrize("successor", ["", AMOUNT.replace("amount", "net_amount")])
@pytest.mark.parametrize("old", [ORDERS, UNPINNED + "changes: {deprecation_notice: 45 days}\n"])
def test_the_steps_that_keep_a_column_until_its_sunset_pass_the_gate(repo, old, successor):
    found = steps(repo.edit((C, old)).commit().edit((C, AMOUNT, successor)))
    assert found.get("notice-not-given", found["major-not-raised"]) == found["major-not-raised"]
    _, deprecated, version = re.findall(r"`(.+?)`", found["major-not-raised"])
    assert ("replaced_by: net_amount" in deprecated) == bool(successor)
    going = AMOUNT.replace("}", f", {deprecated}}}")
    repo.edit((C, old), (C, AMOUNT, going + successor), (C, "version: 1.0.0", version))
    repo.diff(code=0, today="2030-01-08")
    too_soon = steps(repo.commit().edit((C, going, "")))["major-not-raised"]
    assert too_soon.startswith("Keep the column `amount` until its sunset on 2030-")


@pytest.mark.parametrize(
    ("rules", "lacking"), [("", ["not_null, range"]), (", min: 5", ["not_null"]), (", min: 5, required: true", [])]
)  # fmt: skip
def test_a_replacement_is_asked_once_for_the_kinds_of_rule_that_it_lacks(repo, rules, lacking):
    def said():
        found = (f for f in repo.findings() if f["id"] == "replacement-promises-less")
        return [f["message"].rpartition("rules: ")[2] for f in found]

    repo.edit((C, "min: 0}", "min: 0, required: true}")).commit()
    going = "deprecated: {sunset: 2031-01-01, replaced_by: cents}"
    repo.edit((C, "true}", f"true, {going}}}\n  - {{name: cents, type: bigint{rules}}}"))
    assert said() == lacking
    repo.edit((C, "1.0.0", "1.1.0")).diff(code=0)
    repo.commit().edit((C, FAX, ""))
    assert said() == []


def test_a_column_that_only_changes_its_case_cannot_stay_beside_itself(repo):
    found = steps(repo.commit().edit((C, "name: amount", "name: Amount")))
    assert "orders_v2.sql" in found["major-not-raised"]


def test_a_required_column_cannot_gain_a_second_name_where_writers_are_protected(repo):
    repo.edit((C, ORDERS + "compatibility: full\n"), (C, "min: 0", "required: true")).commit()
    found = steps(repo.edit((C, "name: amount", "name: net_amount")))
    assert "orders_v2.sql" in found["major-not-raised"]


RANGE = "{check: range, field: id, max: 9}"
DESCRIBED = f"{UNPINNED}description: Sales.\nquality: [{RANGE}]\n"


@pytest.mark.parametrize(
    ("was", "now", "said"),
    [
        (FAX, "", ["column fax is removed"]),
        (FAX, FAX + "  - {name: at, type: date}\n", ["column at (date) is added"]),
        ("string}", "string, deprecated: {sunset: 2031-01-01}}", ["column fax is deprecated, with its sunset on 2031-01-01"]),
        ("string}", "string, unit: km}", ["unit of fax is set to km"]),
        ("description: Sales.\n", "", ["description is removed, and was Sales."]),
        (", min: 0", "", ["range on amount (min: 0) is removed"]),
        ("min: 0", "min: 0, multiple_of: 5", ["range on amount gains multiple_of: 5"]),
        ("max: 9", "max: 9, targets: {ci: {max: 20}}", ["range on id gains targets: {ci: {max: 20}}"]),
        ("[amount]}]", "[amount]}, bi]", ["consumers gains [bi]"]),
        ("{team: finance, columns: [amount]}", "", ["consumer finance is removed"]),
        ("{team: finance, columns: [amount]}", "bi", ["consumer finance is removed", "consumers gains [bi]"]),
    ],
)  # fmt: skip
def test_what_is_added_or_removed_is_said_once_and_in_words(repo, was, now, said):
    repo.edit((C, DESCRIBED), (S, "adapter: duckdb\ndevelopment_targets: [ci]\n")).commit()
    found = repo.edit((C, was, now)).findings()
    assert [f["message"] for f in found if f["verdict"] != "blocker"] == said


def test_each_waiver_that_is_offered_lifts_its_blocker(repo):
    old = "schema: [{name: id}]\nenforcement: {on_breach: block, constraints: true}\n"
    new = old.replace("block", "fail").replace("true", "false")
    repo.edit((C, old), ("models/orders.sql", "{{ config(materialized='table') }} select 1"))
    found = repo.commit().edit((C, new)).findings()
    waivers = [re.search(r"\{.*\}", f["remedy"])[0] for f in found if f["id"] == "waiver-needed"]
    assert len(set(waivers)) == 2
    repo.edit((C, f"{new}changes: {{waivers: [{', '.join(waivers)}]}}\n")).diff(code=0)


def test_a_deprecated_column_is_not_told_to_be_deprecated(repo):
    going = FAX.replace("}", ", deprecated: {sunset: 2030-02-01}}")
    repo.edit((C, UNPINNED.replace(FAX, going))).commit().edit((C, going, ""))
    assert "2030-02-01" in steps(repo)["column-removed"]
    assert steps(repo, today="2030-02-01")["column-removed"] is None


def test_a_break_that_waits_only_for_approval_is_not_advised_against(repo):
    repo.edit((C, UNPINNED + "changes: {approval_required_from: [bi]}\n")).commit()
    assert "To avoid the break" in repo.edit((C, FAX, "")).diff(code=1).stdout
    assert "To avoid the break" not in repo.edit((C, "1.0.0", "2.0.0")).diff(code=1).stdout


def test_a_column_lost_through_a_star_is_blamed_on_the_parent(repo):
    parent = "models/parent.sql", "select 1 as id, 2 as amount, 'x' as fax"
    repo.edit(parent, ("models/orders.sql", "select * from {{ ref('parent') }}")).commit()
    repo.edit((parent[0], "amount", "total"))
    assert "build the model's parents" in steps(repo)["column-missing-in-sql"]


@pytest.mark.parametrize(
    ("was", "now", "rest", "finding"),
    [
        ("id", "shipment_no", ", primary_key: true}]", "primary-key-changed"),
        ("year", "month", "}]\nquality: [{check: expression, sql: extract(year from now()) > year}]", "sql-changed"),
        ("sum", "total", "}]\nquality: [{check: expression, sql: pay.sum > sum}]", "sql-changed"),
    ],
)  # fmt: skip
def test_a_likely_rename_hides_no_other_change(repo, was, now, rest, finding):
    contract = f"name: orders\nversion: 1.0.0\nschema: [{{name: {was}, type: integer{rest}"
    repo.edit((C, contract)).commit().edit((C, contract.replace(was, now)))
    assert ids(repo) == ["column-renamed", finding]


def test_no_finding_shows_a_sensitive_columns_values(repo):
    column = "{name: illness, type: string, pii: true, enum: [gout], examples: [gout]}"
    contract = f"name: orders\nversion: 1.0.0\nschema: [{column}]"
    repo.edit((C, contract)).commit().edit((C, contract.replace("gout", "gout, mumps")))
    assert ids(repo) == ["documentation-changed", "enum-value-added"]
    said = str(repo.findings())
    assert "2 values (withheld)" in said and "gout" not in said and "mumps" not in said
