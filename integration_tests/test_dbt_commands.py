"""On good data, each dbt command ends the same with Accord as without it."""

import json
import shutil
import subprocess
import sys

import pytest

from harness.project import Project

ORDERS = """
    select cast(id as integer) as id, cast(customer_id as integer) as customer_id,
      cast(amount as decimal(10,2)) as amount, cast(seen_at as timestamp) as seen_at
    from {{ ref('raw_orders') }}
"""
FILES = {
    "seeds/raw_orders.csv": "id,customer_id,amount,seen_at\n1,1,5,2020-01-01 08:00:00\n2,2,7,2020-01-02 08:00:00\n",
    "models/customers.sql": """
        {{ config(materialized='table') }}
        select cast(customer_id as integer) as id, cast(md5(cast(min(id) as text)) as uuid) as token, avg(amount) as mean
        from {{ ref('raw_orders') }} group by 1
    """,
    "models/totals.sql": "{{ config(materialized='table') }} select avg(amount) as mean from {{ ref('raw_orders') }}",
    "models/orders.sql": "{{ config(materialized='table') }}" + ORDERS,
    "models/growing.sql": "{{ config(materialized='incremental', unique_key='id') }}" + ORDERS,
    "models/shown.sql": ORDERS,
    "models/fragile.sql": "select * from {{ ref('orders') }} {{ 'cross join ' ~ target.schema ~ '.awaited' if var('awaits', false) }}",
    "snapshots/kept.sql": "{% snapshot kept %}{{ config(unique_key='id', strategy='check', check_cols='all') }}"
    + ORDERS.replace("\n", " ")
    + "{% endsnapshot %}",
    "models/s.yml": """
        seeds:
          - name: raw_orders
            config:
              event_time: seen_at
        sources:
          - name: loaded
            schema: "{{ target.schema }}"
            tables:
              - name: raw_orders
                config:
                  loaded_at_field: seen_at
                  freshness: {error_after: {count: 99999, period: day}}
        unit_tests:
          - name: amounts_are_kept
            model: orders
            given: [{input: ref('raw_orders'), rows: [{id: 1, amount: -1}]}]
            expect: {rows: [{id: 1}]}
    """,
}
CONTRACT = """
    schema:
      - {name: id, type: integer, primary_key: true}
      - {name: customer_id, type: integer, references: customers.id}
      - {name: amount, type: 'decimal(10,2)', min: 0}
      - {name: seen_at, type: timestamp}
    quality: [{check: row_count, min: 1}, {check: row_count_delta, max_decrease: 0}]
    enforcement: {%s}
"""
ENFORCEMENT = {
    "orders": "on_breach: block",
    "growing": "on_breach: block, scan: combined",
    "shown": "scan: combined, columns: open",
    "kept": "on_breach: quarantine",
}
ELSEWHERE = ("--target", "other", "--state", "production")
FAILING = ("build", "--vars", "{awaits: true}")
COMMANDS = [
    ("--warn-error", "build"),
    ("build", "--fail-fast", "--store-failures"),
    ("build", "--empty", "--exclude", "test_type:unit"),
    ("build", "--full-refresh", "--sample", "3 days"),
    ("build", "--full-refresh"),
    FAILING,
    ("retry",),
    ("source", "freshness"),
    ("snapshot",),
    ("docs", "generate"),
    ("build", "--select", "state:modified", "--state", "production"),
    ("test", "--select", "test_type:data", "--defer", *ELSEWHERE),
    ("build", "--select", "orders", "--defer", *ELSEWHERE),
    ("clone", "--full-refresh", *ELSEWHERE),
]
RUNNER = """
from dbt.cli.main import dbtRunner

runner = dbtRunner(manifest=dbtRunner().invoke(["parse"]).result)
assert all(runner.invoke([command]).success for command in ("build", "run", "test"))
"""


