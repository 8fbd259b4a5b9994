"""Drift, seasons and `new_rows` without a warehouse: mistakes, the gate, `explain`, `validate`."""

import pytest
import yaml

from accord.selfcheck.suite import NOW

CONTRACT = """name: orders
version: 1.0.0
schema:
  - {name: id, type: integer, unique: true}
  - {name: amount, type: double, min: 0}
  - {name: salary, type: integer, classification: pii}
  - {name: channel, type: string}
  - {name: day, type: date}
"""
ROWS = "check: drift, of: rows, per: day"


def rule(text):
    return f"quality: [{{{text}}}]"


def new_rows(text):
    return f"enforcement: {{new_rows: {{{text}}}}}"


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        (rule(ROWS), "max_change"),
        (rule("check: drift, of: average, field: amount, max_change: 1"), "mean"),
        (rule("check: drift, of: mean, max_change: 1"), "needs `field`"),
        (rule("check: drift, of: mean, field: channel, max_change: 1"), "needs a number"),
        (rule("check: drift, of: distribution, field: channel, max_change: 1"), "`max_distance`"),
        (rule("check: drift, of: distribution, field: channel, max_distance: 1"), "nothing could"),
        (rule("check: drift, of: null_ratio, field: id, max_change: 5"), "nothing could"),
        (rule(f"{ROWS}, field: day, max_change: 1"), "takes no `field`"),
        (rule(f"{ROWS}, max_change: -5%"), "drop the sign"),
        (rule(f"{ROWS}, max_change: 1, periods: 2"), "from 3 to 200"),
        (rule(f"{ROWS}, max_change: 1, season: day"), "must be longer"),
        (rule(f"{ROWS}, max_change: 1, baseline: accepted"), "takes no `per`"),
        (rule("check: drift, of: rows, per: hour, max_change: 1"), "has no hours"),
        (
            rule("check: row_count_delta, max_decrease: 1, season: week, baseline: {relation: a}"),
            "`season` needs",
        ),
        ("sla: {volume: {min: 1, days: [mon-fri]}}", "is not a day"),
        ("sla: {volume: {min: 1, days: []}}", "lists no day"),
        (new_rows("lookback: 1 day"), "field"),
        ("enforcement: {new_rows: day}", "true, false or a mapping"),
        (new_rows("full_check_every: rarely"), "is not a duration"),
        (new_rows("field: dey"), "day"),
        (new_rows("field: amount"), "can't tell which rows are new"),
        (new_rows("field: salary"), "is sensitive"),
        (new_rows("field: id, lookback: 1 day"), "its lookback is one too"),
    ],
)
def test_a_mistake_has_a_place_and_a_fix(workspace, stated, message):
    (error,) = workspace.write({"a.yml": CONTRACT + stated}).errors("lint", "a.yml")
    assert error.startswith("a.yml:9:") and message in error


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        (rule(f"{ROWS}, max_change: 9%"), rule(f"{ROWS}, max_change: 20%"), "rule-loosened"),
        (rule(f"{ROWS}, deviations: 4"), rule(f"{ROWS}, deviations: 3"), "rule-tightened"),
        (rule(f"{ROWS}, deviations: 4"), rule(f"{ROWS}, deviations: 4, periods: 8"), None),
        (rule(f"{ROWS}, deviations: 4"), rule(f"{ROWS}, deviations: 4, season: week"), "rule-changed"),
        ("sla: {volume: {min: 1}}", "sla: {volume: {min: 1, days: [Monday]}}", "service-level-weakened"),
        ("sla: {volume: {min: 1, days: [mon]}}", "sla: {volume: {min: 1, days: [mon, tue]}}", "service-level-strengthened"),
        ("enforcement: {stamp: true}", "", "documentation-changed"),
        ("", new_rows("field: day"), "enforcement-weakened"),
        (new_rows("field: day"), new_rows("field: id"), "enforcement-weakened"),
        (new_rows("field: id, lookback: 9"), new_rows("field: id"), "enforcement-weakened"),
        (new_rows("field: id, lookback: 9"), new_rows("field: id, lookback: 5"), "enforcement-weakened"),
        (new_rows("field: day"), new_rows("field: day, lookback: 1 day"), "enforcement-strengthened"),
        (new_rows("field: day, lookback: 1d"), new_rows("field: day, lookback: 24h"), None),
        (new_rows("field: day"), "", "enforcement-strengthened"),
        ("", "enforcement: {new_rows: true}", "enforcement-weakened"),
        ("", "enforcement: {new_rows: false}", None),
        ("enforcement: {new_rows: true}", new_rows("field: day"), "enforcement-strengthened"),
        ("enforcement: {new_rows: true}", new_rows("full_check_every: never"), "enforcement-weakened"),
        ("enforcement: {new_rows: true}", new_rows("full_check_every: 1 day"), "enforcement-strengthened"),
        ("enforcement: {new_rows: true}", new_rows("full_check_every: 1 week"), None),
        ("", "enforcement: {wait_for_parents: false}", "enforcement-weakened"),
        ("", "enforcement: {wait_for_parents: true}", "enforcement-strengthened"),
        ("", "enforcement: {unfiltered_readers: [audit]}", "enforcement-weakened"),
        ("", "enforcement: {max_rejected: 100%}", "enforcement-weakened"),
        ("", "enforcement: {max_rejected: 50%}", None),
        ("", "enforcement: {quarantine_schema: vault}", "documentation-changed"),
    ],
)  # fmt: skip
def test_the_gate_sees_each_change(workspace, old, new, finding):
    workspace.write({"old/a.yml": CONTRACT + old, "new/a.yml": CONTRACT + new})
    contracts = workspace.json("diff", "old", "new", code=None)["contracts"]
    found = [f["id"] for c in contracts for f in c["findings"] if f["verdict"] != "blocker"]
    assert found == ([finding] if finding else [])


