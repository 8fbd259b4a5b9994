"""The same rows give one verdict as a frame, as records, and in each file written from them."""

import json
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from random import Random
from typing import NamedTuple

import polars
import pyarrow as pa
import pytest

import accord
from data_forms import broken

NOW = datetime(2030, 3, 13)
DAYS = [date(2030, 3, 4), date(2030, 3, 12), date(2030, 12, 31), date(1999, 1, 2)]
MOMENTS = [datetime(2030, 3, 10), datetime(2030, 3, 10, 2, 30), datetime(2031, 1, 2, 3, 4, 5, 6000)]
INSTANTS = [moment.replace(tzinfo=timezone.utc) for moment in MOMENTS]
SPANS = [timedelta(0), timedelta(1, 5, 7000), timedelta(seconds=-5), timedelta(400)]
TEXTS = ["a", "A", " a", "007", "1.0", "é😀", "a\nb", 'x"y', "x,y;z", "NA", "null", "a\\", ""]
NUMERIC = {"min": [0, 1], "exclusive_max": [5, 1000], "multiple_of": [2], "enum": [[1, 2, 5]]}
DATED = {"min": ["2030-03-10"], "max": ["now"], "timezone": ["Asia/Kolkata"]}
TEXTUAL = {"enum": [["a", "007", "NA"]], "pattern": [r"^\w+$"], "max_length": [1, 3]}
ANY = {"nullable": [False], "unique": [True]}


class Values(NamedTuple):
    stored: pa.DataType
    choices: list
    hazards: str = ""
    """What a writer could lose of them, as LOSSES names it."""


WHOLE = Values(pa.int64(), [-3, 0, 1, 2, 5, 1000, 40000])
FLOATS = Values(pa.float64(), [-0.05, 0.0, 1.0, 2.0, 0.1, 1.125, 1e-7, 1234.5])
DECIMALS = Values(pa.decimal128(12, 3), [*map(Decimal, "0 1 -2 1.5 1.234 99999".split())])
WORDS = Values(pa.string(), ["x", "twelve", "1 2 x"])
TIMESTAMPS = Values(pa.timestamp("us"), MOMENTS, "dates")
DURATIONS = Values(pa.duration("us"), SPANS, "dates durations")
# A contract's type, its rules, and what a producer may hold for it, rightly or wrongly.
TYPES = {
    "smallint": (NUMERIC, [WHOLE, FLOATS, DECIMALS._replace(hazards="whole-decimals"), WORDS]),
    "bigint": (
        NUMERIC,
        [
            WHOLE,
            Values(pa.int64(), [1, 2**53, 2**53 + 1], "long-numbers"),
            DURATIONS._replace(hazards="durations dates-as-numbers"),
        ],
    ),
    "decimal(6,2)": (NUMERIC, [DECIMALS, FLOATS, WHOLE]),
    "double": (
        NUMERIC,
        [FLOATS, WHOLE, WORDS, Values(pa.float64(), [1.0, float("inf")], "infinity")],
    ),
    "real": (NUMERIC, [FLOATS, Values(pa.float32(), [0.1, 2.0, -1.5])]),
    "string": (
        TEXTUAL,
        [Values(pa.string(), TEXTS[:-1]), Values(pa.string(), TEXTS, "empty-text")],
    ),
    "uuid": ({}, [Values(pa.string(), ["123e4567-e89b-12d3-a456-426614174000", "123e"])]),
    "boolean": ({"enum": [[True]]}, [Values(pa.bool_(), [True, False]), WORDS]),
    "date": (DATED, [Values(pa.date32(), DAYS, "dates"), TIMESTAMPS, WORDS]),
    "timestamp": (
        DATED,
        [TIMESTAMPS, Values(pa.timestamp("ns"), MOMENTS, "dates nanoseconds"), WORDS],
    ),
    "timestamptz": (
        DATED,
        [Values(pa.timestamp("us", "Europe/Berlin"), INSTANTS, "dates zones"), TIMESTAMPS],
    ),
    "time": ({"min": ["08:00"]}, [Values(pa.time64("us"), [time(), time(9, 1, 2, 5)], "times")]),
    "interval": ({}, [DURATIONS, DURATIONS._replace(stored=pa.duration("ms")), WORDS]),
    "binary": ({}, [Values(pa.binary(), [b"a", b"\xff\x00"], "bytes")]),
    "integer[]": (
        {"min_items": [1], "unique_items": [True]},
        [Values(pa.list_(pa.int64()), [[], [1], [1, 1], [1, None, 2**40]], "nested")],
    ),
    "struct": (
        {"fields": [[{"name": "n", "type": "integer", "min": 1}, {"name": "s", "type": "string"}]]},
        [
            Values(
                pa.struct({"n": pa.int64(), "s": pa.string()}),
                [{"n": 0, "s": "it's"}, {"n": 1, "s": None}, {"n": None, "s": "a"}],
                "nested",
            )
        ],
    ),
}

