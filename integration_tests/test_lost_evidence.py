"""A time from the future, a group that has gone and a baseline that is lost are never a pass."""

import pytest

TABLE = "{{ config(materialized='table') }} "


def verdicts(project):
    """The last run's, by the end of each rule's name: the status and the reason."""
    rows = project.query(
        "select rule_id, status, reason from accord_history"
        " where written_at = (select max(written_at) from accord_history)"
        " and group_key is null and rule_id <> 'build'"
    )
    return {name.rpartition("__")[2]: f"{status} {reason}" for name, status, reason in rows}


def failing(project):
    return {name for name, verdict in verdicts(project).items() if not verdict.startswith("pass")}


@pytest.mark.parametrize("scan", ["separate", "combined"])
def test_a_time_from_the_future_is_left_out(project, scan):
    cases = {
        "stale": ("2020-01-01 00:00", "2099-01-01 00:00"),
        "fresh": ("2030-01-10 11:00", "9999-12-31 23:00"),
        "early": ("2020-01-01 00:00", "2030-01-11 11:59"),
        "beyond": ("2020-01-01 00:00", "2030-01-11 12:01"),
        "only": ("2099-01-01 00:00", "2099-01-01 00:00"),
    }
    rows = " union all ".join(
        "select 'a' || '' as part, "
        + ", ".join(f"timestamp '{times[n]}' as {name}_at" for name, times in cases.items())
        + f", timestamp '{cases['fresh'][n]}' as zoned_at, date '{cases['stale'][n][:10]}' as day"
        + f", cast({(1577836800, 4070908800)[n]} as bigint) as epoch"
        for n in range(2)
    )
    schema = [f"{{name: {name}_at, type: timestamp}}" for name in cases]
    schema += ["{name: zoned_at, type: timestamp, timezone: America/New_York, pii: true}"]
    schema += ["{name: day, type: date}", "{name: part, type: string}"]
    schema += ["{name: epoch, type: timestamp, physical_type: bigint, unit: s}"]
    fields = [f"{name}_at" for name in (*cases, "zoned")] + ["day", "epoch"]
    fresh = [f"{{name: {field}, field: {field}, max_age: 2 hours}}" for field in fields]
    fresh += ["{name: grouped, field: stale_at, max_age: 2 hours, group_by: part}"]
    due = [f"{{name: due_{name}, field: {name}_at, time: '07:00'}}" for name in cases]
    contract = f"""
        schema: [{", ".join(schema)}]
        sla: {{freshness: [{", ".join(fresh)}], available_by: [{", ".join(due)}]}}
        enforcement: {{scan: {scan}}}
    """
    project.write({"models/times.sql": TABLE + rows, "contracts/times.yml": contract})
    project.accord("generate", "--strict")
    output = project.dbt("build", accord_now="2030-01-10 12:00").output
    late = {"stale", "beyond", "only"}
    expected = {f"{name}_at" for name in late} | {f"due_{name}" for name in late}
    assert failing(project) == expected | {"day", "epoch", "grouped"}
    assert "seconds old, leaving out 1 row dated more than a day ahead. Limit" in output
    assert "only_at has no value, leaving out 2 rows dated more than a day ahead" in output


REGIONS = """
    {{ config(materialized='table') }}
    select {{ text("'r' || n") }} as region, timestamp '2030-01-10 11:00' as at_time,
      case when n = 4 then {{ var('newcomer', 0) }} else n end as v
    from {{ numbers(4 if var('newcomer', 0) else 3) }} where n <> {{ var('gone', 0) }}
"""


@pytest.mark.long
@pytest.mark.exhaustive("postgres", "dbt_v2")
def test_a_group_that_has_gone_fails_until_it_is_back_or_accepted(project):
    contract = """
        schema: {region: string, at_time: timestamp, v: integer}
        quality:
          - {check: freshness, name: fresh, field: at_time, max_age: 2 hours, group_by: region}
          - {check: drift, name: counts, of: rows, baseline: accepted, max_increase: 5, group_by: region}
          - {check: drift, name: sums, of: sum, field: v, baseline: accepted, max_increase: 5, group_by: region}
          - {check: drift, name: means, of: mean, field: v, baseline: accepted, max_change: 0, group_by: region}
          - {check: drift, name: shares, of: distribution, field: v, baseline: accepted, max_distance: 0, group_by: region}
    """
    project.write({"models/sales.sql": REGIONS, "contracts/sales.yml": contract})
    project.configure(vars={"accord_now": "2030-01-10 12:00"}).accord("generate", "--strict")
    everything = {"fresh", "counts", "sums", "means", "shares"}
    project.dbt("build")
    for _ in range(2):
        output = project.dbt("build", code=1, gone=2).output
        assert failing(project) == everything
    assert "1 of 3 groups break the limit (r2: it has no rows any more)" in output
    assert "If the change is real, run: accord accept sales" in output
    project.dbt("build")
    project.dbt("build", code=1, gone=3)
    assert "accepted its present groups" in project.accord("accept", "sales").output
    project.dbt("build", gone=3, newcomer=1)
    project.dbt("build", code=1, gone=3, newcomer=99)
    assert failing(project) == {"sums", "means"}
    project.dbt("build", code=1, gone=1)
    assert failing(project) == everything


