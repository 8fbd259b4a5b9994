"""Valid contracts in the main spelling, for property-based tests."""

from hypothesis import strategies as st

TEXT = st.text("ab {}#%:'\"\né", min_size=1, max_size=8).map(lambda text: f"x{text}x")
LOW = st.sampled_from([0, 1, -2.5, "-0.12345678901234567891"])
HIGH = st.sampled_from([3, 10.5, 2**70])
NUMERIC = {
    "min": LOW,
    "exclusive_max": HIGH,
    "multiple_of": st.sampled_from([1, 0.25]),
    "enum": st.just([1, 2]),
}
TEXTUAL = {
    "enum": st.lists(TEXT | st.sampled_from(["NO", "010"]), min_size=1, max_size=3),
    "pattern": st.just(r"^\d+$"),
    "format": st.sampled_from(["email", "date-time"]),
    "min_length": st.just(1),
    "max_length": st.integers(2, 12),
}
DATED = {
    "min": st.just("2020-01-01"),
    "max": st.just("now + 1 day"),
    "timezone": st.just("Europe/Berlin"),
}
TYPES = {
    **dict.fromkeys(
        ("integer", "whole number", "number", "decimal", "decimal(8,2)", "double"), NUMERIC
    ),
    **dict.fromkeys(("string", "varchar(9)", "uuid"), TEXTUAL),
    **dict.fromkeys(("date", "timestamp", "timestamptz"), DATED),
    "json": {"physical_type": st.sampled_from(["jsonb", {"duckdb": "json"}])},
    "array": {
        "items": st.sampled_from(["integer", {"type": "string", "enum": ["a"]}]),
        "max_items": st.just(3),
    },
    "struct": {"fields": st.just([{"name": "zip", "type": "string", "nullable": False}])},
    "integer[]": {},
    "boolean": {},
    "any": {},
}
ANY_COLUMN = {
    "nullable": st.just(False),
    "unique": st.just(True),
    "primary_key": st.just(True),
    "description": TEXT,
    "unit": st.just("kg"),
    "classification": st.just("pii"),
    "examples": st.sampled_from([["a"], [1], "a"]),
    "references": st.sampled_from(["parent.id", {"model": "parent", "field": "id"}]),
    "deprecated": st.sampled_from([True, {"sunset": "2030-01-01"}]),
    "x-note": TEXT,
}
TOLERANCE = {"tolerance": st.sampled_from([2, "1.5%"])}
RULES = [
    ({"check": "not_null", "field": "id"}, TOLERANCE),
    ({"check": "unique", "field": "id"}, {**TOLERANCE, "window": st.just("1 day")}),
    ({"check": "unique", "fields": ["id", "at"]}, TOLERANCE),
    ({"check": "enum", "field": "id", "values": [1, 2]}, TOLERANCE),
    ({"check": "range", "field": "id", "min": 0}, {"max": HIGH}),
    ({"check": "null_ratio", "field": "id", "max": "2%"}, {}),
    ({"check": "row_count", "exclusive_min": 0}, {"exclusive_max": st.just(9)}),
    ({"check": "row_count_delta", "max_decrease": "10%"}, {"baseline": st.sampled_from([{"median_of": 3}, {"relation": "parent"}, {"field": "at", "per": "day"}])}),
    ({"check": "references", "fields": ["id", "at"], "to": "parent", "to_fields": ["a", "b"]}, {}),
    ({"check": "expression", "sql": "id > 0"}, TOLERANCE),
    ({"check": "metric", "field": "id", "sql": "select sum({field}) from {model}", "max": 5}, {}),
    ({"check": "drift", "of": "rows", "per": "day", "max_change": "15%"}, {"season": st.just("week"), "periods": st.just(4), "deviations": st.just(3.5)}),
    ({"check": "drift", "of": "distribution", "field": "id", "max_distance": 0.2}, {"baseline": st.just("accepted")}),
    ({"check": "count", "of": "nulls", "field": "id", "min": 1}, {"outside": st.just(True)}),
]  # fmt: skip
ANY_RULE = {
    "severity": st.sampled_from(["warn", "monitor"]),
    "where": st.just("id > 1"),
    "dbt": st.just({"tags": ["slow"], "limit": 5}),
    "description": TEXT,
}
LEVELS = {
    "severity": st.just("error"),
    "freshness": st.sampled_from(["2 hours", {"max_age": "90s", "description": "Soon."}]),
    "retention": st.just("1 year"),
    "available_by": st.sampled_from(
        ["07:00 Europe/Berlin", {"time": "07:00", "days": ["mon", "fri"]}]
    ),
    "completeness": st.just({"min": "90%", "season": "week", "days": ["sat"]}),
    "uptime": st.just("99.5%"),
    "volume": st.just({"min": 5, "expected": [6, 9]}),
}
NEW_ROWS = {"new_rows": {"field": "at", "lookback": "1 day"}}
TOP = {
    "version": st.sampled_from(["1.0.0", "2.3.4"]),
    "description": TEXT,
    "model": st.just("orders"),
    "owner": st.sampled_from(
        ["sales", {"team": "sales", "email": "a@example.com"}, "a@example.com"]
    ),
    "consumers": st.just(["finance", {"team": "bi", "columns": ["id"]}]),
    "access": st.just({"read": ["reporter"]}),
    "changes": st.just({"compatibility": "full", "deprecation_notice": "30 days"}),
    "enforcement": st.sampled_from([{"constraints": False}, {"model_contract": False}, NEW_ROWS]),
    "dbt": st.just({"store_failures": True, "meta": {"note": "a"}}),
    "package": st.just("shop"),
    "tags": st.sampled_from([["a"], "a"]),
    "meta": st.just({"a": {"b": 1.5}}),
}


def _some(fixed, optional):
    return st.fixed_dictionaries({k: st.just(v) for k, v in fixed.items()}, optional=optional)


@st.composite
def contracts(draw):
    columns = [{"name": "id", "type": "integer"}, {"name": "at", "type": "timestamp"}]
    for name in draw(st.lists(st.sampled_from(["a", "order", "Ship Date"]), unique=True)):
        kind = draw(st.sampled_from(list(TYPES)))
        columns.append(draw(_some({"name": name, "type": kind}, TYPES[kind] | ANY_COLUMN)))
        if "primary_key" not in columns[-1] and draw(st.booleans()):
            columns[-1]["optional"] = True
    picked = draw(st.lists(st.sampled_from(RULES), max_size=4))
    rules = [draw(_some(fixed, optional | ANY_RULE)) for fixed, optional in picked]
    for number, rule in enumerate(rules):
        rule |= {"name": f"rule_{number}"} if draw(st.booleans()) else {}
    sla = draw(_some({"field": "at"}, LEVELS))
    return draw(_some({"name": "orders", "schema": columns, "quality": rules, "sla": sla}, TOP))
