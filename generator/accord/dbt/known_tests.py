"""The common tests of dbt, dbt-utils and dbt-expectations, as rules in the main spelling."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from accord.formats.native.writer import Data, given

_HARMLESS = {"name", "description", "tags", "meta", "store_failures", "store_failures_as", "alias"}
_NEUTRAL = {"enabled": True, "error_if": "!= 0", "warn_if": "!= 0", "fail_calc": "count(*)"}
_HARMLESS_CONFIG = {
    *_HARMLESS,
    "schema",
    "database",
    "materialized",
    "group",
    "limit",
    "sql_header",
    "quoting",
    "static_analysis",
}
_CALL = re.compile(
    r"""\s*(ref|source)\(\s*((?:['"][^'"]+['"][\s,]*){1,2})(?:(?:v|version)\s*=\s*['"]?([\w.]+)['"]?\s*)?\)\s*"""
)


class _UnsupportedError(Exception):
    pass


def _name(sql: Any) -> str:
    """A column's name. An expression in its place is beyond a rule."""
    found = re.fullmatch(r'(\w+)|"([^"]+)"|`([^`]+)`', str(sql).strip())
    if not found:
        raise _UnsupportedError
    return found[1] or found[2] or found[3]


def _parent(call: Any) -> Data:
    found = _CALL.fullmatch(str(call).strip("{} "))
    if not found:
        raise _UnsupportedError
    names = re.findall(r"""['"]([^'"]+)['"]""", found[2])
    if found[1] == "source":
        return {"source": ".".join(names)}
    return given({"ref": names[-1], "version": found[3]})


def _bounds(arguments: Data, inclusive: bool) -> Data:
    bounds = {end: arguments.pop(f"{end}_value", None) for end in ("min", "max")}
    literal = {end: v.strip("'") if isinstance(v, str) else v for end, v in given(bounds).items()}
    return {end if inclusive else f"exclusive_{end}": value for end, value in literal.items()}


def _between(check: str) -> Callable[[Data], Data]:
    return lambda a: {"check": check, **_bounds(a, not a.pop("strictly", False))}


def _enum(key: str, quote: str) -> Callable[[Data], Data]:
    def translate(arguments: Data) -> Data:
        values, quoted = arguments.pop(key), arguments.pop(quote, True)
        return {"check": "enum", "values": [str(v) if quoted else v for v in values]}

    return translate


def _key(key: str, *harmless: str) -> Callable[[Data], Data]:
    def translate(arguments: Data) -> Data:
        for name in harmless:
            arguments.pop(name, None)
        return {"check": "unique", "fields": [_name(name) for name in arguments.pop(key)]}

    return translate


def _references(arguments: Data) -> Data:
    parent = {"to": _parent(arguments.pop("to")), "to_field": _name(arguments.pop("field"))}
    return {"check": "references", **parent, "where": arguments.pop("from_condition", None)}


def _expression(arguments: Data) -> Data:
    sql = arguments.pop("expression")
    column = arguments.get("column_name")
    return {"check": "expression", "sql": f"{column} {sql}" if column else sql}


def _null_ratio(arguments: Data) -> Data:
    return {"check": "null_ratio", "max": f"{round(100 - 100 * arguments.pop('at_least'), 6)}%"}


def _exactly(check: str) -> Callable[[Data], Data]:
    return lambda a: {"check": check, **dict.fromkeys(("min", "max"), a.pop("value"))}


def _recency(arguments: Data) -> Data:
    age = f"{arguments.pop('interval')} {arguments.pop('datepart')}"
    return {"check": "freshness", "field": _name(arguments.pop("field")), "max_age": age}


_TESTS: dict[str, Callable[[Data], Data]] = {
    "not_null": lambda a: {"check": "not_null"},
    "unique": lambda a: {"check": "unique"},
    "accepted_values": _enum("values", "quote"),
    "relationships": _references,
    "dbt_utils.relationships_where": _references,
    "dbt_utils.accepted_range": lambda a: {
        "check": "range",
        **_bounds(a, a.pop("inclusive", True)),
    },
    "dbt_utils.unique_combination_of_columns": _key("combination_of_columns", "quote_columns"),
    "dbt_utils.expression_is_true": _expression,
    "dbt_utils.not_null_proportion": _null_ratio,
    "dbt_utils.not_empty_string": lambda a: {"check": "pattern", "pattern": "[^ ]"},
    "dbt_utils.recency": _recency,
    **{
        f"dbt_expectations.expect_{name}": translate
        for name, translate in {
            "column_values_to_not_be_null": lambda a: {"check": "not_null"},
            "column_values_to_be_unique": lambda a: {"check": "unique"},
            "column_values_to_be_in_set": _enum("value_set", "quote_values"),
            "column_values_to_be_between": _between("range"),
            "column_values_to_match_regex": lambda a: {
                "check": "pattern",
                "pattern": a.pop("regex"),
            },
            "column_value_lengths_to_be_between": _between("length"),
            "column_value_lengths_to_equal": _exactly("length"),
            "compound_columns_to_be_unique": _key("column_list", "quote_columns"),
            "table_row_count_to_be_between": _between("row_count"),
            "table_row_count_to_equal": _exactly("row_count"),
        }.items()
    },
}


def rule_data(test: str, arguments: Mapping[str, Any], config: Mapping[str, Any]) -> Data | None:
    """None if the test is unknown, or has an argument or a setting that no rule can express.

    A reference's parent comes as {ref, version} or {source}, for the caller to resolve.
    """
    left = {key: value for key, value in arguments.items() if key not in {*_HARMLESS, "model"}}
    settings = {
        k: v for k, v in given(config).items() if k not in _HARMLESS_CONFIG and _NEUTRAL.get(k) != v
    }
    severity = str(settings.pop("severity", left.pop("severity", "error"))).lower()
    filters = [
        settings.pop("where", None),
        left.pop("where", None),
        left.pop("row_condition", None),
    ]
    try:
        rule = _TESTS[test](left)
        if column := left.pop("column_name", None):
            rule["field"] = _name(column)
    except (_UnsupportedError, KeyError, TypeError):
        return None
    filters = list(filter(None, [*filters, rule.pop("where", None)]))
    where = (
        " and ".join(f"({part})" for part in filters)
        if len(filters) > 1
        else next(iter(filters), None)
    )
    rule = given(rule | {"where": where, "severity": "warn" if severity == "warn" else None})
    if (
        left
        or settings
        or severity not in ("warn", "error")
        or re.search(r"\{[{%]", str(list(rule.values())))
    ):
        return None
    return rule
