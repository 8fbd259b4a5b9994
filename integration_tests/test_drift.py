"""Drift over several runs, and where its statistic or its baseline is odd."""

import pytest

from harness.engines import USUAL

SALES = """
    {{ config(materialized='table') }}
    select cast(n + {{ var('shift', 0) }} as integer) as amount,
      {{ text("case when n <= " ~ var('web', 5) ~ " then 'web' else 'shop' end") }} as channel,
      {{ text("case when n <= " ~ var('web', 5) ~ " then 'ann@example.com' end") }} as email
    from {{ numbers(var('rows', 19)) }}
"""
RUNS = """
    schema:
      - {name: amount, type: integer}
      - {name: channel, type: string}
      - {name: email, type: string, classification: pii}
    quality:
      - {check: drift, name: mean, of: mean, field: amount, max_change: 20%, periods: 3}
      - {check: drift, name: watched, of: max, field: amount, max_change: 2, periods: 3, severity: monitor}
      - {check: drift, name: creep, of: min, field: amount, max_change: 2, baseline: accepted}
      - {check: drift, name: channels, of: distribution, field: channel, max_distance: 0.2}
      - {check: drift, name: emails, of: distribution, field: email, max_distance: 0.2}
    enforcement: {scan: combined}
"""


def breached(project):
    """The rules that the last run found breached."""
    last = "select max(written_at) from accord_history"
    rows = project.query(
        f"select rule_id from accord_history where breached and written_at = ({last})"
    )
    return {name.rpartition("__")[2] for (name,) in rows}


@pytest.mark.long
@pytest.mark.engines(*USUAL)
def test_a_breach_is_no_baseline_until_it_is_accepted(project):
    project.write({"models/sales.sql": SALES, "contracts/sales.yml": RUNS}).accord("generate")

    def build(day, **variables):
        now = f"2030-01-{day:02} 08:00"
        return project.dbt("build", code=None, accord_now=now, **variables).output

    first = build(1)
    assert "the mean of amount is 10, and has 0 earlier runs of the 3 that it needs" in first
    build(2, shift=1)
    build(3, shift=2)
    assert breached(project) == set()
    # The mean keeps up with a slow change, and `baseline: accepted` does not.
    assert (
        "the lowest amount is 4, against 1 in 1 earlier run (2030-01-01 08:00 UTC), which allows "
        "-1 to 3. Limit: max_change 2. If the change is real, run: accord accept sales"
    ) in build(4, shift=3)
    assert breached(project) == {"creep"}

    everything = {"mean", "watched", "creep", "channels", "emails"}
    for day in (5, 6, 7):
        output = build(day, shift=30, web=15)
        assert breached(project) == everything
    assert (
        "the mean of amount is 40, against a median of 12 in 3 earlier runs (2030-01-02 08:00 UTC, "
        "2030-01-03 08:00 UTC, 2030-01-04 08:00 UTC), which allows 9.6 to 14.4."
    ) in output
    assert "is at a distance of 0.5263 from that in 4 earlier runs" in output
    assert "web from 26.3% to 78.9%" in output
    assert "ann@" not in output + str(project.query("select * from accord_history"))

    project.dbt("run-operation", "accord.prune", "--args", "{keep: 1h}", accord_now="2030-01-08")
    build(8, shift=30, web=15)
    assert breached(project) == everything
    assert project.accord("accept", "sales").output.count("as the new normal") == 5
    build(9, shift=30, web=15)
    assert breached(project) == set()
    build(10)
    assert breached(project) == everything


WEEKDAYS = """
    {{ config(materialized='table') }}
    select cast(date '2029-12-31' + cast(days.n - 1 as integer) as date) as day
    from (select n from {{ numbers(var('days')) }}) days cross join {{ numbers(60) }}
    where numbers.n <= case when mod(days.n - 1, 7) > 4 then 2 else 20 end
      * case when days.n >= {{ var('tripled_from', 99) }} then 3 else 1 end
"""


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_a_season_spares_the_weekend_and_accept_drops_the_earlier_periods(project):
    rules = """
        schema: [{name: day, type: date}]
        quality:
          - {check: drift, name: plain, of: rows, per: day, max_change: 15%, severity: monitor}
          - {check: drift, name: days, of: distinct, field: day, per: day, max_change: 0}
          - {check: drift, name: seasonal, of: rows, per: day, max_change: 15%, season: week}
        sla: {completeness: {min: 90%, season: week, name: complete}}
    """
    latest = """
        schema: [{name: day, type: date}]
        quality:
          - {check: row_count_delta, name: counts, max_decrease: 10%, season: week}
          - {check: drift, name: runs, of: rows, max_change: 10%, season: week}
    """
    last_day = "select * from {{ ref('visits') }} where day = date '2029-12-30' + {{ var('days') }}"
    files = {"models/visits.sql": WEEKDAYS, "contracts/visits.yml": rules}
    project.write(files | {"models/latest.sql": last_day, "contracts/latest.yml": latest})
    project.accord("generate")

    def build(days, **variables):
        """Day 1 is a Monday. The clock stands on the morning after the last day."""
        now = f"2030-01-{days:02} 06:00"
        return project.dbt("build", code=None, days=days, accord_now=now, **variables).output

    assert "has 0 earlier days of the 3 that it needs" in build(5)
    for saturday in (6, 13, 20, 27):
        output = build(saturday)
        assert breached(project) == {"plain"}
    assert "no baseline yet" not in output
    tripled = build(29, tripled_from=29)
    assert breached(project) == {"plain", "seasonal"}
    assert (
        "the number of rows is 60 in the day 2030-01-28, against a median of 20 in 4 earlier days "
        "(2029-12-31, 2030-01-07, 2030-01-14, 2030-01-21), which allows 17 to 23."
    ) in tripled
    for _ in range(2):
        assert project.accord("accept", "visits").output.count("as the new normal") == 2
    assert "has 1 earlier day (2030-01-28) of the 3" in build(30, tripled_from=29)
    assert breached(project) == set()

    clock = ("--vars", "{accord_now: 2030-01-30 07:00, days: 30}")
    assert "pass seasonal: no baseline yet" in project.accord("status", *clock).output
    project.accord("report", "--output", "site", *clock)
    assert '<path class="band"' in project.text("site/contracts/visits.html")


