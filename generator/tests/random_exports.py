"""Contracts that a sample can keep, with awkward names and text, and each type that exports know."""

import random

NAMES = """class|order id|order_id|Order|date|str|schema|model_config|_hidden|2nd|größe|日付|a.b|None
|message|fooBar|foo_bar|select|it's|dt|Field""".replace("\n", "").split("|")
TEXTS = [
    "Plain.",
    'Ends a comment */ and a docstring """ and a literal \'; drop table x; --',
    "Two lines,\naccord:\n  name: other",
    "A backslash at the end \\",
    "Tab\t, separator \u2028, é and 😀 {{ jinja }} ",
]
KINDS = [
    ("smallint", [{}, {"min": -5}, {"max": 99999}]),
    ("integer", [{"min": 3, "max": 40}, {"multiple_of": 7, "exclusive_max": 0}, {"enum": [1, 2]}]),
    ("integer", [{"exclusive_min": 0.5}, {"default": 4}]),
    ("bigint", [{}, {"min": 0}]),
    ("whole number", [{"min": 0}]),
    ("decimal(5,2)", [{"min": 0}, {"exclusive_min": 0, "max": 1}, {"min": 900, "multiple_of": 0.25}]),
    ("double", [{"min": -1e-3, "max": 1e-3}, {"min": 1e9}, {"multiple_of": 0.5}, {"enum": [0.5, 2]}]),
    ("real", [{"max": 0.1}]),
    ("boolean", [{}, {"enum": [True]}, {"default": False}]),
    ("string", [{"format": name} for name in ("uuid", "email", "uri", "ipv4", "date", "date-time")]),
    ("string", [{"pattern": p} for p in (r"^[A-Z]{2}\d{4}$", r"^(a|bc)+-\w{3}\.x$", r"(?i)^k[\d_]\S\z", r"^[^\W\d]{3}$", r"^a{b\b")]),
    ("string", [{"enum": ["placed", "in-transit", "In Transit", "", "*/'\"\\"]}, {"enum": ["a", "B", "unspecified"], "default": "a"}]),
    ("string", [{"min_length": 30, "max_length": 32}, {"format": "email", "pattern": "^[a-z]"}, {"default": "it's"}]),
    ("varchar(5)", [{}, {"pattern": "^[a-f]+$"}]),
    ("uuid", [{}]),
    ("date", [{"min": "2020-02-01", "max": "2020-03-01"}, {"min": "now"}]),
    ("timestamp", [{"min": "2020-02-01 08:00", "timezone": "Asia/Tokyo"}, {"physical_type": "bigint", "unit": "ms"}]),
    ("timestamptz", [{}, {"exclusive_min": "2031-01-01"}]),
    ("time", [{"min": "09:00", "max": "09:30"}]),
    ("interval", [{}]),
    ("binary", [{}]),
    ("json", [{}]),
    ("integer[]", [{"min_items": 2, "max_items": 4, "unique_items": True}]),
    ("array", [{"items": {"type": "string", "enum": ["a", "b"], "nullable": False}}, {"items": {"type": "integer[]"}}]),
    ("array", [{"items": {"type": "struct", "fields": [{"name": "sku", "type": "string", "min_length": 2}]}}]),
    ("struct", [{"fields": [{"name": "zip", "type": "string", "pattern": r"^\d{5}$", "nullable": False}, {"name": "since", "type": "date", "description": "Moved in."}]}]),
]  # fmt: skip
ABOUT = [
    {"nullable": False},
    {"nullable": False},
    {"deprecated": True},
    {"deprecated": {"sunset": "2031-01-01", "replaced_by": "id"}},
    {"classification": "internal", "tags": ["a"], "meta": {"k": [1]}},
]
RULES = [
    {"check": "row_count", "min": 10, "max": 20},
    {"check": "range", "name": "few", "field": "id", "max": 5000, "description": "Few."},
    {"check": "range", "field": "id", "min": 0, "severity": "warn"},
    {"check": "range", "field": "id", "max": 6000, "tolerance": "10%"},
    {"check": "expression", "name": "odd", "sql": "id <> 700 + 77"},
    {"check": "range", "field": "id", "max": 7000, "where": "id > 3"},
    {"check": "null_ratio", "field": "id", "max": "10%"},
]


def awkward_contract(seed):
    """Consecutive seeds go through every kind of column."""
    chance = random.Random(seed)
    every = [(kind, keys) for kind, choices in KINDS for keys in choices]
    columns = [{"name": "id", "type": "integer", "primary_key": True}]
    for place, name in enumerate(chance.sample(NAMES, 6)):
        kind, keys = every[(seed + place * 9) % len(every)]
        columns.append({"name": name, "type": kind, **keys, **chance.choice(ABOUT)})
        columns[-1] |= chance.choice([{}, {"description": chance.choice(TEXTS)}])
    top = [{}, {"model": "fct"}, {"version": "1.2.0", "owner": "sales"}, {"enforcement": {"columns": "closed"}}]  # fmt: skip
    return {
        "name": chance.choice(["orders", "class", "my-orders", "2030 sales"]),
        "description": chance.choice(TEXTS),
        "schema": columns,
        "quality": chance.sample(RULES, 2),
        **chance.choice(top),
    }
