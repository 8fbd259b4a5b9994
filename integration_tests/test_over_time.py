"""Drift and new rows on every engine. One project serves both, since each start of dbt is slow."""

import random
from datetime import datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
import yaml

from accord.selfcheck.suite import SuiteCase
from accord.warehouses import warehouse
from harness import drift_oracle as oracle
from harness.engines import EVERY
from harness.project import Project

pytestmark = [
    pytest.mark.engines(*EVERY, "fakesnow"),
    pytest.mark.exhaustive("bigquery", "databricks", "fakesnow", "redshift", "snowflake"),
]
YORK = ZoneInfo("America/New_York")
# The last whole day, 10 March, has 23 hours there. The last whole hour begins at 09:00.
NOW = datetime(2030, 3, 11, 14, 30, tzinfo=timezone.utc)
TIMES = {
    "zoned": {"type": "timestamptz"},
    "wall": {"type": "timestamp"},
    "dated": {"type": "date"},
    "seconds": {"type": "timestamp", "physical_type": "bigint", "unit": "s"},
}
STATISTICS = "rows mean median stddev sum min max null_ratio distinct distribution".split()
RULES = {
    "zoned": {of: {"of": of, "per": "day"} for of in STATISTICS}
    | {f"run_{of}": {"of": of, "baseline": "accepted"} for of in STATISTICS}
    | {"seasonal_run": {"of": "rows", "season": "week"}},
    "wall": {
        "days": {"of": "sum", "per": "day", "season": "week"},
        "hours": {"of": "rows", "per": "hour", "season": "day"},
        "run_mean": {"of": "mean", "baseline": "accepted"},
    },
    "dated": {"weeks": {"of": "rows", "per": "week", "periods": 12}},
    "seconds": {"hours": {"of": "rows", "per": "hour", "periods": 40}},
}


def seeded_rows():
    chance = random.Random(17)
    midnight = datetime(2030, 3, 11, tzinfo=YORK)
    moments = [NOW - timedelta(minutes=45)]
    for back in (0, 1, 1, 2, 3, 5, 6, 7, 8, 8, 9, 15, 22, 29, 36):
        start = midnight - timedelta(days=back)
        minutes = (0, 9 * 60 + chance.randrange(60), 24 * 60 - 1)[: 2 + bool(back)]
        moments += [start + timedelta(minutes=n) for n in minutes]
    return [
        (at.astimezone(timezone.utc), chance.choice([None, *range(-8, 20)]), chance.choice(["web", "app", "Web", "", None]))
        for at in moments
    ]  # fmt: skip


ROWS = [(at, amount and amount / 4, channel) for at, amount, channel in seeded_rows()]
BREACHED = ("zoned", "dated")
"""The other models give the late rows ids that keep the contract."""
# A repeated key that ties with the mark, a bad row without a time, and one far behind the mark.
LATE = [(1, ROWS[0][0], 1.5), (-1, None, 2.5), (-2, NOW - timedelta(days=200), 1.0)]


def cells(key, at, amount, channel="web"):
    local = at and at.astimezone(YORK)
    times = [f"{at:%F %R}+00", f"{local:%F %R}", f"{local:%F}", int(at.timestamp())] if at else []
    return [None if v is None else str(v) for v in (key, amount, channel, *(times or [None] * 4))]


def contract(kind):
    rules = [
        {"check": "drift", "name": name, "severity": "monitor", **rule}
        | ({} if rule["of"] == "rows" else {"field": "amount"})
        | ({"max_change": "1%"} if "baseline" in rule else {"deviations": 2})
        for name, rule in RULES[kind].items()
    ]
    for rule in (rule for rule in rules if rule["of"] == "distribution"):
        rule.pop("deviations", None), rule.pop("max_change", None)
        rule |= {"field": "channel", "max_distance": 0.1}
    return {
        "model": f"by_{kind}",
        "schema": [
            {"name": "id", "type": "integer", "min": 0, "unique": True},
            {"name": "amount", "type": "double"},
            {"name": "channel", "type": "string"},
            {"name": kind, "timezone": "America/New_York", **TIMES[kind]},
        ],
        "quality": rules,
        "enforcement": {
            "scan": "separate" if kind == "wall" else "combined",
            "constraints": False,
            "new_rows": {"field": kind, "lookback": "2 hours"},
        },
    }


