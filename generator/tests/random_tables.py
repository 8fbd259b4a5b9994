"""Random contracts with rows for them. Values lie on and around the rules' limits."""

from hypothesis import strategies as st

_WHOLE = ["-3", "0", "1", "2", "5", "6", "100"]
_FRACTIONS = [*_WHOLE, "0.1", "0.3", "0.25", "-0.05", "4.99", "5.01"]
_TEXTS = [
    "a",
    "A",
    "ab",
    "a b",
    " a",
    "007",
    "é",
    "a\nb",
    "it's",
    'x"y',
    "😀😀",
    "a@example.com",
    "10.0.0.1",
    "2024-02-29",
    "x,y;z",
]
_DAYS = ["2030-03-09", "2030-03-10", "2030-03-12", "2030-03-13", "1999-12-31"]
_MOMENTS = [
    "2030-03-10 02:30:00",
    "2030-03-10 00:00:00",
    "2030-03-12 22:00:00",
    "2030-03-12 22:00:00.5",
    "2030-03-12 17:59:59",
    "2029-11-04 01:30:00",
]
_NUMERIC = {
    "min": st.sampled_from([0, 1, 0.1, -0.05]),
    "exclusive_max": st.sampled_from([5, 5.01, 100]),
    "multiple_of": st.sampled_from([1, 2, 0.1, 0.05]),
    "enum": st.just([1, 2, 5]),
}
_TEXTUAL = {
    "enum": st.lists(st.sampled_from(_TEXTS), min_size=1, max_size=4),
    "pattern": st.sampled_from([r"^\d+$", "^a", r"^\w+$", "b$", "^.$", r"\s", "(?i)^A$", "^[^a]"]),
    "format": st.sampled_from(["email", "ipv4", "date"]),
    "min_length": st.just(2),
    "max_length": st.integers(2, 4),
}
_DATED = {
    "min": st.sampled_from(["2030-03-10", "now - 2 days"]),
    "exclusive_max": st.sampled_from(["now", "2030-03-13"]),
    "timezone": st.sampled_from(["America/New_York", "Asia/Kolkata"]),
}
_TYPES = {
    "integer": (_WHOLE, _NUMERIC),
    "bigint": ([*_WHOLE, "9007199254740993"], _NUMERIC),
    "decimal(8,2)": (_FRACTIONS, _NUMERIC),
    "double": ([*_FRACTIONS, "1e300", "Infinity"], _NUMERIC),
    "real": (_FRACTIONS, _NUMERIC),
    "string": (_TEXTS, _TEXTUAL),
    "date": (_DAYS, _DATED),
    "timestamp": (_MOMENTS, _DATED),
    "timestamptz": ([f"{moment}+00" for moment in _MOMENTS], _DATED),
    "time": (["00:00:00", "08:00:00", "23:59:59.5"], {"min": st.just("08:00")}),
    "boolean": (["true", "false"], {"enum": st.just([True])}),
    "integer[]": (
        ["[]", "[1]", "[1, 1]", "[1, NULL, 3]"],
        {"min_items": st.just(1), "max_items": st.just(2), "unique_items": st.just(True)},
    ),
}
_ANY = {"nullable": st.just(False), "unique": st.just(True)}


@st.composite
def tables(draw):
    """A contract's data, and rows of text for it."""
    columns, cells = [], []
    for name in ("a", "Order", "ship date", "d")[: draw(st.integers(2, 4))]:
        kind = draw(st.sampled_from(list(_TYPES)))
        values, rules = _TYPES[kind]
        stated = draw(st.fixed_dictionaries({}, optional=rules | _ANY))
        columns.append({"name": name, "type": kind, **stated})
        cells.append(st.sampled_from([*values, None]))
    rows = draw(st.lists(st.tuples(*cells), min_size=4, max_size=12))
    return {"schema": columns, "enforcement": {"constraints": False}}, rows


_KEEPABLE = {
    "integer": [
        {"min": 3, "max": 40},
        {"multiple_of": 7, "exclusive_max": 0},
        {"enum": [*range(20)]},
    ],
    "decimal(5,2)": [{"exclusive_min": 0, "max": 1}, {"min": 900, "multiple_of": 0.25}],
    "double": [{"min": -1e-3, "max": 1e-3}, {"min": 1e9}],
    "string": [
        *({"format": name} for name in ("uuid", "email", "uri", "ipv4", "date", "date-time")),
        *({"pattern": p} for p in (r"^[A-Z]{2}\d{4}$", r"^(a|bc)+-\w{3}\.x$", r"^\+?[1-9]\d{7,}$")),
        {"min_length": 30, "max_length": 32},
        {"pattern": "^[a-f]+$", "max_length": 5},
    ],
    "date": [{"min": "2020-02-01", "max": "2020-03-01"}, {"min": "now"}],
    "timestamp": [{"min": "now - 1 hour", "max": "now", "timezone": "Asia/Tokyo"}],
    "timestamptz": [{"exclusive_min": "2031-01-01"}],
    "time": [{"min": "09:00", "max": "09:30"}],
    "integer[]": [{"min_items": 2, "max_items": 4, "unique_items": True}],
}
_KEEPABLE_RULES = [
    {"check": "unique", "fields": ["id", "a"]},
    {"check": "row_count", "min": 10, "max": 20},
    {"check": "null_ratio", "field": "a", "max": "10%"},
    {"check": "not_null", "field": "a", "where": "id > 3", "tolerance": 1},
    {"check": "expression", "sql": "id % 2 = 0 or a is not null", "severity": "warn"},
    {"check": "range", "field": "id", "max": 5000, "tolerance": "10%"},
]


@st.composite
def keepable_contracts(draw):
    """Twelve rows can keep every rule of one, and can break any."""
    columns = [{"name": "id", "type": "integer", "primary_key": True}]
    for name in ("a", "Order", "ship date")[: draw(st.integers(1, 3))]:
        kind = draw(st.sampled_from(list(_KEEPABLE)))
        stated = draw(st.sampled_from(_KEEPABLE[kind])) | draw(
            st.fixed_dictionaries({}, optional=_ANY)
        )
        columns.append({"name": name, "type": kind, **stated})
    rules = draw(st.lists(st.sampled_from(_KEEPABLE_RULES), max_size=2, unique_by=str))
    return {"schema": columns, "quality": rules}
