"""`targets` and `warn_until`: one generated YAML, and each run's own meaning."""

import re

import pytest
import yaml

TODAY, LAST_DAY, AFTER = "2030-01-10 08:00:00", "2030-01-15 23:59:59", "2030-01-16 00:00:00"
EXCUSE = "warn_until: 2030-01-15, reason: 'Refunds {{ are }} late.'"
TOLD = "It only warns through 2030-01-15: Refunds {{ are }} late."
# Three fees are negative.
FEES = "select n as id, n - 4 as fee from {{ numbers(10) }}"
COLUMNS = "schema: [{name: id, type: integer}, {name: fee, type: integer}]"
RULES = f"""
{COLUMNS}
quality:
  - {{name: level, check: range, field: fee, min: 0, targets: {{ci: {{severity: warn}}}}}}
  - {{name: limit, check: range, field: fee, exclusive_min: -2, targets: {{ci: {{min: -3}}}}}}
  - {{name: count, check: row_count, min: 1000, targets: {{ci: {{min: 1}}}}}}
  - {{name: slack, check: enum, field: id, values: [1], targets: {{ci: {{tolerance: 9}}}}}}
  - {{name: gone, check: expression, sql: fee > 1, targets: {{ci: {{enabled: false}}}}}}
  - {{name: quiet, check: range, field: id, max: 9, targets: {{ci: {{severity: monitor}}}}}}
"""
MODES = {
    "separate": "{}",
    "combined": "{scan: combined}",
    "blocked": "{on_breach: block}",
    "split": "{on_breach: quarantine, max_rejected: 100%}",
}


def table(sql, kind="table"):
    more = ", on_schema_change='append_new_columns'" if kind == "incremental" else ""
    return f"{{{{ config(materialized='{kind}'{more}) }}}}\n{sql}"


def with_targets(project, files):
    outputs = dict.fromkeys(("prod", "ci"), project.output)
    profile = yaml.safe_dump({"shop": {"target": "prod", "outputs": outputs}})
    project.write({"profiles.yml": profile, "accord.yml": "development_targets: [ci]\n", **files})
    project.accord("generate", "--strict")


def verdicts(project, *options, now=TODAY):
    """By contract and rule, from `accord status`."""
    found = project.json("status", *options, "--vars", f"{{accord_now: {now}}}", code=None)
    return {
        contract["name"]: {
            "state": contract["status"],
            **{
                r["id"]: f"{r['status']} {r['failures']}"
                for r in contract["rules"]
                if r["failures"]
            },
        }
        for contract in found["contracts"]
    }


@pytest.mark.engines("duckdb", "postgres", "dbt_v2")
@pytest.mark.exhaustive("postgres")
def test_each_target_has_its_own_meaning_in_every_mode(project):
    files = {
        "models/strict.sql": table(FEES),
        "contracts/strict.yml": f"{COLUMNS}\nquality: [{{name: only, check: range, field: fee, "
        "min: 0, severity: warn, targets: {ci: {severity: error}}}]",
    }
    for name, enforcement in MODES.items():
        files[f"models/{name}.sql"] = table(FEES)
        files[f"contracts/{name}.yml"] = f"enforcement: {enforcement}\n{RULES}"
    with_targets(project, files)

    build = project.dbt("build", "--target", "ci", code=1, accord_now=TODAY)
    assert re.search(r"run: accord rows \w+ \w+ --target ci\b", build.output)
    assert build.problems == {
        "accord_separate__level": "warn 3",
        "accord_combined__scan": "warn 1",
        "accord_blocked__level": "warn 3",
        "accord_split__level": "warn 3",
        "accord_strict__only": "fail 3",
    }
    assert "accord_separate__gone" not in build.results
    assert project.query("select id from split_valid") == [(1,)]
    assert project.query("select count(*) from blocked") == [(10,)]
    on_ci = verdicts(project, "--target", "ci")
    for name in ("separate", "combined", "blocked"):
        assert on_ci[name] == {"state": "warning", "level": "warn 3"}
    assert on_ci["strict"] == {"state": "broken", "only": "fail 3"}
    project.accord("report", "--target", "ci", "--output", "site")
    (page,) = (project.root / "site").glob("**/separate*.html")
    assert ">min -3</td>" in page.read_text()
    shown = project.json("rows", "separate", "--target", "ci")["rules"]
    assert {rule["id"]: rule["status"] for rule in shown} == {"level": "warn", "quiet": "pass"}

    build = project.dbt("build", code=1, accord_now=TODAY)
    counts = {"level": 3, "limit": 2, "count": 1, "slack": 9, "gone": 5, "quiet": 1}
    for rule, count in counts.items():
        assert build.outcome(f"accord_separate__{rule}") == f"fail {count}"
    assert build.outcome("accord_strict__only") == "warn 3"
    assert build.outcome("blocked") == "error"
    in_production = verdicts(project)
    for name in ("separate", "combined", "blocked"):
        assert in_production[name] == {"state": "broken"} | {
            rule: f"fail {count}" for rule, count in counts.items()
        }
    assert project.query("select count(*) from split_valid") == [(0,)]


