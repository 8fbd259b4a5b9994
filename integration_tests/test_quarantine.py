"""`on_breach: quarantine`."""

import pytest

from harness.engines import USUAL

QUARANTINE = "enforcement: {on_breach: quarantine}\n"
AMOUNTS = "schema: [{name: id, type: integer}, {name: amount, type: integer, min: 0}]\n"
TABLE = "{{ config(materialized='table') }}"


@pytest.mark.engines()
def test_quarantine_splits_a_source_without_losing_a_row(project):
    # The split is the same in either mode, so the engines share the two out.
    scan = "separate" if project.engine.name in ("duckdb", "trino") else "combined"
    project.query(
        "create table events as select * from (values (1, 'a'), (1, 'a'), (-1, 'a'), (-1, 'a'), "
        "(null, 'x'), (2, null), (9, 'a'), (3, 'y')) t (id, kind)"
    )
    project.query(
        "create table known as select * from (values (1), (2), (2), (3), (-1), (null)) t (id)"
    )
    contract = """
        source: raw.events
        schema:
          - {name: id, type: integer, nullable: false, min: 0, references: raw.known.id}
          - {name: kind, type: string}
        quality: [{check: enum, field: kind, values: [a, "{{ x }}"], where: id is null or id < 3}]
        enforcement: {on_breach: quarantine, scan: SCAN, max_rejected: 50%}
    """.replace("SCAN", scan)
    project.write(
        {
            "models/s.yml": "sources: [{name: raw, schema: '{{ target.schema }}', tables: [{name: events}, {name: known}]}]\n",
            "models/after.sql": "select * from {{ ref('events_valid') }}",
            "contracts/events.yml": contract,
        }
    ).accord("generate", "--strict")
    assert {outcome[:4] for outcome in project.dbt("build").problems.values()} == {"warn"}
    assert project.query("select * from events_valid order by id") == [
        (1, "a"),
        (1, "a"),
        (2, None),
        (3, "y"),
    ]
    assert project.query("select id, accord_violations from events_rejected order by id nulls last") == [
        (-1, "id.range"), (-1, "id.range"), (9, "id.references"), (None, "id.not_null, kind.enum_" + project.text("models/events_valid.sql").partition("kind.enum_")[2][:6]),
    ]  # fmt: skip
    project.query("insert into events values (-5, 'a')")
    build = project.dbt("build", code=1)
    assert (build.outcome("accord_raw_events__max_rejected"), build.outcome("after")) == (
        "fail 1",
        "skipped",
    )
    project.write({"contracts/events.yml": None}).accord("generate")
    assert sorted(path.name for path in (project.root / "models").iterdir()) == [
        "after.sql",
        "s.yml",
    ]


@pytest.mark.engines("duckdb", "dbt_v2", "spark")
def test_quarantine_repeats_no_row_whose_key_equals_several_of_the_parents(project):
    contract = "schema: [{name: id, type: integer, references: known.id}]\nenforcement: {on_breach: quarantine}"
    project.write(
        {
            "models/known.sql": "select '1' as id union all select '01'",
            "models/events.sql": "select 1 as id union all select 2",
            "contracts/events.yml": contract,
        }
    ).accord("generate", "--strict")
    project.dbt("run")
    assert project.query("select id from events_valid") == [(1,)]
    assert project.query("select id from events_rejected") == [(2,)]


@pytest.mark.parametrize("scan", ["separate", "combined"])
@pytest.mark.exhaustive("postgres", "dbt_v2")
def test_counts_judge_the_valid_rows_with_their_earlier_baseline(project, scan):
    rows = "select n as id, case when n <= {{ var('bad', 0) }} then -1 else 1 end as amount from {{ numbers(100) }}"
    counts = "quality: [{check: row_count, min: 1}, {check: row_count_delta, max_decrease: 60%}]\n"
    project.write(
        {
            "accord.yml": f"scan: {scan}",
            "models/orders.sql": TABLE + rows,
            "models/child.sql": TABLE + "select * from {{ ref('orders') }}",
            "contracts/orders.yml": AMOUNTS + counts,
        }
    ).accord("generate")
    project.dbt("build")
    (error,) = project.write({"contracts/orders.yml": AMOUNTS + counts + QUARANTINE}).errors(
        "generate"
    )
    assert "would still reach child. Read ref('orders_valid')" in error
    project.write({"models/child.sql": TABLE + "select * from {{ ref('orders_valid') }}"})
    project.accord("generate", "--strict")

    build = project.dbt("build", code=1, bad=100)
    failed = {name.rpartition("__")[2] for name, to in build.problems.items() if to == "fail 1"}
    assert failed == {"row_count", "row_count_delta", "max_rejected"}
    assert "went from 100 to 0" in build.output and "100 of 100 rows were rejected" in build.output
    assert build.outcome("child") == "skipped"
    assert project.query("select count(*) from orders_rejected") == [(100,)]
    assert project.query("select count(*) from child") == [(100,)]
    assert "the row count went from" in project.accord("rows", "orders", code=None).output

    # A build that leaves the valid rows out can't judge them.
    project.dbt("build", "--select", "orders")
    project.dbt("build", bad=50)
    project.query("drop table orders_rejected")
    project.dbt("run", "--select", "orders", bad=100)
    assert project.dbt("build", "--select", "orders_valid+", code=1).outcome("child") == "skipped"
    project.dbt("run", "--select", "orders_valid", "--empty")
    assert project.query("select count(*) from orders_rejected") == [(100,)]
    assert project.dbt("build", code=1, bad=51).outcome("accord_orders__max_rejected") == "fail 1"


