"""What the generator needs to know about a warehouse."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from accord.contract.model import Column
from accord.contract.patterns import Pattern
from accord.contract.types import DataType

# Reserved in standard SQL and by most warehouses.
RESERVED = frozenset(
    """all analyse analyze and any array as asc asymmetric authorization binary both case cast check
    collate collation column concurrently constraint create cross current_catalog current_date
    current_role current_schema current_time current_timestamp current_user default deferrable desc
    distinct do else end except false fetch for foreign freeze from full grant group having ilike in
    initially inner intersect into is isnull join lateral leading left like limit localtime
    localtimestamp natural not notnull null offset on only or order outer overlaps placing primary
    references returning right select session_user similar some symmetric system_user table
    tablesample then to trailing true union unique user using variadic verbose when where window
    with""".split()
)
_PLAIN_NAME = re.compile(r"[a-z_][a-z0-9_]*")


@dataclass(frozen=True)
class Warehouse:
    adapter: str
    title: str
    types: Mapping[str, str]
    """The warehouse's name for each kind of type. `decimal` and `varchar` take sizes."""
    synonyms: Mapping[str, str]
    """Other names of those types."""
    reserved: frozenset[str]
    max_precision: int
    missing_pattern_features: frozenset[str]
    max_pattern_repeat: int
    has_structs: bool
    has_grants: bool
    contract_checks_sizes: bool
    """Whether dbt's model contract tells decimal(12,2) from decimal(18,3)."""
    errors_quote_rows: bool = False
    """Whether a broken not_null constraint prints the whole row."""

    def needs_quotes(self, name: str) -> bool:
        return not _PLAIN_NAME.fullmatch(name) or name in self.reserved

    def missing_for(self, pattern: Pattern) -> list[str]:
        """The features of a pattern that the warehouse lacks."""
        missing = sorted(pattern.features & self.missing_pattern_features)
        too_many = pattern.largest_repeat > self.max_pattern_repeat
        return missing + [f"a repeat count above {self.max_pattern_repeat}"] * too_many

    def is_same_type(self, one: str, other: str) -> bool:
        return self._canonical(one) == self._canonical(other)

    def _canonical(self, data_type: str) -> str:
        name, rest = re.findall(r"([^(\[]*)(.*)", data_type.lower().strip(), re.DOTALL)[0]
        return f"{self.synonyms.get(name.strip(), name.strip())}{rest.replace(' ', '')}"

    def data_type(self, column: Column) -> str | None:
        """The exact type, if the contract names one."""
        if physical := column.physical_type(self.adapter):
            return physical
        if not column.children:
            return self._simple_type(column.type)
        inner = [self.data_type(child) for child in column.children]
        if None in inner:
            return None
        if column.type.kind == "array":
            return f"{inner[0]}[]"
        names = [child.name for child in column.children]
        # The adapters split a struct's fields at spaces, so quoted names are beyond them.
        if not self.has_structs or any(self.needs_quotes(name.lower()) for name in names):
            return None
        return f"struct({', '.join(f'{n} {t}' for n, t in zip(names, inner, strict=True))})"

    def _simple_type(self, data_type: DataType) -> str | None:
        if data_type.items:
            items = self._simple_type(data_type.items)
            return items and f"{items}[]"
        if data_type.size is None:
            return self.types.get(data_type.kind) if data_type.exact else None
        if data_type.kind == "string":
            return f"{self.types['varchar']}({data_type.size})"
        return f"{self.types['decimal']}({data_type.size},{data_type.scale})"


# Spellings that DuckDB and PostgreSQL share, so that one file serves both without Jinja.
POSTGRES_STYLE_TYPES = {
    "string": "text",
    "varchar": "varchar",
    "uuid": "uuid",
    "smallint": "smallint",
    "integer": "integer",
    "bigint": "bigint",
    "decimal": "numeric",
    "float": "float",
    "real": "real",
    "double": "double precision",
    "boolean": "boolean",
    "date": "date",
    "time": "time",
    "timestamp": "timestamp",
    "timestamptz": "timestamptz",
    "interval": "interval",
    "binary": "bytea",
    "json": "json",
}
POSTGRES_STYLE_SYNONYMS = {
    "int": "integer",
    "decimal": "numeric",
    "bool": "boolean",
    "character varying": "varchar",
    "time without time zone": "time",
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamptz",
}

# For checking contracts when no profile names a warehouse.
UNSPECIFIED = Warehouse(
    adapter="",
    title="Any warehouse",
    types=POSTGRES_STYLE_TYPES,
    synonyms=POSTGRES_STYLE_SYNONYMS,
    reserved=RESERVED,
    max_precision=1000,
    missing_pattern_features=frozenset(),
    max_pattern_repeat=1000,
    has_structs=True,
    has_grants=True,
    contract_checks_sizes=True,
)