def daily(*counts):
    """SQL for that many rows on each day. The last one is 2030-02-28."""
    listed = ", ".join(f"({len(counts) - n}, {count})" for n, count in enumerate(counts))
    return (
        f"select date '2030-03-01' - back as day, n from (values {listed}) days (back, counted)"
        " join (select cast(g as integer) as n from generate_series(1, 1001) numbers (g)) numbers on n <= counted"
    )


NOISY, STEADY, WEEK = (10, 60, 25, 90, 40, 70, 15, 55), (50,) * 10, (20, 30, 25, 35, 28, 0, 0)
DAILY = {
    "wide_band": ((*NOISY, 0), "deviations: 3", "fail"),
    "second_outage": ((*NOISY, 0, 30, 50, 0), "deviations: 3", "fail"),
    "below_floor": ((*NOISY, 0), "deviations: 3, min_change: 60", "pass"),
    "weekends": (WEEK * 4, "deviations: 3", "pass"),
    "every_other_day": ((5, 0, 3, 0, 4, 0, 6, 0, 5, 0), "deviations: 3", "pass"),
    "empty_sundays": (WEEK * 5, "season: week, max_change: 10%", "pass"),
    "week_without": ((*STEADY, *(0,) * 7), "max_change: 50%", "fail"),
    "months_without": ((*STEADY, *(0,) * 60), "max_change: 50%", "fail"),
    "recovery": ((*STEADY, *(0,) * 7, 50), "max_change: 10%", "pass"),
    "trickle": ((*STEADY, *(0,) * 7, 1), "max_change: 10%", "fail"),
    "late_recovery": ((*STEADY, *(0,) * 60, 50), "max_change: 10%", "pass"),
    "one_more": ((1000,) * 8 + (1001,), "deviations: 3", "fail"),
    "one_more_floored": ((1000,) * 8 + (1001,), "deviations: 3, min_change: 1%", "pass"),
    "past_floor": ((1000,) * 8 + (989,), "deviations: 3, min_change: 10", "fail"),
    "rise_allowed": ((*STEADY, 500), "max_decrease: 10%", "pass"),
    "fall_refused": ((*STEADY, 44), "max_decrease: 10%, max_increase: 900", "fail"),
    "fall_allowed": ((*STEADY, 1), "max_increase: 5", "pass"),
    "rise_refused": ((*STEADY, 56), "max_increase: 5", "fail"),
    "third_outage": (
        (*STEADY, 0, 0, *STEADY[:5], 0, 0, *STEADY[:5], *(0,) * 6),
        "max_change: 50%",
        "fail",
    ),
    "weekdays_out": ((*WEEK * 5, 0, 0, 0, 0), "max_decrease: 50%", "fail"),
    "weekdays_back": ((*WEEK * 5, *(0,) * 7, 25), "max_change: 50%", "pass"),
    "stray_then_out": ((1, *(0,) * 300, *(50,) * 22, 0), "season: week, max_change: 50%", "fail"),
    "stray_then_steady": ((1, *(0,) * 300, *(50,) * 22), "season: week, max_change: 50%", "pass"),
    "young_then_out": ((50, 50, 0, 0), "max_change: 50%", "fail"),
    "young": ((50, 0), "max_change: 0", "pass"),
}


def test_days_without_rows_and_the_limits_of_drift(project):
    rows = " union all ".join(
        f"select '{name}' || '' as kind, day, n from ({daily(*counts)}) days"
        for name, (counts, _, _) in DAILY.items()
    )
    rules = [
        f"name: {name}, of: rows, per: day, {limits}, where: kind = '{name}'"
        for name, (_, limits, _) in DAILY.items()
    ]
    among = (
        "group_by: kind, where: \"kind in ('recovery', 'week_without', 'young', 'fall_allowed')\""
    )
    rules += [
        f"name: counts, of: rows, per: day, max_change: 10%, {among}",
        f"name: medians, of: median, field: n, per: day, max_change: 10%, {among}",
        f"name: shares, of: distribution, field: n, per: day, max_distance: 0.1, {among}",
        "name: months, of: rows, per: month, max_change: 0, where: kind = 'months_without'",
    ]
    quality = ", ".join(f"{{check: drift, {rule}}}" for rule in rules)
    contract = f"schema: {{kind: string, day: date, n: integer}}\nquality: [{quality}]"
    project.write({"models/days.sql": TABLE + rows, "contracts/days.yml": contract})
    project.write({"accord.yml": "scan: combined"}).accord("generate", "--strict")
    output = project.dbt("build", code=1, accord_now="2030-03-01 06:00").output
    expected = {name for name, (*_, verdict) in DAILY.items() if verdict == "fail"}
    assert failing(project) == expected | {"counts", "medians", "shares"}
    groups = (
        "select distinct group_key from accord_history where breached and group_key is not null"
    )
    assert sorted(project.query(groups)) == [("fall_allowed",), ("week_without",)]
    assert output.count("2 of 4 groups break the limit") == 3
    assert (
        "against a median of 47.5 in 8 earlier days" in output
        and "none of which was empty" in output
    )
    told = project.query("select message from accord_history where rule_id like '%months'")
    assert "is 0 in the month 2030-02, and has 1 earlier month (2029-12)" in told[0][0]


