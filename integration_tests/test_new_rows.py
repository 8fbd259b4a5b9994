"""`enforcement.new_rows`: no row slips through, whatever happens between two checks."""

import random
import time
from datetime import datetime, timedelta

import pytest
import yaml

from harness.engines import QUICK, USUAL

START = datetime(2030, 1, 1)
CONTRACT = """
    %s
    schema:
      - {name: id, type: integer, unique: true}
      - {name: amount, type: integer, min: 0}
      - {name: buyer, type: integer, references: buyers.id}
      - {name: loaded, type: %s}
      - {name: batch, type: integer}
    enforcement: {constraints: false, new_rows: {field: loaded, lookback: %s}, %s}
"""
APPENDING = """
    {{ config(materialized='incremental') }}
    select * from {{ source('raw', 'NAME_feed') }}
    {% if is_incremental() %}where batch > (select coalesce(max(batch), -1) from {{ this }}){% endif %}
"""
BAD = {
    "id_unique": "select count(*) from (select id from {} group by id having count(*) > 1) t",
    "amount_range": "select count(*) from {} where amount < 0",
    "buyer_references": "select count(*) from {} where buyer <> 1",
}


class Feed:
    """A table that is loaded as its contract expects. `loaded` is in minutes, as a time or a number."""

    def __init__(self, project, name, kind, type, settings=""):
        self.project, self.name, self.kind, self.type = project, name, kind, type
        self.table, self.values, self.next_id = f"{name}_feed", [], 0
        self.checked = self.table if kind == "source" else name
        self.blocks = "block" in settings
        columns = f"id integer, amount integer, buyer integer, loaded {type}, batch integer"
        project.query(f"create table {self.table} ({columns})")
        lookback = 30 if type == "integer" else "30 minutes"
        bound = f"source: raw.{self.table}" if kind == "source" else ""
        project.write({f"contracts/{name}.yml": CONTRACT % (bound, type, lookback, settings)})
        if kind == "model":
            project.write({f"models/{name}.sql": APPENDING.replace("NAME", name)})

    def load(self, batch, minute, fault=None):
        self.next_id += 1
        self.values += [] if minute is None else [minute]
        is_number = minute is None or self.type == "integer"
        zone = "+00" if self.type == "timestamptz" else ""
        loaded = minute if is_number else f"'{START + timedelta(minutes=minute)}{zone}'"
        row = {"id": self.next_id, "amount": 1, "buyer": 1, "loaded": loaded, "batch": batch}
        row |= {fault: {"id": 1, "amount": -1, "buyer": 2}[fault]} if fault else {}
        listed = ", ".join("null" if value is None else str(value) for value in row.values())
        self.project.query(f"insert into {self.table} values ({listed})")

    def repair(self):
        bad = "amount < 0 or buyer <> 1 or (id = 1 and batch > 0)"
        for table in {self.table, self.checked}:
            self.project.query(f"delete from {table} where {bad}")

    def offending(self, table):
        return {rule: self.project.query(sql.format(table))[0][0] for rule, sql in BAD.items()}


def with_feeds(project, *described):
    feeds = [Feed(project, *about) for about in described]
    project.query("create table buyers as select 1 as id")
    tables = [{"name": name} for name in ["buyers", *(feed.table for feed in feeds)]]
    source = {"name": "raw", "schema": project.output["schema"], "tables": tables}
    project.write({"models/raw.yml": yaml.safe_dump({"sources": [source]})})
    project.accord("generate", "--strict")
    for feed in feeds:
        feed.load(0, 0)
        feed.load(0, 100)
    return feeds


def clock(minute):
    return {"accord_now": str(START + timedelta(minutes=minute))}


def last_results(project, feed):
    """By rule: how many offended, and where the rows that were read start."""
    rows = project.query(
        "select rule_id, failures, checked_from from accord_history "
        f"where contract = '{feed.name}' and check_name in ('unique_key', 'range', 'references') "
        "and written_at = (select max(written_at) from accord_history) and failures is not null"
    )
    return {name.rpartition("__")[2]: (failures, start) for name, failures, start in rows}


