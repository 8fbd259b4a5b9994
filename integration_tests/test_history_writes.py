"""A run's rows reach the history together or not at all."""

import contextlib
import time

import pytest

CONTRACT = "schema: [{name: id, type: integer, min: 0}]"
# The rows need three statements.
APPEND = """
    {% set rows = [] %}
    {% for n in range(90) %}
      {% do rows.append({'rule_id': 'r' ~ n, 'message': n ~ 'x' * 10000, 'measured': last if loop.last else '1'}) %}
    {% endfor %}
    {% do accord.append_rows(accord.own_table('accord_history'), rows) %}
    {% do accord.answer(none) %}
"""
WAITING = "select pid from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"


@contextlib.contextmanager
def holding(project, sql):
    """Another connection holds the lock that the statement takes."""
    import psycopg2

    login = project.engine.login | {"dbname": project.output["dbname"]}
    with contextlib.closing(psycopg2.connect(**login)) as connection:
        connection.cursor().execute(sql)
        yield


def wait_for_locks(project, processes):
    while len(project.query(WAITING)) < len(processes):
        assert all(process.is_alive() for process in processes)
        time.sleep(0.05)


@pytest.mark.engines("postgres")
@pytest.mark.parametrize("autocommit", [False, True])
def test_first_runs_that_race_all_record(project, autocommit):
    for name in "abc":
        project.write({f"models/{name}.sql": "select 1 as id", f"contracts/{name}.yml": CONTRACT})
    project.connect_with(autocommit=autocommit).accord("generate")
    project.configure(flags={"postgres_skip_autocommit_transaction_statements": autocommit})
    # All three have found no history before any may create it.
    with holding(project, "select pg_advisory_xact_lock(hashtext('accord_history'))"):
        runs = [
            project.start("build", "-s", name, "--target-path", name, accord_schema="audit")[0]
            for name in "abc"
        ]
        wait_for_locks(project, runs)
    assert [run.join() or run.exitcode for run in runs] == [0, 0, 0]
    recorded = "select contract, count(*) from audit.accord_history group by 1 order by 1"
    assert project.query(recorded) == [("a", 2), ("b", 2), ("c", 2), (None, 3)]


@pytest.mark.engines("postgres")
def test_a_kill_during_the_insert_leaves_no_row(project):
    project.answer(APPEND, last="1")
    project.query(
        """truncate accord_history;
        create function stall() returns trigger language plpgsql
          as 'begin perform pg_advisory_xact_lock(7); return new; end';
        create trigger stall before insert on accord_history
          for each row when (new.rule_id = 'r89') execute function stall()"""
    )
    with holding(project, "select pg_advisory_xact_lock(7)"):
        process, _ = project.start("run-operation", "ask", "--args", "{last: '1'}")
        wait_for_locks(project, [process])
        ((backend,),) = project.query(WAITING)
        process.kill()
    while project.query(f"select 1 from pg_stat_activity where pid = {backend}"):
        time.sleep(0.05)
    assert project.query("select count(*) from accord_history") == [(0,)]


# Spark casts the bad number to NULL, so the write does not fail there.
@pytest.mark.engines(but=("spark",))
def test_a_write_of_several_statements_that_fails_leaves_no_row(project):
    project.answer(APPEND, last="1")
    assert project.tables() == {"accord_history"}
    project.dbt("run-operation", "ask", "--args", "{last: no number}", code=1)
    assert project.query("select count(*) from accord_history") == [(90,)]


@pytest.mark.engines("spark")
def test_runs_that_append_at_once_or_during_a_prune_lose_no_row(project):
    old = "{'invocation_id': 'i' ~ n, 'node_id': 'n', 'rule_id': 'r', 'status': 'pass', 'checked_at': '2001-01-01 00:00:00'}"  # fmt: skip
    project.answer(
        f"{{% for n in range(2) %}}{{% do accord.append_rows('accord_history', [{old}]) %}}{{% endfor %}}"
        "{% do accord.answer(none) %}"
    )
    new = old.replace("2001", "2999").replace("'i' ~ n", "invocation_id ~ n")
    appends = f"{{% for n in range(10) %}}{{% do accord.append_rows('accord_history', [{new}]) %}}{{% endfor %}}"  # fmt: skip
    project.write({"macros/many.sql": f"{{% macro many() %}}{appends}{{% endmacro %}}"})
    runs = [project.start("run-operation", "many", "--target-path", name)[0] for name in "abc"]
    assert [run.join() or run.exitcode for run in runs] == [0, 0, 0]
    assert project.query("select count(*) from accord_history") == [(32,)]

    # These rows come after the copy is made, and before it takes the table's place.
    rename = "{% do accord.prepare_table(dict(table, relation=new), []) %}"
    project.alter_package("macros/operations/prune.sql", rename, rename + appends)
    assert project.json("prune", "--keep", "1d") == {"deleted": 2}
    assert project.query("select count(*) from accord_history") == [(40,)]