@pytest.mark.long
@pytest.mark.exhaustive("postgres", "dbt_v2")
def test_a_table_that_has_lost_its_past_fails_until_that_is_back_or_accepted(project):
    rows = f"select * from ({daily(*STEADY)}) days where day > date '2030-02-28' - {{{{ var('days', 99) }}}}"
    contract = """
        schema: {day: date, n: integer}
        quality:
          - {check: drift, name: counts, of: rows, per: day, max_change: 50%}
          - {check: drift, name: means, of: mean, field: n, per: day, max_change: 50%}
          - {check: drift, name: grouped, of: rows, per: day, max_change: 50%, group_by: n}
          - {check: row_count_delta, name: delta, baseline: {field: day, per: day}, max_decrease: 50%}
        sla: {completeness: {name: complete, min: 50%}}
        enforcement: {scan: combined}
    """
    project.write({"models/days.sql": TABLE + rows, "contracts/days.yml": contract})
    project.configure(vars={"accord_now": "2030-03-01 06:00"}).accord("generate", "--strict")
    drifts = {"counts", "means", "grouped"}
    project.dbt("build")
    for _ in range(2):
        project.dbt("build", code=1, days=0)
        assert failing(project) == drifts | {"delta", "complete"}
    assert {verdict.split()[1] for verdict in verdicts(project).values()} == {"baseline-lost"}
    project.dbt("build")
    assert "has lost its baseline" in project.dbt("build", code=1, days=2).output
    assert failing(project) == drifts
    project.dbt("build")
    project.dbt("build", code=1, days=0)
    project.accord("accept", "days")
    project.dbt("build", days=0)
    assert failing(project) == set()


COUNTED = (
    "schema: {n: integer}\nquality: [{check: row_count_delta, name: delta, max_decrease: 10%}]"
)
NUMBERS = "select n from {{ numbers(var('rows', 100)) }}"


@pytest.mark.engines("duckdb", "dbt_v2")
def test_a_baseline_follows_a_model_that_moves_or_is_renamed(project):
    project.write({"models/counted.sql": NUMBERS, "contracts/counted.yml": COUNTED})
    project.accord("generate")
    project.dbt("build")
    project.configure(models={"shop": {"+schema": "moved"}})
    for _ in range(2):
        assert "went from 100 to 10" in project.dbt("build", code=1, rows=10).output
    renamed = {"models/counted.sql": None, "models/tally.sql": NUMBERS}
    project.write(renamed | {"contracts/counted.yml": f"model: tally\n{COUNTED}"}).accord(
        "generate"
    )
    assert "went from 100 to 10" in project.dbt("build", code=1, rows=10).output


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_a_history_in_another_database_is_compared_with_or_refused(project):
    project.write({"models/counted.sql": NUMBERS, "contracts/counted.yml": COUNTED})
    project.accord("generate")
    project.dbt("build", accord_schema="audit")
    attached = [{"path": project.output["path"], "alias": "production"}]
    project.connect_with(path=str(project.root / "ci.duckdb"), attach=attached)
    for schema in ("audit", "misspelt"):
        refused = project.dbt("build", code=1, rows=1, accord_baseline_schema=schema)
        assert refused.problems == {"accord_counted__delta": "error"}
        assert "but there is no such table" in refused.output
    named = {"accord_baseline_schema": "audit", "accord_baseline_database": "production"}
    assert "went from 100 to 1." in project.dbt("build", code=1, rows=1, **named).output

    # Targets whose schemas have one name keep apart in a history that they share.
    shared = {"accord_schema": "audit", "accord_database": "production"}
    assert "no baseline yet" in project.dbt("build", rows=1, **shared).output
    assert project.json("status", "--vars", str(shared))["contracts"][0]["status"] == "valid"
    recorded = "select relation_name, measured from audit.accord_history where series is not null"
    assert sorted(project.query(recorded)) == [("ci.main.counted", 1), ("main.counted", 100)]