def kill_after(project, words, times, *arguments, **variables):
    process, log = project.start(*arguments, "--threads", "1", **variables)
    while process.is_alive() and not (log.exists() and log.read_text().count(words) >= times):
        time.sleep(0.01)
    process.kill()
    process.join()


@pytest.mark.long
@pytest.mark.engines(*QUICK)
@pytest.mark.exhaustive
def test_random_loads_failures_repairs_and_kills(project):
    chance = random.Random(project.engine.name)
    feeds = with_feeds(
        project,
        ("times", "source", "timestamp"),
        ("numbers", "source", "integer", "scan: combined"),
        ("appended", "model", "timestamptz", "scan: combined"),
        ("blocked", "model", "timestamp", "on_breach: block"),
        ("blocked_scan", "model", "integer", "on_breach: block, scan: combined"),
    )
    if project.engine.name == "postgres":
        project.query("create index on times_feed (id)")
    project.dbt("build", **clock(100))
    caught = 0
    for batch in range(1, 13):
        before, now = 100 * batch, 100 * (batch + 1)
        for feed in feeds:
            if chance.random() < 0.6:
                feed.repair()
            highest = max(v for v in feed.values if v <= before or feed.type == "integer")
            top = highest + 100 if feed.type == "integer" else now
            minutes = [
                highest,
                highest - 30,
                highest - 7,
                highest - 90,
                None,
                top - 3,
                top,
                top + 250,
            ]
            for minute in chance.sample(minutes, 3):
                feed.load(batch, minute, chance.choice([None] * 9 + ["id", "amount", "buyer"]))
        if batch % 4 == 2:
            kill_after(project, " START ", chance.randrange(3, 14), "build", **clock(now))
            continue
        build = project.dbt("build", code=None, **clock(now))
        for feed in feeds:
            found, expected = last_results(project, feed), feed.offending(feed.table)
            assert {rule: failures for rule, (failures, _) in found.items()} == expected, (
                build.output
            )
            caught += sum(failures > 0 and start is not None for failures, start in found.values())
            assert not (feed.blocks and any(feed.offending(feed.name).values()))
    assert caught >= 10


@pytest.mark.long
@pytest.mark.engines(*USUAL)
def test_an_old_row_shows_in_a_full_check_and_stays_in_view(project):
    with_feeds(project, ("events", "source", "timestamp"))

    def offending(*arguments, minute=200, **variables):
        build = project.dbt("test", *arguments, code=None, **clock(minute), **variables)
        return list(build.problems.values()), build.output

    assert "events: 3 rules checked all rows, since there is no high-water mark." in offending()[1]
    project.query("update events_feed set amount = -1 where id = 1")
    problems, output = offending(minute=300)
    assert problems == []
    part = "only rows with loaded from 2030-01-01 01:10:00 on"
    assert (
        f"3 rules checked {part}, or NULL. All were last checked at 2030-01-01 03:20 UTC" in output
    )
    at = ("--vars", str(clock(301)))
    status = project.accord("status", *at).output
    assert f"{part}. All rows were last checked at 2030-01-01 03:20" in status
    assert offending(accord_full_check=True)[0] == offending()[0] == ["fail 1"]
    # A run that had read its marks before the full check ends after it.
    project.query(
        "update accord_history set written_at = written_at + interval '1 hour' "
        "where checked_from is not null"
    )
    assert offending()[0] == ["fail 1"]
    project.query("delete from accord_history where checked_from is not null")

    project.query("update events_feed set amount = 1")
    assert offending()[0] == []
    project.query("update events_feed set buyer = 2 where id = 1")
    stricter = project.text("contracts/events.yml").replace("min: 0", "min: 2")
    project.write({"contracts/events.yml": stricter})
    project.accord("generate")
    problems, output = offending()
    assert sorted(problems) == ["fail 2"]
    assert "1 rule checked all rows, since the rule has changed" in output


