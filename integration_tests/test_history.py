"""row_count_delta's baselines over several builds."""

import pytest

from harness.engines import USUAL

COUNTED = """
    {{ config(materialized='table') }}
    select n as id from {{ numbers(var('rows', 100)) }}
"""


def with_deltas(project, **rules):
    for name, rule in rules.items():
        contract = (
            f"schema: [{{name: id, type: integer}}]\nquality: [{{check: row_count_delta, {rule}}}]"
        )
        project.write({f"models/{name}.sql": COUNTED, f"contracts/{name}.yml": contract})
    project.accord("generate")


def failing(build):
    return {name.split("__")[0].removeprefix("accord_") for name in build.problems}


@pytest.mark.engines(*USUAL, "spark", "trino")
def test_baselines_move_only_with_good_or_accepted_counts(project):
    with_deltas(
        project,
        last="max_decrease: 10%",
        daily="max_decrease: 10%, baseline: previous_day",
        median="max_decrease: 15, baseline: {median_of: 3}",
        part="max_decrease: 0, where: id <= 50",
    )

    def build(rows, now, *flags):
        return project.dbt("build", *flags, code=None, rows=rows, accord_now=now)

    first = build(100, "2030-01-01 08:00")
    assert failing(first) == set()
    assert "no baseline yet to compare 100 rows with" in first.output
    assert failing(build(90, "2030-01-02 08:00")) == set()
    assert failing(build(81, "2030-01-02 09:00", "--full-refresh")) == {"daily"}
    dropped = build(72, "2030-01-02 10:00")
    assert failing(dropped) == {"last", "daily", "median"}
    assert (
        "the row count went from 81 to 72. Limit: max_decrease 10%. "
        "If the new count is right, run: accord accept last"
    ) in dropped.output
    assert "accepted 72 rows" in project.accord("accept", "last").output
    assert failing(build(72, "2030-01-02 11:00")) == {"daily", "median"}
    recorded = project.query(
        "select format_version, status, measured from accord_history "
        "where contract = 'last' and series is not null order by written_at"
    )
    assert [row[1:] for row in recorded] == [
        ("pass", 100), ("pass", 90), ("pass", 81), ("fail", 72), ("accepted", 72), ("pass", 72),
    ]  # fmt: skip
    assert {row[0] for row in recorded} == {1}


def test_first_run_of_twenty_models_on_eight_threads_records_all(project):
    with_deltas(project, **{f"m{number}": "max_decrease: 0" for number in range(20)})
    project.dbt("build", "--threads", "8", accord_schema="audit")
    assert project.query("select count(distinct contract) from audit.accord_history") == [(20,)]


def test_partial_runs_pass_and_write_no_history(project):
    project.write(
        {
            "models/base.sql": "select 1 as id, cast('2001-01-01' as timestamp) as seen_at",
            "models/events.sql": "select * from {{ ref('base') }}",
            "contracts/events.yml": """
                schema: [{name: id, type: integer}, {name: seen_at, type: timestamp}]
                quality:
                  - {check: row_count, min: 5}
                  - {check: row_count_delta, max_decrease: 0}
                  - {check: freshness, max_age: 1 hour}
            """,
        }
    ).accord("generate")
    assert project.dbt("build", "--empty").problems == {}
    assert project.dbt("build", "--sample", "3 days").problems == {}
    project.dbt("docs", "generate")
    project.dbt("show", "--select", "accord_events__row_count_delta")
    assert len(project.dbt("build", code=1, accord_history=False).problems) == 2
    tables = project.query("select table_name from information_schema.tables")
    assert ("accord_history",) not in tables


@pytest.mark.engines()
def test_a_pull_request_compares_with_another_schemas_baseline(project):
    with_deltas(project, orders="max_decrease: 10%")
    project.dbt("build", accord_schema="production")
    build = project.dbt("build", code=1, rows=50, accord_baseline_schema="production")
    assert "went from 100 to 50" in build.output
    assert project.query("select count(series) from production.accord_history") == [(1,)]


@pytest.mark.long
@pytest.mark.engines("duckdb")
@pytest.mark.dbt_executable
def test_accept_explains_itself_when_it_cannot(project):
    with_deltas(project, orders="max_decrease: 10%")
    assert "No row count of orders is recorded" in project.accord("accept", "orders", code=2).output


@pytest.mark.engines()
def test_a_group_that_goes_missing_is_caught(project):
    rows = "select n as id, cast(mod(n, 3) as integer) as region from {{ numbers(9) }}"
    project.write(
        {
            "models/sales.sql": rows + " where mod(n, 3) <> {{ var('lost', 9) }}",
            "contracts/sales.yml": """
                schema: [{name: id, type: integer}, {name: region, type: integer}]
                quality: [{check: row_count_delta, max_decrease: 50%, group_by: region}]
                enforcement: {scan: combined}
            """,
        }
    ).accord("generate")
    project.dbt("build")
    assert (
        "1 of 3 groups break the limit (2: the row count went from 3 to 0)"
        in project.dbt("build", code=1, lost=2).output
    )
    project.accord("accept", "sales")
    project.dbt("build", lost=2)


def test_targets_that_share_a_history_are_told_apart(project):
    with_deltas(project, orders="max_decrease: 10%")
    shared = {"accord_schema": "audit", "accord_baseline_schema": "audit"}
    production = project.output["schema"]
    project.dbt("build", accord_schema="audit")
    project.connect_with(schema="development").dbt("build", rows=50, accord_schema="audit")
    ambiguous = project.dbt("test", code=1, **shared).output
    assert f"from the schemas development, {production}. Set the var" in ambiguous
    build = project.dbt("test", code=1, accord_baseline_target_schema=production, **shared)
    assert "went from 100 to 50" in build.output
    new = project.dbt("test", accord_baseline_target_schema="elsewhere", **shared)
    assert "no baseline yet" in new.output
