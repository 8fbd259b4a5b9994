"""`scan: combined`."""

import random
import re

import pytest
import yaml

from harness.engines import USUAL

TABLE = "{{ config(materialized='table') }} "


def test_one_pass_names_each_breach_and_stops_what_is_downstream(project):
    contract = """
        schema:
          - {name: id, type: integer, nullable: false, min: 0, max: 1}
          - {name: state, type: string, enum: [a]}
        quality:
          - {check: null_ratio, field: state, max: 50%, where: id > 0}
          - {check: row_count, min: 1}
          - {check: row_count_delta, max_decrease: 0}
    """
    rows = "select 1 as id, cast('a' as text) as state union all select 7, 'a'"
    project.write(
        {
            "accord.yml": "scan: combined",
            "models/broken.sql": TABLE + rows,
            "models/warned.sql": TABLE + rows,
            "models/lacking.sql": TABLE + "select 7 as id",
            "models/after_broken.sql": "select * from {{ ref('broken') }}",
            "models/after_warned.sql": "select * from {{ ref('warned') }}",
            "contracts/broken.yml": contract,
            "contracts/lacking.yml": contract + "    enforcement: {columns: open}",
            "contracts/warned.yml": contract.replace(", max: 1", "").replace(
                "count, min: 1", "count, min: 9, severity: warn"
            ),
        }
    ).accord("generate")
    build = project.dbt("build", code=1)
    assert build.problems == {
        "accord_broken__scan": "fail 1",
        "accord_warned__scan": "warn 1",
        "accord_lacking__scan": "fail 4",
        "after_broken": "skipped",
    }
    for said in (
        "FAIL broken (accord_broken__id_range, range on id): 1 offending row. Limit: min 0, max 1",
        "WARN warned (accord_warned__row_count, row_count): 2 rows. Limit: min 9",
        "(accord_lacking__state_enum, enum on state): column state is missing",
        "(accord_lacking__id_range, range on id): 1 offending",
    ):
        assert said in build.output
    reads = re.findall(
        r'from (?:\(select \* from )?\S+\."broken"(.{0,30})', project.text("logs/dbt.log")
    )
    assert len([rest for rest in reads if "1 = 0" not in rest]) == 1

    shown = project.dbt("show", "--inline", "{{ accord.offenders('accord_broken__id_range') }}")
    assert re.findall(r"[|│] +(\d) +[|┆] a", shown.output) == ["7"]
    assert project.dbt("test", "-s", "warned", "--exclude", "tag:accord_volume").problems == {}


@pytest.mark.engines(*USUAL, "trino", "spark")
@pytest.mark.exhaustive("dbt_v2")
def test_a_thousand_columns(project):
    # dbt v2's own model contract takes a minute at this width.
    settings = {"scan": "combined"} | (
        {"columns": "open"} if project.engine.name == "dbt_v2" else {}
    )
    names = [f"c{number}" for number in range(1000)]
    columns = [{"name": name, "type": "integer", "nullable": False, "max": 997} for name in names]
    project.write(
        {
            "models/wide.sql": TABLE
            + "select "
            + ", ".join(f"{name[1:]} as {name}" for name in names),
            "contracts/wide.yml": yaml.safe_dump({"schema": columns, "enforcement": settings}),
        }
    ).accord("generate")
    assert project.dbt("build", code=1).problems == {"accord_wide__scan": "fail 2"}
    recorded = "select count(*) from accord_history where check_name in ('required', 'range')"
    assert project.query(recorded) == [(2000,)]


def random_rule(rng):
    """A rule, and a function from its rows to the number that offend."""
    low, high, values = rng.randint(-3, 1), rng.randint(2, 5), rng.sample("abc", 2)
    return rng.choice(
        [
            (
                {"check": "unique", "field": "n"},
                lambda rows: sum([r[0] for r in rows].count(n) > 1 for n in range(-4, 7)),
            ),
            ({"check": "not_null", "field": "n"}, lambda rows: sum(n is None for n, _ in rows)),
            (
                {"check": "range", "field": "n", "min": low, "exclusive_max": high},
                lambda rows: sum(n is not None and not low <= n < high for n, _ in rows),
            ),
            (
                {"check": "enum", "field": "s", "values": values},
                lambda rows: sum(s not in (None, *values) for _, s in rows),
            ),
            (
                {"check": "length", "field": "s", "min": 1, "max": 1},
                lambda rows: sum(s is not None and len(s) != 1 for _, s in rows),
            ),
            (
                {"check": "unique", "fields": ["n", "s"]},
                lambda rows: len({r for r in rows if None not in r and rows.count(r) > 1}),
            ),
        ]
    )


@pytest.mark.parametrize("scan", ["separate", "combined"])
def test_random_tables_against_an_oracle(project, scan):
    rng, expected = random.Random(20300101), {}
    for table in (f"t{number}" for number in range(6)):
        rows = [
            (rng.choice([None, *range(-4, 7)]), rng.choice([None, "", "a", "b", "c", "ab"]))
            for _ in range(rng.randint(1, 60))
        ]
        rules = []
        for number in range(8):
            rule, offending = random_rule(rng)
            scope = (
                [(n, s) for n, s in rows if n is not None and n > 0]
                if (filtered := rng.random() < 0.4)
                else rows
            )
            tolerance = rng.choice([0, 3, "25%"])
            count, allowed = offending(scope), len(scope) / 4 if tolerance == "25%" else tolerance
            rules.append(
                {**rule, "name": f"r{number}", "tolerance": tolerance}
                | ({"where": "n > 0"} if filtered else {})
            )
            expected[f"accord_{table}__r{number}"] = ("fail" if count > allowed else "pass", count)
        listed = ", ".join(
            f"(cast({n!r} as integer), cast({s!r} as text))" for n, s in rows
        ).replace("None", "null")
        contract = {
            "schema": [{"name": "n", "type": "integer"}, {"name": "s", "type": "string"}],
            "quality": rules,
        }
        project.write(
            {
                f"models/{table}.sql": f"select * from (values {listed}) t (n, s)",
                f"contracts/{table}.yml": yaml.safe_dump(contract),
            }
        )
    project.write({"accord.yml": f"scan: {scan}"}).accord("generate")
    project.dbt("build", code=1)
    recorded = project.query(
        "select rule_id, status, measured from accord_history where rule_id not in ('build', 'run')"
    )
    assert {name: (status, count) for name, status, count in recorded} == expected
    assert {status for status, _ in expected.values()} == {"pass", "fail"}