@pytest.mark.long
@pytest.mark.engines(*USUAL)
def test_a_rebuilt_table_is_checked_whole_even_if_that_run_was_killed(project):
    (feed,) = with_feeds(project, ("orders", "model", "timestamp", "scan: combined"))
    project.dbt("build", **clock(200))
    feed.load(0, 1, "amount")
    project.dbt("build", **clock(200))
    assert last_results(project, feed)["amount_range"] == (0, "2030-01-01 01:10:00")

    # What follows the model never ends, so the run's last hook is never reached.
    endless = "select count(*) as n from generate_series(1, 999999) a, generate_series(1, 999999) b"
    later = f"{{{{ config(materialized='table') }}}} {endless} -- {{{{ ref('orders') }}}}"
    project.write({"models/later.sql": later})
    is_built = "Succeeded" if project.engine.name == "dbt_v2" else " OK created "
    kill_after(project, is_built, 1, "run", "--full-refresh", **clock(200))
    project.write({"models/later.sql": None})
    project.dbt("test", code=1, **clock(200))
    assert last_results(project, feed)["amount_range"] == (1, None)


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_no_other_kind_of_run_moves_productions_mark(project):
    (feed,) = with_feeds(project, ("events", "source", "integer", "scan: combined"))
    shared = {"accord_schema": "main"}
    project.dbt("build", **shared)
    feed.load(1, 900)
    project.dbt("build", "--empty", **shared)
    project.dbt("build", "--sample", "1 day", **shared)
    project.connect_with(schema="development").dbt("build", **shared)
    assert last_results(project, feed)["amount_range"] == (0, None)
    feed.load(2, 70, "amount")
    project.connect_with().dbt("build", code=1, **shared)
    assert last_results(project, feed)["amount_range"] == (1, "70")

    # A source that is loaded anew may start its numbers again.
    project.query("delete from events_feed")
    feed.load(3, 2, "buyer")
    assert (
        "since loaded no longer reaches the high-water mark" in project.dbt("build", code=1).output
    )


@pytest.mark.engines("postgres")
def test_a_load_during_the_check_is_seen_next_time(project):
    (feed,) = with_feeds(project, ("events", "source", "integer", "scan: combined"))
    # The rule's own query loads two rows, which its snapshot can't see.
    project.query(
        "create function load_meanwhile() returns boolean language sql as $$ "
        f"insert into {project.output['schema']}.events_feed select * from "
        "(values (8, -1, 1, 110, 1), (9, 1, 1, 900, 1)) new_rows "
        f"where not exists (select from {project.output['schema']}.events_feed where id = 9); "
        "select true $$"
    )
    rule = f"quality: [{{check: expression, sql: '{project.output['schema']}.load_meanwhile()'}}]\n"
    project.write({"contracts/events.yml": project.text("contracts/events.yml") + rule})
    project.write({"accord.yml": "adapter: postgres"}).accord("generate")
    project.connect_with(autocommit=True).dbt("build")
    project.dbt("build", code=1)
    assert last_results(project, feed)["amount_range"] == (1, "70")


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_a_model_in_another_database_can_be_rebuilt(project):
    (feed,) = with_feeds(project, ("orders", "model", "integer", "on_breach: block"))
    project.connect_with(attach=[{"path": str(project.root / "marts.duckdb")}])
    project.configure(models={"+database": "marts"}).dbt("build")
    feed.load(0, 1, "amount")
    assert "its table keeps" in project.dbt("run", "--full-refresh", code=1).output
    assert project.query("select count(*) from accord_history where status = 'reset'") == [(1,)]


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_a_tolerance_counts_among_all_rows(project):
    (feed,) = with_feeds(project, ("events", "source", "integer", "scan: combined"))
    rule = "quality: [{check: enum, name: few, field: batch, values: [0], tolerance: 1}]"
    project.write({"contracts/events.yml": project.text("contracts/events.yml") + rule})
    project.accord("generate")
    feed.load(1, 5)
    project.dbt("build")
    feed.load(2, 200)
    assert (
        "2 offending rows. Expected: one of 0. Limit: tolerance 1."
        in project.dbt("build", code=1).output
    )


