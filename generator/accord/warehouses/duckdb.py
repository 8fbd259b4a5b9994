from dataclasses import replace

from accord.contract import patterns
from accord.warehouses.base import (
    POSTGRES_STYLE_SYNONYMS,
    POSTGRES_STYLE_TYPES,
    RESERVED,
    Warehouse,
)

_ALSO_RESERVED = """anti asof at by columns describe generated glob lambda map pivot pivot_longer
pivot_wider positional qualify semi show struct summarize try_cast unpack unpivot"""

WAREHOUSE = Warehouse(
    adapter="duckdb",
    title="DuckDB",
    hook_after_commit=False,
    default_strategy="delete+insert",
    may_keep_delete=True,
    types=POSTGRES_STYLE_TYPES | {"struct": "struct({fields})"},
    synonyms=POSTGRES_STYLE_SYNONYMS
    | {"varchar": "text", "double": "double precision", "blob": "bytea"},
    reserved=RESERVED.union(_ALSO_RESERVED.split()),
    missing_pattern_features=frozenset((patterns.LOOK_AROUND, patterns.BACK_REFERENCE)),
    constraints=frozenset(("not_null", "primary_key")),
    unsized_decimal="numeric(18,3)",
    read_privilege=None,
    undoes_builds=True,
    knows_ephemeral_types=True,
    quotes_columns_on_v2=False,
    table_constraints=frozenset(("not_null", "key", "check")),
    array_length="array_length",
    pattern_match="regexp_matches({column}, {pattern})",
)

# DuckLake uses DuckDB's SQL and adapter, but has no primary keys.
DUCKLAKE = replace(WAREHOUSE, title="DuckLake", constraints=frozenset(("not_null",)))
