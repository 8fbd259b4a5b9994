"""Each test that `import` converts, and the rules that it becomes, judge the same loads alike."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import yaml

from generic_tests import CASES, COLUMNS
from harness.engines import IS_EXHAUSTIVE
from harness.engines.base import ZONE
from harness.packages import install_real_packages, install_stand_ins, needs_real_packages

pytestmark = pytest.mark.engines("duckdb", "postgres")


def row(number, hours_old=1, **changes):
    seen = datetime.now(ZoneInfo(ZONE)).replace(tzinfo=None) - timedelta(hours=hours_old)
    return {
        "id": number,
        "n": number,
        "d": 1.5 if number < 5 else 2.5,
        "f": number / 10,
        "r": 0.05,
        "s": ["red", "blue", "green", "red", "blue", "red"][(number - 1) % 6],
        "code": f"AB-{number}",
        "note": None if number == 3 else f"note {number}",
        "g": "a" if number < 4 else "b",
        "lo": number - 1,
        "hi": number,
        "flag": True,
        "born": f"2020-01-{number:02}",
        "day": seen.date(),
        "seen": seen,
    } | changes


def loads():
    """The rows of the tested table, those of the other, and the columns of the tables of columns."""
    good, nulls, usual = [row(n) for n in range(1, 7)], dict.fromkeys(COLUMNS), "a integer, b text"
    worst = {"d": -9, "f": -9, "r": 9, "s": "black", "note": None, "flag": False, "lo": 9}
    bad = [
        *(row(1, 900, **worst, code="", born="2019-12-31", n=-1) for _ in range(2)),
        *(row(5, 900, **worst, code=" ", born="2020-01-07", n=-1) for _ in range(3)),
        row(6, 900, s="RED", note=None, n=99, born="2020-01-09"),
        row(20, 900, s="red", note=None, n=0, g="b", hi=19),
        row(21, 900, s="scarlet", note="x", n=0, g="z", hi=None),
    ]
    one_too_many = [*good, row(7, s="black", code="AB-1", d=None, n=99)]
    # NaN, a 4-byte float at its bound, and old rows with one time in the future.
    odd = [row(1, -900, f="NaN", r=0.1), *(row(n, 900) for n in range(2, 7))]
    return [
        (good, good, usual),
        (bad, good, "a bigint, c text, d text"),
        ([*good, nulls, nulls], good, usual),
        ([], good, usual),
        (good, [], usual),
        (one_too_many, good, usual),
        (odd, good, usual),
        ([row(n, 30, day=row(n, 48)["day"]) for n in range(1, 7)], [*good, nulls], usual),
    ]


def load(project, rows, other_rows, columns):
    statements = []
    for table, values in (("tested", rows), ("other", other_rows)):
        typed = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
        statements += [f"create table if not exists {table} ({typed})", f"delete from {table}"]
        for one in values:
            cells = ("null" if one[name] is None else f"'{one[name]}'" for name in COLUMNS)
            statements.append(f"insert into {table} values ({', '.join(cells)})")
    for name in (case.name for case in CASES if case.is_about_columns):
        statements += [f"drop table if exists {name}", f"create table {name} ({columns})"]
    project.query("; ".join(statements))


def sources(cases):
    tables = {"tested": [], "other": []} | {c.name: [] for c in CASES if c.is_about_columns}
    for case in cases:
        body = {"name": case.name, "arguments": case.arguments, "config": case.config}
        tables[case.name if case.is_about_columns else "tested"].append({case.test: body})
    listed = [{"name": name, "data_tests": tests} for name, tests in tables.items()]
    source = {"name": "raw", "schema": "{{ target.schema }}", "tables": listed}
    return {"models/sources.yml": yaml.safe_dump({"sources": [source]})}


@pytest.fixture
def tested(project):
    project.configure(vars={"dbt_date:time_zone": "Asia/Tokyo"})
    project.write({"models/copy.sql": "select * from {{ source('raw', 'other') }}"})
    load(project, *loads()[0])
    project.write(sources([])).dbt("run")
    return project


def expected(project):
    return {case.name: case.verdicts_on(project.engine.adapter) for case in CASES}


def recorded(project, names):
    """By case, the first letter of the worst status that the history has for its rules."""
    results = project.query("select rule_id, status from accord_history")
    statuses = {name: {status for rule, status in results if name in rule} for name in names}
    order = ("error", "fail", "warn", "pass")
    return {name: next((s[0] for s in order if s in statuses[name]), "?") for name in names}


@pytest.mark.shortened("duckdb")
@pytest.mark.exhaustive("postgres")
def test_the_rules_give_the_stated_verdicts(tested):
    """CI has time for the bad rows, and for the good ones with NULLs."""
    part = slice(None) if IS_EXHAUSTIVE else slice(1, 3)
    install_stand_ins(tested, [case.test for case in CASES])
    tested.write(sources(CASES) | {"accord.yml": "scan: combined\ncolumns: closed\n"})
    imported = tested.json("import", "--select", "source:raw")
    assert imported["unconverted"] == []
    assert {test["test"] for test in imported["safe_to_delete"]} == {case.name for case in CASES}
    tested.write(sources([])).accord("generate", "--strict")

    found = dict.fromkeys(expected(tested), "")
    for rows in loads()[part]:
        load(tested, *rows)
        tested.query("drop table if exists accord_history")
        tested.dbt("test", code=None)
        found = {name: found[name] + letter for name, letter in recorded(tested, found).items()}
    assert found == {name: letters[part] for name, letters in expected(tested).items()}


@needs_real_packages
@pytest.mark.exhaustive
def test_the_packages_own_tests_give_the_stated_verdicts(tested):
    install_real_packages(tested)
    tested.write(sources(CASES))
    found = dict.fromkeys(expected(tested), "")
    for rows in loads():
        load(tested, *rows)
        results = tested.dbt("test", code=None).results
        found = {name: letters + results[name]["status"][0] for name, letters in found.items()}
    assert found == expected(tested)

    # While they stay, many stand in for their rules. Each rule must still get its result.
    load(tested, *loads()[0])
    tested.write({"accord.yml": "columns: closed\n"}).accord("import", "--select", "source:raw")
    tested.accord("generate", "--strict")
    assert "own_tests" in tested.text("models/sources.yml")
    tested.dbt("test", code=1)
    assert recorded(tested, found) == {name: letters[0] for name, letters in found.items()}
