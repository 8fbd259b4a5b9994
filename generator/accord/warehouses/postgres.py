from accord.contract import patterns
from accord.contract.types import Family
from accord.warehouses.base import (
    POSTGRES_STYLE_SYNONYMS,
    POSTGRES_STYLE_TYPES,
    Warehouse,
)

WAREHOUSE = Warehouse(
    adapter="postgres",
    title="PostgreSQL",
    hook_after_commit=True,
    default_strategy="delete+insert",
    holds_varchar=True,
    types=POSTGRES_STYLE_TYPES,
    synonyms=POSTGRES_STYLE_SYNONYMS,
    max_precision=1000,
    missing_pattern_features=frozenset((patterns.UNICODE_CLASS, patterns.INNER_FLAGS)),
    max_pattern_repeat=255,
    constraints=frozenset(("not_null", "primary_key")),
    errors_quote_rows=True,
    has_jagged_arrays=False,
    contract_overlooks=frozenset((Family.FRACTIONAL, Family.TIME, Family.TIMESTAMP)),
    contract_warns_of=r"uuid(\[\d*\])*",
    unsized_decimal="pg_catalog.numeric",
    undoes_builds=True,
    knows_ephemeral_types=True,
    table_constraints=frozenset(("not_null", "key", "check")),
)