@pytest.mark.long
@pytest.mark.engines(*USUAL)
def test_a_source_is_read_whole_after_a_late_row_and_after_a_week(project):
    late, changed = with_feeds(
        project, ("late", "source", "timestamp"), ("changed", "source", "timestamp")
    )
    project.dbt("test", **clock(200))
    late.load(1, 5, "amount")
    project.query("update changed_feed set amount = -1 where id = 1")
    (project.root / "logs/dbt.log").unlink()
    build = project.dbt("test", code=1, **clock(300))
    assert project.text("logs/dbt.log").count("as behind_1") == 2
    assert "late: 3 rules checked all rows, since the number of rows behind" in build.output
    assert last_results(project, late)["amount_range"] == (1, None)
    assert last_results(project, changed)["amount_range"] == (0, "2030-01-01 01:10:00")
    build = project.dbt("test", code=1, **clock(201 + 7 * 24 * 60))
    assert "changed: 3 rules checked all rows, since a full check is due" in build.output
    assert last_results(project, changed)["amount_range"] == (1, None)


WRITTEN = """
    {{ config(materialized='incremental', CONFIG) }}
    select cast(id as integer) as id, cast(amount as integer) as amount, cast(day as integer) as day
    from (values {{ var('rows') }}) batch (id, amount, day)
"""
WRITTEN_CONTRACT = """
    schema:
      - {name: id, type: integer, unique: true}
      - {name: amount, type: integer, min: 0}
      - {name: day, type: integer}
    enforcement: {%s}
"""
MERGING = "unique_key='id', incremental_strategy='merge'"
WRITERS = {
    "appended": ("", "new_rows: true"),
    "merged": (MERGING, "new_rows: true, scan: combined"),
    "partial": (f"{MERGING}, merge_update_columns=['amount']", "new_rows: true"),
    "dated": (MERGING, "new_rows: {field: day}"),
    "blocked": (MERGING, "new_rows: true, on_breach: block"),
    "blocked_dated": (MERGING, "new_rows: {field: day}, on_breach: block"),
}


@pytest.mark.long
@pytest.mark.engines(*USUAL)
def test_a_model_checks_the_rows_that_it_writes_whatever_they_hold(project):
    for name, (config, enforcement) in WRITERS.items():
        project.write(
            {
                f"models/{name}.sql": WRITTEN.replace("CONFIG", config),
                f"contracts/{name}.yml": WRITTEN_CONTRACT % enforcement,
            }
        )
    project.accord("generate", "--strict")

    def failures(*arguments, **variables):
        project.dbt(*arguments, code=None, **variables)
        found = project.query(
            "select contract, check_name, failures from accord_history where status = 'fail' "
            "and failures > 0 and written_at = (select max(written_at) from accord_history)"
        )
        return {(name, rule): number for name, rule, number in found}

    def set_first(amount):
        project.query("; ".join(f"update {n} set amount = {amount} where id = 1" for n in WRITERS))

    assert failures("build", rows="(1, 1, 1), (2, 1, 9)") == {}
    if project.engine.name == "postgres":
        project.query("create index on appended (id); create index on partial (id)")
    # A row that dbt does not write is not read, so this one shows whether all were.
    set_first(-1)
    assert failures("build", rows="(3, 1, 2)") == {}
    assert "only rows that were written" in project.accord("status", "appended", code=None).output
    assert failures("test", rows="(3, 1, 2)") == {
        (name, "range"): 1 for name in WRITERS if "dated" not in name
    }
    set_first(1)
    assert failures("build", rows="(4, 1, 2)") == {}

    # The bad row has an old day, and its run has no tests. The next build must still find it.
    blocked = {(name, "range"): 1 for name in WRITERS if "blocked" in name}
    assert failures("run", rows="(2, -1, 0)") == blocked
    assert failures("build", rows="(5, 1, 9)") == {
        **{(name, "range"): 1 for name in WRITERS if "blocked" not in name},
        ("appended", "unique_key"): 1,
    }
    assert project.query("select min(amount) from blocked_dated") == [(1,)]
    project.query("delete from appended where amount < 0")
    assert failures("build", "-s", "appended", rows="(6, 1, 9)") == {}
    assert failures("build", "-s", "appended", rows="(1, 1, 9)") == {("appended", "unique_key"): 1}
