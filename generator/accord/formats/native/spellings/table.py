"""Every other spelling, as data. Keys match in any letter case, with or without separators."""

from __future__ import annotations

import re

WRAPPERS = ("contract", "data_contract")
NAMES = ("name", "dataset", "entity", "id")
"""The keys that can name a contract. The first that is given wins."""
MAJOR_SUFFIX = re.compile(r"(.+)-v(\d{1,9})", re.IGNORECASE)
TOP = {
    "ownership": "owner",
    "producer": "owner",
    "consumer": "consumers",
    "columns": "schema",
    "fields": "schema",
    "slo": "sla",
}
COLUMN = {
    "allowed_values": "enum",
    "minimum": "min",
    "maximum": "max",
    "exclusive_minimum": "exclusive_min",
    "exclusive_maximum": "exclusive_max",
}
COLUMN_OPPOSITES = {"required": "nullable"}
RULE = {**COLUMN, "allowed_values": "values", "column": "field", "columns": "fields"}
SEVERITIES = {"critical": "error", "warning": "warn", "info": "monitor"}
COMPATIBILITY = re.compile(
    r"(backward|forward|full)(?:s|y)?(?:compatible|compatibility|transitive)?"
)
ISO_8601 = re.compile(r"iso[- ]?8601[ ,(]*([^)]*)\)?", re.IGNORECASE)

COMPARISONS = {
    ">=": ("min",),
    ">": ("exclusive_min",),
    "<=": ("max",),
    "<": ("exclusive_max",),
    "=": ("min", "max"),
    "==": ("min", "max"),
}
RULE_COMPARISON = re.compile(r"(row_count|null_ratio)(?: *\( *(.*?) *\))? *([<>=!]+) *(.+)", re.I)
RULE_SUFFIX = re.compile(r"(.+)_(unique|not_null|format)", re.IGNORECASE)
# A key under `quality` or `validation` that ends in a column's name: its check and parameter.
QUALITY_PREFIXES = {"null_rate_": ("null_ratio", "max"), "allowed_values_": ("enum", "values")}

# A flat key: the service level, its parameter, and the unit of a bare number.
FLAT_SERVICE_LEVELS = {
    "freshness_minutes": ("freshness", "max_age", "minutes"),
    "max_latency_minutes": ("freshness", "max_age", "minutes"),
    "freshness_sla_seconds": ("freshness", "max_age", "seconds"),
    "retention_days": ("retention", "max_age", "days"),
    "volume_daily_min": ("volume", "min", ""),
}
LATENCY_PERCENTILE = re.compile(r"latency[-_]?p(\d+(?:\.\d+)?)", re.IGNORECASE)
SERVICE_LEVEL = {**RULE, "max_delay": "max_age"}
DAILY_VOLUME = {
    "expected_daily_events": "expected",
    "alert_if_below": "min",
    "alert_if_above": "max",
}
ROW_COUNT_MIN = "volume_min"
