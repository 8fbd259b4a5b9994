"""Converts the generic tests of dbt, dbt-utils and dbt-expectations to Accord's rules.

A test is converted only if its rules give the same result on any data. Where the plain rule would
treat a NULL, a NaN or an empty table differently, the test becomes an expression or a metric.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from accord.dbt.known_tests import aggregates, relations, sequences, shape, texts, values
from accord.dbt.known_tests.base import CONVERTERS, Tested, UnconvertedError
from accord.dbt.known_tests.levels import is_counted, with_levels
from accord.dbt.project.templates import has_jinja
from accord.formats.native.writer import Data, given
from accord.warehouses.base import Warehouse

__all__ = ["aggregates", "relations", "sequences", "shape", "texts", "values"]

WITHOUT_A_RULE = {
    "dbt_expectations.expect_column_values_to_be_within_n_moving_stdevs": (
        "no rule has its moving window; `drift` is the nearest"
    ),
    "dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart": (
        "no rule looks for gaps in all of a table's past; `completeness` is the nearest"
    ),
    "dbt_expectations.expect_table_columns_to_match_ordered_list": (
        "no rule checks the order of columns"
    ),
    "dbt_expectations.expect_table_column_count_to_equal_other_table": (
        "no rule reads another relation's list of columns"
    ),
}
_NAMES = r"""((?:['"][\w.-]+['"][\s,]*){1,2})"""
_CALL = rf"""(ref|source)\(\s*{_NAMES}(?:(?:v|version)\s*=\s*['"]?([\w.]+)['"]?\s*)?\)"""


def with_placeholders(value: Any) -> Any:
    """dbt's ref() and source() as a contract writes them, such as {ref:orders}."""

    def placeholder(call: re.Match[str]) -> str:
        names = re.findall(r"[\w.-]+", call[2])
        return f"{{{call[1]}:{'.'.join(names)}{f'.v{call[3]}' if call[3] else ''}}}"

    if not isinstance(value, str):
        return value
    if call := re.fullmatch(_CALL, value.strip()):
        return placeholder(call)
    return re.sub(rf"\{{\{{\s*{_CALL}\s*\}}\}}", placeholder, value)


def rules_for(
    test: str,
    arguments: Mapping[str, Any],
    config: Mapping[str, Any],
    tested: Tested,
    warehouses: Sequence[Warehouse],
) -> list[Data]:
    """Raises UnconvertedError, with the reason, unless the rules are exact on each warehouse.

    A relation comes as {ref, version} or {source}, for the caller to resolve. An item without
    `check` is a demand on the contract's columns, as `shape.py` describes.
    """
    if test not in CONVERTERS:
        raise UnconvertedError(WITHOUT_A_RULE.get(test, "Accord does not know this test"))
    stated = {key: with_placeholders(value) for key, value in arguments.items()}
    for key, value in (*stated.items(), *config.items()):
        if has_jinja(str(value)) or re.fullmatch(r"\s*(env_)?var\(.*\)\s*", str(value)):
            raise UnconvertedError(f"Jinja gives its `{key}`, and a contract holds no Jinja")
    tested = replace(tested, is_counted=is_counted(config))
    places = [
        replace(tested, warehouse=w, adapters=[w.adapter for w in warehouses]) for w in warehouses
    ]
    first, *others = (_converted(test, stated, place) for place in places)
    if any(other != first for other in others):
        titles = " and ".join(warehouse.title for warehouse in warehouses)
        raise UnconvertedError(f"it would need different SQL on {titles}")
    return with_levels([given(rule) for rule in first], config, test)


def _converted(test: str, arguments: Data, tested: Tested) -> list[Data]:
    converter = CONVERTERS[test]
    try:
        inspect.signature(converter).bind(tested, **arguments)
    except TypeError as error:
        raise UnconvertedError(f"its arguments are not those that Accord knows: {error}") from error
    return converter(tested, **arguments)