@pytest.mark.engines("duckdb", "postgres", "dbt_v2")
@pytest.mark.exhaustive("postgres")
def test_a_rule_warns_through_its_day_and_fails_afterwards(project):
    rule = f"{COLUMNS}\nquality: [{{name: fee, check: range, field: fee, min: 0, {EXCUSE}}}]"
    files = {"models/child.sql": "select * from {{ ref('separate') }}"}
    for name, enforcement in MODES.items():
        files[f"models/{name}.sql"] = table(FEES)
        files[f"contracts/{name}.yml"] = f"enforcement: {enforcement}\n{rule}"
    with_targets(project, files)

    build = project.dbt("build", accord_now=LAST_DAY)
    assert build.outcome("accord_separate__fee") == "warn 3"
    assert build.output.count(TOLD) == len(MODES)
    assert project.query("select count(*) from split_valid") == [(10,)]
    assert TOLD in project.accord("status", "--vars", f"{{accord_now: {LAST_DAY}}}").output
    project.accord("report", "--output", "site", "--vars", f"{{accord_now: {LAST_DAY}}}")
    assert any(TOLD in page.read_text() for page in (project.root / "site").glob("**/*.html"))
    expired = {"state": "broken", "fee": "fail 3"}
    assert verdicts(project, now=AFTER) == dict.fromkeys(MODES, expired)

    build = project.dbt("build", code=1, accord_now=AFTER)
    assert build.outcome("accord_separate__fee") == "fail 3"
    assert build.outcome("accord_combined__scan") == "fail 1"
    assert (build.outcome("child"), build.outcome("blocked")) == ("skipped", "error")
    assert project.query("select count(*) from split_valid") == [(7,)]
    assert TOLD not in build.output


@pytest.mark.engines("duckdb", "postgres", "dbt_v2")
def test_constraints_stay_in_production_and_stop_no_relaxed_run(project):
    rows = """
        select cast({{ 'nullif(n, 3) / 2' if var('bad', 0) else 'n' }} as integer) as id, 1 as part,
          cast({{ 'null' if var('bad', 0) else 'n' }} as integer) as fee
        from {{ numbers(5) }}
    """
    key = "{name: id, type: integer, primary_key: true}"
    fee = "{name: fee, type: integer, nullable: false}"
    part = "{name: part, type: integer, nullable: false}"
    relaxed = "targets: {ci: {severity: warn}}"
    excused = f"quality: [{{check: not_null, field: fee, {EXCUSE}}}]"
    contracts = {
        "single": f"{relaxed}\nschema: [{key}, {part}, {fee}]",
        "pair": f"{relaxed}\nschema: [{key}, {{name: part, type: integer, primary_key: true}}, {fee}]",
        "excused": f"schema: [{{name: id, type: integer}}, {part}, {fee}]\n{excused}",
    }
    contracts["kept"] = contracts["excused"].replace(EXCUSE, relaxed)
    with_targets(
        project,
        {f"contracts/{name}.yml": text for name, text in contracts.items()}
        | {
            f"models/{n}.sql": table(rows, "incremental" if n == "kept" else "table")
            for n in contracts
        },
    )
    project.dbt("run", "--select", "kept", accord_now=TODAY)

    build = project.dbt("build", code=1, accord_now=TODAY, bad=1)
    is_free = project.engine.name == "dbt_v2"  # It gives an incremental model no constraint.
    assert {name: build.outcome(name) for name in contracts} == {
        "single": "error",
        "pair": "error",
        "excused": "success",
        "kept": "success" if is_free else "error",
    }

    build = project.dbt("build", "--target", "ci", code=1, accord_now=AFTER, bad=1)
    assert build.problems.pop("excused") == "error"
    assert {name: build.outcome(name) for name in ("single", "pair", "kept")} == dict.fromkeys(
        ("single", "pair", "kept"), "success"
    )
    assert build.outcome("accord_single__id_not_null") == "warn 1"
    assert build.outcome("accord_pair__fee_not_null") == "warn 5"
    assert build.outcome("accord_kept__stored_table") == "pass"
    assert build.outcome("accord_kept__fee_not_null") == ("warn 10" if is_free else "warn 5")


@pytest.mark.engines("duckdb")
def test_a_development_run_gives_production_no_baseline_and_no_state(project):
    project.query("create table landed as select * from range(100) t (id)")
    delta = "check: row_count_delta, max_decrease: 10%, targets: {ci: {severity: warn}}"
    files = {
        "models/raw.yml": "sources: [{name: raw, schema: main, tables: [{name: landed}]}]",
        "contracts/landed.yml": f"schema: [{{name: id}}]\nquality: [{{{delta}}}]",
    }
    with_targets(project, files)
    project.dbt("build")
    project.query("delete from landed where id >= 10")
    assert list(project.dbt("build", "--target", "ci").problems.values()) == ["warn 1"]
    assert project.json("status")["contracts"][0]["status"] == "valid"
    assert list(project.dbt("build", code=1).problems.values()) == ["fail 1"]


@pytest.mark.engines("duckdb", "dbt_v2")
def test_a_rule_that_is_off_needs_no_other_relation_there(project):
    rule = "{name: same, check: reconcile, with: legacy, of: rows, targets: {ci: {enabled: false}}}"
    files = {
        "models/legacy.sql": "{{ config(enabled=target.name != 'ci') }} select 1 as id",
        "models/fees.sql": table(FEES),
        "models/child.sql": "select * from {{ ref('fees') }}",
        "contracts/fees.yml": f"enforcement: {{wait_for_parents: true}}\n{COLUMNS}\nquality: [{rule}]",
    }
    with_targets(project, files)
    assert project.dbt("build", "--target", "ci").problems == {}
    assert project.dbt("build", code=1).problems == {
        "accord_fees__same": "fail 1",
        "child": "skipped",
    }