def test_a_reader_that_is_added_later_is_refused_unless_it_is_listed(project):
    project.write(
        {
            "models/orders.sql": "select 1 as id, -1 as amount union all select 2, 1",
            "contracts/orders.yml": AMOUNTS + QUARANTINE,
        }
    ).accord("generate")
    project.write({"models/audit.sql": "select * from {{ ref('orders') }}"})
    output = project.dbt("build", code=None).output
    assert "audit would read the rejected rows of orders too" in output
    assert project.tables() == set()
    listed = QUARANTINE.replace("}", ", unfiltered_readers: [audit]}")
    project.write({"contracts/orders.yml": AMOUNTS + listed}).accord("generate", "--strict")
    project.dbt("build")
    assert project.query("select count(*) from audit") == [(2,)]


def test_a_row_whose_parent_is_rejected_is_not_valid(project):
    def contract(parent):
        return AMOUNTS.replace("]", f", {{name: up, type: integer, references: {parent}.id}}]")

    rows = "select n as id, cast(n - 2 as integer) as amount, {} as up from {{{{ numbers(4) }}}}"
    project.write(
        {
            "models/customers.sql": "select n as id, cast(n - 2 as integer) as amount from {{ numbers(4) }}",
            "models/orders.sql": rows.format("5 - n"),
            "models/tree.sql": rows.format("1"),
            "models/strict.sql": rows.format("1").replace("n - 2", "n"),
            "contracts/customers.yml": AMOUNTS + QUARANTINE,
            "contracts/orders.yml": contract("customers") + QUARANTINE,
            "contracts/tree.yml": contract("tree") + QUARANTINE,
            "contracts/strict.yml": contract("customers"),
        }
    ).accord("generate", "--strict")
    build = project.dbt("build", code=1)
    assert {name: to for name, to in build.problems.items() if to.startswith("fail")} == {
        "accord_tree__up_references_valid": "fail 3",
        "accord_strict__up_references": "fail 4",
    }
    assert project.query("select id, accord_violations from orders_rejected order by id") == [
        (1, "amount.range"),
        (4, "up.references"),
    ]


def test_both_halves_come_from_one_read_even_in_separate_runs(project):
    """Each read of the view draws new ids, as a source does while it is being loaded."""
    schema = project.output["schema"]
    project.query(f"create sequence {schema}.ids")
    drawn = f"cast(nextval('{schema}.ids') as integer) as id, cast(n - 2 as integer) as amount"
    project.write(
        {
            "models/events.sql": f"select {drawn} from {{{{ numbers(4) }}}}",
            "contracts/events.yml": AMOUNTS + QUARANTINE,
        }
    ).accord("generate", "--strict")
    both = "select id from events_valid union all select id from events_rejected order by id"
    project.dbt("run")
    assert project.query(both) == [(1,), (2,), (3,), (4,)]
    project.dbt("run", "--select", "events_valid")
    assert project.query(both) == [(5,), (6,), (7,), (8,)]
    assert project.query("select count(*) from events_rejected") == [(1,)]
    before = project.query("select id from events_rejected")
    # `dbt clone` leaves such a view, through which PostgreSQL would write.
    project.query(
        "alter table events_rejected rename to productions; "
        f"create view events_rejected as select * from {schema}.productions"
    )
    project.dbt("run", "--select", "events_valid")
    assert project.query(both) == [(9,), (10,), (11,), (12,)]
    assert project.query("select id from productions") == before
    assert project.tables() == {
        "productions",
        "events",
        "events_valid",
        "events_rejected",
        "accord_history",
    }


@pytest.mark.engines(*USUAL)
def test_both_models_are_as_private_as_their_relation(project):
    is_postgres, role = project.engine.name == "postgres", f"reader_{project.engine.new_name()}"
    config = {"schema": "{{ env_var('NO_SUCH_VARIABLE', 'private') }}"}
    if is_postgres:
        project.query(f"create role {role}")
        config["grants"] = {"select": [role]}
    rows = "select 1 as id, -1 as amount union all select 2, 1"
    project.write(
        {
            "models/people.sql": "{{ config(enabled=var('on', true)) }}" + rows,
            "models/people.yml": f"models:\n  - name: people\n    config: {config}\n",
            "contracts/people.yml": AMOUNTS.replace("min: 0", "min: 0, classification: pii")
            + QUARANTINE,
        }
    ).accord("generate", "--strict")
    project.dbt("build")
    placed = "select table_name from information_schema.tables where table_schema like '%private'"
    assert sorted(project.query(placed)) == [("people",), ("people_rejected",), ("people_valid",)]
    if is_postgres:
        granted = (
            f"select count(*) from information_schema.table_privileges where grantee = '{role}'"
        )
        assert project.query(granted) == [(3,)]
    assert "people" not in " ".join(project.dbt("build", on=False).results)