# All that a route really loses, by a word in its name. Such a column is left out on that route.
LOSSES = {
    # NumPy holds whole numbers as floats if one is NULL.
    "pandas": "long-numbers",
    # An empty text looks like NULL, and a whole 1.000 like a thousand. A list or a dict is written
    # as Python prints it, or not at all.
    "csv": "empty-text whole-decimals nested",
    # Infinity becomes null, a decimal becomes text, and bytes must be text already.
    "json": "infinity whole-decimals bytes",
    # A date or a duration becomes a number, which is refused where the contract asks for no number.
    "json default": "dates dates-as-numbers",
    # A cell holds a double, a text or a time without a zone. A duration becomes a number of days.
    "excel": "empty-text long-numbers zones durations nested",
    # Polars refuses to write these, or writes an error in their place.
    "polars csv": "durations bytes",
    "polars excel": "bytes infinity",
    "polars avro": "durations times zones nanoseconds",
}


def filtered(table):
    """As pandas has the rows after a filter, with an index that is no longer a range."""
    frame = table.to_pandas()
    return frame.set_axis([number**2 for number in range(len(frame))])


def saved(ending, method, **options):
    def route(frame, folder):
        getattr(frame, method)(path := folder / f"rows{ending}", **options)
        return path

    return route


ISO = {"orient": "records", "date_format": "iso"}
FRAMES = {"arrow": lambda table: table, "pandas": filtered, "polars": polars.from_arrow}
ROUTES = {
    "arrow records": lambda table, _: table.to_pylist(),
    "pandas frame": lambda frame, _: frame,
    "pandas records": lambda frame, _: frame.to_dict("records"),
    "pandas arrow": lambda frame, _: pa.Table.from_pandas(frame),
    "pandas csv": saved(".csv", "to_csv"),
    "pandas csv without index": saved(".csv", "to_csv", index=False),
    "pandas parquet": saved(".parquet", "to_parquet"),
    "pandas feather": saved(".feather", "to_feather"),
    "pandas json default": saved(".json", "to_json", orient="records"),
    "pandas json": saved(".json", "to_json", **ISO),
    "pandas json lines": saved(".jsonl", "to_json", lines=True, **ISO),
    "pandas excel": saved(".xlsx", "to_excel"),
    "polars frame": lambda frame, _: frame,
    "polars records": lambda frame, _: frame.to_dicts(),
    "polars csv": saved(".csv", "write_csv"),
    "polars parquet": saved(".parquet", "write_parquet"),
    "polars ipc": saved(".arrow", "write_ipc"),
    "polars json": saved(".json", "write_json"),
    "polars json lines": saved(".ndjson", "write_ndjson"),
    "polars avro": saved(".avro", "write_avro"),
    "polars excel": saved(".xlsx", "write_excel"),
}


def random_table(random, kinds, size):
    """Columns for a contract, their values, and the hazards of each. No row is all NULL."""
    columns = [{"name": "id", "type": "integer", "primary_key": True}]
    arrays, hazards = {"id": pa.array(random.choices(range(20), k=size), pa.int64())}, {"id": set()}
    for number, kind in enumerate(kinds):
        rules, held = TYPES[kind]
        name, values = f"Field {number}", random.choice(held)
        stated = {k: random.choice(v) for k, v in (ANY | rules).items() if random.random() < 0.5}
        columns.append({"name": name, "type": kind, **stated})
        nulls = random.choice((0, 0.3, 0.3, 0.3, 0.3, 1))
        cells = [
            None if random.random() < nulls else random.choice(values.choices) for _ in range(size)
        ]
        arrays[name], hazards[name] = pa.array(cells, values.stored), set(values.hazards.split())
    return columns, pa.table(arrays), hazards


def differences(seed, size, width, folder):
    random = Random(seed)
    columns, table, hazards = random_table(random, random.sample(list(TYPES), width), size)

    def verdict(names, data):
        listed = [column for column in columns if column["name"] in names]
        closed = {"schema": listed, "enforcement": {"columns": "closed"}}
        (folder / "rows.yml").write_text(json.dumps(closed))
        result = accord.load(folder / "rows.yml").validate(data, now=NOW)
        return {"rows": result.rows, **broken(result)}

    whole = verdict(table.column_names, table)
    for name, route in ROUTES.items():
        lost = " ".join(words for word, words in LOSSES.items() if word in name).split()
        kept = [column for column in hazards if hazards[column].isdisjoint(lost)]
        left_out = tuple(f"{c}{mark}" for c in hazards if c not in kept for mark in ".[")
        wanted = {rule: n for rule, n in whole.items() if not rule.startswith(left_out)}
        try:
            found = verdict(kept, route(FRAMES[name.split()[0]](table.select(kept)), folder))
        except accord.DataError as error:
            found = {"refused": str(error)}
        if found != wanted:
            yield name, set(found.items()) ^ set(wanted.items()), columns, table.to_pydict()


@pytest.mark.filterwarnings("ignore:The default 'epoch' date format")
@pytest.mark.parametrize(("seed", "size", "width"), [(6, 9, 16), (3, 0, 4)])
def test_every_route_gives_one_verdict(tmp_path, seed, size, width):
    assert list(differences(seed, size, width, tmp_path)) == []