ODD = {
    "zero_stays": ("sum", "0", "max_change: 50%", "pass"),
    "zero_moves": ("sum", "case when back = 1 then 0.001 else 0 end", "max_change: 50%", "fail"),
    "negative_at_limit": ("mean", "case when back = 1 then -1.1 else -1 end", "max_change: 10%", "pass"),
    "negative_beyond": ("mean", "case when back = 1 then -1.11 else -1 end", "max_change: 10%", "fail"),
    "no_spread_stays": ("mean", "0.1 * n", "deviations: 0", "pass"),
    "no_spread_moves": ("max", "case when back = 1 then 100.01 else 100 end", "deviations: 9", "fail"),
    "little_spread": ("max", "case when back in (1, 5) then 101 else 100 end", "deviations: 7", "pass"),
    "either_limit": ("max", "case when back in (1, 5) then 101 else 100 end", "deviations: 7, max_change: 0.5", "fail"),
    "only_nulls_now": ("median", "case when back > 1 then n end", "max_change: 900%", "fail"),
    "only_nulls_ever": ("median", "null", "max_change: 0", "pass"),
    "nan": ("min", "case when back = 1 and n = 1 then 'NaN' else '1' end", "max_change: 900%", "fail"),
    "infinite": ("stddev", "case when back = 1 and n = 1 then '-Infinity' else '1' end", "max_change: 9", "fail"),
    "nan_always": ("mean", "case when n = 1 then 'NaN' else '1' end", "max_change: 9", "fail"),
    "nan_earlier": ("median", "case when back = 4 and n = 1 then 'NaN' else '1' end", "max_change: 0", "pass"),
}  # fmt: skip


@pytest.mark.engines(*USUAL)
def test_odd_baselines_and_values(project):
    columns = ", ".join(f"cast({sql} as float8) as {name}" for name, (_, sql, *_) in ODD.items())
    rules = [
        f"name: {name}, of: {of}, field: {name}, per: day, {limit}"
        for name, (of, _, limit, _) in ODD.items()
    ]
    rules += ["name: nan_in_runs, of: sum, field: nan_always, baseline: accepted, max_change: 9"]
    rules += ["name: secret, of: max, field: pay, per: day, max_change: 1"]
    rules += ["name: empty, of: rows, per: day, max_change: 0, where: n < 0"]
    rules += ["name: gone, of: rows, per: day, max_change: 99%, where: back > 1"]
    schema = [f"{{name: {name}, type: double}}" for name in ODD]
    schema += ["{name: n, type: int}", "{name: back, type: int}", "{name: day, type: date}"]
    schema += ["{name: pay, type: int, classification: pii}"]
    rows = f"""
        select {columns}, n, back, date '2030-01-10' - back as day, 77770 + back as pay
        from (select n as back from {{{{ numbers(9) }}}}) days cross join {{{{ numbers(3) }}}}
    """
    quality = ", ".join(f"{{check: drift, {rule}}}" for rule in rules)
    many = "{check: drift, name: many, of: distribution, field: id, max_distance: 0.9}"
    project.write(
        {
            "accord.yml": "scan: combined",
            "models/odd.sql": rows,
            "contracts/odd.yml": f"schema: [{', '.join(schema)}]\nquality: [{quality}]",
            "models/ids.sql": "select cast(id as bigint) as id from generate_series(1, 1000000) g (id)",
            "contracts/ids.yml": f"schema: [{{name: id, type: bigint}}]\nquality: [{many}]",
        }
    ).accord("generate", "--strict")
    output = project.dbt("build", code=1, accord_now="2030-01-10 12:00").output
    failing = {name for name, (*_, verdict) in ODD.items() if verdict == "fail"}
    assert breached(project) == failing | {"nan_in_runs", "secret", "gone", "many"}
    assert "has more than 1,000 values" in output
    assert "the number of rows is 0 in the day 2030-01-09, against a median of 3" in output
    history = project.query("select message, measured, baseline, lower_limit from accord_history")
    assert "7777" not in output + str(history)
    assert len(history) < 30


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_accept_takes_no_other_rule_for_a_breach_without_a_value(project):
    model = "select cast({{ var('x') }} as integer) as x, {{ var('y') }} as y"
    rules = [
        f"{{check: drift, name: {name}, of: mean, field: {name}, baseline: accepted, max_change: 5}}"
        for name in "xy"
    ]
    contract = f"schema: {{x: integer, y: integer}}\nquality: [{', '.join(rules)}]"
    project.write({"models/pair.sql": model, "contracts/pair.yml": contract}).accord("generate")
    project.dbt("build", x=1, y=1)
    project.dbt("build", code=1, x="null", y=6)
    assert "has no value that could be" in project.accord("accept", "pair", code=2).output
    assert project.query("select * from accord_history where status = 'accepted'") == []