def shop(folder, engine, with_accord):
    folder.mkdir()
    project = Project(folder, engine).write(FILES)
    targets = {"dev": project.output, "other": project.output | {"schema": "other"}}
    project.write({"profiles.yml": json.dumps({"shop": {"target": "dev", "outputs": targets}})})
    if not with_accord:
        project.write({"packages.yml": None, "dbt_packages/accord": None})
        return project
    for name, settings in ENFORCEMENT.items():
        project.write({f"contracts/{name}.yml": CONTRACT % settings})
    mean = {"postgres": "physical_type: numeric", "duckdb": "type: double"}[engine.adapter]
    project.write(
        {
            "contracts/customers.yml": f"schema: [{{name: id, type: integer}}, {{name: token, type: uuid}}, {{name: mean, {mean}}}]",
            "contracts/totals.yml": f"schema: [{{name: mean, {mean}}}]",
        }
    ).accord("generate", "--strict")
    return project


def relations(project):
    """Each of the project's own, with its kind, columns and rows."""
    listed = project.query(
        "select table_schema, table_name, table_type, column_name, data_type "
        "from information_schema.tables join information_schema.columns using (table_schema, table_name) "
        "where table_schema in ('main', 'public', 'other') and table_name not like 'kept\\_%' escape '\\' "
        "and table_name <> 'accord_history' order by table_schema, table_name, ordinal_position"
    )
    found = {}
    for schema, name, kind, *column in listed:
        found.setdefault((schema, name, kind), []).append(column)
    for (schema, name, _), columns in found.items():
        names = ", ".join(column for column, _ in columns if not column.startswith("dbt_"))
        columns.append(sorted(project.query(f"select {names} from {schema}.{name}"), key=str))
    return found


@pytest.mark.long
@pytest.mark.exhaustive("postgres", "dbt_v2")
def test_each_command_gives_the_same_exit_code_and_relations(tmp_path, engine):
    plain, checked = (shop(tmp_path / str(on), engine, on) for on in (False, True))
    for command in COMMANDS:
        runs = [project.start(*command) for project in (plain, checked)]
        codes = [process.join() or process.exitcode for process, _ in runs]
        assert codes[0] == codes[1], (command, runs[1][1].read_text())
        # dbt v2 can't clone on DuckDB.
        fails = command == FAILING or (command[0], engine.name) == ("clone", "dbt_v2")
        assert codes[0] == fails, (command, runs[0][1].read_text())
        assert relations(checked) == relations(plain), command
        for project in (plain, checked):
            if command == ("build", "--full-refresh"):
                shutil.copytree(project.root / "target", project.root / "production")
            elif command == FAILING:
                project.query("create table awaited as select 1 as one")
            elif command == ("snapshot",):
                project.write({"models/totals.sql": FILES["models/totals.sql"] + " where id = 1"})
        if "state:modified" in command:
            results = json.loads(checked.text("target/run_results.json"))["results"]
            built = [r["unique_id"] for r in results if r["unique_id"].startswith("model")]
            assert built == ["model.shop.totals"]
    # A deferred test reads production's table, so it is no evidence about this target's.
    recorded = "select distinct contract from other.accord_history where relation_name like 'other%' and rule_id <> 'run'"
    assert checked.query(recorded) == [("orders",)]


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_one_process_runs_command_after_command(tmp_path, engine):
    projects = [shop(tmp_path / str(on), engine, on) for on in (False, True)]
    runs = [subprocess.Popen([sys.executable, "-c", RUNNER], cwd=p.root) for p in projects]
    assert [run.wait() for run in runs] == [0, 0]
    assert relations(projects[0]) == relations(projects[1])


@pytest.mark.long
@pytest.mark.engines("duckdb", "dbt_v2")
def test_retry_finds_dbts_artifacts_as_dbt_left_them(project):
    project.write(FILES | {"contracts/orders.yml": CONTRACT % ""}).accord("generate")
    project.dbt("seed")
    project.dbt("source", "freshness")
    project.dbt("build", code=1, awaits=True)
    names = ("run_results.json", "manifest.json", "sources.json")
    before = [project.text(f"target/{name}") for name in names]

    assert project.json("status")["contracts"][0]["downstream"] != []
    project.accord("notify", "--dry-run")
    project.accord("report", "--output", "catalog")
    project.accord("accept", "orders")
    project.accord("prune", "--keep", "1d")
    project.accord("import", "--select", "raw_orders")
    assert [project.text(f"target/{name}") for name in names] == before

    project.query("create table awaited as select 1 as one")
    process, log = project.start("retry")
    assert (process.join() or process.exitcode) == 0, log.read_text()
    assert project.query("select count(*) from fragile") == [(2,)]