@pytest.fixture(scope="module")
def built(tmp_path_factory, engine):
    """What the history holds after each of two builds, by model and rule."""
    project = Project(tmp_path_factory.mktemp("over_time"), engine)
    columns = [*contract("zoned")["schema"][:3], *(contract(kind)["schema"][3] for kind in TIMES)]
    loads = {"first_load": [cells(key, *row) for key, row in enumerate(ROWS)]}
    loads["late_load"] = [cells(*row) for row in LATE]
    for name, rows in loads.items():
        case = SuiteCase(name, rows, yaml.safe_dump({"schema": columns}))
        file = f"models/{name}.sql"
        project.write({file: case.files(warehouse(engine.adapter))[file]})
    for kind in TIMES:
        shift = "" if kind in BREACHED else "{{ ' + 1000 as id' if is_incremental() }}"
        model = f"""
            {{{{ config(materialized='incremental') }}}}
            -- {{{{ ref('first_load') }}}} {{{{ ref('late_load') }}}}
            select id{shift}, amount, channel, {kind}
            from {{{{ ref('late_load' if is_incremental() else 'first_load') }}}}
        """
        stated = yaml.safe_dump(contract(kind))
        project.write({f"models/by_{kind}.sql": model, f"contracts/by_{kind}.yml": stated})
    project.accord("generate", "--strict")
    project.dbt("build", accord_now=f"{NOW:%F %T}")
    later = NOW + timedelta(minutes=1)
    project.dbt("build", "--exclude", *loads, code=1, accord_now=f"{later:%F %T}")

    names = "rule_id status breached failures measured baseline lower_limit upper_limit checked_from mark"
    stored = f"select {', '.join(names.split())} from accord_history where group_key is null"
    history = {}
    for row in project.query(f"{stored} order by written_at"):
        history.setdefault(row[0], []).append(dict(zip(names.split(), row, strict=True)))
    return lambda kind, name: history[f"accord_by_{kind}__{name}"]


def values_of(of):
    return [(at, channel if of == "distribution" else amount) for at, amount, channel in ROWS]


@pytest.mark.parametrize(
    ("kind", "name"), [(k, n) for k in RULES for n, rule in RULES[k].items() if "per" in rule]
)
def test_periods_equal_the_oracles(built, kind, name):
    rule, found = RULES[kind][name], built(kind, name)[0]
    timed = values_of(rule["of"])
    if kind == "dated":
        timed = [(datetime.combine(at.astimezone(YORK).date(), time(), YORK), v) for at, v in timed]
    spans = oracle.periods(NOW, rule["per"], rule.get("season"), rule.get("periods", 8), YORK)
    now, earlier = oracle.observations(rule["of"], timed, spans)
    assert len(earlier) >= 3
    if rule["of"] == "distribution":
        expected = [oracle.distance(now, earlier), None, None, 0.1]
    else:
        expected = [now, *oracle.band(earlier, 2)]
    numbers = [found[key] for key in ("measured", "baseline", "lower_limit", "upper_limit")]
    assert numbers == pytest.approx(expected)
    assert bool(found["breached"]) != ((expected[2] or 0) <= expected[0] <= expected[3])


@pytest.mark.parametrize(("kind", "of"), [*(("zoned", of) for of in STATISTICS), ("wall", "mean")])
def test_runs_equal_the_oracles(built, kind, of):
    values = [value for _, value in values_of(of)]
    late = ["web" if of == "distribution" else amount for _, _, amount in LATE]
    before, after = oracle.statistic(of, values), oracle.statistic(of, values + late)
    first, second = built(kind, f"run_{of}")
    if of == "distribution":
        assert second["measured"] == pytest.approx(oracle.distance(after, [before]))
    else:
        numbers = [first["measured"], second["baseline"], second["measured"]]
        assert numbers == pytest.approx([before, before, after])
        assert bool(second["breached"]) == (abs(after - before) > abs(before) / 100)


@pytest.mark.parametrize(
    ("kind", "mark", "start"),
    [
        ("zoned", "2030-03-11 13:45:00+00:00", "2030-03-11 11:45:00+00:00"),
        ("wall", "2030-03-11 09:45:00", "2030-03-11 07:45:00"),
        ("dated", "2030-03-11", "2030-03-10"),
        ("seconds", "1899467100", "1899459900"),
    ],
)
def test_only_new_rows_are_read(built, kind, mark, start):
    for name, offending in (("id_range", 2), ("id_unique", 1)):
        found = [
            (r["status"], r["failures"], r["checked_from"], r["mark"]) for r in built(kind, name)
        ]
        second = ("fail", offending, None, None) if kind in BREACHED else ("pass", 0, start, mark)
        assert found == [("pass", 0, None, mark), second]
