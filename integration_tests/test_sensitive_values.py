"""A sensitive value reaches no console, log, table of Accord's or contract file."""

import hashlib

import pytest

from harness.engines import QUICK

TABLE = "{{ config(materialized='table') }} "
# The models make these up from parts, so that their SQL does not hold them.
PAY, MAIL = "987654", "ann@example.com"
PAY_SQL, MAIL_SQL = "987000 + 654", "'ann@' || 'example.com'"


def everything_written(project, *more):
    files = [*project.root.glob("logs/*"), *project.root.glob("dbt-*.out")]
    files += project.root.glob("target/**/*.json")
    stored = project.query("select * from accord_history")
    return "".join(path.read_text() for path in files) + str(stored) + "".join(more)


def test_no_output_has_a_marked_value(project):
    people = f'select n as id, {PAY_SQL} as pay, {{{{ text("{MAIL_SQL}") }}}} as mail from {{{{ numbers(3) }}}}'
    project.query(f"create table landed as select {MAIL_SQL} as born, {MAIL_SQL} as code")
    project.write(
        {
            "models/people.sql": TABLE + people,
            "models/teams.sql": TABLE + "select id from {{ ref('people') }}",
            "models/sources.yml": "sources: [{name: raw, schema: '{{ target.schema }}', tables: [{name: landed}]}]",
            "contracts/people.yml": """
                schema:
                  - {name: id, type: integer}
                  - {name: pay, type: integer, tags: [pii]}
                  - {name: mail, type: string, meta: {contains_pii: true}}
                quality:
                  - {check: range, name: low, field: pay, max: 1, severity: warn}
                  - {check: metric, name: top, sql: "select max(pay) from {model}", max: 1, severity: warn}
                  - {check: drift, name: shares, of: distribution, field: mail, max_distance: 0.1}
            """,
            "contracts/teams.yml": """
                schema: {id: integer}
                quality: [{check: metric, name: joined, sql: "select max(pay) from {model} join people using (id)", max: 1}]
            """,
            "contracts/landed.yml": """
                source: raw.landed
                schema:
                  - {name: born, type: timestamp, classification: gdpr}
                  - {name: code, type: integer, classification: private, enum: [1, 2]}
                sla: {freshness: 1 day}
            """,
        }
    ).accord("generate", "--strict")
    build = project.dbt("build", code=1)
    assert (
        build.outcome("accord_teams__joined")
        == build.outcome(next(name for name in build.results if "code_enum" in name))
        == "fail 1"
    )
    assert "the sensitive column born is stored as text, so it was not read" in build.output
    shown = [project.accord(*command, code=None).output for command in (["status"], ["rows", "people"], ["rows", "landed"])]  # fmt: skip
    assert PAY in project.accord("rows", "people", "low", "--reveal").output
    (project.root / "dbt-for-accord.out").unlink()
    written = everything_written(project, *shown)
    secrets = [PAY, MAIL, hashlib.md5(MAIL.encode()).hexdigest()]
    secrets += [key for (key,) in project.query("select hash_key from accord_keys")]
    assert [secret for secret in secrets if secret in written] == []


@pytest.mark.engines("duckdb")
def test_a_baseline_of_plain_hashes_still_serves_and_an_error_of_rows_is_withheld(project):
    people = TABLE + f"select {MAIL_SQL} || '{{{{ var('end', '') }}}}' as mail"
    contract = """
        schema: [{name: mail, type: string, pii: true}]
        quality: [{check: drift, name: shares, of: distribution, field: mail, baseline: accepted, max_distance: 0.1}]
    """
    project.write({"models/people.sql": people, "contracts/people.yml": contract}).accord(
        "generate"
    )
    project.dbt("build")
    project.dbt("build")
    project.query(
        f"update accord_history set group_key = md5('{MAIL}') where reason = 'kept-as-baseline'"
    )
    project.dbt("build")
    project.dbt("build", code=1, end="x")

    cast = "quality: [{check: expression, name: odd, sql: cast(mail as integer) > 0}, "
    project.write({"contracts/people.yml": contract.replace("quality: [", cast)})
    withheld = project.accord("rows", "people", "odd", code=2).output
    assert "give --reveal" in withheld
    assert MAIL in project.accord("rows", "people", "odd", "--reveal", code=2).output
    (project.root / "dbt-for-accord.out").unlink()
    assert MAIL not in everything_written(project, withheld)


@pytest.mark.engines(*QUICK)
def test_a_table_gives_up_the_constraints_that_would_print_a_newly_marked_column(project):
    model = f"""
        {{{{ config(materialized='incremental', on_schema_change='fail') }}}}
        select cast({{{{ var('id', 1) }}}} as integer) as id, cast({{{{ var('v', 1) }}}} as integer) as v, {PAY_SQL} as pay
    """
    columns = "[{name: id, type: integer, primary_key: true}, {name: v, type: integer, nullable: false}, {name: pay, type: integer%s}]"  # fmt: skip
    keyed = "[{name: id, type: integer}, {name: v, type: integer}, {name: pay, type: integer, primary_key: true%s}]"  # fmt: skip

    def generate(mark):
        project.write({"contracts/people.yml": f"schema: {columns % mark}"})
        project.write({"contracts/keyed.yml": f"schema: {keyed % mark}"}).accord("generate")

    project.write({"models/people.sql": model, "models/keyed.sql": model})
    generate("")
    project.dbt("build")
    generate(", classification: pii")
    build = project.dbt("build", code=1, id=2, v="null")
    assert PAY not in everything_written(project)
    if project.engine.name == "postgres":
        assert build.problems == {
            "accord_people__v_not_null": "fail 1",
            "accord_keyed__pay_unique": "fail 1",
        }
        assert len(project.query("select 1 from pg_indexes where schemaname = 'public'")) == 2
        project.query("alter table people add constraint of_our_own primary key (id)")
        project.dbt("run", "--select", "people", id=3)
        assert project.query("select 1 from pg_constraint where conname = 'of_our_own'") == [(1,)]
    else:
        assert "has an old constraint on pay, whose error would print" in build.output


@pytest.mark.engines("duckdb")
def test_import_keeps_dbts_marks_and_reads_no_marked_value(project):
    marks = {
        "a": "meta: {classification: pii}",
        "b": "config: {tags: [PHI]}",
        "c": "config: {meta: {contains_pii: true}}",
        "d": "meta: {classification: public}",
    }
    values = ", ".join(f"'value ' || 'of {name}' as {name}" for name in marks)
    columns = ", ".join(f"{{name: {name}, {mark}}}" for name, mark in marks.items())
    project.write(
        {
            "models/people.sql": f"select {values} from {{{{ numbers(30) }}}}",
            "models/people.yml": f"models: [{{name: people, columns: [{columns}]}}]",
        }
    ).dbt("run")
    project.accord("import", "--profile")
    drafted = project.yaml("contracts/people.yml")["schema"]
    assert [column.get("classification") for column in drafted] == ["pii", "phi", "pii", None]
    written = project.text("contracts/people.yml") + project.text("logs/dbt.log")
    assert [name for name in marks if f"value of {name}" in written] == ["d"]