@pytest.mark.parametrize("stated", ["true", "{field: day, full_check_every: never}"])
def test_enforcement_comes_back_whole_from_odcs(workspace, stated):
    others = "wait_for_parents: false, unfiltered_readers: [audit], quarantine_schema: vault"
    workspace.write({"a.yml": CONTRACT + f"enforcement: {{new_rows: {stated}, {others}}}"})
    workspace.write({"a.odcs.yaml": workspace.accord("export", "a.yml", "--to", "odcs").stdout})
    back = yaml.safe_load(workspace.accord("export", "a.odcs.yaml", "--to", "accord").stdout)
    assert back["enforcement"] == workspace.yaml("a.yml")["enforcement"]


def test_explain_says_what_is_read(workspace):
    stated = CONTRACT + new_rows("field: day, lookback: 2 days")
    model = "{{ config(materialized='incremental') }}"
    workspace.write({"contracts/orders.yml": stated, "models/orders.sql": model})
    explained = " ".join(workspace.accord("explain", "orders").output.split())
    assert "at or after the high-water mark less 2 days, or NULL" in explained
    assert "Reads only new rows." in explained and "Compares new rows with all." in explained

    workspace.write({"contracts/orders.yml": CONTRACT + "enforcement: {new_rows: true}"})
    explained = " ".join(workspace.accord("explain", "orders").output.split())
    assert "only the rows that a run writes" in explained and "every 7 days" in explained

    workspace.write({"models/orders.sql": "{{ config(materialized='table') }}"})
    (unmet,) = workspace.json("generate")["not_enforced"]
    assert "keeps its old rows. So all rows are checked." in str(unmet)


def test_a_drift_of_rows_is_left_out_with_the_other_row_counts(workspace):
    stated = CONTRACT + rule(f"{ROWS}, max_change: 5%")
    workspace.write({"contracts/orders.yml": stated, "models/orders.sql": ""}).accord("generate")
    assert workspace.text("models/orders.yml").count("accord_volume") == 1


def loads(*days):
    lines = (
        f"{day}{number},{amount},1,web,2030-03-{day:02}\n"
        for day, amount in days
        for number in range(2)
    )
    return "id,amount,salary,channel,day\n" + "".join(lines)


def drift_of(workspace, *options):
    said = workspace.json("validate", "a.yml", "a.csv", "--now", "2030-03-09", *options, code=None)
    (result,) = (result for result in said["rules"] if "drift" in result["id"])
    return result["status"], result["message"] or result["reason"]


def test_validate_compares_periods_of_one_file(workspace):
    stated = rule("check: drift, of: mean, field: amount, per: day, max_change: 20%")
    workspace.write({"a.yml": CONTRACT + stated, "a.csv": loads((5, 9), (6, 10), (7, 30), (8, 12))})
    assert drift_of(workspace)[0] == "pass"
    early = workspace.accord("validate", "a.yml", "a.csv", "--now", "2030-03-07").output
    assert "no baseline yet, so nothing was compared" in early
    workspace.write({"a.csv": loads((5, 9), (6, 10), (7, 30), (8, 12.1))})
    status, message = drift_of(workspace)
    assert status == "fail" and "is 12.1 in the day 2030-03-08, against a median of 10" in message


def test_validate_compares_with_the_previous_load(workspace):
    stated = rule("check: drift, of: mean, field: amount, max_change: 20%")
    workspace.write({"a.yml": CONTRACT + stated, "a.csv": loads((8, 13))})
    workspace.write({"far.csv": loads((7, 10)), "near.csv": loads((7, 11))})
    assert drift_of(workspace) == (
        "skipped",
        "It needs an earlier load. Give `validate` --previous FILE.",
    )
    assert drift_of(workspace, "--previous", "near.csv")[0] == "pass"
    assert drift_of(workspace, "--previous", "far.csv")[0] == "fail"


def test_a_sample_keeps_drift_and_days_or_says_that_it_does_not(workspace):
    stated = rule(f"{ROWS}, max_change: 20%") + "\nsla: {volume: {min: 5, days: [mon]}}"
    workspace.write({"a.yml": CONTRACT + stated})
    said = workspace.json("sample", "a.yml", "--output", "a.csv", "--now", NOW, code=None)
    rules = workspace.json("validate", "a.yml", "a.csv", "--now", NOW, code=None)["rules"]
    assert said["unmet"] == [r["id"] for r in rules if r["status"] in ("fail", "warn")] == []
