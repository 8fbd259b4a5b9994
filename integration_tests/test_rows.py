"""From a failure on the console to its rows."""

import re
import shlex

import pytest

ROWS = """{{ config(materialized='table') }}
select cast('x' as varchar(9)) as note, cast(n * {{ var('sign', 1) }} as integer) as amount,
  cast(least(n, {{ var('most', 9) }}) as integer) as code, {{ text("'a@example.com'") }} as email, n as id
from {{ numbers(3) }}"""
CONTRACT = """schema:
  - {name: note, type: varchar(9)}
  - {name: amount, type: integer, min: -1}
  - {name: code, type: integer, unique: true, references: parent.id}
  - {name: email, type: string, classification: pii}
  - {name: id, type: integer, primary_key: true}
quality: [{check: row_count_delta, max_decrease: 0}, {check: row_count, name: many, min: 5, severity: warn}]
enforcement: {%s}"""
MODES = {"separate": "", "combined": "scan: combined", "block": "on_breach: block", "quarantine": "on_breach: quarantine"}  # fmt: skip


@pytest.mark.long
def test_each_failure_ends_in_a_command_that_shows_its_rows(project):
    project.write({"models/parent.sql": "select n as id from {{ numbers(3) }}"})
    for name, mode in MODES.items():
        project.write({f"models/m_{name}.sql": ROWS, f"contracts/m_{name}.yml": CONTRACT % mode})
    project.accord("generate")
    project.dbt("build")
    output = project.dbt("build", code=1, sign=-1, most=2).output
    commands = set(re.findall(r"run: accord (rows \S+ \S+amount_range.*)$", output, re.MULTILINE))
    # dbt v2 reports a target even if none was given, so its commands name the default one.
    bare = {command.partition(" --target ")[0] for command in commands}
    assert bare == {f"rows m_{name} accord_m_{name}__amount_range" for name in MODES}
    load = ("--vars", "{sign: -1, most: 2}")
    offending = [
        {"id": n, "amount": -n, "note": "x", "code": 2, "email": "(masked)"} for n in (2, 3)
    ]
    for command in commands:
        answer = project.json(*shlex.split(command), *load)
        (rule,) = answer["rules"]
        assert (rule["id"], rule["rows"], answer["from_query"]) == ("amount.range", offending, "block" in command)  # fmt: skip
        assert list(rule["rows"][0])[:2] == ["id", "amount"]

    revealed = project.accord("rows", "m_combined", "--limit", "1", "--reveal", "--columns", "all")
    assert revealed.stdout.splitlines()[:4] == [
        "fail amount.range: 2 offending rows (limit: min -1)",
        "id  amount  note  code  email",
        "2   -2      x     2     a@example.com",
        "These are the first 1. Give --limit for more.",
    ]
    broken = {rule["id"]: rule for rule in project.json("rows", "m_block", *load)["rules"]}
    assert broken.keys() == {"amount.range", "code.unique", "many"}
    assert [row["id"] for row in broken["code.unique"]["rows"]] == [2, 3]
    assert (broken["many"]["measured"], broken["many"]["rows"]) == (3, [])
    (delta,) = project.json("rows", "m_separate", "row_count_delta")["rules"]
    assert (delta["status"], delta["measured"], delta["baseline"]) == ("pass", 3, 3)
    sql = project.accord("rows", "m_separate", "amount.range", "--sql").stdout
    assert len(project.query(sql)) == 2
    assert (
        "Did you mean `amount.range`"
        in project.accord("rows", "m_block", "amount.rnage", code=2).output
    )


@pytest.mark.engines()
def test_the_rows_of_a_stopped_build_on_each_warehouse(project):
    rows = "select cast(nullif(n, {{ var('lost', 0) }}) as integer) as id, {{ text(\"'007'\") }} as code from {{ numbers(2) }}"
    contract = "schema: [{name: id, type: integer, nullable: false}, {name: code, type: string}]"
    project.write({"models/orders.sql": "{{ config(materialized='table') }}" + rows})
    project.write({"contracts/orders.yml": contract + "\nenforcement: {on_breach: block}"}).accord(
        "generate"
    )
    project.dbt("build", code=1, lost=2)
    (rule,) = project.json("rows", "orders", "--vars", "{lost: 2}")["rules"]
    assert [{name.lower(): value for name, value in row.items()} for row in rule["rows"]] == [{"id": None, "code": "007"}]  # fmt: skip


def test_a_stopped_build_is_never_called_unbroken(project):
    table = "{{ config(materialized='table') }} select "
    mail = "{{ text(\"'a@example.com'\") }}"
    project.write(
        {
            "models/again.sql": "{{ config(materialized='incremental') }} select 1 as id",
            "contracts/again.yml": "schema: [{name: id, type: integer, primary_key: true}]\nenforcement: {on_breach: block}",
            "models/retyped.sql": table + mail + " as id",
            "contracts/retyped.yml": "schema: [{name: id, type: integer, min: 0}]",
            "models/renamed.sql": f"{table} -1 as id, {mail} as email",
            "contracts/renamed.yml": "schema: [{name: id, type: integer, min: 0}, {name: mail, classification: pii}]",
        }
    ).accord("generate")
    project.dbt("build", "--select", "again")
    project.dbt("build", code=1)
    assert [rule["rows"] for rule in project.json("rows", "again")["rules"]] == [[{"id": 1}] * 2]
    assert (
        "model contract stopped the build. To see how" in project.accord("rows", "retyped").stdout
    )
    (rule,) = project.json("rows", "renamed", "id.range")["rules"]
    assert rule["rows"] == [{"id": -1, "email": "(masked)"}]
